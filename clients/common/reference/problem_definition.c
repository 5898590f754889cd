/* Interprets `norm`, `centred`, `linear`, `start` and the operands' shapes. */
#include "clients/common/reference/problem_definition.h"

#include <math.h>

#include "shared/support/integer_math.h"

bool length_is_smooth(size_t length) { return remove_small_factors((int64_t)length, MAX_SMOOTH_PRIME) == 1; }

/* Returns FFTW's logical length: for a DCT or DST, the period of the symmetric extension. */
static int64_t get_logical_length(const treefft_problem *problem, int axis) {
  const int64_t length = (int64_t)problem->shape[axis];
  if (problem->kind != TREEFFT_R2R)
    return length;
  return 2 * (length + (problem->types[axis] == TREEFFT_DST1) - (problem->types[axis] == TREEFFT_DCT1));
}

static long double get_normalisation(const treefft_problem *problem, long double length) {
  const bool inverse = problem->kind == TREEFFT_C2C_INVERSE || problem->kind == TREEFFT_C2R;
  if (problem->norm == TREEFFT_NORM_ORTHO)
    return 1 / sqrtl(length);
  return problem->norm == (inverse ? TREEFFT_NORM_BACKWARD : TREEFFT_NORM_FORWARD) ? 1 / length : 1;
}

/* Any sufficient padded length gives the same result, so this one need not equal the library's. */
static void define_linear(const treefft_problem *problem, int axis, struct problem_definition *definition) {
  const int64_t taps = (int64_t)(problem->filter.shape[axis] ? problem->filter.shape[axis] : problem->shape[axis]);
  int64_t length = definition->extents[axis + 1] = (int64_t)problem->shape[axis] + taps - 1;
  while (!length_is_smooth((size_t)length))
    length++;
  definition->lengths[axis + 1] = length;
  definition->negative_lags[axis + 1] = problem->correlate ? taps - 1 : 0;
}

/* As SciPy's orthogonalize=True. DCT-IV, DST-I and DST-IV are orthogonal without weights. */
static void define_orthogonal_weights(treefft_r2r_type type, int axis, struct problem_definition *definition) {
  static const struct {
    enum boundary input, output;
  } weights[TREEFFT_DST4 + 1] = {[TREEFFT_DCT1] = {BOUNDARY_BOTH, BOUNDARY_BOTH},
                                 [TREEFFT_DCT2] = {.output = BOUNDARY_FIRST},
                                 [TREEFFT_DCT3] = {.input = BOUNDARY_FIRST},
                                 [TREEFFT_DST2] = {.output = BOUNDARY_LAST},
                                 [TREEFFT_DST3] = {.input = BOUNDARY_LAST}};
  definition->weighted_inputs[axis] = weights[type].input;
  definition->weighted_outputs[axis] = weights[type].output;
}

void define_problem(const treefft_problem *problem, struct problem_definition *definition) {
  const uint32_t axes = problem->axes ? problem->axes : (1U << problem->rank) - 1;
  const treefft_kind kind = problem->kind;
  *definition = (struct problem_definition){.points = 1,
                                            .real_result = kind == TREEFFT_C2R || kind == TREEFFT_R2R ||
                                                           kind == TREEFFT_CONVOLVE_REAL,
                                            .keeps_full_result = true};
  long double logical_size = 1;
  for (int axis = 0; axis < problem->rank; axis++) {
    if (!(axes >> axis & 1))
      continue;
    const int array_axis = axis + 1;
    const int64_t length = (int64_t)problem->shape[axis];
    const bool halved = kind == TREEFFT_R2C && axes >> axis == 1;
    definition->lengths[array_axis] = length;
    definition->extents[array_axis] = halved ? length / 2 + 1 : length;
    if (kind == TREEFFT_R2R && problem->norm == TREEFFT_NORM_ORTHO)
      define_orthogonal_weights(problem->types[axis], array_axis, definition);
    if (problem->linear)
      define_linear(problem, axis, definition);
    const int64_t extent = definition->extents[array_axis];
    const int64_t remaining = problem->linear ? extent - (int64_t)problem->start[axis] : extent;
    const int64_t output_extents = problem->output.shape[axis] ? (int64_t)problem->output.shape[axis] : remaining;
    const bool centred = problem->centred && !halved;
    definition->output_extents[array_axis] = output_extents;
    definition->starts[array_axis] =
        ((int64_t)problem->start[axis] + (centred ? extent - output_extents / 2 : 0)) % extent;
    definition->keeps_full_result = definition->keeps_full_result && output_extents == extent &&
                                    !definition->starts[array_axis] && !definition->negative_lags[array_axis];
    definition->points *= definition->lengths[array_axis];
    logical_size *= (long double)get_logical_length(problem, axis);
  }
  definition->scale = (problem->scale == 0 ? 1 : problem->scale) * get_normalisation(problem, logical_size);
}
