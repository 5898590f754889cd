/* Parses an operator's stages into segments. A forward sweep gives each variable its type after each transform. A
 * backward sweep keeps only the values that are used later, and numbers them. */
#include <stdio.h>
#include <string.h>

#include "generator/expression/parser.h"
#include "generator/expression/positions.h"
#include "library/planner/operator/access.h"

/* The length of the DFT that is equivalent to the transform along an axis. */
static int64_t get_logical_length(const struct operator_model *model, int axis) {
  const treefft_axis_type type = model_get_axis_type(model, axis);
  if (!model_is_r2r_axis(model, axis))
    return type == TREEFFT_AXIS_LOOP ? 1 : model->shape[axis];
  return 2 * (model->shape[axis] - (type == TREEFFT_AXIS_DCT1) + (type == TREEFFT_AXIS_DST1));
}

static void declare_grid(const struct operator_model *model, struct scope *scope) {
  double size = 1;
  for (int axis = 0; axis < model->description->rank; axis++) {
    scope_declare_axis(scope, axis, expression_leaf(&scope->builder, EXPRESSION_POSITION, axis), model->shape[axis],
                       model_get_axis_type(model, axis) == TREEFFT_AXIS_COMPLEX);
    size *= (double)get_logical_length(model, axis);
  }
  scope_declare_totals(scope, size, expression_leaf(&scope->builder, EXPRESSION_POSITION, BATCH_AXIS));
}

static struct symbol *declare_new(const struct operator_model *model, struct scope *scope, const char *name,
                                  enum symbol_kind kind, int component_count) {
  if (scope_find(scope, name))
    REFUSE(model, "the name `%s` of an array or a scalar is already taken", name);
  return scope_declare(scope, name, kind, component_count);
}

static struct typed_value read_component(const struct operator_model *model, struct scope *scope, int array,
                                         int component, int fold_segment) {
  struct expression_node read = {EXPRESSION_READ, array, .integer = encode_read(component, fold_segment)};
  struct typed_value value = value_make_real(&scope->builder, expression_append(&scope->builder, read));
  read.integer++;
  if (!model->array[array].is_real)
    value = (struct typed_value){VALUE_COMPLEX, value.re, expression_append(&scope->builder, read)};
  return value;
}

static int find_fold_weights(const struct operator_model *model, int array) {
  const treefft_array *const input = &model->description->arrays[array];
  for (int a = 0; a < model->array_count; a++)
    if (model->array[a].role == TREEFFT_LOOKUP && model->array[a].component_count == input->fold_count &&
        strcmp(model->array[a].name, input->fold_weights) == 0)
      return a;
  REFUSE(model, "arrays[%d].fold_weights is \"%.100s\"; it must name a lookup of %d components", array,
         input->fold_weights, input->fold_count);
}

static struct typed_value read_folded(const struct operator_model *model, struct scope *scope, int array,
                                      int component) {
  const treefft_array *const input = &model->description->arrays[array];
  struct typed_value total = value_make_real(&scope->builder, expression_real(&scope->builder, 0));
  for (int s = 0; s < input->fold_count || !s; s++) {
    struct typed_value term = read_component(model, scope, array, component, s);
    if (input->fold_weights)
      term = value_combine(&scope->builder, "*", term,
                           read_component(model, scope, find_fold_weights(model, array), s, 0));
    total = value_combine(&scope->builder, "+", total, term);
  }
  return total;
}

static struct scope create_scope(const struct operator_model *model, bool has_inputs) {
  static const enum symbol_kind kinds[] = {
      [TREEFFT_INPUT] = SYMBOL_VARIABLE, [TREEFFT_LOOKUP] = SYMBOL_CONSTANT, [TREEFFT_SUM] = SYMBOL_SUM};
  struct scope scope = scope_create(model->arena, model->type == IR_F64);
  declare_grid(model, &scope);
  for (int s = 0; s < model->scalar_count; s++)
    declare_new(model, &scope, model->scalar_name[s], SYMBOL_CONSTANT, 0)->value[0] =
        value_make_real(&scope.builder, expression_leaf(&scope.builder, EXPRESSION_SCALAR, s));
  for (int a = 0; a < model->array_count; a++) {
    const struct grid_array *const array = &model->array[a];
    if (array->role == TREEFFT_OUTPUT || (array->role == TREEFFT_INPUT && !has_inputs))
      continue;
    struct symbol *const symbol =
        declare_new(model, &scope, array->name, kinds[array->role], model->description->arrays[a].components);
    for (int c = 0; c < array->component_count; c++)
      symbol->value[c] = array->role == TREEFFT_SUM
                             ? value_make_real(&scope.builder, expression_real(&scope.builder, 0))
                             : read_folded(model, &scope, a, c);
  }
  return scope;
}

