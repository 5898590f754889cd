/* L1D_CC: a long axis as C with twiddles, then rows that are written as columns. The intermediate has the input's
 * order. */
#include "library/planner/schemes/schemes.h"
#include "library/planner/search/axis_split.h"

void propose_l1d_cc(struct subproblem_search *search) {
  static const enum pass_target targets[] = {TARGET_INPUT, TARGET_PACKED};
  for (int t = 0; t < COUNT(targets); t++) {
    const struct pass_spec passes[] = {{FIRST_BIT, targets[t], .trailing_order = LOAD}, {.axis_mask = SECOND_BIT}};
    split_try_pass_sequence(search, passes, COUNT(passes), 0);
  }
}
