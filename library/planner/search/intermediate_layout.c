/* Gives each intermediate its extents, then its strides, and then a buffer. The input and the output are used where
 * they can be, to save work memory. */
#include "library/planner/search/intermediate_layout.h"

#include <string.h>

#include "shared/support/integer_math.h"

/* Whether the input or the output has an element for each one of an intermediate, and may be overwritten. */
static bool can_hold_intermediate(const struct problem *problem, enum io_side side, const int64_t *extent,
                                  bool is_real) {
  const struct operand *const operand = &problem->operand[side];
  for (int a = 0; a < problem->rank; a++)
    if (extent[a] > axis_get_extent(&problem->axis[a], side))
      return false;
  return (side == STORE || problem->may_overwrite_input) && (operand->format == FORMAT_REAL) == is_real &&
         !operand_is_opaque(operand) && operand->storage == problem->intermediate_storage &&
         !operand_find_op(operand, IO_BOUND) && !operand_moves_elements(operand);
}

static bool is_output_packed(const struct problem *problem) {
  int order[MAX_AXES];
  sort_axes_by_stride(problem->axis, problem->rank, STORE, order);
  int64_t packed_stride = 1;
  for (int i = 0; i < problem->rank; i++) {
    const struct axis *const axis = &problem->axis[order[i]];
    if (axis_get_extent(axis, STORE) > 1 && axis->map[STORE].stride != packed_stride)
      return false;
    packed_stride *= axis_get_extent(axis, STORE);
  }
  return true;
}

static struct intermediate_layout get_side_layout(const struct problem *problem, enum io_side side) {
  struct intermediate_layout layout = {.element_count = problem_count_elements(problem, side),
                                       .is_real = problem->operand[side].format == FORMAT_REAL,
                                       .target = side == LOAD ? TARGET_INPUT : TARGET_OUTPUT,
                                       .buffer = side == LOAD ? BUFFER_INPUT : BUFFER_OUTPUT};
  for (int a = 0; a < problem->rank; a++) {
    layout.extent[a] = axis_get_extent(&problem->axis[a], side);
    layout.stride[a] = problem->axis[a].map[side].stride;
  }
  return layout;
}

/* Sets the extents that a pass writes, from those in the layout before it. */
static void init_extents(struct intermediate_layout *layout, const struct problem *problem,
                         const struct pass_spec *pass) {
  *layout = (struct intermediate_layout){.target = pass->target, .is_real = problem_is_real_to_real(problem)};
  for (int a = 0; a < problem->rank; a++) {
    layout->extent[a] = layout[-1].extent[a];
    if (pass->axis_mask & AXIS_BIT(a)) {
      const struct axis axis = pass_get_axis(pass, &problem->axis[a]);
      layout->extent[a] = axis_get_extent(&axis, STORE);
      layout->is_real = layout->is_real || axis_is_real(&axis, STORE);
    }
  }
}

/* A workgroup's part of the fastest axis is rounded up to a power of two, if every workgroup then still has a part. */
static int64_t choose_cluster_extent(const struct problem *problem, int64_t extent, bool is_fastest) {
  const int64_t min_extent = divide_up(extent, problem->cluster_size);
  for (int64_t granule = is_fastest ? 16 : 1; granule > 1; granule /= 2)
    if (divide_up(extent, round_up(min_extent, granule)) == problem->cluster_size)
      return round_up(min_extent, granule);
  return min_extent;
}

/* Packs a layout that has `capacity` positions along each axis. A cluster divides the slowest of the axes that the pass
 * transforms. Item axes get no stride: the kernel assigns each item its offset. */
static void assign_packed_strides(struct intermediate_layout *layout, const struct problem *problem,
                                  const struct pass_spec *pass, const int64_t *capacity) {
  int order[MAX_LEADING_AXES + MAX_AXES];
  const int order_count = pass->leading_count + problem->rank;
  memcpy(order, pass->leading, sizeof pass->leading);
  sort_axes_by_stride(problem->axis, problem->rank, pass->trailing_order, &order[pass->leading_count]);
  layout->element_count = 1;
  layout->cluster_axis = -1;
  for (int i = 0; fusion_uses_cluster(problem->fusion) && i < order_count; i++)
    layout->cluster_axis = pass->axis_mask & AXIS_BIT(order[i]) ? order[i] : layout->cluster_axis;
  for (int i = 0; i < order_count; i++) {
    const int a = order[i];
    if (layout->stride[a] || problem->axis[a].kind == AXIS_ITEM)
      continue;
    if (pass->pads_rows && layout->element_count == capacity[order[0]] && a != order[0])
      layout->element_count =
          round_up(layout->element_count, fusion_get_traits(problem->fusion)->intermediate_row_bytes /
                                              problem_get_intermediate_element_bytes(problem));
    layout->stride[a] = layout->element_count;
    if (a == layout->cluster_axis)
      layout->cluster_extent = choose_cluster_extent(problem, capacity[a], layout->stride[a] == 1);
    layout->element_count *= a == layout->cluster_axis ? layout->cluster_extent : capacity[a];
  }
}

