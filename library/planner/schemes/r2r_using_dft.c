/* COSINE_USING_DFT: a cosine or sine transform that is too long for one tile, as the DFT inside it. The maps on either
 * side are I/O operations, so they cost no pass. */
#include "library/planner/problem/rewrite.h"
#include "library/planner/schemes/schemes.h"

void propose_r2r_using_dft(struct subproblem_search *search) {
  if (problem_is_fused(search->problem) || !problem_is_real_to_real(search->problem))
    return;
  struct problem *const problem = search_copy_problem(search);
  if (problem_lower_r2r(problem))
    search_try_equivalent(search, problem);
}
