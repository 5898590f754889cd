/* CLUSTER: the passes of another scheme in one kernel, with their intermediate in the local memory of a cluster. */
#include <math.h>

#include "library/planner/cost/cost_model.h"
#include "library/planner/schemes/items.h"
#include "library/planner/schemes/schemes.h"
#include "shared/support/integer_math.h"

/* A cut-down device, or a part of one, has smaller partitions, but can still launch the portable size. */
static int64_t get_max_cluster_size(const struct profile *profile) {
  const int64_t partition_units = profile->compute_units / profile->policy.cluster.max_partition_count;
  return minimum(profile->cluster_workgroups, maximum(PORTABLE_CLUSTER_SIZE, partition_units));
}

/* A power of two or, with several dimensions, a size that gives each workgroup whole sectors of the fastest axis. */
static bool is_useful_size(const struct problem *problem, int cluster_size) {
  const int64_t length = problem->axis[0].length;
  const int64_t column_count =
      axis_is_real(problem->axis, LOAD) || axis_is_real(problem->axis, STORE) ? length / 2 + 1 : length;
  bool is_useful = (cluster_size & (cluster_size - 1)) == 0;
  for (int64_t width = 8; width <= 64 && problem_count_dimensions(problem) > 1; width *= 2)
    is_useful = is_useful || divide_up(column_count, width) == cluster_size;
  return is_useful;
}

/* An intermediate can be smaller than both sides only if the input is padded and the output is cropped. */
static bool can_beat_cost_bound(const struct subproblem_search *search, const struct problem *problem,
                                int64_t tile_bytes) {
  const struct profile *const profile = search->planner->profile;
  for (int a = 0; a < problem->rank; a++)
    if (problem->axis[a].stored_extent[STORE])
      return true;
  return cost_get_cluster_lower_bound(profile, cost_get_min_scatter_cycles(profile, (double)tile_bytes)) <
         search->cost_bound;
}

static void try_cluster_sizes(struct subproblem_search *search, struct problem *problem, int64_t item_bytes) {
  const struct profile *const profile = search->planner->profile;
  const struct cluster_policy *const policy = &profile->policy.cluster;
  const int64_t local_bytes = item_bytes * (problem->intermediate_storage == IR_STORAGE_F16 ? 2 : 1);
  /* On a full device, the cost model cannot tell whether three passes in a cluster beat a pipeline. So by default they
   * try only the greatest size that applies and leaves compute units idle. */
  const bool is_restricted = problem_has_pointwise_stage(problem) && !search->is_forced && !search_is_measured(search);
  /* A small problem is fastest in the greatest cluster, whose cost then prunes the others. */
  for (int size = (int)get_max_cluster_size(profile); size > 1; size--) {
    const bool leaves_units_idle = problem_count_items(problem) * size <= profile->compute_units;
    const int64_t min_tile_bytes = leaves_units_idle ? policy->min_idle_tile_bytes : policy->min_tile_bytes;
    const int64_t tile_bytes = local_bytes / size;
    problem->cluster_size = (int8_t)size;
    if (!is_useful_size(problem, size) || tile_bytes > policy->max_tile_bytes ||
        (!search->is_forced && tile_bytes < min_tile_bytes) || (is_restricted && !leaves_units_idle))
      continue;
    const double previous_bound = search->cost_bound;
    if (can_beat_cost_bound(search, problem, tile_bytes))
      search_try_equivalent(search, problem);
    const bool has_lost = !isinf(previous_bound) && search->cost_bound == previous_bound;
    if ((is_restricted && !isinf(search->cost_bound)) ||
        (has_lost && search->planner->is_narrowed && problem_count_dimensions(problem) == 1))
      return;
  }
}

void propose_cluster(struct subproblem_search *search) {
  const struct profile *const profile = search->planner->profile;
  if (profile->cluster_workgroups > 1)
    for_each_item_layout(search, FUSION_CLUSTER, profile->policy.cluster.min_time_ratio, try_cluster_sizes);
}
