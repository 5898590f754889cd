/* REAL_TRANSFORM_EVEN: a real transform of length 2 n as a complex transform of the n pairs of reals. An inverse merges
 * its input as it loads it. A forward transform needs one more pass, which splits the result. */
#include "library/planner/problem/rewrite.h"
#include "library/planner/schemes/schemes.h"

/* Describes the real side as an array of complex elements. False if its layout or its operations need single reals. */
static bool pair_reals(struct problem *problem, enum io_side side) {
  struct operand *const operand = &problem->operand[side];
  struct axis *const axes = problem->axis;
  for (int a = 1; a < problem->rank; a++) {
    if (axes[a].map[side].stride % 2)
      return false;
    axes[a].map[side].stride /= 2;
  }
  operand->format = FORMAT_COMPLEX;
  return axes[0].map[side].stride == 1 && !operand->coordinate_count && !operand->callback &&
         !operand_find_op(operand, IO_POWER);
}

static void try_forward(struct subproblem_search *search, const struct problem *problem) {
  const struct pass_spec passes[] = {{X_BIT, TARGET_WORK, .trailing_order = STORE}, {}};
  struct decomposition decomposition;
  if (!pass_sequence_build(search, &decomposition, problem, passes, COUNT(passes)))
    return;
  struct problem *const split = decomposition.problem[1];
  problem_add_moving_op(split, LOAD, (struct io_op){.kind = IO_REAL_SPLIT, .length = split->axis[0].length++}, 0);
  search_try_decomposition(search, &decomposition);
}

void propose_real_even(struct subproblem_search *search) {
  const struct axis *const axis = search->problem->axis;
  const bool is_inverse = problem_is_real_inverse(search->problem);
  if (problem_count_dimensions(search->problem) != 1 || !axis_is_splittable(axis) ||
      !axis_get_traits(axis)->has_real_data || axis->length % 2 || axis->length == 2 ||
      problem_is_fused(search->problem) || search->problem->operand[LOAD].callback ||
      !search_can_beat_cost_bound(search, is_inverse ? 1 : 2))
    return;
  struct problem *const problem = search_copy_problem(search);
  problem_lower_extents(problem, 0);
  if (!pair_reals(problem, is_inverse ? STORE : LOAD))
    return;
  problem->axis[0].kind = AXIS_DFT;
  problem->axis[0].length /= 2;
  if (problem->intermediate_storage == IR_STORAGE_F16)
    problem->intermediate_storage = IR_STORAGE_F32; /* the result does not bound these intermediates */
  if (!is_inverse) {
    try_forward(search, problem);
    return;
  }
  problem_add_moving_op(problem, LOAD, (struct io_op){.kind = IO_REAL_MERGE, .length = problem->axis[0].length}, 0);
  search_try_equivalent(search, problem);
}
