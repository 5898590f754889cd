/* The HIP emitter: the only code that writes kernel source. */
#pragma once

#include "generator/ir/ir.h"
#include "shared/support/arena.h"

/* Returns source that includes no header and compiles with hipRTC, hipcc and NVRTC. It defines one extern "C" kernel,
 * with the name in the launch configuration. Runs under arena_run(). */
const char *emit_hip(struct arena *arena, const struct ir_kernel *kernel);

/* The remedies for a kernel that spills. None changes its results. */
struct spill_remedies {
  /* If not zero, indices are computed again after each barrier, and AMD's compiler may reorder arithmetic only within
   * groups of this many statements. */
  int scheduling_window;
  bool relaxes_bounds; /* the kernel may use more registers, and so have fewer resident workgroups */
};
const char *emit_hip_with_remedies(struct arena *arena, const struct ir_kernel *kernel, struct spill_remedies remedies);

/* Whether a compiler log refers to a line of a callback's source. */
bool is_callback_source_error(const char *log);
