/* Resolves the layouts of an operator's arrays, and builds the maps of the sparse ones. */
#include <inttypes.h>
#include <string.h>

#include "library/planner/operator/model.h"
#include "shared/support/integer_math.h"

constexpr int64_t MAX_MAP_ENTRIES = INT64_C(1) << 30;

/* Whether the real axis is halved where the array is accessed. */
static bool is_array_halved(const struct operator_model *model, int index) {
  const treefft_array *const array = &model->description->arrays[index];
  if (array->role != TREEFFT_LOOKUP)
    return model->segment[array->role == TREEFFT_INPUT ? 0 : model->segment_count - 1].is_halved;
  bool is_read[2] = {};
  for (const struct segment *segment = model->segment; segment < model->segment + model->segment_count; segment++)
    is_read[segment->is_halved] |= expression_find(segment->expression, EXPRESSION_READ, index) != 0;
  if (is_read[0] && is_read[1] && !(array->absent_axes >> model->real_axis & 1))
    REFUSE(model, "the lookup `%s` is read both before and after a transform of the real axis, which it has",
           array->name);
  return is_read[1];
}

static void get_extents(const struct operator_model *model, int index, int64_t *extents) {
  const bool is_halved = is_array_halved(model, index);
  for (int axis = 0; axis < GRID_AXES; axis++)
    extents[axis] = model_get_extent(model, axis, is_halved);
}

int64_t window_get_position(struct window window, int64_t index, int64_t extent) {
  const int64_t negative_count = window.range ? window.count / 2 : 0;
  if (window.range == TREEFFT_CENTRED_MODES)
    return (index - negative_count + extent) % extent;
  return index < window.count - negative_count ? index : index + extent - window.count;
}

int64_t window_find_index(struct window window, int64_t position, int64_t extent) {
  const int64_t negative_count = window.range ? window.count / 2 : 0;
  const int64_t mode = position < window.count - negative_count ? position : position - extent;
  if (mode < -negative_count)
    return -1;
  return window.range == TREEFFT_CENTRED_MODES ? mode + negative_count : mode < 0 ? mode + window.count : mode;
}

static void resolve_windows(struct operator_model *model, int index, const int64_t *extents) {
  const treefft_array *const given = &model->description->arrays[index];
  struct grid_array *const array = &model->array[index];
  for (int axis = 0; axis < GRID_AXES; axis++) {
    const bool is_absent = given->absent_axes >> axis & 1 || (given->role == TREEFFT_SUM && axis != BATCH_AXIS);
    const size_t count = axis < BATCH_AXIS && axis < model->description->rank ? given->shape[axis] : 0;
    if (count && (is_absent || given->indices))
      REFUSE(model, "arrays[%d].shape[%d] is %zu; it must be 0, because the array %s", index, axis, count,
             is_absent ? "lacks that axis" : "is sparse");
    if (count > (size_t)extents[axis])
      REFUSE(model, "arrays[%d].shape[%d] is %zu; it must be at most %" PRId64, index, axis, count, extents[axis]);
    const bool has_range = model_get_axis_type(model, axis) == TREEFFT_AXIS_COMPLEX && !is_absent;
    array->window[axis] =
        window_make(count ? (int64_t)count : extents[axis], has_range ? given->range : TREEFFT_LEADING, extents[axis]);
    array->absent_axes |= (uint32_t)(is_absent && extents[axis] > 1) << axis;
  }
}

/* The narrower of the leading positions and the low modes that cover a sparse array along an axis. `divisor` is the
 * distance between its positions in an index. */
static struct window find_sparse_window(const treefft_array *array, int64_t divisor, int64_t extent, bool has_modes) {
  int64_t leading_count = 1, mode_count = 1;
  for (size_t e = 0; e < array->index_count; e++) {
    const int64_t position = array->indices[e] / divisor % extent;
    leading_count = maximum(leading_count, position + 1);
    mode_count = maximum(mode_count, minimum(2 * position + 1, 2 * (extent - position)));
  }
  return has_modes && mode_count < leading_count ? window_make(mode_count, TREEFFT_LOW_MODES, extent)
                                                 : window_make(leading_count, TREEFFT_LEADING, extent);
}

