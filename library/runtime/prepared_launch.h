/* A prepared launch: all of a kernel launch that is known before the caller's pointers are. */
#pragma once

#include "library/planner/schedule/schedule.h"
#include "library/runtime/compile/interpreted_kernel.h"

/* The pointer for one array slot is `offset_bytes` past that of an array of the execution. */
struct array_binding {
  enum execution_array array;
  int64_t offset_bytes;
  uintptr_t alignment_mask; /* the bits of the array's pointer that the kernel assumes to be zero */
};

struct prepared_launch {
  const struct loaded_kernel *_Atomic kernel;
  const struct interpreted_kernel *interpreted_kernel; /* null, or what `kernel` is until the job has compiled it */
  struct compile_job *compile_job;
  const struct loaded_kernel *_Atomic scalar_aligned_kernel; /* null until an execution needs it */
  int64_t workgroup_count, max_launch_workgroups;
  struct array_binding binding[SLOT_COUNT];
  const struct argument_binding *source_bindings; /* of an operator */
  int source_binding_count;
  int64_t counters_offset; /* in work memory */
  union ir_argument arguments[IR_MAX_ARGUMENTS];
  struct byte_range bounds[IR_MAX_ARGUMENTS];
  treefft_pass pass; /* for the execution's on_pass */
};

static inline bool launch_is_interpreted(const struct prepared_launch *launch) {
  return launch->interpreted_kernel && launch->kernel == &launch->interpreted_kernel->loaded;
}

/* Completes the prepared form of one of a schedule's launches. Its `kernel` has been set. */
void prepare_launch(struct prepared_launch *prepared, const struct schedule *schedule, int launch_index,
                    const treefft_problem *request);