static enum value_type get_transformed_type(const struct operator_model *model, const struct segment *segment,
                                            enum value_type type) {
  if (type != VALUE_REAL && type != VALUE_COMPLEX)
    return VALUE_UNDEFINED;
  if (segment->is_inverse && model_has_real_axis(model, segment->axes))
    return VALUE_REAL;
  for (int axis = 0; axis < GRID_AXES; axis++)
    type = segment->axes >> axis & 1 && !model_is_r2r_axis(model, axis) ? VALUE_COMPLEX : type;
  return type;
}

/* Each value of each variable becomes an input of the next segment, in the order of declaration. */
static void carry_variables(const struct operator_model *model, const struct segment *segment,
                            const struct scope *before, struct scope *after) {
  int input = 0;
  for (const struct symbol *symbol = before->symbols; symbol; symbol = symbol->next) {
    if (symbol->kind != SYMBOL_VARIABLE)
      continue;
    struct symbol *const copy = scope_declare(after, symbol->name, SYMBOL_VARIABLE, symbol->component_count);
    for (int c = 0; c < symbol_count_values(symbol); c++, input += 2) {
      copy->value[c] = value_make_real(&after->builder, expression_leaf(&after->builder, EXPRESSION_INPUT, input));
      copy->value[c].type = get_transformed_type(model, segment, symbol->value[c].type);
      if (copy->value[c].type == VALUE_COMPLEX)
        copy->value[c].im = expression_leaf(&after->builder, EXPRESSION_INPUT, input + 1);
    }
  }
}

static uint32_t get_stage_axes(const struct operator_model *model, int index) {
  uint32_t transformed_axes = 0;
  for (int axis = 0; axis < GRID_AXES; axis++)
    transformed_axes |= (uint32_t)(model_get_axis_type(model, axis) != TREEFFT_AXIS_LOOP) << axis;
  const uint32_t axes = model->description->stages[index].axes;
  if (axes & ~transformed_axes || !transformed_axes)
    REFUSE(model, "stages[%d].axes is 0x%x, but the axes that are not loops are 0x%x", index, axes, transformed_axes);
  return axes ? axes : transformed_axes;
}

static bool starts_halved(const struct operator_model *model) {
  for (int s = 0; s < TREEFFT_MAX_STAGES; s++)
    if (model->description->stages[s].kind && model_has_real_axis(model, get_stage_axes(model, s)))
      return model->description->stages[s].kind == TREEFFT_INVERSE;
  return false;
}

/* On a halved axis, each mode but the first and the Nyquist mode also stands for its mirror. */
static void add_terms(const struct operator_model *model, struct scope *scope, bool is_halved) {
  struct expression_builder *const builder = &scope->builder;
  expression_value weight = expression_real(builder, 1);
  if (is_halved) {
    const expression_value mode = expression_leaf(builder, EXPRESSION_POSITION, model->real_axis);
    const expression_value is_low = expression_is_below(builder, mode, (model->shape[model->real_axis] + 1) / 2);
    const expression_value later = expression_select(builder, is_low, expression_real(builder, 2), weight);
    weight = expression_select(builder, expression_is_below(builder, mode, 1), weight, later);
  }
  int sum = 0;
  for (const struct symbol *symbol = scope->symbols; symbol; symbol = symbol->next)
    for (int c = 0; symbol->kind == SYMBOL_SUM && c < symbol_count_values(symbol); c++)
      expression_add_effect(builder, EXPRESSION_TERM, sum++,
                            expression_apply(builder, EXPRESSION_MULTIPLY, symbol->value[c].re, weight));
}

static void add_result(const struct operator_model *model, struct segment *segment, struct scope *scope,
                       struct typed_value value) {
  if (segment->value_count == TREEFFT_MAX_COMPONENTS)
    REFUSE(model, "more than %d values go through a transform, or to the outputs", TREEFFT_MAX_COMPONENTS);
  expression_add_effect(&scope->builder, EXPRESSION_RESULT, 2 * segment->value_count, value.re);
  expression_add_effect(&scope->builder, EXPRESSION_RESULT, 2 * segment->value_count++ + 1, value.im);
  segment->is_complex |= value.type == VALUE_COMPLEX;
}

