/* Generates random problems and decompositions. Every rank generates the same ones, and keeps its own bricks. */
#pragma once

#include "clients/distributed/distributed_arrays.h"
#include "clients/distributed/process_group.h"

struct random_trial {
  struct distributed_arrays arrays;
  size_t chunk_bytes, message_bytes;
  bool staged;
};

/* `max_length` limits the length of an axis of a 3D array. */
struct random_trial generate_random_trial(uint64_t seed, const struct process_group *processes, int max_length);
/* Gives `arrays` this rank's bricks from treefft_bricks_propose(). */
treefft_status add_proposed_bricks(struct distributed_arrays *arrays, const struct process_group *processes,
                                   bool transposed);
