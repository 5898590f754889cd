/* Creates and replaces a handle's plans and its automatic work area. */
#include "library/compat/hipfft/handle.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "library/compat/device.h"
#include "library/compat/plan_count.h"
#include "shared/layout/layout.h"
#include "shared/token/token.h"

hipfftResult handle_create(hipfftHandle *handle) {
  *handle = malloc(sizeof **handle);
  if (!*handle)
    return HIPFFT_FAIL(HIPFFT_ALLOC_FAILED, "out of host memory for a handle");
  **handle = (struct hipfftHandle_t){.work_area.mutex = PTHREAD_MUTEX_INITIALIZER,
                                     .graph_buffers.mutex = PTHREAD_MUTEX_INITIALIZER,
                                     .lazy_variant_mutex = PTHREAD_MUTEX_INITIALIZER};
  return HIPFFT_SUCCESS;
}

static void replace_work_area(hipfftHandle handle, void *memory, size_t bytes, bool is_owned) {
  void *const previous = work_area_set(&handle->work_area, memory, bytes);
  if (atomic_exchange(&handle->owns_work_area, is_owned))
    drop_in_free(handle->device, previous);
}

/* The caller's area is assumed to have the reported size. */
hipfftResult handle_set_work_area(hipfftHandle handle, void *memory) {
  PREFER_OWN_VENDOR();
  if (vendor_traits.checks_call_order)
    REQUIRE_PLAN(handle);
  if (vendor_traits.checks_work_area && !memory && handle->reported_work_bytes)
    return HIPFFT_FAIL(HIPFFT_INVALID_VALUE, "the work area is NULL, but the plan's work size is %zu bytes",
                       handle->reported_work_bytes);
  replace_work_area(handle, memory, handle->reported_work_bytes, false);
  return HIPFFT_SUCCESS;
}

static void destroy_plans(hipfftHandle handle) {
  graph_buffer_pool_clear(&handle->graph_buffers, handle->device);
  variants_destroy(&handle->variants);
  for (int is_inverse = 0; is_inverse < 2; is_inverse++)
    treefft_plan_destroy(atomic_exchange(&handle->lazy_variants[is_inverse], nullptr));
  for (int variant = 0; variant < VARIANT_COUNT; variant++)
    for (int axis = 0; axis < SPLIT_AXIS_COUNT; axis++) {
      treefft_distributed_destroy(handle->distributed_variants[variant][axis]);
      handle->distributed_variants[variant][axis] = nullptr;
    }
}

void handle_destroy(hipfftHandle handle) {
  PREFER_OWN_VENDOR();
  replace_work_area(handle, nullptr, 0, false);
  destroy_plans(handle);
  mpi_communicator_close(&handle->processes.communicator);
  free(handle->jit_callbacks[ARRAY_INPUT].code);
  free(handle->jit_callbacks[ARRAY_OUTPUT].code);
  free(handle);
}

static void log_plan(const struct hipfftHandle_t *handle) {
  treefft_problem resolved = handle->problem;
  if (!log_is_enabled() || layout_resolve(&resolved) != TREEFFT_SUCCESS)
    return;
  char token[TOKEN_BYTES];
  token_format(&resolved, token);
  log_write_line("plan %d work_bytes %zu token %s", handle->id, handle->variants.work_bytes, token);
}

/* Keeps a caller's work area, unless `allocates_work` is set. */
static treefft_status replace_plans(hipfftHandle handle, const treefft_problem *problem, int device,
                                    bool allocates_work) {
  struct plan_variants variants;
  TRY(variants_create(&variants, problem, device));
  void *work = nullptr;
  const treefft_status status =
      drop_in_forward_error(treefft_allocate(&work, allocates_work ? variants.work_bytes : 0));
  if (status != TREEFFT_SUCCESS) {
    variants_destroy(&variants);
    return status;
  }
  destroy_plans(handle);
  if (allocates_work || handle->owns_work_area)
    replace_work_area(handle, work, variants.work_bytes, work != nullptr);
  handle->variants = variants;
  handle->problem = *problem;
  handle->device = device;
  log_plan(handle);
  return TREEFFT_SUCCESS;
}

