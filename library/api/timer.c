/* The timer handle: two events on the device that was current at its creation. */
#include <stdlib.h>

#include "library/api/check.h"

struct treefft_timer {
  const struct device *device;
  void *start, *stop;
  bool is_started;
};

treefft_status treefft_timer_create(treefft_timer **timer) {
  TRY(CHECK_NOT_NULL(timer));
  *timer = nullptr;
  const struct device *device = nullptr;
  TRY(device_get_current(&device));
  treefft_timer *new_timer = malloc(sizeof *new_timer);
  if (!new_timer)
    return FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory (%zu bytes for a timer)", sizeof *new_timer);
  *new_timer = (treefft_timer){.device = device};
  treefft_status status = device->backend->event_create(device, &new_timer->start);
  if (status == TREEFFT_SUCCESS)
    status = device->backend->event_create(device, &new_timer->stop);
  if (status == TREEFFT_SUCCESS)
    *timer = new_timer;
  else
    treefft_timer_destroy(new_timer);
  return status;
}

void treefft_timer_destroy(treefft_timer *timer) {
  if (!timer)
    return;
  timer->device->backend->event_destroy(timer->device, timer->start);
  timer->device->backend->event_destroy(timer->device, timer->stop);
  free(timer);
}

treefft_status treefft_timer_start(treefft_timer *timer, void *stream) {
  TRY(CHECK_NOT_NULL(timer));
  TRY(timer->device->backend->event_record(timer->device, timer->start, stream));
  timer->is_started = true;
  return TREEFFT_SUCCESS;
}

treefft_status treefft_timer_stop(treefft_timer *timer, void *stream, double *seconds) {
  TRY(CHECK_NOT_NULL(timer));
  TRY(CHECK_NOT_NULL(seconds));
  if (!timer->is_started)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "treefft_timer_start has not been called on this timer");
  TRY(timer->device->backend->event_record(timer->device, timer->stop, stream));
  return timer->device->backend->event_get_elapsed_seconds(timer->device, timer->start, timer->stop, seconds);
}
