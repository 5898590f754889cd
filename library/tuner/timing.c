/* Times an executable with device events. */
#include "library/tuner/tuning_buffers.h"
#include "shared/support/error.h"

treefft_status tuning_buffers_time(const struct tuning_buffers *buffers, const struct executable *executable,
                                   int warmup, int dispatches, double *seconds) {
  const struct device *const device = buffers->device;
  for (int run = -warmup; run < dispatches; run++) {
    if (run == 0)
      TRY(device->backend->event_record(device, buffers->events[0], buffers->stream));
    TRY(tuning_buffers_launch(buffers, executable, TUNING_OUTPUT));
  }
  TRY(device->backend->event_record(device, buffers->events[1], buffers->stream));
  TRY(device->backend->event_get_elapsed_seconds(device, buffers->events[0], buffers->events[1], seconds));
  *seconds /= dispatches;
  return TREEFFT_SUCCESS;
}
