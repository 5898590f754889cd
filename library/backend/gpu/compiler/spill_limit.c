/* The planner only estimates a kernel's registers. Past a limit, spills cost more than the occupancy gains. */
#include <stdlib.h>

#include "generator/hip/emit.h"
#include "library/backend/gpu/compiler/compiler.h"
#include "shared/support/error.h"

/* The remedies to try in turn. The last one relaxes the bounds. */
static const struct spill_remedies *get_attempts(const struct profile *profile, const struct ir_kernel *kernel) {
  static const struct spill_remedies nvidia[] = {{}, {.relaxes_bounds = true}};
  /* AMD's compiler causes most spills by reordering, so its freedom is reduced before the occupancy is. */
  static const struct spill_remedies amd[] = {
      {}, {.scheduling_window = 16}, {.scheduling_window = 1}, {.scheduling_window = 16, .relaxes_bounds = true}};
  /* The planned bounds depend on the wave size, which SPIR-V leaves open. */
  static const struct spill_remedies spirv[] = {{.relaxes_bounds = true}};
  if (profile->vendor != VENDOR_AMD)
    return nvidia;
  return ir_has_linked_callback(kernel) ? spirv : amd;
}

static bool exceeds_spill_limit(const struct profile *profile, const struct binary *binary) {
  struct kernel_report report;
  return binary_get_report(profile->vendor, binary, &report) == TREEFFT_SUCCESS &&
         report.spilled_registers > profile->policy.tiling.max_spilled_registers;
}

treefft_status compile_within_spill_limit(struct arena *arena, source_compiler *compile, const struct profile *profile,
                                          const struct ir_kernel *kernel, struct binary *binary) {
  for (const struct spill_remedies *attempt = get_attempts(profile, kernel);; attempt++) {
    const char *const source = emit_hip_with_remedies(arena, kernel, *attempt);
    TRY(ir_has_linked_callback(kernel) ? compile_and_link(profile, source, kernel->linked, binary)
                                       : compile(profile, source, binary));
    if (attempt->relaxes_bounds || kernel->config.is_interpreter || !exceeds_spill_limit(profile, binary))
      return TREEFFT_SUCCESS;
    free(binary->data);
    *binary = (struct binary){};
  }
}
