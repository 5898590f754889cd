/* Every bad argument to the public interface gets a status and a message that names the cause. */
#include <math.h>

#include "clients/tests/assertions.h"
#include "treefft/treefft.h"

#define POWER_OF_2(bits) (INT64_C(1) << (bits))
#define LINE .rank = 1, .shape = {8}

static const struct {
  const char *cause;
  treefft_problem problem;
} invalid_problems[] = {
    {"rank is 0", {.rank = 0}},
    {"rank is -1", {.rank = -1}},
    {"rank is 9", {.rank = 9}},
    {"shape[1] is 0", {.rank = 2, .shape = {8, 0}}},
    {"shape[1] is 0", {.rank = 2, .shape = {8, 0}, .axes = 1}},
    {"shape[1] is 0", {.rank = 2, .shape = {8, 0}, .axes = 2, .explicit_batch = true}},
    {"kind is 7", {LINE, .kind = 7, .explicit_batch = true}},
    {"overlaps", {LINE, .output.explicit_strides = true}},
    {"overlaps", {LINE, .batch = 2, .output = {.strides = {1}, .explicit_strides = true}}},
    {"filter.explicit_strides", {LINE, .filter.explicit_strides = true}},
    {"kind is 7", {LINE, .kind = 7}},
    {"kind is -1", {LINE, .kind = -1}},
    {"precision is 4", {LINE, .precision = 4}},
    {"axes is 0x3", {LINE, .axes = 3}},
    {"axes is 0x80000000", {LINE, .axes = 1U << 31}},
    {"too large", {.rank = 1, .shape = {SIZE_MAX}}},
    {"too large", {.rank = 2, .shape = {POWER_OF_2(32), POWER_OF_2(32)}}},
    {"too large", {LINE, .batch = POWER_OF_2(61)}},
    {"too large", {LINE, .batch = POWER_OF_2(45)}},
    {"input is too large", {.rank = 1, .shape = {POWER_OF_2(45)}}},
    {"input is too large", {.rank = 1, .shape = {POWER_OF_2(30)}, .input = {.strides = {-POWER_OF_2(47)}}}},
    {"output is too large", {LINE, .output = {.offset = -POWER_OF_2(46)}}},
    {"output is too large", {LINE, .batch = 2, .output = {.batch_stride = POWER_OF_2(46)}}},
    {"input.strides[0] is -9223372036854775808", {LINE, .input = {.strides = {INT64_MIN}}}},
    {"output.batch_stride is", {LINE, .output = {.batch_stride = INT64_MAX}}},
    {"input.offset is 9223372036854775807", {LINE, .input = {.offset = INT64_MAX}}},
    {"problem.reserved", {LINE, .reserved = {[30] = 1}}},
    {"input.reserved", {LINE, .input = {.reserved = {1}}}},
    {"output.reserved", {LINE, .output = {.reserved = {[12] = 1}}}},
    {"scale", {LINE, .scale = NAN}},
    {"scale", {LINE, .scale = -INFINITY}},
    {"input of kind 2 is real", {LINE, .kind = TREEFFT_R2C, .input = {.planar = true}}},
    {"output of kind 3 is real", {LINE, .kind = TREEFFT_C2R, .output = {.planar = true}}},
    {"both arrays must be planar", {LINE, .in_place = true, .input = {.planar = true}}},
    {"both arrays must be planar", {LINE, .kind = TREEFFT_R2C, .in_place = true, .output = {.planar = true}}},
    {"callback", {LINE, .input = {.planar = true, .callback = true}}},
    {"callback", {LINE, .input = {.planar = true}, .output = {.callback = true}}},
    {"overlaps", {LINE, .batch = 2, .output = {.batch_stride = 7}}},
    {"overlaps", {.rank = 2, .shape = {4, 3}, .output = {.strides = {2, 3}}}},
    {"overlaps", {.rank = 2, .shape = {2, 2}, .output = {.strides = {0, 100}}}},
    {"overlaps", {.rank = 2, .shape = {POWER_OF_2(20), POWER_OF_2(20)}, .output = {.strides = {POWER_OF_2(21), 4}}}},
};

alignas(16) static float memory[4][256];

