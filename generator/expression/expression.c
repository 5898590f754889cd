/* Builds, copies and inspects expressions. */
#include "generator/expression/expression.h"

#include <math.h>
#include <string.h>

#include "shared/support/integer_math.h"

static struct expression *allocate_expression(struct arena *arena, int64_t capacity) {
  return arena_allocate(arena, 1, sizeof(struct expression) + (size_t)capacity * sizeof(struct expression_node));
}

struct expression_builder expression_begin(struct arena *arena) {
  constexpr int64_t INITIAL_CAPACITY = 64;
  const struct expression_builder builder = {arena, allocate_expression(arena, INITIAL_CAPACITY), INITIAL_CAPACITY};
  builder.expression->count = 1;
  return builder;
}

static bool is_one(const struct expression_node *node) { return node->op == EXPRESSION_REAL && node->real == 1; }

/* Returns an existing value or a constant that equals the node, or -1. */
static expression_value simplify(struct expression_builder *builder, const struct expression_node *node) {
  const expression_value a = node->operand[0], b = node->operand[1];
  const struct expression_node x = *expression_get_node(builder, a), y = *expression_get_node(builder, b);
  const bool is_constant = x.op == EXPRESSION_REAL && (!b || y.op == EXPRESSION_REAL);
  switch (node->op) {
  case EXPRESSION_ADD:
    if (is_constant)
      return expression_real(builder, x.real + y.real);
    return expression_is_zero(&x) ? b : expression_is_zero(&y) ? a : -1;
  case EXPRESSION_MULTIPLY:
    if (is_constant)
      return expression_real(builder, x.real * y.real);
    return expression_is_zero(&x) || is_one(&y) ? a : expression_is_zero(&y) || is_one(&x) ? b : -1;
  case EXPRESSION_DIVIDE:
    if (is_constant && y.real != 0)
      return expression_real(builder, x.real / y.real);
    return expression_is_zero(&x) || is_one(&y) ? a : -1;
  case EXPRESSION_NEGATE:
    return is_constant ? expression_real(builder, -x.real) : x.op == EXPRESSION_NEGATE ? x.operand[0] : -1;
  case EXPRESSION_SQRT:
    return is_constant && x.real >= 0 ? expression_real(builder, sqrt(x.real)) : -1;
  case EXPRESSION_FLOOR:
  case EXPRESSION_SIN:
  case EXPRESSION_TANH:
    return expression_is_zero(&x) ? a : -1;
  case EXPRESSION_AND:
    return !a || a == b ? b : !b ? a : -1;
  case EXPRESSION_SELECT:
    return !a || b == node->operand[2] ? b : -1;
  case EXPRESSION_TERM:
    return expression_is_zero(&x) ? 0 : -1;
  default:
    return -1;
  }
}

expression_value expression_append(struct expression_builder *builder, struct expression_node node) {
  const expression_value simplified = simplify(builder, &node);
  if (simplified >= 0)
    return simplified;
  struct expression *const expression = builder->expression;
  int64_t last_operand = 0;
  for (int i = 0; i < 4; i++)
    last_operand = maximum(last_operand, node.operand[i]);
  for (int64_t value = last_operand + 1; value < expression->count; value++) {
    const struct expression_node *const other = &expression->node[value];
    if (other->op == node.op && other->index == node.index && other->integer == node.integer &&
        memcmp(other->operand, node.operand, sizeof node.operand) == 0)
      return (expression_value)value;
  }
  if (expression->count == MAX_EXPRESSION_NODES)
    arena_fail(builder->arena, TREEFFT_UNSUPPORTED, "a pointwise stage has more than %d scalar operations",
               MAX_EXPRESSION_NODES);
  if (expression->count == builder->capacity) {
    builder->capacity *= 4;
    builder->expression =
        memcpy(allocate_expression(builder->arena, builder->capacity), expression, expression_get_bytes(expression));
  }
  builder->expression->node[builder->expression->count] = node;
  return (expression_value)builder->expression->count++;
}

