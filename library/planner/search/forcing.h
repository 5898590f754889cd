/* Forced schemes. treefft_options.scheme lists the name of the root, and then names that must occur in the tree. */
#pragma once

#include "library/planner/search/tree.h"

/* It fails in the arena if the list has a name that no scheme, leaf or tiling has. */
void forcing_check_names(struct arena *arena, const char *forced_names);
/* `forced_names` may be null. */
bool forcing_includes_name(const char *forced_names, const char *name);
bool forcing_accepts_tree(const char *forced_names, const struct node *root);
