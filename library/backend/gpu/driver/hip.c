/* The parts of the driver that are specific to AMD's HIP runtime. A build against the headers of HIP 5, 6 or 7 runs on
 * any of the three, because the constants and structs used here are the same in all. */
#include <dlfcn.h>
#include <hip/hip_runtime_api.h>
#include <string.h>

#include "library/backend/gpu/compiler/compiler.h"
#include "library/backend/gpu/driver/driver.h"

static_assert(hipDeviceAttributeClockRate == 5 && hipDeviceAttributeL2CacheSize == 19 &&
                  hipDeviceAttributeMemoryBusWidth == 59 && hipDeviceAttributeMemoryClockRate == 60 &&
                  hipDeviceAttributeMaxThreadsPerBlock == 56 && hipDeviceAttributeMultiprocessorCount == 63 &&
                  hipDeviceAttributeMaxSharedMemoryPerBlock == 74 && hipDeviceAttributeWarpSize == 87 &&
                  hipDeviceAttributeMemoryPoolsSupported == 88 && sizeof(hipMemPoolProps) == 88,
              "these headers do not have the ABI of HIP 5.2 to 7");
static_assert(+hipErrorOutOfMemory == DRIVER_ERROR_OUT_OF_MEMORY &&
              +hipStreamCaptureModeRelaxed == DRIVER_CAPTURE_MODE_RELAXED &&
              hipEventDisableTiming == DRIVER_EVENT_DISABLE_TIMING && hipHostMallocPortable == DRIVER_PINNED_PORTABLE &&
              +HIP_POINTER_ATTRIBUTE_BUFFER_ID == DRIVER_POINTER_BUFFER_ID &&
              +hipMemPoolAttrReleaseThreshold == DRIVER_POOL_RELEASE_THRESHOLD &&
              hipStreamNonBlocking == DRIVER_STREAM_NON_BLOCKING);

/* X(member, function) */
#define HIP_API(X)                                                                                                     \
  X(get_device_count, hipGetDeviceCount)                                                                               \
  X(get_device, hipGetDevice)                                                                                          \
  X(set_device, hipSetDevice)                                                                                          \
  X(get_version, hipRuntimeGetVersion)                                                                                 \
  X(get_error_name, hipGetErrorName)                                                                                   \
  X(get_last_error, hipGetLastError)                                                                                   \
  X(copy, hipMemcpy)                                                                                                   \
  X(copy_on_stream, hipMemcpyAsync)                                                                                    \
  X(enable_peer_access, hipDeviceEnablePeerAccess)

static struct hip_api {
#define X(member, function) typeof(function) *(member);
  HIP_API(X)
#undef X
  int (*get_properties)(void *properties, int index);
} hip;

/* No attribute gives the compiler's target, and hipDeviceProp_t changed in HIP 6. Each of its two layouts has a symbol
 * of its own, so the target is read at its offset in the layout that the runtime exports. */
static const struct properties_layout {
  const char *symbol;
  size_t target_offset;
} hip_5_layout = {"hipGetDeviceProperties", 396}, hip_6_layout = {"hipGetDevicePropertiesR0600", 1160}, *layout;

constexpr size_t PROPERTIES_BYTES = 4096;
static_assert(offsetof(hipDeviceProp_t, gcnArchName) == (HIP_VERSION_MAJOR < 6 ? 396 : 1160) &&
                  sizeof(hipDeviceProp_t) <= PROPERTIES_BYTES,
              "these headers have an unknown hipDeviceProp_t");

static treefft_status initialize_runtime(void *library_handle, int *device_count) {
  layout = dlsym(library_handle, hip_6_layout.symbol) ? &hip_6_layout : &hip_5_layout;
#define X(member, function) {#function, offsetof(struct hip_api, member)},
  const struct symbol_binding bindings[] = {HIP_API(X){layout->symbol, offsetof(struct hip_api, get_properties)}, {}};
#undef X
  TRY(library_bind(&hip_runtime_library, library_handle, bindings, &hip));
  const hipError_t error = hip.get_device_count(device_count);
  if (error != hipErrorNoDevice && error != hipErrorInvalidDevice)
    return driver_check_error(&hip_driver, error, "initialize");
  *device_count = 0;
  return TREEFFT_SUCCESS;
}

static const char *get_error_name(int error) { return hip.get_error_name(error); }

/* From HIP 7 on, a thread's last error persists until it is read. */
static void clear_last_error(void) { (void)hip.get_last_error(); }

