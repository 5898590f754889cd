/* Linear convolutions with short filters: their blocks, and the reuse of the filter's spectrum. */
#include <stdlib.h>
#include <string.h>

#include "clients/common/random.h"
#include "clients/tests/assertions.h"
#include "clients/tests/planner/support.h"

static treefft_problem draw_convolution(uint64_t seed) {
  treefft_problem problem = {.kind = seed % 4 ? TREEFFT_CONVOLVE_REAL : TREEFFT_CONVOLVE,
                             .precision = random_bits(seed, 0) % 2 ? TREEFFT_DOUBLE : TREEFFT_SINGLE,
                             .rank = 1 + (random_bits(seed, 1) % 3 == 0),
                             .batch = 1 + random_bits(seed, 2) % 3,
                             .in_place = random_bits(seed, 3) % 4 == 0,
                             .filter_per_item = random_bits(seed, 4) % 2,
                             .correlate = random_bits(seed, 5) % 2,
                             .linear = true};
  for (int axis = 0; axis < problem.rank; axis++) {
    const size_t min_length = problem.rank == 1 ? 20000 : 150, max_taps = problem.rank == 1 ? 300 : 12;
    problem.shape[axis] = min_length + random_bits(seed, 10 + axis) % (2 * min_length);
    problem.filter.shape[axis] = 2 + random_bits(seed, 20 + axis) % max_taps;
    problem.start[axis] = random_bits(seed, 30 + axis) % problem.filter.shape[axis];
  }
  return problem;
}

static void test_overlap_save_result_is_correct(void **) {
  int paired_count = 0;
  for (uint64_t seed = 0; seed < 24; seed++) {
    const treefft_problem problem = draw_convolution(seed);
    treefft_plan *const plan = create_plan(&problem, "OVERLAP_SAVE", profile_names[seed % PROFILE_COUNT]);
    paired_count += plan_text_matches(plan, " join-lines .* separate");
    assert_result_correct(plan, &problem);
    treefft_plan_destroy(plan);
  }
  assert_true(paired_count > 0);
}

static void count_launch(void *count, const treefft_pass *, bool is_launched) { *(int *)count += is_launched; }

static void test_reused_filter_saves_launches_and_keeps_bits(void **) {
  enum { CAPACITY = 1 << 22 }; /* in floats; enough for each array of a drawn problem */
  float *const memory = malloc(4 * sizeof(float[CAPACITY]));
  float *const input = memory, *const filter = input + CAPACITY, *const outputs = filter + CAPACITY;
  for (int i = 0; i < 2 * CAPACITY; i++)
    memory[i] = (float)random_unit(1, (uint64_t)i);
  for (uint64_t seed = 0; seed < 4; seed++) {
    treefft_problem problem = draw_convolution(seed);
    problem.precision = TREEFFT_SINGLE;
    problem.in_place = false;
    treefft_plan *const plan = create_plan(&problem, seed % 2 ? "FILTER" : "OVERLAP_SAVE", "sm_90");
    treefft_execution execution = {
        .work_bytes = treefft_plan_work_bytes(plan), .filter = filter, .on_pass = count_launch};
    execution.work = malloc(execution.work_bytes);
    int launch_counts[2] = {};
    memset(outputs, 0, 2 * sizeof(float[CAPACITY]));
    for (; execution.reuses_filter < 2; execution.reuses_filter++) {
      execution.context = &launch_counts[execution.reuses_filter];
      assert_int_equal(treefft_execute(plan, input, outputs + execution.reuses_filter * CAPACITY, &execution),
                       TREEFFT_SUCCESS);
    }
    assert_in_range(launch_counts[1], 1, launch_counts[0] - 1);
    assert_memory_equal(outputs, outputs + CAPACITY, sizeof(float[CAPACITY]));
    free(execution.work);
    execution.work = nullptr;
    assert_invalid(treefft_execute(plan, input, outputs, &execution),
                   "reuses_filter is set, but execution.work is null");
    treefft_plan_destroy(plan);
  }
  free(memory);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_overlap_save_result_is_correct),
                                     cmocka_unit_test(test_reused_filter_saves_launches_and_keeps_bits)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
