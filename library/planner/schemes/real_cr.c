/* 2D_REAL_CR: a real plane as real transforms of the columns, and complex transforms of the rows that those leave. A
 * real inverse takes them in the opposite order.
 *
 * Rows of n / 2 + 1 elements do not start at sectors, so 2D_RC's column pass touches each sector at a tile's edge
 * twice. Here the Hermitian side is accessed only in whole rows. */
#include "library/planner/problem/rewrite.h"
#include "library/planner/schemes/schemes.h"

static bool is_applicable(const struct problem *problem, enum io_side hermitian_side) {
  const struct operand *const hermitian = &problem->operand[hermitian_side];
  for (int a = X_AXIS; a <= Y_AXIS; a++)
    if (problem->axis[a].stored_extent[hermitian_side] || problem->axis[a].output_start ||
        problem->axis[a].range[LOAD] || problem->axis[a].range[STORE])
      return false;
  /* Two rows are their own mirrors, and a load would read their elements twice. */
  return problem_count_dimensions(problem) == 2 && axis_get_traits(problem->axis)->is_hermitian[hermitian_side] &&
         !problem_has_pointwise_stage(problem) && problem->axis[Y_AXIS].map[hermitian_side].stride &&
         !hermitian->coordinate_count && !(hermitian_side == LOAD && hermitian->callback);
}

void propose_2d_real_cr(struct subproblem_search *search) {
  const enum io_side side = problem_is_real_inverse(search->problem) ? LOAD : STORE;
  if (!is_applicable(search->problem, side) || !search_can_beat_cost_bound(search, 2))
    return;
  struct problem *const problem = search_copy_problem(search);
  struct axis *const row = &problem->axis[X_AXIS], *const column = &problem->axis[Y_AXIS];
  const int64_t row_stride = column->map[side].stride;
  const struct io_op fold = {.kind = IO_PLANE_FOLD, .length = row->length, .plane_size = column->length * row_stride};
  const int j = problem_add_moving_op(problem, side, fold, X_AXIS);
  column->map[side].weight[j + 1] = row_stride;
  column->kind = row->kind;
  row->kind = AXIS_DFT;
  const uint32_t first_mask = side == STORE ? Y_BIT : X_BIT;
  const struct pass_spec passes[] = {{first_mask, .trailing_order = !side},
                                     {.axis_mask = (X_BIT | Y_BIT) ^ first_mask}};
  struct decomposition decomposition;
  if (pass_sequence_build(search, &decomposition, problem, passes, COUNT(passes)))
    search_try_decomposition(search, &decomposition);
}
