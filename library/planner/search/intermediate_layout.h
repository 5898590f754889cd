/* The layout and the buffer of the data between the passes of a sequence. */
#pragma once

#include "library/planner/search/pass_sequence.h"

struct intermediate_layout {
  int64_t extent[MAX_AXES], stride[MAX_AXES];
  int64_t element_count; /* with any padding */
  bool is_real;
  enum pass_target target;
  enum node_buffer buffer;
  /* In a cluster: the axis that is divided among the workgroups, and the positions of it that each one holds. */
  int cluster_axis;
  int64_t cluster_extent;
};

/* Writes pass_count + 1 layouts: pass p reads layout p and writes layout p + 1. False if a pass's target cannot hold
 * its data. */
bool lay_out_intermediates(struct intermediate_layout *layouts, const struct problem *problem,
                           const struct pass_spec *passes, int pass_count);
