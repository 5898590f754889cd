/* Generates random shapes and layouts from a seed. */
#include "clients/accuracy/random_layout.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "clients/common/array_layout.h"
#include "clients/common/reference/reference.h"
#include "clients/common/status.h"
#include "shared/layout/layout.h"

static double rng_draw_unit(struct rng *rng) { return random_unit(rng->seed, rng->draw_count++); }

int64_t rng_draw_below(struct rng *rng, int64_t bound) { return (int64_t)(rng_draw_unit(rng) * (double)bound); }

bool rng_draw_bool(struct rng *rng, double probability) { return rng_draw_unit(rng) < probability; }

int64_t rng_draw_log_uniform(struct rng *rng, int64_t min_value, int64_t max_value) {
  min_value = MAX(MIN(min_value, max_value), 1);
  return MIN((int64_t)((double)min_value * pow((double)(max_value + 1) / (double)min_value, rng_draw_unit(rng))),
             max_value);
}

static bool is_prime(size_t length) {
  for (size_t factor = 2; factor * factor <= length; factor++)
    if (length % factor == 0)
      return false;
  return true;
}

/* Returns 1, or the largest power of two, smooth number, prime or integer that is at most `length`. */
static size_t draw_length(struct rng *rng, size_t length) {
  const int64_t percent = rng_draw_below(rng, 100);
  if (percent < 5)
    return 1;
  if (percent < 25)
    return (size_t)1 << (63 - __builtin_clzll(length));
  while (length > 1 && (percent < 60 ? !length_is_smooth(length) : percent < 75 && !is_prime(length)))
    length--;
  return length;
}

void draw_shape(struct rng *rng, int64_t elements, treefft_problem *problem) {
  /* Each axis gets a random fraction of log(elements). What it does not use goes to the later axes. */
  double log_weights[ARRAY_MAX_RANK] = {rng_draw_bool(rng, 0.65) ? 0.5 * rng_draw_unit(rng) : 0};
  double total = log_weights[0];
  for (int axis = 1; axis <= problem->rank; axis++) {
    log_weights[axis] = 0.1 + rng_draw_unit(rng);
    total += log_weights[axis];
  }
  for (int axis = 0; axis <= problem->rank; axis++) {
    const double weight = axis == problem->rank ? 1 : log_weights[axis] / total;
    const size_t max_value = (size_t)MAX(MIN(llround(pow((double)elements, weight)), elements), 1);
    const size_t length = axis ? draw_length(rng, max_value) : max_value;
    *(axis ? &problem->shape[axis - 1] : &problem->batch) = length;
    elements /= (int64_t)length;
    total -= log_weights[axis];
  }
}

/* In such a problem, each real row and its complex row occupy the same memory. */
static bool is_real_in_place(const treefft_problem *problem) {
  return problem->in_place && (problem->kind == TREEFFT_R2C || problem->kind == TREEFFT_C2R);
}

bool output_supports_feature(const treefft_problem *problem, unsigned feature) {
  const unsigned row_splitting = FEATURE_STRIDED | FEATURE_BATCH_INNERMOST;
  return !(feature & FEATURE_OVERLAPPING) && !(is_real_in_place(problem) && (feature & row_splitting));
}

static void move_axis_last(int *order, int count, int axis) {
  int kept = 0;
  for (int i = 0; i < count; i++)
    if (order[i] != axis)
      order[kept++] = order[i];
  order[count - 1] = axis;
}

/* Assigns strides by nesting the axes. `unit_stride_axis` must get stride 1, unless it is -1. */
static void nest_axes(struct rng *rng, unsigned features, int unit_stride_axis, struct strided_array *array) {
  int order[ARRAY_MAX_RANK] = {0}; /* slowest first */
  for (int axis = 0; axis < array->rank; axis++) {
    const int64_t position = features & FEATURE_PERMUTED ? rng_draw_below(rng, axis + 1) : axis;
    order[axis] = order[position];
    order[position] = axis;
  }
  if (features & FEATURE_BATCH_INNERMOST)
    move_axis_last(order, array->rank, 0);
  if (unit_stride_axis >= 0)
    move_axis_last(order, array->rank, unit_stride_axis);
  int64_t stride = features & FEATURE_STRIDED && unit_stride_axis < 0 ? 2 + rng_draw_below(rng, 2) : 1;
  for (int i = array->rank - 1; i >= 0; i--) {
    array->strides[order[i]] = stride;
    stride = stride * array->extents[order[i]] + (features & FEATURE_PADDED ? 1 + rng_draw_below(rng, 4) : 0);
  }
}

