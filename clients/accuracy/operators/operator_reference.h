/* Evaluates a random operator one stage at a time, on the whole grid and in long double. */
#pragma once

#include <complex.h>

#include "clients/accuracy/operators/random_operator.h"

/* Entry 0 of both lists is the array's least element. */
struct reference_array {
  long double complex *values; /* an input's or a lookup's are given. The others' start as zero */
  int32_t *term_counts;        /* they start as zero, and stay so for the elements that are not written */
  double tolerance;            /* of the L2 norm of the error */
};

/* Writes the outputs and the sums. `epsilon` is that of the operator's precision. */
treefft_status evaluate_operator(const struct random_operator *drawn, double epsilon, struct reference_array *arrays);
