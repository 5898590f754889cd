/* Boxes of array indices, and their arithmetic. Axis 0 is the batch, and axis i + 1 is the problem's axis i. */
#pragma once

#include "treefft/distributed.h"

constexpr int BOX_AXES = TREEFFT_MAX_DISTRIBUTED_RANK + 1;
constexpr int ALL_AXES = (1 << BOX_AXES) - 1;

/* The indices with lower <= index < upper. The functions here set an empty box to all zeros, so that equal boxes have
 * equal bytes. */
struct box {
  int64_t lower[BOX_AXES], upper[BOX_AXES];
};
static_assert(sizeof(struct box) == sizeof(int64_t[2][BOX_AXES]), "boxes are compared with memcmp");

static inline bool has_axis(uint32_t axes, int axis) { return axis >= 0 && axes >> axis & 1; }
static inline bool box_is_empty(const struct box *box) { return !box->upper[0]; }
static inline int64_t box_get_extent(const struct box *box, int axis) { return box->upper[axis] - box->lower[axis]; }

int64_t box_get_volume(const struct box *box);
struct box box_intersect(const struct box *a, const struct box *b);
/* Divides `axis` into `part_count` ranges whose extents differ by at most one, and returns the box of range `part`. */
struct box box_get_part(const struct box *box, int axis, int64_t part, int64_t part_count);
/* Returns the box of the numbers i for which index first + step * i of `axis` is in `box`. Requires first < step. */
struct box box_subsample(const struct box *box, int axis, int64_t first, int64_t step);
/* Returns the mask of the axes along which `inner` is shorter than `outer`. */
uint32_t box_get_cut_axes(const struct box *inner, const struct box *outer);

/* Returns a packed brick on device 0. */
treefft_brick box_convert_to_brick(const struct box *box, int axis_count);

/* Computes packed strides in which `leading_axis` is the slowest, and the other axes are in row-major order. */
void box_get_packed_strides(const struct box *box, int leading_axis, int64_t strides[BOX_AXES]);
/* Whether `strides` give every element the offset that those of box_get_packed_strides() do. */
bool box_is_packed(const struct box *box, int leading_axis, const int64_t strides[BOX_AXES]);
/* Returns the offset of the first element of `inner` from the first element of `outer`. */
int64_t box_get_offset(const struct box *inner, const struct box *outer, const int64_t strides[BOX_AXES]);