static treefft_plan *create_plan(treefft_problem problem) {
  treefft_plan *plan = nullptr;
  assert_int_equal(treefft_plan_create(&plan, &problem, nullptr), TREEFFT_SUCCESS);
  return plan;
}

static void *offset_by_bytes(void *pointer, size_t bytes) { return (char *)pointer + bytes; }

static void test_plan_create_refuses_invalid_problems(void **state) {
  for (size_t index = 0; index < sizeof invalid_problems / sizeof *invalid_problems; index++) {
    treefft_plan *plan = (treefft_plan *)state;
    assert_invalid(treefft_plan_create(&plan, &invalid_problems[index].problem, nullptr),
                   invalid_problems[index].cause);
    assert_null(plan);
  }
}

static void test_plan_create_refuses_invalid_options(void **) {
  const treefft_problem problem = {LINE};
  treefft_plan *plan = nullptr;
  assert_invalid(treefft_plan_create(nullptr, &problem, nullptr), "`plan` is null");
  assert_invalid(treefft_plan_create(&plan, nullptr, nullptr), "`problem` is null");
  assert_invalid(treefft_plan_create(&plan, &problem, &(treefft_options){.reserved = {1}}), "options.reserved");
  assert_invalid(treefft_plan_create(&plan, &problem, &(treefft_options){.profile = "gfx0"}), "gfx0");
  assert_int_not_equal(treefft_plan_create(&plan, &problem, &(treefft_options){.scheme = "NO_SUCH"}), TREEFFT_SUCCESS);
  assert_contains(treefft_last_error(), "NO_SUCH");
  assert_null(plan);
}

static void test_execute_refuses_invalid_pointers(void **) {
  treefft_plan *plan = create_plan((treefft_problem){LINE});
  assert_invalid(treefft_execute(nullptr, memory[0], memory[1], nullptr), "`plan` is null");
  assert_invalid(treefft_execute(plan, nullptr, memory[1], nullptr), "input is null");
  assert_invalid(treefft_execute(plan, memory[0], nullptr, nullptr), "output is null");
  assert_invalid(treefft_execute(plan, offset_by_bytes(memory[0], 2), memory[1], nullptr), "not aligned to 4");
  assert_invalid(treefft_execute(plan, memory[0], offset_by_bytes(memory[1], 1), nullptr), "not aligned to 4");
  assert_invalid(treefft_execute(plan, memory[0], memory[0], nullptr), "out of place");
  assert_invalid(treefft_execute(plan, memory[0], memory[1], &(treefft_execution){.reserved = {[14] = 1}}), "reserved");
  assert_invalid(treefft_execute(plan, memory[0], memory[1], &(treefft_execution){.input_imaginary = memory[2]}),
                 "not planar");
  assert_int_equal(treefft_execute(plan, memory[0] + 2, memory[1] + 2, nullptr), TREEFFT_SUCCESS);
  treefft_plan_destroy(plan);
}

static void test_execute_accepts_one_pointer_for_disjoint_arrays(void **) {
  treefft_plan *disjoint_plan = create_plan((treefft_problem){LINE, .output = {.offset = 8}});
  treefft_plan *overlapping_plan = create_plan((treefft_problem){LINE, .output = {.offset = 7}});
  assert_int_equal(treefft_execute(disjoint_plan, memory[0], memory[0], nullptr), TREEFFT_SUCCESS);
  assert_invalid(treefft_execute(disjoint_plan, memory[0] + 16, memory[0], nullptr), "out of place");
  assert_invalid(treefft_execute(overlapping_plan, memory[0], memory[0], nullptr), "out of place");
  treefft_plan_destroy(disjoint_plan);
  treefft_plan_destroy(overlapping_plan);
}

static void test_execute_in_place_takes_one_scalar_aligned_buffer(void **) {
  treefft_plan *plan = create_plan((treefft_problem){LINE, .kind = TREEFFT_C2R, .in_place = true});
  assert_invalid(treefft_execute(plan, memory[0], memory[1], nullptr), "in place");
  assert_invalid(treefft_execute(plan, offset_by_bytes(memory[0], 2), nullptr, nullptr), "not aligned to 4");
  assert_int_equal(treefft_execute(plan, memory[0] + 1, nullptr, nullptr), TREEFFT_SUCCESS);
  assert_int_equal(treefft_execute(plan, memory[0], memory[0], nullptr), TREEFFT_SUCCESS);
  treefft_plan_destroy(plan);
}

