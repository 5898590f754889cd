/* Sets a tile program up for a problem. Where a real DFT is packed, a tile element is a pair of reals. */
#include "library/planner/tiling/tile_setup.h"

#include <string.h>

#include "library/planner/problem/rewrite.h"
#include "shared/support/integer_math.h"

/* With a small stride, storing pairs would write each sector twice, each time in part. */
bool axis_stores_single_reals(const struct axis *axis) {
  constexpr int64_t MAX_STRIDE = 3;
  const int64_t stride = magnitude(axis->map[STORE].stride);
  return axis_is_real(axis, STORE) && axis->length % 2 == 0 && stride > 1 && stride <= MAX_STRIDE;
}

static bool has_paired_reals(const struct axis *axis, enum io_side side) {
  return axis_is_real(axis, side) && axis->length % 2 == 0 && !(side == STORE && axis_stores_single_reals(axis));
}

int64_t axis_get_full_tile_extent(const struct axis *axis, enum io_side side) {
  return has_paired_reals(axis, side) ? axis->length / 2 : axis_get_full_extent(axis, side);
}

int64_t axis_get_stored_tile_extent(const struct axis *axis, enum io_side side) {
  const int64_t end = axis_get_extent(axis, side) + (side == STORE ? axis->output_start : 0);
  return divide_up(minimum(end, axis_get_full_extent(axis, side)), has_paired_reals(axis, side) ? 2 : 1);
}

bool tile_program_init(struct tile_program *tile, const struct problem *problem) {
  memset(tile, 0, sizeof *tile);
  tile->rank = (int8_t)maximum(problem->rank, 1);
  struct problem lowered; /* only the tile's axes are initialised */
  lowered.rank = tile->rank;
  problem_assign(&lowered, problem);
  for (int a = 0; a < tile->rank; a++) {
    const struct axis *const axis = &problem->axis[a];
    tile->tiling.extent[a] = axis_is_transformed(axis) || axis->kind == AXIS_COMPONENT
                                 ? (int32_t)axis_get_stored_tile_extent(axis, LOAD)
                                 : 1;
    /* Steps pad and crop whole tile elements, from position 0. I/O operations have to do the rest. */
    for (int side = LOAD; side <= STORE; side++) {
      const bool is_paired = has_paired_reals(axis, side);
      tile->is_paired[side] |= is_paired;
      if ((is_paired && axis_get_extent(axis, side) % 2) || (side == STORE && axis->output_start))
        problem_lower_extent(&lowered, a, side);
    }
  }
  memcpy(tile->axis, lowered.axis, (size_t)tile->rank * sizeof *tile->axis);
  memcpy(tile->operand, lowered.operand, sizeof tile->operand);
  tile->pointwise = problem->pointwise;
  tile->type = problem->type;
  if (!problem->rank)
    tile->axis[0].length = 1;
  return !lowered.exceeds_limits && problem_find_untransformed_operand(problem) < 0;
}
