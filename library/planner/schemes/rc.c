/* 2D_RC, 3D_RC and ND_RC: the faster axes, then the slower ones as columns, with no transpose. A real inverse takes
 * them in the opposite order, since its real axis comes last. */
#include "library/planner/schemes/schemes.h"

static void try_partitions(struct subproblem_search *search) {
  static const struct pass_spec first_passes[] = {
      {.target = TARGET_OUTPUT},
      {.target = TARGET_PACKED, .trailing_order = STORE},
      {.target = TARGET_INPUT},
      {.target = TARGET_PACKED, .trailing_order = LOAD},
      {.target = TARGET_PACKED, .trailing_order = STORE, .pads_rows = true}};
  const int dimension_count = problem_count_dimensions(search->problem);
  for (int fast_count = dimension_count - 1; fast_count > 0; fast_count--) {
    const uint32_t all_mask = AXIS_BIT(dimension_count) - 1, fast_mask = AXIS_BIT(fast_count) - 1;
    const uint32_t first_mask = problem_is_real_inverse(search->problem) ? all_mask ^ fast_mask : fast_mask;
    for (int i = 0; i < COUNT(first_passes); i++) {
      struct pass_spec passes[] = {first_passes[i], {.axis_mask = all_mask ^ first_mask}};
      passes[0].axis_mask = first_mask;
      pass_sequence_try(search, passes, COUNT(passes));
    }
  }
}

void propose_2d_rc(struct subproblem_search *search) {
  if (problem_count_dimensions(search->problem) == 2)
    try_partitions(search);
}

void propose_3d_rc(struct subproblem_search *search) {
  if (problem_count_dimensions(search->problem) == 3)
    try_partitions(search);
}

void propose_nd_rc(struct subproblem_search *search) {
  if (problem_count_dimensions(search->problem) > 3)
    try_partitions(search);
}
