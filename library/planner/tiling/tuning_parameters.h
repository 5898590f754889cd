/* What can be changed in a kernel whose tilings are fixed. */
#pragma once

#include <stdint.h>

/* X(parameter, its name in wisdom, its greatest value). Wisdom lists them in this order, so new ones go last. */
#define TUNING_PARAMETERS(X)                                                                                           \
  X(PARAMETER_RESIDENT_WORKGROUPS, "resident", 1024) /* it limits the registers and the padding */                     \
  X(PARAMETER_PADS_LOCAL_MEMORY, "padded", 1)                                                                          \
  X(PARAMETER_DIRECT_TWIDDLE_RADIX, "twiddle-rows", 1024)                                                              \
  X(PARAMETER_STREAMS_LOADS, "stream-load", 1)                                                                         \
  X(PARAMETER_STREAMS_STORES, "stream-store", 1)                                                                       \
  X(PARAMETER_IS_DIAGONAL, "diagonal", 1)                                                                              \
  X(PARAMETER_DISTANCE_MARGIN, "slack", 1 << 20) /* of a pipeline, in tasks */                                         \
  X(PARAMETER_PREFETCH_DISTANCE, "prefetch", INT16_MAX)

enum tuning_parameter : int8_t {
#define X(parameter, name, max_value) parameter,
  TUNING_PARAMETERS(X)
#undef X
      PARAMETER_COUNT
};

struct tuning_parameters {
  int64_t value[PARAMETER_COUNT];
};
