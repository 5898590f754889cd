/* Puts a problem in canonical form: defaults become explicit, and shorthand members are folded into the basic ones, so
 * that later code sees one representation of each problem. */
#include <inttypes.h>
#include <math.h>

#include "shared/layout/layout.h"
#include "shared/support/error.h"
#include "shared/support/integer_math.h"

static treefft_status resolve_axes(treefft_problem *problem) {
  if (problem->rank < 1 || problem->rank > TREEFFT_MAX_RANK)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "rank is %d; it must be between 1 and %d", problem->rank, TREEFFT_MAX_RANK);
  if (problem->axes >> problem->rank)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "axes is 0x%x; with rank %d, it must be at most 0x%x", problem->axes,
                problem->rank, (1U << problem->rank) - 1);
  if (!problem->axes)
    problem->axes = (1U << problem->rank) - 1;
  return TREEFFT_SUCCESS;
}

/* An empty problem is validated with 1 in place of each zero. */
static void resolve_batch(treefft_problem *problem) {
  bool is_empty = !problem->batch;
  for (int axis = 0; problem->explicit_batch && axis < problem->rank; axis++)
    if (!problem->shape[axis] && !layout_is_transformed(problem, axis)) {
      problem->shape[axis] = 1;
      is_empty = true;
    }
  if (is_empty)
    problem->batch = 1;
  problem->explicit_batch = problem->explicit_batch && is_empty;
}

static treefft_status check_element_count(const treefft_problem *problem) {
  size_t count = problem->batch;
  for (int axis = 0; axis < problem->rank; axis++) {
    if (!problem->shape[axis])
      return FAIL(TREEFFT_INVALID_ARGUMENT, "shape[%d] is 0; it must be at least 1", axis);
    if (__builtin_mul_overflow(count, problem->shape[axis], &count) || count >= (size_t)LAYOUT_LIMIT)
      return FAIL(TREEFFT_INVALID_ARGUMENT,
                  "the problem is too large: with batch %zu, shape[%d] = %zu brings it to 2^48 elements or more",
                  problem->batch, axis, problem->shape[axis]);
  }
  return TREEFFT_SUCCESS;
}

static treefft_status resolve_extent(size_t *extent, size_t full_extent, enum array_role role, int axis) {
  if (*extent > full_extent)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "%s.shape[%d] is %zu; it must be at most %zu", layout_get_role_name(role),
                axis, *extent, full_extent);
  if (!*extent)
    *extent = full_extent;
  return TREEFFT_SUCCESS;
}

static treefft_status check_start(const treefft_problem *problem, int axis, size_t result_extent) {
  if (problem->start[axis] >= result_extent)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "start[%d] is %zu; it must be less than the result's extent, %zu", axis,
                problem->start[axis], result_extent);
  return TREEFFT_SUCCESS;
}

static void subtract_from_start(treefft_problem *problem, int axis, size_t distance) {
  problem->start[axis] = (problem->start[axis] + problem->shape[axis] - distance) % problem->shape[axis];
}

/* A linear convolution is a circular one that is padded so that it cannot wrap. Negative lags are at its end. */
static treefft_status fold_linear_axis(treefft_problem *problem, int axis) {
  const size_t length = problem->shape[axis];
  if (!problem->filter.shape[axis])
    problem->filter.shape[axis] = length;
  const size_t tap_count = problem->filter.shape[axis];
  const size_t result_extent = length + tap_count - 1;
  const bool is_halved = problem->kind == TREEFFT_CONVOLVE_REAL && axis == layout_get_last_axis(problem);
  const size_t padded_length =
      tap_count < (size_t)LAYOUT_LIMIT ? find_fast_length(result_extent + (is_halved ? result_extent % 2 : 0)) : 0;
  if (!padded_length)
    return FAIL(TREEFFT_INVALID_ARGUMENT,
                "the linear convolution is too large: shape[%d] is %zu and filter.shape[%d] is %zu", axis, length, axis,
                tap_count);
  TRY(check_start(problem, axis, result_extent));
  TRY(resolve_extent(&problem->input.shape[axis], length, ARRAY_INPUT, axis));
  TRY(resolve_extent(&problem->output.shape[axis], result_extent - problem->start[axis], ARRAY_OUTPUT, axis));
  problem->shape[axis] = padded_length;
  if (problem->correlate)
    subtract_from_start(problem, axis, tap_count - 1);
  return TREEFFT_SUCCESS;
}

