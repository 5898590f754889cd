/* An execution refuses buffers that share a byte if it writes to one of them, and accepts interleaved ones. */
#include "clients/tests/assertions.h"
#include "treefft/treefft.h"

#define ROWS .rank = 1, .shape = {8}, .batch = 4

constexpr int SCALAR_COUNT = 2 * 8 * 4;

alignas(16) static float memory[1 << 18];

static treefft_plan *create_plan(treefft_problem problem, bool may_overwrite_input) {
  treefft_plan *plan = nullptr;
  assert_int_equal(treefft_plan_create(&plan, &problem, &(treefft_options){.may_overwrite_input = may_overwrite_input}),
                   TREEFFT_SUCCESS);
  return plan;
}

static void assert_overlap(treefft_status status, const char *first_name, const char *second_name) {
  assert_invalid(status, "overlaps");
  assert_contains(treefft_last_error(), first_name);
  assert_contains(treefft_last_error(), second_name);
}

static void test_execute_refuses_shifted_output(void **) {
  treefft_plan *const plan = create_plan((treefft_problem){ROWS}, false);
  float *const input = memory + 2 * SCALAR_COUNT;
  for (int shift = -SCALAR_COUNT - 2; shift <= SCALAR_COUNT + 2; shift++) {
    const treefft_status status = treefft_execute(plan, input, input + shift, nullptr);
    if (shift > -SCALAR_COUNT && shift < SCALAR_COUNT)
      assert_overlap(status, "input (", "output (");
    else
      assert_int_equal(status, TREEFFT_SUCCESS);
  }
  treefft_plan_destroy(plan);
}

/* The input is the even elements and the output the odd ones, either by the pointer or by the offset. */
static void test_execute_accepts_interleaved_arrays(void **) {
  for (int offset = 0; offset < 2; offset++) {
    treefft_plan *const plan =
        create_plan((treefft_problem){ROWS, .input.strides = {2}, .output = {.strides = {2}, .offset = offset}}, false);
    memset(memory, 0, 2 * SCALAR_COUNT * sizeof *memory);
    memory[0] = 3;
    float *const output = memory + 2 * (1 - offset);
    assert_int_equal(treefft_execute(plan, memory, output, nullptr), TREEFFT_SUCCESS);
    for (int k = 0; k < 8; k++)
      assert_true(memory[4 * k] == (k ? 0 : 3) && memory[4 * k + 2] == 3);
    assert_overlap(treefft_execute(plan, memory, output + 1, nullptr), "input (", "output (");
    assert_overlap(treefft_execute(plan, memory, output + 6, nullptr), "input (", "output (");
    treefft_plan_destroy(plan);
  }
}

static treefft_status convolve(const treefft_plan *plan, const float *filter, const float *window) {
  return treefft_execute(plan, memory, memory + 1000, &(treefft_execution){.filter = filter, .window = window});
}

static void test_execute_refuses_filter_or_window_in_written_array(void **) {
  const float *const output = memory + 1000, *const unused = memory + 2000;
  for (int may_overwrite = 0; may_overwrite < 2; may_overwrite++) {
    treefft_plan *const plan = create_plan((treefft_problem){TREEFFT_CONVOLVE, ROWS, .window = true}, may_overwrite);
    assert_overlap(convolve(plan, output + 16, unused), "output (", "execution.filter");
    assert_overlap(convolve(plan, output - 15, unused), "output (", "execution.filter");
    assert_overlap(convolve(plan, unused, output + SCALAR_COUNT - 1), "output (", "execution.window");
    assert_overlap(convolve(plan, unused, output - 7), "output (", "execution.window");
    assert_int_equal(convolve(plan, output - 16, output - 8), TREEFFT_SUCCESS);
    if (may_overwrite) {
      assert_overlap(convolve(plan, memory + 2, unused), "input (", "execution.filter");
      assert_overlap(convolve(plan, unused, memory + 2), "input (", "execution.window");
    } else {
      assert_int_equal(convolve(plan, memory + 2, memory + 2), TREEFFT_SUCCESS);
    }
    treefft_plan_destroy(plan);
  }
}

