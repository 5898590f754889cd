/* Loads problems into the fixture's buffers, and runs and times each implementation on them. */
#include "clients/bench/fixture.h"

#include <string.h>
#include <sys/param.h>

#include "clients/bench/baseline/host_plugin.h"
#include "clients/common/status.h"
#include "shared/layout/layout.h"

static treefft_status select_plugin(struct benchmark_fixture *fixture, const char *baseline_name) {
  const bool cpu = device_is_cpu(&fixture->device);
  if (cpu || vendor_plugin_open(&fixture->device, &fixture->plugin)) {
    if (baseline_name && !cpu)
      return FAIL(TREEFFT_UNSUPPORTED, "no baseline library can be used: %s", error_get_message());
    fixture->plugin = &host_plugin;
    TRY(wrap_plugin_error(host_plugin.use_device(fixture->device.index)));
  }
  if (!baseline_name)
    return TREEFFT_SUCCESS;
  fixture->baseline = fixture->plugin->baseline;
  if (fixture->baseline && strcmp(fixture->baseline->name, baseline_name) == 0)
    return TREEFFT_SUCCESS;
  return FAIL(TREEFFT_UNSUPPORTED, "%s is not available on the %s back end", baseline_name, fixture->device.backend);
}

treefft_status fixture_open(struct benchmark_fixture *fixture, const struct client_arguments *arguments,
                            const char *baseline_name) {
  *fixture = (struct benchmark_fixture){.arguments = arguments};
  TRY(select_requested_device(arguments, &fixture->device));
  TRY(select_plugin(fixture, baseline_name));
  fixture->pipeline.plugin = fixture->plugin;
  return wrap_library_error(treefft_timer_create(&fixture->timer));
}

void fixture_close(struct benchmark_fixture *fixture) {
  baseline_pipeline_free(&fixture->pipeline);
  if (fixture->timer)
    treefft_timer_destroy(fixture->timer);
  buffer_free(&fixture->source);
  buffer_free(&fixture->input);
  buffer_free(&fixture->outputs[IMPLEMENTATION_TREEFFT]);
  buffer_free(&fixture->outputs[IMPLEMENTATION_BASELINE]);
  buffer_free(&fixture->work);
  buffer_free(&fixture->filter);
  buffer_free(&fixture->window);
  buffer_free(&fixture->callback_factors);
  for (size_t i = 0; i < sizeof fixture->staging / sizeof *fixture->staging; i++)
    buffer_free(&fixture->staging[i]);
  reference_free(&fixture->reference);
}

/* Elements that overlap count once. */
static size_t get_stored_bytes(const struct array_layout *layout) {
  return MIN((size_t)(layout->count * layout->parts) * layout->scalar_bytes, layout->bytes);
}

/* The copy reads and writes as many bytes as the input and the output hold together. */
static size_t get_copy_bytes(const struct problem_layouts *layouts) {
  return roundup((get_stored_bytes(&layouts->input) + get_stored_bytes(&layouts->output)) / 2, 16);
}

void set_benchmark_sources(treefft_problem *problem) {
  if (problem->input.source)
    problem->input.source = "value * *(const real *)data";
  if (problem->output.source)
    problem->output.source = "value * *(const real *)data";
}

static bool has_sources(const treefft_problem *problem) { return problem->input.source || problem->output.source; }

union callback_factor {
  float as_float;
  double as_double;
};

/* The callbacks' factors cancel, so the result is that of the plain plan. */
static treefft_status load_factors(struct benchmark_fixture *fixture) {
  const treefft_problem *problem = fixture->problem;
  const double factor = problem->input.source && problem->output.source && !problem->power ? 2 : 1;
  union callback_factor callback_factors[2] = {{.as_double = factor}, {.as_double = 1 / factor}};
  for (int side = 0; problem->precision != TREEFFT_DOUBLE && side < 2; side++)
    callback_factors[side].as_float = (float)callback_factors[side].as_double;
  TRY(buffer_reserve_device(&fixture->callback_factors, sizeof callback_factors));
  return wrap_library_error(treefft_copy(fixture->callback_factors.data, callback_factors, sizeof callback_factors));
}

treefft_status fixture_reserve(struct benchmark_fixture *fixture, const treefft_problem *problem,
                               const treefft_plan *plan) {
  const struct problem_layouts layouts = get_problem_layouts(problem, 0, false);
  TRY(buffer_reserve_device(&fixture->source, MAX(layouts.input.bytes, get_copy_bytes(&layouts))));
  TRY(buffer_reserve_device(&fixture->input, problem->in_place ? 0 : layouts.input.bytes));
  TRY(buffer_reserve_device(&fixture->outputs[IMPLEMENTATION_TREEFFT],
                            MAX(layouts.output.bytes, get_copy_bytes(&layouts))));
  TRY(buffer_reserve_device(&fixture->outputs[IMPLEMENTATION_BASELINE],
                            fixture->baseline || has_sources(problem) ? layouts.output.bytes : 0));
  TRY(buffer_reserve_device(&fixture->filter, layouts.filter.bytes));
  TRY(buffer_reserve_device(&fixture->window, layouts.window.bytes));
  return buffer_reserve_device(&fixture->work, fixture->omits_work_buffer ? 0 : treefft_plan_work_bytes(plan));
}

static void *get_input_buffer(const struct benchmark_fixture *fixture, enum implementation implementation) {
  return fixture->problem->in_place ? fixture->outputs[implementation == IMPLEMENTATION_BASELINE].data
                                    : fixture->input.data;
}

