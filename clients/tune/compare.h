/* Times the default plan against the tuned one, through the public interface alone. */
#pragma once

#include "treefft/treefft.h"

enum { PLAN_DEFAULT, PLAN_TUNED, PLAN_COUNT };

/* Returns the median time of one execution of each plan. The problem must be resolved, and `options` gives the repeat
 * counts. */
treefft_status compare_plans(const treefft_problem *problem, const treefft_options *options,
                             treefft_plan *const plans[PLAN_COUNT], double seconds[PLAN_COUNT]);
