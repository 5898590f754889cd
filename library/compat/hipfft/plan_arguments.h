/* The arguments of the planning functions, in their most general form. */
#pragma once

#include "library/compat/hipfft/status.h"

/* A caller's array of either element type. Both members are null for a null array. */
struct size_array {
  const int *ints;
  const long long *longs;
};

struct embedded_layout {
  struct size_array embed;
  long long stride, distance;
};

struct hipfft_plan_arguments {
  int rank;
  struct size_array lengths;
  struct embedded_layout input, output;
  long long batch;
  const hipDataType *data_types; /* of the input, the output and the execution; if null, `type` applies */
  hipfftType type;
};

/* Produces the forward, out-of-place problem. Default strides stay zero, because they depend on the placement. */
hipfftResult plan_arguments_translate(const struct hipfft_plan_arguments *arguments, treefft_problem *problem);
