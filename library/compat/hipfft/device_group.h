/* The devices of XtSetGPUs, and how each descriptor format divides a problem's arrays among them.
 *
 * The functions take the forward, out-of-place problem, and leave the cause of a failure in error_get_message(). */
#pragma once

#include "hipfft/hipfftXt.h"
#include "shared/layout/layout.h"
#include "treefft/distributed.h"

/* The axis that is divided among the devices, numbered as in a strided_array. */
enum split_axis { SPLIT_BATCH, SPLIT_SLOWEST, SPLIT_SECOND_SLOWEST, SPLIT_AXIS_COUNT };

struct device_group {
  int count; /* zero without XtSetGPUs */
  int devices[MAX_HIP_DESCRIPTOR_GPUS];
};

/* A packed array as `row_count` rows of `extent` slices. Each device stores one range of slices of every row. */
struct array_split {
  enum split_axis axis;
  size_t row_count, extent, slice_bytes;
};

/* The first index of share number `share`. Shares are even, and the first ones take the remainder. */
static inline size_t get_share_lower_bound(size_t extent, int share_count, int share) {
  const size_t remainder = extent % (size_t)share_count;
  return extent / (size_t)share_count * (size_t)share + ((size_t)share < remainder ? (size_t)share : remainder);
}

/* The bytes of one row that device `member` stores. */
static inline size_t group_get_row_bytes(const struct device_group *group, const struct array_split *split,
                                         int member) {
  return split->slice_bytes * (get_share_lower_bound(split->extent, group->count, member + 1) -
                               get_share_lower_bound(split->extent, group->count, member));
}

/* Fails if the problem has no such format. `role` selects the array of an out-of-place format. */
treefft_status format_get_split(const treefft_problem *problem, int format, enum array_role role,
                                struct array_split *split);
/* The format in which an in-place transform leaves a descriptor. */
int format_get_result(const treefft_problem *problem, int format);
/* The format that a program most likely passes as the input. */
int format_get_default(const treefft_problem *problem);

/* Plans a variant (see variants.h) whose input has the given format. */
treefft_status group_create_plan(const struct device_group *group, const treefft_problem *problem, int variant,
                                 int format, treefft_distributed_plan **plan);
