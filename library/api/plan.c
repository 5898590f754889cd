/* The entry points that create, query and destroy plans. */
#include "library/api/plan.h"

#include <stdlib.h>

#include "library/api/check.h"
#include "library/api/float_environment.h"
#include "library/runtime/operator_executable.h"
#include "library/tuner/tune.h"
#include "shared/support/error.h"

/* The arguments of a planning call, checked and with their defaults resolved. */
struct plan_arguments {
  treefft_problem problem;
  const treefft_options *options;
  const struct device *device;
};

static treefft_status resolve_arguments(const treefft_problem *problem, const treefft_options *options,
                                        struct plan_arguments *arguments) {
  static const treefft_options defaults;
  *arguments = (struct plan_arguments){.problem = *problem, .options = options ? options : &defaults};
  TRY(check_options(arguments->options));
  TRY(check_problem(&arguments->problem));
  return check_device(&arguments->problem, arguments->options, &arguments->device);
}

/* The tuner runs candidates on random data. It has no data for a callback, and random integer samples can overflow half
 * precision. */
static bool can_tune(const treefft_problem *problem, const treefft_options *options) {
  return !(options->scheme && *options->scheme) && !has_callback(problem) && !layout_has_expression(problem) &&
         !layout_is_empty(problem) && !(problem->sample && problem->precision == TREEFFT_HALF);
}

treefft_status treefft_work_bytes(const treefft_problem *problem, const treefft_options *options, size_t *bytes) {
  TRY(CHECK_NOT_NULL(bytes));
  *bytes = 0;
  TRY(CHECK_NOT_NULL(problem));
  USE_DEFAULT_FLOAT_ENVIRONMENT();
  struct plan_arguments arguments;
  TRY(resolve_arguments(problem, options, &arguments));
  if (layout_is_empty(&arguments.problem))
    return TREEFFT_SUCCESS;
  return executable_predict_work_bytes(arguments.device, &arguments.problem, arguments.options, bytes);
}

treefft_status treefft_plan_create(treefft_plan **plan, const treefft_problem *problem,
                                   const treefft_options *options) {
  TRY(CHECK_NOT_NULL(plan));
  *plan = nullptr;
  TRY(CHECK_NOT_NULL(problem));
  USE_DEFAULT_FLOAT_ENVIRONMENT();
  struct plan_arguments arguments;
  TRY(resolve_arguments(problem, options, &arguments));
  treefft_options plan_options = *arguments.options;
  TRY(apply_compilation_variable(&plan_options.compilation));
  if (arguments.options->effort && can_tune(&arguments.problem, arguments.options))
    TRY(tune_problem(arguments.device, &arguments.problem, arguments.options));

  treefft_plan *const new_plan = calloc(1, sizeof *new_plan);
  if (!new_plan)
    return FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory (%zu bytes for a plan)", sizeof *new_plan);
  if (layout_is_empty(&arguments.problem)) {
    *plan = new_plan;
    return TREEFFT_SUCCESS;
  }
  const treefft_status status =
      executable_create(&new_plan->executable, arguments.device, &arguments.problem, &plan_options, nullptr);
  if (status != TREEFFT_SUCCESS) {
    free(new_plan);
    return status;
  }
  new_plan->work_bytes = executable_get_work_bytes(new_plan->executable);
  plan_set_constraints(new_plan, &arguments.problem, arguments.options);
  *plan = new_plan;
  return TREEFFT_SUCCESS;
}

treefft_status treefft_time_plans(const treefft_problem *problem, const treefft_options *options,
                                  treefft_timing_callback *on_timing) {
  TRY(CHECK_NOT_NULL(problem));
  TRY(CHECK_NOT_NULL(on_timing));
  USE_DEFAULT_FLOAT_ENVIRONMENT();
  struct plan_arguments arguments;
  TRY(resolve_arguments(problem, options, &arguments));
  if (!can_tune(&arguments.problem, arguments.options))
    return FAIL(TREEFFT_UNSUPPORTED, "plans that are empty, or have options.scheme, a callback or integer samples in "
                                     "half precision cannot be timed");
  return time_plans(arguments.device, &arguments.problem, arguments.options, on_timing);
}

void treefft_plan_destroy(treefft_plan *plan) {
  if (!plan)
    return;
  if (plan->operator_executable)
    operator_executable_destroy(plan->operator_executable);
  else if (plan->executable)
    executable_destroy(plan->executable);
  free(plan->operator_constraints);
  free(plan);
}

size_t treefft_plan_work_bytes(const treefft_plan *plan) { return plan ? plan->work_bytes : 0; }

const char *treefft_plan_text(const treefft_plan *plan) {
  return plan && plan->executable ? executable_get_text(plan->executable) : "";
}

bool treefft_plan_is_interpreted(const treefft_plan *plan) {
  return plan && plan->executable && executable_is_interpreted(plan->executable);
}

treefft_status treefft_plan_compile(const treefft_plan *plan) {
  TRY(CHECK_NOT_NULL(plan));
  USE_DEFAULT_FLOAT_ENVIRONMENT();
  return plan->executable ? executable_compile(plan->executable) : TREEFFT_SUCCESS;
}