static treefft_status fold_linear(treefft_problem *problem) {
  for (int axis = 0; axis < problem->rank; axis++)
    if (layout_is_transformed(problem, axis))
      TRY(fold_linear_axis(problem, axis));
  problem->linear = false;
  return check_element_count(problem);
}

static treefft_status resolve_shape(const treefft_problem *problem, enum array_role role, treefft_layout *layout) {
  for (int axis = 0; axis < problem->rank; axis++) {
    const size_t full_extent = (size_t)layout_get_full_extent(problem, role, axis);
    TRY(resolve_extent(&layout->shape[axis], full_extent, role, axis));
    const bool is_spectrum = role == ARRAY_FILTER && problem->filter_form != TREEFFT_FILTER_DATA;
    if (layout->shape[axis] != full_extent && (is_spectrum || !layout_is_transformed(problem, axis)))
      return FAIL(TREEFFT_INVALID_ARGUMENT, "%s.shape[%d] is %zu; it must be 0 or %zu, because %s",
                  layout_get_role_name(role), axis, layout->shape[axis], full_extent,
                  is_spectrum ? "the filter is a spectrum" : "the axis is not transformed");
  }
  return TREEFFT_SUCCESS;
}

/* In place, the real array of a real transform is padded to the size of the spectrum. */
static int64_t get_padded_extent(const treefft_problem *problem, enum array_role role, int axis) {
  const bool is_padded = problem->in_place && axis == layout_get_last_axis(problem) &&
                         problem->kind == (role == ARRAY_INPUT ? TREEFFT_R2C : TREEFFT_C2R);
  return (int64_t)(is_padded ? 2 * (problem->shape[axis] / 2 + 1) : layout_get(problem, role)->shape[axis]);
}

static bool has_strides(const treefft_layout *layout, int rank, uint32_t axes) {
  for (int axis = 0; axis < rank; axis++)
    if (axes >> axis & 1 && layout->strides[axis])
      return true;
  return false;
}

static void resolve_strides(const treefft_problem *problem, enum array_role role, treefft_layout *layout) {
  const bool is_shared = layout_is_shared(problem, role);
  const bool is_packed = !layout->explicit_strides && !has_strides(layout, problem->rank, UINT32_MAX);
  /* A shared filter's strides on the looped axes are ignored, and become 0. If its other strides are all 0 they become
   * 1 instead, or a second resolution would read the layout as packed. */
  const int64_t ignored_stride = !is_packed && !has_strides(layout, problem->rank, problem->axes);
  int64_t item_span = 1;
  for (int axis = problem->rank - 1; axis >= 0; axis--) {
    if (is_shared && !layout_is_transformed(problem, axis))
      layout->strides[axis] = ignored_stride;
    else if (is_packed)
      layout->strides[axis] = item_span;
    item_span = maximum(item_span,
                        multiply_saturating(get_padded_extent(problem, role, axis), magnitude(layout->strides[axis])));
  }
  const bool is_batch_broadcast = layout->explicit_strides && !is_shared && !layout->batch_stride && problem->batch > 1;
  if (is_shared || is_batch_broadcast)
    layout->batch_stride = 0;
  else if (!layout->batch_stride) /* A clamped stride is either unused, or fails the check of the span. */
    layout->batch_stride = minimum(item_span, LAYOUT_LIMIT - 1);
  layout->explicit_strides = is_batch_broadcast || !has_strides(layout, problem->rank, UINT32_MAX);
}

static bool exceeds_limit(int64_t value) { return value <= -LAYOUT_LIMIT || value >= LAYOUT_LIMIT; }

#define EXCEEDS_LIMIT " is %" PRId64 ", which is too large; its magnitude must be less than 2^48"

