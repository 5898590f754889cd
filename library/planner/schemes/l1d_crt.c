/* L1D_CRT: a long axis as C with twiddles, R, T. */
#include "library/planner/schemes/schemes.h"
#include "library/planner/search/axis_split.h"

void propose_l1d_crt(struct subproblem_search *search) {
  const struct pass_spec passes[] = {
      {FIRST_BIT, LEADING(SPLIT_SECOND, SPLIT_FIRST)}, {SECOND_BIT, .target = TARGET_UNCHANGED}, {.axis_mask = 0}};
  split_try_pass_sequence(search, passes, COUNT(passes), 0);
}
