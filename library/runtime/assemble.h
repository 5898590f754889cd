/* The contents of an executable, and building one from a schedule. */
#pragma once

#include "library/runtime/executable.h"
#include "library/runtime/prepared_launch.h"

struct executable {
  const struct device *device;
  size_t work_bytes;
  char *text, *interpreted_text;
  _Atomic bool is_interpreted;                     /* whether some launch is; once false, it stays false */
  uintptr_t alignment_mask[EXECUTION_ARRAY_COUNT]; /* the union of those of the launches' bindings */
  int launch_count, filter_launch_count;           /* as in the schedule */
  struct prepared_launch launch[];
};

static inline size_t executable_get_bytes(const struct schedule *schedule) {
  return sizeof(struct executable) + (size_t)schedule->launch_count * sizeof(struct prepared_launch);
}

/* Fills in a zeroed executable of that size. It must be cleared afterwards, even after a failure. */
treefft_status executable_assemble(struct executable *executable, const struct epoch *epoch,
                                   const struct schedule *schedule, const treefft_problem *request,
                                   const struct compile_request *compile_request);
void executable_clear(struct executable *executable);
