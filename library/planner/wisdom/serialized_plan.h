/* A serialized plan is a tree as text, in the form that wisdom stores: its nodes in preorder, with "; " between them.
 * A node is one of
 *
 *   SCHEME (child) (child)                                   a sequence, whose children follow
 *   SCHEME (child) (child) [tiling] [tiling] parameters      a fused kernel
 *   KERNEL [tiling] parameters                               a leaf
 *
 * The text builds nothing itself: it only selects among the decompositions and the tilings that the planner enumerates.
 * So any text gives a legal tree or none. */
#pragma once

#include "library/planner/search/tree.h"

#define SERIALIZED_LEAF "KERNEL"
#define SERIALIZED_SEPARATOR "; "
#define SERIALIZED_TILING_PREFIX " [threads "

const char *plan_serialize(struct arena *arena, const struct node *root);
void plan_serialize_tiling(struct text *text, const struct problem *problem, const struct tiling *tiling);
/* The tree that the text selects, or null if the text does not apply to the problem. */
const struct node *plan_deserialize(struct planner *planner, const struct problem *problem, const char *text);
