/* Runs an executable. This is the hot path. It writes nothing to the executable, apart from atomically adding a kernel
 * variant, so many threads and streams may run one at once. */
#include <stdatomic.h>
#include <string.h>

#include "library/runtime/assemble.h"
#include "library/runtime/resources/registry.h"
#include "library/runtime/tiers.h"
#include "shared/support/error.h"
#include "shared/support/integer_math.h"

/* The pointers of one execution, by enum execution_array. */
struct execution_arrays {
  char *pointer[EXECUTION_ARRAY_COUNT], *imaginary[EXECUTION_ARRAY_COUNT];
  const struct piece_table *pieces; /* null, or by side */
  const union ir_argument *sources; /* of an operator's argument bindings */
  union ir_argument *work_source;
  bool is_misaligned; /* some complex array is aligned only to a scalar */
};

static char *add_offset(char *pointer, int64_t bytes) { return pointer ? pointer + bytes : nullptr; }

static bool needs_scalar_aligned_kernel(const struct prepared_launch *launch, const struct execution_arrays *arrays) {
  for (const struct array_binding *binding = launch->binding;
       arrays->is_misaligned && binding < launch->binding + SLOT_COUNT; binding++)
    if ((uintptr_t)arrays->pointer[binding->array] & binding->alignment_mask)
      return true;
  return false;
}

/* Such pointers are rare, so their kernels are compiled on first use. This precedes the first launch, so that a failure
 * leaves the data unchanged. */
static treefft_status acquire_scalar_aligned_kernels(struct executable *executable,
                                                     const struct execution_arrays *arrays) {
  for (struct prepared_launch *launch = executable->launch; launch < executable->launch + executable->launch_count;
       launch++) {
    if (launch->scalar_aligned_kernel || !needs_scalar_aligned_kernel(launch, arrays))
      continue;
    const struct loaded_kernel *variant = nullptr, *expected = nullptr;
    TRY(loaded_kernel_acquire_scalar_aligned(launch->kernel, &variant));
    if (!atomic_compare_exchange_strong(&launch->scalar_aligned_kernel, &expected, variant))
      registry_release(variant);
  }
  return TREEFFT_SUCCESS;
}

static void set_pointer_arguments(union ir_argument *arguments, const struct prepared_launch *launch,
                                  const struct execution_arrays *arrays, const treefft_execution *execution) {
  for (int slot = 0; slot < SLOT_COUNT; slot++) {
    const struct array_binding *const binding = &launch->binding[slot];
    arguments[ARGUMENT_POINTER + slot].pointer = add_offset(arrays->pointer[binding->array], binding->offset_bytes);
    if (slot < SLOT_AUXILIARY)
      arguments[ARGUMENT_IMAGINARY + slot].pointer =
          add_offset(arrays->imaginary[binding->array], binding->offset_bytes);
  }
  for (int b = 0; b < launch->source_binding_count; b++) {
    const struct argument_binding *const binding = &launch->source_bindings[b];
    arguments[binding->argument] = arrays->sources[binding->source];
    if (binding->offset_bytes)
      arguments[binding->argument].pointer = add_offset(arguments[binding->argument].pointer, binding->offset_bytes);
  }
  arguments[ARGUMENT_COUNTERS].pointer = add_offset(arrays->pointer[EXECUTION_WORK], launch->counters_offset);
  for (int side = LOAD; side <= STORE; side++) {
    const treefft_callback *const callback = side == LOAD ? &execution->load : &execution->store;
    arguments[ARGUMENT_CALLBACK + side].pointer = callback->function;
    arguments[ARGUMENT_CALLBACK_DATA + side].pointer = callback->data;
  }
}

/* A side that goes through a piece table may access all that the table's entries address. */
static void widen_bounds(struct byte_range *bounds, const struct prepared_launch *launch,
                         const struct piece_table *pieces) {
  memcpy(bounds, launch->bounds, sizeof launch->bounds);
  for (int side = LOAD; side <= STORE; side++)
    if (launch->bounds[ARGUMENT_POINTER + EXECUTION_PIECES + side].end)
      bounds[ARGUMENT_POINTER + side] = bounds[ARGUMENT_IMAGINARY + side] = pieces[side].bounds;
}

