/* The helpers of the tuner's tests. The mock timer is a function of the plan, so the fastest candidate is known. */
#pragma once

#include "clients/tests/store/support.h"

#define PROFILE "sm_90"

/* The mock time of the plan with that text. */
extern double (*mock_get_seconds)(const char *plan_text);
/* Null, or returns the index of the single-precision output scalar to corrupt, which is negative for none. */
extern long (*get_corrupted_index)(const char *plan_text);
/* How many timings the tuner has requested, and the counts of the last. */
extern _Atomic int timing_count, last_warmup, last_dispatches;

/* Each plan has a time of its own, and the plan with `default_text` is the slowest. */
double get_seconds_with_slowest_default(const char *plan_text);
extern const char *default_text;

int set_up_tuner_test(void **state);
#define TUNER_TEST(test) cmocka_unit_test_setup_teardown(test, set_up_tuner_test, leave_test_directory)

enum { TEXT_BYTES = 4096 };
struct plan_text {
  char text[TEXT_BYTES];
};

struct plan_text get_plan_text(const treefft_problem *problem, treefft_options options);
/* With TREEFFT_MEASURE. */
struct plan_text get_tuned_plan_text(const treefft_problem *problem);
void assert_plan_text_equals(const treefft_problem *problem, const char *text);
bool has_default_plan(const treefft_problem *problem);

/* The caller frees it. */
char *export_wisdom(void);
treefft_status import_wisdom(const char *json);
int count_occurrences(const char *text, const char *word);
