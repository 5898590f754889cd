/* The passes that transform nothing: a pointwise stage on its own, and the reductions to the outputs and the sums. Each
 * is a FUSION_MAP_REDUCE kernel, or two where a few outputs have many terms. */
#include <math.h>
#include <string.h>

#include "library/planner/cost/cost_model.h"
#include "library/planner/cost/occupancy.h"
#include "library/planner/operator/pass.h"

/* Coordinate 0 of both expressions of the kernel is the output. */
enum { OUTPUT_COORDINATE, TERM_COORDINATE, CHUNK_COORDINATE = TERM_COORDINATE };

constexpr int32_t DEFAULT_THREAD_COUNT = 256;
/* With more terms for each thread than the first number, they are divided into chunks of the second. So they are if
 * that saves more time than the further kernel takes. */
constexpr int64_t MAX_ROUNDS = 64;
constexpr int64_t CHUNK_ROUNDS = 8;

static struct operator_pass *create_pass(const struct operator_model *model, const struct operator_pass *previous,
                                         const char *name) {
  struct operator_pass *const pass = ARENA_NEW(model->arena, struct operator_pass, 1);
  *pass = (struct operator_pass){.previous = previous, .name = name, .config.mode = FUSION_MAP_REDUCE};
  pass->config.resident_workgroups = 1;
  pass->config.reduction.type = model->type;
  return pass;
}

static int64_t round_up_to_power_of_two(int64_t count, int64_t limit) {
  int64_t power = 1;
  while (power < count && power < limit)
    power *= 2;
  return power;
}

/* The time that few workgroups take to move this many bytes. */
static double estimate_traffic_seconds(const struct profile *profile, double bytes, int64_t workgroup_count) {
  return 1e-9 * bytes / profile->weights.gigabytes_per_second *
         fmax(1, (double)profile->compute_units / (double)workgroup_count);
}

/* Threads go to the terms as far as that coalesces the accesses, or as the outputs cannot fill the device. */
static void choose_grid(const struct profile *profile, struct kernel_config *config, int64_t output_count,
                        int64_t term_count, bool has_adjacent_terms) {
  constexpr int64_t MIN_COLUMNS = 8;
  const int64_t max_threads = minimum(profile->workgroup_threads, 1024);
  const int64_t device_threads = (int64_t)profile->compute_units * profile->unit_threads / 2;
  int64_t row_count = round_up_to_power_of_two(has_adjacent_terms ? term_count : 1, DEFAULT_THREAD_COUNT);
  const int64_t min_columns = has_adjacent_terms ? 1 : round_up_to_power_of_two(output_count, MIN_COLUMNS);
  while (row_count * output_count < device_threads && row_count * CHUNK_ROUNDS < term_count &&
         row_count * min_columns < max_threads)
    row_count *= 2;
  const int64_t column_count = maximum(DEFAULT_THREAD_COUNT / row_count, min_columns);
  const int64_t round_count = divide_up(term_count, row_count);
  config->thread_count = (int32_t)(row_count * column_count);
  config->reduction.output_count = output_count;
  config->reduction.term_count = term_count;
  const double bytes = (double)output_count * (double)term_count * (config->reduction.type == IR_F64 ? 8 : 4);
  const double idle_seconds = estimate_traffic_seconds(profile, bytes, divide_up(output_count, column_count)) -
                              estimate_traffic_seconds(profile, bytes, profile->compute_units);
  const bool has_chunks = round_count > MAX_ROUNDS || idle_seconds > 1e-6 * profile->weights.launch_microseconds;
  config->reduction.chunk_count = has_chunks ? divide_up(round_count, CHUNK_ROUNDS) : 1;
  config->reduction.column_count = (int32_t)column_count;
  config->reduction.has_adjacent_terms = has_adjacent_terms;
}

