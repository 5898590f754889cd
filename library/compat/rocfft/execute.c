/* Execution info objects, and rocfft_execute(). */
#include <stdlib.h>

#include "library/compat/device.h"
#include "library/compat/rocfft/log.h"
#include "library/compat/rocfft/plan.h"

/* A plan on a device with a higher index uses stream-ordered memory. */
constexpr int MAX_WORK_AREAS = 64;

struct rocfft_execution_info_t {
  treefft_execution options;                   /* the stream and the pointer callbacks */
  void *jit_callback_data[2];                  /* by enum array_role */
  struct work_area work_areas[MAX_WORK_AREAS]; /* by device */
};

rocfft_status rocfft_execution_info_create(rocfft_execution_info *info) {
  REQUIRE_NOT_NULL(info);
  ALLOCATE_HANDLE(info);
  for (int device = 0; device < MAX_WORK_AREAS; device++)
    (*info)->work_areas[device].mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  TRACE_CALL("info,%p", (void *)*info);
  return rocfft_status_success;
}

rocfft_status rocfft_execution_info_destroy(rocfft_execution_info info) {
  TRACE_CALL("info,%p", (void *)info);
  free(info);
  return rocfft_status_success;
}

rocfft_status rocfft_execution_info_set_work_buffer(rocfft_execution_info info, void *work, size_t bytes) {
  PREFER_OWN_VENDOR();
  TRACE_CALL("info,%p,work_buffer,%p,size_in_bytes,%zu", (void *)info, work, bytes);
  REQUIRE_NOT_NULL(info);
  if (!work)
    return ROCFFT_FAIL(invalid_work_buffer, "work, the work buffer, is NULL");
  int device = 0;
  ROCFFT_TRY(status_convert_forwarded(drop_in_get_current_device(&device)));
  if (device < MAX_WORK_AREAS)
    work_area_set(&info->work_areas[device], work, bytes);
  return rocfft_status_success;
}

rocfft_status rocfft_execution_info_set_stream(rocfft_execution_info info, void *stream) {
  TRACE_CALL("info,%p,stream,%p", (void *)info, stream);
  REQUIRE_NOT_NULL(info);
  info->options.stream = stream;
  return rocfft_status_success;
}

static rocfft_status set_callback(treefft_callback *callback, void **functions, void **data, size_t shared_bytes) {
  if (shared_bytes)
    return ROCFFT_FAIL(invalid_arg_value, "shared_bytes is %zu; callbacks cannot use shared memory", shared_bytes);
  *callback = (treefft_callback){.function = functions ? *functions : nullptr, .data = data ? *data : nullptr};
  return rocfft_status_success;
}

rocfft_status rocfft_execution_info_set_load_callback(rocfft_execution_info info, void **functions, void **data,
                                                      size_t shared_bytes) {
  TRACE_CALL("info,%p,cb_functions,%p,cb_data,%p,shared_mem_bytes,%zu", (void *)info, (void *)functions, (void *)data,
             shared_bytes);
  REQUIRE_NOT_NULL(info);
  return set_callback(&info->options.load, functions, data, shared_bytes);
}

rocfft_status rocfft_execution_info_set_store_callback(rocfft_execution_info info, void **functions, void **data,
                                                       size_t shared_bytes) {
  TRACE_CALL("info,%p,cb_functions,%p,cb_data,%p,shared_mem_bytes,%zu", (void *)info, (void *)functions, (void *)data,
             shared_bytes);
  REQUIRE_NOT_NULL(info);
  return set_callback(&info->options.store, functions, data, shared_bytes);
}

/* Only a plan without fields can have a JIT callback, and it has one brick. */
rocfft_status rocfft_execution_info_set_load_callback_data(rocfft_execution_info info, void **data, size_t count) {
  TRACE_CALL("info,%p,cb_data,%p,count,%zu", (void *)info, (void *)data, count);
  REQUIRE_NOT_NULL(info);
  if (count)
    REQUIRE_NOT_NULL(data);
  info->jit_callback_data[ARRAY_INPUT] = count ? data[0] : nullptr;
  return rocfft_status_success;
}

rocfft_status rocfft_execution_info_set_store_callback_data(rocfft_execution_info info, void **data, size_t count) {
  TRACE_CALL("info,%p,cb_data,%p,count,%zu", (void *)info, (void *)data, count);
  REQUIRE_NOT_NULL(info);
  if (count)
    REQUIRE_NOT_NULL(data);
  info->jit_callback_data[ARRAY_OUTPUT] = count ? data[0] : nullptr;
  return rocfft_status_success;
}

