/* The plan handle: an executable, and the precomputed constraints on the arguments of each execution. */
#pragma once

#include "library/runtime/executable.h"
#include "shared/layout/layout.h"

/* The device memory that an execution uses. */
enum buffer_argument {
  INPUT_BUFFER,
  INPUT_IMAGINARY_BUFFER,
  OUTPUT_BUFFER,
  OUTPUT_IMAGINARY_BUFFER,
  FILTER_BUFFER,
  WINDOW_BUFFER,
  WORK_BUFFER,
  BUFFER_ARGUMENT_COUNT
};

struct buffer_constraint {
  size_t alignment; /* zero if the plan does not use the buffer */
  bool is_written;
  struct strided_array array; /* the elements that the library itself accesses */
};

/* Two buffers that must not overlap. Their spans intersect if the pointer of `second` minus that of `first` is in
 * [min_distance, min_distance + distance_count). */
struct buffer_pair {
  enum buffer_argument first, second;
  int64_t min_distance;
  uint64_t distance_count;
};

enum callback_argument { CALLBACK_FORM_NONE, CALLBACK_FORM_FUNCTION, CALLBACK_FORM_SOURCE, CALLBACK_FORM_LINKED };

struct treefft_plan {
  struct executable *executable; /* null if the problem is empty */
  /* Null unless it is an operator's plan. The first owns `executable`, and the second replaces the members below. */
  struct operator_executable *operator_executable;
  struct operator_constraints *operator_constraints;
  size_t work_bytes;
  bool in_place;
  enum callback_argument load_form, store_form;
  bool store_maps_value; /* the output may hold intermediate results while the store callback runs */
  int pair_count;
  struct buffer_pair pairs[BUFFER_ARGUMENT_COUNT * (BUFFER_ARGUMENT_COUNT - 1) / 2];
  struct buffer_constraint buffers[BUFFER_ARGUMENT_COUNT];
};

treefft_status check_work_buffer(const treefft_plan *plan, const treefft_execution *execution);
/* Fills in every member but `executable` and `work_bytes`, which must be set. The problem is resolved. */
void plan_set_constraints(treefft_plan *plan, const treefft_problem *problem, const treefft_options *options);
