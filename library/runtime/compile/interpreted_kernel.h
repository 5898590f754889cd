/* A kernel whose module runs its bytecode on the GPU's interpreter. It takes the arguments and the tables of the
 * compiled kernel, and gives the same results. */
#pragma once

#include "library/runtime/compile/loaded_kernel.h"

struct interpreted_kernel {
  struct loaded_kernel loaded;
  const struct loaded_kernel *interpreter;
  struct launch_config config;
  double instruction_count; /* of one thread, with FMA pairs weighted by their time */
};

/* Release the kernel with registry_release(). Succeeds with a null kernel if the interpreter cannot run it, or if it is
 * not loaded yet and a grid of `workgroup_count` would take over `max_seconds`. */
treefft_status interpreted_kernel_acquire(const struct epoch *epoch, const struct kernel_program *program,
                                          int64_t workgroup_count, double max_seconds,
                                          const struct interpreted_kernel **kernel);
double interpreted_kernel_estimate_seconds(const struct interpreted_kernel *kernel, int64_t workgroup_count);

/* Starts to compile the interpreter in the background, unless that has been done. */
void interpreter_prefetch(const struct device *device);
