/* Rewrites of a problem. Each keeps the function that the problem computes, or adds one operation to it. */
#include "library/planner/problem/rewrite.h"

#include <string.h>

#include "kernels/description/r2r.h"

int problem_add_lookup(struct problem *problem, struct operand lookup) {
  int index = STORE + 1;
  while (index < MAX_OPERANDS - 1 && problem->operand[index].role != OPERAND_UNUSED)
    index++;
  problem->exceeds_limits |= problem->operand[index].role != OPERAND_UNUSED;
  problem->operand[index] = lookup;
  problem->operand[index].role = OPERAND_LOOKUP;
  return index;
}

void problem_add_op(struct problem *problem, int operand, struct io_op op) {
  struct operand *const target = &problem->operand[operand];
  if (target->op_count == MAX_IO_OPS)
    problem->exceeds_limits = true;
  else
    target->op[target->op_count++] = op;
}

void problem_add_op_if(struct problem *problem, int operand, enum io_op_kind kind, bool is_needed) {
  if (is_needed)
    problem_add_op(problem, operand, (struct io_op){.kind = kind});
}

int problem_add_axis_op(struct problem *problem, int operand, struct io_op op, int axis) {
  struct operand *const target = &problem->operand[operand];
  const int coordinate_count = target->coordinate_count + io_op_get_traits(&op)->coordinate_count;
  if (coordinate_count > MAX_COORDINATES) {
    problem->exceeds_limits = true;
    return 0;
  }
  op.coordinate = target->coordinate_count;
  target->coordinate_count = (int8_t)coordinate_count;
  problem_add_op(problem, operand, op);
  problem->axis[axis].map[operand].weight[op.coordinate] = 1;
  return op.coordinate;
}

int problem_add_moving_op(struct problem *problem, int operand, struct io_op op, int axis) {
  const struct axis_strides *const strides = &problem->axis[axis].map[operand];
  op.stride = strides->stride;
  for (int c = 0; c < MAX_COORDINATES; c++) {
    op.moved_coordinates |= (strides->weight[c] != 0) << c;
    problem->exceeds_limits |= strides->weight[c] > 1;
  }
  return problem_add_axis_op(problem, operand, op, axis);
}

int problem_add_twiddle(struct problem *problem, enum io_side side, int64_t length, int j_axis, int k_axis) {
  const int j = problem_add_axis_op(problem, side, (struct io_op){.kind = IO_TWIDDLE, .length = length}, j_axis);
  problem->axis[k_axis].map[side].weight[j + 1] = 1;
  return j;
}

void problem_lower_extent(struct problem *problem, int axis, enum io_side side) {
  struct axis *const lowered = &problem->axis[axis];
  const struct io_op modes = {.kind = IO_MODES,
                              .range = lowered->range[side],
                              .length = lowered->length,
                              .mode_count = axis_get_extent(lowered, side)};
  if (modes.range)
    problem_add_moving_op(problem, side, modes, axis);
  else if (lowered->stored_extent[side])
    problem_add_axis_op(problem, side, (struct io_op){.kind = IO_BOUND, .length = lowered->stored_extent[side]}, axis);
  lowered->stored_extent[side] = lowered->range[side] = 0;
  if (side == STORE && lowered->output_start) {
    const struct io_op rotate = {
        .kind = IO_ROTATE, .length = axis_get_full_extent(lowered, STORE), .rotation = lowered->output_start};
    problem_add_moving_op(problem, STORE, rotate, axis);
    lowered->output_start = 0;
  }
}

void problem_lower_extents(struct problem *problem, int axis) {
  problem_lower_extent(problem, axis, LOAD);
  problem_lower_extent(problem, axis, STORE);
}

bool problem_lower_r2r(struct problem *problem) {
  struct axis *const axis = problem->axis;
  if (problem_count_dimensions(problem) != 1 || !problem_is_real_to_real(problem) ||
      (problem->operand[LOAD].callback && axis_reads_twice(axis)))
    return false;
  problem_lower_extents(problem, 0);
  for (int side = LOAD; side <= STORE; side++)
    problem_add_moving_op(problem, side, (struct io_op){.kind = IO_R2R, .r2r = axis->r2r, .length = axis->length}, 0);
  const struct dft dft = axis_get_dft(axis, LOAD);
  axis->kind = dft.kind;
  axis->length = dft.length;
  axis->r2r = (struct r2r_variant){};
  return true;
}

void problem_duplicate_axis(struct problem *problem, int axis) {
  memmove(&problem->axis[axis + 1], &problem->axis[axis], (size_t)(problem->rank++ - axis) * sizeof *problem->axis);
}

void problem_split_axis(struct problem *problem, int axis, int64_t first_length) {
  problem_lower_extents(problem, axis);
  problem_duplicate_axis(problem, axis);
  struct axis *const first = &problem->axis[axis], *const second = first + 1;
  first->length = first_length;
  second->length /= first_length;
  axis_strides_scale(&first->map[LOAD], second->length);
  axis_strides_scale(&second->map[STORE], first->length);
}

/* In a real transform, the axis next to the real side stays real, so only half of its outputs or inputs exist. The
 * Hermitian side is folded: element k past the middle is the conjugate of element N - k. */
void problem_split_only_axis(struct problem *problem, int64_t first_length) {
  const int64_t length = problem->axis[0].length;
  if (!axis_get_traits(problem->axis)->has_real_data) {
    problem_split_axis(problem, 0, first_length);
    return;
  }
  const enum io_side hermitian_side = problem_is_real_inverse(problem) ? LOAD : STORE;
  const int real_axis = hermitian_side == STORE ? SPLIT_FIRST : SPLIT_SECOND;
  const struct io_op fold = {.kind = IO_HERMITIAN_FOLD,
                             .length = length,
                             .fold_k_length = real_axis == SPLIT_FIRST ? first_length : length / first_length};
  problem_lower_extents(problem, 0);
  const int j = problem_add_moving_op(problem, hermitian_side, fold, 0);
  problem_split_axis(problem, 0, first_length);
  problem->axis[real_axis].map[hermitian_side].weight[j + 1] = 1;
  problem->axis[1 - real_axis].kind = AXIS_DFT;
}
