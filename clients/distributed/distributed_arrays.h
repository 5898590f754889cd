/* A process's input and output bricks, and their device memory. Elements are filled and checked by their index in the
 * whole array. */
#pragma once

#include "clients/common/host_array.h"
#include "shared/layout/layout.h"
#include "treefft/distributed.h"

enum { MAX_BRICKS = 16 };

/* The bricks of one side. Starts zeroed. */
struct brick_buffers {
  size_t count;
  treefft_brick brick[MAX_BRICKS];
  size_t bytes[MAX_BRICKS]; /* of each allocation; a planar brick has two */
  void *pointer[2 * MAX_BRICKS];
};

/* The problem has no strides, as treefft_distributed_create() requires. */
struct distributed_arrays {
  treefft_problem problem;
  struct brick_buffers side[2];
};

/* In place, only the input is allocated, large enough for both sides. */
treefft_status distributed_arrays_allocate(struct distributed_arrays *arrays);
void distributed_arrays_free(struct distributed_arrays *arrays);
/* Returns the size of one brick's elements, without its gaps. */
size_t distributed_arrays_get_brick_bytes(const struct distributed_arrays *arrays, enum array_role role, size_t index);
treefft_distribution distributed_arrays_get_distribution(const struct distributed_arrays *arrays);
treefft_status distributed_arrays_execute(const struct distributed_arrays *arrays, treefft_distributed_plan *plan);

/* Fills the input with seeded values that depend only on their global indices, and all other memory with NaNs. */
treefft_status distributed_arrays_fill(const struct distributed_arrays *arrays, uint64_t seed, bool ramp);
/* Fills a host array with the values that distributed_arrays_fill() uses. */
void fill_whole_array(const struct host_array *values, uint64_t seed, bool ramp);

/* Sums over a side's scalars. */
struct error_sums {
  double squared_error, squared_norm;
  double modified_gap_count; /* scalars between the elements that are no longer NaNs */
};

/* Compares a side with the whole array. */
treefft_status distributed_arrays_compare(const struct distributed_arrays *arrays, enum array_role role,
                                          const struct host_array *whole, struct error_sums *sums);
