/* The helper functions and mocks of the tuner's tests. The linker's --wrap sends the tuner's timings and launches here.
 */
#include "clients/tests/tuner/support.h"

#include <stdio.h>
#include <xxhash.h>

#include "library/tuner/tuning_buffers.h"

double (*mock_get_seconds)(const char *plan_text);
long (*get_corrupted_index)(const char *plan_text);
_Atomic int timing_count, last_warmup, last_dispatches;
const char *default_text;

__typeof__(tuning_buffers_time) mock_time __asm__("__wrap_tuning_buffers_time");
__typeof__(executable_run) real_run __asm__("__real_executable_run"), corrupting_run __asm__("__wrap_executable_run");

treefft_status mock_time(const struct tuning_buffers *, const struct executable *executable, int warmup, int dispatches,
                         double *seconds) {
  timing_count++;
  last_warmup = warmup;
  last_dispatches = dispatches;
  *seconds = mock_get_seconds(executable_get_text(executable));
  return TREEFFT_SUCCESS;
}

treefft_status corrupting_run(const struct executable *executable, const void *input, void *output,
                              const treefft_execution *execution, const struct piece_table *pieces) {
  const treefft_status status = real_run(executable, input, output, execution, pieces);
  const long scalar = get_corrupted_index ? get_corrupted_index(executable_get_text(executable)) : -1;
  if (scalar >= 0)
    ((float *)output)[scalar] += 0.1F;
  return status;
}

double get_seconds_with_slowest_default(const char *plan_text) {
  if (default_text && strcmp(plan_text, default_text) == 0)
    return 3;
  return 1 + (double)(XXH3_64bits(plan_text, strlen(plan_text)) % 1000) / 1000;
}

int set_up_tuner_test(void **state) {
  enter_test_directory(state);
  setenv("TREEFFT_PROFILE", PROFILE, 1);
  mock_get_seconds = get_seconds_with_slowest_default;
  get_corrupted_index = nullptr;
  default_text = nullptr;
  timing_count = 0;
  return 0;
}

struct plan_text get_plan_text(const treefft_problem *problem, treefft_options options) {
  struct plan_text result;
  treefft_plan *plan = nullptr;
  ASSERT_SUCCESS(treefft_plan_create(&plan, problem, &options));
  snprintf(result.text, sizeof result.text, "%s", treefft_plan_text(plan));
  size_t predicted_bytes = 0;
  ASSERT_SUCCESS(treefft_work_bytes(problem, &options, &predicted_bytes));
  assert_int_equal(predicted_bytes, treefft_plan_work_bytes(plan));
  treefft_plan_destroy(plan);
  return result;
}

struct plan_text get_tuned_plan_text(const treefft_problem *problem) {
  static struct plan_text default_plan;
  default_plan = get_plan_text(problem, (treefft_options){.no_wisdom = true});
  default_text = default_plan.text;
  return get_plan_text(problem, (treefft_options){.effort = TREEFFT_MEASURE});
}

void assert_plan_text_equals(const treefft_problem *problem, const char *text) {
  const struct plan_text plan = get_plan_text(problem, (treefft_options){0});
  assert_string_equal(plan.text, text);
}

bool has_default_plan(const treefft_problem *problem) {
  const struct plan_text plan = get_plan_text(problem, (treefft_options){0});
  const struct plan_text default_plan = get_plan_text(problem, (treefft_options){.no_wisdom = true});
  return strcmp(plan.text, default_plan.text) == 0;
}

char *export_wisdom(void) {
  char *json = nullptr;
  ASSERT_SUCCESS(treefft_wisdom_export(&json));
  return json;
}

treefft_status import_wisdom(const char *json) { return treefft_wisdom_import(json, strlen(json)); }

int count_occurrences(const char *text, const char *word) {
  int count = 0;
  for (; (text = strstr(text, word)); text++)
    count++;
  return count;
}
