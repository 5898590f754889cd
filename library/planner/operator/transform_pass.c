/* States a span of the chain as a problem, and searches for its tree. */
#include <math.h>

#include "kernels/description/r2r.h"
#include "library/planner/cost/cost_model.h"
#include "library/planner/operator/pass.h"
#include "library/planner/operator/tile_expression.h"
#include "library/planner/problem/rewrite.h"
#include "library/planner/search/search.h"

/* Before it is made canonical, a problem has the grid's axes, and then these. */
enum { VALUE_AXIS = GRID_AXES, PART_AXIS, PROBLEM_RANK };

struct pass_builder {
  struct planner *planner;
  struct chain *chain;
  const struct operator_model *model;
  const struct pass_span *span;
  struct operator_pass *pass;
  struct problem problem;
  uint32_t axes; /* that it transforms */
  struct tile_format format[2];
  struct tile_expression side[2];
  bool has_component_axis;
};

static const struct chain_link *get_first_transform(const struct pass_builder *builder) {
  return &builder->chain->link[builder->span->first_transform];
}

/* The index of the tile stage's link, and of the state after the first transform. */
static int get_stage_link(const struct pass_span *span) { return span->first_transform + span->transform_count; }

/* The state that the store operand gets. */
static int get_stored_state(const struct pass_span *span) {
  return get_stage_link(span) + span->has_tile_stage + span->has_second_transform * span->transform_count;
}

static bool is_inverse(const struct pass_builder *builder, bool is_second) {
  return get_first_transform(builder)->segment[is_second].is_inverse;
}

/* The tile on one side of the first or the second transform. An inverse DFT is a forward one between conjugations. */
static struct tile_format get_format(const struct pass_builder *builder, int state, bool is_second, enum io_side side) {
  const bool is_real =
      model_is_r2r_axis(builder->model, get_first_transform(builder)->axis) ||
      (model_has_real_axis(builder->model, builder->axes) && is_inverse(builder, is_second) == (side == STORE));
  return (struct tile_format){&builder->chain->state[state], is_real, !is_real && is_inverse(builder, is_second)};
}

static void set_transform(const struct pass_builder *builder, int index, struct axis *axis) {
  static const int8_t r2r_types[] = {TREEFFT_DCT1, TREEFFT_DCT2, TREEFFT_DCT3, TREEFFT_DCT4,
                                     TREEFFT_DST1, TREEFFT_DST2, TREEFFT_DST3, TREEFFT_DST4};
  const struct operator_model *const model = builder->model;
  axis->length = model->shape[index];
  for (int is_second = 0; is_second <= builder->span->has_second_transform; is_second++) {
    const enum axis_kind real_kind = is_inverse(builder, is_second) ? AXIS_C2R : AXIS_R2C;
    *(is_second ? &axis->second_kind : &axis->kind) = model_is_r2r_axis(model, index) ? AXIS_R2R
                                                      : index == model->real_axis     ? real_kind
                                                                                      : AXIS_DFT;
  }
  if (axis->kind == AXIS_R2R) {
    axis->r2r.type = r2r_types[model_get_axis_type(model, index) - TREEFFT_AXIS_DCT1];
    axis->r2r = is_inverse(builder, false) ? r2r_get_inverse(axis->r2r) : axis->r2r;
  }
  for (int side = LOAD; side <= STORE; side++) {
    const struct window window = builder->format[side].state->window[index];
    axis->range[side] = (int8_t)window.range;
    axis->stored_extent[side] = window.count < axis_get_full_extent(axis, side) ? window.count : 0;
  }
}

static void init_axes(struct pass_builder *builder) {
  struct axis *const axes = builder->problem.axis;
  builder->problem.rank = PROBLEM_RANK;
  for (int a = 0; a < GRID_AXES; a++) {
    axes[a].length = builder->format[LOAD].state->window[a].count;
    if (builder->axes >> a & 1)
      set_transform(builder, a, &axes[a]);
  }
  axes[VALUE_AXIS].length = builder->format[LOAD].state->component_count;
  axes[PART_AXIS].length = tile_format_count_parts(builder->format[LOAD]);
  if (!builder->has_component_axis)
    return;
  axes[PART_AXIS].length = 1;
  axes[VALUE_AXIS].kind = AXIS_COMPONENT;
  for (int side = LOAD; side <= STORE; side++) {
    axes[VALUE_AXIS].stored_extent[side] = tile_format_count_components(builder->format[side]);
    axes[VALUE_AXIS].length = maximum(axes[VALUE_AXIS].length, axes[VALUE_AXIS].stored_extent[side]);
  }
}

