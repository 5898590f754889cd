/* Layout arithmetic, against brute force on small arrays and against known answers on large ones. */
#include <stdlib.h>

#include "clients/common/random.h"
#include "clients/tests/assertions.h"
#include "shared/layout/layout.h"

static int64_t draw_integer(int64_t min_value, int64_t max_value) {
  static uint64_t draw_count;
  return min_value + (int64_t)(random_bits(1, draw_count++) % (uint64_t)(max_value - min_value + 1));
}

static treefft_problem resolve_problem(treefft_problem problem) {
  assert_int_equal(layout_resolve(&problem), TREEFFT_SUCCESS);
  return problem;
}

static enum overlap find_output_overlap(treefft_problem problem) {
  problem = resolve_problem(problem);
  const struct strided_array array = layout_get_array(&problem, ARRAY_OUTPUT);
  return array_find_self_overlap(&array);
}

static treefft_problem draw_problem(void) {
  treefft_problem problem = {.kind = (treefft_kind)draw_integer(0, 3),
                             .precision = (treefft_precision)draw_integer(0, 2),
                             .rank = (int)draw_integer(1, 4),
                             .batch = (size_t)draw_integer(0, 3),
                             .in_place = draw_integer(0, 1)};
  problem.axes = (uint32_t)draw_integer(0, (1 << problem.rank) - 1);
  const int64_t max_stride = INT64_C(1) << draw_integer(1, 8);
  for (int axis = 0; axis < problem.rank; axis++) {
    problem.shape[axis] = (size_t)draw_integer(1, 6);
    problem.output.strides[axis] = draw_integer(-max_stride, max_stride);
  }
  problem.output.batch_stride = draw_integer(-max_stride, max_stride);
  problem.output.offset = draw_integer(-50, 50);
  return problem;
}

/* The offset from the pointer of the index-th element in row-major order. */
static int64_t get_element_offset(const struct strided_array *array, int64_t index) {
  int64_t offset = array->offset;
  for (int axis = array->rank - 1; axis >= 0; axis--) {
    offset += index % array->extents[axis] * array->strides[axis];
    index /= array->extents[axis];
  }
  return offset;
}

static void test_self_overlap_matches_brute_force(void **) {
  int result_counts[2] = {0};
  for (int trial = 0; trial < 40000; trial++) {
    const treefft_problem problem = resolve_problem(draw_problem());
    const struct strided_array array = layout_get_array(&problem, ARRAY_OUTPUT);
    const size_t span = (size_t)(array.end - array.begin);
    bool *is_occupied = calloc(span, sizeof *is_occupied), has_collision = false;
    assert_non_null(is_occupied);
    for (int64_t index = 0; index < array.count; index++) {
      const size_t position = (size_t)(get_element_offset(&array, index) - array.begin);
      assert_true(position < span);
      has_collision = has_collision || is_occupied[position];
      is_occupied[position] = true;
    }
    assert_true(is_occupied[0] && is_occupied[span - 1]);
    free(is_occupied);
    assert_int_equal(array_find_self_overlap(&array), has_collision ? OVERLAP_FOUND : OVERLAP_NONE);
    result_counts[has_collision]++;
  }
  assert_true(result_counts[0] > 10000 && result_counts[1] > 10000);
}

static void test_resolve_packs_row_major_and_is_idempotent(void **) {
  for (int trial = 0; trial < 2000; trial++) {
    treefft_problem problem = draw_problem();
    problem.in_place = false;
    problem = resolve_problem(problem);
    const struct strided_array array = layout_get_array(&problem, ARRAY_INPUT);
    for (int64_t index = 0; index < array.count; index++)
      assert_int_equal(get_element_offset(&array, index), index);
    const treefft_problem again = resolve_problem(problem);
    assert_memory_equal(again.output.strides, problem.output.strides, sizeof again.output.strides);
    assert_int_equal(again.output.batch_stride, problem.output.batch_stride);
    assert_int_equal(again.input.batch_stride, problem.input.batch_stride);
  }
}

static void test_resolve_pads_real_array_in_place(void **) {
  const treefft_problem problem = resolve_problem(
      (treefft_problem){.kind = TREEFFT_R2C, .precision = TREEFFT_HALF, .rank = 2, .shape = {3, 7}, .in_place = true});
  assert_int_equal(problem.axes, 3);
  assert_int_equal(problem.batch, 1);
  assert_true(problem.scale == 1);
  const struct strided_array input = layout_get_array(&problem, ARRAY_INPUT);
  const struct strided_array output = layout_get_array(&problem, ARRAY_OUTPUT);
  assert_memory_equal(input.extents, ((int64_t[]){1, 3, 7}), sizeof(int64_t[3]));
  assert_memory_equal(input.strides, ((int64_t[]){24, 8, 1}), sizeof(int64_t[3]));
  assert_memory_equal(output.extents, ((int64_t[]){1, 3, 4}), sizeof(int64_t[3]));
  assert_memory_equal(output.strides, ((int64_t[]){12, 4, 1}), sizeof(int64_t[3]));
  assert_true(input.real && !output.real);
  assert_int_equal(input.element_bytes, 2);
  assert_int_equal(output.element_bytes, 4);
}

