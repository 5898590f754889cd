/* Planning with wisdom. */
#pragma once

#include "library/planner/search/search.h"

/* The planner's access to stored wisdom. */
struct wisdom_lookup {
  /* The serialized plan under the first of two keys that has one, or null. The second key may be null. */
  const char *(*find)(struct arena *arena, const void *context, const char *const keys[2]);
  const void *context;
};

/* The tree that the wisdom has for the problem. Without one, it is the tree that `find_tree` gives, with the wisdom
 * applied to its children in the same way. */
const struct node *find_tree_with_wisdom(struct planner *planner, const struct problem *problem,
                                         const struct wisdom_lookup *lookup, tree_finder *find_tree);