static void set_coordinates(struct pass_builder *builder, int operand, const struct tile_expression *expression) {
  struct problem *const problem = &builder->problem;
  problem->exceeds_limits |= expression->coordinate_count > MAX_COORDINATES;
  problem->operand[operand].coordinate_count = (int8_t)minimum(expression->coordinate_count, MAX_COORDINATES);
  for (int c = 0; c < problem->operand[operand].coordinate_count; c++)
    if (expression->coordinate[c] != COMPONENT_COORDINATE) {
      problem->axis[expression->coordinate[c]].map[operand].weight[c] = 1;
    } else if (expression->component_count > 1) {
      problem->axis[VALUE_AXIS].map[operand].weight[c] = problem->axis[PART_AXIS].length;
      problem->axis[PART_AXIS].map[operand].weight[c] = 1;
    }
}

/* Whether an element that does not exist stays zero. */
static bool load_preserves_zero(const struct pass_builder *builder) {
  return builder->span->begin == builder->span->first_transform ||
         segment_preserves_padding(builder->model, builder->chain->link[builder->span->begin].segment->expression);
}

static void init_operand(struct pass_builder *builder, enum io_side side) {
  struct problem *const problem = &builder->problem;
  const struct tile_expression *const expression = &builder->side[side];
  const struct tile_format format = builder->format[side];
  const struct grid_array *const array = expression->array ? expression->array : format.state;
  const int part_count = tile_format_count_parts(format);
  const bool is_real = format.is_real || array->is_real;
  problem->operand[side] = (struct operand){.role = side == LOAD ? OPERAND_LOAD : OPERAND_STORE,
                                            .slot = side == LOAD ? SLOT_INPUT : SLOT_OUTPUT,
                                            .storage = problem->intermediate_storage,
                                            .format = is_real ? FORMAT_REAL : FORMAT_COMPLEX,
                                            .is_scalar_aligned = is_real};
  for (int a = 0; a < GRID_AXES; a++)
    problem->axis[a].map[side].stride = array->stride[a] * part_count;
  const int64_t component_stride =
      array->component_stride ? array->component_stride : array->data.end_bytes / builder->model->scalar_bytes;
  const bool has_only_parts = builder->has_component_axis && part_count == 2 && array->component_count == 1;
  problem->axis[VALUE_AXIS].map[side].stride = has_only_parts ? 1 : component_stride * part_count;
  problem->axis[PART_AXIS].map[side].stride = 1;
  builder->pass->array[side] = expression->array;
  builder->pass->expression[side] = expression->expression;
  if (array->overlay)
    problem_add_op(
        problem, side,
        (struct io_op){.kind = IO_OVERLAY,
                       .operand = get_overlay_tail_slot(side),
                       .length = array->overlay->block_length,
                       .stride = builder->axes == array->overlay->block_axes ? array->overlay->block_length : 0,
                       .head_count = array->overlay->head_count});
  if (!expression->expression)
    return;
  set_coordinates(builder, side, expression);
  problem_add_op(
      problem, side,
      (struct io_op){.kind = expression->is_direct ? IO_EXPRESSION : IO_EXPRESSION_ACCESS,
                     .preserves_zero = side == LOAD && load_preserves_zero(builder),
                     .length = divide_up(expression_estimate_cost(expression->expression), expression->component_count),
                     .component_count = expression->component_count});
}

static void add_tile_stage(struct pass_builder *builder, const struct tile_lowering *lowering) {
  struct problem *const problem = &builder->problem;
  const struct pass_span *const span = builder->span;
  const int link = get_stage_link(span);
  const struct expression *const statements = builder->chain->link[link].segment->expression;
  const struct tile_expression stage =
      lower_tile_stage(lowering, statements, get_format(builder, link, false, STORE),
                       span->has_second_transform ? get_format(builder, link + 1, true, LOAD) : builder->format[STORE]);
  const int operand =
      problem_add_lookup(problem, (struct operand){.slot = SLOT_AUXILIARY,
                                                   .storage = problem->intermediate_storage,
                                                   .format = FORMAT_REAL,
                                                   .last_index = stage.array ? stage.array->elements.count : 0});
  for (int a = 0; stage.array && a < GRID_AXES; a++)
    problem->axis[a].map[operand].stride = stage.array->stride[a];
  set_coordinates(builder, operand, &stage);
  builder->pass->expression[STAGE_EXPRESSION] = stage.expression;
  problem->pointwise = (struct pointwise_stage){.kind = POINTWISE_EXPRESSION,
                                                .operand = (int8_t)operand,
                                                .reads_array = stage.array != nullptr,
                                                .cost = expression_estimate_cost(stage.expression)};
  builder->pass->has_terms = expression_has_terms(statements);
  if (builder->pass->has_terms) {
    problem->pointwise.sum_count = builder->model->sum_count;
    problem->pointwise.sum_argument = (int8_t)pass_reserve_partials(builder->model, builder->pass, 0, 0);
    problem->axis[BATCH_AXIS].kind = AXIS_BATCH;
  }
}

