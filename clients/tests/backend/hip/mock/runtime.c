/* The mock's HIP runtime. Work is done immediately, but a launch counts as running until the device is synchronized. */
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "clients/tests/backend/hip/mock/internal.h"

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): ROCm's names change between versions. */

static struct mock_device {
  const char *target, *features;
  int wave_size, unit_count;
  atomic_long launch_count, finished_count;
} devices[DEVICE_COUNT] = {
    {.target = MOCK_CUDA ? "sm_80" : "gfx90a", .features = ":sramecc+:xnack-", .wave_size = 64, .unit_count = 110},
    {.target = MOCK_CUDA ? "sm_80" : "gfx1101", .features = "", .wave_size = 32, .unit_count = 30}};

static _Atomic enum mock_pool_support pool_support;
bool is_context_destroyed[DEVICE_COUNT];

struct ihipEvent_t {
  bool is_recorded;
  long launch_count;
};

struct ihipModule_t {
  void *library;
  atomic_long last_launch;
  const struct code_object *code; /* HIP references the caller's image; CUDA copies it */
  uint64_t checksum;
  max_align_t code_copy[];
};

static struct mock_device *get_current_device(void) { return &devices[current_device]; }
static bool is_device(int index) { return index >= 0 && index < DEVICE_COUNT; }
static bool is_pool(hipMemPool_t pool) { return object_get_bytes(MOCK_POOL, pool); }

/* The default stream synchronizes with the captured stream, so using it invalidates a capture. */
static bool is_usable_stream(hipStream_t stream) {
  return stream ? object_get_bytes(MOCK_STREAM, stream) > 0 : !is_capturing();
}

static void finish_launches(void) { get_current_device()->finished_count = get_current_device()->launch_count; }

void mock_set_pool_support(enum mock_pool_support support) { pool_support = support; }
bool are_pools_supported(void) { return pool_support != MOCK_POOLS_UNSUPPORTED; }
const char *get_current_target(void) { return get_current_device()->target; }
void mock_set_target(const char *target) { devices[0].target = target; }

void mock_reset_device(void) {
  finish_launches();
  object_invalidate_all();
  is_context_destroyed[current_device] = MOCK_CUDA;
}

hipError_t hipRuntimeGetVersion(int *version) {
  *version = 60300000;
  return hipSuccess;
}

const char *hipGetErrorName(hipError_t error) {
  return error == hipErrorOutOfMemory ? "hipErrorOutOfMemory" : "hipErrorInvalidValue";
}

hipError_t hipGetDeviceCount(int *count) {
  *count = getenv("MOCK_NO_DEVICES") ? 0 : DEVICE_COUNT;
  return *count ? hipSuccess : hipErrorNoDevice;
}

hipError_t hipGetDevice(int *index) {
  *index = current_device;
  return hipSuccess;
}

hipError_t hipSetDevice(int index) {
  REQUIRE(is_device(index));
  current_device = index;
  return hipSuccess;
}

hipError_t hipDeviceGet(hipDevice_t *device, int index) {
  REQUIRE(is_device(index));
  *device = index;
  return hipSuccess;
}

hipError_t hipDeviceGetName(char *name, int bytes, hipDevice_t device) {
  REQUIRE(is_device(device) && bytes > 0);
  snprintf(name, (size_t)bytes, "Mock %d", device);
  return hipSuccess;
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int index) {
  REQUIRE(is_device(index));
  memset(properties, 0x55, sizeof *properties);
  snprintf(properties->gcnArchName, sizeof properties->gcnArchName, "%s%s", devices[index].target,
           devices[index].features);
  return hipSuccess;
}

hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute, int index) {
  REQUIRE(is_device(index));
  if (attribute == hipDeviceAttributeMemoryPoolsSupported) {
    *value = are_pools_supported();
    return hipSuccess;
  }
  if (attribute == hipDeviceAttributeClockRate || attribute == hipDeviceAttributeMemoryClockRate ||
      attribute == hipDeviceAttributeMemoryBusWidth || attribute == hipDeviceAttributeL2CacheSize) {
    /* An MI250X's die, and a Radeon RX 7800 XT. */
    static const int values[][DEVICE_COUNT] = {[hipDeviceAttributeClockRate] = {1700000, 2124000},
                                               [hipDeviceAttributeMemoryClockRate] = {1600000, 1218000},
                                               [hipDeviceAttributeMemoryBusWidth] = {4096, 256},
                                               [hipDeviceAttributeL2CacheSize] = {8 << 20, 4 << 20}};
    *value = values[attribute][index];
    return hipSuccess;
  }
  *value = attribute == hipDeviceAttributeWarpSize                  ? devices[index].wave_size
           : attribute == hipDeviceAttributeMultiprocessorCount     ? devices[index].unit_count
           : attribute == hipDeviceAttributeMaxThreadsPerBlock      ? MAX_THREADS
           : attribute == hipDeviceAttributeMaxSharedMemoryPerBlock ? MAX_LOCAL_BYTES
                                                                    : 0;
  REQUIRE(*value);
  return hipSuccess;
}

hipError_t hipStreamSynchronize(hipStream_t stream) {
  REQUIRE(is_usable_stream(stream) && !is_captured_stream(stream) && may_call_unsafe_api());
  return hipSuccess;
}

hipError_t hipDeviceSynchronize(void) {
  REQUIRE(!is_capturing());
  finish_launches();
  return hipSuccess;
}

hipError_t hipMemGetInfo(size_t *free_bytes, size_t *total_bytes) {
  *total_bytes = (size_t)1 << 30;
  *free_bytes = *total_bytes - mock_get_used_bytes();
  return hipSuccess;
}

hipError_t hipMalloc(void **memory, size_t bytes) {
  REQUIRE(may_call_unsafe_api());
  return object_create(MOCK_MEMORY, bytes, memory);
}

hipError_t hipFree(void *memory) {
  REQUIRE(may_call_unsafe_api());
  finish_launches();
  return object_destroy(MOCK_MEMORY, memory);
}

/* HIP writes only 32 bits of the ID. */
hipError_t hipPointerGetAttribute(void *value, hipPointer_attribute attribute, hipDeviceptr_t memory) {
  REQUIRE(attribute == HIP_POINTER_ATTRIBUTE_BUFFER_ID);
  const uint32_t id = object_get_buffer_id(memory);
  memcpy(value, &id, sizeof id);
  return id ? hipSuccess : set_last_error(hipErrorInvalidValue);
}

hipError_t hipMemcpyAsync(void *destination, const void *source, size_t bytes, hipMemcpyKind kind, hipStream_t stream) {
  REQUIRE(kind == hipMemcpyDefault && is_usable_stream(stream) && !is_captured_stream(stream));
  REQUIRE(is_device_memory(destination, 1) == is_device_memory(destination, bytes));
  REQUIRE(is_device_memory(source, 1) == is_device_memory(source, bytes));
  memcpy(destination, source, bytes);
  return hipSuccess;
}

hipError_t hipMemcpy(void *destination, const void *source, size_t bytes, hipMemcpyKind kind) {
  return hipMemcpyAsync(destination, source, bytes, kind, nullptr);
}

hipError_t hipDeviceEnablePeerAccess(int peer, unsigned flags) {
  REQUIRE(is_device(peer) && peer != current_device && !flags);
  return hipSuccess;
}

hipError_t hipGetLastError(void) { return mock_take_last_error(); }

hipError_t hipHostMalloc(void **memory, size_t bytes, unsigned flags) {
  REQUIRE(flags == hipHostMallocPortable && may_call_unsafe_api());
  *memory = malloc(bytes);
  return *memory ? hipSuccess : hipErrorOutOfMemory;
}

hipError_t hipHostFree(void *memory) {
  REQUIRE(may_call_unsafe_api());
  free(memory);
  return hipSuccess;
}

