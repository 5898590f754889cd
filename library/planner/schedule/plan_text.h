/* The text of a plan, as treefft_plan_text() returns it. */
#pragma once

#include "library/planner/schedule/schedule.h"

/* Appends one node's line. `regions` has what it reads and what it writes. `tile` is null unless the node is a leaf. */
void plan_text_append_node(struct text *text, const struct child *child, int depth, const struct region *regions,
                           const struct tile_program *tile);
