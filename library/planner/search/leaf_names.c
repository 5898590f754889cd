/* Names a leaf after its problem's dimensions and strides. */
#include "library/planner/search/leaf_names.h"

#include "shared/support/integer_math.h"

const char *const leaf_names[NAME_COUNT] = {
#define X(constant, text) text,
    LEAF_NAMES(X)
#undef X
};

const char *get_leaf_name(const struct problem *problem) {
  const int dimension_count = problem_count_dimensions(problem);
  int order[2][MAX_AXES] = {};
  for (int side = LOAD; side <= STORE; side++)
    sort_axes_by_stride(problem->axis, problem->rank, side, order[side]);
  if (dimension_count == 0)
    return leaf_names[order[LOAD][0] == order[STORE][0] ? NAME_COPY : NAME_TRANSPOSE];
  if (dimension_count > 1)
    return leaf_names[minimum(NAME_SINGLE_2D + dimension_count - 2, NAME_SINGLE_ND)];
  /* By whether the load, and whether the store, runs along a loop and so accesses columns. */
  static const enum leaf_name names[2][2] = {{NAME_STOCKHAM, NAME_BLOCK_RC}, {NAME_BLOCK_CR, NAME_BLOCK_CC}};
  return leaf_names[names[order[LOAD][0] != 0][order[STORE][0] != 0]];
}

const char *get_alignment_name(const struct problem *problem, const struct tiling *tiling) {
  bool is_aligned = true;
  for (int a = problem_count_dimensions(problem); a < problem->rank; a++)
    is_aligned = is_aligned && problem->axis[a].length % tiling->extent[a] == 0;
  return leaf_names[is_aligned ? NAME_ALIGNED : NAME_UNALIGNED];
}

const char *node_get_tiling_name(const struct node *leaf) {
  const bool is_diagonal = leaf->kernel && leaf->kernel->parameters.value[PARAMETER_IS_DIAGONAL];
  return is_diagonal ? leaf_names[NAME_DIAGONAL] : get_alignment_name(leaf->problem, leaf->pass->tiling);
}
