/* The entry point of this layer: from a kernel program to IR. */
#pragma once

#include "kernels/description/kernel_program.h"

/* Also lists the tables that the kernel takes as arguments. Runs under arena_run(). */
struct ir_kernel kernel_generate(struct arena *arena, const struct kernel_program *program, const char *name,
                                 struct table_list *tables);

/* For the fusion modes: the workgroup whose input this one prefetches. The last ones prefetch that of the very last. */
ir_value kernel_get_prefetched_workgroup(struct ir *ir, const struct kernel_program *program, ir_value workgroup);
