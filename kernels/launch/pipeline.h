/* The task schedule of a pipeline, which the planner and the emitter share. */
#pragma once

#include "kernels/description/fusion.h"

/* The tiles of one item, over all passes. */
int64_t pipeline_count_item_tasks(const struct kernel_config *config);
/* The 32-bit counters that a launch needs. */
int64_t pipeline_count_counters(const struct kernel_config *config, int64_t item_count);
/* Sets the pipeline distance and the ring buffer's slot count, so that a task waits only for tasks whose index is lower
 * by at least `distance_margin`. */
void pipeline_set_distance(struct kernel_config *config, int64_t item_count, int64_t distance_margin, bool has_ring);
