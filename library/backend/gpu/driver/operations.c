/* `struct backend` for a GPU of either vendor.
 *
 * Nothing here calls hipDeviceSynchronize or cuCtxSynchronize: those invalidate every graph capture on the device,
 * whatever the thread's capture mode. Freeing a plain allocation also waits for the device, and is legal in the relaxed
 * mode that the guard sets. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "library/backend/gpu/compiler/compiler.h"
#include "library/backend/gpu/driver/device_guard.h"
#include "library/backend/gpu/driver/work_allocator.h"

struct module {
  void *handle, *function;
  /* It is freed before unloading, in order to wait for the module's launches. It holds the bytecode, or else one byte.
   */
  void *fence_memory;
  unsigned thread_count, dynamic_bytes;
  int argument_count;
  /* A module of bytecode has no handle, and its function is the interpreter. */
  struct bytecode_location bytecode;
  unsigned cluster_size;
  max_align_t binary[]; /* a copy, if the driver has references_binary */
};

/* Makes one driver call under a guard, and yields the status of guard_finish(). */
#define CALL_ON_DEVICE(device, action, ...)                                                                            \
  ({                                                                                                                   \
    struct device_guard guard = guard_enter(device);                                                                   \
    GUARDED_CALL(&guard, __VA_ARGS__);                                                                                 \
    guard_finish(&guard, action);                                                                                      \
  })

static const struct driver *get_driver(const struct device *device) { return ((const struct gpu *)device)->driver; }

static void destroy_object(const struct device *device, int (*destroy)(void *), void *object) {
  if (!object)
    return;
  struct device_guard guard = guard_enter_for_cleanup(device);
  if (!guard.error)
    guard.error = destroy(object);
  guard_leave(&guard);
}

static treefft_status get_memory_info(const struct device *device, size_t *free_bytes, size_t *total_bytes) {
  return CALL_ON_DEVICE(device, "query the size of device memory", api.memory_get_info, free_bytes, total_bytes);
}

static treefft_status allocate_memory(const struct device *device, size_t bytes, void **memory) {
  struct device_guard guard = guard_enter(device);
  GUARDED_CALL(&guard, api.memory_allocate, memory, bytes ? bytes : 1);
  return guard_finish_allocation(&guard, bytes);
}

static void free_memory(const struct device *device, void *memory) {
  destroy_object(device, get_driver(device)->api.memory_free, memory);
}

static treefft_status copy_memory(const struct device *device, void *destination, const void *source, size_t bytes) {
  struct device_guard guard = guard_enter(device);
  GUARDED_CALL(&guard, copy, destination, source, bytes);
  /* A copy to the device may return before the transfer is complete. */
  GUARDED_CALL(&guard, api.stream_synchronize, nullptr);
  return guard_finish(&guard, "copy memory");
}

/* A synchronous copy uses the default stream, which is illegal while another stream is being captured. */
static treefft_status upload_memory(const struct device *device, void *destination, const void *source, size_t bytes) {
  struct device_guard guard = guard_enter(device);
  void *stream = nullptr;
  if (!GUARDED_CALL(&guard, api.stream_create, &stream, DRIVER_STREAM_NON_BLOCKING)) {
    GUARDED_CALL(&guard, copy_on_stream, destination, source, bytes, stream);
    GUARDED_CALL(&guard, api.stream_synchronize, stream);
    get_driver(device)->api.stream_destroy(stream);
  }
  return guard_finish(&guard, "copy memory to the device");
}

static treefft_status copy_on_stream(const struct device *device, void *destination, const void *source, size_t bytes,
                                     void *stream) {
  return CALL_ON_DEVICE(device, "copy memory", copy_on_stream, destination, source, bytes, stream);
}

static void enable_peer_access(const struct device *device, const struct device *peer) {
  struct device_guard guard = guard_enter(device);
  GUARDED_CALL(&guard, enable_peer_access, (const struct gpu *)peer);
  guard_leave(&guard);
}

static treefft_status allocate_pinned(const struct device *device, size_t bytes, void **memory) {
  return CALL_ON_DEVICE(device, "allocate pinned host memory", api.pinned_allocate, memory, bytes ? bytes : 1,
                        DRIVER_PINNED_PORTABLE);
}

static void free_pinned(const struct device *device, void *memory) {
  destroy_object(device, get_driver(device)->api.pinned_free, memory);
}

static treefft_status create_stream(const struct device *device, void **stream) {
  return CALL_ON_DEVICE(device, "create a stream", api.stream_create, stream, 0);
}

