/* The parts of the driver that are specific to NVIDIA's driver API. Contexts are handled as in CUDA's runtime API, so
 * that its pointers and streams are valid here: the thread's current context is used, and a thread without one gets a
 * device's primary context. */
#include <cuda.h>
#include <stdio.h>

#include "library/backend/gpu/compiler/compiler.h"
#include "library/backend/gpu/driver/driver.h"

static_assert(+CUDA_ERROR_OUT_OF_MEMORY == DRIVER_ERROR_OUT_OF_MEMORY &&
              +CU_STREAM_CAPTURE_MODE_RELAXED == DRIVER_CAPTURE_MODE_RELAXED &&
              +CU_EVENT_DISABLE_TIMING == DRIVER_EVENT_DISABLE_TIMING &&
              CU_MEMHOSTALLOC_PORTABLE == DRIVER_PINNED_PORTABLE &&
              +CU_POINTER_ATTRIBUTE_BUFFER_ID == DRIVER_POINTER_BUFFER_ID &&
              +CU_MEMPOOL_ATTR_RELEASE_THRESHOLD == DRIVER_POOL_RELEASE_THRESHOLD &&
              +CU_STREAM_NON_BLOCKING == DRIVER_STREAM_NON_BLOCKING);

/* X(member, function) */
#define CUDA_API(X)                                                                                                    \
  X(initialize, cuInit)                                                                                                \
  X(get_device_count, cuDeviceGetCount)                                                                                \
  X(get_error_name, cuGetErrorName)                                                                                    \
  X(get_context, cuCtxGetCurrent)                                                                                      \
  X(set_context, cuCtxSetCurrent)                                                                                      \
  X(get_context_device, cuCtxGetDevice)                                                                                \
  X(get_context_limit, cuCtxGetLimit)                                                                                  \
  X(retain_primary_context, cuDevicePrimaryCtxRetain)                                                                  \
  X(set_function_attribute, cuFuncSetAttribute)                                                                        \
  X(copy, cuMemcpy)                                                                                                    \
  X(copy_on_stream, cuMemcpyAsync)                                                                                     \
  X(enable_peer_access, cuCtxEnablePeerAccess)                                                                         \
  X(launch, cuLaunchKernelEx)

static struct cuda_api {
#define X(member, function) typeof(function) *(member);
  CUDA_API(X)
#undef X
} cuda;

static treefft_status initialize_driver(void *library_handle, int *device_count) {
#define X(member, function) {#function, offsetof(struct cuda_api, member)},
  static const struct symbol_binding bindings[] = {CUDA_API(X){}};
#undef X
  TRY(library_bind(&cuda_driver_library, library_handle, bindings, &cuda));
  const CUresult error = cuda.initialize(0);
  *device_count = 0;
  if (error == CUDA_ERROR_NO_DEVICE || error == CUDA_ERROR_STUB_LIBRARY)
    return TREEFFT_SUCCESS;
  return driver_check_error(&cuda_driver, (int)(error ? error : cuda.get_device_count(device_count)), "initialize");
}

static const char *get_error_name(int error) {
  const char *name = nullptr;
  return cuda.get_error_name(error, &name) ? "an unknown error" : name;
}

static int get_context(struct device_context *context) {
  CUcontext handle = nullptr;
  const CUresult error = cuda.get_context(&handle);
  context->handle = handle;
  return error;
}

static int set_context(const struct device_context *context) { return cuda.set_context(context->handle); }

/* The primary context is never released, because devices live until the process ends. */
static int select_device(int index) {
  CUdevice device = 0;
  CUcontext handle = nullptr;
  int error = cuda_driver.api.device_get(&device, index);
  if (!error)
    error = cuda.retain_primary_context(&handle, device);
  return error ? error : (int)cuda.set_context(handle);
}

static int ensure_context(struct device_context *context) {
  int error = get_context(context);
  if (!error && context->handle)
    error = cuda.get_context_device(&context->index); /* a CUdevice is the device's index */
  /* cudaDeviceReset leaves the primary context current but destroyed, which cuCtxGetDevice does not report. Retaining
   * it initializes it again. */
  if (!error && context->handle &&
      cuda.get_context_limit(&(size_t){}, CU_LIMIT_STACK_SIZE) == CUDA_ERROR_CONTEXT_IS_DESTROYED)
    context->handle = nullptr;
  if (error || context->handle)
    return error;
  error = select_device(context->index);
  return error ? error : get_context(context);
}

