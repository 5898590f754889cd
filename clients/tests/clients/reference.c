/* The clients' reference gives analytically known results, and applies the documented tolerances. */
#include <math.h>

#include "clients/common/reference/reference.h"
#include "clients/tests/clients/command.h"
#include "shared/layout/layout.h"

/* The data is packed, in double precision. `factors` are the filter or the window. Returns the reference's `min_norm`.
 */
static double assert_result(treefft_problem problem, const double *input, const double *factors,
                            const double *expected) {
  problem.precision = TREEFFT_DOUBLE;
  treefft_problem resolved = problem;
  assert_int_equal(layout_resolve(&resolved), TREEFFT_SUCCESS);
  const struct problem_layouts layouts = get_problem_layouts(&resolved, 0, false);
  const struct reference_operands operands = {
      {layouts.input, (void *)input}, {layouts.filter, (void *)factors}, {layouts.window, (void *)factors}};
  struct reference reference = {0};
  for (int transforms_only = 0; transforms_only < 2; transforms_only++) {
    reference.transforms_only = transforms_only;
    assert_int_equal(reference_evaluate(&reference, &problem, &operands, 1), TREEFFT_SUCCESS);
    assert_true(host_array_compare(&(struct host_array){layouts.output, (void *)expected}, &reference.result, 1).error <
                1e-16);
  }
  reference_free(&reference);
  return reference.min_norm;
}

static void assert_transform(treefft_problem problem, const double *input, const double *expected) {
  assert_result(problem, input, nullptr, expected);
}

static void test_reference_applies_sign_and_scale(void **) {
  const double impulse[] = {0, 0, 1, 0, 0, 0, 0, 0};
  assert_transform((treefft_problem){.rank = 1, .shape = {4}}, impulse, (double[]){1, 0, 0, -1, -1, 0, 0, 1});
  assert_transform((treefft_problem){.kind = TREEFFT_C2C_INVERSE, .rank = 1, .shape = {4}, .scale = 2}, impulse,
                   (double[]){2, 0, 0, 2, -2, 0, 0, -2});
  assert_transform((treefft_problem){.kind = TREEFFT_R2C, .rank = 2, .shape = {4, 2}, .axes = 1}, impulse,
                   (double[]){1, 0, 0, 0, 0, -1, 0, 0, -1, 0, 0, 0});
}

static void test_reference_c2r_matches_numpy(void **) {
  assert_transform((treefft_problem){.kind = TREEFFT_C2R, .rank = 1, .shape = {4}}, (double[]){1, 7, 0, 1, 2, 9},
                   (double[]){3, -3, 3, 1});
  /* The first axis comes first, and turns this imaginary part into real ones. */
  assert_transform((treefft_problem){.kind = TREEFFT_C2R, .rank = 2, .shape = {4, 1}},
                   (double[]){0, 0, 0, 1, 0, 0, 0, 0}, (double[]){0, -1, 0, 1});
}

static void test_reference_computes_convolutions(void **) {
  const double data[] = {1, 2, 3, 4}, taps[] = {1, 10, 0, 0};
  treefft_problem problem = {.kind = TREEFFT_CONVOLVE_REAL, .rank = 1, .shape = {3}, .filter.shape = {2}};
  assert_result(problem, data, taps, (double[]){31, 12, 23});
  problem.linear = true;
  assert_result(problem, data, taps, (double[]){1, 12, 23, 30});
  problem.correlate = true;
  assert_result(problem, data, taps, (double[]){10, 21, 32, 3});
  problem.start[0] = 3;
  assert_true(assert_result(problem, data, taps, (double[]){3}) > 39);
  /* (1 + 2i) conj(1 + 10i), and the same of 3 + 4i. */
  assert_result((treefft_problem){.kind = TREEFFT_CONVOLVE, .rank = 1, .shape = {1}, .batch = 2, .correlate = true},
                data, taps, (double[]){21, -8, 43, -26});
  /* The spectra of a delay by one element, and of the sum of both neighbours. */
  problem =
      (treefft_problem){.kind = TREEFFT_CONVOLVE_REAL, .rank = 1, .shape = {4}, .filter_form = TREEFFT_FILTER_SPECTRUM};
  assert_result(problem, data, (double[]){1, 0, 0, -1, -1, 0}, (double[]){4, 1, 2, 3});
  problem.filter_form = TREEFFT_FILTER_REAL_SPECTRUM;
  assert_result(problem, data, (double[]){2, 0, -2}, (double[]){6, 4, 6, 4});
}

static void test_reference_applies_steps(void **) {
  const double impulse[] = {0, 0, 1, 0, 0, 0, 0, 0};
  assert_transform((treefft_problem){.rank = 1, .shape = {4}, .centred = true, .norm = TREEFFT_NORM_ORTHO}, impulse,
                   (double[]){-0.5, 0, 0, 0.5, 0.5, 0, 0, -0.5});
  assert_transform((treefft_problem){.rank = 1,
                                     .shape = {4},
                                     .input.shape = {2},
                                     .output.shape = {2},
                                     .start = {3},
                                     .norm = TREEFFT_NORM_BACKWARD},
                   impulse, (double[]){0, 1, 1, 0});
  assert_result(
      (treefft_problem){
          .kind = TREEFFT_R2C, .rank = 1, .shape = {4}, .input.shape = {2}, .window = true, .power = true},
      (double[]){1, 2}, (double[]){3, 2}, (double[]){49, 25, 1});
  assert_transform((treefft_problem){.kind = TREEFFT_R2R,
                                     .rank = 2,
                                     .shape = {1, 3},
                                     .types = {TREEFFT_DST1, TREEFFT_DCT1},
                                     .norm = TREEFFT_NORM_FORWARD},
                   (double[]){8, 16, 40}, (double[]){10, -4, 2});
}

