/* Parses the statements that change `value`. Their coordinates are indices of the array, from which they compute the
 * positions. */
#include "library/planner/problem/value_expression.h"

#include "generator/expression/positions.h"
#include "shared/layout/layout.h"

static void declare_positions(struct scope *scope, const treefft_problem *request, enum array_role role) {
  struct expression_builder *const builder = &scope->builder;
  for (int axis = 0; axis < request->rank; axis++) {
    const int64_t length = (int64_t)request->shape[axis], count = (int64_t)layout_get(request, role)->shape[axis];
    expression_value position = expression_leaf(builder, EXPRESSION_COORDINATE, axis + 1);
    position = expression_get_position(builder, position, count, layout_get_range(request, role, axis), length);
    if (role == ARRAY_OUTPUT && request->start[axis])
      position = expression_apply_constant(builder, EXPRESSION_REMAINDER,
                                           expression_add_integer(builder, position, (int64_t)request->start[axis]),
                                           layout_get_result_extent(request, axis));
    scope_declare_axis(scope, axis, position, length, layout_is_complex_axis(request, axis));
  }
  scope_declare_totals(scope, layout_get_logical_size(request), expression_leaf(builder, EXPRESSION_COORDINATE, 0));
}

static void declare_distributed_positions(struct scope *scope, const struct distributed_grid *grid) {
  struct expression_builder *const builder = &scope->builder;
  for (int axis = 0; axis <= grid->rank; axis++) {
    const expression_value index = expression_leaf(builder, EXPRESSION_COORDINATE, axis + 1);
    const expression_value position = expression_multiply_add(builder, index, grid->axis[axis].step,
                                                              expression_integer(builder, grid->axis[axis].origin));
    if (axis)
      scope_declare_axis(scope, axis - 1, position, grid->axis[axis].length, grid->axis[axis].is_signed);
    else
      scope_declare_totals(scope, grid->logical_size, position);
  }
}

struct value_expression value_expression_parse(struct arena *arena, const treefft_problem *request,
                                               const struct distributed_grid *grid, enum io_side side) {
  const enum array_role role = side == LOAD ? ARRAY_INPUT : ARRAY_OUTPUT;
  const char *const code = layout_get(request, role)->expression;
  const char *const label = side == LOAD ? "input.expression" : "output.expression";
  struct value_expression result = {};
  if (!code)
    return result;
  struct scope scope = scope_create(arena, request->precision == TREEFFT_DOUBLE);
  if (grid)
    declare_distributed_positions(&scope, grid);
  else
    declare_positions(&scope, request, role);
  const bool is_real = layout_get_array(request, role).real;
  struct typed_value *const value = scope_declare(&scope, "value", SYMBOL_VARIABLE, 0)->value;
  *value = value_make_real(&scope.builder, expression_leaf(&scope.builder, EXPRESSION_INPUT, 0));
  if (!is_real)
    *value = (struct typed_value){VALUE_COMPLEX, value->re, expression_leaf(&scope.builder, EXPRESSION_INPUT, 1)};
  scope_parse(&scope, code, label);
  if (value->type != VALUE_REAL && (is_real || value->type != VALUE_COMPLEX))
    arena_fail(arena, TREEFFT_INVALID_ARGUMENT, "%s must leave `value` %s", label, is_real ? "real" : "a number");
  expression_add_effect(&scope.builder, EXPRESSION_RESULT, 0, value->re);
  expression_add_effect(&scope.builder, EXPRESSION_RESULT, 1, value->im);
  result.expression = expression_compact_coordinates(&scope.builder, result.axis, &result.coordinate_count);
  if (result.coordinate_count > MAX_COORDINATES / 2)
    arena_fail(arena, TREEFFT_UNSUPPORTED, "%s uses positions along %d axes, counting `item`; the limit is %d", label,
               result.coordinate_count, MAX_COORDINATES / 2);
  return result;
}