static treefft_status run_launch(const struct device *device, const struct prepared_launch *launch,
                                 const struct execution_arrays *arrays, const treefft_execution *execution) {
  const struct loaded_kernel *const kernel =
      needs_scalar_aligned_kernel(launch, arrays) ? launch->scalar_aligned_kernel : launch->kernel;
  union ir_argument arguments[IR_MAX_ARGUMENTS];
  memcpy(arguments, launch->arguments, sizeof arguments);
  set_pointer_arguments(arguments, launch, arrays, execution);
  struct byte_range widened_bounds[IR_MAX_ARGUMENTS];
  if (arrays->pieces)
    widen_bounds(widened_bounds, launch, arrays->pieces);
  treefft_pass pass = launch->pass;
  pass.output =
      (char *)arguments[ARGUMENT_POINTER + SLOT_OUTPUT].pointer + launch->bounds[ARGUMENT_POINTER + SLOT_OUTPUT].begin;
  if (execution->on_pass)
    execution->on_pass(execution->context, &pass, false);
  for (int64_t first = 0; first < launch->workgroup_count; first += launch->max_launch_workgroups) {
    arguments[ARGUMENT_FIRST_WORKGROUP].integer = first;
    const struct launch grid = {minimum(launch->workgroup_count - first, launch->max_launch_workgroups),
                                execution->stream, arguments, arrays->pieces ? widened_bounds : launch->bounds};
    TRY(device->backend->launch(device, kernel->module, &grid));
  }
  if (execution->on_pass)
    execution->on_pass(execution->context, &pass, true);
  return TREEFFT_SUCCESS;
}

static treefft_status run_launches(const struct executable *executable, const struct execution_arrays *arrays,
                                   const treefft_execution *execution) {
  const struct device *const device = executable->device;
  if (arrays->work_source)
    arrays->work_source->pointer = arrays->pointer[EXECUTION_WORK];
  const int first_launch = execution->reuses_filter ? executable->filter_launch_count : 0;
  if (executable->work_bytes && device->backend->discard && !first_launch)
    device->backend->discard(device, arrays->pointer[EXECUTION_WORK], executable->work_bytes);
  for (int i = first_launch; i < executable->launch_count; i++)
    TRY(run_launch(device, &executable->launch[i], arrays, execution));
  return TREEFFT_SUCCESS;
}

static treefft_status run_with_work_memory(const struct executable *executable, struct execution_arrays *arrays,
                                           const treefft_execution *execution) {
  const struct device *const device = executable->device;
  if (!executable->work_bytes || execution->work)
    return run_launches(executable, arrays, execution);

  void *work = nullptr;
  TRY(device->backend->allocate_on_stream(device, executable->work_bytes, execution->stream, &work));
  arrays->pointer[EXECUTION_WORK] = work;
  const treefft_status status = run_launches(executable, arrays, execution);
  const treefft_status release_status = device->backend->release_on_stream(device, work, execution->stream);
  return status != TREEFFT_SUCCESS ? status : release_status;
}

treefft_status executable_run(const struct executable *executable, const void *input, void *output,
                              const treefft_execution *execution, const struct piece_table *pieces) {
  static const treefft_execution default_execution;
  execution = execution ? execution : &default_execution;
  if (executable->is_interpreted)
    TRY(executable_update_tier((struct executable *)executable, execution->stream));
  struct execution_arrays arrays = {
      .pointer = {[EXECUTION_INPUT] = (char *)input,
                  [EXECUTION_OUTPUT] = output,
                  [EXECUTION_WORK] = execution->work,
                  [EXECUTION_FILTER] = (char *)execution->filter,
                  [EXECUTION_WINDOW] = (char *)execution->window,
                  [EXECUTION_PIECES + LOAD] = pieces ? (char *)pieces[LOAD].entries : nullptr,
                  [EXECUTION_PIECES + STORE] = pieces ? (char *)pieces[STORE].entries : nullptr},
      .imaginary = {[EXECUTION_INPUT] = (char *)execution->input_imaginary,
                    [EXECUTION_OUTPUT] = execution->output_imaginary},
      .pieces = pieces};
  for (int array = 0; array < EXECUTION_ARRAY_COUNT; array++)
    arrays.is_misaligned |= ((uintptr_t)arrays.pointer[array] & executable->alignment_mask[array]) != 0;
  if (arrays.is_misaligned)
    TRY(acquire_scalar_aligned_kernels((struct executable *)executable, &arrays));
  return run_with_work_memory(executable, &arrays, execution);
}

treefft_status executable_run_bound(const struct executable *executable, const union ir_argument *sources,
                                    union ir_argument *work_source, const treefft_execution *execution) {
  if (executable->is_interpreted)
    TRY(executable_update_tier((struct executable *)executable, execution->stream));
  struct execution_arrays arrays = {
      .pointer[EXECUTION_WORK] = execution->work, .sources = sources, .work_source = work_source};
  return run_with_work_memory(executable, &arrays, execution);
}
