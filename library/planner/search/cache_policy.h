/* The cache hints of a whole tree. */
#pragma once

#include "library/planner/search/tree.h"

/* Returns the tree with the non-temporal accesses and the prefetching that suit its problem's size. */
const struct node *tree_apply_cache_policy(struct planner *planner, const struct node *root);
