/* The tuner, with a clock that the tests control. */
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>

#include "clients/tests/tuner/support.h"
#include "library/store/cache.h"

static const treefft_problem rows = {.rank = 1, .shape = {256}, .batch = 40};

static void test_tuned_plan_is_stored_and_used_by_default(void **) {
  const struct plan_text tuned = get_tuned_plan_text(&rows);
  assert_string_not_equal(tuned.text, default_text);
  use_cache(CACHE);
  timing_count = 0;
  assert_plan_text_equals(&rows, tuned.text);
  const struct plan_text again = get_tuned_plan_text(&rows);
  assert_string_equal(again.text, tuned.text);
  assert_int_equal(timing_count, 0);

  get_plan_text(&rows, (treefft_options){.effort = TREEFFT_EXHAUSTIVE, .warmup = 3, .iterations = 1, .dispatches = 7});
  assert_true(timing_count > 50 && last_warmup == 3 && last_dispatches == 7);
  setenv("TREEFFT_PROFILE", "sm_80", 1);
  assert_true(has_default_plan(&rows));
  setenv("TREEFFT_PROFILE", PROFILE, 1);
  ASSERT_SUCCESS(treefft_wisdom_forget());
  assert_true(has_default_plan(&rows));
}

/* Rounding errors and the contents of padding differ between correct plans, and none may be rejected for that. */
static void test_tuner_improves_every_kind_of_problem(void **) {
  static const treefft_problem problems[] = {
      {.kind = TREEFFT_C2R, .rank = 2, .shape = {24, 30}, .in_place = true, .batch = 3},
      {.kind = TREEFFT_R2C, .precision = TREEFFT_HALF, .rank = 2, .shape = {32, 20}, .scale = 1e-9},
      {.precision = TREEFFT_DOUBLE, .rank = 1, .shape = {101}, .batch = 5, .input.planar = true},
      {.rank = 1, .shape = {48}, .batch = 6, .input = {.strides = {-2}, .offset = 1000}, .output = {.strides = {3}}},
      {.kind = TREEFFT_CONVOLVE,
       .rank = 1,
       .shape = {50},
       .batch = 6,
       .linear = true,
       .filter = {.shape = {9}, .offset = -40}},
      {.kind = TREEFFT_R2R, .precision = TREEFFT_BFLOAT16, .rank = 1, .shape = {48}, .batch = 6},
      {.kind = TREEFFT_R2C,
       .rank = 1,
       .shape = {80},
       .batch = 6,
       .sample = TREEFFT_SAMPLE_INT16,
       .window = true,
       .power = true}};
  for (size_t i = 0; i < sizeof problems / sizeof *problems; i++) {
    const struct plan_text tuned = get_tuned_plan_text(&problems[i]);
    assert_string_not_equal(tuned.text, default_text);
  }
}

static double get_seconds_within_noise(const char *text) { return strcmp(text, default_text) == 0 ? 1 : 0.995; }

static void test_tuner_ignores_gain_within_noise(void **) {
  mock_get_seconds = get_seconds_within_noise;
  get_tuned_plan_text(&rows);
  assert_true(timing_count > 0 && has_default_plan(&rows));
  timing_count = 0;
  get_tuned_plan_text(&rows);
  assert_int_equal(timing_count, 0);
}

static long corrupted_index;
static long get_corrupted_index_unless_default(const char *text) {
  return strcmp(text, default_text) == 0 ? -1 : corrupted_index;
}

/* The second index lies between the samples, so only the check of the whole output finds it. */
static void test_tuner_rejects_incorrect_candidate(void **) {
  const treefft_problem problem = {.rank = 1, .shape = {256}, .batch = 400, .in_place = true};
  get_corrupted_index = get_corrupted_index_unless_default;
  for (corrupted_index = 0; corrupted_index <= 6000; corrupted_index += 6000) {
    ASSERT_SUCCESS(treefft_wisdom_forget());
    const struct plan_text tuned = get_tuned_plan_text(&problem);
    assert_string_equal(tuned.text, default_text);
  }
}

static bool count_entry(const struct cache_entry *, void *count) {
  ++*(int *)count;
  return true;
}