static void destroy_stream(const struct device *device, void *stream) {
  destroy_object(device, get_driver(device)->api.stream_destroy, stream);
}

static treefft_status synchronize_stream(const struct device *device, void *stream) {
  return CALL_ON_DEVICE(device, "synchronize a stream", api.stream_synchronize, stream);
}

static treefft_status create_event(const struct device *device, void **event) {
  return CALL_ON_DEVICE(device, "create an event", api.event_create, event, 0);
}

static void destroy_event(const struct device *device, void *event) {
  destroy_object(device, get_driver(device)->api.event_destroy, event);
}

static treefft_status record_event(const struct device *device, void *event, void *stream) {
  struct device_guard guard = guard_enter_for_launch(device);
  GUARDED_CALL(&guard, api.event_record, event, stream);
  return guard_finish(&guard, "record an event");
}

static treefft_status synchronize_event(const struct device *device, void *event) {
  return CALL_ON_DEVICE(device, "synchronize an event", api.event_synchronize, event);
}

static treefft_status get_elapsed_seconds(const struct device *device, void *start, void *stop, double *seconds) {
  struct device_guard guard = guard_enter(device);
  float milliseconds = 0;
  GUARDED_CALL(&guard, api.event_synchronize, stop);
  GUARDED_CALL(&guard, api.event_get_milliseconds, &milliseconds, start, stop);
  *seconds = milliseconds * 1e-3;
  return guard_finish(&guard, "measure the time between two events");
}

struct compile_job {
  const struct device *device;
  const struct ir_kernel *kernel;
  struct binary *binary;
};

static void emit_and_compile(struct arena *arena, void *context) {
  const struct compile_job *const job = context;
  arena_require(arena,
                compile_within_spill_limit(arena, compile_for_target, &job->device->profile, job->kernel, job->binary));
}

static treefft_status compile_kernel(const struct device *device, const struct ir_kernel *kernel,
                                     struct binary *binary) {
  struct compile_job job = {device, kernel, binary};
  if (!ir_has_linked_callback(kernel))
    return arena_run_temporary(emit_and_compile, &job);
  struct device_guard guard = guard_enter(device);
  const treefft_status status = guard.error ? TREEFFT_SUCCESS : arena_run_temporary(emit_and_compile, &job);
  TRY(guard_finish(&guard, "select the device to link a callback for"));
  return status;
}

static void unload_module(const struct device *device, struct module *module) {
  if (!module)
    return;
  free_memory(device, module->fence_memory);
  destroy_object(device, get_driver(device)->api.module_unload, module->handle);
  free(module);
  /* The device is now idle, so the pool can also release the work memory of this module's last execution. */
  work_trim(device);
}

static treefft_status load_module(const struct device *device, const struct launch_config *config,
                                  const struct binary *binary, struct module **module) {
  const struct driver *const driver = get_driver(device);
  struct module *const loaded = malloc(sizeof *loaded + (driver->references_binary ? binary->bytes : 0));
  if (!loaded)
    return FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory (a module)");
  *loaded = (struct module){.thread_count = (unsigned)config->threads, .argument_count = config->argument_count};
  const void *const image =
      driver->references_binary ? memcpy(loaded->binary, binary->data, binary->bytes) : binary->data;

  struct device_guard guard = guard_enter(device);
  if (GUARDED_CALL(&guard, api.module_load, &loaded->handle, image))
    loaded->handle = nullptr;
  GUARDED_CALL(&guard, api.module_get_function, &loaded->function, loaded->handle, config->name);
  if (driver->configure_function) {
    /* Each launch of the interpreter sets its own sizes, up to the device's limits. */
    const struct launch_config limits = {.local_bytes = device->profile.workgroup_local_bytes,
                                         .cluster = device->profile.cluster_workgroups};
    GUARDED_CALL(&guard, configure_function, loaded->function, config->is_interpreter ? &limits : config);
    loaded->dynamic_bytes = (unsigned)config->local_bytes;
  }
  if (GUARDED_CALL(&guard, api.memory_allocate, &loaded->fence_memory, 1))
    loaded->fence_memory = nullptr;
  const treefft_status status = guard_finish(&guard, "load a kernel");
  *module = status == TREEFFT_SUCCESS ? loaded : nullptr;
  if (!*module)
    unload_module(device, loaded);
  return status;
}

