/* Test signals. A value depends on the seed and on the element's index, never on the strides. */
#pragma once

#include "clients/common/host_array.h"

enum test_signal {
  SIGNAL_RANDOM,
  SIGNAL_RAMP,
  SIGNAL_CONSTANT,
  SIGNAL_IMPULSE,  /* in the last element */
  SIGNAL_POSITIVE, /* random, between 0.5 and 1.5 */
  SIGNAL_TINY      /* random, and partly subnormal in half precision */
};

void generate_signal(const struct host_array *array, enum test_signal signal, uint64_t seed);
