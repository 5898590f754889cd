/* Random layouts for an operator's arrays, and the definition of where their elements are. */
#include <stdlib.h>
#include <sys/param.h>

#include "clients/accuracy/operators/random_operator.h"
#include "clients/common/status.h"

static uint32_t get_axis_bit(const struct random_operator *drawn, int axis) {
  return axis == drawn->description.rank ? TREEFFT_BATCH_AXIS : 1U << axis;
}

/* Most of the positions within a random distance of the origin, in a shuffled order. */
static treefft_status draw_indices(struct rng *rng, struct random_operator *drawn, int index) {
  struct drawn_array *const array = &drawn->array[index];
  treefft_array *const given = &drawn->description.arrays[index];
  int64_t position_count = 1;
  for (int axis = 0; axis < drawn->description.rank; axis++)
    position_count *= array->extents[axis];
  array->indices = calloc(2 * (size_t)position_count, sizeof *array->indices);
  if (!array->indices)
    return FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory (an index list)");
  array->element_of = array->indices + position_count;
  const int64_t percent = 5 + rng_draw_below(rng, 50);
  for (int64_t p = 0; p < position_count; p++) {
    bool is_held = !p || rng_draw_bool(rng, 0.8);
    for (int64_t axis = drawn->description.rank - 1, digits = p; axis >= 0; digits /= array->extents[axis--]) {
      const int64_t extent = array->extents[axis];
      is_held = is_held && 100 * MIN(digits % extent, extent - digits % extent) <= percent * extent;
    }
    if (!is_held)
      continue;
    const int64_t other = rng_draw_below(rng, (int64_t)given->index_count + 1);
    array->indices[given->index_count++] = array->indices[other];
    array->indices[other] = p;
  }
  for (size_t e = 0; e < given->index_count; e++)
    array->element_of[array->indices[e]] = (int64_t)e + 1;
  given->indices = array->indices;
  return TREEFFT_SUCCESS;
}

static void draw_counts(struct rng *rng, struct random_operator *drawn, int index, bool is_sparse) {
  struct drawn_array *const array = &drawn->array[index];
  treefft_array *const given = &drawn->description.arrays[index];
  const bool is_pruned = !is_sparse && given->role != TREEFFT_SUM && rng_draw_bool(rng, 0.4);
  const bool may_lack_axes = rng_draw_bool(rng, given->role == TREEFFT_INPUT ? 0.1 : 0.3);
  given->range = is_pruned ? (treefft_range)rng_draw_below(rng, 3) : TREEFFT_LEADING;
  for (int axis = 0; axis <= drawn->description.rank; axis++) {
    const bool is_batch = axis == drawn->description.rank;
    array->counts[axis] = given->role == TREEFFT_SUM && !is_batch ? 1 : array->extents[axis];
    if (may_lack_axes && (is_batch || !is_sparse) && rng_draw_bool(rng, is_batch ? 0.7 : 0.3)) {
      given->absent_axes |= get_axis_bit(drawn, axis);
      array->counts[axis] = 1;
    } else if (is_pruned && !is_batch && rng_draw_bool(rng, 0.7)) {
      array->counts[axis] = 1 + rng_draw_below(rng, array->extents[axis]);
      given->shape[axis] = (size_t)array->counts[axis];
    }
  }
}

static void extend_span(struct drawn_array *array, int64_t count, int64_t stride) {
  *(stride < 0 ? &array->begin : &array->end) += (count - 1) * stride;
}

/* With `is_irregular`, the axes are in a random order, with gaps and negative strides. */
static void draw_strides(struct rng *rng, struct random_operator *drawn, int index, bool is_irregular) {
  struct drawn_array *const array = &drawn->array[index];
  treefft_array *const given = &drawn->description.arrays[index];
  const int rank = drawn->description.rank;
  /* The grid's axes from the last, then the fold, the components and the batch. */
  struct stride_slot {
    int64_t count, *stride, *given_stride;
  } slots[MAX_DRAWN_RANK + 3];
  int slot_count = 0;
  for (int axis = rank - 1; axis >= 0 && !given->indices; axis--)
    slots[slot_count++] = (struct stride_slot){array->counts[axis], &array->strides[axis], &given->strides[axis]};
  slots[slot_count++] = (struct stride_slot){MAX(given->fold_count, 1), &array->fold_stride,
                                             given->fold_count ? &given->fold_stride : &array->fold_stride};
  slots[slot_count++] =
      (struct stride_slot){MAX(given->components, 1), &array->component_stride, &given->component_stride};
  slots[slot_count++] = (struct stride_slot){array->counts[rank], &array->strides[rank], &given->batch_stride};
  array->end = given->indices ? (int64_t)given->index_count : 1;
  int64_t period = array->end;
  for (int s = 0; s < slot_count; s++) {
    struct stride_slot *const other =
        &slots[is_irregular && rng_draw_bool(rng, 0.3) ? s + rng_draw_below(rng, slot_count - s) : s];
    const struct stride_slot slot = *other;
    *other = slots[s];
    period += is_irregular && rng_draw_bool(rng, 0.3);
    *slot.stride = is_irregular && rng_draw_bool(rng, 0.1) ? -period : period;
    if (is_irregular)
      *slot.given_stride = *slot.stride;
    extend_span(array, slot.count, *slot.stride);
    period *= slot.count;
  }
}

