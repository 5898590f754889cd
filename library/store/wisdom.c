/* The SQL statements of the wisdom table. Rows need no checksum, because the planner validates each serialised plan: a
 * damaged one is either rejected or still a correct plan. */
#include "library/store/wisdom.h"

#include <stdlib.h>
#include <string.h>

#include "shared/support/error.h"

/* Binds the texts to the statement's first three parameters. */
static int prepare_with_texts(const struct database *database, const char *sql, const char *const texts[3],
                              sqlite3_stmt **statement) {
  int result = sqlite3_prepare_v2(database->handle, sql, -1, statement, nullptr);
  for (int i = 0; i < 3 && result == SQLITE_OK; i++)
    result = sqlite3_bind_text(*statement, 1 + i, texts[i], -1, SQLITE_STATIC);
  return result;
}

struct wisdom_query {
  const char *texts[3]; /* the device and the two problems */
  char *choice;
  int effort;
  bool is_out_of_memory;
};

#define SELECT_CHOICE(condition)                                                                                       \
  "SELECT choice, problem = ?2, effort FROM wisdom WHERE " condition " AND problem IN (?2, ?3)"

/* Returns SQLITE_ROW, which ends the search, only for a match of the first problem. */
static int find_choice(const struct database *database, void *context) {
  struct wisdom_query *const query = context;
  const char *const device = query->texts[0];
  sqlite3_stmt *row = nullptr;
  int result =
      prepare_with_texts(database,
                         device[strlen(device) - 1] == ' ' ? SELECT_CHOICE("substr(device, 1, length(?1)) = ?1")
                                                           : SELECT_CHOICE("device = ?1"),
                         query->texts, &row);
  while (result == SQLITE_OK && (result = sqlite3_step(row)) == SQLITE_ROW) {
    const bool is_first = sqlite3_column_int(row, 1);
    const char *const choice = (const char *)sqlite3_column_text(row, 0);
    if (choice && (is_first || !query->choice)) {
      free(query->choice);
      query->choice = strdup(choice);
      query->effort = is_first ? sqlite3_column_int(row, 2) : 0;
      query->is_out_of_memory = !query->choice;
    }
    result = is_first ? SQLITE_ROW : SQLITE_OK;
  }
  sqlite3_finalize(row);
  return result;
}

treefft_status wisdom_find(const char *device, const char *const problems[2], char **choice, treefft_effort *effort) {
  struct wisdom_query query = {.texts = {device, problems[0], problems[1]}};
  store_search(DATABASE_WISDOM, find_choice, &query);
  *choice = query.choice;
  *effort = (treefft_effort)query.effort;
  return query.is_out_of_memory ? FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory (wisdom)") : TREEFFT_SUCCESS;
}

struct wisdom_insert_batch {
  const struct wisdom_entry *entries;
  size_t count;
};

static int insert_batch(const struct database *database, void *context) {
  const struct wisdom_insert_batch *const batch = context;
  int result = database_execute(database, WISDOM_SCHEMA);
  for (size_t i = 0; i < batch->count && result == SQLITE_OK; i++) {
    const struct wisdom_entry *const entry = &batch->entries[i];
    sqlite3_stmt *statement = nullptr;
    result = prepare_with_texts(database, "INSERT INTO wisdom VALUES (?1, ?2, ?4, ?3)" WISDOM_ON_CONFLICT,
                                (const char *[]){entry->device, entry->problem, entry->choice}, &statement);
    if (result == SQLITE_OK)
      result = sqlite3_bind_int(statement, 4, (int)entry->effort);
    result = statement_finish(statement, result);
  }
  return result;
}

treefft_status wisdom_add(const struct wisdom_entry *entries, size_t count) {
  return store_write(DATABASE_WISDOM, STORE_ANYWHERE, insert_batch, &(struct wisdom_insert_batch){entries, count});
}

static int delete_entries(const struct database *database, void *) {
  return database_execute(database, WISDOM_SCHEMA "; DELETE FROM wisdom");
}

treefft_status wisdom_forget(void) {
  TRY(store_write(DATABASE_WISDOM, STORE_DURABLY, delete_entries, nullptr));
  store_drop_memory(DATABASE_WISDOM);
  return TREEFFT_SUCCESS;
}
