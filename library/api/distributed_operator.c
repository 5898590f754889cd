/* The entry points of distributed operators. */
#include "library/api/check.h"
#include "library/api/distributed.h"
#include "library/api/float_environment.h"
#include "library/api/operator_arguments.h"

static treefft_status check_request(const struct distributed_request *request) {
  const treefft_distribution *const distribution = request->distribution;
  if (!request->description)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "`description` is null");
  if (distribution->input_count || distribution->output_count)
    return FAIL(TREEFFT_INVALID_ARGUMENT,
                "distribution.input_count is %zu and output_count is %zu; both must be 0, because an operator's plan "
                "chooses the bricks",
                distribution->input_count, distribution->output_count);
  return TREEFFT_SUCCESS;
}

static void create_constraints(struct arena *arena, void *context) {
  treefft_distributed_plan *const plan = context;
  plan->constraints = ARENA_NEW(arena, struct operator_constraints, (size_t)plan->operator_plan.part_count);
  for (int p = 0; p < plan->operator_plan.part_count; p++)
    operator_constraints_init(&plan->constraints[p], plan->operator_plan.part[p].model, 0);
}

static treefft_status build_operator(treefft_distributed_plan *plan, const struct distributed_request *request) {
  const struct communicator *const communicator = &plan->core.executor.communicator;
  TRY(communicator_reduce_status(communicator, check_request(request)));
  TRY(distributed_operator_build(&plan->operator_plan, communicator, request));
  return communicator_reduce_status(communicator, arena_run(&plan->core.arena, create_constraints, plan));
}

treefft_status treefft_distributed_operator_create(treefft_distributed_plan **plan, const treefft_operator *description,
                                                   const treefft_distribution *distribution,
                                                   const treefft_options *options) {
  static const treefft_problem without_callbacks;
  return create_distributed_plan(
      plan,
      (struct distributed_request){
          .problem = &without_callbacks, .description = description, .distribution = distribution, .options = options},
      build_operator);
}

static treefft_status check_is_operator(const treefft_distributed_plan *plan) {
  return plan->constraints
             ? TREEFFT_SUCCESS
             : FAIL(TREEFFT_INVALID_ARGUMENT, "the plan is not an operator's; treefft_distributed_execute() runs it");
}

treefft_status treefft_distributed_operator_get_brick(const treefft_distributed_plan *plan, int part, int array,
                                                      treefft_brick *brick) {
  TRY(CHECK_NOT_NULL(plan));
  TRY(CHECK_NOT_NULL(brick));
  TRY(check_is_operator(plan));
  TRY(check_member_range("part", part, plan->operator_plan.part_count - 1));
  TRY(check_member_range("array", array, plan->constraints->array_count - 1));
  *brick = plan->operator_plan.part[part].brick[array];
  return TREEFFT_SUCCESS;
}

static treefft_status prepare_execution(const treefft_distributed_plan *plan, void *const *arrays,
                                        const double *scalars, void *stream) {
  TRY(check_is_operator(plan));
  for (int p = 0; p < plan->operator_plan.part_count; p++)
    TRY(bind_operator_arguments(&plan->constraints[p], arrays ? &arrays[p * plan->constraints->array_count] : nullptr,
                                scalars, nullptr, plan->operator_plan.part[p].sources));
  return stream ? treefft_synchronize(stream) : TREEFFT_SUCCESS;
}

treefft_status treefft_distributed_operator_execute(treefft_distributed_plan *plan, void *const *arrays,
                                                    const double *scalars, void *stream) {
  USE_DEFAULT_FLOAT_ENVIRONMENT();
  TRY(CHECK_NOT_NULL(plan));
  pthread_mutex_lock(&plan->execution_lock);
  treefft_status status =
      communicator_reduce_status(&plan->core.executor.communicator, prepare_execution(plan, arrays, scalars, stream));
  if (status == TREEFFT_SUCCESS)
    status = distributed_operator_run(&plan->operator_plan);
  pthread_mutex_unlock(&plan->execution_lock);
  return status;
}
