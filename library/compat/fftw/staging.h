/* Copies of host arrays in device memory. */
#pragma once

#include "library/compat/device.h"
#include "shared/layout/layout.h"

struct staged_array {
  struct strided_array host; /* without unit axes, in descending order of stride magnitude */
  treefft_layout layout;     /* of the copy */
  size_t bytes;              /* of the copy */
  bool has_gaps;
};

/* `arrays` and `device_buffers` are indexed by enum array_role. In place, the input's buffer serves both arrays. */
struct staging {
  struct staged_array arrays[2];
  void *device_buffers[2], *host_buffer;
};

/* False for any memory that the host can access and a kernel may not, pinned memory included. */
bool is_device_pointer(const void *pointer);

void staging_initialize(struct staging *staging, const treefft_problem *problem);
/* Allocates, on the current device, whichever of the buffers for staging that array are missing. */
treefft_status staging_reserve(struct staging *staging, enum array_role role, bool is_in_place, void **device_buffer);
/* Copies the input to `device_buffer`, or the output from it. */
treefft_status staging_transfer(const struct staging *staging, enum array_role role, void *array, void *device_buffer);
void staging_release(struct staging *staging, int device);
