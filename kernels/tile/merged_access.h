/* Decides where a thread takes adjacent butterflies, so that the compiler merges their global accesses. */
#pragma once

#include "kernels/tile/tile.h"

/* A thread of a pass takes `count` butterflies that are adjacent along `axis`. */
struct adjacent_butterflies {
  int axis, count;
};

/* The count is 1 unless the pass is the first or the last step, and more butterflies give it wider accesses. */
struct adjacent_butterflies tile_find_adjacent_butterflies(const struct tile *tile, int step_index);
/* Whether a position along a looped axis is within the array. Adjacent butterflies share the predicate. */
ir_value tile_is_within_array(struct tile *tile, const struct operand *operand, int axis, ir_value position);
