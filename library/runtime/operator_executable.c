/* Plans an operator, assembles its launches, and uploads its constants. */
#include "library/runtime/operator_executable.h"

#include <stdlib.h>

#include "library/planner/operator/operator_schedule.h"
#include "library/runtime/assemble.h"
#include "library/runtime/calibration.h"
#include "library/runtime/resources/registry.h"
#include "library/runtime/resources/timing_lock.h"
#include "library/runtime/wisdom_access.h"
#include "shared/support/error.h"

struct operator_executable {
  const struct epoch *epoch;
  void *constants;
  struct argument_binding *bindings; /* of all launches */
  max_align_t launches[];
};

struct executable *operator_executable_get_launches(const struct operator_executable *executable) {
  return (struct executable *)executable->launches;
}

static treefft_status copy_bindings(struct operator_executable *executable, const struct schedule *schedule) {
  size_t count = 1;
  for (int i = 0; i < schedule->launch_count; i++)
    count += (size_t)schedule->launch[i].binding_count;
  struct argument_binding *next = executable->bindings = calloc(count, sizeof *next);
  if (!next)
    return FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory (an operator's arguments)");
  for (int i = 0; i < schedule->launch_count; i++) {
    struct prepared_launch *const launch = &operator_executable_get_launches(executable)->launch[i];
    launch->source_bindings = next;
    for (; launch->source_binding_count < schedule->launch[i].binding_count; launch->source_binding_count++)
      *next++ = schedule->launch[i].bindings[launch->source_binding_count];
  }
  return TREEFFT_SUCCESS;
}

static treefft_status upload_constants(struct operator_executable *executable, const struct operator_model *model) {
  const struct device *const device = executable->epoch->device;
  const size_t bytes = (size_t)model->constant_count * sizeof *model->constants;
  if (!bytes)
    return TREEFFT_SUCCESS;
  timing_lock_acquire_shared();
  const treefft_status status = device->backend->allocate(device, bytes, &executable->constants);
  timing_lock_release();
  TRY(status);
  return device_upload(device, executable->constants, model->constants, bytes);
}

treefft_status operator_executable_create(struct operator_executable **result, const struct device *device,
                                          const struct operator_model *model, const treefft_options *options) {
  const struct profile *const profile =
      calibration_apply(model->arena, &device->profile, wisdom_format_device(model->arena, device), options);
  const struct schedule schedule = schedule_operator(profile, model, options->scheme);
  struct operator_executable *const executable = *result =
      calloc(1, sizeof *executable + executable_get_bytes(&schedule));
  if (!executable)
    return FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory (a plan)");
  TRY(epoch_acquire(device, &executable->epoch));
  TRY(upload_constants(executable, model));
  TRY(executable_assemble(operator_executable_get_launches(executable), executable->epoch, &schedule,
                          &(treefft_problem){.precision = model->description->precision},
                          &(struct compile_request){.options = options, .compilation = options->compilation}));
  return copy_bindings(executable, &schedule);
}

void operator_executable_destroy(struct operator_executable *executable) {
  if (!executable)
    return;
  struct executable *const launches = operator_executable_get_launches(executable);
  executable_clear(launches);
  if (launches->work_bytes)
    epoch_trim_work_memory(executable->epoch);
  if (executable->constants) {
    timing_lock_acquire_shared();
    epoch_free(executable->epoch, executable->constants);
    timing_lock_release();
  }
  registry_release(executable->epoch);
  free(executable->bindings);
  free(executable);
}

treefft_status operator_executable_run(const struct operator_executable *executable, union ir_argument *sources,
                                       const treefft_execution *execution) {
  sources[SOURCE_CONSTANTS].pointer = executable->constants;
  return executable_run_bound(operator_executable_get_launches(executable), sources, &sources[SOURCE_WORK], execution);
}
