/* Creates and destroys the executables, the exchanges and the memory of a distributed operator. */
#include "library/distributed/operator/distributed_operator.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

#include "library/planner/search/tree.h"
#include "shared/support/error.h"
#include "shared/support/integer_math.h"

/* They are gathered from all ranks through host memory. */
constexpr int64_t MAX_SHARED_SUMS = 1 << 20;

struct operator_builder {
  struct distributed_operator *plan;
  const struct distributed_request *request;
  int phase, part; /* that are being built */
};

static int get_global_part(const struct distributed_operator *plan, int part) {
  return plan->communicator->member.rank * plan->part_count + part;
}

static void allocate_shared_sums(struct distributed_operator *plan) {
  const struct operator_model *const model = plan->layout->chain->model;
  const int rank_count = plan->communicator->member.size;
  struct shared_sums *const sums = &plan->sums;
  for (int a = 0; a < model->array_count && rank_count * plan->part_count > 1; a++)
    if (operator_layout_shares_sum(plan->layout, a)) {
      sums->array_mask |= 1U << a;
      sums->count += model->array[a].elements.count;
    }
  if (sums->count > MAX_SHARED_SUMS)
    arena_fail(&plan->arena, TREEFFT_UNSUPPORTED,
               "the sums have %" PRId64 " elements that are added over all parts; the limit is 2^20", sums->count);
  sums->totals = ARENA_NEW(&plan->arena, double, (size_t)(sums->count * (rank_count + 1) + 1));
  sums->staging = ARENA_NEW(&plan->arena, double, (size_t)sums->count + 1);
}

static void lay_out_parts(struct arena *arena, void *context) {
  const struct operator_builder *const builder = context;
  const struct distributed_request *const request = builder->request;
  struct distributed_operator *const plan = builder->plan;
  const struct operator_model *const model = model_create(arena, request->description);
  const struct device *current = nullptr;
  arena_require(arena, device_get_current(&current));
  uint64_t device_mask = request->distribution->device_mask;
  const int part_count = device_mask ? __builtin_popcountll(device_mask) : 1;
  const struct operator_layout *const layout =
      operator_layout_create(model, part_count * plan->communicator->member.size);
  plan->part = ARENA_NEW(arena, struct operator_part, (size_t)part_count);
  plan->exchange = ARENA_NEW(arena, struct distributed_plan, (size_t)layout->phase_count);
  plan->part_count = part_count;
  plan->layout = layout;
  for (int p = 0; p < part_count; p++, device_mask &= device_mask - 1) {
    struct operator_part *const part = &plan->part[p];
    const int device = device_mask ? __builtin_ctzll(device_mask) : current->index;
    arena_require(arena, request->find_device(request, device, &part->device));
    part->model = operator_layout_slice_arrays(layout, get_global_part(plan, p));
    for (int a = 0; a < model->array_count; a++) {
      const struct box box = operator_layout_get_brick(layout, a, get_global_part(plan, p));
      part->brick[a] = box_convert_to_brick(&box, request->description->rank);
      part->brick[a].device = device;
    }
  }
  allocate_shared_sums(plan);
}

static uint64_t hash_integers(uint64_t hash, const int64_t *values, size_t count) {
  return XXH3_64bits_withSeed(values, count * sizeof *values, hash);
}

static uint64_t hash_model(const struct operator_model *model, int part_count) {
  uint64_t hash = XXH3_64bits(model->constants, (size_t)model->constant_count * sizeof *model->constants);
  hash = hash_integers(hash, (int64_t[]){part_count, model->scalar_bytes}, 2);
  for (int axis = 0; axis < GRID_AXES; axis++)
    hash = hash_integers(hash, (int64_t[]){model->shape[axis], model_get_axis_type(model, axis)}, 2);
  for (const struct segment *segment = model->segment; segment < model->segment + model->segment_count; segment++) {
    hash = hash_integers(hash, (int64_t[]){segment->axes, segment->is_inverse}, 2);
    hash = XXH3_64bits_withSeed(segment->expression, expression_get_bytes(segment->expression), hash);
  }
  for (const struct grid_array *array = model->array; array < model->array + model->array_count; array++) {
    hash = hash_integers(hash, (int64_t[]){array->role, array->is_real, array->component_count, array->absent_axes}, 4);
    for (int axis = 0; axis < GRID_AXES; axis++)
      hash = hash_integers(hash, (int64_t[]){array->window[axis].count, array->window[axis].range}, 2);
  }
  return hash;
}

/* Collective. */
static treefft_status check_ranks_agree(const struct distributed_operator *plan) {
  const struct communicator *const communicator = plan->communicator;
  const uint64_t hash = hash_model(plan->layout->chain->model, plan->part_count);
  uint64_t root_hash = hash;
  if (communicator->member.size > 1)
    TRY(CALL_TRANSPORT(communicator, broadcast, &root_hash, sizeof root_hash, 0));
  return communicator_reduce_status(
      communicator,
      hash == root_hash
          ? TREEFFT_SUCCESS
          : FAIL(TREEFFT_INVALID_ARGUMENT,
                 "description, or the number of bits in distribution.device_mask, differs from rank 0's"));
}

