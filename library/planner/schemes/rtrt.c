/* 2D_RTRT and 3D_RTRT: the faster axes, then the slowest axis as rows between two transposes. */
#include "library/planner/schemes/schemes.h"
#include "library/planner/search/leaf_names.h"

void propose_2d_rtrt(struct subproblem_search *search) {
  const struct pass_spec passes[] = {{X_BIT, LEADING(X_AXIS, Y_AXIS)},
                                     {0, LEADING(Y_AXIS, X_AXIS)},
                                     {Y_BIT, .target = TARGET_UNCHANGED},
                                     {.axis_mask = 0}};
  if (problem_count_dimensions(search->problem) == 2)
    pass_sequence_try(search, passes, COUNT(passes));
}

void propose_3d_rtrt(struct subproblem_search *search) {
  const struct pass_spec passes[] = {{X_BIT | Y_BIT, LEADING(X_AXIS, Y_AXIS, Z_AXIS)},
                                     {0, LEADING(Z_AXIS, X_AXIS, Y_AXIS), .leaf_name = leaf_names[NAME_TRANSPOSE_XY_Z]},
                                     {Z_BIT, .target = TARGET_UNCHANGED},
                                     {.leaf_name = leaf_names[NAME_TRANSPOSE_Z_XY]}};
  if (problem_count_dimensions(search->problem) == 3)
    pass_sequence_try(search, passes, COUNT(passes));
}
