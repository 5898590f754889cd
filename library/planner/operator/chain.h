/* An operator as a chain of links, each a segment's pointwise statements or the transform along one axis. A pass takes
 * consecutive links. Runs under arena_run(). */
#pragma once

#include "library/planner/operator/model.h"

constexpr int MAX_LINKS = TREEFFT_MAX_STAGES * (TREEFFT_MAX_RANK + 1) + 1;

struct chain_link {
  const struct segment *segment;
  int axis; /* of the transform after the segment; or -1 for the segment's statements */
};

struct chain {
  const struct operator_model *model;
  int link_count;
  int begin, end; /* the links that the plan runs: all of them, unless the model is a slice */
  struct chain_link link[MAX_LINKS];
  /* The state before each link and after the last, as a packed intermediate. Its windows leave out the positions that
   * are known to be zero, or that nothing needs. */
  struct grid_array state[MAX_LINKS + 1];
};

/* What distinguishes the chains of one operator. */
struct chain_options {
  bool starts_with_slow_axes; /* where the real axis does not decide the order of a transform's axes */
  bool pads_rows;             /* of the intermediates, to sectors */
};

/* Null if an option makes no difference. A slice has its own order of axes. */
struct chain *chain_create(const struct operator_model *model, struct chain_options options);
/* Lists the axes of a mask in the order in which a forward transform takes them, and returns their number. */
int list_axes_in_forward_order(const struct operator_model *model, uint32_t mask, int *axes);
/* Sets the strides and the bounds of an intermediate. Returns whether it has padded the rows. */
bool intermediate_pack(const struct operator_model *model, struct grid_array *array, bool pads_rows);
/* Whether a segment's results and terms are zero at a position that its inputs and its lookups do not hold. */
bool segment_preserves_padding(const struct operator_model *model, const struct expression *expression);

static inline bool link_is_pointwise(const struct chain_link *link) { return link->axis < 0; }

static inline bool expression_has_terms(const struct expression *expression) {
  return expression_find(expression, EXPRESSION_TERM, -1) != 0;
}
