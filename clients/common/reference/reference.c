/* Computes every Fourier transform through one forward complex transform of the whole array:
 *
 *   inverse(x) = swap(forward(swap(x))), where swap exchanges real and imaginary parts;
 *   r2c(x) = the first half of forward(x);
 *   c2r(x) = real(inverse(w x)), with w = 1 at DC and Nyquist, 2 between them, and 0 on the half that is not stored.
 *
 * The last is NumPy's answer whether or not the spectrum is Hermitian. A convolution is a direct sum where
 * that is short, and otherwise inverse(forward(x) forward(filter)) / n. */
#include "clients/common/reference/reference.h"

#include <math.h>

#include "clients/common/reference/convolution.h"
#include "clients/common/status.h"
#include "shared/layout/layout.h"
#include "shared/support/parallel.h"

struct load_context {
  struct host_array from, to;
  const struct host_array *window; /* or null */
  long double scale;
  bool is_half_spectrum; /* `from` is half of a spectrum */
};

static void load_range(void *context, int64_t begin, int64_t end) {
  const struct load_context task = *(const struct load_context *)context;
  const struct array_layout *source = &task.from.layout;
  const struct array_layout *target = &task.to.layout;
  for (struct element_cursor from = cursor_create(source, begin), to = cursor_create(target, begin); from.index < end;
       cursor_advance(source, &from), cursor_advance(target, &to)) {
    const int64_t last = from.coordinates[source->last_axis];
    long double weight = task.is_half_spectrum && !array_stores_conjugate(target, last) ? 2 * task.scale : task.scale;
    if (task.window)
      weight *= host_array_get(task.window, task.window->layout.origin + last);
    for (int part = 0; part < target->parts; part++)
      host_array_set(
          &task.to, to.position + part * target->part_stride,
          part < source->parts ? weight * host_array_get(&task.from, from.position + part * source->part_stride) : 0);
  }
}

/* Copies the input, scaled and windowed, to the start of each axis of a zero-filled array. */
static void load_padded(const struct extended_array *extended, bool swapped, struct load_context task, int threads) {
  task.to = host_array_crop(extended_array_get_view(extended, swapped), task.from.layout.extents);
  if (task.to.layout.count < extended->array.layout.count)
    extended_array_clear(extended, threads);
  parallel_for_ranges(task.from.layout.count, threads, load_range, &task);
}

/* Returns the norm of the convolution if no terms cancelled. Its rounding errors are proportional to that norm. */
static double get_convolution_norm(const treefft_problem *problem, const struct host_array *data,
                                   const struct host_array *filter, int threads) {
  const struct array_layout *layout = &filter->layout;
  double terms = (double)layout->count;
  for (int axis = 0; problem->filter_form == TREEFFT_FILTER_DATA && axis < layout->rank; axis++)
    terms /= layout->axes >> axis & 1 ? (double)layout->extents[axis] : 1;
  return host_array_get_norm(data, threads) * host_array_get_norm(filter, threads) / sqrt(terms);
}

/* Reads `reference->data`, and sets `reference->result`, with negative lags at the end of each axis. */
static treefft_status compute_convolution(struct reference *reference, const treefft_problem *problem,
                                          const struct problem_definition *definition,
                                          const struct reference_operands *operands, int threads) {
  const struct host_array data = host_array_crop(reference->data.array, operands->input.layout.extents);
  const struct host_array *filter = &operands->filter;
  const bool spectrum = problem->filter_form != TREEFFT_FILTER_DATA;
  reference->min_norm = get_convolution_norm(problem, &data, filter, threads);
  if (!spectrum && !reference->transforms_only && convolution_is_short(&data.layout, &filter->layout)) {
    TRY(extended_array_reshape(&reference->filter, &data.layout, definition->lengths, problem->precision, nullptr));
    extended_array_clear(&reference->filter, threads);
    reference->result = reference->filter.array;
    convolution_sum(&reference->result, &data, filter, problem->correlate);
    return TREEFFT_SUCCESS;
  }
  TRY(extended_array_reshape(&reference->filter, &filter->layout, definition->lengths, problem->precision, nullptr));
  load_padded(&reference->filter, false,
              (struct load_context){.from = *filter,
                                    .scale = 1 / (long double)definition->points,
                                    .is_half_spectrum = spectrum && definition->real_result},
              threads);
  if (!spectrum)
    TRY(extended_array_transform(&reference->filter, threads));
  TRY(extended_array_transform(&reference->data, threads));
  reference->result = extended_array_get_view(&reference->data, true);
  convolution_multiply(&reference->result, &reference->data.array, &reference->filter.array, problem->correlate,
                       threads);
  return extended_array_transform(&reference->data, threads);
}

