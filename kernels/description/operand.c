/* Queries on an operand's I/O operations. */
#include "kernels/description/operand.h"

#include <math.h>

const struct io_op *operand_find_op(const struct operand *operand, enum io_op_kind kind) {
  for (int i = 0; i < operand->op_count; i++)
    if (operand->op[i].kind == kind)
      return &operand->op[i];
  return nullptr;
}

bool operand_has_expression(const struct operand *operand) {
  return operand->op_count && io_op_get_traits(operand->op)->has_expression;
}

bool operand_moves_elements(const struct operand *operand) {
  for (int i = 0; i < operand->op_count; i++)
    if (io_op_get_traits(&operand->op[i])->moves_elements)
      return true;
  return false;
}

/* Blocks that overlap run at the same time, so their shared elements come from memory once. Runs of frames do not.
 * Writes the first axis of the bound's coordinate. */
static double get_bound_fraction(const struct axis *axes, int rank, const struct io_op *bound, enum io_side side,
                                 int *first_axis) {
  double coordinate_range = 1, position_count = 1;
  for (int a = rank - 1; a >= 0; a--) {
    const int64_t weight = axes[a].map[side].weight[bound->coordinate];
    coordinate_range += (double)(weight * (axes[a].length - 1));
    position_count *= weight ? (double)axes[a].length : 1;
    *first_axis = weight ? a : *first_axis;
  }
  const bool has_frames = rank && axes[rank - 1].kind == AXIS_SERIAL;
  return (double)bound->length / (has_frames ? coordinate_range : fmax(coordinate_range, position_count));
}

double get_fraction_in_bounds(const struct axis *axes, int rank, const struct operand *operand, enum io_side side) {
  double fraction_by_axis[MAX_AXES];
  for (int a = 0; a < MAX_AXES; a++)
    fraction_by_axis[a] = 1;
  for (const struct io_op *op = operand->op; op < operand->op + operand->op_count; op++) {
    if (op->kind != IO_BOUND)
      continue;
    int axis = 0;
    const double bound_fraction = get_bound_fraction(axes, rank, op, side, &axis);
    fraction_by_axis[axis] = fmin(fraction_by_axis[axis], bound_fraction);
  }
  double fraction = 1;
  for (int a = 0; a < MAX_AXES; a++)
    fraction *= fraction_by_axis[a];
  /* A workgroup's next frame finds the part that it shares with this one in the cache. */
  const struct axis *const last = &axes[rank > 1 ? rank - 1 : 0];
  if (side == LOAD && rank > 1 && last->kind == AXIS_SERIAL && last->map[LOAD].stride && axes->map[LOAD].stride)
    fraction *=
        fmin(1, fabs((double)last->map[LOAD].stride / (double)(axes->map[LOAD].stride * axis_get_extent(axes, LOAD))));
  return fraction;
}
