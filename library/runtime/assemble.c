/* Acquires a schedule's kernels, and prepares its launches. */
#include "library/runtime/assemble.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "library/runtime/compile/compile_queue.h"
#include "library/runtime/resources/registry.h"
#include "library/runtime/tiers.h"
#include "shared/support/error.h"

treefft_status executable_assemble(struct executable *executable, const struct epoch *epoch,
                                   const struct schedule *schedule, const treefft_problem *request,
                                   const struct compile_request *compile_request) {
  executable->device = epoch->device;
  executable->work_bytes = (size_t)schedule->work_bytes;
  executable->launch_count = schedule->launch_count;
  executable->filter_launch_count = schedule->filter_launch_count;
  executable->text = strdup(schedule->text);
  if (!executable->text)
    return FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory (a plan's text)");
  TRY(executable_acquire_kernels(executable, epoch, schedule, compile_request));
  if (executable->is_interpreted && asprintf(&executable->interpreted_text, "%sINTERPRETED\n", schedule->text) < 0) {
    executable->interpreted_text = nullptr;
    return FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory (a plan's text)");
  }
  for (int i = 0; i < executable->launch_count; i++) {
    struct prepared_launch *const launch = &executable->launch[i];
    prepare_launch(launch, schedule, i, request);
    for (const struct array_binding *binding = launch->binding; binding < launch->binding + SLOT_COUNT; binding++)
      executable->alignment_mask[binding->array] |= binding->alignment_mask;
  }
  return TREEFFT_SUCCESS;
}

void executable_clear(struct executable *executable) {
  for (int i = 0; i < executable->launch_count; i++) {
    const struct prepared_launch *const launch = &executable->launch[i];
    compile_job_release(launch->compile_job);
    registry_release(launch->scalar_aligned_kernel);
    if (!launch_is_interpreted(launch))
      registry_release(launch->kernel);
    registry_release(launch->interpreted_kernel);
  }
  free(executable->interpreted_text);
  free(executable->text);
}
