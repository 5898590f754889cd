/* The narrowed search of small problems, against the full one. */
#include <math.h>

#include "clients/tests/planner/support.h"
#include "library/planner/problem/request.h"
#include "library/planner/search/search.h"
#include "library/planner/wisdom/serialized_plan.h"
#include "shared/layout/layout.h"

struct comparison {
  treefft_problem request;
  double cost_ratio; /* of the narrowed search's tree over the full search's */
  int64_t narrowed_effort, full_effort;
};

static void compare_searches(struct arena *arena, void *context) {
  struct comparison *const comparison = context;
  struct problem problem;
  problem_init_from_request(&problem, &comparison->request, nullptr, false);
  struct planner *const planner = planner_create(arena, profile_find("sm_90"), nullptr);
  struct subproblem_search full = {
      .planner = planner_create(arena, planner->profile, nullptr), .problem = &problem, .cost_bound = INFINITY};
  search_run_all_schemes(&full);
  const struct node *const root = search_find_tree(planner, &problem);
  comparison->cost_ratio = root->seconds / full.best->seconds;
  comparison->narrowed_effort = planner->effort;
  assert_non_null(plan_deserialize(planner, &problem, plan_serialize(arena, root)));
  comparison->full_effort = full.planner->effort;
}

static struct comparison compare_for_request(treefft_problem request) {
  struct comparison comparison = {.request = request};
  assert_int_equal(layout_resolve(&comparison.request), TREEFFT_SUCCESS);
  assert_int_equal(arena_run_temporary(compare_searches, &comparison), TREEFFT_SUCCESS);
  return comparison;
}

static void test_narrowing_halves_effort_at_little_cost(void **) {
  constexpr int LENGTH_COUNT = 40;
  double ratio_sum = 0;
  int64_t narrowed_effort = 0, full_effort = 0;
  for (size_t i = 0; i < LENGTH_COUNT; i++) {
    const struct comparison comparison = compare_for_request(
        (treefft_problem){i % 2 ? TREEFFT_R2C : TREEFFT_C2C_FORWARD, SHAPE(5000 + 771 * i), .batch = 1 + i % 8});
    ratio_sum += comparison.cost_ratio;
    narrowed_effort += comparison.narrowed_effort;
    full_effort += comparison.full_effort;
  }
  assert_true(ratio_sum / LENGTH_COUNT < 1.02);
  assert_in_range(narrowed_effort, 1, full_effort / 2);
}

static void test_narrowing_skips_large_problem(void **) {
  const struct comparison comparison = compare_for_request((treefft_problem){SHAPE(16008), .batch = 1000});
  assert_true(comparison.cost_ratio == 1);
  assert_int_equal(comparison.narrowed_effort, comparison.full_effort);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_narrowing_halves_effort_at_little_cost),
                                     cmocka_unit_test(test_narrowing_skips_large_problem)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
