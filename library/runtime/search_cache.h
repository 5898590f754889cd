/* The kernel cache also keeps the results of long searches. */
#pragma once

#include "library/planner/search/search.h"

/* It returns the same tree as search_find_tree(). */
tree_finder search_cache_find_tree;
