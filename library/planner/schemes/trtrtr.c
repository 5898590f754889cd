/* 3D_TRTRTR: three times, a transpose that makes the next axis the fastest, and R. */
#include "library/planner/schemes/schemes.h"
#include "library/planner/search/leaf_names.h"

void propose_3d_trtrtr(struct subproblem_search *search) {
  const char *const name = leaf_names[NAME_TRANSPOSE_Z_XY];
  const struct pass_spec passes[] = {
      {0, LEADING(Y_AXIS, Z_AXIS, X_AXIS), .leaf_name = name}, {Y_BIT, .target = TARGET_UNCHANGED},
      {0, LEADING(Z_AXIS, X_AXIS, Y_AXIS), .leaf_name = name}, {Z_BIT, .target = TARGET_UNCHANGED},
      {0, LEADING(X_AXIS, Y_AXIS, Z_AXIS), .leaf_name = name}, {.axis_mask = X_BIT}};
  if (problem_count_dimensions(search->problem) == 3)
    pass_sequence_try(search, passes, COUNT(passes));
}
