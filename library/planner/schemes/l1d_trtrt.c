/* L1D_TRTRT: a long axis as T, R, T with twiddles, R, T. Every transform is of rows. */
#include "library/planner/schemes/schemes.h"
#include "library/planner/search/axis_split.h"

void propose_l1d_trtrt(struct subproblem_search *search) {
  const struct pass_spec passes[] = {{0, LEADING(SPLIT_FIRST, SPLIT_SECOND)},
                                     {FIRST_BIT, .target = TARGET_UNCHANGED},
                                     {0, LEADING(SPLIT_SECOND, SPLIT_FIRST)},
                                     {SECOND_BIT, .target = TARGET_UNCHANGED},
                                     {.axis_mask = 0}};
  split_try_pass_sequence(search, passes, COUNT(passes), 2);
}