static void test_resolve_halves_last_transformed_axis(void **) {
  const treefft_problem problem = resolve_problem((treefft_problem){.kind = TREEFFT_C2R,
                                                                    .rank = 3,
                                                                    .axes = 3,
                                                                    .shape = {4, 10, 6},
                                                                    .input = {.strides = {1, -50, 4}, .planar = true}});
  const struct strided_array input = layout_get_array(&problem, ARRAY_INPUT);
  assert_memory_equal(input.extents, ((int64_t[]){1, 4, 6, 6}), sizeof(int64_t[4]));
  assert_int_equal(problem.input.batch_stride, 300);
  assert_int_equal(input.element_bytes, 4);
}

static void test_self_overlap_decides_large_interleaved_layouts(void **) {
  treefft_problem coprime = {.rank = 2, .shape = {1000003, 999983}, .output = {.strides = {999983, 1000003}}};
  assert_int_equal(find_output_overlap(coprime), OVERLAP_NONE);
  coprime.shape[0]++;
  assert_int_equal(find_output_overlap(coprime), OVERLAP_NONE);
  coprime.shape[1]++;
  assert_int_equal(find_output_overlap(coprime), OVERLAP_FOUND);

  treefft_problem nested = {.rank = 8, .batch = 32};
  for (int axis = 0; axis < 8; axis++) {
    nested.shape[axis] = 16;
    nested.output.strides[axis] = INT64_C(32) << (4 * (axis * 3 % 8));
  }
  nested.output.batch_stride = -1;
  assert_int_equal(find_output_overlap(nested), OVERLAP_NONE);
  nested.batch++;
  assert_int_equal(find_output_overlap(nested), OVERLAP_FOUND);
}

/* The search is bounded, so this would hang if it were not. One stride is the sum of two, so there is an overlap. */
static void test_self_overlap_has_no_false_negative_at_step_limit(void **) {
  for (int trial = 0; trial < 20; trial++) {
    treefft_problem problem = {.rank = 8, .batch = 2};
    for (int axis = 0; axis < 8; axis++) {
      problem.shape[axis] = 12;
      problem.output.strides[axis] = draw_integer(INT64_C(1) << 34, INT64_C(1) << 36);
    }
    problem.output.batch_stride = problem.output.strides[0] + problem.output.strides[1];
    assert_int_not_equal(find_output_overlap(problem), OVERLAP_NONE);
  }
}

static void test_array_overlap_matches_brute_force(void **) {
  constexpr int64_t ORIGIN = 1 << 18;
  static int last_trial_by_byte[2 * ORIGIN];
  int result_counts[OVERLAP_UNDECIDED + 1] = {};
  for (int trial = 1; trial <= 10000; trial++) {
    const treefft_problem problems[] = {resolve_problem(draw_problem()), resolve_problem(draw_problem())};
    const struct strided_array first = layout_get_array(&problems[0], ARRAY_OUTPUT);
    const struct strided_array second = layout_get_array(&problems[1], ARRAY_OUTPUT);
    const int64_t first_unit = (int64_t)first.element_bytes, second_unit = (int64_t)second.element_bytes;
    const int64_t distance = draw_integer(first.begin * first_unit - second.end * second_unit - 4,
                                          first.end * first_unit - second.begin * second_unit + 4);
    for (int64_t byte = 0; byte < first.count * first_unit; byte++)
      last_trial_by_byte[ORIGIN + get_element_offset(&first, byte / first_unit) * first_unit + byte % first_unit] =
          trial;
    bool is_shared = false;
    for (int64_t byte = 0; byte < second.count * second_unit; byte++) {
      const int64_t address =
          distance + get_element_offset(&second, byte / second_unit) * second_unit + byte % second_unit;
      is_shared |= address >= -ORIGIN && address < ORIGIN && last_trial_by_byte[ORIGIN + address] == trial;
    }
    const enum overlap overlap = array_find_overlap(&first, &second, distance);
    assert_int_not_equal(overlap, is_shared ? OVERLAP_NONE : OVERLAP_FOUND);
    result_counts[overlap]++;
  }
  assert_true(result_counts[OVERLAP_NONE] > 2500 && result_counts[OVERLAP_FOUND] > 2500);
  assert_in_range(result_counts[OVERLAP_UNDECIDED], 0, 25);
}

/* Two sub-boxes of one array of 64^7 elements. */
static void test_array_overlap_decides_large_nested_layouts(void **) {
  treefft_problem problem = {.rank = 7};
  for (int axis = 0; axis < 7; axis++) {
    problem.shape[axis] = 32;
    problem.output.strides[axis] = INT64_C(1) << 6 * axis;
  }
  problem = resolve_problem(problem);
  const struct strided_array box = layout_get_array(&problem, ARRAY_OUTPUT);
  for (int axis = 0; axis < 7; axis++) {
    const int64_t stride_bytes = problem.output.strides[axis] * (int64_t)box.element_bytes;
    assert_int_equal(array_find_overlap(&box, &box, 32 * stride_bytes), OVERLAP_NONE);
    assert_int_equal(array_find_overlap(&box, &box, -31 * stride_bytes), OVERLAP_FOUND);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_array_overlap_matches_brute_force),
      cmocka_unit_test(test_array_overlap_decides_large_nested_layouts),
      cmocka_unit_test(test_self_overlap_matches_brute_force),
      cmocka_unit_test(test_resolve_packs_row_major_and_is_idempotent),
      cmocka_unit_test(test_resolve_pads_real_array_in_place),
      cmocka_unit_test(test_resolve_halves_last_transformed_axis),
      cmocka_unit_test(test_self_overlap_decides_large_interleaved_layouts),
      cmocka_unit_test(test_self_overlap_has_no_false_negative_at_step_limit),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
