/* Verifies the outputs in the fixture: against the host reference, against the baseline, and by a round trip. */
#include <math.h>
#include <sys/param.h>

#include "clients/bench/fixture.h"
#include "clients/common/status.h"
#include "shared/support/parallel.h"

/* The number of elements in one reference computation, unless a single batch item has more. */
enum { SAMPLE_ELEMENTS = 1 << 16, SLICE_ELEMENTS = 1 << 22 };

/* Copies `item_count` batch items to the host. */
static treefft_status download_items(struct buffer *staging, const struct array_layout *layout,
                                     const struct buffer *buffer, int64_t first_item, int64_t item_count,
                                     struct host_array *array) {
  if (!layout->bytes)
    return TREEFFT_SUCCESS;
  struct array_layout slice = *layout;
  slice.count = layout->count / layout->extents[0] * item_count;
  slice.extents[0] = item_count;
  slice.origin += first_item * layout->strides[0];
  int64_t low = slice.origin;
  int64_t high = slice.origin + (slice.parts - 1) * slice.part_stride;
  for (int axis = 0; axis < slice.rank; axis++)
    *(slice.strides[axis] < 0 ? &low : &high) += (slice.extents[axis] - 1) * slice.strides[axis];
  slice.origin -= low;
  slice.bytes = (size_t)(high - low + 1) * slice.scalar_bytes;
  TRY(buffer_reserve_host(staging, slice.bytes));
  *array = (struct host_array){slice, staging->data};
  return wrap_library_error(
      treefft_copy(array->data, (char *)buffer->data + (size_t)low * slice.scalar_bytes, slice.bytes));
}

struct verification {
  /* Checks these items, and raises *error to their error if that is larger. */
  treefft_status (*verify_items)(struct benchmark_fixture *fixture, struct verification verification,
                                 int64_t first_item, int64_t item_count, double *error);
  enum implementation implementation;
  double limit;
  bool whole_batch;
};

static double max_error(double a, double b) { return isnan(a) || a > b ? a : b; }

static treefft_status compare_with_reference(struct benchmark_fixture *fixture, struct verification verification,
                                             int64_t first_item, int64_t item_count, double *error) {
  const int threads = (int)fixture->arguments->threads;
  const struct problem_layouts *layouts = &fixture->layouts;
  const bool per_item = fixture->problem->filter_per_item;
  struct reference_operands operands = {0};
  TRY(download_items(&fixture->staging[0], &layouts->input, &fixture->source, first_item, item_count, &operands.input));
  TRY(download_items(&fixture->staging[1], &layouts->filter, &fixture->filter, per_item ? first_item : 0,
                     per_item ? item_count : 1, &operands.filter));
  TRY(download_items(&fixture->staging[2], &layouts->window, &fixture->window, 0, layouts->window.count,
                     &operands.window));
  TRY(reference_evaluate(&fixture->reference, fixture->problem, &operands, threads));
  struct host_array output;
  TRY(download_items(&fixture->staging[0], &layouts->output, &fixture->outputs[verification.implementation], first_item,
                     item_count, &output));
  const struct accuracy accuracy = reference_compare(&fixture->reference, &output, threads);
  *error = max_error(*error, accuracy.error);
  return add_error_context("wrong against FFTW", check_accuracy(accuracy, verification.limit));
}

static treefft_status verify_batch(struct benchmark_fixture *fixture, struct verification verification, double *error) {
  const bool whole_batch = verification.whole_batch;
  const int64_t batch = (int64_t)fixture->problem->batch;
  const int64_t item_elements = get_element_count(fixture->problem) / batch;
  const int64_t item_count = MIN(MAX((whole_batch ? SLICE_ELEMENTS : SAMPLE_ELEMENTS) / item_elements, 1), batch);
  const int64_t samples = item_elements > SAMPLE_ELEMENTS ? 1 : 3;
  const int64_t slices = whole_batch ? howmany(batch, item_count) : MIN(howmany(batch, item_count), samples);
  *error = 0;
  /* The slices are evenly spaced from the end, where indices are largest. They have equal sizes, so FFTW plans once. */
  for (int64_t slice = 0; slice < slices; slice++) {
    const int64_t step = whole_batch ? item_count : howmany(batch - item_count, 2);
    TRY(verification.verify_items(fixture, verification, MAX(batch - item_count - slice * step, 0), item_count, error));
  }
  return TREEFFT_SUCCESS;
}

treefft_status verify_against_reference(struct benchmark_fixture *fixture, bool whole_batch, double *error) {
  return verify_batch(fixture,
                      (struct verification){compare_with_reference, IMPLEMENTATION_TREEFFT,
                                            get_error_tolerance(fixture->problem), whole_batch},
                      error);
}

