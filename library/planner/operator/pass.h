/* The passes of an operator. Each reads one state of the chain and writes a later one, and is either a problem for the
 * search or one map-reduce kernel. Everything here runs under arena_run(). */
#pragma once

#include "library/planner/operator/access.h"
#include "library/planner/operator/chain.h"
#include "library/planner/search/tree.h"

/* How the last pass of a chain delivers the last state. */
enum pass_ending : int8_t {
  ENDING_INTERMEDIATE, /* to work memory */
  ENDING_OUTPUTS,
  ENDING_SUMMED,     /* to work memory, with runs of frames added up */
  ENDING_OVERLAP_ADD /* to the only output */
};

/* The links of a pass, in order: [load stage] transforms [tile stage [transforms]] [store stage]. Both lists of
 * transforms have the same axes. */
struct pass_span {
  int begin, end;
  int first_transform, transform_count;
  bool has_tile_stage, has_second_transform;
  enum pass_ending ending;
};

struct operator_pass {
  const struct operator_pass *previous;
  double seconds;      /* with those of the previous passes */
  struct chain *chain; /* this and the span are set if the pass has a tree */
  struct pass_span span;
  const struct node *tree; /* null for a map-reduce kernel, which has the next three instead */
  const char *name;
  struct kernel_config config;
  double traffic_bytes;
  bool is_attached;             /* further workgroups of the previous pass's last kernel run it */
  int inherited_argument_count; /* its first arguments are then those of that pass */
  const struct expression *expression[EXPRESSION_ROLE_COUNT];
  struct argument_list arguments;

  /* By side: null, or the array whose strides the tree's operand has. */
  const struct grid_array *array[2];
  struct grid_array *intermediate; /* null, or the one that it writes */
  bool is_in_place;                /* both arrays may have the same memory */
  bool writes_directly;            /* its store operand accesses all of array[STORE], and nothing else */
  /* Null, or work memory for `partial_count` partial totals of each sum and each output. */
  struct operator_argument *partials;
  int64_t partial_count;
  bool has_terms; /* those sums are the operator's, and the outputs its batch items */
};

static inline double pass_get_seconds(const struct operator_pass *pass) { return pass ? pass->seconds : 0; }

/* transform_pass.c. Returns null unless the span has a pass that brings the total below `cost_bound`. */
struct operator_pass *append_transform_pass(struct planner *planner, struct chain *chain,
                                            const struct operator_pass *previous, const struct pass_span *span,
                                            double cost_bound);

/* overlay.c. Returns passes that keep most of the last spectrum in the real output, or else `last`. */
const struct operator_pass *overlay_spectrum_on_output(struct planner *planner, const struct operator_pass *last);

/* The slot of the part of an overlaid array that is in work memory. The first auxiliary slot is the tile stage's. */
static inline enum array_slot get_overlay_tail_slot(enum io_side side) { return SLOT_AUXILIARY + 1 + side; }

/* map_reduce.c. The pass of one pointwise link, or null if it cannot run in place. */
const struct operator_pass *append_pointwise_pass(const struct planner *planner, struct chain *chain,
                                                  const struct operator_pass *previous, int link,
                                                  enum pass_ending ending);
/* The passes that write each output from the last pass's intermediate. */
const struct operator_pass *append_output_passes(const struct planner *planner, const struct operator_model *model,
                                                 const struct operator_pass *previous);
/* The passes that write the sums from the partial totals. */
const struct operator_pass *append_sum_passes(const struct planner *planner, const struct operator_model *model,
                                              const struct operator_pass *previous);
/* Gives a pass its buffer of partial totals, and returns the buffer's index among its arguments. Only the size depends
 * on `partial_count`, so a later call may change that. */
int pass_reserve_partials(const struct operator_model *model, struct operator_pass *pass, int64_t total_count,
                          int64_t partial_count);
