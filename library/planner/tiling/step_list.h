/* Writes a problem's transforms as the steps of a tile program. */
#pragma once

#include "library/planner/problem/problem.h"
#include "library/planner/tiling/radices.h"

/* The algorithm for prime factors that are too large for a butterfly. */
enum prime_algorithm : int8_t {
  PRIME_RADER,            /* where it applies, and otherwise as the next */
  PRIME_BLUESTEIN_FACTOR, /* Bluestein's algorithm for those factors only */
  PRIME_BLUESTEIN_AXIS,   /* Bluestein's algorithm for the whole length */
  PRIME_ALGORITHM_COUNT
};

struct factorization_options {
  int elements_per_thread; /* at most, so it is also the greatest radix */
  enum prime_algorithm prime_algorithm;
  bool pairs_butterflies;  /* a real axis uses STEP_PAIRED_SPLIT or STEP_PAIRED_MERGE */
  bool pairs_lines;        /* a real axis 0 of odd length takes two positions of axis 1 at a time */
  bool ascends;            /* the small radices come first */
  bool starts_with_axis_1; /* axis 0 comes second, so that the threads of both the first and the last pass run along it
                            */
  bool joins_last_axes;    /* the last two axes have joined passes */
};

/* Whether the option `pairs_lines` applies. */
bool steps_can_pair_lines(const struct problem *problem);
/* Whether the problem is a convolution of two real components with one real filter. Its steps then treat them as the
 * parts of complex data. */
bool steps_join_components(const struct problem *problem);

/* Writes the steps of `tile`, which has been initialised for the problem. False if the options do not apply, or if one
 * of them makes no difference, so that other options give the same steps. */
bool write_steps(struct tile_program *tile, const struct problem *problem, const struct factorization_options *options,
                 struct radix_cache *radix_cache);
/* Whether the steps need a staging pass right after the load, or right before the store. */
bool steps_need_staging(const struct tile_program *tile, enum io_side side);