/* Returns -1 for a position outside a slice. */
static int64_t find_map_entry(const struct grid_array *array, const int64_t *extents, int64_t index) {
  int64_t entry = 0;
  for (int axis = BATCH_AXIS - 1; axis >= 0; index /= extents[axis--]) {
    const struct window window = array->window[axis];
    const int64_t stored =
        window_find_index(window_get_whole(window), index % extents[axis], extents[axis]) - window.origin;
    if (stored < 0 || stored >= window.count)
      return -1;
    entry += stored * array->stride[axis];
  }
  return entry;
}

static void build_map(struct operator_model *model, int index, const int64_t *extents) {
  const treefft_array *const given = &model->description->arrays[index];
  struct grid_array *const array = &model->array[index];
  int64_t entry_count = 1;
  for (int axis = model->description->rank - 1; axis >= 0; entry_count *= array->window[axis--].count)
    array->stride[axis] = entry_count;
  if (entry_count > MAX_MAP_ENTRIES)
    arena_fail(model->arena, TREEFFT_UNSUPPORTED,
               "arrays[%d].indices span a box of %" PRId64 " positions; the limit is 2^30", index, entry_count);
  int32_t *const constants = ARENA_NEW(model->arena, int32_t, model->constant_count + entry_count);
  int32_t *const map = constants + model->constant_count;
  array->sparse_count = 0;
  for (size_t e = 0; e < given->index_count; e++) {
    const int64_t entry = find_map_entry(array, extents, given->indices[e]);
    if (entry < 0)
      continue;
    if (map[entry])
      REFUSE(model, "arrays[%d].indices[%zu] is %" PRId64 ", which it has already", index, e, given->indices[e]);
    map[entry] = (int32_t)++array->sparse_count;
  }
  const int64_t bytes = entry_count * (int64_t)sizeof *map;
  for (const struct grid_array *other = model->array; other < array; other++)
    if (other->map.end_bytes == bytes &&
        memcmp((const char *)model->constants + other->map.offset_bytes, map, (size_t)bytes) == 0) {
      array->map = other->map;
      return;
    }
  array->map = (struct operator_argument){SOURCE_CONSTANTS, model->constant_count * (int64_t)sizeof *map, 0, bytes};
  if (model->constants)
    memcpy(constants, model->constants, (size_t)array->map.offset_bytes);
  model->constants = constants;
  model->constant_count += entry_count;
}

static void resolve_sparse(struct operator_model *model, int index, const int64_t *extents) {
  const treefft_array *const given = &model->description->arrays[index];
  struct grid_array *const array = &model->array[index];
  bool has_dense_member = given->range || given->overlap_add || given->absent_axes & ~TREEFFT_BATCH_AXIS;
  int64_t position_count = 1;
  for (int axis = 0; axis < BATCH_AXIS; axis++) {
    has_dense_member = has_dense_member || given->strides[axis];
    position_count *= extents[axis];
  }
  if (has_dense_member || given->role == TREEFFT_SUM)
    REFUSE(model,
           "arrays[%d] is sparse, so it cannot be a sum, lack a grid axis, or have strides, range or overlap_add",
           index);
  if (given->index_count > (size_t)position_count)
    REFUSE(model, "arrays[%d].index_count is %zu, but the grid has %" PRId64 " positions", index, given->index_count,
           position_count);
  for (size_t e = 0; e < given->index_count; e++)
    if (given->indices[e] < 0 || given->indices[e] >= position_count)
      REFUSE(model, "arrays[%d].indices[%zu] is %" PRId64 "; it must be in [0, %" PRId64 ")", index, e,
             given->indices[e], position_count);
  int64_t divisor = 1;
  for (int axis = model->description->rank - 1; axis >= 0; divisor *= extents[axis--])
    array->window[axis] =
        find_sparse_window(given, divisor, extents[axis], model_get_axis_type(model, axis) == TREEFFT_AXIS_COMPLEX);
  build_map(model, index, extents);
}

