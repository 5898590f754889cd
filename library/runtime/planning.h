/* Runs the planner for a request, with the stored wisdom and the cached results of earlier searches. */
#pragma once

#include "library/planner/schedule/schedule.h"

struct planning_target {
  const struct profile *profile;
  const char *wisdom_device; /* the device's name in wisdom */
  bool uses_cache;
};

/* `request` is resolved, and `part` may be null. Runs under arena_run(). */
struct schedule plan_request(struct arena *arena, const struct planning_target *target, const treefft_problem *request,
                             const treefft_options *options, const struct distributed_part *part);