static treefft_status resolve_layout(const treefft_problem *problem, enum array_role role, treefft_layout *layout) {
  const char *const name = layout_get_role_name(role);
  for (int axis = 0; axis < problem->rank; axis++)
    if (exceeds_limit(layout->strides[axis]))
      return FAIL(TREEFFT_INVALID_ARGUMENT, "%s.strides[%d]" EXCEEDS_LIMIT, name, axis, layout->strides[axis]);
  if (exceeds_limit(layout->batch_stride))
    return FAIL(TREEFFT_INVALID_ARGUMENT, "%s.batch_stride" EXCEEDS_LIMIT, name, layout->batch_stride);
  if (exceeds_limit(layout->offset))
    return FAIL(TREEFFT_INVALID_ARGUMENT, "%s.offset" EXCEEDS_LIMIT, name, layout->offset);
  TRY(resolve_shape(problem, role, layout));
  resolve_strides(problem, role, layout);
  layout->callback = layout->callback || layout_has_compiled_callback(layout);

  const struct strided_array array = layout_get_array(problem, role);
  const int64_t span_bytes = (maximum(array.end, 0) - minimum(array.begin, 0)) * (int64_t)array.element_bytes;
  if (span_bytes >= LAYOUT_LIMIT)
    return FAIL(TREEFFT_INVALID_ARGUMENT,
                "the %s is too large: with its offset it spans at least %" PRId64 " bytes, and the limit is 2^48", name,
                span_bytes);
  return TREEFFT_SUCCESS;
}

static treefft_status resolve_start(treefft_problem *problem) {
  for (int axis = 0; axis < problem->rank; axis++) {
    const bool is_transformed = layout_is_transformed(problem, axis);
    if (problem->start[axis] && !is_transformed)
      return FAIL(TREEFFT_INVALID_ARGUMENT, "start[%d] is %zu; it must be 0, because the axis is not transformed", axis,
                  problem->start[axis]);
    TRY(check_start(problem, axis, (size_t)layout_get_result_extent(problem, axis)));
    const bool is_halved = problem->kind == TREEFFT_R2C && axis == layout_get_last_axis(problem);
    if (problem->centred && is_transformed && !is_halved)
      subtract_from_start(problem, axis, problem->output.shape[axis] / 2);
  }
  problem->centred = false;
  return TREEFFT_SUCCESS;
}

/* For a cosine or sine transform, this is the length of the equivalent DFT of symmetric data. */
static double get_logical_length(const treefft_problem *problem, int axis) {
  const double length = (double)problem->shape[axis];
  if (problem->kind != TREEFFT_R2R)
    return length;
  return 2 * (length - (problem->types[axis] == TREEFFT_DCT1) + (problem->types[axis] == TREEFFT_DST1));
}

double layout_get_logical_size(const treefft_problem *problem) {
  double size = 1;
  for (int axis = 0; axis < problem->rank; axis++)
    size *= layout_is_transformed(problem, axis) ? get_logical_length(problem, axis) : 1;
  return size;
}

double layout_get_scale(const treefft_problem *problem) {
  return problem->norm == TREEFFT_NORM_ORTHO ? problem->scale / sqrt(layout_get_logical_size(problem)) : problem->scale;
}

static treefft_status resolve_scale(treefft_problem *problem) {
  const bool is_inverse = problem->kind == TREEFFT_C2C_INVERSE || problem->kind == TREEFFT_C2R;
  if (problem->scale == 0)
    problem->scale = 1;
  if (problem->norm == (is_inverse ? TREEFFT_NORM_BACKWARD : TREEFFT_NORM_FORWARD))
    problem->scale /= layout_get_logical_size(problem);
  const double scale = layout_get_scale(problem);
  if (scale == 0)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "scale underflows to zero when norm %d is applied", (int)problem->norm);
  if (problem->kind != TREEFFT_R2R || problem->norm != TREEFFT_NORM_ORTHO) {
    problem->scale = scale;
    problem->norm = TREEFFT_NORM_NONE;
  }
  return TREEFFT_SUCCESS;
}

treefft_status layout_resolve(treefft_problem *problem) {
  TRY(resolve_axes(problem));
  resolve_batch(problem);
  TRY(check_element_count(problem));
  TRY(check_problem_members(problem));
  if (problem->linear)
    TRY(fold_linear(problem));
  TRY(resolve_layout(problem, ARRAY_INPUT, &problem->input));
  TRY(resolve_layout(problem, ARRAY_OUTPUT, &problem->output));
  if (layout_is_convolution(problem->kind))
    TRY(resolve_layout(problem, ARRAY_FILTER, &problem->filter));
  TRY(resolve_start(problem));
  if (problem->explicit_batch)
    problem->batch = 0;
  return resolve_scale(problem);
}
