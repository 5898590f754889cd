/* From a kernel program to loaded bytecode. */
#include "library/runtime/compile/interpreted_kernel.h"

#include <limits.h>
#include <math.h>

#include "generator/ir/rematerialize.h"
#include "library/runtime/compile/compile_queue.h"
#include "library/runtime/resources/registry.h"
#include "library/runtime/resources/timing_lock.h"
#include "shared/support/error.h"
#include "shared/support/integer_math.h"

/* It aborts the creation of a kernel that will not be interpreted. Nothing else on the way returns this status. */
constexpr treefft_status STATUS_DECLINED = TREEFFT_SHORT_WORK;

struct translation_job {
  int64_t workgroup_count;
  double max_seconds;
  struct interpreted_kernel *kernel;
};

double interpreted_kernel_estimate_seconds(const struct interpreted_kernel *kernel, int64_t workgroup_count) {
  const struct profile *const profile = &kernel->loaded.epoch->device->profile;
  const struct interpreter_policy *const policy = &profile->policy.interpreter;
  const int64_t unit_workgroups = divide_up(workgroup_count, profile->compute_units);
  const int64_t resident_workgroups =
      minimum(profile->unit_workgroups, maximum(profile->unit_local_bytes / kernel->config.local_bytes, 1));
  const double latency = (double)divide_up(unit_workgroups, resident_workgroups) * policy->latency_cycles;
  const double occupancy = (double)unit_workgroups * (double)divide_up(kernel->config.threads, profile->wave_size) *
                           policy->occupancy_cycles;
  return kernel->instruction_count * fmax(latency, occupancy) / (1e6 * profile->megahertz);
}

/* The job is never released, so a process compiles the interpreter at most once for each target. */
static treefft_status acquire_interpreter_job(const struct device *device, struct compile_job **job) {
  return compile_job_acquire(device, &interpreter_program, job);
}

void interpreter_prefetch(const struct device *device) {
  struct compile_job *job = nullptr;
  if (acquire_interpreter_job(device, &job) == TREEFFT_SUCCESS)
    (void)compile_job_schedule(job, INT_MAX);
}

static treefft_status load_bytecode(struct interpreted_kernel *kernel, const struct bytecode *bytecode) {
  const struct epoch *const epoch = kernel->loaded.epoch;
  struct compile_request request = {.options = &(treefft_options){}};
  TRY(acquire_interpreter_job(epoch->device, &request.job));
  TRY(loaded_kernel_acquire(epoch, &interpreter_program, &request, &kernel->interpreter));
  timing_lock_acquire_shared();
  const treefft_status status = epoch->device->backend->load_bytecode(epoch->device, kernel->interpreter->module,
                                                                      bytecode, &kernel->loaded.module);
  timing_lock_release();
  return status;
}

static void translate_and_load(struct arena *arena, void *context) {
  const struct translation_job *const job = context;
  struct interpreted_kernel *const kernel = job->kernel;
  const struct profile *const profile = &kernel->loaded.epoch->device->profile;
  struct table_list tables;
  struct ir_kernel ir = kernel_binary_generate(arena, kernel->loaded.program, &tables);
  struct bytecode bytecode;
  if (!bytecode_translate(arena, &ir, profile->workgroup_local_bytes, &bytecode)) {
    ir = ir_rematerialize_indices(arena, &ir); /* this takes fewer registers, and more instructions */
    if (!bytecode_translate(arena, &ir, profile->workgroup_local_bytes, &bytecode))
      arena_require(arena, STATUS_DECLINED);
  }
  kernel->config = bytecode.config;
  kernel->instruction_count =
      bytecode.instruction_count + profile->policy.interpreter.fma_pair_weight * bytecode.fma_pair_count;
  if (interpreted_kernel_estimate_seconds(kernel, job->workgroup_count) > job->max_seconds)
    arena_require(arena, STATUS_DECLINED);
  arena_require(arena, load_bytecode(kernel, &bytecode));
  kernel->loaded.device_bytes = bytecode.image_bytes;
  arena_require(arena, loaded_kernel_acquire_tables(&kernel->loaded, &tables));
}

static treefft_status create_kernel(const struct epoch *epoch, const void *key, const void *context, void *resource) {
  struct translation_job job = *(const struct translation_job *)context;
  job.kernel = resource;
  TRY(loaded_kernel_initialize(&job.kernel->loaded, epoch, key));
  return arena_run_temporary(translate_and_load, &job);
}

/* Unloading the bytecode waits for its launches, so the interpreter is released after it. */
static void destroy_kernel(const struct epoch *epoch, void *resource) {
  struct interpreted_kernel *const kernel = resource;
  loaded_kernel_destroy(epoch, &kernel->loaded);
  registry_release(kernel->interpreter);
}

treefft_status interpreted_kernel_acquire(const struct epoch *epoch, const struct kernel_program *program,
                                          int64_t workgroup_count, double max_seconds,
                                          const struct interpreted_kernel **kernel) {
  static const struct resource_type type = {sizeof(struct interpreted_kernel), create_kernel, destroy_kernel};
  const struct translation_job job = {.workgroup_count = workgroup_count, .max_seconds = max_seconds};
  const void *resource = nullptr;
  const treefft_status status =
      registry_acquire(epoch, &type, program, kernel_program_get_bytes(program), &job, &resource);
  *kernel = resource;
  return status == STATUS_DECLINED ? TREEFFT_SUCCESS : status;
}
