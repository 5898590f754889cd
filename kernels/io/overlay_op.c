/* IO_OVERLAY: an array that lies mostly in the memory of a smaller one. Of every `length` elements, the operand's own
 * pointer has the first `head_count`, and the pointer of the slot `operand` has the rest. Both parts are packed.
 *
 * If `stride` is not zero, only the axes whose strides are multiples of it lead from one block to another. */
#include "kernels/io/accessor.h"

/* A division would be repeated for each element, because the IR cannot bound the index within a block. */
static ir_value find_block(const struct accessor *accessor, const struct io_op *op, int element, ir_value index) {
  struct tile *const tile = accessor->tile;
  if (!op->stride)
    return ir_div(tile->ir, ir_max(tile->ir, index, 0), op->length);
  ir_value block = ir_int(tile->ir, 0);
  for (int a = 0; a < tile->program->rank; a++) {
    const int64_t stride = tile->program->axis[a].map[accessor->operand_index].stride;
    if (stride % op->stride == 0)
      block = ir_imad(tile->ir, tile_get_array_position(tile, &accessor->elements.element[element], a),
                      stride / op->stride, block);
  }
  return block;
}

static void select_part(const struct accessor *accessor, const struct io_op *op, bool is_tail,
                        struct address *address) {
  struct ir *const ir = accessor->tile->ir;
  const ir_value block = find_block(accessor, op, (int)(address - accessor->address), address->index);
  const ir_value offset = ir_imad(ir, block, -op->length, address->index);
  const ir_value is_in_head = ir_less(ir, offset, ir_int(ir, op->head_count));
  address->predicate = ir_and(ir, address->predicate, is_tail ? ir_not(ir, is_in_head) : is_in_head);
  address->index = is_tail
                       ? ir_imad(ir, block, op->length - op->head_count, ir_add_constant(ir, offset, -op->head_count))
                       : ir_imad(ir, block, op->head_count, offset);
}

static struct accessor access_part(const struct accessor *accessor, int op_index, bool is_tail) {
  struct tile *const tile = accessor->tile;
  const struct io_op *const op = &accessor->operand->op[op_index];
  struct operand *const operand = ARENA_NEW(tile->ir->arena, struct operand, 1);
  *operand = *accessor->operand;
  operand->slot = is_tail ? (enum array_slot)op->operand : operand->slot;
  operand->is_scalar_aligned = !is_tail;
  struct accessor part = *accessor;
  part.operand = operand;
  part.elements = element_list_copy(tile, &accessor->elements, accessor->elements.count);
  part.address = ARENA_NEW(tile->ir->arena, struct address, part.elements.count);
  for (int e = 0; e < part.elements.count; e++) {
    part.address[e] = accessor->address[e];
    select_part(&part, op, is_tail, &part.address[e]);
  }
  accessor_run_ops(&part, op_index);
  return part;
}

/* The part that lacks an element loads zero. */
static void access_both_parts(const struct accessor *accessor, int op_index) {
  const struct accessor tail = access_part(accessor, op_index, true), head = access_part(accessor, op_index, false);
  for (int e = 0; accessor->side == LOAD && e < accessor->elements.count; e++)
    accessor->elements.element[e].value =
        complex_add(accessor->tile->ir, head.elements.element[e].value, tail.elements.element[e].value);
}

/* Only prefetches use this. */
static void select_head(const struct accessor *accessor, const struct io_op *op, struct address *address) {
  select_part(accessor, op, false, address);
}

const struct io_op_traits io_overlay_traits = {.name = "overlay",
                                               .is_in_plan_text = true,
                                               .moves_elements = true,
                                               .cost = {.arithmetic = 1, .integer = 2},
                                               .redirect = select_head,
                                               .expand = access_both_parts};
