/* The tuner accepts a candidate whose error is within the accuracy limits of docs/clients.md, and no other. */
#include <math.h>

#include "clients/tests/assertions.h"
#include "library/tuner/tuning_buffers.h"
#include "shared/support/half.h"

static void run_executable(struct tuning_buffers *buffers, const char *scheme, int output_index) {
  struct executable *executable = nullptr;
  assert_int_equal(
      executable_create(&executable, buffers->device, buffers->problem, &(treefft_options){.scheme = scheme}, nullptr),
      TREEFFT_SUCCESS);
  assert_int_equal(tuning_buffers_reserve_work(buffers, executable), TREEFFT_SUCCESS);
  assert_int_equal(tuning_buffers_run(buffers, executable, output_index), TREEFFT_SUCCESS);
  executable_destroy(executable);
}

static void create_buffers(struct tuning_buffers *buffers, treefft_problem *problem) {
  const struct device *device = nullptr;
  assert_int_equal(cpu_device("sm_90", false, &device), TREEFFT_SUCCESS);
  assert_int_equal(layout_resolve(problem), TREEFFT_SUCCESS);
  assert_int_equal(tuning_buffers_create(buffers, device, problem), TREEFFT_SUCCESS);
  run_executable(buffers, nullptr, TUNING_EXPECTED);
}

static bool is_accepted(const struct tuning_buffers *buffers, bool is_exhaustive) {
  bool is_correct = false;
  assert_int_equal(tuning_buffers_verify(buffers, is_exhaustive, &is_correct), TREEFFT_SUCCESS);
  return is_correct;
}

/* Runs the default plan, and multiplies `count` scalars of its output, `step` apart, by the factor. */
static void run_with_error(struct tuning_buffers *buffers, size_t first, size_t count, size_t step, double factor) {
  run_executable(buffers, nullptr, TUNING_OUTPUT);
  void *const output = buffers->arrays[TUNING_OUTPUT].memory;
  for (size_t i = first; i < first + count * step; i += step)
    if (buffers->problem->precision == TREEFFT_SINGLE)
      ((float *)output)[i] = (float)(((float *)output)[i] * factor);
    else if (buffers->problem->precision == TREEFFT_DOUBLE)
      ((double *)output)[i] *= factor;
    else if (buffers->problem->precision == TREEFFT_HALF)
      ((uint16_t *)output)[i] = half_from_float((float)(half_to_float(((uint16_t *)output)[i]) * factor));
    else
      ((uint16_t *)output)[i] = bfloat16_from_float((float)(bfloat16_to_float(((uint16_t *)output)[i]) * factor));
}

static void test_verification_rejects_twice_the_error_limit(void **) {
  static const double limits[] = {5e-7, 1e-15, 1e-3, 8e-3};
  for (treefft_precision precision = TREEFFT_SINGLE; precision <= TREEFFT_BFLOAT16; precision++) {
    treefft_problem problem = {.precision = precision, .rank = 1, .shape = {256}, .batch = 100};
    struct tuning_buffers buffers = {};
    create_buffers(&buffers, &problem);
    run_with_error(&buffers, 0, 2 * 256 * 100, 1, 1 + limits[precision]);
    assert_true(is_accepted(&buffers, false) && is_accepted(&buffers, true));
    run_with_error(&buffers, 0, 2 * 256 * 100, 1, 1 + 2 * limits[precision]);
    assert_false(is_accepted(&buffers, false) || is_accepted(&buffers, true));
    run_with_error(&buffers, 30000, 1, 1, NAN);
    assert_false(is_accepted(&buffers, true));
    run_with_error(&buffers, 30000, 2, 1, -1);
    assert_false(is_accepted(&buffers, true));
    tuning_buffers_destroy(&buffers);
  }
}

/* The gaps hold 500 times as many scalars as the output, and would dominate its norm. */
static void test_verification_excludes_gaps_from_norm(void **) {
  treefft_problem problem = {TREEFFT_R2R, .rank = 1, .shape = {2}, .batch = 50, .output.strides = {500}};
  struct tuning_buffers buffers = {};
  create_buffers(&buffers, &problem);
  run_with_error(&buffers, 0, 100, 500, 1);
  assert_true(is_accepted(&buffers, true));
  run_with_error(&buffers, 0, 100, 500, 1 + 2e-6);
  assert_false(is_accepted(&buffers, true));
  run_with_error(&buffers, 1, 1, 1, 1 + 2e-6);
  assert_false(is_accepted(&buffers, true));
  tuning_buffers_destroy(&buffers);
}

static void test_verification_accepts_other_schemes(void **) {
  static const struct {
    treefft_problem problem;
    const char *scheme;
  } cases[] = {{{.rank = 1, .shape = {4096}, .batch = 4}, "L1D_TRTRT"},
               {{.rank = 1, .shape = {1009}, .batch = 8}, "BLUESTEIN"},
               {{.rank = 2, .shape = {60, 84}, .output.planar = true}, "2D_RTRT"},
               {{.rank = 2, .shape = {60, 84}, .in_place = true, .output.strides = {90, 1}}, "2D_RTRT"}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
    for (treefft_precision precision = TREEFFT_SINGLE; precision <= TREEFFT_BFLOAT16; precision++) {
      treefft_problem problem = cases[i].problem;
      problem.precision = precision;
      struct tuning_buffers buffers = {};
      create_buffers(&buffers, &problem);
      run_executable(&buffers, cases[i].scheme, TUNING_OUTPUT);
      if (!is_accepted(&buffers, false) || !is_accepted(&buffers, true))
        fail_msg("case %zu is rejected in precision %d", i, (int)precision);
      tuning_buffers_destroy(&buffers);
    }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_verification_rejects_twice_the_error_limit),
                                     cmocka_unit_test(test_verification_excludes_gaps_from_norm),
                                     cmocka_unit_test(test_verification_accepts_other_schemes)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