/* The frames are along the batch or the last axis but one, and their samples along the last axis. */
static void draw_overlapping_strides(struct rng *rng, struct random_operator *drawn, int index) {
  struct drawn_array *const array = &drawn->array[index];
  treefft_array *const given = &drawn->description.arrays[index];
  const int rank = drawn->description.rank, frame_axis = rank > 1 && rng_draw_bool(rng, 0.5) ? rank - 2 : rank;
  const int64_t length = array->counts[rank - 1];
  const int64_t hop = rng_draw_bool(rng, 0.5) ? MAX(length >> (1 + rng_draw_below(rng, 3)), 1)
                                              : length - rng_draw_below(rng, length - length / 16);
  array->strides[rank - 1] = 1;
  array->strides[frame_axis] = hop;
  array->end = (array->counts[frame_axis] - 1) * hop + length;
  for (int axis = 0; axis <= rank; axis++) {
    if (!array->strides[axis]) {
      array->strides[axis] = array->end;
      array->end *= array->counts[axis];
    }
    *(axis < rank ? &given->strides[axis] : &given->batch_stride) = array->strides[axis];
  }
  given->component_stride = array->component_stride = array->end;
  array->end *= MAX(given->components, 1);
  given->overlap_add = given->role == TREEFFT_OUTPUT;
}

treefft_status draw_array_layout(struct rng *rng, struct random_operator *drawn, int index, const int64_t *extents) {
  const treefft_array *const given = &drawn->description.arrays[index];
  for (int axis = 0; axis <= drawn->description.rank; axis++)
    drawn->array[index].extents[axis] = extents[axis];
  const bool is_sparse = given->role != TREEFFT_SUM && rng_draw_bool(rng, 0.12);
  draw_counts(rng, drawn, index, is_sparse);
  if (is_sparse)
    TRY(draw_indices(rng, drawn, index));
  if (drawn->has_packed_arrays)
    draw_strides(rng, drawn, index, false);
  else if (!is_sparse && given->role != TREEFFT_SUM && !given->fold_count && rng_draw_bool(rng, 0.2))
    draw_overlapping_strides(rng, drawn, index);
  else
    draw_strides(rng, drawn, index, rng_draw_bool(rng, 0.25));
  return TREEFFT_SUCCESS;
}

bool locate_element(const struct random_operator *drawn, int index, const int64_t *position, int component,
                    int64_t *offset) {
  const struct drawn_array *const array = &drawn->array[index];
  const treefft_array *const given = &drawn->description.arrays[index];
  const int rank = drawn->description.rank;
  int64_t linear_position = 0;
  *offset = component * array->component_stride;
  for (int axis = 0; axis <= rank; axis++) {
    const int64_t count = array->counts[axis];
    int64_t stored = position[axis];
    if (given->absent_axes & get_axis_bit(drawn, axis) || (given->role == TREEFFT_SUM && axis < rank))
      continue;
    if (axis < rank)
      linear_position = linear_position * array->extents[axis] + stored;
    if (axis < rank && given->range && drawn->description.types[axis] == TREEFFT_AXIS_COMPLEX) {
      const int64_t mode = stored <= (count - 1) / 2 ? stored : stored - array->extents[axis];
      if (mode < -(count / 2))
        return false;
      stored = given->range == TREEFFT_CENTRED_MODES ? mode + count / 2 : (mode + count) % count;
    }
    if (stored >= count)
      return false;
    *offset += stored * array->strides[axis];
  }
  if (given->indices)
    *offset += array->element_of[linear_position] - 1;
  return !given->indices || array->element_of[linear_position];
}
