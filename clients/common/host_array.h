/* An array in host memory: access to its scalars, iteration over its elements, and its distance from another. */
#pragma once

#include "clients/common/array_layout.h"
#include "shared/support/half.h"

struct host_array {
  struct array_layout layout;
  void *data;
};

static inline long double host_array_get(const struct host_array *array, int64_t position) {
  const enum scalar_format format = array->layout.format;
  switch (array->layout.scalar_bytes) {
  case sizeof(uint8_t):
    return format == SCALAR_SIGNED ? ((const int8_t *)array->data)[position] : ((const uint8_t *)array->data)[position];
  case sizeof(uint16_t): {
    const uint16_t bits = ((const uint16_t *)array->data)[position];
    if (array_is_integer(&array->layout))
      return format == SCALAR_SIGNED ? (int16_t)bits : bits;
    return format == SCALAR_BFLOAT ? bfloat16_to_float(bits) : half_to_float(bits);
  }
  case sizeof(float):
    return ((const float *)array->data)[position];
  case sizeof(double):
    return ((const double *)array->data)[position];
  default:
    return ((const long double *)array->data)[position];
  }
}

static inline void host_array_set(const struct host_array *array, int64_t position, long double value) {
  switch (array->layout.scalar_bytes) {
  case sizeof(uint8_t):
    ((uint8_t *)array->data)[position] = (uint8_t)(int)value;
    break;
  case sizeof(uint16_t):
    ((uint16_t *)array->data)[position] = array_is_integer(&array->layout)        ? (uint16_t)(int)value
                                          : array->layout.format == SCALAR_BFLOAT ? bfloat16_from_float((float)value)
                                                                                  : half_from_float((float)value);
    break;
  case sizeof(float):
    ((float *)array->data)[position] = (float)value;
    break;
  case sizeof(double):
    ((double *)array->data)[position] = (double)value;
    break;
  default:
    ((long double *)array->data)[position] = value;
  }
}

/* Iterates over elements in row-major order, without divisions. */
struct element_cursor {
  int64_t index, position;
  int64_t coordinates[ARRAY_MAX_RANK];
};

struct element_cursor cursor_create(const struct array_layout *layout, int64_t index);

static inline void cursor_advance(const struct array_layout *layout, struct element_cursor *cursor) {
  cursor->index++;
  for (int axis = layout->rank - 1; axis >= 0; axis--) {
    cursor->position += layout->strides[axis];
    if (++cursor->coordinates[axis] < layout->extents[axis])
      return;
    cursor->position -= layout->strides[axis] * layout->extents[axis];
    cursor->coordinates[axis] = 0;
  }
}

#define FOR_EACH_ELEMENT(cursor, layout)                                                                               \
  for (struct element_cursor cursor = cursor_create(layout, 0); (cursor).index < (layout)->count;                      \
       cursor_advance(layout, &(cursor)))

/* Returns a view of the first `extents` elements along each transformed axis. */
struct host_array host_array_crop(struct host_array array, const int64_t *extents);

/* Makes a half spectrum Hermitian, as that of a real signal is. */
void host_array_make_hermitian(const struct host_array *array);

struct accuracy {
  double error;    /* relative L2 error; NaN if any value is NaN */
  double rounding; /* the part of the error that rounding subnormal values to half precision causes */
  double largest;  /* the largest magnitude of an expected scalar */
};

/* The arrays must have the same extents. */
struct accuracy host_array_compare(const struct host_array *actual, const struct host_array *expected, int threads);
/* The same, but the error is relative to an L2 norm of at least `min_norm`. */
struct accuracy host_array_compare_with_norm(const struct host_array *actual, const struct host_array *expected,
                                             double min_norm, int threads);
double host_array_get_norm(const struct host_array *array, int threads);
