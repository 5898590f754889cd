/* Scopes a sequence of driver calls. The guard makes a device current, skips the calls after the first failure, and
 * restores the thread's state at the end. */
#pragma once

#include "library/backend/gpu/driver/driver.h"

struct device_guard {
  const struct gpu *gpu;
  struct device_context previous_context;
  int previous_capture_mode;
  bool changed_context, changed_capture_mode;
  int error;
};

static inline int guard_set_error(struct device_guard *guard, int error) { return guard->error = error; }

/* Calls a function of the driver unless the guard already has an error. Yields the guard's error. */
#define GUARDED_CALL(guard, function, ...)                                                                             \
  ((guard)->error ? (guard)->error : guard_set_error(guard, (guard)->gpu->driver->function(__VA_ARGS__)))

/* Also sets the thread's stream capture mode to relaxed. In the default mode, allocating, freeing, loading or waiting
 * invalidates a graph capture that is in progress on any stream. */
struct device_guard guard_enter(const struct device *device);
/* Leaves the capture mode unchanged. */
struct device_guard guard_enter_for_launch(const struct device *device);
/* As guard_enter(), but skips every call during process exit, when the vendor's library may have shut down. */
struct device_guard guard_enter_for_cleanup(const struct device *device);

/* Clears the guard's error after the caller has handled it. */
void guard_clear_error(struct device_guard *guard);
void guard_leave(struct device_guard *guard);
/* Leaves the guard, and converts its error to a status with the message "cannot ACTION". */
treefft_status guard_finish(struct device_guard *guard, const char *action);
treefft_status guard_finish_allocation(struct device_guard *guard, size_t bytes);
