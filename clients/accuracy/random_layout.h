/* Generates random shapes and layouts from a seed. */
#pragma once

#include "treefft/treefft.h"

/* Initialise with {seed}. */
struct rng {
  uint64_t seed, draw_count;
};

int64_t rng_draw_below(struct rng *rng, int64_t bound);
bool rng_draw_bool(struct rng *rng, double probability);
/* Returns a value in [min_value, max_value], with every order of magnitude equally likely. */
int64_t rng_draw_log_uniform(struct rng *rng, int64_t min_value, int64_t max_value);

/* Sets the shape and the batch for the problem's rank, with at most `elements` in total. */
void draw_shape(struct rng *rng, int64_t elements, treefft_problem *problem);

/* Flags for the ways in which an operand can differ from the packed layout. */
enum layout_feature {
  FEATURE_PADDED = 1 << 0,
  FEATURE_STRIDED = 1 << 1,
  FEATURE_PERMUTED = 1 << 2,
  FEATURE_BATCH_INNERMOST = 1 << 3,
  FEATURE_NEGATIVE = 1 << 4,
  FEATURE_OFFSET = 1 << 5,
  FEATURE_OVERLAPPING = 1 << 6 /* only an out-of-place input */
};
enum { LAYOUT_FEATURE_COUNT = 7 };

/* Whether the output, or an in-place array, can have the feature. */
bool output_supports_feature(const treefft_problem *problem, unsigned feature);

/* Sets strides and offsets. A filter gets `input_features`. In place, `output_features` applies to both operands. */
treefft_status draw_layouts(struct rng *rng, unsigned input_features, unsigned output_features,
                            treefft_problem *problem);
