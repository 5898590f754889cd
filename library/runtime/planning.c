/* Chooses where a request's tree comes from. A forced plan uses neither stored plans nor the cache. */
#include "library/runtime/planning.h"

#include "library/runtime/calibration.h"
#include "library/runtime/search_cache.h"
#include "library/runtime/wisdom_access.h"

struct schedule plan_request(struct arena *arena, const struct planning_target *target, const treefft_problem *request,
                             const treefft_options *options, const struct distributed_part *part) {
  struct problem *const problem = ARENA_NEW(arena, struct problem, 1);
  struct value_expression values[2];
  for (int side = LOAD; side <= STORE; side++)
    values[side] = value_expression_parse(arena, request, part ? &part->grid : nullptr, side);
  problem_init_with_expressions(problem, request, part, options->may_overwrite_input, values);
  const struct profile *const profile = calibration_apply(arena, target->profile, target->wisdom_device, options);
  struct planner *const planner = planner_create(arena, profile, options->scheme);
  const struct wisdom_lookup lookup = wisdom_make_lookup(target->wisdom_device);
  tree_finder *const find_tree =
      target->uses_cache && !planner->forced_names ? search_cache_find_tree : search_find_tree;
  const struct node *const root = planner->forced_names || options->no_wisdom
                                      ? find_tree(planner, problem)
                                      : find_tree_with_wisdom(planner, problem, &lookup, find_tree);
  const struct schedule schedule = schedule_create(planner, root, request);
  schedule_add_expressions(arena, &schedule,
                           (const struct expression *[]){values[LOAD].expression, values[STORE].expression, nullptr});
  return schedule;
}
