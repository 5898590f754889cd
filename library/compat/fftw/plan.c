/* Creates, executes and destroys plans. */
#include "library/compat/fftw/plan.h"

#include <string.h>

#include "library/compat/plan_count.h"
#include "shared/support/error.h"

/* FFTW_MEASURE is zero, and so the default of most programs: it must not cost the compilation of dozens of candidates.
 * NVIDIA's header gives the flags other values than FFTW's, and libcufftw cannot know which header a program used. */
static treefft_effort get_effort(const struct guru_arguments *arguments) {
  if (drop_in_vendor == TREEFFT_VENDOR_NVIDIA || arguments->flags & (FFTW_ESTIMATE | FFTW_WISDOM_ONLY) ||
      arguments->time_limit == 0)
    return TREEFFT_ESTIMATE;
  return arguments->flags & FFTW_EXHAUSTIVE ? TREEFFT_EXHAUSTIVE
         : arguments->flags & FFTW_PATIENT  ? TREEFFT_MEASURE
                                            : TREEFFT_ESTIMATE;
}

static int select_variant(const struct guru_plan *plan, const void *input, const void *output) {
  return (plan->is_on_gpu && !is_device_pointer(input) ? VARIANT_STAGED_INPUT : 0) |
         (plan->is_on_gpu && !is_device_pointer(output) ? VARIANT_STAGED_OUTPUT : 0) |
         (input == output ? VARIANT_IN_PLACE : 0);
}

static treefft_status create_variant_once(struct guru_plan *plan, int variant) {
  if (plan->variants[variant])
    return TREEFFT_SUCCESS;
  treefft_problem problem = plan->problem;
  treefft_options options = plan->options;
  problem.in_place = variant & VARIANT_IN_PLACE;
  if (variant & VARIANT_STAGED_INPUT)
    problem.input = plan->staging.arrays[ARRAY_INPUT].layout;
  if (variant & VARIANT_STAGED_OUTPUT)
    problem.output = plan->staging.arrays[ARRAY_OUTPUT].layout;
  options.may_overwrite_input = variant & VARIANT_STAGED_INPUT;
  return drop_in_create_plan_once(&plan->variants[variant], &plan->mutex, plan->device, &problem, &options);
}

/* Replaces the pointers of the variant's staged arrays by those of their device buffers. */
static treefft_status reserve_buffers(struct guru_plan *plan, int variant, void **input, void **output) {
  if (variant & VARIANT_STAGED_INPUT)
    TRY(staging_reserve(&plan->staging, ARRAY_INPUT, variant & VARIANT_IN_PLACE, input));
  if (variant & VARIANT_STAGED_OUTPUT)
    TRY(staging_reserve(&plan->staging, ARRAY_OUTPUT, variant & VARIANT_IN_PLACE, output));
  return TREEFFT_SUCCESS;
}

/* An execution cannot return an error, so the variant and the buffers for the planner's arrays are created here. */
static treefft_status initialize_plan(struct guru_plan *plan, const struct guru_arguments *arguments) {
  TRY(translate_arguments(arguments, &plan->problem, &plan->is_empty));
  if (plan->is_empty)
    return TREEFFT_SUCCESS;
  treefft_device_info device;
  TRY(drop_in_get_planning_device(&plan->device));
  TRY(drop_in_forward_error(treefft_device_get(&device)));
  plan->is_on_gpu = strcmp(device.backend, "cpu") != 0;
  staging_initialize(&plan->staging, &plan->problem);
  void *input = plan->input, *output = plan->output;
  const int variant = select_variant(plan, input, output);
  TRY(create_variant_once(plan, variant));
  plan->text = treefft_plan_text(plan->variants[variant]);
  plan->options.effort = TREEFFT_ESTIMATE; /* an execution never tunes */
  return input && output ? reserve_buffers(plan, variant, &input, &output) : TREEFFT_SUCCESS;
}

void *guru_plan_create(const struct guru_arguments *arguments) {
  PREFER_OWN_VENDOR();
  struct guru_plan *const plan = malloc(sizeof *plan);
  if (!plan) {
    error_record("out of host memory (%zu bytes for a plan)", sizeof *plan);
    return nullptr;
  }
  *plan = (struct guru_plan){
      .options = {.effort = get_effort(arguments), .time_limit = arguments->time_limit > 0 ? arguments->time_limit : 0},
      .input = arguments->input,
      .output = arguments->output,
      .text = "",
      .mutex = PTHREAD_MUTEX_INITIALIZER};
  if (initialize_plan(plan, arguments) == TREEFFT_SUCCESS) {
    plan_count_record(drop_in_vendor == TREEFFT_VENDOR_AMD ? "hipfft" : "cufft");
    return plan;
  }
  guru_plan_destroy(plan);
  return nullptr;
}

static treefft_status run_variant(struct guru_plan *plan, int variant, void *input, void *output) {
  void *device_input = input, *device_output = output;
  TRY(reserve_buffers(plan, variant, &device_input, &device_output));
  if (variant & VARIANT_STAGED_INPUT)
    TRY(staging_transfer(&plan->staging, ARRAY_INPUT, input, device_input));
  TRY(drop_in_forward_error(treefft_execute(plan->variants[variant], device_input, device_output, nullptr)));
  return variant & VARIANT_STAGED_OUTPUT ? staging_transfer(&plan->staging, ARRAY_OUTPUT, output, device_output)
                                         : drop_in_forward_error(treefft_synchronize(nullptr));
}

static treefft_status execute_on_current_device(struct guru_plan *plan, void *input, void *output) {
  const int variant = select_variant(plan, input, output);
  TRY(create_variant_once(plan, variant));
  if (!(variant & (VARIANT_STAGED_INPUT | VARIANT_STAGED_OUTPUT)))
    return run_variant(plan, variant, input, output);
  pthread_mutex_lock(&plan->mutex);
  const treefft_status status = run_variant(plan, variant, input, output);
  pthread_mutex_unlock(&plan->mutex);
  return status;
}

static treefft_status execute_plan(struct guru_plan *plan, void *input, void *output) {
  if (!plan)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "plan is NULL; the thread's previous error was: %.500s", error_get_message());
  if (plan->is_empty)
    return TREEFFT_SUCCESS;
  if (!input || !output)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "%s is NULL", input ? "out" : "in");
  int previous_device = 0;
  TRY(drop_in_push_device(plan->device, &previous_device));
  const treefft_status status = execute_on_current_device(plan, input, output);
  TRY(drop_in_pop_device(plan->device, previous_device));
  return status;
}

/* FFTW's execute functions return nothing, so without the message a program would use a stale output unawares. */
void guru_plan_execute(struct guru_plan *plan, void *input, void *output) {
  PREFER_OWN_VENDOR();
  if (execute_plan(plan, input, output) != TREEFFT_SUCCESS)
    fprintf(stderr, "treefft: fftw_execute failed: %s\n", error_get_message());
}

void guru_plan_destroy(struct guru_plan *plan) {
  if (!plan)
    return;
  PREFER_OWN_VENDOR();
  for (int variant = 0; variant < VARIANT_COUNT; variant++)
    treefft_plan_destroy(plan->variants[variant]);
  staging_release(&plan->staging, plan->device);
  pthread_mutex_destroy(&plan->mutex);
  free(plan);
}

const char *treefft_fftw_last_error(void) { return error_get_message(); }
