/* Builds convolutions as pad, forward, multiply, inverse, crop; cosine transforms by Makhoul's method; and spectrograms
 * as framing, forward, power. Unneeded steps are omitted, and complex transforms after the first are in place. */
#include "clients/bench/baseline/pipeline.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "clients/common/host_array.h"
#include "clients/common/status.h"
#include "shared/layout/layout.h"

static void add_plan(struct baseline_pipeline *pipeline, const treefft_problem *transform, void *input, void *output) {
  struct baseline_stage stage = {.input = input, .output = output};
  size_t work_bytes = 0;
  if (!pipeline->unsupported_reason)
    pipeline->unsupported_reason =
        pipeline->plugin->baseline->plan(&stage.plan, transform, input, output, pipeline->estimate_only, &work_bytes);
  pipeline->stages[pipeline->count++] = stage;
  pipeline->work_bytes = MAX(pipeline->work_bytes, work_bytes);
}

/* Appends a packed transform of the problem's shape. */
static treefft_status add_transform(struct baseline_pipeline *pipeline, const treefft_problem *problem,
                                    treefft_kind kind, void *input, void *output) {
  treefft_problem transform = {.kind = kind,
                               .precision = problem->precision,
                               .rank = problem->rank,
                               .batch = problem->batch,
                               .in_place = input == output};
  memcpy(transform.shape, problem->shape, sizeof transform.shape);
  TRY(layout_resolve(&transform));
  add_plan(pipeline, &transform, input, output);
  return TREEFFT_SUCCESS;
}

static size_t get_vector_width(const treefft_problem *problem) {
  return STEP_VECTOR_BYTES / layout_get_scalar_bytes(problem->precision);
}

/* Appends a step with one thread for each vector of `batch` arrays of these extents. `parts` multiplies the last
 * extent. */
static struct baseline_step *add_step(struct baseline_pipeline *pipeline, const treefft_problem *problem,
                                      enum step_kind kind, const size_t *extents, size_t parts, const void *from,
                                      void *to) {
  struct baseline_stage *stage = &pipeline->stages[pipeline->count++];
  *stage = (struct baseline_stage){.step = {.kind = kind,
                                            .is_double = problem->precision == TREEFFT_DOUBLE,
                                            .rank = problem->rank,
                                            .count = (uint32_t)problem->batch,
                                            .scale = problem->scale,
                                            .from = from,
                                            .to = to}};
  struct baseline_step *step = &stage->step;
  for (int axis = 0; axis < problem->rank; axis++) {
    const uint32_t extent = (uint32_t)(extents[axis] * (axis == problem->rank - 1 ? parts : 1));
    step->extents[STEP_MAX_RANK - problem->rank + axis] = make_fast_divisor(extent);
    step->count *= extent;
  }
  step->threads = (uint32_t)howmany(step->count, get_vector_width(problem));
  return step;
}

static void set_step_axes(uint32_t *to, const treefft_problem *problem, const size_t *values, size_t parts) {
  for (int axis = 0; axis < problem->rank; axis++)
    to[STEP_MAX_RANK - problem->rank + axis] = (uint32_t)(values[axis] * (axis == problem->rank - 1 ? parts : 1));
}

/* Returns the element count of the spectrum of one batch item. A real transform halves the last axis. */
static size_t get_spectrum_extents(const treefft_problem *problem, size_t extents[TREEFFT_MAX_RANK]) {
  size_t count = 1;
  for (int axis = 0; axis < problem->rank; axis++) {
    const bool halved = problem->kind != TREEFFT_CONVOLVE && axis == problem->rank - 1;
    extents[axis] = halved ? problem->shape[axis] / 2 + 1 : problem->shape[axis];
    count *= extents[axis];
  }
  return count;
}

static bool has_full_extents(const treefft_problem *problem, enum array_role role) {
  bool whole = true;
  for (int axis = 0; axis < problem->rank; axis++)
    whole = whole && (int64_t)layout_get(problem, role)->shape[axis] == layout_get_full_extent(problem, role, axis) &&
            (role != ARRAY_OUTPUT || !problem->start[axis]);
  return whole;
}

