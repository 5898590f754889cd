/* Opens a database, runs transactions on it, and replaces it if it is damaged.
 *
 * It has a rollback journal, so it is one file at rest and needs no shared memory. Writes are not flushed to the disk:
 * the journal rolls back those of a killed process, and a file that a power failure damages is replaced. */
#include "library/store/database.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

constexpr int APPLICATION_ID = 0x74666674; /* "tfft" */
constexpr int FORMAT_VERSION = 1;

enum { SHORT_TIMEOUT_MILLISECONDS = 250, LONG_TIMEOUT_MILLISECONDS = 30000, BACKOFF_SECONDS = 10 };

static bool is_file(const struct database *database) { return *database->path == '/'; }

static time_t get_monotonic_seconds(void) {
  struct timespec time = {0};
  (void)clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec;
}

int database_execute(const struct database *database, const char *sql) {
  return sqlite3_exec(database->handle, sql, nullptr, nullptr, nullptr);
}

int statement_finish(sqlite3_stmt *statement, int result) {
  if (result == SQLITE_OK)
    result = sqlite3_step(statement);
  sqlite3_finalize(statement);
  return result == SQLITE_DONE ? SQLITE_OK : result;
}

static int read_integer(const struct database *database, const char *sql, int64_t *value) {
  sqlite3_stmt *statement = nullptr;
  int result = sqlite3_prepare_v2(database->handle, sql, -1, &statement, nullptr);
  if (result == SQLITE_OK)
    result = sqlite3_step(statement);
  if (result == SQLITE_ROW) {
    *value = sqlite3_column_int64(statement, 0);
    result = SQLITE_OK;
  }
  sqlite3_finalize(statement);
  return result;
}

int database_get_used_bytes(const struct database *database, int64_t *bytes) {
  return read_integer(database,
                      "SELECT (page_count - freelist_count) * page_size "
                      "FROM pragma_page_count, pragma_freelist_count, pragma_page_size",
                      bytes);
}

/* Whether the path is absent, an empty file, or a database in this format. The header is read directly, because SQLite
 * can modify another program's database merely by opening it. */
