/* Plan descriptions, with their fields and bricks. */
#pragma once

#include "library/compat/mpi_communicator.h"
#include "library/compat/rocfft/status.h"
#include "shared/layout/layout.h"

constexpr int MAX_DIMENSIONS = 3;

struct rocfft_brick_t {
  size_t dimensions; /* including the batch, which is last and is optional for a batch of 1 */
  size_t lower[MAX_DIMENSIONS + 1], upper[MAX_DIMENSIONS + 1], strides[MAX_DIMENSIONS + 1];
  int device;
};

struct rocfft_field_t {
  size_t brick_count;
  struct rocfft_brick_t *bricks;
};

/* The layout of the input or the output. A stride_count or a distance of zero means the default. */
struct side_description {
  rocfft_array_type type;
  size_t offsets[2];
  size_t stride_count, strides[MAX_DIMENSIONS];
  size_t distance;
  size_t field_count;
  struct rocfft_field_t field; /* the first. The description owns its bricks */
};

struct rocfft_plan_description_t {
  struct side_description sides[2]; /* by enum array_role */
  double scale;
  treefft_linked_callback *jit_callbacks[2]; /* by enum array_role; owned, and null for none */
  struct mpi_communicator communicator;
};

extern const struct rocfft_plan_description_t default_description;

/* print.c */
void trace_data_layout(const struct rocfft_plan_description_t *description);

static inline bool is_planar(rocfft_array_type type) {
  return type == rocfft_array_type_complex_planar || type == rocfft_array_type_hermitian_planar;
}