const struct expression *expression_finish(const struct expression_builder *builder) {
  const struct expression *const source = builder->expression;
  /* The first pass marks the live nodes with 1, and the second replaces each mark by the node's new index. */
  expression_value *const new_index = ARENA_NEW(builder->arena, expression_value, source->count);
  int64_t live_count = 1;
  for (int64_t value = source->count - 1; value > 0; value--) {
    const struct expression_node *const node = &source->node[value];
    new_index[value] |= expression_is_effect(node);
    live_count += new_index[value];
    for (int i = 0; new_index[value] && i < 4; i++)
      new_index[node->operand[i]] = node->operand[i] != 0;
  }
  struct expression *const result = allocate_expression(builder->arena, live_count);
  result->count = 1;
  for (int64_t value = 1; value < source->count; value++) {
    if (!new_index[value])
      continue;
    struct expression_node *const node = &result->node[result->count];
    *node = source->node[value];
    for (int i = 0; i < 4; i++)
      node->operand[i] = new_index[node->operand[i]];
    new_index[value] = (expression_value)result->count++;
  }
  return result;
}

void expression_inline(struct expression_builder *builder, const struct expression *source,
                       expression_substitution *substitute, void *context) {
  expression_value *const values = ARENA_NEW(builder->arena, expression_value, source->count);
  for (int64_t value = 1; value < source->count; value++) {
    struct expression_node node = source->node[value];
    for (int i = 0; i < 4; i++)
      node.operand[i] = values[node.operand[i]];
    values[value] = substitute(context, builder, &node);
    if (values[value] < 0)
      values[value] = expression_append(builder, node);
  }
}

const struct expression *expression_compact_coordinates(const struct expression_builder *builder, int *old_numbers,
                                                        int *count) {
  struct expression *const result = (struct expression *)expression_finish(builder);
  for (struct expression_node *node = result->node; node < result->node + result->count; node++)
    if (node->op == EXPRESSION_COORDINATE) {
      old_numbers[*count] = node->index;
      node->index = (*count)++;
    }
  return result;
}

expression_value expression_find(const struct expression *expression, enum expression_op op, int index) {
  for (expression_value value = 1; value < expression->count; value++)
    if (expression->node[value].op == op && (index < 0 || expression->node[value].index == index))
      return value;
  return 0;
}

int expression_count_indices(const struct expression *expression, enum expression_op op) {
  int count = 0;
  for (const struct expression_node *node = expression->node; node < expression->node + expression->count; node++)
    if (node->op == op)
      count = (int)maximum(count, node->index + 1);
  return count;
}

/* Products mostly fuse with additions, and most index arithmetic is shared among a thread's elements. */
int expression_estimate_cost(const struct expression *expression) {
  static const int8_t costs[EXPRESSION_STORE + 1] = {
      [EXPRESSION_LOAD] = 2,     [EXPRESSION_LOAD_INTEGER] = 2, [EXPRESSION_TO_REAL] = 1, [EXPRESSION_SELECT] = 2,
      [EXPRESSION_MULTIPLY] = 1, [EXPRESSION_DIVIDE] = 8,       [EXPRESSION_SQRT] = 8,    [EXPRESSION_FLOOR] = 2,
      [EXPRESSION_SIN] = 30,     [EXPRESSION_COS] = 30,         [EXPRESSION_TANH] = 45,   [EXPRESSION_EXP] = 25,
      [EXPRESSION_LOG] = 60,     [EXPRESSION_ERFC] = 90,        [EXPRESSION_ATAN2] = 35,  [EXPRESSION_TERM] = 2,
      [EXPRESSION_STORE] = 2};
  int cost = 1;
  for (int64_t value = 1; value < expression->count; value++)
    cost += costs[expression->node[value].op];
  return cost;
}
