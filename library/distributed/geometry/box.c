/* The arithmetic of boxes. */
#include "library/distributed/geometry/box.h"

#include "shared/support/integer_math.h"

int64_t box_get_volume(const struct box *box) {
  int64_t volume = 1;
  for (int a = 0; a < BOX_AXES; a++)
    volume *= box_get_extent(box, a);
  return volume;
}

struct box box_intersect(const struct box *a, const struct box *b) {
  struct box intersection;
  for (int axis = 0; axis < BOX_AXES; axis++) {
    intersection.lower[axis] = maximum(a->lower[axis], b->lower[axis]);
    intersection.upper[axis] = minimum(a->upper[axis], b->upper[axis]);
    if (intersection.lower[axis] >= intersection.upper[axis])
      return (struct box){0};
  }
  return intersection;
}

struct box box_get_part(const struct box *box, int axis, int64_t part, int64_t part_count) {
  const int64_t quotient = box_get_extent(box, axis) / part_count, remainder = box_get_extent(box, axis) % part_count;
  struct box range = *box;
  range.lower[axis] += part * quotient + minimum(part, remainder);
  range.upper[axis] = range.lower[axis] + quotient + (part < remainder);
  return box_intersect(&range, box);
}

struct box box_subsample(const struct box *box, int axis, int64_t first, int64_t step) {
  struct box sample = *box;
  sample.lower[axis] = divide_up(box->lower[axis] - first, step);
  sample.upper[axis] = divide_up(box->upper[axis] - first, step);
  return box_intersect(&sample, &sample); /* normalises an empty box */
}

uint32_t box_get_cut_axes(const struct box *inner, const struct box *outer) {
  uint32_t cut_axes = 0;
  for (int a = 0; a < BOX_AXES; a++)
    cut_axes |= (uint32_t)(box_get_extent(inner, a) < box_get_extent(outer, a)) << a;
  return cut_axes;
}

void box_get_packed_strides(const struct box *box, int leading_axis, int64_t strides[BOX_AXES]) {
  int64_t next_stride = 1;
  for (int a = BOX_AXES - 1; a >= 0; a--) {
    strides[a] = next_stride;
    next_stride *= a == leading_axis ? 1 : box_get_extent(box, a);
  }
  strides[leading_axis] = next_stride;
}

bool box_is_packed(const struct box *box, int leading_axis, const int64_t strides[BOX_AXES]) {
  int64_t packed[BOX_AXES];
  box_get_packed_strides(box, leading_axis, packed);
  for (int a = 0; a < BOX_AXES; a++)
    if (box_get_extent(box, a) > 1 && strides[a] != packed[a])
      return false;
  return true;
}

int64_t box_get_offset(const struct box *inner, const struct box *outer, const int64_t strides[BOX_AXES]) {
  int64_t offset = 0;
  for (int a = 0; a < BOX_AXES; a++)
    offset += (inner->lower[a] - outer->lower[a]) * strides[a];
  return offset;
}

treefft_brick box_convert_to_brick(const struct box *box, int axis_count) {
  treefft_brick brick = {.batch_lower = (size_t)box->lower[0], .batch_upper = (size_t)box->upper[0]};
  for (int a = 0; a < axis_count; a++) {
    brick.lower[a] = (size_t)box->lower[a + 1];
    brick.upper[a] = (size_t)box->upper[a + 1];
  }
  return brick;
}
