/* 3D_BLOCK_RC: three passes R, each with a store that rotates the axes. Z_XY takes (a, b, c) to (b, c, a), and XY_Z
 * takes it to (c, a, b). */
#include "library/planner/schemes/schemes.h"
#include "library/planner/search/leaf_names.h"

void propose_3d_block_rc(struct subproblem_search *search) {
  if (problem_count_dimensions(search->problem) != 3)
    return;
  const char *const z_xy = leaf_names[NAME_STOCKHAM_Z_XY], *const xy_z = leaf_names[NAME_STOCKHAM_XY_Z];
  const char *const first_z_xy = axis_is_real(search->problem->axis, LOAD) ? leaf_names[NAME_REAL_Z_XY] : z_xy;
  const struct pass_spec sequences[][3] = {{{X_BIT, LEADING(Y_AXIS, Z_AXIS, X_AXIS), .leaf_name = first_z_xy},
                                            {Y_BIT, LEADING(Z_AXIS, X_AXIS, Y_AXIS), .leaf_name = z_xy},
                                            {Z_BIT, .leaf_name = z_xy}},
                                           {{X_BIT, LEADING(Z_AXIS, X_AXIS, Y_AXIS), .leaf_name = xy_z},
                                            {Z_BIT, LEADING(Y_AXIS, Z_AXIS, X_AXIS), .leaf_name = xy_z},
                                            {Y_BIT, .leaf_name = xy_z}}};
  for (int s = 0; s < COUNT(sequences); s++)
    pass_sequence_try(search, sequences[s], COUNT(sequences[s]));
}
