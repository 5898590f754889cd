/* Prints a problem's timings in the format of rocfft-bench. */
#pragma once

#include "treefft/treefft.h"

/* Counts 5 N log2 N operations for a complex transform and half that for a real one. A convolution counts as two
 * transforms. */
double count_operations(const treefft_problem *problem);
void print_times(const treefft_problem *problem, const double *seconds, int64_t trials);