static treefft_status plan_convolution(struct baseline_pipeline *pipeline, const treefft_problem *problem,
                                       struct operand_pointers pointers) {
  const bool real = problem->kind == TREEFFT_CONVOLVE_REAL;
  const bool pads = !has_full_extents(problem, ARRAY_INPUT);
  const bool crops = !has_full_extents(problem, ARRAY_OUTPUT);
  const size_t parts = real ? 1 : 2;
  void *scratch = real ? pipeline->signal.data : pipeline->spectrum.data;
  void *result = crops ? scratch : pointers.output;
  void *spectrum = real ? pipeline->spectrum.data : result;
  void *signal = !pads ? pointers.input : real ? scratch : spectrum;
  if (pads)
    set_step_axes(add_step(pipeline, problem, STEP_PAD_OR_CROP, problem->shape, parts, pointers.input, signal)->lengths,
                  problem, problem->input.shape, parts);
  TRY(add_transform(pipeline, problem, real ? TREEFFT_R2C : TREEFFT_C2C_FORWARD, signal, spectrum));

  size_t extents[TREEFFT_MAX_RANK] = {0};
  const size_t spectrum_count = get_spectrum_extents(problem, extents);
  struct baseline_step *multiply = add_step(pipeline, problem, STEP_MULTIPLY, extents, 2, spectrum, spectrum);
  multiply->extents[STEP_MAX_RANK - 1] =
      make_fast_divisor((uint32_t)(spectrum_count * (problem->filter_per_item ? problem->batch : 1)));
  multiply->table = pointers.filter;
  multiply->conjugate = problem->correlate;
  multiply->scale /= (double)get_point_count(problem);

  TRY(add_transform(pipeline, problem, real ? TREEFFT_C2R : TREEFFT_C2C_INVERSE, spectrum, result));
  if (crops) {
    struct baseline_step *crop =
        add_step(pipeline, problem, STEP_PAD_OR_CROP, problem->output.shape, parts, result, pointers.output);
    set_step_axes(crop->lengths, problem, problem->shape, parts);
    set_step_axes(crop->starts, problem, problem->start, parts);
  }
  return TREEFFT_SUCCESS;
}

/* Uploads exp(-i pi k / 2n) for k up to n / 2, one axis after another. */
static treefft_status make_twiddles(struct baseline_pipeline *pipeline, const treefft_problem *problem,
                                    struct baseline_step *step) {
  const struct array_layout array = {.scalar_bytes = layout_get_scalar_bytes(problem->precision)};
  size_t count = 0;
  for (int axis = STEP_MAX_RANK - problem->rank; axis < STEP_MAX_RANK; axis++) {
    step->starts[axis] = (uint32_t)count;
    count += step->extents[axis].value;
  }
  const size_t bytes = 2 * count * array.scalar_bytes;
  struct buffer host = {0};
  TRY(buffer_reserve_device(&pipeline->twiddles, bytes));
  TRY(buffer_reserve_host(&host, bytes));
  const struct host_array table = {array, host.data};
  for (int axis = STEP_MAX_RANK - problem->rank; axis < STEP_MAX_RANK; axis++)
    for (int64_t k = 0; k < step->extents[axis].value; k++) {
      const double angle = -M_PI_2 * (double)k / step->lengths[axis];
      host_array_set(&table, 2 * (step->starts[axis] + k), cos(angle));
      host_array_set(&table, 2 * (step->starts[axis] + k) + 1, sin(angle));
    }
  step->table = pipeline->twiddles.data;
  const treefft_status status = wrap_library_error(treefft_copy(pipeline->twiddles.data, host.data, bytes));
  buffer_free(&host);
  return status;
}

