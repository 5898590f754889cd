/* Nonlinear least squares. */
#pragma once

#include "shared/support/arena.h"

struct least_squares_problem {
  int parameter_count;
  size_t residual_count;
  /* Several threads call it at once. */
  void (*compute_residuals)(const void *context, const double *parameters, double *residuals);
  const void *context;
};

/* Moves the parameters to a local minimum of the sum of the squared residuals. A change of about 1 in a parameter
 * should be large, and each must affect some residual. Runs under arena_run(). */
void least_squares_minimize(struct arena *arena, const struct least_squares_problem *problem, double *parameters);
