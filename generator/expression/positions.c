/* Positions are computed as integers, and converted to reals once. */
#include "generator/expression/positions.h"

expression_value expression_shift_halves(struct expression_builder *builder, expression_value index, int64_t bound,
                                         int64_t if_below, int64_t otherwise) {
  const expression_value is_below = expression_is_below(builder, index, bound);
  const expression_value low = expression_add_integer(builder, index, if_below);
  return expression_select(builder, is_below, low, expression_add_integer(builder, index, otherwise));
}

expression_value expression_get_position(struct expression_builder *builder, expression_value index, int64_t count,
                                         treefft_range range, int64_t length) {
  if (range == TREEFFT_LEADING)
    return index;
  if (range == TREEFFT_LOW_MODES)
    return expression_shift_halves(builder, index, count - count / 2, 0, length - count);
  return expression_shift_halves(builder, index, count / 2, length - count / 2, -(count / 2));
}

static void declare_integer(struct scope *scope, const char *name, expression_value integer) {
  scope_declare_real(scope, name, expression_apply(&scope->builder, EXPRESSION_TO_REAL, integer, 0));
}

void scope_declare_axis(struct scope *scope, int axis, expression_value position, int64_t length, bool is_signed) {
  struct expression_builder *const builder = &scope->builder;
  const char digit = (char)('0' + axis);
  const expression_value is_positive = is_signed ? expression_is_below(builder, position, (length + 1) / 2) : 0;
  const expression_value negative = expression_add_integer(builder, position, -length);
  declare_integer(scope, (char[]){'j', digit, '\0'}, position);
  declare_integer(scope, (char[]){'k', digit, '\0'}, expression_select(builder, is_positive, position, negative));
  scope_declare_real(scope, (char[]){'n', digit, '\0'}, expression_real(builder, (double)length));
}

void scope_declare_totals(struct scope *scope, double size, expression_value item) {
  scope_declare_real(scope, "size", expression_real(&scope->builder, size));
  declare_integer(scope, "item", item);
}