static void compute_power_range(void *context, int64_t begin, int64_t end) {
  const struct host_array array = *(const struct host_array *)context;
  for (struct element_cursor cursor = cursor_create(&array.layout, begin); cursor.index < end;
       cursor_advance(&array.layout, &cursor)) {
    long double power = 0;
    for (int part = 0; part < array.layout.parts; part++) {
      const long double value = host_array_get(&array, cursor.position + part * array.layout.part_stride);
      power += value * value;
    }
    host_array_set(&array, cursor.position, power);
  }
}

struct crop_context {
  const struct problem_definition *definition;
  struct host_array from, to;
};

static void crop_range(void *context, int64_t begin, int64_t end) {
  const struct crop_context task = *(const struct crop_context *)context;
  const struct problem_definition *definition = task.definition;
  const struct array_layout *source = &task.from.layout;
  const struct array_layout *target = &task.to.layout;
  for (struct element_cursor cursor = cursor_create(target, begin); cursor.index < end;
       cursor_advance(target, &cursor)) {
    int64_t position = source->origin;
    for (int axis = 0; axis < target->rank; axis++) {
      int64_t coordinate = cursor.coordinates[axis];
      if (target->axes >> axis & 1) {
        coordinate =
            (definition->starts[axis] + coordinate) % definition->extents[axis] - definition->negative_lags[axis];
        coordinate += coordinate < 0 ? definition->lengths[axis] : 0;
      }
      position += coordinate * source->strides[axis];
    }
    for (int part = 0; part < target->parts; part++)
      host_array_set(&task.to, cursor.position + part,
                     host_array_get(&task.from, position + part * source->part_stride));
  }
}

/* Replaces the full result by the range that the output keeps. */
static treefft_status crop_output(struct reference *reference, const struct problem_definition *definition,
                                  int threads) {
  struct array_layout layout = reference->result.layout;
  for (int axis = 0; axis < layout.rank; axis++)
    layout.extents[axis] = layout.axes >> axis & 1 ? definition->output_extents[axis] : layout.extents[axis];
  layout = array_get_packed(layout);
  TRY(buffer_reserve_host(&reference->cropped_result, layout.bytes));
  struct crop_context task = {definition, reference->result, {layout, reference->cropped_result.data}};
  parallel_for_ranges(layout.count, threads, crop_range, &task);
  reference->min_norm = fmax(reference->min_norm, host_array_get_norm(&reference->result, threads));
  reference->result = task.to;
  return TREEFFT_SUCCESS;
}

/* Multiplies the selected boundary hyperplanes of each axis of a real array by `weight`. */
static void scale_boundaries(const struct host_array *data, const enum boundary *boundaries, long double weight) {
  for (int axis = 0; axis < data->layout.rank; axis++)
    for (enum boundary boundary = BOUNDARY_FIRST; boundary <= BOUNDARY_LAST; boundary++) {
      if (!(boundaries[axis] & boundary))
        continue;
      struct array_layout plane = data->layout;
      plane.origin += boundary == BOUNDARY_LAST ? (plane.extents[axis] - 1) * plane.strides[axis] : 0;
      plane.count /= plane.extents[axis];
      plane.extents[axis] = 1;
      FOR_EACH_ELEMENT(cursor, &plane) {
        host_array_set(data, cursor.position, weight * host_array_get(data, cursor.position));
      }
    }
}

