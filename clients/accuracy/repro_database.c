/* The reproducibility database. SQLite serialises the threads that share its connection. */
#include "clients/accuracy/repro_database.h"

#include <inttypes.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>

#include "clients/common/status.h"
#include "shared/token/token.h"

enum { BUSY_MILLISECONDS = 10000, PARAMETER_COUNT = 9, HASH_BYTES = 17 };

static const char schema[] =
    "PRAGMA synchronous = OFF;"
    "CREATE TABLE IF NOT EXISTS results (token TEXT, backend TEXT, device TEXT, version TEXT, profile TEXT,"
    " scheme TEXT, settings TEXT, input_hash TEXT, output_hash TEXT,"
    " PRIMARY KEY (token, backend, device, version, profile, scheme, settings))";

static const char insert_sql[] = "INSERT OR IGNORE INTO results VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)";

static const char compare_sql[] =
    "SELECT CASE WHEN input_hash IS NOT ?8 THEN 1 WHEN output_hash IS NOT ?9 THEN 2 ELSE 0 END FROM results"
    " WHERE (token, backend, device, version, profile, scheme, settings) = (?1, ?2, ?3, ?4, ?5, ?6, ?7)";

treefft_status repro_database_open(struct test_session *session, const char *path) {
  const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_FULLMUTEX;
  if (sqlite3_open_v2(path, &session->repro_database, flags, nullptr) ||
      sqlite3_busy_timeout(session->repro_database, BUSY_MILLISECONDS) ||
      sqlite3_exec(session->repro_database, schema, nullptr, nullptr, nullptr))
    return FAIL_ARGUMENT("%s: %s", path, sqlite3_errmsg(session->repro_database));
  return TREEFFT_SUCCESS;
}

void repro_database_close(struct test_session *session) { sqlite3_close(session->repro_database); }

/* `result` receives the first column of the first row, if there is one. */
static treefft_status run_query(sqlite3 *database, const char *text, const char *const values[PARAMETER_COUNT],
                                int *result) {
  sqlite3_stmt *statement = nullptr;
  int code = sqlite3_prepare_v2(database, text, -1, &statement, nullptr);
  for (int i = 0; i < PARAMETER_COUNT && code == SQLITE_OK; i++)
    code = sqlite3_bind_text(statement, i + 1, values[i] ? values[i] : "", -1, SQLITE_STATIC);
  if (code == SQLITE_OK)
    code = sqlite3_step(statement);
  if (code == SQLITE_ROW)
    *result = sqlite3_column_int(statement, 0);
  sqlite3_finalize(statement);
  return code == SQLITE_ROW || code == SQLITE_DONE ? TREEFFT_SUCCESS
                                                   : FAIL_ARGUMENT("--repro-db: %s", sqlite3_errstr(code));
}

treefft_status repro_database_check(const struct test_session *session, const struct test_case *test,
                                    uint64_t input_hash, uint64_t output_hash) {
  const struct client_arguments *arguments = session->arguments;
  char token[TOKEN_BYTES];
  char settings[96];
  char input[HASH_BYTES];
  char output[HASH_BYTES];
  token_format(&test->stated, token);
  snprintf(settings, sizeof settings, "seed %" PRId64 "%s%s", arguments->seed, arguments->ramp ? ", ramp" : "",
           test->may_overwrite_input ? ", may overwrite input" : "");
  snprintf(input, sizeof input, "%016" PRIx64, input_hash);
  snprintf(output, sizeof output, "%016" PRIx64, output_hash);
  const char *profile = arguments->options.profile ? arguments->options.profile : getenv("TREEFFT_PROFILE");
  const char *const values[PARAMETER_COUNT] = {token,
                                               session->device.backend,
                                               session->device.name,
                                               treefft_version(),
                                               profile,
                                               arguments->options.scheme,
                                               settings,
                                               input,
                                               output};
  int changed = 0;
  TRY(run_query(session->repro_database, insert_sql, values, &changed));
  TRY(run_query(session->repro_database, compare_sql, values, &changed));
  if (changed)
    return FAIL_CHECK("the %s's bits differ from those in the repro database", changed == 1 ? "input" : "output");
  return TREEFFT_SUCCESS;
}
