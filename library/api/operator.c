/* The entry points of operators. */
#include "treefft/operator.h"

#include <stdlib.h>

#include "library/api/check.h"
#include "library/api/float_environment.h"
#include "library/api/operator_arguments.h"
#include "library/api/plan.h"
#include "library/runtime/operator_executable.h"

struct operator_job {
  const treefft_operator *description;
  const treefft_options *options;
  treefft_plan *plan;
};

static void build_plan(struct arena *arena, void *context) {
  const struct operator_job *const job = context;
  treefft_plan *const plan = job->plan;
  const struct operator_model *const model = model_create(arena, job->description);
  const struct device *device = nullptr;
  arena_require(arena, check_device(&(treefft_problem){}, job->options, &device));
  arena_require(arena, operator_executable_create(&plan->operator_executable, device, model, job->options));
  plan->executable = operator_executable_get_launches(plan->operator_executable);
  plan->work_bytes = executable_get_work_bytes(plan->executable);
  plan->operator_constraints = calloc(1, sizeof *plan->operator_constraints);
  if (!plan->operator_constraints)
    arena_fail(arena, TREEFFT_OUT_OF_MEMORY, "out of host memory (an operator's constraints)");
  operator_constraints_init(plan->operator_constraints, model, (int64_t)plan->work_bytes);
}

treefft_status treefft_operator_plan_create(treefft_plan **plan, const treefft_operator *description,
                                            const treefft_options *options) {
  TRY(CHECK_NOT_NULL(plan));
  *plan = nullptr;
  TRY(CHECK_NOT_NULL(description));
  USE_DEFAULT_FLOAT_ENVIRONMENT();
  treefft_options plan_options = options ? *options : (treefft_options){};
  struct operator_job job = {description, &plan_options, nullptr};
  TRY(check_options(&plan_options));
  TRY(apply_compilation_variable(&plan_options.compilation));
  job.plan = calloc(1, sizeof *job.plan);
  if (!job.plan)
    return FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory (%zu bytes for a plan)", sizeof *job.plan);
  const treefft_status status = arena_run_temporary(build_plan, &job);
  if (status == TREEFFT_SUCCESS)
    *plan = job.plan;
  else
    treefft_plan_destroy(job.plan);
  return status;
}

static treefft_status check_execution(const treefft_plan *plan, const treefft_execution *execution) {
  TRY(CHECK_RESERVED(execution, "execution"));
  if (execution->input_imaginary || execution->output_imaginary || execution->load.function ||
      execution->store.function || execution->filter || execution->reuses_filter || execution->window)
    return FAIL(TREEFFT_INVALID_ARGUMENT,
                "execution has an imaginary array, a callback, a filter or a window; an operator takes none of them");
  return check_work_buffer(plan, execution);
}

treefft_status treefft_operator_execute(const treefft_plan *plan, void *const *arrays, const double *scalars,
                                        const treefft_execution *execution) {
  static const treefft_execution defaults;
  TRY(CHECK_NOT_NULL(plan));
  const struct operator_constraints *const constraints = plan->operator_constraints;
  if (!constraints)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "the plan is not an operator's; treefft_execute() runs it");
  execution = execution ? execution : &defaults;
  TRY(check_execution(plan, execution));
  union ir_argument sources[SOURCE_COUNT] = {};
  TRY(bind_operator_arguments(constraints, arrays, scalars, execution->work, sources));
  if (!executable_is_interpreted(plan->executable))
    return operator_executable_run(plan->operator_executable, sources, execution);
  USE_DEFAULT_FLOAT_ENVIRONMENT(); /* this execution may generate kernels */
  return operator_executable_run(plan->operator_executable, sources, execution);
}