/* The arrays of an operator that is in place matter only to a pass that reads the inputs. */
static void set_aliasing(struct pass_builder *builder) {
  const struct operator_model *const model = builder->model;
  const struct grid_array *const source = builder->side[LOAD].array, *const target = builder->side[STORE].array;
  const bool are_direct = builder->side[LOAD].is_direct && builder->side[STORE].is_direct;
  builder->pass->writes_directly = builder->side[STORE].is_direct;
  if ((source && source->overlay) || (target && target->overlay)) /* overlay.c accepts only the trees that are safe */
    return;
  const bool is_first = builder->span->begin == 0, writes_outputs = !builder->pass->intermediate;
  int component = 0;
  const struct grid_array *const output = model_find_output(model, 0, &component);
  const bool reads_output = is_first && are_direct && output && model_find_aliased_input(model, output) == source;
  builder->pass->is_in_place = are_direct && builder->span->ending <= ENDING_OUTPUTS && (!is_first || reads_output) &&
                               arrays_have_same_layout(source, target) &&
                               (!is_first || arrays_have_same_layout(source, output));
  if (builder->pass->is_in_place || (reads_output && builder->span->ending == ENDING_OUTPUTS))
    builder->problem.aliasing = ALIASING_SAME_ORIGIN;
  else if (is_first && writes_outputs && model->description->in_place)
    builder->problem.aliasing = ALIASING_ANY;
  builder->problem.may_overwrite_input = builder->pass->is_in_place || (!is_first && builder->side[LOAD].is_direct);
}

/* `target` is null for the outputs. */
static bool build_problem(struct pass_builder *builder, const struct grid_array *target) {
  const struct pass_span *const span = builder->span;
  const struct chain *const chain = builder->chain;
  struct problem *const problem = &builder->problem;
  const int stored_state = get_stored_state(span);
  problem->type = builder->model->type;
  problem->intermediate_storage = problem->type == IR_F64 ? IR_STORAGE_F64 : IR_STORAGE_F32;
  builder->format[LOAD] = get_format(builder, span->first_transform, false, LOAD);
  builder->format[STORE] = get_format(builder, stored_state, span->has_second_transform, STORE);
  const bool conjugates[] = {builder->format[LOAD].is_conjugated,
                             builder->format[STORE].is_conjugated &&
                                 span->has_tile_stage == span->has_second_transform};
  builder->format[LOAD].is_conjugated = builder->format[STORE].is_conjugated = false;
  builder->has_component_axis = span->has_tile_stage && (tile_format_count_components(builder->format[LOAD]) > 1 ||
                                                         tile_format_count_components(builder->format[STORE]) > 1);

  const struct tile_lowering lowering = {builder->model, &builder->pass->arguments, builder->has_component_axis};
  const struct expression *const load_stage =
      span->begin < span->first_transform ? chain->link[span->begin].segment->expression : nullptr;
  const struct expression *const store_stage =
      stored_state < span->end ? chain->link[stored_state].segment->expression : nullptr;
  if ((load_stage && expression_has_terms(load_stage)) || (store_stage && expression_has_terms(store_stage)) ||
      !lower_store(&lowering, store_stage, builder->format[STORE], target, &builder->side[STORE]))
    return false;
  builder->side[LOAD] =
      lower_load(&lowering, load_stage, span->begin ? &chain->state[span->begin] : nullptr, builder->format[LOAD]);
  init_axes(builder);
  for (int side = LOAD; side <= STORE; side++) {
    init_operand(builder, side);
    problem_add_op_if(problem, side, IO_CONJUGATE, conjugates[side]);
  }
  if (span->has_tile_stage)
    add_tile_stage(builder, &lowering);
  set_aliasing(builder);
  return !problem->exceeds_limits;
}

/* The schemes can divide only what has the form of a convolution. */
static bool needs_one_tile(const struct pass_builder *builder) {
  return builder->span->has_tile_stage &&
         (!builder->span->has_second_transform || builder->has_component_axis || builder->pass->has_terms ||
          model_is_r2r_axis(builder->model, get_first_transform(builder)->axis) ||
          (model_has_real_axis(builder->model, builder->axes) && is_inverse(builder, false)));
}