static treefft_status add_twiddle_step(struct baseline_pipeline *pipeline, const treefft_problem *problem,
                                       enum step_kind kind, const void *from, void *to) {
  size_t cells[STEP_MAX_RANK] = {0};
  for (int axis = 0; axis < problem->rank; axis++)
    cells[axis] = problem->shape[axis] / 2 + 1;
  struct baseline_step *step = add_step(pipeline, problem, kind, cells, 1, from, to);
  step->threads = howmany(step->count, (uint32_t)get_cells_per_thread(problem->rank));
  set_step_axes(step->lengths, problem, problem->shape, 1);
  return make_twiddles(pipeline, problem, step);
}

static treefft_status plan_cosine(struct baseline_pipeline *pipeline, const treefft_problem *problem,
                                  struct operand_pointers pointers) {
  void *signal = pipeline->signal.data;
  void *spectrum = pipeline->spectrum.data;
  if (problem->types[0] == TREEFFT_DCT2) {
    add_step(pipeline, problem, STEP_SHUFFLE, problem->shape, 1, pointers.input, signal);
    TRY(add_transform(pipeline, problem, TREEFFT_R2C, signal, spectrum));
    return add_twiddle_step(pipeline, problem, STEP_TO_COSINES, spectrum, pointers.output);
  }
  TRY(add_twiddle_step(pipeline, problem, STEP_TO_SPECTRUM, pointers.input, spectrum));
  TRY(add_transform(pipeline, problem, TREEFFT_C2R, spectrum, signal));
  add_step(pipeline, problem, STEP_UNSHUFFLE, problem->shape, 1, signal, pointers.output);
  return TREEFFT_SUCCESS;
}

static treefft_status plan_spectrogram(struct baseline_pipeline *pipeline, const treefft_problem *problem,
                                       struct operand_pointers pointers) {
  struct baseline_step *frames =
      add_step(pipeline, problem, STEP_FRAMES, problem->shape, 1, pointers.input, pipeline->signal.data);
  set_step_axes(frames->lengths, problem, problem->input.shape, 1);
  frames->hop = (uint32_t)problem->input.batch_stride;
  frames->table = pointers.window;
  TRY(add_transform(pipeline, problem, TREEFFT_R2C, pipeline->signal.data, pipeline->spectrum.data));
  add_step(pipeline, problem, STEP_POWER_SPECTRUM, problem->output.shape, 1, pipeline->spectrum.data, pointers.output);
  return TREEFFT_SUCCESS;
}

static bool is_packed(const treefft_problem *problem, enum array_role role) {
  const struct strided_array array = layout_get_array(problem, role);
  int64_t stride = 1;
  bool packed = !array.offset;
  for (int axis = array.rank - 1; axis >= 0; stride *= array.extents[axis--])
    packed = packed && (array.extents[axis] == 1 || array.strides[axis] == stride);
  return packed;
}

static bool is_convolution(const treefft_problem *problem) {
  return layout_is_convolution(problem->kind) && problem->filter_form == TREEFFT_FILTER_SPECTRUM &&
         is_packed(problem, ARRAY_FILTER) &&
         /* Padding in place would overwrite input that has yet to be read. */
         (!problem->in_place || has_full_extents(problem, ARRAY_INPUT));
}

static bool is_cosine(const treefft_problem *problem) {
  /* The kernels have no boundary weights, which an orthogonal transform needs. */
  bool supported = problem->kind == TREEFFT_R2R && problem->norm != TREEFFT_NORM_ORTHO &&
                   problem->types[0] <= TREEFFT_DCT3 && has_full_extents(problem, ARRAY_INPUT) &&
                   has_full_extents(problem, ARRAY_OUTPUT) &&
                   problem->shape[problem->rank - 1] % get_vector_width(problem) == 0;
  for (int axis = 1; axis < problem->rank; axis++)
    supported = supported && problem->types[axis] == problem->types[0];
  return supported;
}

static bool is_spectrogram(const treefft_problem *problem) {
  const treefft_layout *input = &problem->input;
  return problem->kind == TREEFFT_R2C && problem->rank == 1 && problem->sample == TREEFFT_SAMPLE_INT16 &&
         problem->window && problem->power && has_full_extents(problem, ARRAY_OUTPUT) && input->strides[0] == 1 &&
         !input->offset && input->batch_stride > 0 && input->batch_stride <= (int64_t)problem->shape[0] &&
         problem->shape[0] % get_vector_width(problem) == 0 && input->shape[0] % get_vector_width(problem) == 0;
}

