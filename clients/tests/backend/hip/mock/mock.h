/* A mock of the HIP runtime and hipRTC, for tests only. It checks arguments, launch limits, object lifetimes and the
 * rules of stream capture, and runs the generated kernels on the host. Device 0 is a gfx90a, and device 1 a gfx1101.
 *
 * Built with MOCK_CUDA, it is instead a mock of the CUDA driver and NVRTC, with two sm_80 devices. */
#pragma once

#include <stddef.h>

enum mock_object_kind {
  MOCK_MEMORY,
  MOCK_POOL_MEMORY,
  MOCK_POOL,
  MOCK_STREAM,
  MOCK_EVENT,
  MOCK_MODULE,
  MOCK_PROGRAM,
  MOCK_LINK_STATE,
  MOCK_KIND_COUNT
};

/* Counts the objects of all kinds that have been neither destroyed nor invalidated by a reset. */
int mock_count_live_objects(void);
int mock_count_created_objects(enum mock_object_kind kind);
/* The bytes of live plain allocations, plus the freed bytes that pools still hold. */
size_t mock_get_used_bytes(void);

/* Returns and clears the first violation of the API's rules, or returns an empty string. */
const char *mock_take_violation(void);
/* As hipGetLastError() from HIP 7 on: the thread's last error persists until it is read. */
int mock_take_last_error(void);
/* After `creation_count` more objects, one creation fails with out of memory. A negative count disables this. */
void mock_fail_after(int creation_count);

enum mock_pool_support {
  MOCK_POOLS_WORK,
  MOCK_POOLS_UNSUPPORTED,
  MOCK_POOL_CREATION_FAILS,
  MOCK_POOL_ALLOCATION_FAILS
};
void mock_set_pool_support(enum mock_pool_support support);
/* Replaces device 0's target name, before the device is first used. */
void mock_set_target(const char *target);

/* The mock's linker takes this line, followed by C++ source and a null character, as the SPIR-V of a callback. */
#define MOCK_SPIRV_HEADER "// SPIR-V\n"

/* These concern the compilations of kernels other than the interpreter. */
/* Each compilation that starts from now on lasts this long, or until the delay is set to zero. */
void mock_set_compile_delay(int milliseconds);
/* Waits until compilation number `index` of the process has started, and returns its kernel's name. After a timeout the
 * name is empty. */
const char *mock_wait_for_compilation(int index);
/* The binaries of the next `count` compilations report a spilled register, as those of an AMD GPU would. */
void mock_set_spilling_compilations(int count);
int mock_count_compilations(void);
int mock_count_running_compilations(void);

/* As hipDeviceReset() or cudaDeviceReset(): invalidates every object of the current device, including its pools. */
void mock_reset_device(void);

/* Captures a stream in global mode. A call that would invalidate the capture is a violation. There is one graph, which
 * is replaced by the next capture. */
void mock_begin_capture(void *stream);
void mock_end_capture(void);
/* Runs the captured launches. It is a violation if a module or an allocation that they use no longer exists. */
void mock_launch_graph(void);
/* Frees the pool memory that the graph owns. */
void mock_destroy_graph(void);