static treefft_status load_bytecode(const struct device *device, const struct module *interpreter,
                                    const struct bytecode *bytecode, struct module **module) {
  const struct launch_config *const config = &bytecode->config;
  void *image = nullptr;
  TRY(allocate_memory(device, bytecode->image_bytes, &image));
  const treefft_status status = upload_memory(device, image, bytecode->image, bytecode->image_bytes);
  *module = status == TREEFFT_SUCCESS ? malloc(sizeof **module) : nullptr;
  if (!*module) {
    free_memory(device, image);
    return status == TREEFFT_SUCCESS ? FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory (a module)") : status;
  }
  **module = (struct module){.function = interpreter->function,
                             .fence_memory = image,
                             .thread_count = (unsigned)config->threads,
                             .dynamic_bytes = (unsigned)config->local_bytes,
                             .argument_count = config->argument_count,
                             .bytecode = bytecode_locate(bytecode, image),
                             .cluster_size = config->cluster > 1 ? (unsigned)config->cluster : 0};
  return TREEFFT_SUCCESS;
}

/* The default stream cannot be captured. If the query fails, so will the launch, which reports the cause. */
static bool is_capturing(const struct device *device, void *stream) {
  if (!stream)
    return false;
  struct device_guard guard = guard_enter_for_launch(device);
  int capture_status = 0;
  GUARDED_CALL(&guard, api.stream_get_capture_status, stream, &capture_status);
  guard_leave(&guard);
  return capture_status != 0;
}

static void abandon_module(struct module *module) { free(module); }

static treefft_status launch_kernel(const struct device *device, const struct module *module,
                                    const struct launch *request) {
  const struct profile *const profile = &device->profile;
  if (request->workgroup_count < 1 || request->workgroup_count > profile->launch_workgroups ||
      request->workgroup_count * module->thread_count > profile->launch_threads)
    return FAIL(TREEFFT_INTERNAL_ERROR, "%s cannot launch %" PRId64 " workgroups of %u threads", profile->name,
                request->workgroup_count, module->thread_count);
  void *parameters[IR_MAX_ARGUMENTS];
  for (int i = 0; i < module->argument_count; i++)
    parameters[i] = (void *)&request->arguments[i];
  struct interpreter_parameters interpreter_parameters;
  if (!module->handle) {
    interpreter_parameters = (struct interpreter_parameters){.bytecode = module->bytecode};
    memcpy(interpreter_parameters.arguments, request->arguments,
           (size_t)module->argument_count * sizeof *request->arguments);
    parameters[0] = &interpreter_parameters;
  }
  struct device_guard guard = guard_enter_for_launch(device);
  if (guard.gpu->uses_dependent_launch)
    GUARDED_CALL(&guard, launch_dependent, module->function, (unsigned)request->workgroup_count, module->thread_count,
                 module->dynamic_bytes, module->cluster_size, request->stream, parameters);
  else
    GUARDED_CALL(&guard, api.launch, module->function, (unsigned)request->workgroup_count, 1, 1, module->thread_count,
                 1, 1, module->dynamic_bytes, request->stream, parameters, nullptr);
  return guard_finish(&guard, "launch a kernel");
}

const struct backend gpu_operations = {.get_memory_info = get_memory_info,
                                       .allocate = allocate_memory,
                                       .release = free_memory,
                                       .allocate_on_stream = work_allocate,
                                       .release_on_stream = work_release,
                                       .copy = copy_memory,
                                       .upload = upload_memory,
                                       .copy_on_stream = copy_on_stream,
                                       .enable_peer_access = enable_peer_access,
                                       .allocate_pinned = allocate_pinned,
                                       .release_pinned = free_pinned,
                                       .stream_create = create_stream,
                                       .stream_destroy = destroy_stream,
                                       .synchronize = synchronize_stream,
                                       .event_create = create_event,
                                       .event_destroy = destroy_event,
                                       .event_record = record_event,
                                       .event_synchronize = synchronize_event,
                                       .event_get_elapsed_seconds = get_elapsed_seconds,
                                       .compile = compile_kernel,
                                       .load = load_module,
                                       .unload = unload_module,
                                       .launch = launch_kernel,
                                       .load_bytecode = load_bytecode,
                                       .is_capturing = is_capturing,
                                       .sentinel_create = sentinel_create,
                                       .sentinel_is_invalid = sentinel_is_invalid,
                                       .sentinel_destroy = sentinel_destroy,
                                       .abandon_module = abandon_module,
                                       .trim_work_memory = work_trim};
