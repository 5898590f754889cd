/* Selects the variant for an execution's placement and direction, and runs it. This is the hot path. */
#include "library/compat/device.h"
#include "library/compat/hipfft/handle.h"

static hipfftResult get_lazy_variant(hipfftHandle handle, int variant, const treefft_plan **plan) {
  treefft_plan *_Atomic *const slot = &handle->lazy_variants[(variant & VARIANT_INVERSE) != 0];
  if (!*slot) {
    const treefft_problem problem = variant_get_problem(&handle->problem, variant);
    if (drop_in_create_plan_once(slot, &handle->lazy_variant_mutex, handle->device, &problem, &variant_options) !=
        TREEFFT_SUCCESS)
      return HIPFFT_FAIL(HIPFFT_EXEC_FAILED, "%s", error_get_message());
  }
  *plan = *slot;
  return HIPFFT_SUCCESS;
}

/* There are no 16-bit pointer types, so the single-precision functions run those plans too. */
static hipfftType get_transform_type(const treefft_problem *problem) {
  static const hipfftType types[][2] = {[TREEFFT_C2C_FORWARD] = {HIPFFT_C2C, HIPFFT_Z2Z},
                                        [TREEFFT_R2C] = {HIPFFT_R2C, HIPFFT_D2Z},
                                        [TREEFFT_C2R] = {HIPFFT_C2R, HIPFFT_Z2D}};
  return types[problem->kind][problem->precision == TREEFFT_DOUBLE];
}

/* Checks an execution's arguments, and selects its variant. */
static hipfftResult select_variant(hipfftHandle handle, hipfftType type, const void *input, const void *output,
                                   int direction, int *variant) {
  REQUIRE_PLAN(handle);
  if (type && type != get_transform_type(&handle->problem))
    return HIPFFT_FAIL(vendor_traits.execution_type_mismatch, "the Exec function has type 0x%x, but the plan has 0x%x",
                       type, get_transform_type(&handle->problem));
  if (!process_group_is_set(&handle->processes)) { /* an empty brick needs no pointer */
    REQUIRE_NOT_NULL(input);
    REQUIRE_NOT_NULL(output);
  }
  *variant = input == output ? VARIANT_IN_PLACE : 0;
  if (handle->problem.kind == TREEFFT_C2C_FORWARD && direction != HIPFFT_FORWARD) {
    if (direction != HIPFFT_BACKWARD)
      return HIPFFT_FAIL(HIPFFT_INVALID_VALUE, "direction is %d; it must be -1 or 1", direction);
    *variant |= VARIANT_INVERSE;
  }
  return HIPFFT_SUCCESS;
}

/* Converts the status of a treefft execution, and logs it. */
static hipfftResult report_execution(hipfftHandle handle, treefft_status status, int variant, void *stream, void *work,
                                     bool is_interpreted) {
  if (status != TREEFFT_SUCCESS)
    return HIPFFT_FAIL(status == TREEFFT_INVALID_ARGUMENT ? HIPFFT_INVALID_VALUE : HIPFFT_EXEC_FAILED, "%s",
                       treefft_last_error());
  if (log_is_enabled())
    log_write_line("execute %d %s %s stream %p work %p%s", handle->id,
                   variant & VARIANT_INVERSE || handle->problem.kind == TREEFFT_C2R ? "inverse" : "forward",
                   variant & VARIANT_IN_PLACE ? "in_place" : "out_of_place", stream, work,
                   is_interpreted ? " interpreted" : "");
  return HIPFFT_SUCCESS;
}

/* Collective, so a rank whose arguments are invalid still votes. `status` and `variant` are from select_variant(). */
static hipfftResult execute_over_processes(hipfftHandle handle, hipfftResult status, int variant, void *input,
                                           void *output) {
  const struct process_group *const processes = &handle->processes;
  if (status != HIPFFT_SUCCESS)
    variant = VOTE_FAILURE;
  else if (processes->brick_source == BRICKS_NONE || (!input && !output))
    variant = VOTE_ABSTENTION;
  const treefft_status agreement = process_group_agree(processes, &variant);
  HIPFFT_TRY(status);
  if (agreement != TREEFFT_SUCCESS)
    return HIPFFT_FAIL(agreement == TREEFFT_INVALID_ARGUMENT ? HIPFFT_INVALID_VALUE : HIPFFT_EXEC_FAILED, "%s",
                       error_get_message());
  treefft_distributed_plan **const plan = &handle->distributed_variants[variant][SPLIT_BATCH];
  if (!*plan)
    HIPFFT_TRY(status_convert(process_group_create_plan(processes, &handle->problem, variant, handle->device, plan)));
  void *const stream = handle->stream;
  return report_execution(handle, treefft_distributed_execute(*plan, &input, &output, stream), variant, stream, nullptr,
                          false);
}