/* From the launch, the traffic at the bandwidth of device memory, and the instructions. */
static void estimate_pass(const struct planner *planner, const struct operator_model *model,
                          struct operator_pass *pass) {
  const struct profile *const profile = planner->profile;
  const struct reduction_shape *const shape = &pass->config.reduction;
  double instruction_count = 0;
  for (int side = LOAD; side <= STORE; side++) {
    const struct expression *const expression = pass->expression[side];
    const double count = (double)shape->output_count * (double)(side == LOAD ? shape->term_count : shape->chunk_count);
    instruction_count += count * expression_estimate_cost(expression);
    for (const struct expression_node *node = expression->node; node < expression->node + expression->count; node++)
      if (node->op == EXPRESSION_LOAD || node->op == EXPRESSION_STORE)
        pass->traffic_bytes += count * (double)(model->scalar_bytes *
                                                (node->op == EXPRESSION_LOAD ? node->integer : 1 + !!node->operand[3]));
  }
  const double lane_count = model->type == IR_F64 ? profile->double_lanes : profile->single_lanes;
  const double busy_seconds =
      1.25 * fmax(estimate_traffic_seconds(profile, pass->traffic_bytes, reduction_count_workgroups(shape)),
                  1e-6 * instruction_count / lane_count / profile->compute_units / profile->megahertz);
  pass->seconds = pass_get_seconds(pass->previous) +
                  cost_overlap_launch(&profile->weights, 1e-6 * profile->weights.gap_microseconds + busy_seconds);
}

int pass_reserve_partials(const struct operator_model *model, struct operator_pass *pass, int64_t total_count,
                          int64_t partial_count) {
  if (!pass->partials)
    pass->partials = ARENA_NEW(model->arena, struct operator_argument, 1);
  *pass->partials =
      (struct operator_argument){.source = SOURCE_WORK, .end_bytes = total_count * partial_count * model->scalar_bytes};
  pass->partial_count = partial_count;
  return argument_list_add(&pass->arguments, pass->partials);
}

static struct grid_access begin_plain_access(const struct operator_model *model, struct operator_pass *pass) {
  return (struct grid_access){.model = model, .builder = expression_begin(model->arena), .arguments = &pass->arguments};
}

static expression_value get_coordinate(struct grid_access *access, int coordinate) {
  return expression_leaf(&access->builder, EXPRESSION_COORDINATE, coordinate);
}

/* The index of a partial total. The output is the slowest, and the chunk the fastest. */
static expression_value locate_partial(struct grid_access *access, const struct operator_pass *writer, int total_count,
                                       expression_value output, int total, expression_value chunk) {
  const expression_value first = expression_add_integer(&access->builder, chunk, total * writer->partial_count);
  return expression_multiply_add(&access->builder, output, total_count * writer->partial_count, first);
}

/* Completes a pass that stores the totals of its chunks. */
static void store_partials(const struct planner *planner, const struct operator_model *model,
                           struct operator_pass *pass, int total_count) {
  const struct reduction_shape *const shape = &pass->config.reduction;
  if (total_count)
    pass_reserve_partials(model, pass, shape->output_count * total_count, shape->chunk_count);
  struct grid_access access = begin_plain_access(model, pass);
  const expression_value output = get_coordinate(&access, OUTPUT_COORDINATE);
  const expression_value chunk = get_coordinate(&access, CHUNK_COORDINATE);
  for (int t = 0; t < total_count; t++) {
    const expression_value index = locate_partial(&access, pass, total_count, output, t, chunk);
    access_store_real(&access, pass->partials, index, expression_leaf(&access.builder, EXPRESSION_INPUT, t));
  }
  pass->expression[STORE_EXPRESSION] = expression_finish(&access.builder);
  estimate_pass(planner, model, pass);
}

