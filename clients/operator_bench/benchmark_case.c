/* The arrays and the baseline of a benchmark case. */
#include "clients/operator_bench/benchmark_case.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "clients/common/status.h"
#include "shared/layout/layout.h"

void *case_allocate(struct benchmark_case *benchmark, int64_t count) {
  void **const buffer = &benchmark->buffers[benchmark->buffer_count++];
  if (!benchmark->status)
    benchmark->status = wrap_library_error(
        treefft_allocate(buffer, (size_t)(count * case_get_scalar_bytes(benchmark)) + STEP_OVERRUN_BYTES));
  return *buffer;
}

void *case_allocate_temporary(struct benchmark_case *benchmark, int64_t count) {
  benchmark->temporary_bytes += (size_t)(count * case_get_scalar_bytes(benchmark));
  return case_allocate(benchmark, count);
}

static struct array_layout get_real_layout(const struct benchmark_case *benchmark, int64_t count) {
  return array_get_packed((struct array_layout){
      .rank = 1, .extents = {count}, .parts = 1, .scalar_bytes = (size_t)case_get_scalar_bytes(benchmark)});
}

static void *allocate_filled(struct benchmark_case *benchmark, struct array_layout layout) {
  void *const buffer = case_allocate(benchmark, layout.count * layout.parts);
  if (!benchmark->status)
    benchmark->status = wrap_plugin_error(
        benchmark->plugin->fill(buffer, &layout, (uint64_t)benchmark->buffer_count << 40, false, layout.parts == 2));
  return buffer;
}

void *case_allocate_random(struct benchmark_case *benchmark, int64_t count) {
  return allocate_filled(benchmark, get_real_layout(benchmark, count));
}

void *case_allocate_spectra(struct benchmark_case *benchmark, int64_t batch, int rank, const int64_t *shape) {
  struct array_layout layout = {.rank = rank + 1,
                                .axes = (2U << rank) - 2,
                                .last_axis = rank,
                                .last_length = shape[rank - 1],
                                .extents = {batch},
                                .parts = 2,
                                .scalar_bytes = (size_t)case_get_scalar_bytes(benchmark)};
  for (int axis = 0; axis < rank; axis++)
    layout.extents[axis + 1] = axis < rank - 1 ? shape[axis] : shape[axis] / 2 + 1;
  return allocate_filled(benchmark, array_get_packed(layout));
}

void *case_upload_bytes(struct benchmark_case *benchmark, const void *values, size_t bytes) {
  void *const buffer = case_allocate(benchmark, (int64_t)bytes / case_get_scalar_bytes(benchmark));
  if (!benchmark->status)
    benchmark->status = values ? wrap_library_error(treefft_copy(buffer, values, bytes))
                               : FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory (a table)");
  return buffer;
}

void *case_upload_table(struct benchmark_case *benchmark, int64_t length, double (*function)(double j, double length)) {
  const size_t bytes = (size_t)(length * case_get_scalar_bytes(benchmark));
  void *const values = malloc(bytes);
  for (int64_t j = 0; values && j < length; j++)
    if (benchmark->size.precision == TREEFFT_DOUBLE)
      ((double *)values)[j] = function((double)j, (double)length);
    else
      ((float *)values)[j] = (float)function((double)j, (double)length);
  void *const buffer = case_upload_bytes(benchmark, values, bytes);
  free(values);
  return buffer;
}

void *case_add_result(struct benchmark_case *benchmark, int index, int64_t count) {
  struct case_result *const result = &benchmark->results[benchmark->result_count++];
  result->actual = benchmark->arrays[index] = case_allocate_random(benchmark, count);
  result->expected = case_allocate_random(benchmark, count);
  result->count = count;
  return result->expected;
}

void case_add_transform(struct benchmark_case *benchmark, treefft_problem problem, void *input, void *output) {
  struct baseline_pipeline *const pipeline = &benchmark->stages[benchmark->stage_count++].pipeline;
  pipeline->plugin = benchmark->plugin;
  problem.precision = benchmark->size.precision;
  problem.in_place = input == output;
  if (!benchmark->status)
    benchmark->status = layout_resolve(&problem);
  if (!benchmark->status)
    benchmark->status =
        baseline_pipeline_plan(pipeline, &problem, (struct operand_pointers){.input = input, .output = output});
  if (!benchmark->status)
    benchmark->status = wrap_plugin_error(pipeline->unsupported_reason);
}

void case_add_step(struct benchmark_case *benchmark, struct operator_step step) {
  step.is_double = benchmark->size.precision == TREEFFT_DOUBLE;
  for (int axis = 0; axis < 3; axis++)
    step.extents[axis] = make_fast_divisor(MAX(step.extents[axis].value, 1));
  benchmark->stages[benchmark->stage_count++].step = step;
}

size_t case_get_baseline_work_bytes(const struct benchmark_case *benchmark) {
  size_t bytes = 0;
  for (int s = 0; s < benchmark->stage_count; s++)
    bytes = MAX(bytes, benchmark->stages[s].pipeline.work_bytes);
  return bytes;
}

treefft_status case_run_baseline(const struct benchmark_case *benchmark, void *work) {
  for (const struct case_stage *stage = benchmark->stages; stage < benchmark->stages + benchmark->stage_count; stage++)
    TRY(stage->pipeline.count ? baseline_pipeline_run(&stage->pipeline, work)
                              : wrap_plugin_error(benchmark->plugin->run_operator_step(&stage->step)));
  return TREEFFT_SUCCESS;
}

static void remove_stages(struct benchmark_case *benchmark) {
  for (; benchmark->stage_count; benchmark->stages[benchmark->stage_count] = (struct case_stage){})
    baseline_pipeline_free(&benchmark->stages[--benchmark->stage_count].pipeline);
}

void case_precompute(struct benchmark_case *benchmark) {
  void *const work = case_allocate(benchmark, (int64_t)case_get_baseline_work_bytes(benchmark) / 4);
  if (!benchmark->status)
    benchmark->status = case_run_baseline(benchmark, work);
  if (!benchmark->status)
    benchmark->status = wrap_library_error(treefft_synchronize(nullptr));
  remove_stages(benchmark);
}

treefft_status case_compare_results(const struct benchmark_case *benchmark, double *distance) {
  *distance = 0;
  for (const struct case_result *result = benchmark->results; result < benchmark->results + benchmark->result_count;
       result++) {
    const struct array_layout layout = get_real_layout(benchmark, result->count);
    double result_distance = 0;
    TRY(wrap_plugin_error(benchmark->plugin->compare(result->actual, result->expected, &layout, &result_distance)));
    *distance = isnan(result_distance) ? INFINITY : fmax(*distance, result_distance);
  }
  return TREEFFT_SUCCESS;
}

void case_release(struct benchmark_case *benchmark) {
  remove_stages(benchmark);
  for (int b = 0; b < benchmark->buffer_count; b++)
    treefft_free(benchmark->buffers[b]);
  *benchmark = (struct benchmark_case){.application = benchmark->application,
                                       .size = benchmark->size,
                                       .options = benchmark->options,
                                       .plan = benchmark->plan};
}