/* The field is the state after the phase. Its batch has the components of each batch item. */
static void read_exchange_bricks(struct arena *arena, void *context) {
  const struct operator_builder *const builder = context;
  const struct distributed_operator *const plan = builder->plan;
  const int link = plan->layout->phase[builder->phase].end;
  const struct grid_array *const state = &plan->layout->chain->state[link];
  treefft_problem problem = {.kind = state->is_real ? TREEFFT_R2R : TREEFFT_C2C_FORWARD,
                             .precision = builder->request->description->precision,
                             .rank = TREEFFT_MAX_DISTRIBUTED_RANK,
                             .batch = (size_t)(state->window[BATCH_AXIS].count * state->component_count),
                             .scale = 1};
  for (int axis = 0; axis < problem.rank; axis++)
    problem.shape[axis] = (size_t)state->window[axis].count;
  struct field *const field = &plan->exchange[builder->phase].field;
  field->spec = spec_create(&problem);
  spec_set_message_sizes(&field->spec, builder->request->distribution);
  treefft_brick *bricks[2];
  for (enum array_role role = ARRAY_INPUT; role <= ARRAY_OUTPUT; role++) {
    bricks[role] = ARENA_NEW(arena, treefft_brick, (size_t)plan->part_count);
    for (int p = 0; p < plan->part_count; p++) {
      struct box box =
          operator_layout_get_state_box(plan->layout, builder->phase + (int)role, link, get_global_part(plan, p));
      box.upper[0] *= state->component_count;
      bricks[role][p] = box_convert_to_brick(&box, problem.rank);
      bricks[role][p].device = plan->part[p].brick->device;
      int64_t *const bytes = &plan->part[p].state_bytes[role];
      *bytes = maximum(*bytes, round_up(spec_count_bytes(&field->spec, &box, false), BUFFER_ALIGNMENT));
    }
  }
  const treefft_distribution distribution = {.inputs = bricks[ARRAY_INPUT],
                                             .outputs = bricks[ARRAY_OUTPUT],
                                             .input_count = (size_t)plan->part_count,
                                             .output_count = (size_t)plan->part_count};
  field_read_bricks(arena, field, problem.rank, &distribution, plan->communicator->member.rank, 0);
}

/* Collective. */
static treefft_status build_exchange(struct operator_builder *builder) {
  const struct distributed_operator *const plan = builder->plan;
  struct distributed_plan *const exchange = &plan->exchange[builder->phase];
  exchange->executor = (struct executor){.communicator = *plan->communicator, .uses_external_memory = true};
  TRY(communicator_reduce_status(plan->communicator, arena_run(&exchange->arena, read_exchange_bricks, builder)));
  return distributed_plan_build(exchange, builder->request);
}

static void create_executable(struct arena *arena, void *context) {
  const struct operator_builder *const builder = context;
  struct operator_part *const part = &builder->plan->part[builder->part];
  struct operator_model *const model = ARENA_NEW(arena, struct operator_model, 1);
  *model = *part->model;
  model->arena = arena;
  if (!operator_layout_slice_phase(builder->plan->layout, builder->phase, get_global_part(builder->plan, builder->part),
                                   model))
    return;
  treefft_options options = *builder->request->options;
  options.compilation = TREEFFT_COMPILE_EAGER;
  arena_require(arena, operator_executable_create(&part->executable[builder->phase], part->device, model, &options));
  part->writes_sums[builder->phase] = model->slice->writes_sums;
  const size_t work_bytes =
      executable_get_work_bytes(operator_executable_get_launches(part->executable[builder->phase]));
  part->scratch_bytes = maximum(part->scratch_bytes, (int64_t)work_bytes);
}

static int64_t count_memory_bytes(const struct operator_part *part) {
  return part->state_bytes[ARRAY_INPUT] + part->state_bytes[ARRAY_OUTPUT] + part->scratch_bytes;
}

