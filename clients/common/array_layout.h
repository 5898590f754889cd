/* The layout of an operand in one buffer, counted in scalars. Planar data keeps both planes in that buffer, so real,
 * interleaved and planar operands differ only in `parts` and `part_stride`. Device code includes this header, so it
 * must be valid C++17. */
#pragma once

#include "clients/common/random.h"
#include "treefft/treefft.h"

enum { ARRAY_MAX_RANK = TREEFFT_MAX_RANK + 1 };

/* Together with `scalar_bytes`, this identifies the scalar type. */
enum scalar_format { SCALAR_IEEE, SCALAR_BFLOAT, SCALAR_SIGNED, SCALAR_UNSIGNED };

/* Axis 0 is the batch. Strides and positions count scalars, positions from the start of the buffer. */
struct array_layout {
  int rank;
  uint32_t axes; /* a bit for each transformed axis */
  int last_axis; /* the last transformed axis; `last_length` is its length in the real domain */
  int64_t last_length;
  int64_t extents[ARRAY_MAX_RANK], strides[ARRAY_MAX_RANK];
  int64_t count;
  int parts; /* scalars in an element: 1 if real, 2 if complex */
  int64_t part_stride;
  int64_t origin;  /* the position of the first element */
  int64_t pointer; /* the position that treefft_execute() receives */
  enum scalar_format format;
  size_t scalar_bytes;
  size_t bytes; /* the size of the buffer */
};

/* In place, the input and the output describe the same buffer. An absent operand has zero `bytes`. */
struct problem_layouts {
  struct array_layout input, output, filter, window;
};

/* The problem must be resolved. Pointers are aligned to 256 bytes, or one element past that if `misaligned`. At least
 * `margin_bytes` are unused at both ends of each buffer. */
struct problem_layouts get_problem_layouts(const treefft_problem *problem, size_t margin_bytes, bool misaligned);

/* Returns a layout with the same extents and scalar type, and no gaps. */
struct array_layout array_get_packed(struct array_layout layout);

/* Whether a resolved problem needs more than a Fourier transform of full floating-point arrays. */
bool has_steps(const treefft_problem *problem);
/* The number of points in one transform. */
int64_t get_point_count(const treefft_problem *problem);
/* The number of points in all transforms together. */
int64_t get_element_count(const treefft_problem *problem);

/* Executes a plan on device buffers, and derives every pointer from the layouts. `execution.filter` and
 * `execution.window` are the starts of buffers too. */
treefft_status execute_on_buffers(const struct problem_layouts *layouts, const treefft_plan *plan, void *input,
                                  void *output, treefft_execution execution);

HOST_DEVICE_INLINE int64_t array_get_position(const struct array_layout *layout, int64_t index) {
  int64_t position = layout->origin;
  for (int axis = layout->rank - 1; axis >= 0; axis--) {
    position += index % layout->extents[axis] * layout->strides[axis];
    index /= layout->extents[axis];
  }
  return position;
}

HOST_DEVICE_INLINE bool array_is_integer(const struct array_layout *layout) { return layout->format >= SCALAR_SIGNED; }

/* Scales a value in [-0.5, 0.5) to the range of an integer scalar type. Other types keep the value. */
HOST_DEVICE_INLINE double array_scale_to_range(const struct array_layout *layout, double value) {
  if (!array_is_integer(layout))
    return value;
  return (layout->format == SCALAR_UNSIGNED ? value + 0.5 : value) * (layout->scalar_bytes == 1 ? 256 : 65536);
}

/* Whether a half spectrum also stores the conjugates of the elements at `last_index`: true for DC and Nyquist. */
HOST_DEVICE_INLINE bool array_stores_conjugate(const struct array_layout *layout, int64_t last_index) {
  return last_index == 0 || 2 * last_index == layout->last_length;
}

/* The index of the element that is this one's conjugate in a Hermitian spectrum, or -1 if it is not stored. */
HOST_DEVICE_INLINE int64_t array_get_conjugate_index(const struct array_layout *layout, int64_t index) {
  int64_t conjugate_index = 0;
  int64_t index_stride = 1;
  for (int axis = layout->rank - 1; axis >= 0; axis--) {
    const int64_t extent = layout->extents[axis];
    const int64_t coordinate = index % extent;
    if (axis == layout->last_axis && !array_stores_conjugate(layout, coordinate))
      return -1;
    const bool reflected = coordinate && axis != layout->last_axis && (layout->axes >> axis & 1);
    conjugate_index += index_stride * (reflected ? extent - coordinate : coordinate);
    index_stride *= extent;
    index /= extent;
  }
  return conjugate_index;
}
