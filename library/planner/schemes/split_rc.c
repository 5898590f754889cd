/* SPLIT_RC: two passes where whole axes would need three. One axis is split between them: one pass takes the faster
 * axes and a factor of it, and the other takes the cofactor and the slower axes. */
#include "library/planner/schemes/schemes.h"
#include "library/planner/search/axis_split.h"

/* The twiddles belong to the pass with the fastest axis. The other pass can then loop over that axis and the factor as
 * one. */
static void try_split(struct subproblem_search *search, int axis, int64_t fast_length) {
  const bool is_inverse = problem_is_real_inverse(search->problem);
  const int64_t length = search->problem->axis[axis].length;
  struct problem *const split = search_copy_problem(search);
  problem_split_axis(split, axis, is_inverse ? length / fast_length : fast_length);
  const uint32_t all_mask = AXIS_BIT(problem_count_dimensions(split)) - 1;
  const uint32_t faster_mask = AXIS_BIT(axis) - 1, slower_mask = all_mask & ~(AXIS_BIT(axis + 2) - 1);
  const uint32_t first_mask = AXIS_BIT(axis) | (is_inverse ? slower_mask : faster_mask);
  const enum io_side complex_side = is_inverse ? LOAD : STORE;
  const enum pass_target targets[] = {is_inverse ? TARGET_INPUT : TARGET_OUTPUT, TARGET_PACKED};
  for (int t = !is_inverse && split->aliasing != ALIASING_NONE; t < COUNT(targets); t++) {
    const struct pass_spec passes[] = {{first_mask, targets[t], .trailing_order = complex_side},
                                       {.axis_mask = all_mask ^ first_mask}};
    struct decomposition decomposition;
    if (!pass_sequence_build(search, &decomposition, split, passes, COUNT(passes)))
      continue;
    problem_add_twiddle(decomposition.problem[is_inverse], complex_side, length, axis + is_inverse, axis + !is_inverse);
    split_try_decomposition(search, &decomposition);
    /* The second pass of an inverse reorders the rows, so in place it should not read from the caller's array. */
    if (split->aliasing == ALIASING_NONE)
      return;
  }
}

void propose_split_rc(struct subproblem_search *search) {
  const struct problem *const problem = search->problem;
  for (int axis = 1; axis < problem_count_dimensions(problem) && axis_is_splittable(&problem->axis[axis]); axis++)
    for (int64_t divisor = split_find_next_divisor(search, axis, 1); divisor && search_can_beat_cost_bound(search, 2);
         divisor = split_find_next_divisor(search, axis, divisor))
      try_split(search, axis, divisor);
}
