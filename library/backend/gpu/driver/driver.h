/* The hip and cuda back ends. HIP's module API and CUDA's driver API correspond one to one, so the logic is written
 * once, over a `struct driver` for each vendor. Functions that return an int return the vendor's error code, which is
 * zero for success. */
#pragma once

#include <stdatomic.h>

#include "library/backend/device.h"
#include "library/backend/gpu/library_loader.h"
#include "shared/support/error.h"

/* X(member, HIP's function, CUDA's function, parameters): the functions whose ABI is the same for both vendors, in ROCm
 * 5.2 and later and CUDA 11.8 and later. Handles and device addresses are pointers, and enumerations are ints. */
#define DRIVER_API(X)                                                                                                  \
  X(device_get, hipDeviceGet, cuDeviceGet, (int *, int))                                                               \
  X(device_get_name, hipDeviceGetName, cuDeviceGetName, (char *, int, int))                                            \
  X(device_get_attribute, hipDeviceGetAttribute, cuDeviceGetAttribute, (int *, int, int))                              \
  X(memory_get_info, hipMemGetInfo, cuMemGetInfo_v2, (size_t *, size_t *))                                             \
  X(memory_allocate, hipMalloc, cuMemAlloc_v2, (void **, size_t))                                                      \
  X(memory_free, hipFree, cuMemFree_v2, (void *))                                                                      \
  X(pinned_allocate, hipHostMalloc, cuMemHostAlloc, (void **, size_t, unsigned))                                       \
  X(pinned_free, hipHostFree, cuMemFreeHost, (void *))                                                                 \
  X(pointer_get_attribute, hipPointerGetAttribute, cuPointerGetAttribute, (void *, int, void *))                       \
  X(pool_create, hipMemPoolCreate, cuMemPoolCreate, (void **, const void *))                                           \
  X(pool_destroy, hipMemPoolDestroy, cuMemPoolDestroy, (void *))                                                       \
  X(pool_set_attribute, hipMemPoolSetAttribute, cuMemPoolSetAttribute, (void *, int, void *))                          \
  X(pool_trim, hipMemPoolTrimTo, cuMemPoolTrimTo, (void *, size_t))                                                    \
  X(pool_allocate, hipMallocFromPoolAsync, cuMemAllocFromPoolAsync, (void **, size_t, void *, void *))                 \
  X(pool_free, hipFreeAsync, cuMemFreeAsync, (void *, void *))                                                         \
  X(stream_create, hipStreamCreateWithFlags, cuStreamCreate, (void **, unsigned))                                      \
  X(stream_destroy, hipStreamDestroy, cuStreamDestroy_v2, (void *))                                                    \
  X(stream_synchronize, hipStreamSynchronize, cuStreamSynchronize, (void *))                                           \
  X(stream_wait_event, hipStreamWaitEvent, cuStreamWaitEvent, (void *, void *, unsigned))                              \
  X(stream_get_capture_status, hipStreamIsCapturing, cuStreamIsCapturing, (void *, int *))                             \
  X(exchange_capture_mode, hipThreadExchangeStreamCaptureMode, cuThreadExchangeStreamCaptureMode, (int *))             \
  X(event_create, hipEventCreateWithFlags, cuEventCreate, (void **, unsigned))                                         \
  X(event_destroy, hipEventDestroy, cuEventDestroy_v2, (void *))                                                       \
  X(event_record, hipEventRecord, cuEventRecord, (void *, void *))                                                     \
  X(event_synchronize, hipEventSynchronize, cuEventSynchronize, (void *))                                              \
  X(event_get_milliseconds, hipEventElapsedTime, cuEventElapsedTime, (float *, void *, void *))                        \
  X(module_load, hipModuleLoadData, cuModuleLoadData, (void **, const void *))                                         \
  X(module_unload, hipModuleUnload, cuModuleUnload, (void *))                                                          \
  X(module_get_function, hipModuleGetFunction, cuModuleGetFunction, (void **, void *, const char *))                   \
  X(launch, hipModuleLaunchKernel, cuLaunchKernel,                                                                     \
    (void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void *, void **, void **))

struct driver_api {
#define X(member, hip, cuda, parameters) int(*member) parameters; /* NOLINT(bugprone-macro-parentheses) */
  DRIVER_API(X)
#undef X
};