typedef treefft_status pipeline_builder(struct baseline_pipeline *pipeline, const treefft_problem *problem,
                                        struct operand_pointers pointers);

/* Returns null if there are no kernels for the problem's steps. */
static pipeline_builder *select_builder(const treefft_problem *problem) {
  if (problem->rank > STEP_MAX_RANK || problem->precision > TREEFFT_DOUBLE || !is_packed(problem, ARRAY_OUTPUT) ||
      get_element_count(problem) > INT32_MAX / 4)
    return nullptr;
  if (is_spectrogram(problem))
    return plan_spectrogram;
  if (problem->sample || problem->window || problem->power || !is_packed(problem, ARRAY_INPUT))
    return nullptr;
  return is_convolution(problem) ? plan_convolution : is_cosine(problem) ? plan_cosine : nullptr;
}

static treefft_status plan_steps(struct baseline_pipeline *pipeline, const treefft_problem *problem,
                                 struct operand_pointers pointers) {
  pipeline_builder *const build = select_builder(problem);
  if (!build) {
    pipeline->unsupported_reason = "the baseline has no kernels for these steps";
    return TREEFFT_SUCCESS;
  }
  const size_t scalar_bytes = layout_get_scalar_bytes(problem->precision);
  TRY(buffer_reserve_device(&pipeline->signal, (size_t)get_element_count(problem) * scalar_bytes + STEP_OVERRUN_BYTES));
  TRY(buffer_reserve_device(&pipeline->spectrum, 2 * problem->batch *
                                                         get_spectrum_extents(problem, (size_t[TREEFFT_MAX_RANK]){0}) *
                                                         scalar_bytes +
                                                     STEP_OVERRUN_BYTES));
  return build(pipeline, problem, pointers);
}

treefft_status baseline_pipeline_plan(struct baseline_pipeline *pipeline, const treefft_problem *problem,
                                      struct operand_pointers pointers) {
  baseline_pipeline_clear(pipeline);
  if (problem->input.planar || problem->output.planar || problem->axes != (1U << problem->rank) - 1 ||
      problem->precision == TREEFFT_BFLOAT16 || (problem->scale != 1 && !has_steps(problem)))
    pipeline->unsupported_reason = "baselines run only interleaved, unscaled transforms of all axes, and no bfloat16";
  else if (has_steps(problem))
    TRY(plan_steps(pipeline, problem, pointers));
  else
    add_plan(pipeline, problem, pointers.input, pointers.output);
  const char *unsupported_reason = pipeline->unsupported_reason;
  if (unsupported_reason)
    baseline_pipeline_clear(pipeline);
  pipeline->unsupported_reason = unsupported_reason;
  return TREEFFT_SUCCESS;
}

treefft_status baseline_pipeline_run(const struct baseline_pipeline *pipeline, void *work) {
  const struct vendor_plugin *plugin = pipeline->plugin;
  for (const struct baseline_stage *stage = pipeline->stages; stage < pipeline->stages + pipeline->count; stage++)
    TRY(wrap_plugin_error(stage->plan ? plugin->baseline->execute(stage->plan, stage->input, stage->output, work)
                                      : plugin->run_step(&stage->step)));
  return TREEFFT_SUCCESS;
}

void baseline_pipeline_clear(struct baseline_pipeline *pipeline) {
  for (int stage = 0; stage < pipeline->count; stage++)
    if (pipeline->stages[stage].plan)
      pipeline->plugin->baseline->destroy(pipeline->stages[stage].plan);
  pipeline->count = 0;
  pipeline->work_bytes = 0;
  pipeline->unsupported_reason = nullptr;
}

void baseline_pipeline_free(struct baseline_pipeline *pipeline) {
  baseline_pipeline_clear(pipeline);
  buffer_free(&pipeline->signal);
  buffer_free(&pipeline->spectrum);
  buffer_free(&pipeline->twiddles);
}