/* Completes a pass that has both expressions. If it needs chunks, a further pass adds them up. */
static const struct operator_pass *finish_reduction(const struct planner *planner, const struct operator_model *model,
                                                    struct operator_pass *pass, int64_t output_count,
                                                    int64_t term_count, bool has_adjacent_terms) {
  choose_grid(planner->profile, &pass->config, output_count, term_count, has_adjacent_terms);
  if (pass->config.reduction.chunk_count == 1) {
    estimate_pass(planner, model, pass);
    return pass;
  }
  struct operator_pass *const next = create_pass(model, pass, pass->name);
  next->expression[STORE_EXPRESSION] = pass->expression[STORE_EXPRESSION];
  next->array[STORE] = pass->array[STORE];
  pass->array[STORE] = nullptr;
  const int total_count = expression_count_indices(next->expression[STORE_EXPRESSION], EXPRESSION_INPUT);
  store_partials(planner, model, pass, total_count);
  next->arguments = pass->arguments;
  struct grid_access access = begin_plain_access(model, next);
  const expression_value output = get_coordinate(&access, OUTPUT_COORDINATE);
  const expression_value chunk = get_coordinate(&access, TERM_COORDINATE);
  for (int t = 0; t < total_count; t++) {
    const expression_value index = locate_partial(&access, pass, total_count, output, t, chunk);
    expression_add_effect(&access.builder, EXPRESSION_TERM, t, access_load_real(&access, pass->partials, index, 0));
  }
  next->expression[LOAD_EXPRESSION] = expression_finish(&access.builder);
  return finish_reduction(planner, model, next, output_count, pass->partial_count, true);
}

/* Takes the indices along the axes that have a count from a coordinate. Returns the product of the counts. */
static int64_t index_by_coordinate(struct grid_access *access, int coordinate, const int64_t *counts) {
  int64_t product = 1;
  for (int axis = 0; axis < GRID_AXES; axis++)
    product *= maximum(counts[axis], 1);
  access_set_digits(access, get_coordinate(access, coordinate), counts);
  return product;
}

struct pointwise_translation {
  struct grid_access access;
  expression_value result[2 * TREEFFT_MAX_COMPONENTS];
};

static expression_value collect_results(void *context, struct expression_builder *builder,
                                        const struct expression_node *node) {
  struct pointwise_translation *const translation = context;
  if (node->op != EXPRESSION_RESULT)
    return access_substitute(&translation->access, builder, node);
  translation->result[node->index] = node->operand[0];
  return 0;
}

/* In place, a thread must overwrite only the elements that it has read itself. */
static bool can_write_outputs_over_inputs(const struct operator_model *model) {
  for (const struct grid_array *array = model->array; array < model->array + model->array_count; array++) {
    const struct grid_array *const input = model_find_aliased_input(model, array);
    if (input && !arrays_have_same_layout(input, array))
      return false;
  }
  return true;
}

const struct operator_pass *append_pointwise_pass(const struct planner *planner, struct chain *chain,
                                                  const struct operator_pass *previous, int link,
                                                  enum pass_ending ending) {
  const struct operator_model *const model = chain->model;
  const struct segment *const segment = chain->link[link].segment;
  if (link == 0 && ending == ENDING_OUTPUTS && !can_write_outputs_over_inputs(model))
    return nullptr;
  struct operator_pass *const pass = create_pass(model, previous, "KERNEL_POINTWISE");
  pass->has_terms = expression_has_terms(segment->expression);
  pass->array[LOAD] = link ? &chain->state[link] : nullptr;
  pass->array[STORE] = pass->intermediate = ending == ENDING_INTERMEDIATE ? &chain->state[link + 1] : nullptr;
  pass->is_in_place = link && pass->intermediate && arrays_have_same_layout(pass->array[LOAD], pass->intermediate);

  struct pointwise_translation translation = {.access =
                                                  access_begin(model, &pass->arguments, chain->state[link].window)};
  struct grid_access *const access = &translation.access;
  access->source = pass->array[LOAD];
  int64_t output_counts[GRID_AXES] = {}, term_counts[GRID_AXES] = {};
  for (int axis = 0; axis < GRID_AXES; axis++)
    (pass->has_terms && axis != BATCH_AXIS ? term_counts : output_counts)[axis] = access->window[axis].count;
  const int64_t output_count = index_by_coordinate(access, OUTPUT_COORDINATE, output_counts);
  const int64_t term_count = index_by_coordinate(access, TERM_COORDINATE, term_counts);
  expression_inline(&access->builder, segment->expression, collect_results, &translation);
  for (int value = 0; value < segment->value_count; value++) {
    int component = value;
    const struct grid_array *const array =
        pass->intermediate ? pass->intermediate : model_find_output(model, value, &component);
    access_write(access, array, 2 * component, translation.result[2 * value],
                 array->is_real ? 0 : translation.result[2 * value + 1], 0);
    pass->array[STORE] = array;
  }
  pass->expression[LOAD_EXPRESSION] = expression_finish(&access->builder);
  choose_grid(planner->profile, &pass->config, output_count, term_count, pass->has_terms);
  store_partials(planner, model, pass, pass->has_terms ? model->sum_count : 0);
  return pass;
}

