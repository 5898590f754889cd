/* Predicates and selection. A comparison is folded to a constant if its operands' ranges determine the result. */
#include "generator/ir/builder.h"

#include "shared/support/integer_math.h"

static ir_value emit_bool_op(struct ir *ir, enum ir_op op, ir_value a, ir_value b) {
  return ir_emit(ir, (struct ir_node){.op = op, .type = IR_BOOL, .operand = {a, b}});
}

ir_value ir_bool(struct ir *ir, bool value) {
  return ir_emit(ir, (struct ir_node){.op = IR_CONSTANT, .type = IR_BOOL, .integer = value});
}

bool ir_is_true(const struct ir *ir, ir_value a) {
  return !a || (ir_get_node(ir, a)->op == IR_CONSTANT && ir_get_node(ir, a)->integer);
}

bool ir_is_false(const struct ir *ir, ir_value a) {
  return ir_get_node(ir, a)->op == IR_CONSTANT && !ir_get_node(ir, a)->integer;
}

ir_value ir_less(struct ir *ir, ir_value a, ir_value b) {
  const struct ir_node *const x = ir_get_node(ir, a), *const y = ir_get_node(ir, b);
  if (x->high < y->low || x->low >= y->high)
    return ir_bool(ir, x->high < y->low);
  return emit_bool_op(ir, IR_LESS, a, b);
}

ir_value ir_equal(struct ir *ir, ir_value a, ir_value b) {
  const struct ir_node *const x = ir_get_node(ir, a), *const y = ir_get_node(ir, b);
  if (a == b || x->high < y->low || x->low > y->high)
    return ir_bool(ir, a == b);
  return emit_bool_op(ir, IR_EQUAL, a, b);
}

ir_value ir_and(struct ir *ir, ir_value a, ir_value b) {
  if (ir_is_true(ir, a) || ir_is_false(ir, b) || a == b)
    return b;
  if (ir_is_true(ir, b) || ir_is_false(ir, a))
    return a;
  return emit_bool_op(ir, IR_AND, a, b);
}

ir_value ir_or(struct ir *ir, ir_value a, ir_value b) {
  if (ir_is_false(ir, a) || ir_is_true(ir, b) || a == b)
    return b;
  if (ir_is_false(ir, b) || ir_is_true(ir, a))
    return a;
  return emit_bool_op(ir, IR_OR, a, b);
}

ir_value ir_not(struct ir *ir, ir_value a) {
  if (ir_is_true(ir, a) || ir_is_false(ir, a))
    return ir_bool(ir, ir_is_false(ir, a));
  return ir_get_node(ir, a)->op == IR_NOT ? ir_get_node(ir, a)->operand[0] : emit_bool_op(ir, IR_NOT, a, 0);
}

ir_value ir_select(struct ir *ir, ir_value condition, ir_value a, ir_value b) {
  if (ir_is_true(ir, condition) || a == b)
    return a;
  if (ir_is_false(ir, condition))
    return b;
  const struct ir_node *const x = ir_get_node(ir, a), *const y = ir_get_node(ir, b);
  return ir_emit(ir, (struct ir_node){.op = IR_SELECT,
                                      .type = x->type,
                                      .operand = {condition, a, b},
                                      .low = minimum(x->low, y->low),
                                      .high = maximum(x->high, y->high)});
}

ir_value ir_aligned(struct ir *ir, ir_value pointer, int64_t bytes) {
  return ir_emit(ir, (struct ir_node){.op = IR_ALIGNED, .type = IR_BOOL, .operand = {pointer}, .integer = bytes});
}
