/* The meaning of a problem, derived from the public header's definitions and independent of layout_resolve(). */
#pragma once

#include "clients/common/array_layout.h"

enum boundary { BOUNDARY_NONE, BOUNDARY_FIRST, BOUNDARY_LAST, BOUNDARY_BOTH };

/* The arrays are indexed as in `struct array_layout`, where axis 0 is the batch. Only transformed axes are set. */
struct problem_definition {
  int64_t lengths[ARRAY_MAX_RANK];        /* of the transform that the reference takes */
  int64_t extents[ARRAY_MAX_RANK];        /* of the full result */
  int64_t output_extents[ARRAY_MAX_RANK]; /* the number of elements that the output keeps */
  int64_t starts[ARRAY_MAX_RANK];         /* the index of the first of them */
  int64_t negative_lags[ARRAY_MAX_RANK];  /* at the start of a linear correlation */
  int64_t points;                         /* the product of the lengths */
  /* The boundary elements that an orthogonal DCT or DST multiplies by sqrt(2) before the transform, and divides by
   * sqrt(2) after it. */
  enum boundary weighted_inputs[ARRAY_MAX_RANK], weighted_outputs[ARRAY_MAX_RANK];
  long double scale;
  bool real_result;
  bool keeps_full_result; /* no cropping and no rotation */
};

/* The problem must be valid, but need not be resolved. */
void define_problem(const treefft_problem *problem, struct problem_definition *definition);

/* Whether all prime factors of the length are at most 13. */
bool length_is_smooth(size_t length);
