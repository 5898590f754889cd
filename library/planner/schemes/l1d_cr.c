/* L1D_CR: a long axis as columns that are written as rows with twiddles, then C. The intermediate has the output's
 * order, so out of place it needs no work memory. */
#include "library/planner/schemes/schemes.h"
#include "library/planner/search/axis_split.h"

void propose_l1d_cr(struct subproblem_search *search) {
  static const enum pass_target targets[] = {TARGET_OUTPUT, TARGET_PACKED};
  const bool pads_rows = fusion_get_traits(search->problem->fusion)->intermediate_space == SPACE_INTERMEDIATE;
  for (int t = search->problem->aliasing != ALIASING_NONE; t < COUNT(targets); t++) {
    const struct pass_spec passes[] = {{FIRST_BIT, targets[t], .trailing_order = STORE, .pads_rows = pads_rows},
                                       {.axis_mask = SECOND_BIT}};
    split_try_pass_sequence(search, passes, COUNT(passes), 0);
  }
}
