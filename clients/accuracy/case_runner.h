/* Runs every check on one test case. */
#pragma once

#include "clients/accuracy/guarded_buffers.h"
#include "clients/accuracy/test_case.h"
#include "clients/common/cli/client_arguments.h"
#include "clients/common/reference/reference.h"
#include "clients/common/vendor_plugin/vendor_plugin.h"

/* The state that all threads share. */
struct test_session {
  const struct client_arguments *arguments;
  treefft_device_info device;
  const struct vendor_plugin *plugin; /* null where graphs cannot be captured */
  struct sqlite3 *repro_database;     /* null without --repro-db */
  bool compares_tiers;                /* in place of the other checks */
};

/* The state of one thread. Set `session` and zero the rest. */
struct case_runner {
  const struct test_session *session;
  struct guarded_buffers buffers[2];
  struct reference reference;
  struct buffer first_output, contains_nan;

  /* The state of the current test case. */
  const struct test_case *test;
  treefft_plan *plan, *other_plan;
  double error;  /* of the first run */
  uint64_t hash; /* of the first run's output */
};

/* If planning succeeded, `plan` stays valid until case_runner_finish(). */
treefft_status case_runner_run(struct case_runner *runner, const struct test_case *test);
void case_runner_finish(struct case_runner *runner);
void case_runner_free(struct case_runner *runner);

/* Checks in streams.c, which case_runner_run() calls after the first run. */
treefft_status check_streams(struct case_runner *runner);
treefft_status check_graph(struct case_runner *runner, bool with_work);
