/* Runs groups of test cases on all cores, reports progress and failures, and counts the results. */
#pragma once

#include "clients/accuracy/case_runner.h"
#include "clients/accuracy/groups.h"

struct test_statistics {
  int64_t passed, failed, skipped;
  double largest_errors[TREEFFT_BFLOAT16 + 1]; /* by precision */
};

struct test_run {
  struct test_session session;
  struct case_selection selection;
  const char *repro_path;
  bool streams, graph; /* enable these checks for every case */
  struct test_statistics statistics;
};

void test_run_group(struct test_run *run, struct test_group group);
/* Prints the environment variables and the flags that every replay command needs, without a newline. */
void print_replay_command(const struct test_run *run, const char *scheme);
