/* Saves and restores a thread's current device and stream capture mode around driver calls. */
#include "library/backend/gpu/driver/device_guard.h"

#include <stdio.h>

constexpr int ERROR_EXITING = -1; /* distinct from every vendor's error codes */

struct device_guard guard_enter_for_launch(const struct device *device) {
  const struct gpu *const gpu = (const struct gpu *)device;
  struct device_guard guard = {.gpu = gpu, .previous_context = gpu->context};
  GUARDED_CALL(&guard, get_context, &guard.previous_context);
  if (guard.previous_context.index != gpu->context.index || guard.previous_context.handle != gpu->context.handle)
    guard.changed_context = !GUARDED_CALL(&guard, set_context, &gpu->context);
  return guard;
}

struct device_guard guard_enter(const struct device *device) {
  struct device_guard guard = guard_enter_for_launch(device);
  guard.previous_capture_mode = DRIVER_CAPTURE_MODE_RELAXED;
  guard.changed_capture_mode = !GUARDED_CALL(&guard, api.exchange_capture_mode, &guard.previous_capture_mode);
  return guard;
}

struct device_guard guard_enter_for_cleanup(const struct device *device) {
  if (driver_is_exiting())
    return (struct device_guard){.gpu = (const struct gpu *)device, .error = ERROR_EXITING};
  return guard_enter(device);
}

void guard_clear_error(struct device_guard *guard) {
  if (!guard->error || guard->error == ERROR_EXITING)
    return;
  driver_clear_last_error(guard->gpu->driver);
  guard->error = 0;
}

void guard_leave(struct device_guard *guard) {
  guard_clear_error(guard);
  if (guard->changed_capture_mode)
    guard->gpu->driver->api.exchange_capture_mode(&guard->previous_capture_mode);
  if (guard->changed_context)
    guard->gpu->driver->set_context(&guard->previous_context);
}

treefft_status guard_finish(struct device_guard *guard, const char *action) {
  const int error = guard->error;
  guard_leave(guard);
  return driver_check_error(guard->gpu->driver, error, action);
}

treefft_status guard_finish_allocation(struct device_guard *guard, size_t bytes) {
  char action[64] = "";
  if (guard->error)
    snprintf(action, sizeof action, "allocate %zu bytes of device memory", bytes);
  return guard_finish(guard, action);
}
