/* For the schemes that fuse passes: dividing a problem's loops into independent items. */
#pragma once

#include "library/planner/search/search.h"

/* `problem` is a canonical copy that the callback may change. `item_bytes` is the size of one item's intermediate. */
typedef void item_callback(struct subproblem_search *search, struct problem *problem, int64_t item_bytes);

/* Calls back for each way to make items, with the problem marked for a fusion mode. It stops once the problem's lower
 * bound, times `min_time_ratio`, reaches the cost bound. */
void for_each_item_layout(struct subproblem_search *search, enum fusion_mode mode, double min_time_ratio,
                          item_callback *callback);
