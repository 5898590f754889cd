/* rocFFT plans. treefft needs callbacks at planning time, but rocFFT passes function pointers at execution, so the
 * variants with those are created on first use. */
#include "library/compat/rocfft/plan.h"

#include <stdlib.h>
#include <string.h>

#include "library/compat/device.h"
#include "library/compat/linked_callback.h"
#include "library/compat/plan_count.h"
#include "library/compat/rocfft/log.h"
#include "shared/layout/layout.h"

static void log_source(void *, const char *kernel_name, const char *source) {
  log_write_line(LAYER_RTC, "// ROCFFT_RTC_BEGIN %s\n%s\n// ROCFFT_RTC_END %s", kernel_name, source, kernel_name);
}

static treefft_problem get_variant_problem(rocfft_plan plan, int variant) {
  treefft_problem problem = plan->problem;
  problem.input.callback = variant & VARIANT_LOAD_CALLBACK;
  problem.output.callback = variant & VARIANT_STORE_CALLBACK;
  return problem;
}

rocfft_status plan_create_variant(rocfft_plan plan, int variant) {
  if ((variant || layout_has_linked_callback(&plan->problem)) &&
      (plan->problem.input.planar || plan->problem.output.planar))
    return ROCFFT_FAIL(failure, "a callback cannot be combined with planar data");
  const treefft_problem problem = get_variant_problem(plan, variant);
  const treefft_options options = {.on_source = log_is_enabled(LAYER_RTC) ? log_source : nullptr};
  return status_convert_forwarded(
      drop_in_create_plan_once(&plan->variants[variant], &plan->mutex, plan->device, &problem, &options));
}

static rocfft_status validate_arguments(rocfft_plan plan) {
  ROCFFT_TRY(plan_arguments_translate(&plan->arguments, &plan->problem));
  for (enum array_role role = ARRAY_INPUT; role <= ARRAY_OUTPUT; role++)
    ROCFFT_TRY(status_convert_forwarded(
        linked_callback_replace(&plan->jit_callbacks[role], plan->arguments.description.jit_callbacks[role])));
  plan->problem.input.linked = plan->jit_callbacks[ARRAY_INPUT];
  plan->problem.output.linked = plan->jit_callbacks[ARRAY_OUTPUT];
  log_bench_command(&plan->arguments);
  ROCFFT_TRY(status_convert_forwarded(drop_in_get_planning_device(&plan->device)));
  cache_apply_environment(false);
  return rocfft_status_success;
}

static rocfft_status initialize_plan(rocfft_plan plan) {
  PREFER_OWN_VENDOR();
  const struct rocfft_plan_description_t *const description = &plan->arguments.description;
  if (description->communicator.channel || description->sides[ARRAY_INPUT].field_count ||
      description->sides[ARRAY_OUTPUT].field_count)
    return plan_create_distributed(plan, validate_arguments(plan));
  ROCFFT_TRY(validate_arguments(plan));
  ROCFFT_TRY(plan_create_variant(plan, 0));
  plan->work_bytes = treefft_plan_work_bytes(plan->variants[0]);
  return rocfft_status_success;
}

static void destroy_plan(rocfft_plan plan) {
  PREFER_OWN_VENDOR();
  graph_buffer_pool_clear(&plan->graph_buffers, plan->device);
  for (int variant = 0; variant < VARIANT_COUNT; variant++)
    treefft_plan_destroy(plan->variants[variant]);
  treefft_distributed_destroy(plan->distributed);
  pthread_mutex_destroy(&plan->mutex);
  free(plan->jit_callbacks[ARRAY_INPUT]);
  free(plan->jit_callbacks[ARRAY_OUTPUT]);
  free(plan);
}

rocfft_status rocfft_plan_create(rocfft_plan *plan, rocfft_result_placement placement,
                                 rocfft_transform_type transform_type, rocfft_precision precision, size_t dimensions,
                                 const size_t *lengths, size_t batch, rocfft_plan_description description) {
  REQUIRE_NOT_NULL(plan);
  *plan = nullptr;
  struct rocfft_plan_arguments arguments = {.placement = placement,
                                            .transform_type = transform_type,
                                            .precision = precision,
                                            .dimensions = dimensions,
                                            .batch = batch,
                                            .description = description ? *description : default_description};
  if (dimensions >= 1 && dimensions <= MAX_DIMENSIONS) {
    REQUIRE_NOT_NULL(lengths);
    memcpy(arguments.lengths, lengths, dimensions * sizeof *lengths);
  }

  rocfft_plan created = nullptr;
  ALLOCATE_HANDLE(&created);
  *created = (struct rocfft_plan_t){.arguments = arguments,
                                    .reported_work_bytes = SIZE_MAX,
                                    .mutex = PTHREAD_MUTEX_INITIALIZER,
                                    .graph_buffers.mutex = PTHREAD_MUTEX_INITIALIZER};
  trace_plan_create(created, &arguments, description);
  const rocfft_status status = initialize_plan(created);
  if (status != rocfft_status_success) {
    destroy_plan(created);
    return status;
  }
  *plan = created;
  plan_count_record("rocfft");
  return rocfft_status_success;
}

rocfft_status rocfft_plan_destroy(rocfft_plan plan) {
  TRACE_CALL("plan,%p", (void *)plan);
  if (plan)
    destroy_plan(plan);
  return rocfft_status_success;
}

/* Variants that the device does not support are skipped. */
static rocfft_status compute_max_work_bytes(rocfft_plan plan) {
  const bool planar = plan->problem.input.planar || plan->problem.output.planar;
  size_t max_bytes = plan->work_bytes;
  for (int variant = 1; variant < VARIANT_COUNT && !planar; variant++) {
    const treefft_problem problem = get_variant_problem(plan, variant);
    size_t bytes = 0;
    const treefft_status status = treefft_work_bytes(&problem, nullptr, &bytes);
    if (status != TREEFFT_UNSUPPORTED)
      ROCFFT_TRY(status_convert(status));
    max_bytes = bytes > max_bytes ? bytes : max_bytes;
  }
  plan->reported_work_bytes = max_bytes;
  return rocfft_status_success;
}

rocfft_status rocfft_plan_get_work_buffer_size(rocfft_plan plan, size_t *bytes) {
  PREFER_OWN_VENDOR();
  if (!plan)
    return ROCFFT_FAIL(failure, "plan is NULL");
  REQUIRE_NOT_NULL(bytes);
  /* The size refers to the current device, and a plan needs work memory only on its own. */
  int device = 0;
  ROCFFT_TRY(status_convert_forwarded(drop_in_get_current_device(&device)));
  if (device == plan->device && plan->reported_work_bytes == SIZE_MAX)
    ROCFFT_TRY(compute_max_work_bytes(plan));
  *bytes = device == plan->device ? plan->reported_work_bytes : 0;
  TRACE_CALL("plan,%p,size_in_bytes,%zu", (void *)plan, *bytes);
  return rocfft_status_success;
}

rocfft_status rocfft_plan_get_print(rocfft_plan plan) {
  TRACE_CALL("plan,%p", (void *)plan);
  REQUIRE_NOT_NULL(plan);
  print_parameters(&plan->arguments);
  return rocfft_status_success;
}
