/* One SQLite database of the store, independent of its tables. The caller serialises access to it. */
#pragma once

#include <limits.h>
#include <sqlite3.h>
#include <stdint.h>
#include <time.h>

#include "library/store/location.h"

struct database {
  char path[PATH_MAX];    /* absolute, or ":memory:". Empty if there is no database */
  bool creates_directory; /* the user's path names a directory, which the first write creates */
  bool is_system;         /* opened read-only and without file locks, which a cluster's file system may lack */
  bool is_write_disabled; /* reads do not update access times or replace the file */
  bool is_wisdom;         /* a damaged file is renamed instead of deleted, and reads create no directory */
  int64_t limit_bytes;
  /* Null if the user gave the path. Otherwise it is called at every opening, because a temporary directory may have
   * been removed and then recreated by another user. Any file at a default path may be replaced. */
  location_finder *find_default_path;

  sqlite3 *handle;
  bool is_damaged;         /* the next write replaces the file */
  time_t backoff_end;      /* after a lock timeout, locks are not waited for until this time */
  time_t last_absent_time; /* when the wisdom file was last found not to exist */
};

/* Reads or writes the tables. It returns an SQLite result code, and finalises its statements. */
typedef int database_operation(const struct database *database, void *context);

/* These two open the database on demand, and return an SQLite result code: SQLITE_NOTADB for a foreign file. */
int database_read(struct database *database, database_operation *operation, void *context);
/* Runs the operation as one transaction. If the file is damaged, it is replaced and the operation runs again. */
int database_write(struct database *database, bool use_long_timeout, database_operation *operation, void *context);
/* Whether the wisdom file was found not to exist during the current second. Most users have no wisdom, and a file
 * system lookup for each subproblem would slow their planning. */
bool database_is_known_absent(const struct database *database);
/* The next use opens it again. */
void database_close(struct database *database);

/* For use inside an operation. */
int database_execute(const struct database *database, const char *sql);
int database_get_used_bytes(const struct database *database, int64_t *bytes);
/* Runs a statement that yields no rows if `result` is SQLITE_OK, and finalises it in any case. */
int statement_finish(sqlite3_stmt *statement, int result);
