/* The SQL statements that find, insert, evict and list the entries of the kernel cache. */
#include "library/store/cache.h"

#include <stdlib.h>
#include <string.h>

/* A hit updates the access time only if that is older than this, so that nearly all hits are read-only. */
enum { ACCESS_TIME_RESOLUTION_SECONDS = 3600 };

static const char schema[] = "CREATE TABLE IF NOT EXISTS kernels"
                             "(key BLOB PRIMARY KEY, used INTEGER, checksum INTEGER, data BLOB);"
                             "CREATE INDEX IF NOT EXISTS kernels_by_use ON kernels(used)";

#define SELECT_ENTRIES "SELECT key, used, checksum, data FROM kernels"
enum { KEY_COLUMN, USED_COLUMN, CHECKSUM_COLUMN, DATA_COLUMN };

/* The checksum covers the key too, because a damaged index could return another kernel's row. */
static int64_t compute_checksum(const struct cache_entry *entry) {
  return (int64_t)XXH3_64bits_withSeed(entry->data, entry->bytes, XXH3_64bits(&entry->key, sizeof entry->key));
}

/* Returns whether the row's checksum is valid for entry->key. */
static bool read_row(sqlite3_stmt *row, struct cache_entry *entry) {
  entry->data = sqlite3_column_blob(row, DATA_COLUMN);
  entry->bytes = (size_t)sqlite3_column_bytes(row, DATA_COLUMN);
  return entry->data && compute_checksum(entry) == sqlite3_column_int64(row, CHECKSUM_COLUMN);
}

/* Binds entry->key to the statement's first parameter. */
static int prepare_with_key(const struct database *database, const char *sql, const struct cache_entry *entry,
                            sqlite3_stmt **statement) {
  const int result = sqlite3_prepare_v2(database->handle, sql, -1, statement, nullptr);
  return result ? result : sqlite3_bind_blob(*statement, 1, &entry->key, sizeof entry->key, SQLITE_STATIC);
}

/* The access time only orders evictions, so this neither waits for a lock nor flushes. */
static void update_access_time(const struct database *database, const struct cache_entry *entry) {
  sqlite3_stmt *statement = nullptr;
  sqlite3_busy_timeout(database->handle, 0);
  database_execute(database, "PRAGMA synchronous = OFF");
  const int result =
      prepare_with_key(database, "UPDATE kernels SET used = strftime('%s') WHERE key = ?", entry, &statement);
  statement_finish(statement, result);
}

static int find_entry(const struct database *database, void *context) {
  struct cache_entry *const entry = context;
  struct cache_entry row = *entry;
  sqlite3_stmt *statement = nullptr;
  int result = prepare_with_key(database, SELECT_ENTRIES " WHERE key = ?", entry, &statement);
  if (result == SQLITE_OK)
    result = sqlite3_step(statement);
  void *const data = result == SQLITE_ROW && read_row(statement, &row) ? malloc(row.bytes) : nullptr;
  const bool is_stale =
      data && sqlite3_column_int64(statement, USED_COLUMN) < time(nullptr) - ACCESS_TIME_RESOLUTION_SECONDS;
  if (data)
    *entry = (struct cache_entry){row.key, memcpy(data, row.data, row.bytes), row.bytes};
  sqlite3_finalize(statement);
  if (is_stale && !database->is_write_disabled)
    update_access_time(database, entry);
  return result == SQLITE_ROW && !data ? SQLITE_DONE : result;
}

bool cache_find(struct cache_entry *entry) { return store_search(DATABASE_KERNELS, find_entry, entry); }

/* SQLite reuses the pages that this frees, so the file stops growing. */
static int evict_entries(const struct database *database, int64_t bytes) {
  for (;;) {
    int64_t used_bytes = 0;
    int result = database_get_used_bytes(database, &used_bytes);
    if (result != SQLITE_OK || used_bytes <= database->limit_bytes - bytes)
      return result;
    result = database_execute(database, "DELETE FROM kernels WHERE rowid = "
                                        "(SELECT rowid FROM kernels ORDER BY used, rowid LIMIT 1)");
    if (result != SQLITE_OK || sqlite3_changes(database->handle) == 0)
      return result;
  }
}

static int insert_entry(const struct database *database, const struct cache_entry *entry) {
  sqlite3_stmt *statement = nullptr;
  int result =
      prepare_with_key(database, "INSERT OR REPLACE INTO kernels VALUES (?, strftime('%s'), ?, ?)", entry, &statement);
  if (result == SQLITE_OK)
    result = sqlite3_bind_int64(statement, 2, compute_checksum(entry));
  if (result == SQLITE_OK)
    result = sqlite3_bind_blob64(statement, 3, entry->data, entry->bytes, SQLITE_STATIC);
  return statement_finish(statement, result);
}

struct kernel_insert_batch {
  const struct cache_entry *entries;
  size_t count;
};

static int insert_batch(const struct database *database, void *context) {
  const struct kernel_insert_batch *const batch = context;
  int result = database_execute(database, schema);
  for (size_t i = 0; i < batch->count && result == SQLITE_OK; i++) {
    const struct cache_entry *const entry = &batch->entries[i];
    if ((int64_t)entry->bytes > database->limit_bytes)
      continue;
    result = evict_entries(database, (int64_t)entry->bytes);
    if (result == SQLITE_OK)
      result = insert_entry(database, entry);
  }
  return result;
}

treefft_status cache_add(enum store_write_policy policy, const struct cache_entry *entries, size_t count) {
  return store_write(DATABASE_KERNELS, policy, insert_batch, &(struct kernel_insert_batch){entries, count});
}

struct entry_visitor {
  bool (*visit)(const struct cache_entry *entry, void *context);
  void *context;
};

static int visit_entries(const struct database *database, void *context) {
  const struct entry_visitor *const visitor = context;
  sqlite3_stmt *statement = nullptr;
  int result = sqlite3_prepare_v2(database->handle, SELECT_ENTRIES " ORDER BY used", -1, &statement, nullptr);
  while ((result == SQLITE_OK || result == SQLITE_ROW) && (result = sqlite3_step(statement)) == SQLITE_ROW) {
    struct cache_entry entry;
    const void *const key = sqlite3_column_blob(statement, KEY_COLUMN);
    if (!key || sqlite3_column_bytes(statement, KEY_COLUMN) != sizeof entry.key)
      continue;
    memcpy(&entry.key, key, sizeof entry.key);
    if (read_row(statement, &entry) && !visitor->visit(&entry, visitor->context))
      result = SQLITE_NOMEM;
  }
  sqlite3_finalize(statement);
  return result;
}

treefft_status cache_visit_entries(bool (*visit)(const struct cache_entry *entry, void *context), void *context) {
  return store_read_all(DATABASE_KERNELS, visit_entries, &(struct entry_visitor){visit, context});
}
