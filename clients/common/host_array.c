/* Whole-array operations in host memory. */
#include "clients/common/host_array.h"

#include <math.h>
#include <pthread.h>

#include "shared/support/parallel.h"

struct element_cursor cursor_create(const struct array_layout *layout, int64_t index) {
  struct element_cursor cursor = {.index = index, .position = array_get_position(layout, index)};
  for (int axis = layout->rank - 1; axis >= 0; axis--) {
    cursor.coordinates[axis] = index % layout->extents[axis];
    index /= layout->extents[axis];
  }
  return cursor;
}

struct host_array host_array_crop(struct host_array array, const int64_t *extents) {
  struct array_layout *layout = &array.layout;
  for (int axis = 0; axis < layout->rank; axis++)
    if (layout->axes >> axis & 1) {
      layout->count = layout->count / layout->extents[axis] * extents[axis];
      layout->extents[axis] = extents[axis];
    }
  return array;
}

void host_array_make_hermitian(const struct host_array *array) {
  const struct array_layout *layout = &array->layout;
  FOR_EACH_ELEMENT(cursor, layout) {
    if (!array_stores_conjugate(layout, cursor.coordinates[layout->last_axis]))
      continue;
    const int64_t conjugate_index = array_get_conjugate_index(layout, cursor.index);
    const int64_t from = array_get_position(layout, conjugate_index);
    if (conjugate_index > cursor.index)
      continue;
    host_array_set(array, cursor.position, host_array_get(array, from));
    if (layout->parts == 2)
      host_array_set(array, cursor.position + layout->part_stride,
                     conjugate_index == cursor.index ? 0 : -host_array_get(array, from + layout->part_stride));
  }
}

struct error_sums {
  const struct host_array *actual, *expected;
  pthread_mutex_t lock;
  double error, rounding, norm, largest; /* all but the last are sums of squares */
};

static void compare_range(void *context, int64_t begin, int64_t end) {
  struct error_sums *total = context;
  const struct host_array actual = *total->actual;
  const struct host_array expected = *total->expected;
  const bool half = actual.layout.scalar_bytes == sizeof(uint16_t) && actual.layout.format == SCALAR_IEEE;
  double error = 0;
  double rounding = 0;
  double norm = 0;
  double largest = 0;
  for (struct element_cursor cursor = cursor_create(&actual.layout, begin),
                             from = cursor_create(&expected.layout, begin);
       cursor.index < end; cursor_advance(&actual.layout, &cursor), cursor_advance(&expected.layout, &from))
    for (int part = 0; part < actual.layout.parts; part++) {
      const long double expected_value = host_array_get(&expected, from.position + part * expected.layout.part_stride);
      const double difference =
          (double)(host_array_get(&actual, cursor.position + part * actual.layout.part_stride) - expected_value);
      const double magnitude = fabs((double)expected_value);
      error += difference * difference;
      norm += magnitude * magnitude;
      largest = magnitude > largest ? magnitude : largest;
      if (half && magnitude < 0x1p-14) {
        const double rounding_error = magnitude - half_to_float(half_from_float((float)magnitude));
        rounding += rounding_error * rounding_error;
      }
    }
  pthread_mutex_lock(&total->lock);
  total->error += error;
  total->rounding += rounding;
  total->norm += norm;
  total->largest = fmax(total->largest, largest);
  pthread_mutex_unlock(&total->lock);
}

struct accuracy host_array_compare_with_norm(const struct host_array *actual, const struct host_array *expected,
                                             double min_norm, int threads) {
  struct error_sums total = {.actual = actual, .expected = expected, .lock = PTHREAD_MUTEX_INITIALIZER};
  parallel_for_ranges(actual->layout.count, threads, compare_range, &total);
  const double squared_norm = fmax(total.norm, min_norm * min_norm);
  const double norm = squared_norm == 0 ? 1 : squared_norm;
  return (struct accuracy){sqrt(total.error / norm), sqrt(total.rounding / norm), total.largest};
}

struct accuracy host_array_compare(const struct host_array *actual, const struct host_array *expected, int threads) {
  return host_array_compare_with_norm(actual, expected, 0, threads);
}

double host_array_get_norm(const struct host_array *array, int threads) {
  struct error_sums total = {.actual = array, .expected = array, .lock = PTHREAD_MUTEX_INITIALIZER};
  parallel_for_ranges(array->layout.count, threads, compare_range, &total);
  return sqrt(total.norm);
}
