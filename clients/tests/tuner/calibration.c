/* Calibration, on a simulated device whose timings are the cost model's with other weights. */
#include "treefft/calibration.h"

#include <math.h>
#include <stdio.h>

#include "clients/calibrate/random_problem.h"
#include "clients/tests/tuner/support.h"
#include "library/planner/problem/request.h"
#include "library/planner/search/search.h"
#include "library/planner/wisdom/serialized_plan.h"
#include "library/tuner/mutations.h"

enum { PROBLEM_COUNT = 40, PLANS_PER_PROBLEM = 8 };
constexpr double SIMULATED_BANDWIDTH = 1500;

static struct {
  struct arena arena;
  treefft_problem problems[PROBLEM_COUNT];
  treefft_timing timings[PROBLEM_COUNT * PLANS_PER_PROBLEM];
  size_t count;
} simulation;

/* On the built-in profile this is a pipeline, and on the simulated device it is not. */
static const treefft_problem planes = {.rank = 2, .shape = {512, 512}, .batch = 256};

static double simulate_seconds(const struct node *node) {
  struct profile profile = *profile_find(PROFILE);
  profile.weights.gigabytes_per_second = SIMULATED_BANDWIDTH;
  profile.weights.memory.intermediate_time *= 3;
  double seconds = node->kernel ? kernel_plan_estimate_seconds(node->kernel, &profile) : 0;
  for (int c = 0; !node->kernel && c < node->child_count; c++)
    seconds += simulate_seconds(node->child[c].node);
  return seconds;
}

static void simulate_timings(struct arena *arena, void *) {
  for (int p = 0; p < PROBLEM_COUNT; p++) {
    simulation.problems[p] = draw_problem((uint64_t)p, 1 << 27);
    struct problem problem;
    problem_init_from_request(&problem, &simulation.problems[p], nullptr, false);
    struct planner *const planner = planner_create(arena, profile_find(PROFILE), nullptr);
    const struct node *const root = search_find_tree(planner, &problem);
    struct mutation_pool pool = mutation_pool_create(planner, root, 1.5);
    for (int i = 0; i < PLANS_PER_PROBLEM; i++) {
      const struct plan_mutation *const mutation = mutation_pool_take(&pool, i % 2 ? MUTATION_TILING : MUTATION_SCHEME);
      const struct node *const tree = mutation ? apply_mutations(planner, root, mutation, 1) : root;
      simulation.timings[simulation.count++] =
          (treefft_timing){&simulation.problems[p], plan_serialize(arena, tree), simulate_seconds(tree)};
    }
  }
}

static bool is_pipeline(bool no_wisdom) {
  const struct plan_text plan = get_plan_text(&planes, (treefft_options){.no_wisdom = no_wisdom});
  return strstr(plan.text, "PIPELINE");
}

static void test_calibration_recovers_weights_and_changes_later_plans(void **) {
  treefft_calibration calibration;
  assert_true(is_pipeline(false));
  ASSERT_SUCCESS(treefft_calibrate(simulation.timings, simulation.count, nullptr, &calibration));
  assert_int_equal(calibration.held_out_count, simulation.count / 5);
  assert_int_equal(calibration.fitted_count + calibration.held_out_count, simulation.count);
  assert_true(calibration.is_stored && calibration.builtin.time_error > 0.3 && calibration.fitted.time_error < 0.03);
  assert_true(calibration.fitted.plan_loss <= calibration.builtin.plan_loss);
  assert_true(fabs(strtod(calibration.weights + strlen("gigabytes_per_second="), nullptr) / SIMULATED_BANDWIDTH - 1) <
              0.03);
  assert_true(!is_pipeline(false) && is_pipeline(true));

  char *const json = export_wisdom();
  ASSERT_SUCCESS(treefft_wisdom_forget());
  assert_true(is_pipeline(false));
  ASSERT_SUCCESS(import_wisdom(json));
  assert_false(is_pipeline(false));
  free(json);
}

static bool is_pipeline_with_weights(const char *weights) {
  char json[512];
  snprintf(json, sizeof json,
           "{\"format\":\"treefft wisdom\",\"version\":1,\"entries\":[{\"device\":\"cpu sm_90 CPU with the profile of "
           "sm_90\","
           "\"problem\":\"cost weights\",\"effort\":\"exhaustive\",\"choice\":\"%s\"}]}",
           weights);
  ASSERT_SUCCESS(import_wisdom(json));
  return is_pipeline(false);
}

static void test_stored_weights_are_validated(void **) {
  assert_false(is_pipeline_with_weights("task_nanoseconds=500"));
  assert_false(is_pipeline_with_weights("later_weight=1 task_nanoseconds=500"));
  static const char *const invalid[] = {"task_nanoseconds=500 latency.start=nan",
                                        "task_nanoseconds=500 latency.start=-1",
                                        "task_nanoseconds=500 gigabytes_per_second=0",
                                        "task_nanoseconds=1e300",
                                        "task_nanoseconds=500 latency.start",
                                        "task_nanoseconds=500,5",
                                        "task=500"};
  for (size_t i = 0; i < sizeof invalid / sizeof *invalid; i++)
    assert_true(is_pipeline_with_weights(invalid[i]));
}

static void test_calibration_refuses_invalid_timings(void **) {
  treefft_calibration calibration;
  assert_invalid(treefft_calibrate(nullptr, 0, nullptr, &calibration), "at least 5 problems");
  assert_invalid(treefft_calibrate(simulation.timings, 4 * PLANS_PER_PROBLEM, nullptr, &calibration), "of 4 problems");
  assert_invalid(treefft_calibrate(&(treefft_timing){&planes, "KERNEL", NAN}, 1, nullptr, &calibration),
                 "timings[0].seconds");
  assert_invalid(treefft_calibrate(&(treefft_timing){&planes, nullptr, 1}, 1, nullptr, &calibration),
                 "timings[0].plan");
  assert_invalid(treefft_calibrate(&(treefft_timing){&(treefft_problem){}, "KERNEL", 1}, 1, nullptr, &calibration),
                 "rank");
}

static void count_timing(void *count, const treefft_timing *timing) {
  assert_true(timing->seconds >= 1 && timing->seconds < 2 && strstr(timing->plan, "KERNEL") &&
              timing->problem->batch == 40);
  ++*(int *)count;
}

static void test_time_plans_reports_candidates_and_stores_nothing(void **) {
  const treefft_problem rows = {.rank = 1, .shape = {256}, .batch = 40};
  int count = 0;
  ASSERT_SUCCESS(treefft_time_plans(&rows, &(treefft_options){.context = &count}, count_timing));
  assert_in_range(count, 10, 30);
  char *const json = export_wisdom();
  assert_null(strstr(json, "device"));
  free(json);
  assert_refused(treefft_time_plans(&rows, &(treefft_options){.scheme = "L1D_CC"}, count_timing), TREEFFT_UNSUPPORTED,
                 "scheme");
}

int main(void) {
  if (arena_run(&simulation.arena, simulate_timings, nullptr))
    return EXIT_FAILURE;
  const struct CMUnitTest tests[] = {TUNER_TEST(test_calibration_recovers_weights_and_changes_later_plans),
                                     TUNER_TEST(test_stored_weights_are_validated),
                                     TUNER_TEST(test_calibration_refuses_invalid_timings),
                                     TUNER_TEST(test_time_plans_reports_candidates_and_stores_nothing)};
  const int failure_count = cmocka_run_group_tests(tests, nullptr, nullptr);
  arena_free(&simulation.arena);
  return failure_count;
}
