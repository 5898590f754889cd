/* The resources that planning takes, through the public interface: stack, memory, and the lengths that it refuses. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clients/tests/planner/support.h"

/* Returns the child's peak resident memory in bytes. */
static long run_in_child(void *(*run)(void *problem), treefft_problem problem) {
  const pid_t child = fork();
  if (child == 0)
    _exit(run(&problem) ? EXIT_SUCCESS : EXIT_FAILURE);
  int status = -1;
  struct rusage usage = {};
  assert_int_equal(wait4(child, &status, 0, &usage), child);
  if (status)
    fail_msg("%s: the wait status is %d", format_token(&problem), status);
  return usage.ru_maxrss * 1024;
}

static void *search_for_plan(void *problem) {
  size_t work_bytes = 0;
  return treefft_work_bytes(problem, &(treefft_options){.profile = "sm_90"}, &work_bytes) ? nullptr : problem;
}

static void *create_default_plan(void *problem) {
  treefft_plan *plan = nullptr;
  return treefft_plan_create(&plan, problem, &(treefft_options){.profile = "sm_90"}) ? nullptr : plan;
}

static void *create_plan_on_small_stack(void *problem) {
  pthread_attr_t attributes;
  pthread_t thread;
  void *plan = nullptr;
  if (pthread_attr_init(&attributes) || pthread_attr_setstacksize(&attributes, 128 << 10) ||
      pthread_create(&thread, &attributes, create_default_plan, problem) || pthread_join(thread, &plan))
    return nullptr;
  return plan;
}

static void test_planning_fits_stack_of_128_kib(void **) {
  static const treefft_problem problems[] = {{SHAPE(100003), .precision = TREEFFT_DOUBLE},
                                             {C2R, SHAPE(65, 100003), .batch = 40},
                                             {TREEFFT_R2R, SHAPE(131102), .types = {TREEFFT_DCT1}},
                                             {TREEFFT_CONVOLVE_REAL, SHAPE(67, 71, 40009), .window = true},
                                             {SHAPE(17, 19, 23, 29, 31, 37, 41, 43), .in_place = true}};
  for (int i = 0; i < COUNT(problems); i++)
    run_in_child(create_plan_on_small_stack, problems[i]);
}

static void test_search_takes_at_most_150_mb(void **) {
  static const treefft_problem problems[] = {
      {TREEFFT_CONVOLVE_REAL, SHAPE(12, 12, 12, 12, 12, 12, 12, 12), .linear = true},
      {TREEFFT_R2R, SHAPE(1 << 24), .types = {TREEFFT_DCT1}},
      {TREEFFT_CONVOLVE, SHAPE(12, 10, 12, 14, 12, 9, 12, 16), .batch = 3,
       .input.strides = {123165900, 11196900, 861300, 57420, 4420, 442, 34, 2},
       .output.strides = {3, 39, 429, 5577, 83655, 1087515, 10875150, 141376950}},
      {SHAPE(100000000), .input.strides = {2}, .output.strides = {3}}};
  for (int i = 0; i < COUNT(problems); i++)
    assert_in_range(run_in_child(search_for_plan, problems[i]), 1, 150'000'000);
}

/* On the CPU the plan's tables are host memory too, and count towards the limit. */
static void test_long_prime_takes_at_most_four_times_its_data(void **) {
  constexpr size_t LENGTH = (1 << 24) - 3;
  assert_in_range(run_in_child(create_default_plan, (treefft_problem){SHAPE(LENGTH)}), 1,
                  4 * LENGTH * sizeof(float[2]));
}

/* A refusal that came from the search, and so late, would have another message. */
static void test_prime_factor_past_limit_is_refused(void **) {
  static const size_t lengths[] = {(1 << 27) + 29, (size_t)131101 * 131111, ((size_t)1 << 40) + 15};
  for (int i = 0; i < COUNT(lengths); i++) {
    treefft_plan *plan = nullptr;
    assert_refused(treefft_plan_create(&plan, &(treefft_problem){SHAPE(lengths[i])}, nullptr), TREEFFT_UNSUPPORTED,
                   "2^27");
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_planning_fits_stack_of_128_kib),
                                     cmocka_unit_test(test_search_takes_at_most_150_mb),
                                     cmocka_unit_test(test_long_prime_takes_at_most_four_times_its_data),
                                     cmocka_unit_test(test_prime_factor_past_limit_is_refused)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