static void *get_first_element(const struct array_layout *layout, void *buffer) {
  return layout->bytes ? (char *)buffer + (size_t)layout->origin * layout->scalar_bytes : nullptr;
}

static treefft_status plan_baseline(struct benchmark_fixture *fixture) {
  const struct problem_layouts *layouts = &fixture->layouts;
  void *output = fixture->outputs[IMPLEMENTATION_BASELINE].data;
  if (fixture->baseline && !fixture->callback_free_plan)
    TRY(baseline_pipeline_plan(
        &fixture->pipeline, fixture->problem,
        (struct operand_pointers){
            get_first_element(&layouts->input, get_input_buffer(fixture, IMPLEMENTATION_BASELINE)),
            get_first_element(&layouts->output, output), get_first_element(&layouts->filter, fixture->filter.data),
            get_first_element(&layouts->window, fixture->window.data)}));
  if (!fixture_has_baseline(fixture))
    return TREEFFT_SUCCESS;
  TRY(buffer_reserve_device(&fixture->work, fixture->callback_free_plan
                                                ? treefft_plan_work_bytes(fixture->callback_free_plan)
                                                : fixture->pipeline.work_bytes));
  return wrap_plugin_error(fixture->plugin->poison(output, layouts->output.bytes));
}

bool fixture_has_baseline(const struct benchmark_fixture *fixture) {
  return fixture->callback_free_plan || fixture->pipeline.count;
}

static treefft_status fill_buffer(const struct benchmark_fixture *fixture, const struct buffer *buffer,
                                  const struct array_layout *layout, uint64_t seed, bool hermitian) {
  return layout->bytes
             ? wrap_plugin_error(fixture->plugin->fill(buffer->data, layout, seed, fixture->arguments->ramp, hermitian))
             : TREEFFT_SUCCESS;
}

treefft_status fixture_load(struct benchmark_fixture *fixture, const treefft_problem *problem, const treefft_plan *plan,
                            const treefft_plan *callback_free_plan) {
  baseline_pipeline_clear(&fixture->pipeline);
  TRY(fixture_reserve(fixture, problem, plan));
  fixture->problem = problem;
  fixture->plan = plan;
  fixture->callback_free_plan = callback_free_plan;
  fixture->layouts = get_problem_layouts(problem, 0, false);
  TRY(plan_baseline(fixture));
  /* Other libraries define c2r only for a Hermitian spectrum. */
  const uint64_t seed = (uint64_t)fixture->arguments->seed;
  TRY(fill_buffer(fixture, &fixture->source, &fixture->layouts.input, seed,
                  problem->kind == TREEFFT_C2R && !has_steps(problem)));
  TRY(fill_buffer(fixture, &fixture->filter, &fixture->layouts.filter, random_bits(seed, 1),
                  problem->kind == TREEFFT_CONVOLVE_REAL && problem->filter_form != TREEFFT_FILTER_DATA));
  TRY(fill_buffer(fixture, &fixture->window, &fixture->layouts.window, random_bits(seed, 2), false));
  if (has_sources(problem))
    TRY(load_factors(fixture));
  return wrap_plugin_error(
      fixture->plugin->poison(fixture->outputs[IMPLEMENTATION_TREEFFT].data, fixture->layouts.output.bytes));
}

static treefft_status run_implementation(const struct benchmark_fixture *fixture, enum implementation implementation) {
  void *input = get_input_buffer(fixture, implementation);
  void *output = fixture->outputs[implementation == IMPLEMENTATION_BASELINE].data;
  if (implementation == IMPLEMENTATION_COPY)
    return wrap_plugin_error(fixture->plugin->copy(output, fixture->source.data, get_copy_bytes(&fixture->layouts)));
  if (implementation == IMPLEMENTATION_BASELINE && !fixture->callback_free_plan)
    return baseline_pipeline_run(&fixture->pipeline, fixture->work.data);
  treefft_execution execution = {.work = fixture->omits_work_buffer ? nullptr : fixture->work.data,
                                 .work_bytes = fixture->work.bytes,
                                 .filter = fixture->filter.data,
                                 .window = fixture->window.data};
  if (implementation == IMPLEMENTATION_TREEFFT && fixture->problem->input.source)
    execution.load.data = (union callback_factor *)fixture->callback_factors.data + ARRAY_INPUT;
  if (implementation == IMPLEMENTATION_TREEFFT && fixture->problem->output.source)
    execution.store.data = (union callback_factor *)fixture->callback_factors.data + ARRAY_OUTPUT;
  return execute_on_buffers(&fixture->layouts,
                            implementation == IMPLEMENTATION_BASELINE ? fixture->callback_free_plan : fixture->plan,
                            input, output, execution);
}

treefft_status fixture_time(struct benchmark_fixture *fixture, enum implementation implementation, int64_t calls,
                            double *seconds) {
  TRY(wrap_plugin_error(fixture->plugin->copy(get_input_buffer(fixture, implementation), fixture->source.data,
                                              fixture->layouts.input.bytes)));
  TRY(wrap_library_error(treefft_timer_start(fixture->timer, nullptr)));
  for (int64_t call = 0; call < calls; call++)
    TRY(run_implementation(fixture, implementation));
  TRY(wrap_library_error(treefft_timer_stop(fixture->timer, nullptr, seconds)));
  *seconds /= (double)calls;
  return TREEFFT_SUCCESS;
}
