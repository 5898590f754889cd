/* The reduction of a kernel program, for kernel.c. */
#pragma once

#include "kernels/description/kernel_program.h"

/* Emits the reduction of a kernel that has tile programs too. `workgroup` counts from the first that runs it. */
void emit_attached_reduction(struct ir *ir, const struct kernel_program *program, ir_value workgroup);