static treefft_status run_planar(const treefft_plan *plan, int input_imaginary, int output_imaginary) {
  return treefft_execute(
      plan, memory, memory + 1000,
      &(treefft_execution){.input_imaginary = memory + input_imaginary, .output_imaginary = memory + output_imaginary});
}

static void test_execute_refuses_overlapping_planar_parts(void **) {
  treefft_plan *const plan =
      create_plan((treefft_problem){ROWS, .input.planar = true, .output = {.planar = true, .strides = {2}}}, false);
  assert_overlap(run_planar(plan, 500, 1002), "output (", "execution.output_imaginary");
  assert_overlap(run_planar(plan, 500, 5), "input (", "execution.output_imaginary");
  assert_overlap(run_planar(plan, 1005, 2000), "execution.input_imaginary", "output (");
  assert_overlap(run_planar(plan, 2005, 2000), "execution.input_imaginary", "execution.output_imaginary");
  assert_int_equal(run_planar(plan, 3, 1001), TREEFFT_SUCCESS);
  treefft_plan_destroy(plan);
}

static void test_execute_refuses_overlapping_work_buffer(void **) {
  treefft_plan *const plan = create_plan((treefft_problem){TREEFFT_CONVOLVE, ROWS, .window = true}, false);
  const size_t work_bytes = treefft_plan_work_bytes(plan);
  assert_in_range(work_bytes, 16, 10000 * sizeof(float));
  float *const arrays[] = {memory + 20000, memory + 40000, memory + 60000, memory + 80000};
  static const char *const names[] = {"input (", "output (", "execution.filter", "execution.window"};
  for (int i = 0; i < 4; i++) {
    /* The bytes beyond the plan's work size are not used, so they may hold the other arrays. */
    char *const adjacent = (char *)arrays[i] - (work_bytes + 15) / 16 * 16;
    treefft_execution execution = {
        .work = adjacent, .work_bytes = 2 * work_bytes, .filter = arrays[2], .window = arrays[3]};
    assert_int_equal(treefft_execute(plan, arrays[0], arrays[1], &execution), TREEFFT_SUCCESS);
    execution.work = adjacent + 16;
    assert_overlap(treefft_execute(plan, arrays[0], arrays[1], &execution), names[i], "execution.work");
    execution.work = arrays[i];
    assert_overlap(treefft_execute(plan, arrays[0], arrays[1], &execution), names[i], "execution.work");
  }
  treefft_plan_destroy(plan);
}

static float load_byte(const void *base, size_t offset, void *, void *) { return ((const uint8_t *)base)[offset]; }

/* The callback reads bytes, so the input is a quarter of the size that its layout describes. */
static void test_execute_accepts_narrower_callback_input(void **) {
  treefft_plan *const plan = create_plan((treefft_problem){TREEFFT_R2C, ROWS, .input.callback = true}, false);
  treefft_execution execution = {};
  memcpy(&execution.load.function, &(typeof(&load_byte)){load_byte}, sizeof(void *));
  assert_int_equal(treefft_execute(plan, memory, memory + 8, &execution), TREEFFT_SUCCESS);
  assert_overlap(treefft_execute(plan, memory, memory, &execution), "input (", "output (");
  treefft_plan_destroy(plan);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_execute_refuses_shifted_output),
                                     cmocka_unit_test(test_execute_accepts_interleaved_arrays),
                                     cmocka_unit_test(test_execute_refuses_filter_or_window_in_written_array),
                                     cmocka_unit_test(test_execute_refuses_overlapping_planar_parts),
                                     cmocka_unit_test(test_execute_refuses_overlapping_work_buffer),
                                     cmocka_unit_test(test_execute_accepts_narrower_callback_input)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
