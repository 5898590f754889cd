/* Floating-point arithmetic. Negations move outwards until an addition absorbs them, and a product that feeds an
 * addition becomes an FMA node. No back end fuses anything else, so all of them round identically. */
#include "generator/ir/builder.h"

static ir_value emit_real_op(struct ir *ir, enum ir_op op, ir_value a, ir_value b, ir_value c) {
  return ir_emit(ir, (struct ir_node){.op = op, .type = ir_get_node(ir, a)->type, .operand = {a, b, c}});
}

static bool is_constant(const struct ir *ir, ir_value a, double value) {
  return ir_get_node(ir, a)->op == IR_CONSTANT && ir_get_node(ir, a)->real == value;
}

/* Removes a negation or a constant's sign from *a, and returns whether there was one. */
static bool strip_sign(struct ir *ir, ir_value *a) {
  const struct ir_node *const node = ir_get_node(ir, *a);
  const bool negative = node->op == IR_NEG || (node->op == IR_CONSTANT && node->real < 0);
  if (negative)
    *a = ir_neg(ir, *a);
  return negative;
}

static ir_value apply_sign(struct ir *ir, ir_value a, bool negative) { return negative ? ir_neg(ir, a) : a; }

ir_value ir_real(struct ir *ir, enum ir_type type, double value) {
  const double rounded = type == IR_F32 ? (float)value : value;
  return ir_emit(ir, (struct ir_node){.op = IR_CONSTANT, .type = type, .real = rounded == 0 ? 0 : rounded});
}

ir_value ir_neg(struct ir *ir, ir_value a) {
  const struct ir_node *const node = ir_get_node(ir, a);
  if (node->op == IR_CONSTANT)
    return ir_real(ir, node->type, -node->real);
  return node->op == IR_NEG ? node->operand[0] : emit_real_op(ir, IR_NEG, a, 0, 0);
}

ir_value ir_mul(struct ir *ir, ir_value a, ir_value b) {
  const bool a_negative = strip_sign(ir, &a);
  const bool negative = a_negative != strip_sign(ir, &b);
  if (is_constant(ir, a, 0) || is_constant(ir, b, 1))
    return apply_sign(ir, a, negative);
  if (is_constant(ir, b, 0) || is_constant(ir, a, 1))
    return apply_sign(ir, b, negative);
  if (ir_get_node(ir, a)->op == IR_CONSTANT && ir_get_node(ir, b)->op == IR_CONSTANT)
    return apply_sign(ir, ir_real(ir, ir_get_node(ir, a)->type, ir_get_node(ir, a)->real * ir_get_node(ir, b)->real),
                      negative);
  return apply_sign(ir, a > b ? emit_real_op(ir, IR_MUL, a, b, 0) : emit_real_op(ir, IR_MUL, b, a, 0), negative);
}

static ir_value emit_fma(struct ir *ir, ir_value product, bool negative, ir_value addend) {
  const struct ir_node node = *ir_get_node(ir, product);
  return emit_real_op(ir, IR_FMA, node.operand[0], apply_sign(ir, node.operand[1], negative), addend);
}

ir_value ir_add(struct ir *ir, ir_value a, ir_value b) {
  if (is_constant(ir, a, 0) || is_constant(ir, b, 0))
    return is_constant(ir, a, 0) ? b : a;
  ir_value x = a, y = b;
  const bool x_negative = strip_sign(ir, &x);
  const bool y_negative = strip_sign(ir, &y);
  if (ir_get_node(ir, y)->op == IR_MUL)
    return emit_fma(ir, y, y_negative, a);
  if (ir_get_node(ir, x)->op == IR_MUL)
    return emit_fma(ir, x, x_negative, b);
  /* The operand order is canonical, so that a - b and b - a share a node. */
  const ir_value first = x < y ? x : y, second = x < y ? y : x;
  return apply_sign(ir, emit_real_op(ir, x_negative == y_negative ? IR_ADD : IR_SUB, first, second, 0),
                    x < y ? x_negative : y_negative);
}

ir_value ir_sub(struct ir *ir, ir_value a, ir_value b) { return ir_add(ir, a, ir_neg(ir, b)); }

bool ir_match_product_sum(struct ir *ir, ir_value value, ir_value products[2]) {
  const bool negative = strip_sign(ir, &value);
  const struct ir_node sum = *ir_get_node(ir, value);
  if (sum.op != IR_FMA)
    return false;
  ir_value addend = sum.operand[2];
  strip_sign(ir, &addend);
  if (ir_get_node(ir, addend)->op != IR_MUL)
    return false;
  products[0] = apply_sign(ir, sum.operand[2], negative);
  products[1] = apply_sign(ir, ir_mul(ir, sum.operand[0], sum.operand[1]), negative);
  return true;
}

ir_value ir_to_real(struct ir *ir, enum ir_type type, ir_value integer) {
  return ir_emit(ir, (struct ir_node){.op = IR_TO_REAL, .type = type, .operand = {integer}});
}

ir_value ir_real_function(struct ir *ir, enum ir_op op, ir_value a, ir_value b) {
  const bool is_comparison = op == IR_REAL_LESS || op == IR_REAL_EQUAL;
  return ir_emit(
      ir, (struct ir_node){.op = op, .type = is_comparison ? IR_BOOL : ir_get_node(ir, a)->type, .operand = {a, b}});
}
