/* From a request, which is a resolved problem of the public interface, to the planner's problem. */
#pragma once

#include "library/planner/problem/problem.h"
#include "library/planner/problem/value_expression.h"

/* The arrays of an execution. The problem of a request has each but the work memory in the slot with the same value. */
enum execution_array : int8_t {
  EXECUTION_INPUT = SLOT_INPUT,
  EXECUTION_OUTPUT = SLOT_OUTPUT,
  EXECUTION_WORK = SLOT_INTERMEDIATE,
  EXECUTION_FILTER = SLOT_AUXILIARY,
  EXECUTION_WINDOW,
  EXECUTION_PIECES, /* by side: the piece tables of a distributed part */
  EXECUTION_ARRAY_COUNT = EXECUTION_PIECES + 2
};
static_assert((int)EXECUTION_ARRAY_COUNT == (int)SLOT_COUNT, "each array of an execution needs a slot");

/* What a transform needs in addition where it is one device's part of a distributed transform. Axes are those of the
 * request, and -1 is the batch. It is hashed as bytes, so it starts zeroed, padding included. */
struct distributed_part {
  /* By side: the array is a buffer of messages, among which the positions of one axis are divided.
   *
   * The request describes that side as if it were one packed array, in any order of axes. With s the divided axis's
   * stride and E its extent, an element's offset in that array is inner + s (j + E outer), where j is its position on
   * the axis. Its real offset is inner + s (table[2 j] + table[2 j + 1] outer). So for a piece of w positions from j0,
   * whose message starts m rows of s elements into the buffer, the two entries of j are m + j - j0 and w. */
  bool pieced[2];
  int axis[2];
  /* If the length is not zero, the result is multiplied by exp(-+2 pi i j (k k_step + k_origin) / length), with the
   * sign of the transform, where j and k are an output element's positions on two axes. The product
   * j (k k_step + k_origin) must be less than the length. */
  struct {
    int64_t length, k_origin, k_step;
    int j_axis, k_axis;
  } twiddle;
  bool conjugate;               /* the result is conjugated */
  struct distributed_grid grid; /* for the request's expressions */
};

/* Writes the canonical problem. `part` may be null. */
void problem_init_from_request(struct problem *problem, const treefft_problem *request,
                               const struct distributed_part *part, bool may_overwrite_input);
/* The same for a request that may have expressions, which are by side. */
void problem_init_with_expressions(struct problem *problem, const treefft_problem *request,
                                   const struct distributed_part *part, bool may_overwrite_input,
                                   const struct value_expression *expressions);
/* The factor that the result has to be multiplied by. */
double request_get_scale(const treefft_problem *request);