/* treefft adds the real parts' offset to both pointers, so the imaginary pointer is shifted by the difference. */
static void *get_imaginary_pointer(rocfft_plan plan, enum array_role role, void *const *buffers) {
  const struct side_description *side = &plan->arguments.description.sides[role];
  if (!is_planar(side->type) || !buffers[1])
    return nullptr;
  const int64_t shift = (int64_t)side->offsets[1] - (int64_t)side->offsets[0];
  return (char *)buffers[1] + shift * (int64_t)layout_get_scalar_bytes(plan->problem.precision);
}

/* A rank without bricks may pass null pointer lists. */
static rocfft_status execute_distributed(rocfft_plan plan, void *const *input, void *const *output,
                                         const treefft_execution *execution) {
  void *const *lists[2] = {input, output};
  void *planes[2][2];
  for (enum array_role role = ARRAY_INPUT; role <= ARRAY_OUTPUT; role++) {
    const struct side_description *const side = &plan->arguments.description.sides[role];
    if (!lists[role] || !is_planar(side->type) || side->offsets[0] == side->offsets[1] ||
        plan->arguments.description.communicator.transport)
      continue;
    planes[role][0] = lists[role][0];
    planes[role][1] = get_imaginary_pointer(plan, role, lists[role]);
    lists[role] = planes[role];
  }
  if (log_is_enabled(LAYER_PLAN))
    log_write_line(LAYER_PLAN, "%s", treefft_distributed_text(plan->distributed));
  /* Execution is collective. Null lists make it fail on this rank if it has a brick, and therefore on all ranks. */
  const bool has_callback = execution->load.function || execution->store.function;
  const treefft_status status =
      treefft_distributed_execute(plan->distributed, has_callback ? nullptr : lists[ARRAY_INPUT],
                                  has_callback ? nullptr : lists[ARRAY_OUTPUT], execution->stream);
  return has_callback ? ROCFFT_FAIL(failure, "a plan with fields cannot have a callback") : status_convert(status);
}

rocfft_status rocfft_execute(rocfft_plan plan, void *input[], void *output[], rocfft_execution_info info) {
  PREFER_OWN_VENDOR();
  TRACE_CALL("plan,%p,in_buffer,%p,out_buffer,%p,info,%p", (void *)plan, (void *)input, (void *)output, (void *)info);
  if (!plan)
    return ROCFFT_FAIL(failure, "plan is NULL");
  if (plan->problem.in_place)
    output = input;
  struct drop_in_execution execution = {.options = info ? info->options : (treefft_execution){0},
                                        .device = plan->device,
                                        .area = info && plan->device < MAX_WORK_AREAS ? &info->work_areas[plan->device]
                                                                                      : nullptr,
                                        .graph_buffers = &plan->graph_buffers};
  treefft_execution *const options = &execution.options;
  if (plan->distributed)
    return execute_distributed(plan, input, output, options);
  REQUIRE_NOT_NULL(input);
  REQUIRE_NOT_NULL(output);
  execution.input = input[0];
  execution.output = output[0];
  options->input_imaginary = get_imaginary_pointer(plan, ARRAY_INPUT, input);
  options->output_imaginary = get_imaginary_pointer(plan, ARRAY_OUTPUT, output);
  if (execution.area && execution.area->memory && execution.area->bytes < plan->work_bytes)
    return ROCFFT_FAIL(invalid_work_buffer, "the work buffer of device %d has %zu bytes, but the plan needs %zu",
                       plan->device, (size_t)execution.area->bytes, plan->work_bytes);
  if (info && plan->problem.input.linked)
    options->load.data = info->jit_callback_data[ARRAY_INPUT];
  if (info && plan->problem.output.linked)
    options->store.data = info->jit_callback_data[ARRAY_OUTPUT];
  const int variant =
      (options->load.function ? VARIANT_LOAD_CALLBACK : 0) | (options->store.function ? VARIANT_STORE_CALLBACK : 0);
  if (!plan->variants[variant])
    ROCFFT_TRY(plan_create_variant(plan, variant));
  execution.plan = plan->variants[variant];
  return execute_with_logging(plan, &execution);
}
