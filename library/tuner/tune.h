/* The autotuner. */
#pragma once

#include "library/backend/device.h"
#include "treefft/calibration.h"

/* Ensures that the wisdom has a plan for a resolved problem, found with at least the options' effort. */
treefft_status tune_problem(const struct device *device, const treefft_problem *request,
                            const treefft_options *options);
/* As treefft_time_plans(), for a resolved problem. */
treefft_status time_plans(const struct device *device, const treefft_problem *request, const treefft_options *options,
                          treefft_timing_callback *on_timing);
