/* An IR pass that trades integer instructions for registers. */
#pragma once

#include "generator/ir/ir.h"
#include "shared/support/arena.h"

/* Returns an equivalent kernel in which each index or predicate that derives from the thread index, or from a read-only
 * table, is computed directly before its first use, and again after each barrier. Runs under arena_run(). */
struct ir_kernel ir_rematerialize_indices(struct arena *arena, const struct ir_kernel *kernel);
