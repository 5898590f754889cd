/* Times one problem on bricks, for treefft-bench-mpi and for treefft-bench --ngpus. */
#pragma once

#include "clients/common/cli/client_arguments.h"
#include "clients/distributed/distributed_arrays.h"
#include "clients/distributed/process_group.h"

struct distributed_benchmark {
  struct client_arguments request;
  int64_t trial_count, call_count, brick_count, chunk_bytes;
  /* In one process, the number of bricks along each axis, by array role. An empty list means the proposed bricks. */
  struct integer_list grids[2];
  bool needs_device_per_brick; /* otherwise bricks share devices if there are too few */
  bool verify, transposed, staged, plain, ignore_runtime_failures;

  /* Set by distributed_benchmark_run(). */
  struct process_group processes;
  struct distributed_arrays arrays;
  treefft_distributed_plan *plan;
};

/* Collective. Prints the results or the error, and returns the exit status. Exits if the settings are invalid. */
int distributed_benchmark_run(struct distributed_benchmark *bench);
