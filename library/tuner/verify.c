/* Compares a candidate's output with the default plan's, one chunk at a time. The relative L2 difference detects a loss
 * of accuracy, and the largest difference detects a few wrong elements in a large output. */
#include <math.h>

#include "library/runtime/resources/timing_lock.h"
#include "library/tuner/tuning_buffers.h"
#include "shared/support/error.h"
#include "shared/support/half.h"
#include "shared/support/integer_math.h"

constexpr int64_t SAMPLE_COUNT = 16;
constexpr int64_t SAMPLE_BYTES = 1 << 14;
/* The largest difference over the largest value may be this many times the limit on the L2 error. */
constexpr double MAX_DIFFERENCE_FACTOR = 4;

/* The relative L2 error that docs/clients.md allows a plan. */
static double get_error_limit(const treefft_problem *problem) {
  static const double limits[] = {
      [TREEFFT_SINGLE] = 1e-6, [TREEFFT_DOUBLE] = 2e-15, [TREEFFT_HALF] = 1e-3, [TREEFFT_BFLOAT16] = 8e-3};
  bool is_smooth_dft = problem->kind <= TREEFFT_C2C_INVERSE && problem->precision <= TREEFFT_DOUBLE &&
                       !problem->sample && !problem->window && !problem->power;
  for (int axis = 0; axis < problem->rank; axis++) {
    const size_t length = problem->shape[axis];
    is_smooth_dft =
        is_smooth_dft && problem->input.shape[axis] == length && problem->output.shape[axis] == length &&
        (!layout_is_transformed(problem, axis) || remove_small_factors((int64_t)length, MAX_SMOOTH_PRIME) == 1);
  }
  return limits[problem->precision] * (problem->power ? 2 : is_smooth_dft ? 0.5 : 1);
}

struct output_comparison {
  struct strided_array output;
  /* The nested axes that have gaps in or below them, outermost first. Within each stride, the offsets from
   * `inner_span` on are a gap. */
  int level_count;
  struct {
    int64_t stride, inner_span;
  } levels[TREEFFT_MAX_RANK + 1];
  double squared_difference, squared_norm, max_difference, max_value;
  bool has_modified_gap;
};

/* Stops at axes that interleave, whose gaps then count as elements. */
static void find_gap_levels(struct output_comparison *comparison) {
  const struct strided_array *const output = &comparison->output;
  int64_t span = output->end - output->begin, count = output->count;
  for (int64_t outer_stride = INT64_MAX; span > count;) {
    int64_t stride = 0, extent = 1;
    for (int axis = 0; axis < output->rank; axis++) {
      const int64_t axis_stride = magnitude(output->strides[axis]);
      if (output->extents[axis] > 1 && axis_stride > stride && axis_stride < outer_stride) {
        stride = axis_stride;
        extent = output->extents[axis];
      }
    }
    span -= (extent - 1) * stride;
    count /= extent;
    if (span > stride)
      return;
    comparison->levels[comparison->level_count++] = (typeof(*comparison->levels)){stride, span};
    outer_stride = stride;
  }
}

/* `offset` is in bytes from the output pointer. */
static bool is_gap(const struct output_comparison *comparison, int64_t offset) {
  const int64_t element_bytes = (int64_t)comparison->output.element_bytes;
  if (offset < comparison->output.begin * element_bytes || offset >= comparison->output.end * element_bytes)
    return true;
  offset -= comparison->output.begin * element_bytes;
  for (int level = 0; level < comparison->level_count; level++) {
    offset %= comparison->levels[level].stride * element_bytes;
    if (offset >= comparison->levels[level].inner_span * element_bytes)
      return true;
  }
  return false;
}

static double load_scalar(treefft_precision precision, const char *address) {
  if (precision == TREEFFT_SINGLE || precision == TREEFFT_DOUBLE)
    return precision == TREEFFT_SINGLE ? *(const float *)address : *(const double *)address;
  return precision == TREEFFT_HALF ? half_to_float(*(const uint16_t *)address)
                                   : bfloat16_to_float(*(const uint16_t *)address);
}

static void compare_chunk(const struct tuning_buffers *buffers, int64_t first_byte, int64_t bytes,
                          struct output_comparison *comparison) {
  const struct tuning_array *const array = &buffers->arrays[TUNING_OUTPUT];
  const treefft_problem *const problem = buffers->problem;
  for (int64_t byte = 0; byte < bytes; byte += (int64_t)comparison->output.scalar_bytes) {
    const double actual = load_scalar(problem->precision, (const char *)buffers->host_buffers[0] + byte);
    const double expected = load_scalar(problem->precision, (const char *)buffers->host_buffers[1] + byte);
    const int64_t position = first_byte + byte, part_bytes = (int64_t)array->part_bytes;
    if (is_gap(comparison, array->first_byte + (position < part_bytes ? position : position - part_bytes))) {
      /* In place, a plan may leave intermediate results where there was input and is no output. */
      comparison->has_modified_gap |= !problem->in_place && actual != expected;
      continue;
    }
    const double difference = fabs(actual - expected);
    comparison->squared_difference += difference * difference;
    comparison->squared_norm += expected * expected;
    comparison->max_difference = difference > comparison->max_difference ? difference : comparison->max_difference;
    comparison->max_value = fabs(expected) > comparison->max_value ? fabs(expected) : comparison->max_value;
  }
}

static treefft_status download_chunk(const struct tuning_buffers *buffers, int64_t first_byte, int64_t bytes) {
  treefft_status status = TREEFFT_SUCCESS;
  timing_lock_acquire_shared();
  for (int i = 0; i < 2 && status == TREEFFT_SUCCESS; i++)
    status = buffers->device->backend->copy(buffers->device, buffers->host_buffers[i],
                                            buffers->arrays[TUNING_OUTPUT + i].memory + first_byte, (size_t)bytes);
  timing_lock_release();
  return status;
}

treefft_status tuning_buffers_verify(const struct tuning_buffers *buffers, bool is_exhaustive, bool *is_correct) {
  const struct tuning_array *const array = &buffers->arrays[TUNING_OUTPUT];
  const int64_t total_bytes = (int64_t)array->part_bytes * array->part_count;
  const int64_t chunk_bytes = is_exhaustive ? TUNING_HOST_BUFFER_BYTES : SAMPLE_BYTES;
  const int64_t step_bytes =
      is_exhaustive ? chunk_bytes : maximum(chunk_bytes, (total_bytes - chunk_bytes) / (SAMPLE_COUNT - 1) / 16 * 16);
  struct output_comparison comparison = {.output = layout_get_array(buffers->problem, ARRAY_OUTPUT)};
  find_gap_levels(&comparison);
  for (int64_t first_byte = 0; first_byte < total_bytes; first_byte += step_bytes) {
    const int64_t bytes = minimum(chunk_bytes, total_bytes - first_byte);
    TRY(download_chunk(buffers, first_byte, bytes));
    compare_chunk(buffers, first_byte, bytes, &comparison);
  }
  /* The rounding errors of two plans are independent, so their squares add. */
  const double limit = get_error_limit(buffers->problem);
  *is_correct = !comparison.has_modified_gap && isfinite(comparison.squared_difference) &&
                comparison.squared_difference <= 2 * limit * limit * comparison.squared_norm &&
                comparison.max_difference <= MAX_DIFFERENCE_FACTOR * limit * comparison.max_value;
  return TREEFFT_SUCCESS;
}