static treefft_status compute_full_result(struct reference *reference, const treefft_problem *problem,
                                          const struct problem_definition *definition,
                                          const struct reference_operands *operands, int threads) {
  const bool inverse = problem->kind == TREEFFT_C2C_INVERSE || problem->kind == TREEFFT_C2R;
  TRY(extended_array_reshape(&reference->data, &operands->input.layout, definition->lengths, problem->precision,
                             problem->kind == TREEFFT_R2R ? problem->types : nullptr));
  load_padded(&reference->data, inverse,
              (struct load_context){.from = operands->input,
                                    .window = problem->window ? &operands->window : nullptr,
                                    .scale = definition->scale,
                                    .is_half_spectrum = problem->kind == TREEFFT_C2R},
              threads);
  reference->min_norm = 0;
  if (layout_is_convolution(problem->kind))
    return compute_convolution(reference, problem, definition, operands, threads);
  reference->result = host_array_crop(extended_array_get_view(&reference->data, inverse), definition->extents);
  scale_boundaries(&reference->data.array, definition->weighted_inputs, sqrtl(2));
  TRY(extended_array_transform(&reference->data, threads));
  scale_boundaries(&reference->data.array, definition->weighted_outputs, 1 / sqrtl(2));
  return TREEFFT_SUCCESS;
}

treefft_status reference_evaluate(struct reference *reference, const treefft_problem *problem,
                                  const struct reference_operands *operands, int threads) {
  struct problem_definition definition;
  define_problem(problem, &definition);
  TRY(compute_full_result(reference, problem, &definition, operands, threads));
  struct host_array *result = &reference->result;
  result->layout.parts = definition.real_result ? 1 : 2;
  if (problem->power) {
    /* The norm of the powers is least when all values have equal magnitude. */
    reference->min_norm *= reference->min_norm / sqrt((double)result->layout.count);
    parallel_for_ranges(result->layout.count, threads, compute_power_range, result);
    result->layout.parts = 1;
  }
  if (!definition.keeps_full_result)
    return crop_output(reference, &definition, threads);
  *result = host_array_crop(*result, definition.extents);
  return TREEFFT_SUCCESS;
}

treefft_status reference_compute(struct reference *reference, const treefft_problem *problem,
                                 const struct host_array *input, int threads) {
  return reference_evaluate(reference, problem, &(struct reference_operands){.input = *input}, threads);
}

void reference_free(struct reference *reference) {
  extended_array_free(&reference->data);
  extended_array_free(&reference->filter);
  buffer_free(&reference->cropped_result);
}

struct accuracy reference_compare(const struct reference *reference, const struct host_array *output, int threads) {
  return host_array_compare_with_norm(output, &reference->result, reference->min_norm, threads);
}

double get_error_tolerance(const treefft_problem *problem) {
  /* The 16-bit tolerances are about twice the largest error of rounding one value. */
  static const double limits[] = {
      [TREEFFT_SINGLE] = 1e-6, [TREEFFT_DOUBLE] = 2e-15, [TREEFFT_HALF] = 1e-3, [TREEFFT_BFLOAT16] = 8e-3};
  bool plain = (problem->kind == TREEFFT_C2C_FORWARD || problem->kind == TREEFFT_C2C_INVERSE) &&
               problem->precision <= TREEFFT_DOUBLE && !has_steps(problem);
  for (int axis = 0; axis < problem->rank; axis++)
    plain = plain && (!(problem->axes >> axis & 1) || length_is_smooth(problem->shape[axis]));
  return limits[problem->precision] * (problem->power ? 2 : 1) / (plain ? 2 : 1);
}

treefft_status check_accuracy(struct accuracy accuracy, double limit) {
  limit += accuracy.rounding;
  return accuracy.error <= limit ? TREEFFT_SUCCESS
                                 : FAIL_CHECK("relative L2 error %.3g, limit %.3g", accuracy.error, limit);
}