static int get_context(struct device_context *context) { return hip.get_device(&context->index); }

static int set_context(const struct device_context *context) { return hip.set_device(context->index); }

static int select_device(int index) { return hip.set_device(index); }

/* Pools serve only graph capture here, and a graph cannot contain an allocation before HIP 5.5. */
static bool supports_pools(const struct gpu *gpu) {
  constexpr int HIP_5_5 = 50500000;
  int version = 0;
  int32_t is_supported = 0;
  const struct attribute_query query = {hipDeviceAttributeMemoryPoolsSupported, &is_supported};
  if (hip.get_version(&version) || (version >= HIP_5_5 && gpu_query_attributes(gpu, &query, 1)))
    clear_last_error();
  return is_supported != 0;
}

static int query_properties(struct gpu *gpu) {
  alignas(max_align_t) char properties[PROPERTIES_BYTES] = {};
  int error = hip.get_properties(properties, gpu->context.index);
  if (error)
    return error;
  /* Code for "gfx90a" runs with any setting of the features in "gfx90a:sramecc+:xnack-". */
  char *const target = properties + layout->target_offset;
  target[strcspn(target, ":")] = '\0';
  struct profile *const profile = &gpu->device.profile;
  target_get_nearest_profile(VENDOR_AMD, target, profile);
  gpu->supports_pools = supports_pools(gpu);

  int32_t unit_count = 0, l2_bytes = 0;
  const struct attribute_query sizes[] = {{hipDeviceAttributeMultiprocessorCount, &unit_count},
                                          {hipDeviceAttributeL2CacheSize, &l2_bytes}};
  error = gpu_query_attributes(gpu, sizes, sizeof sizes / sizeof *sizes);
  if (error)
    return error;
  profile_set_units(profile, unit_count);
  /* No attribute gives the size of an Infinity Cache, which is far larger than the L2 cache in front of it. */
  if (2 * (int64_t)l2_bytes >= profile->cache_bytes)
    profile->cache_bytes = l2_bytes;

  const struct attribute_query limits[] = {
      {hipDeviceAttributeWarpSize, &profile->wave_size},
      {hipDeviceAttributeMaxThreadsPerBlock, &profile->workgroup_threads},
      {hipDeviceAttributeMaxSharedMemoryPerBlock, &profile->workgroup_local_bytes}};
  error = gpu_query_attributes(gpu, limits, sizeof limits / sizeof *limits);
  if (profile->unit_local_bytes < profile->workgroup_local_bytes)
    profile->unit_local_bytes = profile->workgroup_local_bytes;
  return error ? error
               : gpu_query_rates(gpu, hipDeviceAttributeClockRate, hipDeviceAttributeMemoryClockRate,
                                 hipDeviceAttributeMemoryBusWidth);
}

static int create_pool(void **pool, int device_index) {
  const hipMemPoolProps properties = {.allocType = hipMemAllocationTypePinned,
                                      .location = {.type = hipMemLocationTypeDevice, .id = device_index}};
  return hip_driver.api.pool_create(pool, &properties);
}

static int copy_memory(void *destination, const void *source, size_t bytes) {
  return hip.copy(destination, source, bytes, hipMemcpyDefault);
}

static int copy_on_stream(void *destination, const void *source, size_t bytes, void *stream) {
  return hip.copy_on_stream(destination, source, bytes, hipMemcpyDefault, stream);
}

static int enable_peer_access(const struct gpu *peer) { return hip.enable_peer_access(peer->context.index, 0); }

#define X(member, hip_name, cuda_name, parameters) {#hip_name, offsetof(struct driver_api, member)},
static const struct symbol_binding api_bindings[] = {DRIVER_API(X){}};
#undef X

/* Users report crashes, deadlocks and lost data with HIP's pools up to ROCm 10.1, and no error code reveals those. */
struct driver hip_driver = {.name = "hip",
                            .vendor = VENDOR_AMD,
                            .library = &hip_runtime_library,
                            .api_bindings = api_bindings,
                            .references_binary = true,
                            .has_reliable_pools = false,
                            .initialize = initialize_runtime,
                            .get_error_name = get_error_name,
                            .clear_last_error = clear_last_error,
                            .get_context = get_context,
                            .set_context = set_context,
                            .ensure_context = get_context,
                            .select_device = select_device,
                            .query_properties = query_properties,
                            .create_pool = create_pool,
                            .copy = copy_memory,
                            .copy_on_stream = copy_on_stream,
                            .enable_peer_access = enable_peer_access};
