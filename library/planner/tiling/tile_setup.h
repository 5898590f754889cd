/* The part of a tile program that its problem alone decides. */
#pragma once

#include "library/planner/problem/problem.h"

/* Writes the axes, the operands and the extents of the transformed axes. False if no tile program can do the problem.
 */
bool tile_program_init(struct tile_program *tile, const struct problem *problem);

/* Whether a real DFT is computed as a complex one of half the length. */
static inline bool dft_is_packed(struct dft dft) { return axis_traits[dft.kind].has_real_data && dft.length % 2 == 0; }

static inline int64_t dft_get_complex_length(struct dft dft) {
  return dft_is_packed(dft) ? dft.length / 2 : dft.length;
}

/* The length of the complex DFT that computes an axis. */
static inline int64_t axis_get_complex_length(const struct axis *axis) {
  return dft_get_complex_length(axis_get_dft(axis, LOAD));
}

/* Whether the threads store a packed C2R's reals one at a time, and not in pairs. */
bool axis_stores_single_reals(const struct axis *axis);
/* Whether an element of the tile is a pair of reals when the pointwise stage gets it. */
static inline bool axis_is_paired_in_stage(const struct axis *axis) {
  return axis->kind == AXIS_C2R && axis->length % 2 == 0 && !axis_stores_single_reals(axis);
}
/* How many tile elements a transformed axis has on one side: before padding or cropping, and as far as memory needs. */
int64_t axis_get_full_tile_extent(const struct axis *axis, enum io_side side);
int64_t axis_get_stored_tile_extent(const struct axis *axis, enum io_side side);
