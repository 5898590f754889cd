/* The cache on a GPU back end, with a mock HIP runtime. Its device 0 is a gfx90a with 110 units. */
#include "clients/tests/backend/hip/mock/mock.h"
#include "clients/tests/store/resettable.h"
#include "clients/tests/store/support.h"

static const treefft_problem problems[] = {{.rank = 1, .shape = {60}, .in_place = true},
                                           {.kind = TREEFFT_R2C, .rank = 3, .shape = {96, 96, 96}},
                                           {.precision = TREEFFT_DOUBLE, .rank = 1, .shape = {10007}, .batch = 500}};
enum { PROBLEM_COUNT = sizeof problems / sizeof *problems };

static int set_up_mock_gpu(void **state) {
  enter_test_directory(state);
  setenv("TREEFFT_HIP_LIBRARY", RUNTIME, 1);
  unsetenv("TREEFFT_HIPRTC_LIBRARY");
  setenv("TREEFFT_BACKEND", "hip", 1);
  return treefft_device_set(0);
}

/* Plans every problem, and returns the number of calls to the compiler. */
static int count_compilations(void) {
  const int before = mock_count_created_objects(MOCK_PROGRAM);
  for (size_t i = 0; i < PROBLEM_COUNT; i++) {
    treefft_plan *plan = nullptr;
    ASSERT_SUCCESS(treefft_plan_create(&plan, &problems[i], nullptr));
    treefft_plan_destroy(plan);
  }
  assert_int_equal(mock_count_live_objects(), 0);
  assert_string_equal(mock_take_violation(), "");
  return mock_count_created_objects(MOCK_PROGRAM) - before;
}

static void test_cache_is_on_by_default_and_keyed_by_target(void **) {
  ASSERT_SUCCESS(treefft_cache_configure(nullptr));
  assert_true(count_compilations() > 0);
  assert_int_equal(count_compilations(), 0);
  ASSERT_SUCCESS(treefft_device_set(1));
  assert_true(count_compilations() > 0);
}

static void test_cache_hits_precompiled_kernels(void **) {
  for (size_t i = 0; i < PROBLEM_COUNT; i++)
    ASSERT_SUCCESS(
        treefft_precompile(&problems[i], nullptr, &(treefft_target){.name = "gfx90a:sramecc-:xnack+", .units = 110}));
  ASSERT_SUCCESS(treefft_cache_configure(&(treefft_cache_settings){.path = ":memory:", .system_path = CACHE}));
  assert_int_equal(count_compilations(), 0);
  assert_int_equal(transform_and_count_kernels(60), 0);

  /* The CPU can plan for the same profile, but cannot run the code. */
  setenv("TREEFFT_BACKEND", "cpu", 1);
  setenv("TREEFFT_PROFILE", "gfx90a", 1);
  assert_int_equal(transform_and_count_kernels(60), 1);
}

static void test_precompile_reports_storage_and_target_errors(void **) {
  use_cache("missing/cache.db");
  assert_fails(treefft_precompile(problems, nullptr, &(treefft_target){.name = "gfx90a"}), TREEFFT_STORAGE_ERROR,
               treefft_last_error(), "missing/cache.db");
  static const char *const names[] = {"", "cpu", "gfx", "gfx90a --help", "sm_90:xnack-", "sm_9a"};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++)
    assert_fails(treefft_precompile(problems, nullptr, &(treefft_target){.name = names[i]}), TREEFFT_INVALID_ARGUMENT,
                 treefft_last_error(), "not a target");
}

/* The result does not depend on which candidate is fastest. */
static void test_tuning_leaks_no_device_objects(void **) {
  const treefft_problem problem = {.rank = 1, .shape = {2}, .batch = 3};
  treefft_plan *plan = nullptr;
  ASSERT_SUCCESS(treefft_plan_create(&plan, &problem,
                                     &(treefft_options){.effort = TREEFFT_MEASURE, .iterations = 1, .dispatches = 1}));
  treefft_plan_destroy(plan);
  assert_int_equal(mock_count_live_objects(), 0);
  assert_string_equal(mock_take_violation(), "");
}

static void test_reset_is_detected_when_addresses_are_reused(void **) {
  treefft_plan *before = nullptr;
  treefft_plan *after = nullptr;
  ASSERT_SUCCESS(treefft_plan_create(&before, problems, nullptr));
  const int object_count = mock_count_live_objects();
  reset_device_and_reuse_addresses();
  ASSERT_SUCCESS(treefft_plan_create(&after, problems, nullptr));
  assert_int_equal(mock_count_live_objects(), object_count);
  treefft_plan_destroy(before);
  assert_int_equal(mock_count_live_objects(), object_count);
  treefft_plan_destroy(after);
  assert_int_equal(mock_count_live_objects(), 0);
  assert_string_equal(mock_take_violation(), "");
}

#define GPU_TEST(test) cmocka_unit_test_setup_teardown(test, set_up_mock_gpu, leave_test_directory)

int main(void) {
  const struct CMUnitTest tests[] = {
      GPU_TEST(test_cache_is_on_by_default_and_keyed_by_target), GPU_TEST(test_cache_hits_precompiled_kernels),
      GPU_TEST(test_precompile_reports_storage_and_target_errors), GPU_TEST(test_tuning_leaks_no_device_objects),
      GPU_TEST(test_reset_is_detected_when_addresses_are_reused)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