/* Element (k, j) of the orthonormal matrix of a DCT or DST of length n, from its textbook definition. */
static long double get_orthonormal_element(treefft_r2r_type type, int n, int k, int j) {
  const long double pi = acosl(-1), edge = sqrtl(0.5L), factor = sqrtl(2.0L / n);
  switch (type) {
  case TREEFFT_DCT1:
    return sqrtl(2.0L / (n - 1)) * (k % (n - 1) ? 1 : edge) * (j % (n - 1) ? 1 : edge) * cosl(pi * k * j / (n - 1));
  case TREEFFT_DCT2:
    return factor * (k ? 1 : edge) * cosl(pi * k * (j + 0.5L) / n);
  case TREEFFT_DCT3:
    return factor * (j ? 1 : edge) * cosl(pi * (k + 0.5L) * j / n);
  case TREEFFT_DCT4:
    return factor * cosl(pi * (k + 0.5L) * (j + 0.5L) / n);
  case TREEFFT_DST1:
    return sqrtl(2.0L / (n + 1)) * sinl(pi * (k + 1) * (j + 1) / (n + 1));
  case TREEFFT_DST2:
    return factor * (k < n - 1 ? 1 : edge) * sinl(pi * (k + 1) * (j + 0.5L) / n);
  case TREEFFT_DST3:
    return factor * (j < n - 1 ? 1 : edge) * sinl(pi * (k + 0.5L) * (j + 1) / n);
  default:
    return factor * sinl(pi * (k + 0.5L) * (j + 0.5L) / n);
  }
}

static void test_reference_computes_orthonormal_r2r(void **) {
  enum { ROWS = 2, COLUMNS = 5, TYPE_COUNT = TREEFFT_DST4 + 1 };
  const double input[ROWS * COLUMNS] = {1, 2, 3, 4, -5, 7, -1, 6, 2, 9};
  assert_transform(
      (treefft_problem){.kind = TREEFFT_R2R, .rank = 1, .shape = {4}, .output.shape = {1}, .norm = TREEFFT_NORM_ORTHO},
      input, (double[]){5});
  for (int pair = 0; pair < TYPE_COUNT * TYPE_COUNT; pair++)
    for (int trimmed = 0; trimmed <= 2; trimmed += 2) {
      /* With `trimmed`, the last axis is zero-padded, and its output is cropped to a range that wraps round. */
      const int stored = COLUMNS - trimmed, start = trimmed ? COLUMNS - 2 : 0;
      const treefft_problem problem = {
          .kind = TREEFFT_R2R,
          .rank = 2,
          .shape = {ROWS, COLUMNS},
          .types = {(treefft_r2r_type)(pair / TYPE_COUNT), (treefft_r2r_type)(pair % TYPE_COUNT)},
          .input.shape = {ROWS, (size_t)stored},
          .output.shape = {ROWS, (size_t)stored},
          .start = {0, (size_t)start},
          .norm = TREEFFT_NORM_ORTHO};
      double expected[ROWS * COLUMNS];
      for (int k = 0; k < ROWS * stored; k++) {
        long double sum = 0;
        for (int j = 0; j < ROWS * stored; j++)
          sum += input[j] * get_orthonormal_element(problem.types[0], ROWS, k / stored, j / stored) *
                 get_orthonormal_element(problem.types[1], COLUMNS, (start + k % stored) % COLUMNS, j % stored);
        expected[k] = (double)sum;
      }
      assert_transform(problem, input, expected);
    }
}

static void test_reference_tolerance_depends_on_problem(void **) {
  assert_true(get_error_tolerance(&(treefft_problem){.rank = 2, .shape = {17, 26}, .axes = 2}) == 5e-7);
  assert_true(get_error_tolerance(&(treefft_problem){.rank = 2, .shape = {17, 26}, .axes = 3}) == 1e-6);
  const treefft_problem real = {.kind = TREEFFT_R2C, .precision = TREEFFT_DOUBLE, .rank = 1, .shape = {8}, .axes = 1};
  assert_true(get_error_tolerance(&real) == 2e-15);
  assert_int_not_equal(check_accuracy((struct accuracy){.error = NAN}, 1), TREEFFT_SUCCESS);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_reference_applies_sign_and_scale),
                                     cmocka_unit_test(test_reference_c2r_matches_numpy),
                                     cmocka_unit_test(test_reference_computes_convolutions),
                                     cmocka_unit_test(test_reference_applies_steps),
                                     cmocka_unit_test(test_reference_computes_orthonormal_r2r),
                                     cmocka_unit_test(test_reference_tolerance_depends_on_problem)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
