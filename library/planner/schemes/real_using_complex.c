/* REAL_TRANSFORM_USING_CMPLX: a real transform whose length has a large prime factor, as a complex transform. The real
 * side has no imaginary parts in memory, and an I/O operation keeps only half of the Hermitian side. */
#include "library/planner/problem/rewrite.h"
#include "library/planner/schemes/schemes.h"
#include "shared/support/integer_math.h"

void propose_real_using_complex(struct subproblem_search *search) {
  const struct axis *const axis = search->problem->axis;
  if (problem_count_dimensions(search->problem) != 1 || !axis_is_splittable(axis) ||
      !axis_get_traits(axis)->has_real_data || remove_small_factors(axis->length, MAX_SMOOTH_PRIME) == 1 ||
      problem_is_fused(search->problem) || (search->problem->operand[LOAD].callback && axis_reads_twice(axis)) ||
      !search_can_beat_cost_bound(search, 2))
    return;
  struct problem *const problem = search_copy_problem(search);
  problem_lower_extents(problem, 0);
  if (problem_is_real_inverse(problem))
    problem_add_moving_op(problem, LOAD,
                          (struct io_op){.kind = IO_HERMITIAN_FOLD, .length = axis->length, .fold_k_length = 1}, 0);
  else
    problem_add_axis_op(problem, STORE, (struct io_op){.kind = IO_BOUND, .length = axis_get_full_extent(axis, STORE)},
                        0);
  problem->axis[0].kind = AXIS_DFT;
  search_try_equivalent(search, problem);
}
