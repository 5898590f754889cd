/* The processes that run a client together: the ranks of MPI_COMM_WORLD, or a single process without MPI. A client
 * links one of the two implementations. */
#pragma once

#include "treefft/distributed.h"

struct process_group {
  int rank, rank_count;
  int device_count; /* of each rank */
  int owner_count;  /* the parts of a proposed decomposition: a multiple of rank_count */
};

/* Sets rank and rank_count. */
void process_group_initialize(struct process_group *processes);
void process_group_finalize(void);
/* Sets distribution->transport and distribution->group. */
void process_group_set_transport(treefft_distribution *distribution);

/* Collective reductions, whose result every rank gets. */
double process_group_sum(double value);
double process_group_max(double value);
static inline bool process_group_any_failed(treefft_status status) { return process_group_max(status) > 0; }
