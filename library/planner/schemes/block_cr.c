/* 3D_BLOCK_CR: three passes that each read the slowest axis as columns and write it as rows. The fastest axis is
 * transformed last, which suits a real inverse. */
#include "library/planner/schemes/schemes.h"

void propose_3d_block_cr(struct subproblem_search *search) {
  const struct pass_spec passes[] = {
      {Z_BIT, LEADING(Z_AXIS, X_AXIS, Y_AXIS)}, {Y_BIT, LEADING(Y_AXIS, Z_AXIS, X_AXIS)}, {.axis_mask = X_BIT}};
  if (problem_count_dimensions(search->problem) == 3)
    pass_sequence_try(search, passes, COUNT(passes));
}
