/* Convolution as a direct sum, and as a product of spectra. */
#include "clients/common/reference/convolution.h"

#include "shared/support/parallel.h"

enum { MAX_DIRECT_TERMS = 1 << 16 };

struct complex_value {
  long double real, imaginary;
};

static struct complex_value load_complex(const struct host_array *array, int64_t position) {
  return (struct complex_value){host_array_get(array, position),
                                array->layout.parts == 2 ? host_array_get(array, position + array->layout.part_stride)
                                                         : 0};
}

static void store_complex(const struct host_array *array, int64_t position, struct complex_value value) {
  host_array_set(array, position, value.real);
  host_array_set(array, position + array->layout.part_stride, value.imaginary);
}

static struct complex_value multiply_complex(struct complex_value a, struct complex_value b, bool conjugated) {
  b.imaginary = conjugated ? -b.imaginary : b.imaginary;
  return (struct complex_value){a.real * b.real - a.imaginary * b.imaginary,
                                a.real * b.imaginary + a.imaginary * b.real};
}

/* Returns the filter of the batch item at these coordinates. */
static struct array_layout get_item_filter(struct array_layout filter, const int64_t *coordinates) {
  for (int axis = 0; axis < filter.rank; axis++)
    if (!(filter.axes >> axis & 1)) {
      filter.origin += filter.extents[axis] > 1 ? coordinates[axis] * filter.strides[axis] : 0;
      filter.count /= filter.extents[axis];
      filter.extents[axis] = 1;
    }
  return filter;
}

bool convolution_is_short(const struct array_layout *data, const struct array_layout *filter) {
  return data->count <= MAX_DIRECT_TERMS / get_item_filter(*filter, (int64_t[ARRAY_MAX_RANK]){0}).count;
}

void convolution_sum(const struct host_array *result, const struct host_array *data, const struct host_array *filter,
                     bool correlate) {
  const struct array_layout *sums = &result->layout;
  FOR_EACH_ELEMENT(cursor, &data->layout) {
    const struct array_layout taps = get_item_filter(filter->layout, cursor.coordinates);
    FOR_EACH_ELEMENT(tap, &taps) {
      int64_t position = sums->origin;
      for (int axis = 0; axis < sums->rank; axis++) {
        const int64_t coordinate = cursor.coordinates[axis] +
                                   (correlate ? sums->extents[axis] - tap.coordinates[axis] : tap.coordinates[axis]);
        position += coordinate % sums->extents[axis] * sums->strides[axis];
      }
      const struct complex_value term =
          multiply_complex(load_complex(data, cursor.position), load_complex(filter, tap.position), correlate);
      const struct complex_value sum = load_complex(result, position);
      store_complex(result, position, (struct complex_value){sum.real + term.real, sum.imaginary + term.imaginary});
    }
  }
}

struct product_context {
  struct host_array product, data, filter;
  bool correlate;
};

static void multiply_range(void *context, int64_t begin, int64_t end) {
  const struct product_context task = *(const struct product_context *)context;
  for (struct element_cursor cursor = cursor_create(&task.data.layout, begin),
                             tap = cursor_create(&task.filter.layout, begin);
       cursor.index < end; cursor_advance(&task.data.layout, &cursor), cursor_advance(&task.filter.layout, &tap))
    store_complex(&task.product, cursor.position - task.data.layout.origin + task.product.layout.origin,
                  multiply_complex(load_complex(&task.data, cursor.position), load_complex(&task.filter, tap.position),
                                   task.correlate));
}

void convolution_multiply(const struct host_array *product, const struct host_array *data,
                          const struct host_array *filter, bool correlate, int threads) {
  struct product_context task = {*product, *data, *filter, correlate};
  struct array_layout *broadcast = &task.filter.layout;
  for (int axis = 0; axis < broadcast->rank; axis++) {
    broadcast->strides[axis] = broadcast->extents[axis] > 1 ? broadcast->strides[axis] : 0;
    broadcast->extents[axis] = data->layout.extents[axis];
  }
  parallel_for_ranges(data->layout.count, threads, multiply_range, &task);
}
