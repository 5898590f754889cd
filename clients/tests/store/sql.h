/* Reads and modifies a cache file through SQL, as another program would, and makes dummy entries. */
#pragma once

#include "clients/tests/store/support.h"
#include "library/store/cache.h"

/* Runs one statement, and returns the first value of its first row, if it has one. */
static inline int64_t run_query(const char *path, const char *sql) {
  sqlite3 *handle = nullptr;
  sqlite3_stmt *statement = nullptr;
  assert_int_equal(sqlite3_open(path, &handle), SQLITE_OK);
  assert_int_equal(sqlite3_prepare_v2(handle, sql, -1, &statement, nullptr), SQLITE_OK);
  const int result = sqlite3_step(statement);
  assert_true(result == SQLITE_ROW || result == SQLITE_DONE);
  const int64_t value = sqlite3_column_int64(statement, 0);
  sqlite3_finalize(statement);
  sqlite3_close(handle);
  return value;
}

/* Dummy entry `number` has (number % 32 + 1) * 1000 bytes. The format-1 files contain these bytes. */
static inline struct cache_entry make_dummy_entry(int number) {
  static const char data[32 * 1000] = "filler";
  struct cache_entry entry = {.data = data, .bytes = (size_t)(number % 32 + 1) * 1000};
  memcpy(&entry.key, &number, sizeof number);
  return entry;
}

static inline bool add_dummy_entry(int number) {
  const struct cache_entry entry = make_dummy_entry(number);
  return cache_add(STORE_IF_ALLOWED, &entry, 1) == TREEFFT_SUCCESS;
}

static inline bool has_dummy_entry(int number) {
  struct cache_entry entry = make_dummy_entry(number);
  if (!cache_find(&entry))
    return false;
  const bool same = entry.bytes == make_dummy_entry(number).bytes &&
                    memcmp(entry.data, make_dummy_entry(number).data, entry.bytes) == 0;
  free((void *)entry.data);
  return same;
}
