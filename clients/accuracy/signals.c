/* Generates the test signals. */
#include "clients/accuracy/signals.h"

#include <math.h>

static double get_signal_value(enum test_signal signal, uint64_t seed, int64_t scalar,
                               const struct array_layout *layout) {
  if (signal == SIGNAL_CONSTANT)
    return 0.25;
  if (signal == SIGNAL_IMPULSE)
    return scalar == (layout->count - 1) * layout->parts;
  const double value = random_input(seed, signal == SIGNAL_RAMP, scalar, layout->count * layout->parts);
  return signal == SIGNAL_TINY ? 0x1p-12 * value : value + (signal == SIGNAL_POSITIVE);
}

static double convert_to_storage_range(const struct array_layout *layout, double value) {
  return array_scale_to_range(layout, array_is_integer(layout) ? fmin(value, 0.499) : value);
}

void generate_signal(const struct host_array *array, enum test_signal signal, uint64_t seed) {
  const struct array_layout *layout = &array->layout;
  const uint64_t array_seed = random_bits(seed, (uint64_t)layout->count);
  FOR_EACH_ELEMENT(cursor, layout) {
    for (int part = 0; part < layout->parts; part++)
      host_array_set(array, cursor.position + part * layout->part_stride,
                     convert_to_storage_range(
                         layout, get_signal_value(signal, array_seed, cursor.index * layout->parts + part, layout)));
  }
}