static treefft_status replace_distributed_plans(hipfftHandle handle, const treefft_problem *problem) {
  const int format = format_get_default(problem), variant = format == HIPFFT_XT_FORMAT_INPUT ? 0 : VARIANT_IN_PLACE;
  struct array_split split;
  TRY(format_get_split(problem, format, ARRAY_INPUT, &split));
  treefft_distributed_plan *plan = nullptr;
  TRY(group_create_plan(&handle->group, problem, variant, format, &plan));
  destroy_plans(handle);
  handle->distributed_variants[variant][split.axis] = plan;
  handle->problem = *problem;
  log_plan(handle);
  return TREEFFT_SUCCESS;
}

/* If a problem is valid until its kernels are compiled, the invalid argument is the code of its callbacks. */
static hipfftResult convert_planning_status(treefft_status status, const treefft_problem *problem) {
  if (status != TREEFFT_INVALID_ARGUMENT || !layout_has_linked_callback(problem) ||
      variants_get_work_bytes(problem, &(size_t){}) != TREEFFT_SUCCESS)
    return status_convert(status);
  log_error(vendor_traits.link_failure);
  return vendor_traits.link_failure;
}

static hipfftResult plan_on_device(hipfftHandle handle, const treefft_problem *problem, int device,
                                   bool allocates_work) {
  PREFER_OWN_VENDOR();
  int previous = 0;
  HIPFFT_TRY(status_convert(drop_in_push_device(device, &previous)));
  const hipfftResult status = convert_planning_status(replace_plans(handle, problem, device, allocates_work), problem);
  drop_in_pop_device(device, previous);
  return status;
}

hipfftResult handle_set_devices(hipfftHandle handle, int count, const int *devices) {
  PREFER_OWN_VENDOR();
  REQUIRE_NO_PLAN(handle, "XtSetGPUs");
  if (count < 1 || count > MAX_HIP_DESCRIPTOR_GPUS)
    return HIPFFT_FAIL(HIPFFT_INVALID_VALUE, "count is %d; it must be 1 to %d", count, MAX_HIP_DESCRIPTOR_GPUS);
  REQUIRE_NOT_NULL(devices);
  treefft_device_info info;
  HIPFFT_TRY(status_convert(drop_in_forward_error(treefft_device_get(&info))));
  struct device_group group = {.count = count};
  for (int member = 0; member < count; member++) {
    if (devices[member] < 0 || devices[member] >= info.count)
      return HIPFFT_FAIL(HIPFFT_INVALID_DEVICE, "devices[%d] is %d; it must be 0 to %d", member, devices[member],
                         info.count - 1);
    for (int other = 0; other < member; other++)
      if (devices[other] == devices[member])
        return HIPFFT_FAIL(HIPFFT_INVALID_VALUE, "devices[%d] and devices[%d] are both %d", other, member,
                           devices[member]);
    group.devices[member] = devices[member];
  }
  handle->group = group;
  return HIPFFT_SUCCESS;
}

static hipfftResult prepare_problem(hipfftHandle handle, const struct hipfft_plan_arguments *arguments,
                                    treefft_problem *problem, int *device) {
  HIPFFT_TRY(plan_arguments_translate(arguments, problem));
  problem->scale = handle->scale;
  HIPFFT_TRY(handle_apply_jit_callbacks(handle, problem));
  return status_convert(drop_in_get_planning_device(device));
}

static hipfftResult plan_in_process(hipfftHandle handle, const struct hipfft_plan_arguments *arguments) {
  treefft_problem problem;
  int device = 0;
  HIPFFT_TRY(prepare_problem(handle, arguments, &problem, &device));
  const struct device_group *const group = &handle->group;
  if (group->count > 1)
    return status_convert(replace_distributed_plans(handle, &problem));
  return plan_on_device(handle, &problem, group->count ? group->devices[0] : device, !handle->no_auto_allocation);
}