static int64_t get_stored_count(const struct grid_array *array, int axis) {
  return array->absent_axes >> axis & 1 ? 1 : array->window[axis].count;
}

/* The elements that a set of axes span, to which a default stride is equal. */
struct stride_span {
  int64_t distance; /* from the least element to the greatest, inclusive */
  int64_t period;   /* the greatest extent times |stride| */
};

/* Returns the stride, or its default if it is zero and has one. */
static int64_t add_stride(const struct operator_model *model, int index, struct stride_span *span, int64_t count,
                          int64_t stride, bool has_default) {
  if (stride <= -LAYOUT_LIMIT || stride >= LAYOUT_LIMIT)
    REFUSE(model, "arrays[%d] has the stride %" PRId64 "; its magnitude must be less than 2^48", index, stride);
  if (!stride && has_default)
    stride = maximum(span->distance, span->period);
  span->distance += multiply_saturating(count - 1, magnitude(stride));
  span->period = maximum(span->period, multiply_saturating(count, magnitude(stride)));
  if (span->distance >= LAYOUT_LIMIT / (2 * model->scalar_bytes))
    REFUSE(model, "arrays[%d] is too large: it spans 2^48 bytes or more", index);
  return count > 1 ? stride : 0;
}

static void resolve_strides(struct operator_model *model, int index) {
  const treefft_array *const given = &model->description->arrays[index];
  struct grid_array *const array = &model->array[index];
  bool is_packed = true;
  for (int axis = 0; axis < model->description->rank; axis++)
    is_packed = is_packed && !given->strides[axis];
  struct stride_span span = {maximum(array->sparse_count, 1), 1};
  for (int axis = TREEFFT_MAX_RANK - 1; axis >= 0 && !array->sparse_count; axis--)
    if (axis < model->description->rank)
      array->stride[axis] =
          add_stride(model, index, &span, get_stored_count(array, axis), given->strides[axis], is_packed);
  array->fold_stride = add_stride(model, index, &span, maximum(given->fold_count, 1), given->fold_stride, true);
  array->component_stride = add_stride(model, index, &span, array->component_count, given->component_stride, true);
  array->stride[BATCH_AXIS] =
      add_stride(model, index, &span, get_stored_count(array, BATCH_AXIS), given->batch_stride, true);
}

static void find_overlapping_frames(struct grid_array *array) {
  for (int frame = 0; frame < GRID_AXES; frame++)
    for (int i = 0; i < GRID_AXES && !array->hop; i++) {
      const int sample = get_axis_by_speed(i);
      const int64_t stride = array->stride[sample];
      const int64_t hop = stride && frame != sample ? array->stride[frame] / stride : 0;
      if (hop > 0 && hop < array->window[sample].count && hop * stride == array->stride[frame]) {
        array->hop = hop;
        array->frame_axis = frame;
        array->sample_axis = sample;
      }
    }
}

static void add_element_axis(const struct operator_model *model, int index, struct strided_array *elements,
                             int64_t count, int64_t stride) {
  if (count == 1)
    return;
  if (elements->rank == GRID_AXES)
    arena_fail(model->arena, TREEFFT_UNSUPPORTED,
               "arrays[%d] has more than %d axes, counting its batch, its components and its fold", index, GRID_AXES);
  elements->extents[elements->rank] = count;
  elements->strides[elements->rank++] = stride;
}

