/* Fits the cost model's weights to timings. */
#pragma once

#include "library/backend/device.h"
#include "treefft/calibration.h"

/* As treefft_calibrate(). The timings have passed the interface's checks, but their problems are not resolved. */
treefft_status calibrate_device(const struct device *device, const treefft_timing *timings, size_t count,
                                const treefft_options *options, treefft_calibration *calibration);
