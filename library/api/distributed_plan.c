/* Creates, queries and destroys distributed plans, and proposes bricks for them. */
#include <stdlib.h>

#include "library/api/check.h"
#include "library/api/distributed.h"
#include "library/api/float_environment.h"

static treefft_status check_layout(const treefft_problem *problem, enum array_role role) {
  const treefft_layout *const layout = layout_get(problem, role);
  const char *const name = layout_get_role_name(role);
  bool has_strides = layout->batch_stride || layout->offset || layout->explicit_strides, has_shape = false;
  for (int a = 0; a < TREEFFT_MAX_RANK; a++) {
    has_strides = has_strides || layout->strides[a];
    has_shape = has_shape || layout->shape[a];
  }
  if (has_strides)
    return FAIL(TREEFFT_INVALID_ARGUMENT,
                "problem.%s has strides, a batch_stride or an offset; a distributed plan takes them from its bricks",
                name);
  if (has_shape || layout->callback || layout_has_compiled_callback(layout))
    return FAIL(TREEFFT_UNSUPPORTED, "a distributed plan does not support problem.%s.%s", name,
                has_shape        ? "shape"
                : layout->source ? "source"
                : layout->linked ? "linked"
                                 : "callback");
  return TREEFFT_SUCCESS;
}

/* Returns the name of a member that is set and that distributed plans do not support, or null. */
static const char *find_unsupported_member(const treefft_problem *problem) {
  for (int a = 0; a < TREEFFT_MAX_RANK; a++)
    if (problem->start[a])
      return "start";
  if (problem->centred)
    return "centred";
  if (problem->input.range || problem->output.range)
    return problem->input.range ? "input.range" : "output.range";
  if (problem->sample)
    return "sample";
  return problem->window ? "window" : problem->power ? "power" : nullptr;
}

static treefft_status read_spec(const treefft_problem *problem, struct transform_spec *spec) {
  TRY(CHECK_NOT_NULL(problem));
  treefft_problem resolved = *problem;
  TRY(check_problem(&resolved));
  if (layout_is_empty(&resolved))
    return FAIL(TREEFFT_UNSUPPORTED, "a distributed plan does not support an empty problem");
  if (layout_is_convolution(problem->kind))
    return FAIL(TREEFFT_UNSUPPORTED,
                "problem.kind is %d; a distributed plan does not support convolutions, except as operators",
                (int)problem->kind);
  if (problem->rank > TREEFFT_MAX_DISTRIBUTED_RANK)
    return FAIL(TREEFFT_UNSUPPORTED, "problem.rank is %d; a distributed plan supports at most %d", problem->rank,
                TREEFFT_MAX_DISTRIBUTED_RANK);
  const char *const member = find_unsupported_member(problem);
  if (member)
    return FAIL(TREEFFT_UNSUPPORTED, "a distributed plan does not support problem.%s", member);
  TRY(check_layout(problem, ARRAY_INPUT));
  TRY(check_layout(problem, ARRAY_OUTPUT));
  *spec = spec_create(&resolved);
  return TREEFFT_SUCCESS;
}

struct brick_reader {
  treefft_distributed_plan *plan;
  const struct distributed_request *request;
  int current_device;
};

static void read_bricks(struct arena *arena, void *context) {
  const struct brick_reader *const reader = context;
  struct distributed_plan *const core = &reader->plan->core;
  field_read_bricks(arena, &core->field, reader->request->problem->rank, reader->request->distribution,
                    core->executor.communicator.member.rank, reader->current_device);
  list_brick_memory(arena, reader->plan, reader->request->options->may_overwrite_input);
}

static treefft_status check_distribution(const treefft_distribution *distribution) {
  TRY(CHECK_RESERVED(distribution, "distribution"));
  if (distribution->message_bytes > (size_t)MAX_MESSAGE_BYTES)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "distribution.message_bytes is %zu; it must be at most 2^30",
                distribution->message_bytes);
  if (distribution->chunk_bytes >= (size_t)LAYOUT_LIMIT)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "distribution.chunk_bytes is %zu; it must be less than 2^48",
                distribution->chunk_bytes);
  return TREEFFT_SUCCESS;
}

/* Validates this rank's problem and bricks, and gives the field its spec and this rank's partitions. */
static treefft_status read_request(treefft_distributed_plan *plan, const struct distributed_request *request) {
  if (request->distribution->device_mask)
    return FAIL(TREEFFT_INVALID_ARGUMENT,
                "distribution.device_mask is set; it is for operators, and a transform's bricks name their devices");
  TRY(read_spec(request->problem, &plan->core.field.spec));
  spec_set_message_sizes(&plan->core.field.spec, request->distribution);
  for (enum array_role role = ARRAY_INPUT; role <= ARRAY_OUTPUT; role++)
    plan->core.field.expression[role] = layout_get(request->problem, role)->expression;
  const struct device *device = nullptr;
  TRY(device_get_current(&device));
  return arena_run(&plan->core.arena, read_bricks, &(struct brick_reader){plan, request, device->index});
}

