/* The Levenberg-Marquardt method, with a Jacobian from forward differences. */
#include "library/tuner/least_squares.h"

#include <math.h>
#include <string.h>

#include "shared/support/parallel.h"

constexpr int MAX_ITERATIONS = 100;
constexpr double DIFFERENCE_STEP = 1e-4;
constexpr double MIN_RELATIVE_GAIN = 1e-4;
constexpr double MAX_STEP = 0.5; /* of one parameter. A longer step could leave the nearest minimum */
constexpr double MAX_DAMPING = 1e6;

struct solver {
  const struct least_squares_problem *problem;
  double *parameters, *residuals;
  /* Row p belongs to parameter p. */
  double *shifted_parameters, *jacobian;
  double *normal_equations; /* J'J, with J'r as a last column */
};

static double compute_dot_product(const double *a, const double *b, size_t count) {
  double sum = 0;
  for (size_t i = 0; i < count; i++)
    sum += a[i] * b[i];
  return sum;
}

static void differentiate(void *context, int64_t p, int) {
  const struct solver *const solver = context;
  const struct least_squares_problem *const problem = solver->problem;
  double *const shifted = &solver->shifted_parameters[p * problem->parameter_count];
  double *const derivatives = &solver->jacobian[(size_t)p * problem->residual_count];
  memcpy(shifted, solver->parameters, (size_t)problem->parameter_count * sizeof *shifted);
  shifted[p] += DIFFERENCE_STEP;
  problem->compute_residuals(problem->context, shifted, derivatives);
  for (size_t i = 0; i < problem->residual_count; i++)
    derivatives[i] = (derivatives[i] - solver->residuals[i]) / DIFFERENCE_STEP;
}

static void form_normal_equation(void *context, int64_t p, int) {
  const struct solver *const solver = context;
  const size_t n = (size_t)solver->problem->parameter_count, length = solver->problem->residual_count;
  for (size_t q = 0; q <= n; q++)
    solver->normal_equations[(size_t)p * (n + 1) + q] = compute_dot_product(
        &solver->jacobian[(size_t)p * length], q < n ? &solver->jacobian[q * length] : solver->residuals, length);
}

/* Writes the parameters after one damped step. The matrix is positive definite, so elimination needs no pivoting. */
static void take_step(const struct solver *solver, double damping, double *matrix, double *result) {
  const int n = solver->problem->parameter_count, width = n + 1;
  memcpy(matrix, solver->normal_equations, (size_t)(n * width) * sizeof *matrix);
  for (int p = 0; p < n; p++) {
    matrix[p * width + p] += damping;
    for (int row = 0; row < n; row++) {
      const double factor = row == p ? 0 : matrix[row * width + p] / matrix[p * width + p];
      for (int column = p; column < width; column++)
        matrix[row * width + column] -= factor * matrix[p * width + column];
    }
  }
  for (int p = 0; p < n; p++)
    result[p] = solver->parameters[p] - fmax(-MAX_STEP, fmin(matrix[p * width + n] / matrix[p * width + p], MAX_STEP));
}

static double evaluate(const struct least_squares_problem *problem, const double *parameters, double *residuals) {
  problem->compute_residuals(problem->context, parameters, residuals);
  return compute_dot_product(residuals, residuals, problem->residual_count);
}

void least_squares_minimize(struct arena *arena, const struct least_squares_problem *problem, double *parameters) {
  const size_t n = (size_t)problem->parameter_count;
  struct solver solver = {.problem = problem, .parameters = parameters};
  solver.residuals = ARENA_NEW(arena, double, problem->residual_count);
  solver.shifted_parameters = ARENA_NEW(arena, double, n *n);
  solver.jacobian = ARENA_NEW(arena, double, n * problem->residual_count);
  solver.normal_equations = ARENA_NEW(arena, double, n *(n + 1));
  double *const matrix = ARENA_NEW(arena, double, n *(n + 1)), *const trial = ARENA_NEW(arena, double, n);
  double sum = evaluate(problem, parameters, solver.residuals), damping = 1;
  for (int iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
    parallel_for((int64_t)n, get_core_count(), differentiate, &solver);
    parallel_for((int64_t)n, get_core_count(), form_normal_equation, &solver);
    const double previous_sum = sum;
    do {
      damping *= 3;
      take_step(&solver, damping, matrix, trial);
      sum = evaluate(problem, trial, solver.residuals);
    } while (!(sum < previous_sum) && damping < MAX_DAMPING);
    if (!(sum < previous_sum))
      return;
    memcpy(parameters, trial, n * sizeof *trial);
    if (sum > (1 - MIN_RELATIVE_GAIN) * previous_sum)
      return;
    damping /= 9;
  }
}