static void describe_elements(struct operator_model *model, int index) {
  struct grid_array *const array = &model->array[index];
  struct strided_array *const elements = &array->elements;
  elements->real = array->is_real;
  elements->scalar_bytes = (size_t)model->scalar_bytes;
  elements->element_bytes = elements->scalar_bytes * (array->is_real ? 1 : 2);
  add_element_axis(model, index, elements, maximum(array->sparse_count, 1), 1);
  for (int axis = array->sparse_count ? BATCH_AXIS : 0; axis < GRID_AXES; axis++) {
    int64_t count = get_stored_count(array, axis);
    if (array->hop && axis == array->sample_axis)
      count += (array->window[array->frame_axis].count - 1) * array->hop;
    add_element_axis(model, index, elements, array->hop && axis == array->frame_axis ? 1 : count, array->stride[axis]);
  }
  add_element_axis(model, index, elements, array->component_count, array->component_stride);
  add_element_axis(model, index, elements, maximum(model->description->arrays[index].fold_count, 1),
                   array->fold_stride);
  array_compute_span(elements);
  array->data.begin_bytes = elements->begin * (int64_t)elements->element_bytes;
  array->data.end_bytes = elements->end * (int64_t)elements->element_bytes;
}

/* The size of a lookup that no result depends on is unknown, because either extent of the real axis would fit it. */
static bool is_unused_lookup(const struct operator_model *model, int index) {
  for (const struct segment *segment = model->segment; segment < model->segment + model->segment_count; segment++)
    if (expression_find(segment->expression, EXPRESSION_READ, index))
      return false;
  return model->array[index].role == TREEFFT_LOOKUP;
}

void model_resolve_arrays(struct operator_model *model) {
  for (int index = 0; index < model->array_count; index++) {
    const treefft_array *const given = &model->description->arrays[index];
    struct grid_array *const array = &model->array[index];
    int64_t extents[GRID_AXES];
    get_extents(model, index, extents);
    resolve_windows(model, index, extents);
    if (given->indices)
      resolve_sparse(model, index, extents);
    resolve_strides(model, index);
    if (given->overlap_add)
      find_overlapping_frames(array);
    describe_elements(model, index);
    if (is_unused_lookup(model, index))
      array->elements = (struct strided_array){.end = 1, .element_bytes = array->elements.element_bytes};
    if ((array->role == TREEFFT_OUTPUT || array->role == TREEFFT_SUM) &&
        array_find_self_overlap(&array->elements) != OVERLAP_NONE)
      REFUSE(model, "arrays[%d] may overlap itself: its strides give two positions one element%s", index,
             given->overlap_add ? ", other than as frames along one axis" : ", and overlap_add is not set");
  }
}

/* The kernels take an empty array as one that is not sliced, and no predicate of its accesses holds. */
void model_slice_array(struct operator_model *model, int index, const struct window *windows) {
  struct grid_array *const array = &model->array[index];
  bool is_empty = !windows;
  if (windows)
    memcpy(array->window, windows, sizeof array->window);
  if (array->sparse_count) {
    int64_t extents[GRID_AXES];
    get_extents(model, index, extents);
    build_map(model, index, extents);
    is_empty = is_empty || !array->sparse_count;
    array->sparse_count = maximum(array->sparse_count, 1);
  }
  resolve_strides(model, index);
  array->elements = (struct strided_array){};
  describe_elements(model, index);
  if (is_empty)
    array->elements.count = array->elements.end = array->data.end_bytes = 0;
}

bool arrays_have_same_layout(const struct grid_array *a, const struct grid_array *b) {
  for (int axis = 0; axis < GRID_AXES; axis++)
    if (!windows_are_equal(a->window[axis], b->window[axis]) || a->stride[axis] != b->stride[axis])
      return false;
  return a->is_real == b->is_real && a->component_count == b->component_count &&
         a->component_stride == b->component_stride && !a->fold_stride && !b->fold_stride && !array_is_reduced(a) &&
         !array_is_reduced(b) && a->sparse_count == b->sparse_count && a->map.offset_bytes == b->map.offset_bytes;
}