static void add_output_results(const struct operator_model *model, struct segment *segment, struct scope *scope) {
  for (int a = 0; a < model->array_count; a++) {
    const treefft_array *const array = &model->description->arrays[a];
    if (array->role != TREEFFT_OUTPUT)
      continue;
    const struct symbol *const symbol = scope_find(scope, array->name);
    if (!symbol || symbol->kind != SYMBOL_VARIABLE)
      REFUSE(model, "arrays[%d] is the output `%s`, but no input and no statement gives it a value", a, array->name);
    if (symbol->component_count != array->components)
      REFUSE(model, "arrays[%d].components is %d, but `%s` has %d", a, array->components, array->name,
             symbol->component_count);
    for (const struct typed_value *value = symbol->value; value < symbol->value + symbol_count_values(symbol);
         value++) {
      if (value->type != VALUE_REAL && value->type != VALUE_COMPLEX)
        REFUSE(model, "component %d of the output `%s` is not a number", (int)(value - symbol->value), array->name);
      if (value->type == VALUE_COMPLEX && array->real)
        REFUSE(model, "arrays[%d].real is set, but `%s` is complex; use real() to drop its imaginary part", a,
               array->name);
      add_result(model, segment, scope, *value);
    }
  }
}

static expression_value renumber_input(void *new_values, struct expression_builder *builder,
                                       const struct expression_node *node) {
  if (node->op != EXPRESSION_INPUT)
    return -1;
  return expression_leaf(builder, node->op, 2 * ((const int *)new_values)[node->index / 2] + node->index % 2);
}

/* Makes the values that the next segment uses the results of this one, and renumbers the next one's inputs. */
static void add_live_results(const struct operator_model *model, struct segment *segment, struct scope *scope,
                             int stage) {
  const struct expression *const next = segment[1].expression;
  int *const new_values = ARENA_NEW(model->arena, int, expression_count_indices(next, EXPRESSION_INPUT) + 1);
  int old_value = 0;
  for (const struct symbol *symbol = scope->symbols; symbol; symbol = symbol->next)
    for (int c = 0; symbol->kind == SYMBOL_VARIABLE && c < symbol_count_values(symbol); c++, old_value++) {
      if (!expression_find(next, EXPRESSION_INPUT, 2 * old_value) &&
          !expression_find(next, EXPRESSION_INPUT, 2 * old_value + 1))
        continue;
      if (symbol->value[c].type == VALUE_COMPLEX && !segment->is_inverse && model_has_real_axis(model, segment->axes))
        REFUSE(model, "stages[%d] transforms the real axis %d, but `%s` is complex", stage, model->real_axis,
               symbol->name);
      new_values[old_value] = segment->value_count;
      add_result(model, segment, scope, symbol->value[c]);
    }
  if (!segment->value_count)
    REFUSE(model, "stages[%d] transforms no value that is used later", stage);
  struct expression_builder builder = expression_begin(model->arena);
  expression_inline(&builder, next, renumber_input, new_values);
  segment[1].expression = expression_finish(&builder);
}

void model_parse_stages(struct operator_model *model) {
  struct scope scopes[TREEFFT_MAX_STAGES + 1] = {create_scope(model, true)};
  int transform_stages[TREEFFT_MAX_STAGES], last = 0;
  model->segment[0].is_halved = starts_halved(model);
  for (int s = 0; s < TREEFFT_MAX_STAGES; s++) {
    const treefft_stage *const stage = &model->description->stages[s];
    char label[32];
    (void)snprintf(label, sizeof label, "stages[%d].code", s);
    if (stage->code)
      scope_parse(&scopes[last], stage->code, label);
    if (!stage->kind)
      continue;
    struct segment *const segment = &model->segment[last];
    segment->axes = get_stage_axes(model, s);
    segment->is_inverse = stage->kind == TREEFFT_INVERSE;
    if (model_has_real_axis(model, segment->axes) && segment->is_halved != segment->is_inverse)
      REFUSE(model, "stages[%d] transforms the real axis %d in the same direction as the transform before it", s,
             model->real_axis);
    segment[1].is_halved = segment->is_halved != model_has_real_axis(model, segment->axes);
    transform_stages[last++] = s;
    scopes[last] = create_scope(model, false);
    carry_variables(model, segment, &scopes[last - 1], &scopes[last]);
  }
  model->segment_count = last + 1;
  for (int i = last; i >= 0; i--) {
    struct segment *const segment = &model->segment[i];
    if (i == last)
      add_output_results(model, segment, &scopes[i]);
    else
      add_live_results(model, segment, &scopes[i], transform_stages[i]);
    add_terms(model, &scopes[i], segment->is_halved);
    segment->expression = expression_finish(&scopes[i].builder);
  }
}
