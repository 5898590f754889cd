/* How an operator is divided among parts. The parts form a process grid, each of whose two dimensions cuts one axis. A
 * phase is a run of the chain's links in which those axes stay the same, so an exchange lies between each two phases.
 *
 * The layout depends only on the model and the number of parts. Everything here runs under arena_run(). */
#pragma once

#include "library/distributed/geometry/box.h"
#include "library/planner/operator/chain.h"

struct operator_phase {
  int begin, end;  /* its links */
  int cut_axis[2]; /* of the grid, by dimension of the process grid */
};

struct operator_layout {
  const struct chain *chain;
  bool starts_with_slow_axes; /* the chain's option */
  int process_grid[2];        /* the parts past its end have no data */
  int phase_count;
  struct operator_phase phase[MAX_LINKS];
};

const struct operator_layout *operator_layout_create(const struct operator_model *model, int part_count);
/* A part's box of the state before a link, in the indices of the state's windows. */
struct box operator_layout_get_state_box(const struct operator_layout *layout, int phase, int link, int part);
/* A part's box of one of the operator's arrays, as treefft_distributed_operator_get_brick() defines it. */
struct box operator_layout_get_brick(const struct operator_layout *layout, int array, int part);
/* Whether each part has all of an array, which is a sum that has terms from all parts. */
bool operator_layout_shares_sum(const struct operator_layout *layout, int array);
/* Returns a model whose arrays are a part's bricks. */
const struct operator_model *operator_layout_slice_arrays(const struct operator_layout *layout, int part);
/* Makes a copy of that model the slice of one phase. Returns false if the part has no data in the phase. */
bool operator_layout_slice_phase(const struct operator_layout *layout, int phase, int part,
                                 struct operator_model *model);
