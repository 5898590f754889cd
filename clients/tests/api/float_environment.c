/* Planning neither changes nor depends on the caller's floating-point environment. */
#include <fenv.h>
#include <stdlib.h>
#ifdef __SSE__
#include <pmmintrin.h>
#endif

#include "clients/tests/assertions.h"
#include "treefft/treefft.h"

constexpr int LENGTH = 1009;

static int restore_default_environment(void **) { return fesetenv(FE_DFL_ENV); }

static void call_planning_functions(void) {
  const treefft_problem problem = {TREEFFT_R2C, .rank = 3, .shape = {64, 64, 64}, .norm = TREEFFT_NORM_ORTHO};
  const treefft_options options = {.profile = "sm_90"};
  treefft_plan *plan = nullptr;
  size_t work_bytes = 0;
  char *json = nullptr;
  assert_int_equal(treefft_work_bytes(&problem, &options, &work_bytes), TREEFFT_SUCCESS);
  assert_int_equal(treefft_plan_create(&plan, &problem, &options), TREEFFT_SUCCESS);
  treefft_plan_destroy(plan);
  assert_int_equal(treefft_plan_create(&plan, &(treefft_problem){.rank = 1, .shape = {12}},
                                       &(treefft_options){.effort = TREEFFT_MEASURE, .dispatches = 1}),
                   TREEFFT_SUCCESS);
  treefft_plan_destroy(plan);
  assert_invalid(treefft_precompile(&problem, nullptr, &(treefft_target){.name = "no_such_target"}), "no_such_target");
  assert_int_equal(treefft_wisdom_export(&json), TREEFFT_SUCCESS);
  assert_int_equal(treefft_wisdom_forget(), TREEFFT_SUCCESS);
  assert_int_equal(treefft_wisdom_import(json, strlen(json)), TREEFFT_SUCCESS);
  assert_int_equal(treefft_wisdom_forget(), TREEFFT_SUCCESS);
  free(json);
}

static void test_planning_preserves_exception_flags(void **) {
  feclearexcept(FE_ALL_EXCEPT);
  feraiseexcept(FE_OVERFLOW);
  const int flags = fetestexcept(FE_ALL_EXCEPT);
  call_planning_functions();
  assert_int_equal(fetestexcept(FE_ALL_EXCEPT), flags);
}

static void test_planning_triggers_no_trap(void **) {
  if (feenableexcept(FE_ALL_EXCEPT) < 0)
    skip();
  call_planning_functions();
  assert_int_equal(fedisableexcept(FE_ALL_EXCEPT), FE_ALL_EXCEPT);
}

/* Plans in the current environment, and executes in the default one. */
static void plan_and_transform(double output[LENGTH][2]) {
  static const double input[LENGTH][2] = {{0.1}, {1, 0.3}, {-0.7}};
  const int rounding_mode = fegetround();
  treefft_plan *plan = nullptr;
  const treefft_problem problem = {
      .precision = TREEFFT_DOUBLE, .rank = 1, .shape = {LENGTH}, .norm = TREEFFT_NORM_ORTHO};
  assert_int_equal(treefft_plan_create(&plan, &problem, nullptr), TREEFFT_SUCCESS);
  assert_int_equal(fegetround(), rounding_mode);
  fesetenv(FE_DFL_ENV);
  assert_int_equal(treefft_execute(plan, input, output, nullptr), TREEFFT_SUCCESS);
  treefft_plan_destroy(plan);
  treefft_trim();
}

static void test_planning_ignores_rounding_mode(void **) {
  static double expected[LENGTH][2], actual[LENGTH][2];
  plan_and_transform(expected);
  static const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  for (size_t i = 0; i < sizeof modes / sizeof *modes; i++) {
    fesetround(modes[i]);
    plan_and_transform(actual);
    assert_memory_equal(actual, expected, sizeof expected);
  }
}

/* With flush-to-zero, the normalised scale would be refused as an underflow. */
static void test_planning_ignores_flush_to_zero(void **) {
#ifdef __SSE__
  const treefft_problem problem = {.rank = 1, .shape = {8}, .scale = 0x1p-1022, .norm = TREEFFT_NORM_FORWARD};
  size_t work_bytes = 0;
  const unsigned control = _mm_getcsr() | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON;
  _mm_setcsr(control);
  assert_int_equal(treefft_work_bytes(&problem, nullptr, &work_bytes), TREEFFT_SUCCESS);
  assert_int_equal(_mm_getcsr(), control);
#else
  skip();
#endif
}

int main(void) {
  if (treefft_cache_configure(&(treefft_cache_settings){.path = ":memory:", .no_read = true}))
    return EXIT_FAILURE;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_teardown(test_planning_preserves_exception_flags, restore_default_environment),
      cmocka_unit_test_teardown(test_planning_ignores_rounding_mode, restore_default_environment),
      cmocka_unit_test_teardown(test_planning_ignores_flush_to_zero, restore_default_environment),
      cmocka_unit_test_teardown(test_planning_triggers_no_trap, restore_default_environment)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
