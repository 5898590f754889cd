/* A half spectrum is a little larger than the real output that it becomes. The last pass transforms blocks: rows, or
 * planes. If most of each block's spectrum is kept in that block of the output, work memory needs only the rest, and
 * the pass overwrites nothing but what its own workgroup or cluster has read. */
#include <math.h>

#include "library/planner/operator/pass.h"

/* The cost model may price the passes this much higher. It overlooks that they touch a third less of the cache. */
constexpr double MAX_SLOWDOWN = 1.15;
/* A tree with temporaries is of no use here, so the search prices their bytes as this many trips through memory. */
constexpr double WORK_MEMORY_FRACTION = 10;

static bool accesses_only_array(const struct operator_pass *pass, enum io_side side) {
  return pass->tree && pass->array[side] && !pass->expression[side];
}

/* False unless both arrays are lists of blocks in the same order, and each block of the output is packed. */
static bool find_blocks(const struct operator_pass *last, struct array_overlay *overlay) {
  const struct operator_model *const model = last->chain->model;
  const struct grid_array *const state = last->array[LOAD], *const output = last->array[STORE];
  uint32_t axes = 0;
  for (int l = last->span.first_transform; l < last->span.first_transform + last->span.transform_count; l++)
    axes |= 1U << last->chain->link[l].axis;
  if (!model_has_real_axis(model, axes) || state->is_real || !output->is_real || output->component_count > 1)
    return false;
  int64_t real_count = 1, block_count = 1;
  *overlay = (struct array_overlay){
      .host = output, .block_axes = axes, .block_length = state->data.end_bytes / (2 * model->scalar_bytes)};
  for (int i = 0; i < GRID_AXES; i++) {
    const int axis = get_axis_by_speed(i);
    const int64_t count = output->window[axis].count;
    const bool is_outer = !(axes >> axis & 1);
    if (count == 1)
      continue;
    overlay->block_length = is_outer && block_count == 1 ? state->stride[axis] : overlay->block_length;
    if (output->stride[axis] != real_count * block_count ||
        (is_outer ? state->stride[axis] != overlay->block_length * block_count : block_count > 1))
      return false;
    *(is_outer ? &block_count : &real_count) *= count;
  }
  overlay->head_count = real_count / 2;
  overlay->tail_bytes = block_count * (overlay->block_length - overlay->head_count) * 2 * model->scalar_bytes;
  return real_count % 2 == 0 && overlay->head_count < overlay->block_length;
}

static bool is_one_kernel(const struct node *node) {
  while (!node->kernel && node->child_count == 1)
    node = node->child->node;
  return node->kernel && !fusion_get_traits(node->kernel->config.mode)->has_task_queue;
}

/* Plans the passes from `first` to `pass` again. Returns null unless each of them is one kernel. */
static const struct operator_pass *replan_passes(struct planner *planner, const struct operator_pass *first,
                                                 const struct operator_pass *pass) {
  const struct operator_pass *const previous =
      pass == first ? pass->previous : replan_passes(planner, first, pass->previous);
  if (pass != first && !previous)
    return nullptr;
  struct operator_pass *const result = append_transform_pass(planner, pass->chain, previous, &pass->span, INFINITY);
  if (!result || !is_one_kernel(result->tree))
    return nullptr;
  result->is_in_place = pass->is_in_place;
  return result;
}

static void set_overlay(const struct operator_pass *first, const struct operator_pass *last,
                        const struct array_overlay *overlay) {
  for (const struct operator_pass *pass = last; pass != first; pass = pass->previous)
    pass->previous->intermediate->overlay = overlay;
}

const struct operator_pass *overlay_spectrum_on_output(struct planner *planner, const struct operator_pass *last) {
  if (!last->previous || last->intermediate || !accesses_only_array(last, LOAD) || last->span.has_tile_stage ||
      !last->writes_directly || last->chain->model->description->in_place)
    return last;
  const struct operator_pass *first = last->previous;
  while (first->is_in_place && first->previous && accesses_only_array(first, LOAD) && accesses_only_array(first, STORE))
    first = first->previous;
  struct array_overlay *const overlay = ARENA_NEW(planner->arena, struct array_overlay, 1);
  if (first->is_in_place || !accesses_only_array(first, STORE) || !find_blocks(last, overlay))
    return last;
  set_overlay(first, last, overlay);
  struct profile *const profile = ARENA_NEW(planner->arena, struct profile, 1);
  *profile = *planner->profile;
  profile->policy.work_memory.fraction = WORK_MEMORY_FRACTION;
  const struct operator_pass *const overlaid =
      replan_passes(planner_create(planner->arena, profile, nullptr), first, last);
  if (overlaid && overlaid->seconds <= MAX_SLOWDOWN * last->seconds)
    return overlaid;
  set_overlay(first, last, nullptr);
  return last;
}
