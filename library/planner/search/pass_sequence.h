/* Pass sequences: the form of nearly every scheme. Each pass transforms some of the axes, loops over the others, and
 * writes the data in a stated layout. From that follow the children's strides, and the buffer of each intermediate. */
#pragma once

#include "library/planner/search/search.h"

/* Where a pass writes. The last pass always writes to the output. */
enum pass_target : int8_t {
  TARGET_PACKED,    /* packed, in any buffer that is free */
  TARGET_WORK,      /* packed, in work memory */
  TARGET_UNCHANGED, /* in the layout that the pass before it wrote */
  TARGET_INPUT,     /* in the input, with its layout */
  TARGET_OUTPUT     /* in the output, with its layout */
};

/* Which part of a problem with a pointwise stage a pass does along its axes. */
enum pass_phase : int8_t {
  PHASE_ONLY_TRANSFORM, /* the problem has no pointwise stage */
  PHASE_FIRST_TRANSFORM,
  PHASE_POINTWISE, /* both transforms, and the stage between them */
  PHASE_SECOND_TRANSFORM
};

constexpr int MAX_LEADING_AXES = 3;

struct pass_spec {
  uint32_t axis_mask; /* a bit for each axis that it transforms; with none, it is a copy or a transpose */
  enum pass_target target;
  enum pass_phase phase;
  /* TARGET_PACKED: the fastest axes, from the fastest. The others follow in the memory order of one side. */
  int leading_count, leading[MAX_LEADING_AXES];
  enum io_side trailing_order;
  bool pads_rows; /* TARGET_PACKED: each row starts at a sector or, in a pipeline, at a cache line */
  const char *leaf_name;
};

#define AXIS_BIT(axis) (UINT32_C(1) << (axis))
/* Initialises the leading axes of a pass_spec. */
#define LEADING(...) .leading_count = sizeof(int[]){__VA_ARGS__} / sizeof(int), .leading = {__VA_ARGS__}

/* Writes the decomposition of `problem`, which is the search's own or a rewritten copy. The children keep its numbering
 * of axes, so a scheme can add operations to them. False if the sequence is not legal. */
bool pass_sequence_build(const struct subproblem_search *search, struct decomposition *decomposition,
                         const struct problem *problem, const struct pass_spec *passes, int pass_count);
/* Builds the sequence for the search's own problem, and tries it. */
void pass_sequence_try(struct subproblem_search *search, const struct pass_spec *passes, int pass_count);

/* What an axis of the problem is to a pass that transforms it. */
struct axis pass_get_axis(const struct pass_spec *pass, const struct axis *axis);