/* Sample t of an overlap-add has a term from frame t / hop and from each frame before it that reaches t. */
static void select_overlapping_frame(struct grid_access *access, const struct grid_array *output) {
  struct expression_builder *const builder = &access->builder;
  expression_value *const frame = &access->index[output->frame_axis], *const sample =
                                                                          &access->index[output->sample_axis];
  const expression_value distance = *frame;
  *frame = expression_multiply_add(builder, distance, -1,
                                   expression_apply_constant(builder, EXPRESSION_QUOTIENT, *sample, output->hop));
  *sample = expression_multiply_add(builder, distance, output->hop,
                                    expression_apply_constant(builder, EXPRESSION_REMAINDER, *sample, output->hop));
  access->predicate = expression_apply(builder, EXPRESSION_NOT, expression_is_below(builder, *frame, 0), 0);
  for (int i = 0; i < 2; i++) {
    const int axis = i ? output->sample_axis : output->frame_axis;
    access->predicate = expression_apply(builder, EXPRESSION_AND, access->predicate,
                                         expression_is_below(builder, access->index[axis], output->window[axis].count));
  }
}

/* The squared modulus of a value in both frames of a pair: the mean of the state's at the point and at its mirror. */
static expression_value read_pair_power(struct grid_access *access, int value) {
  struct expression_builder *const builder = &access->builder;
  const int axis = __builtin_ctz(access->model->segment->axes);
  const struct window *const windows = access->window;
  const expression_value mode = access->index[axis], direct = access_read(access, access->source, 2 * value);
  const int64_t length = access->model->shape[axis];
  struct window mirror_windows[GRID_AXES];
  memcpy(mirror_windows, windows, sizeof mirror_windows);
  mirror_windows[axis] = access->source->window[axis];
  access->window = mirror_windows;
  access->index[axis] = expression_apply_constant(
      builder, EXPRESSION_REMAINDER, expression_multiply_add(builder, mode, -1, expression_integer(builder, length)),
      length);
  const expression_value mirror = access_read(access, access->source, 2 * value);
  access->window = windows;
  access->index[axis] = mode;
  const expression_value total = expression_apply(builder, EXPRESSION_ADD, direct, mirror);
  return expression_apply(builder, EXPRESSION_MULTIPLY, total, expression_real(builder, 0.5));
}

static expression_value weight_pair_powers(void *context, struct expression_builder *builder,
                                           const struct expression_node *node) {
  struct pointwise_translation *const translation = context;
  return node->op == EXPRESSION_INPUT ? read_pair_power(&translation->access, node->index / 2)
                                      : collect_results(context, builder, node);
}

