/* PIPELINE: the passes of another scheme in one kernel, with their intermediate in the cache. */
#include "library/planner/schemes/items.h"
#include "library/planner/schemes/schemes.h"

static void try_pipeline(struct subproblem_search *search, struct problem *problem, int64_t item_bytes) {
  const struct profile *const profile = search->planner->profile;
  const struct pipeline_policy *const policy = &profile->policy.pipeline;
  const int intermediate_count = problem_has_pointwise_stage(problem) ? 2 : 1;
  if (search->is_forced || (problem_count_items(problem) >= policy->min_item_count &&
                            intermediate_count * item_bytes <= profile->cache_bytes / policy->min_items_in_cache))
    search_try_equivalent(search, problem);
}

/* If the whole problem fits the cache, separate kernels already find the intermediate there. */
void propose_pipeline(struct subproblem_search *search) {
  const struct profile *const profile = search->planner->profile;
  const struct pipeline_policy *const policy = &profile->policy.pipeline;
  const bool exceeds_cache = problem_count_bytes(search->problem) > (double)profile->cache_bytes;
  if (search->is_forced || (policy->availability >= AVAILABLE_IF_MEASURED && search_is_measured(search)) ||
      (policy->availability == AVAILABLE_BY_DEFAULT && exceeds_cache))
    for_each_item_layout(search, FUSION_PIPELINE, policy->min_time_ratio, try_pipeline);
}
