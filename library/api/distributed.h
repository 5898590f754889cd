/* The handle of a distributed plan. */
#pragma once

#include <pthread.h>

#include "library/distributed/operator/distributed_operator.h"

struct treefft_distributed_plan {
  struct distributed_plan core; /* an operator uses only its communicator and its arena */
  struct distributed_operator operator_plan;
  struct operator_constraints *constraints; /* for each of an operator's parts; null for a transform */
  pthread_mutex_t execution_lock;           /* executions share the plan's work memory */
  size_t brick_memory_count;
  struct brick_memory *brick_memory;  /* of this rank's nonempty bricks */
  struct brick_memory *sorted_memory; /* each execution's copy, in order of address */
};

/* Collective: it fails on all ranks or on none. */
typedef treefft_status distributed_plan_builder(treefft_distributed_plan *plan,
                                                const struct distributed_request *request);
/* Opens the communicator, checks the arguments that all plans have, and calls `build`. */
treefft_status create_distributed_plan(treefft_distributed_plan **plan, struct distributed_request request,
                                       distributed_plan_builder *build);
/* Fills in plan->brick_memory while the field has only this rank's partitions. Runs under arena_run(). */
void list_brick_memory(struct arena *arena, treefft_distributed_plan *plan, bool may_overwrite_input);