/* Constants that have the same value for both vendors. hip.c and cuda.c check them against the headers. */
enum {
  DRIVER_ERROR_OUT_OF_MEMORY = 2,
  DRIVER_CAPTURE_MODE_RELAXED = 2,
  DRIVER_EVENT_DISABLE_TIMING = 2,
  DRIVER_PINNED_PORTABLE = 1,
  DRIVER_POINTER_BUFFER_ID = 7,
  DRIVER_POOL_RELEASE_THRESHOLD = 4,
  DRIVER_STREAM_NON_BLOCKING = 1
};

/* The target of a thread's driver calls: a device index in HIP, a context in CUDA. */
struct device_context {
  int index;
  void *handle;
};

struct gpu {
  struct device device; /* first, so that a device of these back ends can be cast to a gpu */
  struct driver *driver;
  struct device_context context;
  int handle;
  bool supports_pools;
  bool uses_dependent_launch; /* a kernel may start before its predecessor ends, and waits for it in its prologue */
  _Atomic(struct work_allocator *) work_allocator; /* of the current epoch; null while no plan exists */
  struct gpu *next;
};

struct driver {
  /* Defined by hip.c or cuda.c. */
  const char *name;
  enum vendor vendor;
  const struct vendor_library *library;
  const struct symbol_binding *api_bindings;
  bool references_binary;  /* a loaded module keeps pointers into the binary that it was loaded from */
  bool has_reliable_pools; /* otherwise pools are used only in graph capture */
  /* Binds the vendor-specific functions and counts the devices. A count of zero is not a failure. */
  treefft_status (*initialize)(void *library_handle, int *device_count);
  const char *(*get_error_name)(int error);
  /* Null, or clears the thread's last error, so that the application does not take a handled failure for its own. */
  void (*clear_last_error)(void);
  /* Writes only the member that distinguishes this vendor's contexts, because it runs on every launch. */
  int (*get_context)(struct device_context *context);
  int (*set_context)(const struct device_context *context);
  /* Writes both members. A thread that has no context gets that of device 0. */
  int (*ensure_context)(struct device_context *context);
  int (*select_device)(int index);
  /* Fills in the profile and the feature flags. */
  int (*query_properties)(struct gpu *gpu);
  int (*create_pool)(void **pool, int device_index);
  int (*copy)(void *destination, const void *source, size_t bytes);
  int (*copy_on_stream)(void *destination, const void *source, size_t bytes, void *stream);
  /* Lets the current device access the peer's memory, where the hardware allows it. */
  int (*enable_peer_access)(const struct gpu *peer);
  /* Null where local memory is static. Otherwise sets the function's dynamic local memory and cluster limits. */
  int (*configure_function)(void *function, const struct launch_config *config);
  /* Required if a device has uses_dependent_launch, as all with clusters do. A `cluster_size` of zero is the kernel's
   * own. */
  int (*launch_dependent)(void *function, unsigned workgroup_count, unsigned thread_count, unsigned dynamic_bytes,
                          unsigned cluster_size, void *stream, void **parameters);

  /* Set once, by driver_initialize(). */
  atomic_bool is_initialized;
  bool is_absent; /* the library or a device was not found, as opposed to found and broken */
  treefft_status status;
  char message[ERROR_MESSAGE_BYTES];
  int device_count;
  struct driver_api api;
  struct backend backend;

  _Atomic(struct gpu *) gpus;
};

extern struct driver hip_driver, cuda_driver;

/* Opens the driver on the first call. The result is stored in the driver, and the last error message is unchanged. */
void driver_initialize(struct driver *driver);
treefft_status driver_get_current_device(struct driver *driver, const struct device **device);
/* Converts a vendor's error code to a status, with the message "cannot ACTION". */
treefft_status driver_check_error(const struct driver *driver, int error, const char *action);
void driver_clear_last_error(const struct driver *driver);
/* Whether the exit handlers have reached the point where a vendor's library may have shut down. */
bool driver_is_exiting(void);

struct attribute_query {
  int attribute;
  int32_t *value;
};
int gpu_query_attributes(const struct gpu *gpu, const struct attribute_query *queries, size_t count);
/* Adapts the profile to the values of three attributes: the clock, the memory clock and the width of the memory bus. */
int gpu_query_rates(struct gpu *gpu, int clock_attribute, int memory_clock_attribute, int bus_width_attribute);

/* reset_sentinel.c: the members of `struct backend` with the same names. */
treefft_status sentinel_create(const struct device *device, struct reset_sentinel **sentinel, bool *is_reliable);
bool sentinel_is_invalid(const struct device *device, struct reset_sentinel *sentinel);
void sentinel_destroy(const struct device *device, struct reset_sentinel *sentinel);

/* operations.c: every member except the name. */
extern const struct backend gpu_operations;