/* check_device() works on the current device, so this selects device `index` for the duration of the call. */
static treefft_status find_device(const struct distributed_request *request, int index, const struct device **device) {
  const struct device *current = nullptr;
  TRY(device_get_current(&current));
  if (index == current->index)
    return check_device(request->problem, request->options, device);
  TRY(device_select(index));
  const treefft_status status = check_device(request->problem, request->options, device);
  TRY(device_select(current->index));
  return status;
}

static treefft_status check_creation(treefft_distributed_plan **plan, const treefft_distributed_plan *created,
                                     const struct distributed_request *request) {
  if (!plan)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "`plan` is null");
  if (!created)
    return FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory for a distributed plan");
  TRY(check_distribution(request->distribution));
  return check_options(request->options);
}

treefft_status create_distributed_plan(treefft_distributed_plan **plan, struct distributed_request request,
                                       distributed_plan_builder *build) {
  USE_DEFAULT_FLOAT_ENVIRONMENT();
  static const treefft_options default_options;
  if (plan)
    *plan = nullptr;
  if (!request.distribution)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "`distribution` is null");
  request.options = request.options ? request.options : &default_options;
  request.find_device = find_device;
  struct communicator communicator;
  TRY(communicator_open(&communicator, request.distribution));
  treefft_distributed_plan *const created = malloc(sizeof *created);
  treefft_status status = communicator_reduce_status(&communicator, check_creation(plan, created, &request));
  if (!plan || !created) {
    free(created);
    communicator_close(&communicator);
    return status;
  }
  *created = (treefft_distributed_plan){.core.executor.communicator = communicator,
                                        .execution_lock = PTHREAD_MUTEX_INITIALIZER};
  if (status == TREEFFT_SUCCESS)
    status = build(created, &request);
  if (status == TREEFFT_SUCCESS)
    *plan = created;
  else
    treefft_distributed_destroy(created);
  return status;
}

static treefft_status build_transform(treefft_distributed_plan *plan, const struct distributed_request *request) {
  TRY(communicator_reduce_status(&plan->core.executor.communicator, read_request(plan, request)));
  return distributed_plan_build(&plan->core, request);
}

treefft_status treefft_distributed_create(treefft_distributed_plan **plan, const treefft_problem *problem,
                                          const treefft_distribution *distribution, const treefft_options *options) {
  return create_distributed_plan(
      plan, (struct distributed_request){.problem = problem, .distribution = distribution, .options = options},
      build_transform);
}

void treefft_distributed_destroy(treefft_distributed_plan *plan) {
  if (!plan)
    return;
  communicator_close(&plan->core.executor.communicator);
  distributed_operator_destroy(&plan->operator_plan);
  distributed_plan_destroy(&plan->core);
  pthread_mutex_destroy(&plan->execution_lock);
  free(plan);
}

const char *treefft_distributed_text(const treefft_distributed_plan *plan) {
  return !plan ? "" : plan->operator_plan.text ? plan->operator_plan.text : plan->core.text;
}

treefft_status treefft_distributed_get(const treefft_distributed_plan *plan, treefft_distributed_info *info) {
  TRY(CHECK_NOT_NULL(plan));
  TRY(CHECK_NOT_NULL(info));
  if (plan->constraints) {
    *info = distributed_operator_get_info(&plan->operator_plan);
    return TREEFFT_SUCCESS;
  }
  const struct executor *const executor = &plan->core.executor;
  *info = (treefft_distributed_info){.pinned_bytes = (size_t)executor->pinned_bytes};
  for (int p = 0; p < executor->context_count; p++)
    info->work_bytes += (size_t)executor->context[p].work_bytes;
  distributed_plan_add_info(&plan->core, info);
  return TREEFFT_SUCCESS;
}

treefft_status treefft_bricks_propose(const treefft_problem *problem, int parts, int part, bool transposed,
                                      treefft_brick *input, treefft_brick *output) {
  USE_DEFAULT_FLOAT_ENVIRONMENT();
  TRY(CHECK_NOT_NULL(input));
  TRY(CHECK_NOT_NULL(output));
  if (part < 0 || part >= parts)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "part is %d and parts is %d; they must satisfy 0 <= part < parts", part,
                parts);
  struct transform_spec spec;
  TRY(read_spec(problem, &spec));
  for (enum array_role role = ARRAY_INPUT; role <= ARRAY_OUTPUT; role++) {
    const struct box box = propose_box(&spec, role, parts, part, transposed);
    *(role == ARRAY_INPUT ? input : output) = box_convert_to_brick(&box, problem->rank);
  }
  return TREEFFT_SUCCESS;
}
