/* A device's calibration is a wisdom entry that holds fitted cost weights. These functions run under arena_run(). */
#pragma once

#include "shared/profiles/profile.h"
#include "shared/support/arena.h"
#include "treefft/treefft.h"

/* The range of a weight that is not zero. Within it, every cost is finite. */
constexpr double MIN_COST_WEIGHT = 1e-7;
constexpr double MAX_COST_WEIGHT = 1e8;

/* The profile with the device's stored weights, or the profile itself if there is no valid entry or if the options
 * ignore wisdom. */
const struct profile *calibration_apply(struct arena *arena, const struct profile *profile, const char *device_name,
                                        const treefft_options *options);
const char *calibration_format(struct arena *arena, struct cost_weights weights);
void calibration_store(struct arena *arena, const char *device_name, const char *text);
