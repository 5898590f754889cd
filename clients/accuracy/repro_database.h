/* An SQLite database of earlier runs' hashes, keyed by the problem, the device, the version and the planning options.
 */
#pragma once

#include "clients/accuracy/case_runner.h"

/* Call repro_database_close() even if this fails. */
treefft_status repro_database_open(struct test_session *session, const char *path);
void repro_database_close(struct test_session *session);

/* Records new hashes, and fails if they differ from recorded ones. */
treefft_status repro_database_check(const struct test_session *session, const struct test_case *test,
                                    uint64_t input_hash, uint64_t output_hash);