hipError_t hipMemPoolCreate(hipMemPool_t *pool, const hipMemPoolProps *properties) {
  REQUIRE(are_pools_supported() && may_call_unsafe_api());
  REQUIRE(properties->allocType == hipMemAllocationTypePinned && properties->handleTypes == hipMemHandleTypeNone);
  REQUIRE(properties->location.type == hipMemLocationTypeDevice && properties->location.id == current_device);
  if (pool_support == MOCK_POOL_CREATION_FAILS)
    return set_last_error(hipErrorNotSupported);
  const hipError_t error = object_create(MOCK_POOL, sizeof **pool, (void **)pool);
  if (!error)
    (*pool)->cached_bytes = 0;
  return error;
}

hipError_t hipMemPoolDestroy(hipMemPool_t pool) {
  REQUIRE(may_call_unsafe_api());
  return object_destroy(MOCK_POOL, pool);
}

hipError_t hipMemPoolSetAttribute(hipMemPool_t pool, hipMemPoolAttr attribute, void *value) {
  REQUIRE(is_pool(pool) && may_call_unsafe_api());
  REQUIRE(attribute == hipMemPoolAttrReleaseThreshold && *(const uint64_t *)value > UINT32_MAX);
  return hipSuccess;
}

hipError_t hipMemPoolTrimTo(hipMemPool_t pool, size_t bytes) {
  REQUIRE(is_pool(pool) && may_call_unsafe_api());
  if (pool->cached_bytes > bytes)
    pool->cached_bytes = bytes;
  return hipSuccess;
}

hipError_t hipMallocFromPoolAsync(void **memory, size_t bytes, hipMemPool_t pool, hipStream_t stream) {
  REQUIRE(is_pool(pool) && is_usable_stream(stream) && (is_captured_stream(stream) || may_call_unsafe_api()));
  if (pool_support == MOCK_POOL_ALLOCATION_FAILS)
    return set_last_error(hipErrorOutOfMemory);
  const hipError_t error = object_create(MOCK_POOL_MEMORY, bytes, memory);
  if (error || is_captured_stream(stream))
    return error ? error : graph_add_allocation(*memory);
  if (pool->cached_bytes < bytes)
    pool->cached_bytes = bytes;
  return hipSuccess;
}

hipError_t hipFreeAsync(void *memory, hipStream_t stream) {
  REQUIRE(is_usable_stream(stream) && object_get_bytes(MOCK_POOL_MEMORY, memory));
  if (is_captured_stream(stream))
    return hipSuccess;
  REQUIRE(may_call_unsafe_api());
  return object_destroy(MOCK_POOL_MEMORY, memory);
}

hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags) {
  REQUIRE(flags == hipStreamDefault || flags == hipStreamNonBlocking);
  return object_create(MOCK_STREAM, 1, (void **)stream);
}

hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus *status) {
  REQUIRE(is_usable_stream(stream));
  *status = is_captured_stream(stream) ? hipStreamCaptureStatusActive : hipStreamCaptureStatusNone;
  return hipSuccess;
}

/* A captured stream cannot wait for an event that was recorded outside the capture. */
hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags) {
  REQUIRE(is_usable_stream(stream) && !is_captured_stream(stream) && !flags);
  REQUIRE(object_get_bytes(MOCK_EVENT, event) && event->is_recorded);
  return hipSuccess;
}

hipError_t hipStreamDestroy(hipStream_t stream) { return object_destroy(MOCK_STREAM, stream); }

hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned flags) {
  REQUIRE(flags == hipEventDefault || flags == hipEventDisableTiming);
  const hipError_t error = object_create(MOCK_EVENT, sizeof **event, (void **)event);
  if (!error)
    (*event)->is_recorded = false;
  return error;
}

hipError_t hipEventDestroy(hipEvent_t event) { return object_destroy(MOCK_EVENT, event); }

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
  REQUIRE(object_get_bytes(MOCK_EVENT, event) && is_usable_stream(stream));
  *event = (struct ihipEvent_t){true, get_current_device()->launch_count};
  return hipSuccess;
}

hipError_t hipEventSynchronize(hipEvent_t event) {
  REQUIRE(object_get_bytes(MOCK_EVENT, event) && event->is_recorded && may_call_unsafe_api());
  return hipSuccess;
}

