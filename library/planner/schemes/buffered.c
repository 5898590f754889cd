/* BUFFERED: the transform and a copy, with work memory between them. It serves an in-place problem whose input and
 * output layouts conflict, and a load callback that the transform would call twice for an element. */
#include "library/planner/schemes/schemes.h"

void propose_buffered(struct subproblem_search *search) {
  const struct problem *const problem = search->problem;
  const bool calls_twice = problem->operand[LOAD].callback && axis_reads_twice(problem->axis);
  if (problem_is_safe_in_one_pass(problem) && !calls_twice)
    return;
  const struct pass_spec copy = {.trailing_order = LOAD};
  const struct pass_spec transform = {.axis_mask = AXIS_BIT(problem_count_dimensions(problem)) - 1,
                                      .phase =
                                          problem_has_pointwise_stage(problem) ? PHASE_POINTWISE : PHASE_ONLY_TRANSFORM,
                                      .trailing_order = STORE};
  const bool copies_first = calls_twice || problem_is_real_inverse(problem);
  const struct pass_spec passes[] = {copies_first ? copy : transform, copies_first ? transform : copy};
  pass_sequence_try(search, passes, COUNT(passes));
}