static void test_tuner_caches_only_best_and_default_kernels(void **) {
  atomic_int compiled = 0;
  get_plan_text(&rows, (treefft_options){.effort = TREEFFT_MEASURE, .on_source = count_kernel, .context = &compiled});
  assert_in_range(compiled, 15, 30);
  int cached = 0;
  ASSERT_SUCCESS(cache_visit_entries(count_entry, &cached));
  assert_in_range(cached, 1, 2);
  use_cache(CACHE);
  compiled = 0;
  get_plan_text(&rows, (treefft_options){.on_source = count_kernel, .context = &compiled});
  assert_int_equal(compiled, 0);
}

static void test_time_limit_stops_compilation(void **) {
  atomic_int compiled = 0;
  get_plan_text(
      &rows, (treefft_options){
                 .effort = TREEFFT_EXHAUSTIVE, .time_limit = 1e-12, .on_source = count_kernel, .context = &compiled});
  assert_int_equal(compiled, 1);
}

static double get_seconds_with_fastest_pipeline(const char *text) { return strstr(text, "PIPELINE") ? 1 : 2; }

static void test_tuner_selects_pipeline_on_amd_profile(void **) {
  const treefft_problem planes = {.rank = 2, .shape = {256, 128}, .batch = 24};
  setenv("TREEFFT_PROFILE", "gfx90a", 1);
  mock_get_seconds = get_seconds_with_fastest_pipeline;
  const struct plan_text default_plan = get_plan_text(&planes, (treefft_options){0});
  assert_null(strstr(default_plan.text, "PIPELINE"));
  const struct plan_text tuned = get_tuned_plan_text(&planes);
  assert_non_null(strstr(tuned.text, "PIPELINE"));
}

static void test_tuner_skips_unsupported_problems(void **) {
  treefft_problem problem = rows;
  problem.output.callback = true;
  get_tuned_plan_text(&problem);
  get_tuned_plan_text(
      &(treefft_problem){.precision = TREEFFT_HALF, .rank = 1, .shape = {64}, .sample = TREEFFT_SAMPLE_INT8});
  get_plan_text(&rows, (treefft_options){.effort = TREEFFT_MEASURE, .scheme = "L1D_CC"});
  assert_int_equal(timing_count, 0);
}

static void test_tuner_refuses_invalid_options(void **) {
  const struct {
    treefft_options options;
    const char *word;
  } cases[] = {{{.effort = (treefft_effort)3}, "effort"},
               {{.effort = TREEFFT_MEASURE, .no_wisdom = true}, "no_wisdom"},
               {{.iterations = -1}, "iterations"},
               {{.time_limit = NAN}, "time limit"}};
  treefft_plan *plan = nullptr;
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
    assert_fails(treefft_plan_create(&plan, &rows, &cases[i].options), TREEFFT_INVALID_ARGUMENT, treefft_last_error(),
                 cases[i].word);
}

static void *tune_length(void *length) {
  treefft_plan *plan = nullptr;
  const treefft_status status = treefft_plan_create(&plan, &(treefft_problem){.rank = 1, .shape = {*(size_t *)length}},
                                                    &(treefft_options){.effort = TREEFFT_MEASURE});
  treefft_plan_destroy(plan);
  return status ? nullptr : length;
}

static void test_tuner_runs_on_concurrent_threads(void **) {
  size_t lengths[] = {64, 64, 96, 100};
  pthread_t threads[4];
  for (int i = 0; i < 4; i++)
    assert_int_equal(pthread_create(&threads[i], nullptr, tune_length, &lengths[i]), 0);
  for (int i = 0; i < 4; i++) {
    void *result = nullptr;
    assert_int_equal(pthread_join(threads[i], &result), 0);
    assert_non_null(result);
  }
  char *const json = export_wisdom();
  assert_int_equal(count_occurrences(json, "\"measure\""), 3);
  free(json);
}

int main(void) {
  const struct CMUnitTest tests[] = {TUNER_TEST(test_tuned_plan_is_stored_and_used_by_default),
                                     TUNER_TEST(test_tuner_improves_every_kind_of_problem),
                                     TUNER_TEST(test_tuner_ignores_gain_within_noise),
                                     TUNER_TEST(test_tuner_rejects_incorrect_candidate),
                                     TUNER_TEST(test_tuner_caches_only_best_and_default_kernels),
                                     TUNER_TEST(test_time_limit_stops_compilation),
                                     TUNER_TEST(test_tuner_selects_pipeline_on_amd_profile),
                                     TUNER_TEST(test_tuner_skips_unsupported_problems),
                                     TUNER_TEST(test_tuner_refuses_invalid_options),
                                     TUNER_TEST(test_tuner_runs_on_concurrent_threads)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