static treefft_status run_planar(const treefft_plan *plan, void *output, const void *input_imaginary,
                                 void *output_imaginary) {
  return treefft_execute(
      plan, memory[0], output,
      &(treefft_execution){.input_imaginary = input_imaginary, .output_imaginary = output_imaginary});
}

static void test_execute_planar_takes_two_pointers(void **) {
  treefft_problem problem = {LINE, .input = {.planar = true}, .output = {.planar = true}};
  treefft_plan *plan = create_plan(problem);
  assert_invalid(run_planar(plan, memory[1], nullptr, memory[3]), "input_imaginary is null");
  assert_invalid(run_planar(plan, memory[1], memory[2], nullptr), "output_imaginary is null");
  assert_invalid(run_planar(plan, memory[1], memory[2], offset_by_bytes(memory[3], 2)), "not aligned to 4");
  assert_invalid(run_planar(plan, memory[1], memory[2], memory[1]), "overlaps execution.output_imaginary");
  assert_invalid(run_planar(plan, memory[1], memory[2], memory[2]), "out of place");
  assert_invalid(run_planar(plan, memory[2], memory[2], memory[3]), "out of place");
  assert_int_equal(run_planar(plan, memory[1] + 1, memory[2] + 1, memory[3] + 1), TREEFFT_SUCCESS);
  treefft_plan_destroy(plan);

  problem.in_place = true;
  plan = create_plan(problem);
  assert_invalid(run_planar(plan, nullptr, memory[2], memory[3]), "in place");
  assert_int_equal(run_planar(plan, nullptr, memory[2], nullptr), TREEFFT_SUCCESS);
  treefft_plan_destroy(plan);
}

static void test_execute_refuses_mismatched_callbacks(void **state) {
  const treefft_callback never_called = {.function = state};
  treefft_plan *plan = create_plan((treefft_problem){LINE, .input = {.callback = true}});
  assert_invalid(treefft_execute(plan, memory[0], memory[1], nullptr), "load.function is null");
  assert_invalid(
      treefft_execute(plan, memory[0], memory[1], &(treefft_execution){.load = never_called, .store = never_called}),
      "callback was not declared");
  treefft_plan_destroy(plan);
}

static void test_execute_refuses_short_or_misaligned_work_buffer(void **) {
  /* An in-place transform whose output has a larger stride needs a work buffer. */
  treefft_plan *plan =
      create_plan((treefft_problem){LINE, .batch = 4096, .in_place = true, .output = {.strides = {2}}});
  const size_t bytes = treefft_plan_work_bytes(plan);
  assert_true(bytes > 0);
  assert_refused(
      treefft_execute(plan, memory[0], nullptr, &(treefft_execution){.work = memory[1], .work_bytes = bytes - 1}),
      TREEFFT_SHORT_WORK, "the plan needs");
  assert_invalid(
      treefft_execute(plan, memory[0], nullptr, &(treefft_execution){.work = memory[1] + 2, .work_bytes = bytes}),
      "not aligned to 16");
  treefft_plan_destroy(plan);
}

static void test_device_functions_refuse_invalid_arguments(void **state) {
  void *pointer = state;
  assert_invalid(treefft_device_get(nullptr), "`info` is null");
  assert_int_not_equal(treefft_device_set(-1), TREEFFT_SUCCESS);
  assert_int_not_equal(treefft_device_set(1 << 20), TREEFFT_SUCCESS);
  assert_invalid(treefft_allocate(nullptr, 8), "`memory` is null");
  assert_refused(treefft_allocate(&pointer, SIZE_MAX), TREEFFT_OUT_OF_MEMORY, "bytes");
  assert_null(pointer);
  assert_invalid(treefft_copy(nullptr, memory, 8), "`to` is null");
  assert_invalid(treefft_copy(memory, nullptr, 8), "`from` is null");
  assert_invalid(treefft_stream_create(nullptr), "`stream` is null");
  assert_invalid(treefft_timer_create(nullptr), "`timer` is null");
  assert_invalid(treefft_timer_start(nullptr, nullptr), "`timer` is null");

  treefft_timer *timer = nullptr;
  double seconds = -1;
  assert_int_equal(treefft_timer_create(&timer), TREEFFT_SUCCESS);
  assert_invalid(treefft_timer_stop(timer, nullptr, &seconds), "treefft_timer_start has not been called");
  assert_int_equal(treefft_timer_start(timer, nullptr), TREEFFT_SUCCESS);
  assert_invalid(treefft_timer_stop(timer, nullptr, nullptr), "`seconds` is null");
  assert_int_equal(treefft_timer_stop(timer, nullptr, &seconds), TREEFFT_SUCCESS);
  assert_true(seconds >= 0);
  treefft_timer_destroy(timer);
}

