/* A problem as text: the key of its wisdom. Stored wisdom outlives releases, so the text of a problem never changes. */
#pragma once

#include "library/planner/search/tree.h"

const char *key_format_exact(struct arena *arena, const struct problem *problem);
/* The key that the problem shares with those that differ from it only in the length of their outermost loop. Null
 * unless the problem is so large that this length hardly matters. */
const char *key_format_any_batch(struct arena *arena, const struct profile *profile, const struct problem *problem);

/* Appends what distinguishes a child from those of a scheme's other decompositions. It has no loop's length. */
void key_append_child(struct text *text, const struct problem *problem, enum node_buffer output_buffer);