static bool is_absent_or_compatible(const char *path) {
  enum { VERSION_WORD = 15, APPLICATION_ID_WORD = 17 };
  static const char magic[] = "SQLite format 3";
  struct stat file_info;
  if (stat(path, &file_info) != 0)
    return errno == ENOENT;
  const int file = S_ISREG(file_info.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
  if (file < 0)
    return false;
  uint32_t header[APPLICATION_ID_WORD + 1];
  const ssize_t bytes = read(file, header, sizeof header);
  close(file);
  return bytes == 0 ||
         (bytes == sizeof header && memcmp(header, magic, sizeof magic) == 0 &&
          be32toh(header[APPLICATION_ID_WORD]) == APPLICATION_ID && be32toh(header[VERSION_WORD]) == FORMAT_VERSION);
}

void database_close(struct database *database) {
  sqlite3_close(database->handle);
  database->handle = nullptr;
  database->is_damaged = false;
}

static bool has_moved(const struct database *database) {
  int is_moved = 0;
  sqlite3_file_control(database->handle, "main", SQLITE_FCNTL_HAS_MOVED, &is_moved);
  return is_moved;
}

static bool remove_file(const struct database *database, const char *path) {
  char backup_path[PATH_MAX];
  if (!database->is_wisdom)
    return unlink(path) == 0;
  return snprintf(backup_path, sizeof backup_path, "%s.damaged", path) < PATH_MAX && rename(path, backup_path) == 0;
}

static int open_handle(struct database *database, bool is_write, int timeout_milliseconds) {
  if (database->find_default_path &&
      !database->find_default_path(database->is_wisdom, is_write || !database->is_wisdom, database->path))
    *database->path = '\0';
  if (!*database->path || (!is_write && !is_file(database)))
    return SQLITE_CANTOPEN;
  if (is_write && database->creates_directory && is_file(database))
    location_create_parents(database->path);
  const bool is_replaceable = database->find_default_path && !database->is_write_disabled;
  if (is_file(database) && !is_absent_or_compatible(database->path) &&
      !(is_replaceable && remove_file(database, database->path)))
    return SQLITE_NOTADB;
  const int access = database->is_system ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE;
  int result = sqlite3_open_v2(database->path, &database->handle,
                               access | (is_write ? SQLITE_OPEN_CREATE : 0) | SQLITE_OPEN_NOMUTEX,
                               database->is_system ? "unix-none" : nullptr);
  if (result == SQLITE_OK) {
    sqlite3_busy_timeout(database->handle, timeout_milliseconds);
    sqlite3_db_config(database->handle, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr);
    sqlite3_db_config(database->handle, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
    result = database_execute(database, "PRAGMA cell_size_check = ON; PRAGMA secure_delete = OFF;"
                                        "PRAGMA temp_store = MEMORY");
  }
  if (result != SQLITE_OK)
    database_close(database);
  return result;
}

static int ensure_open(struct database *database, bool is_write, bool use_long_timeout) {
  const int timeout_milliseconds = use_long_timeout                                  ? LONG_TIMEOUT_MILLISECONDS
                                   : get_monotonic_seconds() < database->backoff_end ? 0
                                                                                     : SHORT_TIMEOUT_MILLISECONDS;
  if (database->handle && has_moved(database))
    database_close(database);
  return database->handle ? sqlite3_busy_timeout(database->handle, timeout_milliseconds)
                          : open_handle(database, is_write, timeout_milliseconds);
}

/* Writes the application ID into an empty file. Another program may have filled the file since it was opened. */
static int claim_file(const struct database *database) {
  int64_t application = 0;
  int64_t schema = 0;
  int result = read_integer(database, "PRAGMA application_id", &application);
  if (result != SQLITE_OK || application == APPLICATION_ID)
    return result;
  result = read_integer(database, "PRAGMA schema_version", &schema);
  if (result != SQLITE_OK || application || schema)
    return result != SQLITE_OK ? result : SQLITE_NOTADB;
  char identify_sql[80];
  snprintf(identify_sql, sizeof identify_sql, "PRAGMA application_id = %d; PRAGMA user_version = %d", APPLICATION_ID,
           FORMAT_VERSION);
  return database_execute(database, identify_sql);
}

static int run_transaction(const struct database *database, database_operation *operation, void *context) {
  int result = database_execute(database, "PRAGMA synchronous = OFF; BEGIN IMMEDIATE");
  if (result == SQLITE_OK)
    result = claim_file(database);
  if (result == SQLITE_OK)
    result = operation(database, context);
  if (result == SQLITE_OK)
    result = database_execute(database, "COMMIT");
  if (!sqlite3_get_autocommit(database->handle))
    database_execute(database, "ROLLBACK");
  return result;
}

/* A write past the limit on file sizes raises SIGXFSZ, which would kill the process. A read can also write, to roll
 * back a journal or to update an access time. */
static int run_operation(struct database *database, bool is_write, bool use_long_timeout, database_operation *operation,
                         void *context) {
  sigset_t file_size_signal;
  sigset_t previous_mask;
  sigemptyset(&file_size_signal);
  sigaddset(&file_size_signal, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &file_size_signal, &previous_mask);
  int result = ensure_open(database, is_write, use_long_timeout);
  if (result == SQLITE_OK)
    result = is_write ? run_transaction(database, operation, context) : operation(database, context);
  /* The SQL is valid, so SQLITE_ERROR in a write means a damaged schema. In a read, the table may not exist yet. */
  if (database->handle && (result == SQLITE_CORRUPT || result == SQLITE_NOTADB || (is_write && result == SQLITE_ERROR)))
    database->is_damaged = is_file(database);
  if (result == SQLITE_BUSY)
    database->backoff_end = get_monotonic_seconds() + BACKOFF_SECONDS;
  if (!sigismember(&previous_mask, SIGXFSZ))
    (void)sigtimedwait(&file_size_signal, nullptr, &(struct timespec){0});
  pthread_sigmask(SIG_SETMASK, &previous_mask, nullptr);
  /* The transaction is still open only if the rollback failed. Closing releases its locks. */
  if (database->handle && !sqlite3_get_autocommit(database->handle))
    database_close(database);
  return result;
}

int database_read(struct database *database, database_operation *operation, void *context) {
  const int result = run_operation(database, false, false, operation, context);
  if (database->is_wisdom && !database->handle && result != SQLITE_NOMEM && result != SQLITE_BUSY)
    database->last_absent_time = get_monotonic_seconds();
  return result;
}

bool database_is_known_absent(const struct database *database) {
  return !database->handle && database->last_absent_time && database->last_absent_time == get_monotonic_seconds();
}

/* Other processes detect the removal with has_moved(), and open the new file. */
static void discard_file(struct database *database) {
  if (!has_moved(database) && is_absent_or_compatible(database->path))
    (void)remove_file(database, sqlite3_db_filename(database->handle, "main"));
  database_close(database);
}

int database_write(struct database *database, bool use_long_timeout, database_operation *operation, void *context) {
  if (!database->is_damaged) {
    const int result = run_operation(database, true, use_long_timeout, operation, context);
    if (!database->is_damaged)
      return result;
  }
  discard_file(database);
  return run_operation(database, true, use_long_timeout, operation, context);
}