static void test_interface_accepts_null_handles_and_zero_sizes(void **state) {
  void *pointer = state;
  assert_int_equal(treefft_allocate(&pointer, 0), TREEFFT_SUCCESS);
  assert_null(pointer);
  assert_int_equal(treefft_copy(nullptr, nullptr, 0), TREEFFT_SUCCESS);
  assert_int_equal(treefft_plan_work_bytes(nullptr), 0);
  assert_string_equal(treefft_plan_text(nullptr), "");
  treefft_plan_destroy(nullptr);
  treefft_free(nullptr);
  treefft_stream_destroy(nullptr);
  treefft_timer_destroy(nullptr);
}

static void test_execute_broadcasts_explicit_zero_strides(void **) {
  treefft_plan *plan = create_plan((treefft_problem){LINE, .batch = 3, .input.explicit_strides = true});
  const float input[2] = {2, -1};
  float output[3 * 8][2];
  assert_int_equal(treefft_execute(plan, input, output, nullptr), TREEFFT_SUCCESS);
  for (int index = 0; index < 3 * 8; index++)
    assert_true(output[index][0] == (index % 8 ? 0 : 16) && output[index][1] == (index % 8 ? 0 : -8));
  treefft_plan_destroy(plan);
}

static void test_execute_empty_problem_accesses_nothing(void **) {
  const treefft_problem problems[] = {{LINE, .explicit_batch = true},
                                      {.rank = 2, .shape = {0, 8}, .axes = 2, .batch = 5, .explicit_batch = true}};
  for (size_t index = 0; index < sizeof problems / sizeof *problems; index++) {
    treefft_plan *plan = nullptr;
    assert_int_equal(treefft_plan_create(&plan, &problems[index], &(treefft_options){.effort = TREEFFT_MEASURE}),
                     TREEFFT_SUCCESS);
    size_t work_bytes = 1;
    assert_int_equal(treefft_work_bytes(&problems[index], nullptr, &work_bytes), TREEFFT_SUCCESS);
    assert_int_equal(work_bytes + treefft_plan_work_bytes(plan), 0);
    assert_string_equal(treefft_plan_text(plan), "");
    assert_int_equal(treefft_execute(plan, nullptr, nullptr, nullptr), TREEFFT_SUCCESS);
    treefft_plan_destroy(plan);
  }
  treefft_plan *plan = create_plan((treefft_problem){LINE, .batch = 1, .explicit_batch = true});
  assert_invalid(treefft_execute(plan, nullptr, nullptr, nullptr), "input is null");
  treefft_plan_destroy(plan);
}

static void test_version_matches_project(void **) { assert_string_equal(treefft_version(), PROJECT_VERSION); }

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_plan_create_refuses_invalid_problems),
      cmocka_unit_test(test_plan_create_refuses_invalid_options),
      cmocka_unit_test(test_execute_refuses_invalid_pointers),
      cmocka_unit_test(test_execute_accepts_one_pointer_for_disjoint_arrays),
      cmocka_unit_test(test_execute_in_place_takes_one_scalar_aligned_buffer),
      cmocka_unit_test(test_execute_planar_takes_two_pointers),
      cmocka_unit_test(test_execute_refuses_mismatched_callbacks),
      cmocka_unit_test(test_execute_refuses_short_or_misaligned_work_buffer),
      cmocka_unit_test(test_device_functions_refuse_invalid_arguments),
      cmocka_unit_test(test_interface_accepts_null_handles_and_zero_sizes),
      cmocka_unit_test(test_execute_broadcasts_explicit_zero_strides),
      cmocka_unit_test(test_execute_empty_problem_accesses_nothing),
      cmocka_unit_test(test_version_matches_project),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
