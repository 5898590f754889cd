/* The resolution of norms, shapes, starts, filters and linear convolutions, and the fast lengths. */
#include "clients/tests/assertions.h"
#include "shared/layout/layout.h"
#include "shared/support/integer_math.h"

#define PLANE(rows, columns) .rank = 2, .shape = {rows, columns}
#define assert_values(array, ...)                                                                                      \
  assert_memory_equal(array, ((int64_t[]){__VA_ARGS__}), sizeof((int64_t[]){__VA_ARGS__}))

/* It also checks that a second call changes nothing. */
static treefft_problem resolve_problem(treefft_problem problem) {
  unsigned char first[sizeof problem];
  assert_int_equal(layout_resolve(&problem), TREEFFT_SUCCESS);
  memcpy(first, &problem, sizeof first);
  assert_int_equal(layout_resolve(&problem), TREEFFT_SUCCESS);
  assert_memory_equal(first, &problem, sizeof first);
  return problem;
}

static struct strided_array get_resolved_array(treefft_problem problem, enum array_role role) {
  problem = resolve_problem(problem);
  return layout_get_array(&problem, role);
}

static void test_resolve_folds_norm_into_scale(void **) {
  static const double divisors[][2] = {{1, 1}, {1, 16}, {4, 4}, {16, 1}};
  for (treefft_kind kind = TREEFFT_C2C_FORWARD; kind <= TREEFFT_C2R; kind++)
    for (treefft_norm norm = TREEFFT_NORM_NONE; norm <= TREEFFT_NORM_FORWARD; norm++) {
      const treefft_problem problem = {kind, PLANE(16, 5), .axes = 1, .batch = 7, .scale = 3, .norm = norm};
      assert_true(resolve_problem(problem).scale == 3 / divisors[norm][kind % 2]);
    }
  const treefft_problem mixed = {TREEFFT_R2R, .rank = 3, .shape = {5, 7, 4}, .norm = TREEFFT_NORM_FORWARD,
                                 .types = {TREEFFT_DCT1, TREEFFT_DST1, TREEFFT_DCT4}};
  assert_true(resolve_problem(mixed).scale == 1.0 / (8 * 16 * 8));
  assert_true(resolve_problem((treefft_problem){TREEFFT_CONVOLVE, PLANE(4, 4)}).scale == 1);
}

static void test_resolve_folds_centred_into_start(void **) {
  assert_values(resolve_problem((treefft_problem){PLANE(5, 8), .centred = true}).start, 3, 4);
  assert_values(resolve_problem((treefft_problem){PLANE(5, 8), .centred = true, .start = {3, 1}}).start, 1, 5);
  assert_values(resolve_problem((treefft_problem){PLANE(5, 8), .centred = true, .axes = 2}).start, 0, 4);
  assert_values(resolve_problem((treefft_problem){TREEFFT_R2C, PLANE(6, 8), .centred = true}).start, 3, 0);
  assert_values(resolve_problem((treefft_problem){PLANE(16, 16), .centred = true, .output.shape = {4, 5}}).start, 14,
                14);
}

static void test_resolve_keeps_explicit_zeros(void **) {
  const treefft_layout zeros = {.explicit_strides = true}, rows = {.strides = {8, 1}, .explicit_strides = true};
  assert_values(get_resolved_array((treefft_problem){PLANE(5, 8), .batch = 2, .input = zeros}, ARRAY_INPUT).strides, 0,
                0, 0);
  assert_values(get_resolved_array((treefft_problem){PLANE(5, 8), .batch = 2, .input = rows}, ARRAY_INPUT).strides, 0,
                8, 1);
  assert_values(
      get_resolved_array((treefft_problem){TREEFFT_CONVOLVE, PLANE(5, 8), .filter = zeros}, ARRAY_FILTER).strides, 0, 0,
      0);
  assert_false(resolve_problem((treefft_problem){PLANE(5, 8), .input = rows}).input.explicit_strides);
  assert_int_equal(resolve_problem((treefft_problem){PLANE(0, 8), .axes = 2, .batch = 3, .explicit_batch = true}).batch,
                   0);
}

static void test_resolve_pads_linear_convolution(void **) {
  treefft_problem problem = {TREEFFT_CONVOLVE, PLANE(100, 30), .linear = true, .filter.shape = {11}, .start = {5}};
  const treefft_problem plain = resolve_problem(problem);
  assert_values(plain.shape, 112, 60);
  assert_values(plain.input.shape, 100, 30);
  assert_values(plain.filter.shape, 11, 30);
  assert_values(plain.output.shape, 105, 59);
  assert_values(plain.output.strides, 59, 1);
  assert_values(plain.start, 5, 0);
  problem.correlate = true;
  assert_values(resolve_problem(problem).start, 107, 31);
  assert_values(resolve_problem((treefft_problem){TREEFFT_CONVOLVE_REAL, PLANE(1, 1), .linear = true}).shape, 1, 2);
}

