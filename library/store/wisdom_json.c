/* Exports and imports wisdom as JSON, using SQLite's JSON functions:
 *
 *   {"format": "treefft wisdom", "version": 1, "entries": [
 *   {"device": "...", "problem": "...", "effort": "measure", "choice": "..."}
 *   ]} */
#include <stdlib.h>
#include <string.h>

#include "library/store/wisdom.h"
#include "shared/support/error.h"

#define FORMAT "treefft wisdom"
#define VERSION "1"

/* clang-format off */
#define FIELD(name) "CASE json_type(value, '$." name "') WHEN 'text' THEN json_extract(value, '$." name "') END"
#define IS_TEXT(name) "(typeof(" name ") = 'text' AND length(" name ") > 0)"

/* Yields a row for each entry of the document ?1, numbered from 1. An invalid field is null. */
#define ENTRIES \
  "WITH objects AS (SELECT key, CASE type WHEN 'object' THEN value END AS value FROM json_each(?1, '$.entries'))," \
  "entries AS (SELECT key + 1 AS number," \
  "  " FIELD("device") " AS device, " FIELD("problem") " AS problem, " FIELD("choice") " AS choice," \
  "  CASE " FIELD("effort") " WHEN 'part' THEN 0 WHEN 'measure' THEN 1 WHEN 'exhaustive' THEN 2 END AS effort" \
  "  FROM objects) "

/* Yields the first error in the document ?1, or null. The statement fails if the document is not JSON. */
static const char validation_query[] = ENTRIES
    "SELECT CASE"
    "  WHEN json_extract(?1, '$.format') IS NOT '" FORMAT "' THEN 'its \"format\" is not \"" FORMAT "\"'"
    "  WHEN json_type(?1, '$.version') IS NOT 'integer' THEN 'it has no \"version\" number'"
    "  WHEN json_extract(?1, '$.version') != " VERSION
    "    THEN 'it has version ' || json_extract(?1, '$.version') || ', and this treefft reads version " VERSION "'"
    "  WHEN json_type(?1, '$.entries') IS NOT 'array' THEN 'it has no list of \"entries\"'"
    "  ELSE (SELECT 'entry ' || number || ' has no valid \"' || bad_field || '\"' FROM (SELECT number, CASE"
    "    WHEN NOT " IS_TEXT("device") " THEN 'device'"
    "    WHEN NOT " IS_TEXT("problem") " THEN 'problem'"
    "    WHEN NOT " IS_TEXT("choice") " THEN 'choice'"
    "    WHEN effort IS NULL THEN 'effort' END AS bad_field FROM entries) WHERE bad_field NOTNULL) END";
/* clang-format on */

struct json_document {
  const char *json;
  size_t bytes;
};

static int prepare_with_document(sqlite3 *handle, const char *sql, const struct json_document *document,
                                 sqlite3_stmt **statement) {
  const int result = sqlite3_prepare_v2(handle, sql, -1, statement, nullptr);
  return result ? result
                : sqlite3_bind_text64(*statement, 1, document->json, document->bytes, SQLITE_STATIC, SQLITE_UTF8);
}

static treefft_status fail_invalid_wisdom(const char *reason) {
  return FAIL(TREEFFT_INVALID_ARGUMENT, "json is not valid treefft wisdom: %s", reason);
}

static treefft_status fail_out_of_memory(void) {
  return FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory (wisdom as JSON)");
}

/* Uses a temporary database, so that an invalid document cannot affect the store. */
static treefft_status validate_document(const struct json_document *document) {
  if (memchr(document->json, '\0', document->bytes))
    return fail_invalid_wisdom("it has a zero byte, and must be JSON in UTF-8");
  sqlite3 *temporary_database = nullptr;
  sqlite3_stmt *row = nullptr;
  int result = sqlite3_open(":memory:", &temporary_database);
  if (result == SQLITE_OK)
    result = prepare_with_document(temporary_database, validation_query, document, &row);
  const bool is_prepared = result == SQLITE_OK;
  if (is_prepared)
    result = sqlite3_step(row);
  treefft_status status = TREEFFT_SUCCESS;
  if (result == SQLITE_NOMEM) {
    status = fail_out_of_memory();
  } else if (!is_prepared) {
    status = FAIL(TREEFFT_UNSUPPORTED, "SQLite cannot read the wisdom: %s", sqlite3_errmsg(temporary_database));
  } else if (result != SQLITE_ROW) {
    status = fail_invalid_wisdom("it is not JSON, or is cut short");
  } else if (sqlite3_column_type(row, 0) != SQLITE_NULL) {
    const char *const reason = (const char *)sqlite3_column_text(row, 0);
    status = reason ? fail_invalid_wisdom(reason) : fail_out_of_memory();
  }
  sqlite3_finalize(row);
  sqlite3_close(temporary_database);
  return status;
}

static int insert_document(const struct database *database, void *document) {
  sqlite3_stmt *statement = nullptr;
  int result = database_execute(database, WISDOM_SCHEMA);
  if (result == SQLITE_OK)
    result = prepare_with_document(database->handle,
                                   ENTRIES "INSERT INTO wisdom SELECT device, problem, effort, choice FROM entries"
                                           " WHERE true" WISDOM_ON_CONFLICT,
                                   document, &statement);
  return statement_finish(statement, result);
}

treefft_status wisdom_import(const char *json, size_t bytes) {
  static const char byte_order_mark[] = "\xef\xbb\xbf";
  const size_t skipped_bytes =
      bytes >= strlen(byte_order_mark) && memcmp(json, byte_order_mark, strlen(byte_order_mark)) == 0
          ? strlen(byte_order_mark)
          : 0;
  struct json_document document = {json + skipped_bytes, bytes - skipped_bytes};
  TRY(validate_document(&document));
  return store_write(DATABASE_WISDOM, STORE_DURABLY, insert_document, &document);
}

struct json_writer {
  sqlite3_str *text;
  size_t count;
};

static int append_row(void *context, int, char **values, char **) {
  struct json_writer *const writer = context;
  sqlite3_str_appendf(writer->text, "%s\n%s", writer->count++ ? "," : "", values[0]);
  return 0;
}

/* Rows that an import would refuse are left out. */
static int append_rows(const struct database *database, void *writer) {
  static const char query[] =
      "SELECT json_object('device', device, 'problem', problem,"
      " 'effort', CASE effort WHEN 1 THEN 'measure' WHEN 2 THEN 'exhaustive' ELSE 'part' END, 'choice', choice)"
      " FROM wisdom WHERE " IS_TEXT("device") " AND " IS_TEXT("problem") " AND " IS_TEXT("choice");
  const int result = sqlite3_exec(database->handle, query, append_row, writer, nullptr);
  return result == SQLITE_ERROR ? SQLITE_OK : result; /* there is no table yet */
}

treefft_status wisdom_export(char **json) {
  struct json_writer writer = {.text = sqlite3_str_new(nullptr)};
  sqlite3_str_appendall(writer.text, "{\"format\":\"" FORMAT "\",\"version\":" VERSION ",\"entries\":[");
  const treefft_status status = store_read_all(DATABASE_WISDOM, append_rows, &writer);
  sqlite3_str_appendall(writer.text, "\n]}\n");
  char *const text = sqlite3_str_finish(writer.text);
  *json = text && status == TREEFFT_SUCCESS ? strdup(text) : nullptr;
  sqlite3_free(text);
  TRY(status);
  return *json ? TREEFFT_SUCCESS : fail_out_of_memory();
}
