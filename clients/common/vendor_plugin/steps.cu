/* Launches the steps before and after a baseline's transforms. There is a kernel for each precision, kind and rank. */
#include "clients/common/vendor_plugin/steps/step_thread.h"
#include "clients/common/vendor_plugin/vendor_runtime.h"

namespace {

template <bool is_double, step_kind kind, int rank>
__global__ __launch_bounds__(BLOCK_THREADS) void step_kernel(const baseline_step step) {
  const uint32_t thread = blockIdx.x * BLOCK_THREADS + threadIdx.x;
  if (thread >= step.threads)
    return;
  if (is_double)
    step_thread_double(&step, kind, rank, thread);
  else
    step_thread_single(&step, kind, rank, thread);
}

template <step_kind kind, int rank> void launch_step(const baseline_step &step) {
  const unsigned block_count = (step.threads + BLOCK_THREADS - 1) / BLOCK_THREADS;
  if (step.is_double)
    step_kernel<true, kind, rank><<<block_count, BLOCK_THREADS>>>(step);
  else
    step_kernel<false, kind, rank><<<block_count, BLOCK_THREADS>>>(step);
}

template <step_kind kind> void launch_by_rank(const baseline_step &step) {
  (step.rank == 1 ? launch_step<kind, 1> : step.rank == 2 ? launch_step<kind, 2> : launch_step<kind, 3>)(step);
}

} // namespace

const char *plugin_run_step(const baseline_step *step) {
  /* Indexed by `enum step_kind`. */
  static void (*const launchers[])(const baseline_step &) = {
      launch_by_rank<STEP_PAD_OR_CROP>,    launch_step<STEP_MULTIPLY, 1>, launch_step<STEP_FRAMES, 1>,
      launch_step<STEP_POWER_SPECTRUM, 1>, launch_by_rank<STEP_SHUFFLE>,  launch_by_rank<STEP_TO_COSINES>,
      launch_by_rank<STEP_TO_SPECTRUM>,    launch_by_rank<STEP_UNSHUFFLE>};
  launchers[step->kind](*step);
  return get_error_message(GPU(GetLastError)());
}
