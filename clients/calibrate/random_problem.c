/* Draws problems that cover each kind of kernel: rows, columns, primes, clusters and pipelines, in and out of the
 * cache. */
#include "clients/calibrate/random_problem.h"

#include <math.h>

#include "clients/common/random.h"
#include "shared/layout/layout.h"

struct rng {
  uint64_t seed, index;
};

static double draw_unit(struct rng *rng) { return random_unit(rng->seed, rng->index++); }

static bool draw_event(struct rng *rng, double probability) { return draw_unit(rng) < probability; }

static double draw_log_uniform(struct rng *rng, double low, double high) {
  return low * pow(high / low, draw_unit(rng));
}

enum length_class { LENGTH_POWER_OF_TWO, LENGTH_SMOOTH, LENGTH_ANY };

static size_t round_length(double length, enum length_class length_class) {
  if (length_class == LENGTH_POWER_OF_TWO)
    return (size_t)exp2(fmax(1, round(log2(length))));
  return length_class == LENGTH_SMOOTH ? 2 * treefft_next_fast_length((size_t)ceil(length / 2))
                                       : (size_t)fmax(2, length);
}

treefft_problem draw_problem(uint64_t seed, double max_bytes) {
  static const treefft_kind kinds[] = {TREEFFT_C2C_FORWARD, TREEFFT_C2C_FORWARD,   TREEFFT_C2C_FORWARD,
                                       TREEFFT_C2C_FORWARD, TREEFFT_C2C_FORWARD,   TREEFFT_R2C,
                                       TREEFFT_R2C,         TREEFFT_C2R,           TREEFFT_C2R,
                                       TREEFFT_CONVOLVE,    TREEFFT_CONVOLVE_REAL, TREEFFT_R2R};
  struct rng rng = {.seed = random_bits(seed, 0)};
  treefft_problem problem = {.kind = kinds[random_bits(seed, 1) % (sizeof kinds / sizeof *kinds)]};
  problem.rank = 1 + (int)(3 * draw_unit(&rng));
  problem.precision = draw_event(&rng, 0.3) ? TREEFFT_DOUBLE : draw_event(&rng, 0.07) ? TREEFFT_HALF : TREEFFT_SINGLE;
  problem.in_place = draw_event(&rng, 0.2);
  problem.filter_form = layout_is_convolution(problem.kind) ? TREEFFT_FILTER_SPECTRUM : 0;
  const bool is_complex = problem.kind == TREEFFT_C2C_FORWARD || problem.kind == TREEFFT_CONVOLVE;
  const int scalar_bytes = problem.precision == TREEFFT_DOUBLE ? 8 : problem.precision == TREEFFT_HALF ? 2 : 4;

  /* Most problems are far larger than any cache. Most of the others are single transforms. */
  const bool is_large = draw_event(&rng, 0.65);
  const double bytes = is_large ? max_bytes : draw_log_uniform(&rng, max_bytes / 1000, max_bytes / 3);
  const double element_count = fmax(64, bytes / scalar_bytes / (1 + is_complex));
  const double min_points = fmin(pow(8, problem.rank + 1), element_count);
  const double points =
      !is_large && draw_event(&rng, 0.6) ? element_count : draw_log_uniform(&rng, min_points, element_count);
  const enum length_class length_class = draw_event(&rng, 0.4)   ? LENGTH_POWER_OF_TWO
                                         : draw_event(&rng, 0.7) ? LENGTH_SMOOTH
                                                                 : LENGTH_ANY;
  double remaining_points = points;
  for (int a = 0; a < problem.rank; a++) {
    const double mean_length = pow(remaining_points, 1.0 / (problem.rank - a));
    problem.shape[a] =
        round_length(mean_length * draw_log_uniform(&rng, 0.75, a + 1 < problem.rank ? 1.3 : 1), length_class);
    problem.types[a] = problem.kind == TREEFFT_R2R ? (seed % 2 ? TREEFFT_DCT2 : TREEFFT_DCT3) : 0;
    remaining_points /= (double)problem.shape[a];
  }
  problem.batch = (size_t)fmax(1, element_count / points * remaining_points);
  (void)layout_resolve(&problem);
  return problem;
}