/* The output's components are the values of the state from `first_value` on. */
static const struct operator_pass *append_output_pass(const struct planner *planner, const struct operator_model *model,
                                                      const struct operator_pass *previous,
                                                      const struct grid_array *state, const struct grid_array *output,
                                                      int first_value) {
  struct operator_pass *const pass = create_pass(model, previous, "KERNEL_REDUCE");
  pass->array[LOAD] = state;
  pass->array[STORE] = output;
  struct window windows[GRID_AXES];
  int64_t output_counts[GRID_AXES] = {}, term_counts[GRID_AXES] = {};
  bool has_adjacent_terms = false;
  for (int axis = 0; axis < GRID_AXES; axis++) {
    const bool is_absent = output->absent_axes >> axis & 1;
    windows[axis] = (is_absent ? state : output)->window[axis];
    (is_absent ? term_counts : output_counts)[axis] = windows[axis].count;
    has_adjacent_terms |= is_absent && state->stride[axis] == 1;
  }
  if (output->hop) {
    term_counts[output->frame_axis] = divide_up(output_counts[output->sample_axis], output->hop);
    output_counts[output->sample_axis] += (output_counts[output->frame_axis] - 1) * output->hop;
    output_counts[output->frame_axis] = 1;
  }
  struct pointwise_translation translation = {.access = access_begin(model, &pass->arguments, windows)};
  struct grid_access *const load = &translation.access;
  load->source = state;
  struct grid_access store = access_begin(model, &pass->arguments, windows);
  index_by_coordinate(&store, OUTPUT_COORDINATE, output_counts);
  const int64_t output_count = index_by_coordinate(load, OUTPUT_COORDINATE, output_counts);
  const int64_t term_count = index_by_coordinate(load, TERM_COORDINATE, term_counts);
  if (output->hop)
    select_overlapping_frame(load, output);
  if (model->pair_weighting)
    expression_inline(&load->builder, model->pair_weighting, weight_pair_powers, &translation);
  const int part_count = output->is_real ? 1 : 2;
  for (int c = 0; c < output->component_count; c++) {
    expression_value totals[2] = {};
    for (int part = 0; part < part_count; part++) {
      const int scalar = 2 * (first_value + c) + part;
      expression_add_effect(&load->builder, EXPRESSION_TERM, c * part_count + part,
                            model->pair_weighting ? translation.result[scalar] : access_read(load, state, scalar));
      totals[part] = expression_leaf(&store.builder, EXPRESSION_INPUT, c * part_count + part);
    }
    access_write(&store, output, 2 * c, totals[0], totals[1], 0);
  }
  pass->expression[LOAD_EXPRESSION] = expression_finish(&load->builder);
  pass->expression[STORE_EXPRESSION] = expression_finish(&store.builder);
  return finish_reduction(planner, model, pass, output_count, term_count, has_adjacent_terms);
}

const struct operator_pass *append_output_passes(const struct planner *planner, const struct operator_model *model,
                                                 const struct operator_pass *previous) {
  const struct grid_array *const state = previous->intermediate;
  int value = 0;
  for (const struct grid_array *array = model->array; array < model->array + model->array_count; array++)
    if (array->role == TREEFFT_OUTPUT) {
      if (array->elements.count) /* a slice may have none */
        previous = append_output_pass(planner, model, previous, state, array, value);
      value += array->component_count;
    }
  return previous;
}

/* The total of one sum's partials over all passes, at one index among them. */
static expression_value add_partials(struct grid_access *access, const struct operator_pass *last,
                                     expression_value item, int sum, expression_value chunk) {
  expression_value total = expression_real(&access->builder, 0);
  for (const struct operator_pass *pass = last; pass; pass = pass->previous)
    if (pass->has_terms) {
      const expression_value index = locate_partial(access, pass, access->model->sum_count, item, sum, chunk);
      const expression_value exists = expression_is_below(&access->builder, chunk, pass->partial_count);
      total = expression_apply(&access->builder, EXPRESSION_ADD, total,
                               access_load_real(access, pass->partials, index, exists));
    }
  return total;
}

