/* The processes of hipfftMp.h, and this process's part of their transform.
 *
 * The functions take the forward, out-of-place problem, and leave the cause of a failure in error_get_message(). */
#pragma once

#include "library/compat/mpi_communicator.h"

/* The call that has given this process its bricks. */
enum brick_source { BRICKS_NONE, BRICKS_FROM_DISTRIBUTION, BRICKS_FROM_FORMATS };

struct process_group {
  struct mpi_communicator communicator;
  enum brick_source brick_source;
  /* BRICKS_FROM_DISTRIBUTION */
  int brick_rank;
  treefft_brick bricks[2]; /* by enum array_role */
  /* BRICKS_FROM_FORMATS */
  int forward_format; /* of the input */
};

static inline bool process_group_is_set(const struct process_group *group) {
  return group->communicator.channel || group->brick_source != BRICKS_NONE;
}

/* Votes that are not variants (see variants.h). A process abstains if it has no bricks, and so no placement. */
enum { VOTE_FAILURE = -1, VOTE_ABSTENTION = INT32_MAX };

/* Collective. Replaces each process's vote with the variant that all of them have voted for, or with zero if all
 * abstain. It fails on all processes if one has voted for a failure, or if two variants differ. */
treefft_status process_group_agree(const struct process_group *group, int *vote);
/* Not collective. Fails if the problem cannot have this process's bricks. */
treefft_status process_group_check_problem(const struct process_group *group, const treefft_problem *problem);
/* Collective. The bricks are on `device`. */
treefft_status process_group_create_plan(const struct process_group *group, const treefft_problem *problem, int variant,
                                         int device, treefft_distributed_plan **plan);