/* With `is_reused`, the next pass writes the same layout, so it must hold that pass's extents too. False if the pass's
 * target cannot hold the data. */
static bool assign_intermediate_strides(struct intermediate_layout *layout, const struct problem *problem,
                                        const struct pass_spec *pass, bool is_reused) {
  int64_t capacity[MAX_AXES] = {};
  for (int a = 0; a < problem->rank; a++)
    capacity[a] = is_reused ? maximum(layout->extent[a], layout[1].extent[a]) : layout->extent[a];
  if (pass->target == TARGET_PACKED || pass->target == TARGET_WORK) {
    assign_packed_strides(layout, problem, pass, capacity);
    return true;
  }
  const enum io_side side = pass->target == TARGET_INPUT ? LOAD : STORE;
  const struct intermediate_layout host =
      pass->target == TARGET_UNCHANGED ? layout[-1] : get_side_layout(problem, side);
  memcpy(layout->stride, host.stride, sizeof layout->stride);
  layout->element_count = host.element_count;
  layout->target = host.target;
  layout->buffer = host.buffer;
  return pass->target == TARGET_UNCHANGED || can_hold_intermediate(problem, side, capacity, layout->is_real);
}

/* Whether a pass from one layout to the other can run in place. */
static bool is_same_layout(const struct intermediate_layout *a, const struct intermediate_layout *b) {
  return a->is_real == b->is_real && memcmp(a->stride, b->stride, sizeof a->stride) == 0;
}

/* The first pass may write to the output only if that does not destroy input which it has yet to read. */
static bool may_first_pass_write_output(const struct problem *problem, const struct intermediate_layout *layouts) {
  return problem->aliasing == ALIASING_NONE ||
         (problem->aliasing == ALIASING_SAME_ORIGIN &&
          problem->operand[LOAD].storage == problem->intermediate_storage && is_same_layout(&layouts[0], &layouts[1]));
}

/* From the last intermediate back: a pass that keeps the layout runs in place, and any other reads from the output if
 * it can. */
static void assign_buffers(struct intermediate_layout *layouts, const struct problem *problem, int pass_count) {
  const bool is_output_reusable = !problem_is_fused(problem) && is_output_packed(problem);
  for (int i = pass_count - 1; i > 0; i--) {
    struct intermediate_layout *const layout = &layouts[i];
    if (layout->target != TARGET_PACKED && layout->target != TARGET_WORK)
      continue;
    const enum node_buffer next = layout[1].buffer;
    const bool fits_output = is_output_reusable && layout->target == TARGET_PACKED &&
                             layout->element_count == layouts[pass_count].element_count &&
                             can_hold_intermediate(problem, STORE, layout->extent, layout->is_real) &&
                             (i > 1 || may_first_pass_write_output(problem, layouts));
    if (is_same_layout(layout, layout + 1) && (next != BUFFER_OUTPUT || fits_output))
      layout->buffer = next;
    else if (next != BUFFER_OUTPUT && fits_output)
      layout->buffer = BUFFER_OUTPUT;
    else
      layout->buffer = next == BUFFER_TEMPORARY ? BUFFER_TEMPORARY + 1 : BUFFER_TEMPORARY;
  }
}

bool lay_out_intermediates(struct intermediate_layout *layouts, const struct problem *problem,
                           const struct pass_spec *passes, int pass_count) {
  layouts[0] = get_side_layout(problem, LOAD);
  layouts[pass_count] = get_side_layout(problem, STORE);
  for (int i = 1; i < pass_count; i++)
    init_extents(&layouts[i], problem, &passes[i - 1]);
  for (int i = 1; i < pass_count; i++)
    if (!assign_intermediate_strides(&layouts[i], problem, &passes[i - 1], passes[i].target == TARGET_UNCHANGED))
      return false;
  assign_buffers(layouts, problem, pass_count);
  return true;
}