hipfftResult handle_execute(hipfftHandle handle, hipfftType type, void *input, void *output, int direction) {
  PREFER_OWN_VENDOR();
  int variant = 0;
  const hipfftResult selection = select_variant(handle, type, input, output, direction, &variant);
  if (process_group_is_set(&handle->processes) && handle_has_plan(handle))
    return execute_over_processes(handle, selection, variant, input, output);
  HIPFFT_TRY(selection);
  if (handle->group.count > 1)
    return HIPFFT_FAIL(HIPFFT_INVALID_PLAN, "handle %d has %d devices; call XtExecDescriptor", handle->id,
                       handle->group.count);
  struct drop_in_execution execution = {
      .plan = handle->variants.plans[variant],
      .input = input,
      .output = output,
      .options = {.stream = handle->stream, .load = handle->load_callback, .store = handle->store_callback},
      .device = handle->device,
      .area = &handle->work_area,
      .graph_buffers = &handle->graph_buffers};
  if (handle->problem.input.linked)
    execution.options.load.data = *handle->jit_callbacks[ARRAY_INPUT].data;
  if (handle->problem.output.linked)
    execution.options.store.data = *handle->jit_callbacks[ARRAY_OUTPUT].data;
  if (!execution.plan)
    HIPFFT_TRY(get_lazy_variant(handle, variant, &execution.plan));

  const treefft_status status = work_area_execute(&execution);
  return report_execution(handle, status, variant, execution.options.stream, execution.options.work,
                          treefft_plan_is_interpreted(execution.plan));
}

/* The format determines whether real rows are padded, and a single transform changes its split axis in place. */
static hipfftResult check_placement(const treefft_problem *problem, int format, bool in_place) {
  const bool allows_both = problem->batch > 1 && problem->kind == TREEFFT_C2C_FORWARD;
  if (allows_both || in_place == (format >= HIPFFT_XT_FORMAT_INPLACE))
    return HIPFFT_SUCCESS;
  return HIPFFT_FAIL(HIPFFT_INVALID_VALUE, "a descriptor has format %d, so input and output must be %s", format,
                     in_place ? "different descriptors" : "the same descriptor");
}

hipfftResult handle_execute_descriptors(hipfftHandle handle, hipfftType type, hipLibXtDesc *input, hipLibXtDesc *output,
                                        int direction) {
  PREFER_OWN_VENDOR();
  int variant = 0;
  HIPFFT_TRY(select_variant(handle, type, input, output, direction, &variant));
  if (process_group_is_set(&handle->processes))
    return HIPFFT_FAIL(HIPFFT_INVALID_PLAN, "handle %d has a plan over several processes, which takes pointers",
                       handle->id);
  const treefft_problem *const problem = &handle->problem;
  const int result_format = format_get_result(problem, output->subFormat);
  struct array_split input_split, output_split;
  HIPFFT_TRY(descriptor_check(handle, input, input->subFormat, ARRAY_INPUT, &input_split));
  HIPFFT_TRY(descriptor_check(handle, output, result_format, ARRAY_OUTPUT, &output_split));
  HIPFFT_TRY(check_placement(problem, input->subFormat, input == output));
  HIPFFT_TRY(check_placement(problem, output->subFormat, input == output));

  treefft_distributed_plan **const plan = &handle->distributed_variants[variant][input_split.axis];
  pthread_mutex_lock(&handle->lazy_variant_mutex);
  treefft_status status =
      *plan ? TREEFFT_SUCCESS : group_create_plan(&handle->group, problem, variant, input->subFormat, plan);
  pthread_mutex_unlock(&handle->lazy_variant_mutex);
  HIPFFT_TRY(status_convert(status));

  void *const stream = handle->stream;
  status = treefft_distributed_execute(*plan, input->descriptor->data, output->descriptor->data, stream);
  if (status == TREEFFT_SUCCESS)
    output->subFormat = result_format;
  return report_execution(handle, status, variant, stream, nullptr, false);
}