static const struct node *find_tree(const struct pass_builder *builder, struct problem *problem, double cost_bound) {
  problem_canonicalise(problem);
  if (problem->exceeds_limits || cost_get_lower_bound(builder->planner->profile, problem, 1) >= cost_bound)
    return nullptr;
  struct subproblem_search search = {.planner = builder->planner, .problem = problem, .cost_bound = cost_bound};
  if (needs_one_tile(builder))
    search_run_scheme(&search, &schemes[0]);
  else
    search_run_all_schemes(&search);
  return search.best;
}

/* Frames that a workgroup takes one after the other. Before its own, it repeats those that overlap them. */
struct frame_runs {
  int axis;
  int64_t frame_count, halo;
  int64_t run_count, run_length;
  bool bounds_stage; /* false if the tile stage is the same in every frame, and keeps a missing frame zero */
};

/* Makes the frame axis a loop over the runs, and adds the serial axis of one run. */
static void divide_frames(struct problem *problem, const struct frame_runs *runs) {
  const struct io_op bound = {.kind = IO_BOUND, .length = runs->frame_count, .bound_origin = runs->halo};
  problem_add_moving_op(problem, LOAD, bound, runs->axis);
  if (runs->bounds_stage)
    problem_add_moving_op(problem, problem->pointwise.operand, bound, runs->axis);
  struct axis *const outer = &problem->axis[runs->axis], *const serial = &problem->axis[problem->rank++];
  *serial = *outer;
  serial->kind = AXIS_SERIAL;
  serial->length = runs->halo + runs->run_length;
  outer->length = runs->run_count;
  for (int o = 0; o < MAX_OPERANDS; o++)
    axis_strides_scale(&outer->map[o], runs->run_length);
}

/* Each iteration but those of the halo completes `hop` samples. */
static void state_overlap_add(struct problem *problem, const struct grid_array *output, const struct frame_runs *runs) {
  const int64_t sample_count = (runs->frame_count - 1) * output->hop + output->window[output->sample_axis].count;
  const struct io_op samples = {.kind = IO_BOUND,
                                .length = sample_count,
                                .stride = problem->axis[output->sample_axis].map[STORE].stride,
                                .bound_origin = runs->halo * output->hop};
  const int j = problem_add_axis_op(problem, STORE, samples, output->sample_axis);
  problem->axis[runs->axis].map[STORE].weight[j] = output->hop;
  problem->axis[output->sample_axis].stored_extent[STORE] = output->hop;
  problem->pointwise.overlap_shift = (int32_t)output->hop;
  divide_frames(problem, runs);
  const struct io_op iterations = {.kind = IO_BOUND, .length = runs->run_length, .bound_origin = runs->halo};
  problem_add_axis_op(problem, STORE, iterations, problem->rank - 1);
}

/* The intermediate has one total for each run. The bound tells the cost model that only one iteration stores. */
static void state_frame_sum(const struct pass_builder *builder, struct problem *problem,
                            const struct frame_runs *runs) {
  struct grid_array *const totals = builder->pass->intermediate;
  totals->window[runs->axis].count = runs->run_count;
  intermediate_pack(builder->model, totals, false);
  divide_frames(problem, runs);
  const int part_count = tile_format_count_parts(builder->format[STORE]);
  for (int a = 0; a < GRID_AXES; a++)
    problem->axis[a].map[STORE].stride = totals->stride[a] * part_count;
  if (totals->component_count > 1)
    problem->axis[VALUE_AXIS].map[STORE].stride = totals->component_stride;
  problem->axis[problem->rank - 1].map[STORE].stride = 0;
  problem_add_axis_op(problem, STORE, (struct io_op){.kind = IO_BOUND, .length = 1}, problem->rank - 1);
}

/* The longest axis that the pass loops over and that every output lacks, or -1. */
static int find_summed_axis(const struct pass_builder *builder) {
  const uint32_t candidates = model_get_summed_axes(builder->model) & ~builder->axes;
  int longest = -1;
  for (int a = 0; a < GRID_AXES; a++)
    if (candidates >> a & 1 && (longest < 0 || builder->problem.axis[a].length > builder->problem.axis[longest].length))
      longest = a;
  return longest;
}

