/* The behaviour in which hipFFT and cuFFT differ. Each frontend defines its own. */
#pragma once

#include "hipfft/hipfftXt.h"

extern const struct vendor_traits {
  const char *name;
  int version[3], version_weights[3];
  bool ignores_single_embed; /* if only one embed is null, both are ignored; otherwise that is an error */
  bool checks_call_order;    /* a second MakePlan, and SetWorkArea before the first, are errors */
  bool checks_work_area;     /* SetWorkArea with null is an error if the work size is not zero */
  bool copies_callback_data; /* XtSetJITCallback reads the array of data pointers; otherwise each execution does */
  /* The status for each of these errors. */
  hipfftResult unknown_type, mixed_types, negative_length, invalid_layout, execution_type_mismatch, unknown_property,
      link_failure;
} vendor_traits;