treefft_status verify_against_baseline(struct benchmark_fixture *fixture) {
  /* These allow for the baseline's own error, which in half precision comes from 16-bit arithmetic. */
  static const double limits[] = {
      [TREEFFT_SINGLE] = 1e-5, [TREEFFT_DOUBLE] = 1e-13, [TREEFFT_HALF] = 2e-2, [TREEFFT_BFLOAT16] = 2e-2};
  const double limit = limits[fixture->problem->precision];
  double distance = 0;
  TRY(wrap_plugin_error(fixture->plugin->compare(fixture->outputs[IMPLEMENTATION_TREEFFT].data,
                                                 fixture->outputs[IMPLEMENTATION_BASELINE].data,
                                                 &fixture->layouts.output, &distance)));
  if (distance <= limit)
    return TREEFFT_SUCCESS;
  const char *baseline_name = fixture->callback_free_plan ? "the plan without callbacks" : fixture->baseline->name;
  double error = 0;
  TRY(add_error_context(
      baseline_name,
      verify_batch(fixture, (struct verification){compare_with_reference, IMPLEMENTATION_BASELINE, limit, false},
                   &error)));
  return FAIL_CHECK("differs from %s by %.3g, limit %.3g", baseline_name, distance, limit);
}

treefft_problem get_inverse_problem(const treefft_problem *problem, double scale) {
  treefft_problem inverse = *problem;
  inverse.kind = (treefft_kind)(problem->kind ^ 1U);
  inverse.scale = scale;
  inverse.input = problem->output;
  inverse.output = problem->input;
  return inverse;
}

/* Returns the buffer that the inverse transform writes. */
static const struct buffer *get_round_trip_buffer(const struct benchmark_fixture *fixture,
                                                  enum implementation implementation) {
  return fixture->problem->in_place ? &fixture->outputs[implementation] : &fixture->input;
}

struct divide_context {
  struct host_array array;
  long double divisor;
};

static void divide_range(void *context, int64_t begin, int64_t end) {
  const struct divide_context task = *(const struct divide_context *)context;
  for (int64_t position = begin; position < end; position++)
    host_array_set(&task.array, position, host_array_get(&task.array, position) / task.divisor);
}

static treefft_status compare_with_input(struct benchmark_fixture *fixture, struct verification verification,
                                         int64_t first_item, int64_t item_count, double *error) {
  const int threads = (int)fixture->arguments->threads;
  const struct array_layout *layout = &fixture->layouts.input;
  struct host_array input = {0}, inverse_output = {0};
  TRY(download_items(&fixture->staging[0], layout, &fixture->source, first_item, item_count, &input));
  TRY(download_items(&fixture->staging[1], layout, get_round_trip_buffer(fixture, verification.implementation),
                     first_item, item_count, &inverse_output));
  if (verification.implementation == IMPLEMENTATION_BASELINE)
    parallel_for_ranges((int64_t)(inverse_output.layout.bytes / layout->scalar_bytes), threads, divide_range,
                        &(struct divide_context){inverse_output, (long double)get_point_count(fixture->problem)});
  const struct accuracy accuracy = host_array_compare(&inverse_output, &input, threads);
  *error = max_error(*error, accuracy.error);
  return verification.implementation == IMPLEMENTATION_BASELINE ? TREEFFT_SUCCESS
                                                                : check_accuracy(accuracy, verification.limit);
}

/* `inverse_pipeline` receives the baseline's inverse. */
static treefft_status run_round_trip(struct benchmark_fixture *fixture, enum implementation implementation,
                                     const treefft_plan *plan, struct baseline_pipeline *inverse_pipeline,
                                     double *error) {
  const bool baseline = implementation == IMPLEMENTATION_BASELINE;
  const treefft_problem inverse = get_inverse_problem(fixture->problem, 1);
  const struct problem_layouts layouts = get_problem_layouts(&inverse, 0, false);
  void *forward_output = fixture->outputs[implementation].data;
  void *inverse_output = get_round_trip_buffer(fixture, implementation)->data;
  if (baseline)
    TRY(baseline_pipeline_plan(inverse_pipeline, &inverse,
                               (struct operand_pointers){.input = forward_output, .output = inverse_output}));
  if (inverse_pipeline->unsupported_reason)
    return TREEFFT_SUCCESS;
  TRY(buffer_reserve_device(&fixture->work, baseline ? inverse_pipeline->work_bytes : treefft_plan_work_bytes(plan)));
  double seconds = 0;
  TRY(fixture_time(fixture, implementation, 1, &seconds));
  /* Without poisoning, an inverse that did nothing would leave the exact input there. */
  if (inverse_output != forward_output)
    TRY(wrap_plugin_error(fixture->plugin->poison(inverse_output, layouts.output.bytes)));
  const treefft_execution execution = {.work = fixture->work.data, .work_bytes = fixture->work.bytes};
  TRY(baseline ? baseline_pipeline_run(inverse_pipeline, fixture->work.data)
               : execute_on_buffers(&layouts, plan, forward_output, inverse_output, execution));
  return verify_batch(
      fixture,
      (struct verification){compare_with_input, implementation, 2 * get_error_tolerance(fixture->problem), false},
      error);
}

treefft_status verify_round_trip(struct benchmark_fixture *fixture, enum implementation implementation,
                                 const treefft_plan *inverse, double *error) {
  struct baseline_pipeline inverse_pipeline = {.plugin = fixture->plugin, .estimate_only = true};
  *error = NAN;
  const treefft_status status = run_round_trip(fixture, implementation, inverse, &inverse_pipeline, error);
  baseline_pipeline_free(&inverse_pipeline);
  return add_error_context("round trip", status);
}
