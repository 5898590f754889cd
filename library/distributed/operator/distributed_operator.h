/* A distributed operator: for each phase, a single-device operator on each part, and then an exchange. An exchange is a
 * distributed plan that transforms no axis. */
#pragma once

#include "library/distributed/distributed_plan.h"
#include "library/distributed/operator/operator_layout.h"
#include "library/runtime/operator_executable.h"

constexpr int MAX_RANK_PARTS = 64;

/* One device of this rank. */
struct operator_part {
  const struct device *device;
  const struct operator_model *model; /* its arrays are the part's bricks */
  treefft_brick brick[TREEFFT_MAX_ARRAYS];
  struct operator_executable *executable[MAX_LINKS]; /* by phase; null if the part has no data in it */
  bool writes_sums[MAX_LINKS];
  /* The sent state, the received state, and the scratch memory that the executables and the exchanges share. */
  char *memory;
  int64_t state_bytes[2], scratch_bytes;
  union ir_argument sources[SOURCE_COUNT]; /* the caller sets the arrays and the scalars before each execution */
};

/* The sums that have terms from all parts. */
struct shared_sums {
  uint32_t array_mask;
  int64_t count;  /* of their elements */
  double *totals; /* this rank's, and then those of each rank */
  void *staging;  /* host memory for one array */
};

/* Starts zeroed. The models refer to the caller's description, which is valid only during creation. */
struct distributed_operator {
  struct arena arena;
  const struct communicator *communicator;
  const struct operator_layout *layout;
  int part_count; /* of each rank */
  struct operator_part *part;
  struct distributed_plan *exchange; /* after each phase but the last */
  void *pinned;
  int64_t pinned_bytes;
  struct shared_sums sums;
  const char *text;
};

/* Collective: these two fail on all ranks or on none. */
treefft_status distributed_operator_build(struct distributed_operator *plan, const struct communicator *communicator,
                                          const struct distributed_request *request);
treefft_status distributed_operator_run(const struct distributed_operator *plan);

void distributed_operator_destroy(struct distributed_operator *plan);
treefft_distributed_info distributed_operator_get_info(const struct distributed_operator *plan);

/* The state that a part sends (ARRAY_INPUT of an exchange) or receives (ARRAY_OUTPUT). */
static inline char *part_get_state(const struct operator_part *part, enum array_role role) {
  return part->memory + (role == ARRAY_OUTPUT ? part->state_bytes[ARRAY_INPUT] : 0);
}

static inline char *part_get_scratch(const struct operator_part *part) {
  return part_get_state(part, ARRAY_OUTPUT) + part->state_bytes[ARRAY_OUTPUT];
}
