/* Declarations that the mock's source files share. */
#pragma once

#include <hip/hip_runtime_api.h>

#include "clients/tests/backend/hip/mock/mock.h"

enum { DEVICE_COUNT = 2, MAX_THREADS = 1024, MAX_LOCAL_BYTES = 64 * 1024, MAX_PARAMETERS = 128 };

/* object_table.c */
extern thread_local int current_device;

/* Unless the condition holds, records a violation and returns from the calling function. */
#define REQUIRE(condition)                                                                                             \
  do {                                                                                                                 \
    if (!(condition))                                                                                                  \
      return record_violation(__func__, #condition);                                                                   \
  } while (0)
hipError_t record_violation(const char *function, const char *condition);
/* Sets the thread's last error, and returns it. */
hipError_t set_last_error(hipError_t error);

/* An object is `bytes` of memory, initialized to NaNs, that belongs to the current device. */
hipError_t object_create(enum mock_object_kind kind, size_t bytes, void **object);
/* Returns zero unless it is a live object of that kind on the current device. */
size_t object_get_bytes(enum mock_object_kind kind, const void *object);
/* Returns the unique ID of a live plain allocation on any device, or zero. */
uint32_t object_get_buffer_id(const void *memory);
hipError_t object_destroy(enum mock_object_kind kind, void *object);
/* Invalidates the current device's objects. */
void object_invalidate_all(void);
/* Whether the range lies within one live allocation of the current device. */
bool is_device_memory(const void *begin, size_t bytes);

struct ihipMemPoolHandle_t {
  size_t cached_bytes;
};

/* capture.c */
bool is_capturing(void);
bool is_captured_stream(hipStream_t stream);
/* Whether the thread may make a call that the vendors classify as potentially unsafe during capture. */
bool may_call_unsafe_api(void);
hipError_t graph_add_launch(hipFunction_t function, unsigned workgroup_count, unsigned thread_count, void **parameters,
                            int parameter_count);
hipError_t graph_add_allocation(void *memory);

/* runtime.c */
hipError_t run_kernel(hipFunction_t function, unsigned workgroup_count, unsigned thread_count, void **parameters);
/* Whether a reset has destroyed the current device's context. Only the CUDA mock reads and clears it. */
extern bool is_context_destroyed[DEVICE_COUNT];
bool are_pools_supported(void);
const char *get_current_target(void);

/* compiler.c: the mock's binary format. */
#define SPIRV_TARGET "amdgcnspirv"
struct code_object {
  char target[32], name[64];
  int thread_count, local_bytes, parameter_count;
  bool is_interpreter; /* each launch sets the thread count and the size of local memory */
  bool is_pointer[MAX_PARAMETERS];
  char metadata[128]; /* empty unless the kernel spills */
  char source[];
};

/* host_launch.c */
/* Runs the workgroups one after another, with a host thread for each GPU thread. `library` caches the host binary. */
hipError_t host_launch(const struct code_object *code, void **library, unsigned workgroup_count, unsigned thread_count,
                       void **parameters);
