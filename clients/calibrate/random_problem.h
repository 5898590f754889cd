/* The problems that a calibration times. */
#pragma once

#include "treefft/treefft.h"

/* A resolved problem whose input has at most about `max_bytes`. */
treefft_problem draw_problem(uint64_t seed, double max_bytes);