/* Every launch takes a millisecond. */
hipError_t hipEventElapsedTime(float *milliseconds, hipEvent_t start, hipEvent_t stop) {
  REQUIRE(object_get_bytes(MOCK_EVENT, start) && start->is_recorded);
  REQUIRE(object_get_bytes(MOCK_EVENT, stop) && stop->is_recorded);
  *milliseconds = (float)(stop->launch_count - start->launch_count);
  return hipSuccess;
}

static uint64_t compute_checksum(const struct code_object *code) {
  return XXH3_64bits(code, sizeof *code + strlen(code->source));
}

static bool is_module(hipModule_t module) {
  return object_get_bytes(MOCK_MODULE, module) && module->checksum == compute_checksum(module->code);
}

hipError_t hipModuleLoadData(hipModule_t *module, const void *image) {
  const struct code_object *code = image;
  REQUIRE(code && strcmp(code->target, get_current_device()->target) == 0 && may_call_unsafe_api());
  const size_t bytes = sizeof *code + strlen(code->source) + 1;
  const hipError_t error = object_create(MOCK_MODULE, sizeof **module + bytes, (void **)module);
  if (error)
    return error;
  **module = (struct ihipModule_t){.code = code, .checksum = compute_checksum(code)};
  if (MOCK_CUDA)
    (*module)->code = memcpy((*module)->code_copy, code, bytes);
  return hipSuccess;
}

hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name) {
  REQUIRE(is_module(module) && strcmp(name, module->code->name) == 0);
  *function = (hipFunction_t)module;
  return hipSuccess;
}

hipError_t hipModuleUnload(hipModule_t module) {
  REQUIRE(is_module(module) && module->last_launch <= get_current_device()->finished_count && may_call_unsafe_api());
  if (module->library)
    dlclose(module->library);
  return object_destroy(MOCK_MODULE, module);
}

/* The test program's functions and static data serve as callbacks and their data. */
static bool is_valid_kernel_pointer(const void *pointer) {
  Dl_info symbol;
  return !pointer || is_device_memory(pointer, 0) || dladdr(pointer, &symbol);
}

hipError_t run_kernel(hipFunction_t function, unsigned workgroup_count, unsigned thread_count, void **parameters) {
  hipModule_t module = (hipModule_t)function;
  REQUIRE(is_module(module));
  const struct code_object *const code = module->code;
  for (int i = 0; i < code->parameter_count; i++)
    REQUIRE(parameters[i] && (!code->is_pointer[i] || is_valid_kernel_pointer(*(void **)parameters[i])));
  module->last_launch = ++get_current_device()->launch_count;
  return host_launch(code, &module->library, workgroup_count, thread_count, parameters);
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned workgroup_count, unsigned grid_y, unsigned grid_z,
                                 unsigned thread_count, unsigned block_y, unsigned block_z, unsigned dynamic_bytes,
                                 hipStream_t stream, void **parameters, void **extra) {
  hipModule_t module = (hipModule_t)function;
  REQUIRE(is_module(module) && is_usable_stream(stream) && parameters && !extra);
  const struct code_object *const code = module->code;
  REQUIRE(workgroup_count >= 1 && workgroup_count <= INT32_MAX && grid_y == 1 && grid_z == 1);
  REQUIRE(thread_count >= 1 && thread_count <= (unsigned)code->thread_count && block_y == 1 && block_z == 1);
  REQUIRE((uint64_t)workgroup_count * thread_count <= UINT32_MAX);
  if (code->is_interpreter) /* the mock's graph cannot hold its parameter */
    REQUIRE(dynamic_bytes > 0 && dynamic_bytes <= MAX_LOCAL_BYTES && !is_captured_stream(stream));
  else
    REQUIRE(thread_count == (unsigned)code->thread_count &&
            dynamic_bytes == (MOCK_CUDA ? (unsigned)code->local_bytes : 0));
  return is_captured_stream(stream)
             ? graph_add_launch(function, workgroup_count, thread_count, parameters, code->parameter_count)
             : run_kernel(function, workgroup_count, thread_count, parameters);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