/* A small reduction saves its launch if further workgroups of the previous pass's last kernel run it, one for each
 * output. That pass must not write any of its terms. */
static bool try_attaching(const struct profile *profile, struct operator_pass *pass, int64_t output_count,
                          int64_t term_count) {
  const struct node *host = !pass->previous || pass->previous->has_terms ? nullptr : pass->previous->tree;
  while (host && !host->kernel)
    host = host->child[host->child_count - 1].node;
  if (!host || fusion_get_traits(host->kernel->config.mode)->has_task_queue)
    return false;
  struct kernel_config config = host->kernel->config;
  config.reduction = (struct reduction_shape){output_count,
                                              term_count,
                                              .chunk_count = 1,
                                              .column_count = 1,
                                              .type = pass->config.reduction.type,
                                              .has_adjacent_terms = true};
  const int64_t workgroup_count =
      kernel_plan_count_workgroups(host->kernel) + kernel_count_attached_workgroups(&config);
  if (term_count > 2 * CHUNK_ROUNDS * config.thread_count || output_count > profile->compute_units ||
      workgroup_count > get_launch_capacity(profile, config.thread_count))
    return false;
  pass->config = config;
  pass->arguments = pass->previous->arguments;
  pass->inherited_argument_count = pass->arguments.count;
  pass->seconds = pass->previous->seconds;
  return true;
}

/* One pass for all of the sums that have the batch, or for all that lack it. */
static const struct operator_pass *append_sum_pass(const struct planner *planner, const struct operator_model *model,
                                                   const struct operator_pass *previous, bool has_batch) {
  int64_t chunk_count = 1;
  for (const struct operator_pass *pass = previous; pass; pass = pass->previous)
    chunk_count = maximum(chunk_count, pass->has_terms ? pass->partial_count : 1);
  struct operator_pass *const pass = create_pass(model, previous, "KERNEL_SUM");
  const int64_t batch = model->shape[BATCH_AXIS];
  const int64_t output_count = has_batch ? batch : 1, term_count = chunk_count * (has_batch ? 1 : batch);
  pass->is_attached = try_attaching(planner->profile, pass, output_count, term_count);
  struct grid_access load = begin_plain_access(model, pass), store = begin_plain_access(model, pass);
  const expression_value term = get_coordinate(&load, TERM_COORDINATE);
  const expression_value chunk = expression_apply_constant(&load.builder, EXPRESSION_REMAINDER, term, chunk_count);
  const expression_value item = has_batch
                                    ? get_coordinate(&load, OUTPUT_COORDINATE)
                                    : expression_apply_constant(&load.builder, EXPRESSION_QUOTIENT, term, chunk_count);
  store.index[BATCH_AXIS] = get_coordinate(&store, OUTPUT_COORDINATE);
  int sum = 0, total = 0;
  for (const struct grid_array *array = model->array; array < model->array + model->array_count; array++)
    for (int c = 0; array->role == TREEFFT_SUM && c < array->component_count; c++, sum++) {
      if (has_batch == (array->absent_axes >> BATCH_AXIS & 1))
        continue;
      store.window = array->window;
      pass->array[STORE] = array;
      expression_add_effect(&load.builder, EXPRESSION_TERM, total, add_partials(&load, previous, item, sum, chunk));
      access_write(&store, array, 2 * c, expression_leaf(&store.builder, EXPRESSION_INPUT, total++), 0, 0);
    }
  if (!total)
    return previous;
  pass->expression[LOAD_EXPRESSION] = expression_finish(&load.builder);
  pass->expression[STORE_EXPRESSION] = expression_finish(&store.builder);
  return pass->is_attached ? pass : finish_reduction(planner, model, pass, output_count, term_count, true);
}

const struct operator_pass *append_sum_passes(const struct planner *planner, const struct operator_model *model,
                                              const struct operator_pass *previous) {
  return append_sum_pass(planner, model, append_sum_pass(planner, model, previous, true), false);
}
