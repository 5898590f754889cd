/* Translates each node of an expression to IR. */
#include "generator/expression/evaluate.h"

#include "generator/codelets/elementary.h"

struct emitted_load {
  struct emitted_load *previous;
  struct ir_access access;
  ir_value scalars[2];
};

static bool accesses_are_equal(const struct ir_access *a, const struct ir_access *b) {
  return a->pointer == b->pointer && a->index == b->index && a->predicate == b->predicate && a->width == b->width &&
         a->storage == b->storage;
}

static struct ir_access make_access(struct ir *ir, const struct evaluation *evaluation,
                                    const struct expression_node *node, int width) {
  struct ir_access access = {.storage = evaluation->type == IR_F64 ? IR_STORAGE_F64 : IR_STORAGE_F32,
                             .width = width,
                             .index = evaluation->values[node->operand[0]]};
  access.pointer = ir_argument(ir, expression_get_argument_slot(node->index), IR_POINTER);
  access.predicate = ir_and(ir, evaluation->predicate, evaluation->values[node->operand[1]]);
  return access;
}

/* Returns the first scalar, and writes the second of two to `second`. */
static ir_value emit_load(struct ir *ir, const struct evaluation *evaluation, const struct expression_node *node,
                          ir_value *second) {
  const bool is_integer = node->op == EXPRESSION_LOAD_INTEGER;
  struct ir_access access = make_access(ir, evaluation, node, is_integer ? 1 : (int)node->integer);
  if (is_integer) {
    access.storage = IR_STORAGE_I32;
    access.limit = node->integer;
  }
  struct emitted_load *const last = evaluation->loads ? *evaluation->loads : nullptr, *load = last;
  while (load && !accesses_are_equal(&load->access, &access))
    load = load->previous;
  if (!load) {
    load = ARENA_NEW(ir->arena, struct emitted_load, 1);
    *load = (struct emitted_load){last, access, {}};
    ir_load(ir, &access, load->scalars);
    if (evaluation->loads)
      *evaluation->loads = load;
  }
  *second = load->scalars[1];
  return load->scalars[0];
}

static ir_value emit_comparison(struct ir *ir, bool is_less, ir_value a, ir_value b) {
  if (ir_get_node(ir, a)->type == IR_INT)
    return (is_less ? ir_less : ir_equal)(ir, a, b);
  return ir_real_function(ir, is_less ? IR_REAL_LESS : IR_REAL_EQUAL, a, b);
}

static ir_value emit_node(struct ir *ir, const struct evaluation *evaluation, expression_value value) {
  static typeof(ir_add) *const binary_functions[EXPRESSION_RESULT] = {[EXPRESSION_AND] = ir_and,
                                                                      [EXPRESSION_OR] = ir_or,
                                                                      [EXPRESSION_ADD] = ir_add,
                                                                      [EXPRESSION_MULTIPLY] = ir_mul,
                                                                      [EXPRESSION_ATAN2] = elementary_atan2};
  static typeof(ir_neg) *const unary_functions[EXPRESSION_RESULT] = {
      [EXPRESSION_NOT] = ir_not,         [EXPRESSION_NEGATE] = ir_neg,        [EXPRESSION_SIN] = elementary_sin,
      [EXPRESSION_COS] = elementary_cos, [EXPRESSION_TANH] = elementary_tanh, [EXPRESSION_EXP] = elementary_exp,
      [EXPRESSION_LOG] = elementary_log, [EXPRESSION_ERFC] = elementary_erfc};
  const struct expression_node *const node = &evaluation->expression->node[value];
  ir_value *const values = evaluation->values, *const second_scalars = values + evaluation->expression->count;
  const ir_value a = values[node->operand[0]], b = values[node->operand[1]];
  switch (node->op) {
  case EXPRESSION_REAL:
    return ir_real(ir, evaluation->type, node->real);
  case EXPRESSION_INTEGER:
    return ir_int(ir, node->integer);
  case EXPRESSION_INPUT:
    return evaluation->inputs[node->index];
  case EXPRESSION_COORDINATE:
    return evaluation->coordinates[node->index];
  case EXPRESSION_ARGUMENT:
    return ir_argument(ir, expression_get_argument_slot(node->index), evaluation->type);
  case EXPRESSION_LOAD:
  case EXPRESSION_LOAD_INTEGER:
    return emit_load(ir, evaluation, node, &second_scalars[value]);
  case EXPRESSION_PART:
    return node->index ? second_scalars[node->operand[0]] : a;
  case EXPRESSION_MULTIPLY_ADD:
    return ir_imad(ir, a, node->integer, b);
  case EXPRESSION_QUOTIENT:
    return ir_div(ir, a, node->integer);
  case EXPRESSION_REMAINDER:
    return ir_mod(ir, a, node->integer);
  case EXPRESSION_TO_REAL:
    return ir_to_real(ir, evaluation->type, a);
  case EXPRESSION_LESS:
  case EXPRESSION_EQUAL:
    return emit_comparison(ir, node->op == EXPRESSION_LESS, a, b);
  case EXPRESSION_SELECT:
    return ir_select(ir, a, b, values[node->operand[2]]);
  case EXPRESSION_DIVIDE:
    return ir_real_function(ir, IR_QUOTIENT, a, b);
  case EXPRESSION_SQRT:
  case EXPRESSION_FLOOR:
    return ir_real_function(ir, node->op == EXPRESSION_SQRT ? IR_SQRT : IR_FLOOR, a, 0);
  default:
    if (expression_is_effect(node))
      return a;
    if (binary_functions[node->op])
      return binary_functions[node->op](ir, a, b);
    if (!unary_functions[node->op])
      arena_fail(ir->arena, TREEFFT_INTERNAL_ERROR, "kernel %s: node %d of an expression has not been substituted",
                 ir->config.name, value);
    return unary_functions[node->op](ir, a);
  }
}

