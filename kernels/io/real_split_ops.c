/* IO_REAL_SPLIT and IO_REAL_MERGE: the steps of kernels/steps/real_split.c as operations of a load, for a real DFT of
 * 2 `length` points that takes several kernels. Each element j is computed from two in memory. */
#include "kernels/io/accessor.h"
#include "kernels/tile/hermitian.h"

/* A split's input has only `length` elements, and is periodic. */
static void load_with_mirrors(const struct accessor *accessor, int op_index) {
  struct tile *const tile = accessor->tile;
  struct ir *const ir = tile->ir;
  const struct io_op *const op = &accessor->operand->op[op_index];
  const bool is_split = op->kind == IO_REAL_SPLIT;
  const struct accessor pairs = accessor_duplicate_elements(accessor);
  ir_value *const indices = ARENA_NEW(ir->arena, ir_value, accessor->elements.count);
  for (int e = 0; e < accessor->elements.count; e++) {
    indices[e] = ir_min(ir, accessor->address[e].coordinate[op->coordinate], ir_int(ir, op->length));
    const ir_value targets[] = {indices[e], ir_isub(ir, ir_int(ir, op->length), indices[e])};
    for (int i = 0; i < 2; i++)
      address_move(ir, &pairs.address[2 * e + i], op,
                   is_split ? hermitian_wrap_index(ir, op->length, targets[i]) : targets[i]);
  }
  accessor_run_ops(&pairs, op_index);
  for (int e = 0; e < accessor->elements.count; e++)
    accessor->elements.element[e].value = (is_split ? hermitian_split : hermitian_merge)(
        tile, op->length, indices[e], pairs.elements.element[2 * e].value, pairs.elements.element[2 * e + 1].value);
}

#define MIRROR_OP_TRAITS                                                                                               \
  .is_in_plan_text = true, .coordinate_count = 1, .moves_elements = true, .reads_twice = true,                         \
  .cost = {.arithmetic = 16, .integer = 8, .table_loads = 2}, .expand = load_with_mirrors

const struct io_op_traits io_real_split_traits = {.name = "real-split", MIRROR_OP_TRAITS};
const struct io_op_traits io_real_merge_traits = {.name = "real-merge", MIRROR_OP_TRAITS};
