/* A preloaded treefft_execute() that calls the real one and then injects the fault that $FAULT names. It expects
 * single-precision data on the CPU back end, and one thread. */
#include <dlfcn.h>
#include <fftw3.h>
#include <stdlib.h>
#include <string.h>

#include "treefft/treefft.h"

static bool is_fault(const char *name) {
  const char *fault = getenv("FAULT");
  return fault && strcmp(fault, name) == 0;
}

/* The benchmark's baseline. The reference is in higher precision, so it calls other functions. */
TREEFFT_API void fftwf_execute(fftwf_plan p) {
  void (*execute)(fftwf_plan) = dlsym(RTLD_NEXT, "fftwf_execute");
  if (!is_fault("skip_baseline"))
    execute(p);
}

treefft_status treefft_execute(const treefft_plan *plan, const void *input, void *output,
                               const treefft_execution *execution) {
  treefft_status (*execute)(const treefft_plan *, const void *, void *, const treefft_execution *) =
      dlsym(RTLD_NEXT, "treefft_execute");
  /* In a sweep, the third execution is the first inverse. */
  static int runs;
  const bool skipped = is_fault("skip") || (is_fault("skip_third") && ++runs == 3);
  const treefft_status status = skipped ? TREEFFT_SUCCESS : execute(plan, input, output, execution);
  float *values = output ? output : (void *)input;
  if (is_fault("value"))
    values[0] += 10;
  if (is_fault("gap"))
    values[2] = 0;
  if (is_fault("before"))
    values[-1] = 0;
  if (is_fault("input"))
    *(float *)input = 0;
  if (is_fault("filter"))
    *(float *)execution->filter = 0;
  if (is_fault("window"))
    *(float *)execution->window = 0;
  if (is_fault("work") && execution->work)
    ((char *)execution->work)[execution->work_bytes] = 0;
  if (is_fault("last_bit") || (is_fault("nondeterministic") && !execution->work) ||
      (is_fault("stream") && execution->stream))
    *(unsigned char *)values ^= 1U;
  /* The second repeat on the stress test's second stream. The background plan is out of place, so it is not counted. */
  static int runs_on_streams;
  if (is_fault("late") && execution->stream && output && output == input && ++runs_on_streams == 4)
    *(unsigned char *)values ^= 1U;
  if (is_fault("alignment") && (uintptr_t)output % 16)
    values[0] = 0;
  /* Harmless, unless the first of two transforms of length 2 has a NaN and the second does not, or the reverse. */
  if (is_fault("mixing")) {
    values[0] += 0 * values[4];
    values[4] += 0 * values[0];
  }
  if (is_fault("call"))
    ((float (*)(const void *, size_t, void *, void *))execution->load.function)(input, 1, execution->load.data,
                                                                                nullptr);
  return status;
}