void expression_preload(struct ir *ir, struct evaluation *evaluation) {
  const struct expression *const expression = evaluation->expression;
  bool *const is_needed = ARENA_NEW(ir->arena, bool, expression->count);
  for (expression_value value = expression->count - 1; value > 0; value--) {
    const struct expression_node *const node = &expression->node[value];
    is_needed[value] |= node->op == EXPRESSION_LOAD;
    for (size_t i = 0; is_needed[value] && i < sizeof node->operand / sizeof *node->operand; i++)
      is_needed[node->operand[i]] = true;
  }
  evaluation->values = ARENA_NEW(ir->arena, ir_value, 2 * (size_t)expression->count);
  for (expression_value value = 1; value < expression->count; value++)
    if (is_needed[value])
      evaluation->values[value] = emit_node(ir, evaluation, value);
}

void expression_evaluate(struct ir *ir, struct evaluation *evaluation) {
  evaluation->values = ARENA_NEW(ir->arena, ir_value, 2 * (size_t)evaluation->expression->count);
  for (expression_value value = 1; value < evaluation->expression->count; value++)
    evaluation->values[value] = emit_node(ir, evaluation, value);
}

void expression_emit_stores(struct ir *ir, const struct evaluation *evaluation) {
  const struct expression *const expression = evaluation->expression;
  for (const struct expression_node *node = expression->node; node < expression->node + expression->count; node++) {
    if (node->op != EXPRESSION_STORE)
      continue;
    const struct ir_access access = make_access(ir, evaluation, node, node->operand[3] ? 2 : 1);
    ir_store(ir, &access, (ir_value[]){evaluation->values[node->operand[2]], evaluation->values[node->operand[3]]});
  }
}

ir_value expression_get_effect(struct ir *ir, const struct evaluation *evaluation, enum expression_op op, int index) {
  const expression_value effect = expression_find(evaluation->expression, op, index);
  return effect ? evaluation->values[effect] : ir_real(ir, evaluation->type, 0);
}

static expression_value drop_other_components(void *component, struct expression_builder *,
                                              const struct expression_node *node) {
  return expression_is_effect(node) && node->integer != *(const int64_t *)component ? 0 : -1;
}

const struct expression *expression_extract_component(struct arena *arena, const struct expression *expression,
                                                      int64_t component) {
  struct expression_builder builder = expression_begin(arena);
  expression_inline(&builder, expression, drop_other_components, &component);
  return expression_finish(&builder);
}
