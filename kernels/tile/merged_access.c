/* Accesses that are wider than an element. The IR keeps an access for each element, because a pointer need not be
 * aligned to more. AMD GPUs allow that in a wide access, so their compiler merges those that have adjacent addresses
 * and the same predicate. */
#include "kernels/tile/merged_access.h"

#include "shared/support/integer_math.h"

constexpr int MIN_ELEMENT_BYTES = 4;

/* How many elements that are adjacent along the axis one access can move. */
static int count_mergeable_elements(const struct tile_program *program, enum io_side side, int axis) {
  const struct operand *const operand = &program->operand[side];
  const bool is_paired = program->is_paired[side];
  const int element_bytes = operand_get_element_bytes(operand) * (is_paired ? 2 : 1);
  bool is_mergeable = program->axis[axis].map[side].stride == 1 && !operand_is_opaque(operand) &&
                      element_bytes >= MIN_ELEMENT_BYTES && (!is_paired || tile_has_adjacent_parts(program, side));
  for (const struct io_op *op = operand->op; op < operand->op + operand->op_count; op++)
    is_mergeable = is_mergeable && !io_op_get_traits(op)->redirect && !io_op_get_traits(op)->expand;
  return is_mergeable ? (int)maximum(operand->merged_access_bytes / element_bytes, 1) : 1;
}

/* Whether the array's end along the axis never separates `count` adjacent positions. */
static bool has_whole_groups(const struct tile *tile, int axis, int count) {
  const int64_t length = tile->program->axis[axis].length;
  return !tile->remaining[axis] || (length && length % count == 0 && tile->extent[0][axis] % count == 0);
}

/* Any other neighbour than a pass may rely on the distribution of the elements, to avoid an exchange. */
static bool has_free_distribution(const struct tiling *tiling, int step_index) {
  return !tiling->step[step_index].joined_offset && (step_index == 0 || step_is_pass(&tiling->step[step_index - 1])) &&
         (step_index == tiling->step_count - 1 || step_is_pass(&tiling->step[step_index + 1]));
}

struct adjacent_butterflies tile_find_adjacent_butterflies(const struct tile *tile, int step_index) {
  const struct tile_program *const program = tile->program;
  const struct step *const pass = &tile->step[step_index];
  const bool is_first = step_index == 0, is_last = step_index == program->tiling.step_count - 1;
  if (!step_is_pass(pass) || !(is_first || is_last) || !has_free_distribution(&program->tiling, step_index) ||
      tile_find_component_axis(program) >= 0)
    return (struct adjacent_butterflies){0, 1};

  int order[MAX_AXES], axis = 0;
  sort_axes_by_stride(program->axis, program->rank, pass->thread_order, order);
  int32_t span = 1;
  for (int i = 0; i < program->rank && span == 1; i++) {
    axis = order[i];
    span = tile->extent[step_index][axis] / (axis == pass->axis ? pass->size : 1);
  }
  int count = count_mergeable_elements(program, is_first ? LOAD : STORE, axis);
  if (is_last)
    count = (int)minimum(count, count_mergeable_elements(program, STORE, axis));
  const int64_t round_count = divide_up(tile_get_size(tile, step_index) / pass->size, program->tiling.thread_count);
  while (count > 1 && (span % count || round_count % count || !has_whole_groups(tile, axis, count)))
    count /= 2;
  return (struct adjacent_butterflies){axis, count};
}

ir_value tile_is_within_array(struct tile *tile, const struct operand *operand, int axis, ir_value position) {
  for (int count = operand->merged_access_bytes / MIN_ELEMENT_BYTES; count > 1; count /= 2) {
    const ir_value remainder = ir_mod(tile->ir, position, count);
    if (has_whole_groups(tile, axis, count) && ir_get_node(tile->ir, remainder)->op == IR_CONSTANT)
      return ir_less(tile->ir, ir_isub(tile->ir, position, remainder), tile->remaining[axis]);
  }
  return ir_less(tile->ir, position, tile->remaining[axis]);
}
