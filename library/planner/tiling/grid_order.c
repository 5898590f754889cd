/* Orders workgroups for the cache. */
#include "library/planner/tiling/grid_order.h"

#include <math.h>

#include "library/planner/cost/occupancy.h"
#include "shared/support/integer_math.h"

/* Whether the axis only advances the input and the output and, if it is a plain loop, has their greatest strides. */
static bool is_outermost_loop(const struct problem *problem, int axis) {
  const struct axis *const loop = &problem->axis[axis];
  bool is_outermost = loop->kind == (problem_is_fused(problem) ? AXIS_ITEM : AXIS_LOOP);
  for (int o = 0; o < MAX_OPERANDS; o++) {
    is_outermost = is_outermost && (o <= STORE || !loop->map[o].stride);
    for (int c = 0; c < MAX_COORDINATES; c++)
      is_outermost = is_outermost && !loop->map[o].weight[c];
  }
  for (int side = LOAD; side <= STORE && loop->kind == AXIS_LOOP; side++)
    for (int a = 0; a < axis; a++)
      is_outermost = is_outermost && magnitude(loop->map[side].stride) > magnitude(problem->axis[a].map[side].stride);
  return is_outermost;
}

/* The entries of the pointwise stage's operands that all positions of an axis share. */
static int64_t count_shared_lookup_entries(const struct problem *problem, int axis) {
  const uint32_t operand_mask = pointwise_get_operand_mask(&problem->pointwise);
  int64_t count = 0;
  for (int o = 0; o < MAX_OPERANDS; o++) {
    const struct operand *const operand = &problem->operand[o];
    if (operand_mask >> o & 1 && !problem->axis[axis].map[o].stride)
      count += operand->table.count + operand->last_index - operand->first_index;
  }
  return count;
}

/* The workgroups that share a part of a large lookup run together, or each would fetch it from device memory. Otherwise
 * the outermost loop's length is left out of the kernel, so that other batch counts share it. */
void choose_grid_order(const struct profile *profile, const struct problem *problem, struct tile_program *tile) {
  const int last = problem->rank - 1;
  if (last < 0)
    return;
  const int64_t shared_entries = problem_is_fused(problem) ? 0 : count_shared_lookup_entries(problem, last);
  if (shared_entries * profile->policy.tiling.cache_bytes_per_lookup_entry > profile->cache_bytes) {
    tile->tiling.first_axis = (int8_t)last;
  } else if (is_outermost_loop(problem, last) && !problem->pointwise.sum_count) {
    tile->tiling.has_dynamic_length = true;
    tile->axis[last].length = 0;
  }
}

bool can_be_diagonal(const struct tile_program *tile, int first_loop) {
  return first_loop + 1 < tile->rank && tile->axis[first_loop + 1].length;
}

static bool is_prefetchable(const struct operand *input) {
  for (int i = 0; i < input->op_count; i++)
    if (io_op_get_traits(&input->op[i])->defeats_prefetch)
      return false;
  return input->space == SPACE_EXTERNAL && input->format != FORMAT_PLANAR && !operand_is_opaque(input);
}

/* With a task queue, a workgroup does not know which tiles follow it. */
int16_t choose_prefetch_distance(const struct profile *profile, const struct problem *problem,
                                 const struct tile_program *tile, const struct tiled_pass *pass) {
  const struct prefetch_policy *const policy = &profile->policy.prefetch;
  const struct traffic *const traffic = &pass->counts.traffic[LOAD];
  const int64_t stride = (int64_t)traffic->stride_bytes;
  if (policy->cache_divisor == 0 || fusion_get_traits(problem->fusion)->has_task_queue || tile->tiling.splits_launch ||
      !is_prefetchable(&tile->operand[LOAD]) ||
      (traffic->run_bytes < (double)policy->min_run_bytes && (stride & -stride) > policy->max_stride_alignment))
    return 0;
  const double distance = (double)profile->cache_bytes / policy->cache_divisor / traffic->bytes;
  /* With a serial axis, each resident workgroup prefetches its own next tile. Too many would evict each other's. */
  if (pass->counts.iteration_count && traffic->fraction_in_bounds * profile->compute_units *
                                              count_resident_workgroups(profile, pass, tile->tiling.thread_count) >
                                          distance)
    return 0;
  return (int16_t)((double)pass->workgroup_count > policy->min_grid_distances * distance ? fmin(distance, INT16_MAX)
                                                                                         : 0);
}