static int query_properties(struct gpu *gpu) {
  int32_t major = 0, minor = 0, cache_bytes = 0, single_per_double = 0, supports_pools = 0;
  const struct attribute_query features[] = {
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &major},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &minor},
      {CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, &cache_bytes},
      {CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO, &single_per_double},
      {CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, &supports_pools}};
  int error = gpu_query_attributes(gpu, features, sizeof features / sizeof *features);
  if (error)
    return error;
  struct profile *const profile = &gpu->device.profile;
  char target[sizeof profile->name];
  snprintf(target, sizeof target, "sm_%d%d", major, minor);
  target_get_nearest_profile(VENDOR_NVIDIA, target, profile);
  gpu->supports_pools = supports_pools != 0;
  gpu->uses_dependent_launch = major >= 9; /* must match the condition on griddepcontrol.wait in the kernel prelude */
  profile->cache_bytes = cache_bytes;
  if (single_per_double > 0 && single_per_double <= profile->single_lanes)
    profile->double_lanes = profile->single_lanes / single_per_double;

  const struct attribute_query limits[] = {
      {CU_DEVICE_ATTRIBUTE_WARP_SIZE, &profile->wave_size},
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, &profile->workgroup_threads},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, &profile->workgroup_local_bytes},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &profile->compute_units},
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, &profile->unit_threads},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, &profile->unit_workgroups},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, &profile->unit_local_bytes},
      {CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, &profile->unit_registers}};
  error = gpu_query_attributes(gpu, limits, sizeof limits / sizeof *limits);
  return error ? error
               : gpu_query_rates(gpu, CU_DEVICE_ATTRIBUTE_CLOCK_RATE, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE,
                                 CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH);
}

static int create_pool(void **pool, int device_index) {
  const CUmemPoolProps properties = {.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                                     .location = {.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = device_index}};
  return cuda_driver.api.pool_create(pool, &properties);
}

static int copy_memory(void *destination, const void *source, size_t bytes) {
  return cuda.copy((CUdeviceptr)destination, (CUdeviceptr)source, bytes);
}

static int copy_on_stream(void *destination, const void *source, size_t bytes, void *stream) {
  return cuda.copy_on_stream((CUdeviceptr)destination, (CUdeviceptr)source, bytes, stream);
}

static int enable_peer_access(const struct gpu *peer) { return cuda.enable_peer_access(peer->context.handle, 0); }

static int configure_function(void *function, const struct launch_config *config) {
  const CUresult error =
      cuda.set_function_attribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, config->local_bytes);
  if (error || config->cluster <= PORTABLE_CLUSTER_SIZE)
    return error;
  return cuda.set_function_attribute(function, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1);
}

static int launch_dependent(void *function, unsigned workgroup_count, unsigned thread_count, unsigned dynamic_bytes,
                            unsigned cluster_size, void *stream, void **parameters) {
  CUlaunchAttribute attributes[] = {
      {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION, .value.programmaticStreamSerializationAllowed = 1},
      {.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, .value.clusterDim = {cluster_size, 1, 1}}};
  const unsigned attribute_count = cluster_size ? 2 : 1;
  const CUlaunchConfig config = {workgroup_count, 1,      1,          thread_count,   1, 1,
                                 dynamic_bytes,   stream, attributes, attribute_count};
  return cuda.launch(&config, function, parameters, nullptr);
}

#define X(member, hip_name, cuda_name, parameters) {#cuda_name, offsetof(struct driver_api, member)},
static const struct symbol_binding api_bindings[] = {DRIVER_API(X){}};
#undef X

struct driver cuda_driver = {.name = "cuda",
                             .vendor = VENDOR_NVIDIA,
                             .library = &cuda_driver_library,
                             .api_bindings = api_bindings,
                             .has_reliable_pools = true,
                             .initialize = initialize_driver,
                             .get_error_name = get_error_name,
                             .get_context = get_context,
                             .set_context = set_context,
                             .ensure_context = ensure_context,
                             .select_device = select_device,
                             .query_properties = query_properties,
                             .create_pool = create_pool,
                             .copy = copy_memory,
                             .copy_on_stream = copy_on_stream,
                             .enable_peer_access = enable_peer_access,
                             .configure_function = configure_function,
                             .launch_dependent = launch_dependent};