/* An exchange has one context for each part. */
static treefft_status allocate_memory(struct distributed_operator *plan) {
  struct distributed_plan *const end = plan->exchange + plan->layout->phase_count - 1;
  int64_t message_count = 0;
  for (const struct distributed_plan *exchange = plan->exchange; exchange < end; exchange++) {
    message_count = maximum(message_count, exchange->executor.max_message_count);
    plan->pinned_bytes = maximum(plan->pinned_bytes, exchange->executor.pinned_bytes);
    for (int p = 0; p < plan->part_count; p++)
      plan->part[p].scratch_bytes = maximum(plan->part[p].scratch_bytes, exchange->executor.context[p].work_bytes);
  }
  if (message_count)
    TRY(CALL_TRANSPORT(plan->communicator, reserve, (size_t)message_count));
  if (plan->pinned_bytes)
    TRY(plan->part->device->backend->allocate_pinned(plan->part->device, (size_t)plan->pinned_bytes, &plan->pinned));
  for (struct operator_part *part = plan->part; part < plan->part + plan->part_count; part++) {
    void *memory = nullptr;
    TRY(part->device->backend->allocate(part->device, (size_t)maximum(count_memory_bytes(part), 1), &memory));
    part->memory = memory;
  }
  for (struct distributed_plan *exchange = plan->exchange; exchange < end; exchange++) {
    exchange->executor.pinned = plan->pinned;
    for (int p = 0; p < plan->part_count; p++)
      exchange->executor.context[p].work = part_get_scratch(&plan->part[p]);
  }
  return TREEFFT_SUCCESS;
}

static void print_phase(struct text *text, const struct distributed_operator *plan, int phase) {
  const struct operator_layout *const layout = plan->layout;
  const int cut_count = (layout->process_grid[0] > 1) + (layout->process_grid[1] > 1);
  text_append(text, "  %s", (const char *[]){"WHOLE", "SLABS cut along", "PENCILS cut along"}[cut_count]);
  for (int d = 0; d < 2; d++)
    if (layout->process_grid[d] > 1)
      text_append(text, " %s",
                  (const char *[]){"0", "1", "2", [BATCH_AXIS] = "batch"}[layout->phase[phase].cut_axis[d]]);
  text_append(text, "\n");
  for (const struct operator_part *part = plan->part; part < plan->part + plan->part_count; part++)
    if (part->executable[phase]) {
      text_append(text, "    OPERATOR on device %d\n", part->brick->device);
      text_append_lines(text, "      ", executable_get_text(operator_executable_get_launches(part->executable[phase])));
    }
  if (phase + 1 == layout->phase_count)
    return;
  treefft_distributed_info info = {};
  distributed_plan_add_info(&plan->exchange[phase], &info);
  text_append(text, "  EXCHANGE %zu bytes, %zu from this rank\n", info.total_bytes, info.sent_bytes);
}

static void print_operator(struct arena *arena, void *context) {
  struct distributed_operator *const plan = context;
  struct text text = {.arena = arena};
  text_append(&text, "DISTRIBUTED rank %d of %d\n", plan->communicator->member.rank, plan->communicator->member.size);
  for (int phase = 0; phase < plan->layout->phase_count; phase++)
    print_phase(&text, plan, phase);
  plan->text = text.data;
}

static treefft_status build_parts(struct operator_builder *builder) {
  struct distributed_operator *const plan = builder->plan;
  for (builder->phase = 0; builder->phase < plan->layout->phase_count; builder->phase++)
    for (builder->part = 0; builder->part < plan->part_count; builder->part++)
      TRY(arena_run_temporary(create_executable, builder));
  TRY(allocate_memory(plan));
  return arena_run(&plan->arena, print_operator, plan);
}

treefft_status distributed_operator_build(struct distributed_operator *plan, const struct communicator *communicator,
                                          const struct distributed_request *request) {
  struct operator_builder builder = {.plan = plan, .request = request};
  plan->communicator = communicator;
  TRY(communicator_reduce_status(communicator, arena_run(&plan->arena, lay_out_parts, &builder)));
  TRY(check_ranks_agree(plan));
  for (; builder.phase + 1 < plan->layout->phase_count; builder.phase++)
    TRY(build_exchange(&builder));
  return communicator_reduce_status(communicator, build_parts(&builder));
}

void distributed_operator_destroy(struct distributed_operator *plan) {
  for (int phase = 0; plan->layout && phase < plan->layout->phase_count; phase++) {
    distributed_plan_destroy(&plan->exchange[phase]);
    for (int p = 0; p < plan->part_count; p++)
      operator_executable_destroy(plan->part[p].executable[phase]);
  }
  for (int p = 0; p < plan->part_count && plan->part[p].memory; p++)
    plan->part[p].device->backend->release(plan->part[p].device, plan->part[p].memory);
  if (plan->pinned)
    plan->part->device->backend->release_pinned(plan->part->device, plan->pinned);
  arena_free(&plan->arena);
}

treefft_distributed_info distributed_operator_get_info(const struct distributed_operator *plan) {
  treefft_distributed_info info = {.pinned_bytes = (size_t)plan->pinned_bytes};
  for (int p = 0; p < plan->part_count; p++)
    info.work_bytes += (size_t)count_memory_bytes(&plan->part[p]);
  for (int phase = 0; phase + 1 < plan->layout->phase_count; phase++)
    distributed_plan_add_info(&plan->exchange[phase], &info);
  return info;
}