/* Shortens the largest stride, like the hop of a short-time transform, or occasionally sets it to zero. */
static void make_overlapping(struct rng *rng, struct strided_array *array) {
  int longest = 0;
  for (int axis = 1; axis < array->rank; axis++)
    if (array->extents[axis] > 1 && (array->extents[longest] == 1 || array->strides[axis] > array->strides[longest]))
      longest = axis;
  const bool may_be_zero = longest > 0 && array->rank > 2;
  array->strides[longest] =
      may_be_zero && rng_draw_bool(rng, 0.15) ? 0 : 1 + rng_draw_below(rng, array->strides[longest] - 1);
}

static void draw_layout(struct rng *rng, unsigned features, const treefft_problem *packed, enum array_role role,
                        treefft_layout *layout) {
  if (!features)
    return;
  struct strided_array array = layout_get_array(packed, role);
  const int unit_stride_axis = is_real_in_place(packed) ? layout_get_last_axis(packed) + 1 : -1;
  nest_axes(rng, features, unit_stride_axis, &array);
  if (features & FEATURE_OVERLAPPING)
    make_overlapping(rng, &array);
  layout->offset = features & FEATURE_OFFSET ? 1 + rng_draw_below(rng, 20) : 0;
  const int64_t reversed_axis = rng_draw_below(rng, array.rank);
  for (int axis = 0; axis < array.rank && features & FEATURE_NEGATIVE; axis++)
    if (axis != unit_stride_axis && (axis == reversed_axis || rng_draw_bool(rng, 0.4))) {
      layout->offset += (array.extents[axis] - 1) * array.strides[axis];
      array.strides[axis] *= -1;
    }
  layout->batch_stride = array.strides[0];
  memcpy(layout->strides, array.strides + 1, sizeof layout->strides);
}

/* A padded or cropped operand gets the strides of the full array. */
static void draw_in_place(struct rng *rng, unsigned features, treefft_problem *packed, treefft_problem *problem) {
  for (int axis = 0; axis < problem->rank; axis++) {
    packed->input.shape[axis] = (size_t)layout_get_full_extent(packed, ARRAY_INPUT, axis);
    packed->output.shape[axis] = (size_t)layout_get_result_extent(packed, axis);
  }
  const bool from_input = problem->kind == TREEFFT_C2R;
  treefft_layout *complex = from_input ? &problem->input : &problem->output;
  treefft_layout *other = from_input ? &problem->output : &problem->input;
  draw_layout(rng, features, packed, from_input ? ARRAY_INPUT : ARRAY_OUTPUT, complex);
  const int64_t factor = is_real_in_place(problem) ? 2 : 1;
  other->offset = factor * complex->offset;
  other->batch_stride = factor * complex->batch_stride;
  for (int axis = 0; axis < problem->rank; axis++)
    other->strides[axis] = (axis == layout_get_last_axis(packed) ? 1 : factor) * complex->strides[axis];
}

treefft_status draw_layouts(struct rng *rng, unsigned input_features, unsigned output_features,
                            treefft_problem *problem) {
  treefft_problem packed = *problem;
  TRY(layout_resolve(&packed));
  output_features &= ~(unsigned)FEATURE_OVERLAPPING;
  if (problem->in_place) {
    draw_in_place(rng, output_features, &packed, problem);
  } else {
    draw_layout(rng, input_features, &packed, ARRAY_INPUT, &problem->input);
    draw_layout(rng, output_features, &packed, ARRAY_OUTPUT, &problem->output);
  }
  if (layout_is_convolution(problem->kind))
    draw_layout(rng, input_features & ~(unsigned)FEATURE_OVERLAPPING, &packed, ARRAY_FILTER, &problem->filter);
  return TREEFFT_SUCCESS;
}
