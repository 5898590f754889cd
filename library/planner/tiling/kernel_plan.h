/* The planner's description of one kernel: the tilings of its passes and its tuning parameters. It is small, so the
 * search can keep many. The kernel program is built from it only for the final tree. */
#pragma once

#include "library/planner/cost/workgroup_counts.h"
#include "library/planner/problem/problem.h"
#include "library/planner/tiling/tuning_parameters.h"

struct kernel_plan {
  /* The caller sets these, with the config's mode and pass count. */
  const struct tiled_pass *pass[MAX_FUSED_PASSES];
  struct fused_intermediate {
    int64_t item_count, item_bytes, element_bytes;
    bool is_in_work_memory; /* as opposed to in the input or the output */
  } intermediate;           /* only in a fused kernel */

  struct tuning_parameters parameters;
  struct kernel_config config;
};

/* Sets the parameters that the cost model assumes, and completes the config. False if the passes do not fit together on
 * a compute unit. */
bool kernel_plan_set_defaults(struct kernel_plan *kernel, const struct profile *profile);
/* Changes the parameters of a complete plan. Those that do not apply to it become zero. False if a value is out of
 * range, or if the device cannot hold that many resident workgroups. */
bool kernel_plan_set_parameters(struct kernel_plan *kernel, const struct profile *profile,
                                const struct tuning_parameters *parameters);

double kernel_plan_estimate_seconds(const struct kernel_plan *kernel, const struct profile *profile);
int64_t kernel_plan_count_workgroups(const struct kernel_plan *kernel);
/* Writes the tile program of one pass, which does `problem`. */
void kernel_plan_write_tile(const struct kernel_plan *kernel, const struct profile *profile, int pass,
                            const struct problem *problem, struct tile_program *tile);