static void test_shared_filter_has_only_transformed_axes(void **) {
  treefft_problem problem = {TREEFFT_CONVOLVE_REAL, .rank = 3, .shape = {4, 3, 10}, .axes = 5, .batch = 2};
  struct strided_array array = get_resolved_array(problem, ARRAY_FILTER);
  assert_values(array.extents, 1, 4, 1, 10);
  assert_values(array.strides, 0, 10, 0, 1);
  assert_true(array.real);
  problem.filter_form = TREEFFT_FILTER_SPECTRUM;
  problem.filter_per_item = true;
  array = get_resolved_array(problem, ARRAY_FILTER);
  assert_values(array.extents, 2, 4, 3, 6);
  assert_values(array.strides, 72, 18, 6, 1);
  assert_int_equal(array.element_bytes, 8);
  problem.filter_form = TREEFFT_FILTER_REAL_SPECTRUM;
  assert_int_equal(get_resolved_array(problem, ARRAY_FILTER).element_bytes, 4);
}

static void test_array_has_stored_extents(void **) {
  treefft_problem problem = {TREEFFT_R2C,
                             TREEFFT_DOUBLE,
                             PLANE(8, 20),
                             .input.shape = {3, 11},
                             .output.shape = {0, 7},
                             .sample = TREEFFT_SAMPLE_UINT8,
                             .power = true};
  const struct strided_array input = get_resolved_array(problem, ARRAY_INPUT),
                             output = get_resolved_array(problem, ARRAY_OUTPUT);
  assert_values(input.strides, 33, 11, 1);
  assert_values(output.extents, 1, 8, 7);
  assert_true(input.element_bytes == 1 && output.element_bytes == 8 && output.real);
  problem = resolve_problem(problem);
  assert_int_equal(layout_get_result_extent(&problem, 1), 11);
  assert_values(get_resolved_array((treefft_problem){TREEFFT_R2R, PLANE(2, 6), .in_place = true}, ARRAY_INPUT).strides,
                12, 6, 1);
  assert_values(
      get_resolved_array((treefft_problem){PLANE(2, 6), .in_place = true, .power = true}, ARRAY_OUTPUT).strides, 12, 6,
      1);
}

static void test_fast_length_is_smooth_even_and_close(void **) {
  assert_true(find_fast_length(0) == 1 && find_fast_length(1) == 1);
  for (uint64_t min_value = 2; min_value < (uint64_t)LAYOUT_LIMIT / 2;) {
    const uint64_t length = find_fast_length(min_value);
    assert_in_range(length, min_value, min_value < 32 ? min_value + 3 : min_value + min_value / 8);
    assert_true(length % 2 == 0 && remove_small_factors((int64_t)length, 7) == 1 && find_fast_length(length) == length);
    min_value = length + 1;
  }
  assert_true(!find_fast_length(LAYOUT_LIMIT - 1) && !find_fast_length(UINT64_MAX));
}

static void test_resolve_keeps_ortho_norm_of_r2r(void **) {
  const treefft_problem problem =
      resolve_problem((treefft_problem){TREEFFT_R2R, PLANE(2, 8), .scale = 3, .norm = TREEFFT_NORM_ORTHO});
  assert_true(problem.norm == TREEFFT_NORM_ORTHO && problem.scale == 3 && layout_get_scale(&problem) == 3.0 / 8);
}

static void test_resolve_keeps_zero_strides_of_shared_filter(void **) {
  treefft_problem problem = {TREEFFT_CONVOLVE, PLANE(8, 3), .axes = 1, .filter.strides = {0, 5}};
  const struct strided_array filter = get_resolved_array(problem, ARRAY_FILTER);
  assert_values(filter.strides, 0, 0, 0);
  assert_int_equal(filter.end, 1);
  problem.filter.strides[0] = 2;
  assert_values(resolve_problem(problem).filter.strides, 2, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_resolve_keeps_ortho_norm_of_r2r),
                                     cmocka_unit_test(test_resolve_keeps_zero_strides_of_shared_filter),
                                     cmocka_unit_test(test_resolve_folds_norm_into_scale),
                                     cmocka_unit_test(test_resolve_folds_centred_into_start),
                                     cmocka_unit_test(test_resolve_keeps_explicit_zeros),
                                     cmocka_unit_test(test_resolve_pads_linear_convolution),
                                     cmocka_unit_test(test_shared_filter_has_only_transformed_axes),
                                     cmocka_unit_test(test_array_has_stored_extents),
                                     cmocka_unit_test(test_fast_length_is_smooth_even_and_close)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
