/* L1D_SYMMETRIC: a type I cosine or sine transform that is too long for one tile, in two real passes. Its DFT is split
 * with an R2C first. The result of that pass is Hermitian in n2, so only n2 <= B / 2 is computed, and the second pass
 * is a C2R. See kernels/steps/symmetric.c. */
#include "kernels/description/r2r.h"
#include "library/planner/schemes/schemes.h"
#include "library/planner/search/axis_split.h"

/* A sine transform's DFT is imaginary. The first pass multiplies it by i, and the second by -i. */
static void try_split(struct subproblem_search *search, int64_t length, int64_t first_length) {
  const bool is_sine = r2r_is_sine(search->problem->axis[0].r2r);
  struct problem *const split = search_copy_problem(search);
  if (!problem_lower_r2r(split))
    return;
  problem_split_only_axis(split, first_length);
  split->axis[SPLIT_SECOND].kind = AXIS_C2R;
  problem_add_op_if(split, STORE, IO_CONJUGATE, is_sine);
  problem_add_op_if(split, STORE, IO_TIMES_I, is_sine);
  for (int side = LOAD; side <= STORE; side++) {
    const struct pass_spec passes[] = {{FIRST_BIT, .trailing_order = side, .pads_rows = true},
                                       {.axis_mask = SECOND_BIT}};
    struct decomposition decomposition;
    if (!pass_sequence_build(search, &decomposition, split, passes, COUNT(passes)))
      return;
    problem_add_twiddle(decomposition.problem[0], STORE, length, SPLIT_FIRST, SPLIT_SECOND);
    problem_add_op_if(decomposition.problem[0], STORE, IO_TIMES_I, is_sine);
    split_try_decomposition(search, &decomposition);
  }
}

void propose_l1d_symmetric(struct subproblem_search *search) {
  const struct problem *const problem = search->problem;
  if (!problem_is_real_to_real(problem) || !r2r_is_symmetric(problem->axis[0].r2r) ||
      problem_count_dimensions(problem) != 1 || problem->rank == MAX_AXES || !search_can_beat_cost_bound(search, 2))
    return;
  const int64_t length = axis_get_dft(problem->axis, LOAD).length;
  int64_t first_lengths[MAX_SPLIT_LENGTHS];
  const int split_count = split_list_first_lengths(search, length, first_lengths);
  for (int s = 0; s < split_count; s++)
    try_split(search, length, first_lengths[s]);
}