/* Collective, so a rank whose arguments are invalid still votes. */
static hipfftResult plan_over_processes(hipfftHandle handle, const struct hipfft_plan_arguments *arguments) {
  const struct process_group *const processes = &handle->processes;
  treefft_problem problem;
  int device = 0;
  hipfftResult status = handle->group.count
                            ? HIPFFT_FAIL(HIPFFT_NOT_SUPPORTED, "XtSetGPUs cannot be combined with hipfftMp.h")
                            : prepare_problem(handle, arguments, &problem, &device);
  if (status == HIPFFT_SUCCESS)
    status = status_convert(process_group_check_problem(processes, &problem));
  int variant = status != HIPFFT_SUCCESS                         ? VOTE_FAILURE
                : processes->brick_source == BRICKS_NONE         ? VOTE_ABSTENTION
                : processes->brick_source == BRICKS_FROM_FORMATS ? VARIANT_IN_PLACE
                                                                 : 0;
  const treefft_status agreement = process_group_agree(processes, &variant);
  HIPFFT_TRY(status);
  HIPFFT_TRY(status_convert(agreement));
  HIPFFT_TRY(status_convert(process_group_create_plan(processes, &problem, variant, device,
                                                      &handle->distributed_variants[variant][SPLIT_BATCH])));
  handle->problem = problem;
  handle->device = device;
  log_plan(handle);
  return HIPFFT_SUCCESS;
}

hipfftResult handle_make_plan(hipfftHandle handle, const struct hipfft_plan_arguments *arguments) {
  PREFER_OWN_VENDOR();
  const bool is_first_plan = !handle_has_plan(handle);
  if (!is_first_plan && vendor_traits.checks_call_order)
    return HIPFFT_FAIL(HIPFFT_INVALID_PLAN, "handle %d already has a plan; create another handle", handle->id);
  HIPFFT_TRY(process_group_is_set(&handle->processes) ? plan_over_processes(handle, arguments)
                                                      : plan_in_process(handle, arguments));
  plan_count_record(vendor_traits.name);
  handle->load_callback = handle->store_callback = (treefft_callback){0};
  handle->reported_work_bytes = handle->variants.work_bytes;
  /* An area that was set before planning was sized by an estimate, which is exact unless it omitted a JIT callback. */
  if (is_first_plan && !layout_has_linked_callback(&handle->problem))
    handle->work_area.bytes = handle->reported_work_bytes;
  return HIPFFT_SUCCESS;
}

/* A plan on several devices or processes owns its work memory, so its sizes are zero. */
void handle_get_work_sizes(hipfftHandle handle, size_t *work_bytes) {
  for (int member = 0; member == 0 || member < handle->group.count; member++)
    work_bytes[member] = handle->reported_work_bytes;
}

hipfftResult estimate_work_sizes(hipfftHandle handle, const struct hipfft_plan_arguments *arguments,
                                 size_t *work_bytes) {
  PREFER_OWN_VENDOR();
  REQUIRE_NOT_NULL(work_bytes);
  treefft_problem problem;
  HIPFFT_TRY(plan_arguments_translate(arguments, &problem));
  if (handle)
    HIPFFT_TRY(handle_apply_jit_callbacks(handle, &problem));
  int device = 0;
  HIPFFT_TRY(status_convert(drop_in_get_planning_device(&device)));
  if (!handle || (handle->group.count <= 1 && !process_group_is_set(&handle->processes)))
    return status_convert(variants_get_work_bytes(&problem, work_bytes));
  handle_get_work_sizes(handle, work_bytes);
  return HIPFFT_SUCCESS;
}

hipfftResult handle_plan_again(hipfftHandle handle, const treefft_problem *problem) {
  const bool allocates_work = handle->owns_work_area || (!handle->no_auto_allocation && !handle->work_area.memory);
  return plan_on_device(handle, problem, handle->device, allocates_work);
}
