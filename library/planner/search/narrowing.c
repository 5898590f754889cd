/* Decides which searches are narrowed, and keeps the costs of their subproblems by similarity. */
#include "library/planner/search/narrowing.h"

#include <math.h>

#include "library/planner/cost/cost_model.h"

struct similar_cost {
  struct hash_entry entry;
  double cost;
};

bool narrowing_applies(const struct profile *profile, const struct problem *problem) {
  return cost_get_lower_bound(profile, problem, 1) <= 1e-6 * profile->weights.launch_microseconds;
}

static XXH128_hash_t hash_similarity_class(const struct problem *problem) {
  const XXH128_hash_t transforms = problem_hash_transforms(problem);
  const int64_t properties[] = {problem_count_elements(problem, LOAD),
                                problem_is_safe_in_one_pass(problem),
                                problem->exceeds_limits,
                                problem->fusion,
                                problem->cluster_size,
                                problem->operand[LOAD].space,
                                problem->operand[STORE].space};
  return XXH3_128bits_withSeed(properties, sizeof properties, transforms.low64);
}

double narrowing_get_similar_cost(const struct planner *planner, const struct problem *problem) {
  const struct similar_cost *const similar =
      planner->is_narrowed ? hash_table_find(&planner->similar_costs, hash_similarity_class(problem)) : nullptr;
  return similar ? similar->cost : 0;
}

void narrowing_record_cost(struct planner *planner, const struct problem *problem, double cost) {
  if (!planner->is_narrowed || isinf(cost))
    return;
  const XXH128_hash_t hash = hash_similarity_class(problem);
  struct similar_cost *similar = hash_table_find(&planner->similar_costs, hash);
  if (!similar) {
    similar = ARENA_NEW(planner->arena, struct similar_cost, 1);
    similar->cost = cost;
    hash_table_insert(&planner->similar_costs, &similar->entry, hash);
  }
  similar->cost = fmin(similar->cost, cost);
}
