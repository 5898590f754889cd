/* The median, for timings. */
#pragma once

#include <stddef.h>

/* Leaves the values sorted. There must be at least one. */
double compute_median(double *values, size_t count);
