/* The documented bound on work memory, computed from the problem and the bricks, independently of the library. */
#pragma once

#include "clients/distributed/distributed_arrays.h"

/* The bound for this rank. */
struct work_bound {
  double share_bytes, work_bytes; /* summed over its devices */
  bool is_guaranteed;
};

/* Collective. */
struct work_bound compute_work_bound(const struct distributed_arrays *arrays);