static bool init_runs(const struct pass_builder *builder, struct frame_runs *runs) {
  const struct grid_array *const output = builder->side[STORE].array;
  if (!builder->side[STORE].is_direct || builder->pass->has_terms)
    return false;
  if (builder->span->ending == ENDING_SUMMED) {
    runs->axis = find_summed_axis(builder);
  } else {
    const struct axis *const samples = &builder->problem.axis[output->sample_axis];
    if (!output->hop || output->absent_axes || builder->axes != 1U << output->sample_axis ||
        samples->stored_extent[STORE] || samples->range[STORE] || output->hop > INT32_MAX)
      return false;
    runs->axis = output->frame_axis;
    runs->halo = divide_up(output->window[output->sample_axis].count, output->hop) - 1;
  }
  if (runs->axis < 0)
    return false;
  const struct axis *const frames = &builder->problem.axis[runs->axis];
  runs->frame_count = frames->length;
  runs->bounds_stage = !segment_preserves_padding(
      builder->model, builder->chain->link[get_stage_link(builder->span)].segment->expression);
  for (int c = 0; c < MAX_COORDINATES; c++)
    runs->bounds_stage |= frames->map[builder->problem.pointwise.operand].weight[c] != 0;
  return true;
}

/* Sets the length of the runs, and finds the tree for them. */
static const struct node *find_tree_for_runs(const struct pass_builder *builder, struct frame_runs *runs,
                                             int64_t max_run_count) {
  const int64_t iteration_count = runs->frame_count + runs->halo;
  runs->run_length = divide_up(iteration_count, max_run_count);
  runs->run_count = divide_up(iteration_count, runs->run_length);
  struct problem problem = builder->problem;
  if (builder->span->ending == ENDING_SUMMED)
    state_frame_sum(builder, &problem, runs);
  else
    state_overlap_add(&problem, builder->side[STORE].array, runs);
  return find_tree(builder, &problem, INFINITY);
}

/* Powers of four, since other loops may fill the device; then the compute units times 1, 2, 3, 4, 6, 8, 12, ... */
static int64_t get_next_run_count(int64_t count, int64_t unit_count) {
  if (count < unit_count)
    return minimum(4 * count, unit_count);
  const int64_t multiple = count / unit_count;
  return (multiple + divide_up(multiple, multiple % 3 ? 2 : 3)) * unit_count;
}

/* More runs occupy the device better, but each has a halo, or totals that another kernel must add. */
static const struct node *find_accumulating_tree(const struct pass_builder *builder) {
  constexpr int64_t MAX_RUNS_PER_UNIT = 256;
  const struct profile *const profile = builder->planner->profile;
  struct frame_runs runs = {};
  if (!init_runs(builder, &runs))
    return nullptr;
  int64_t best_count = 1;
  double best_seconds = INFINITY;
  for (int64_t count = 1; count <= MAX_RUNS_PER_UNIT * profile->compute_units && runs.run_length != 1;
       count = get_next_run_count(count, profile->compute_units)) {
    const struct node *const tree = find_tree_for_runs(builder, &runs, count);
    if (!tree)
      return nullptr;
    double seconds = tree->seconds;
    if (builder->pass->intermediate)
      seconds += append_output_passes(builder->planner, builder->model, builder->pass)->seconds;
    if (seconds < best_seconds) {
      best_seconds = seconds;
      best_count = count;
    }
  }
  return find_tree_for_runs(builder, &runs, best_count);
}

struct operator_pass *append_transform_pass(struct planner *planner, struct chain *chain,
                                            const struct operator_pass *previous, const struct pass_span *span,
                                            double cost_bound) {
  struct operator_pass *const pass = ARENA_NEW(planner->arena, struct operator_pass, 1);
  struct pass_builder builder = {.planner = planner, .chain = chain, .model = chain->model, .span = span, .pass = pass};
  for (int i = 0; i < span->transform_count; i++)
    builder.axes |= 1U << get_first_transform(&builder)[i].axis;
  if (span->ending == ENDING_INTERMEDIATE)
    pass->intermediate = &chain->state[span->end];
  if (span->ending == ENDING_SUMMED)
    *(pass->intermediate = ARENA_NEW(planner->arena, struct grid_array, 1)) = chain->state[span->end];
  if (!build_problem(&builder, pass->intermediate))
    return nullptr;
  cost_bound -= pass_get_seconds(previous);
  pass->tree = span->ending >= ENDING_SUMMED ? find_accumulating_tree(&builder)
                                             : find_tree(&builder, &builder.problem, cost_bound);
  if (!pass->tree || pass->tree->seconds >= cost_bound)
    return nullptr;
  pass->previous = previous;
  pass->chain = chain;
  pass->span = *span;
  pass->seconds = pass_get_seconds(previous) + pass->tree->seconds;
  const int64_t batch = chain->model->shape[BATCH_AXIS];
  if (pass->has_terms)
    pass_reserve_partials(chain->model, pass, batch * chain->model->sum_count,
                          pass->tree->pass->workgroup_count / batch);
  return pass;
}
