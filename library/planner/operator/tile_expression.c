/* An I/O operation sees one component of the tile at a time. Where each component comes from its own element of one
 * dense array, or goes to it, the operand does that access, with its wide transfers and its prefetches. */
#include "library/planner/operator/tile_expression.h"

constexpr int NO_COMPONENT = -1;
constexpr int MANY_COMPONENTS = -2;

struct translation {
  struct grid_access access;
  const struct expression *statements;
  /* The nodes with this opcode, and with this index unless it is negative, become inputs from the tile. */
  enum expression_op tile_op;
  int tile_index;
  struct tile_format format;
  bool sees_all_components;
  expression_value result[2 * TREEFFT_MAX_COMPONENTS];
};

static const struct expression *make_identity(struct arena *arena, const struct grid_array *state) {
  struct expression_builder builder = expression_begin(arena);
  for (int scalar = 0; scalar < 2 * state->component_count; scalar++)
    expression_add_effect(&builder, EXPRESSION_RESULT, scalar,
                          state->is_real && scalar % 2 ? expression_real(&builder, 0)
                                                       : expression_leaf(&builder, EXPRESSION_INPUT, scalar));
  return builder.expression;
}

static struct translation begin_translation(const struct tile_lowering *lowering, const struct expression *statements,
                                            struct tile_format format) {
  return (struct translation){.access = access_begin(lowering->model, lowering->arguments, format.state->window),
                              .statements =
                                  statements ? statements : make_identity(lowering->model->arena, format.state),
                              .tile_op = EXPRESSION_INPUT,
                              .tile_index = -1,
                              .format = format};
}

/* The scalar of the state that a node takes from the tile, or -1. */
static int get_tile_scalar(const struct translation *translation, const struct expression_node *node) {
  if (node->op != translation->tile_op || (translation->tile_index >= 0 && node->index != translation->tile_index))
    return -1;
  return node->op == EXPRESSION_READ ? (int)node->integer : node->index;
}

static int get_component(struct tile_format format, int scalar) {
  return tile_format_count_parts(format) == 2 ? scalar : scalar / 2;
}

static expression_value translate_node(void *context, struct expression_builder *builder,
                                       const struct expression_node *node) {
  struct translation *const translation = context;
  const struct tile_format format = translation->format;
  const int scalar = get_tile_scalar(translation, node);
  if (node->op == EXPRESSION_RESULT) {
    translation->result[node->index] = node->operand[0];
    return 0;
  }
  if (scalar < 0)
    return access_substitute(&translation->access, builder, node);
  const int part = tile_format_count_parts(format) == 1 && scalar % 2;
  if (part && format.is_real)
    return expression_real(builder, 0);
  const int first_input = translation->sees_all_components ? 2 * get_component(format, scalar) : 0;
  const expression_value input = expression_leaf(builder, EXPRESSION_INPUT, first_input + part);
  return part && format.is_conjugated ? expression_apply(builder, EXPRESSION_NEGATE, input, 0) : input;
}

static void translate_statements(struct translation *translation) {
  const expression_value zero = expression_real(&translation->access.builder, 0);
  for (int scalar = 0; scalar < 2 * TREEFFT_MAX_COMPONENTS; scalar++)
    translation->result[scalar] = zero;
  expression_inline(&translation->access.builder, translation->statements, translate_node, translation);
}

static int merge_dependencies(int a, int b) {
  return a == NO_COMPONENT || a == b ? b : b == NO_COMPONENT ? a : MANY_COMPONENTS;
}

/* Writes for each result the component of the tile that it depends on. */
static void find_dependencies(const struct translation *translation, int *by_result) {
  const struct expression *const statements = translation->statements;
  int *const by_node = ARENA_NEW(translation->access.model->arena, int, statements->count);
  for (int scalar = 0; scalar < 2 * TREEFFT_MAX_COMPONENTS; scalar++)
    by_result[scalar] = NO_COMPONENT;
  for (int value = 0; value < statements->count; value++) {
    const struct expression_node *const node = &statements->node[value];
    const int scalar = get_tile_scalar(translation, node);
    by_node[value] = scalar < 0 ? NO_COMPONENT : get_component(translation->format, scalar);
    for (int i = 0; i < 4; i++)
      by_node[value] = merge_dependencies(by_node[value], by_node[node->operand[i]]);
    if (node->op == EXPRESSION_RESULT)
      by_result[node->index] = by_node[value];
  }
}

static bool can_be_direct(const struct tile_lowering *lowering, const struct translation *translation,
                          const struct grid_array *array) {
  const struct tile_format format = translation->format;
  const int part_count = tile_format_count_parts(format);
  bool is_direct = array && !array->sparse_count && array->component_count == format.state->component_count &&
                   (!format.is_real || array->is_real == format.state->is_real) &&
                   !(lowering->has_component_axis && part_count == 2 && array->component_count > 1);
  for (int axis = 0; is_direct && axis < GRID_AXES; axis++)
    is_direct = array->absent_axes >> axis & 1 || windows_are_equal(array->window[axis], format.state->window[axis]);
  int dependencies[2 * TREEFFT_MAX_COMPONENTS];
  find_dependencies(translation, dependencies);
  for (int scalar = 0; is_direct && scalar < 2 * TREEFFT_MAX_COMPONENTS; scalar++)
    is_direct = dependencies[scalar] == NO_COMPONENT || dependencies[scalar] == get_component(format, scalar);
  return is_direct;
}

/* One part of a component of the tile, after the statements. */
static expression_value get_result_part(struct translation *translation, struct tile_format format, int component,
                                        int part) {
  struct expression_builder *const builder = &translation->access.builder;
  if (part && format.is_real)
    return expression_real(builder, 0);
  const expression_value value =
      translation->result[tile_format_count_parts(format) == 2 ? component : 2 * component + part];
  return part && format.is_conjugated ? expression_apply(builder, EXPRESSION_NEGATE, value, 0) : value;
}

/* Keeps the coordinates that the expression uses. There is always one, so that no scheme takes two reals for a complex
 * element. */
static void finish_translation(const struct translation *translation, struct tile_expression *result) {
  result->coordinate[0] = COMPONENT_COORDINATE;
  result->coordinate_count = result->component_count > 1;
  result->expression =
      expression_compact_coordinates(&translation->access.builder, result->coordinate, &result->coordinate_count);
  result->coordinate_count += !result->coordinate_count;
}

/* Completes the expression of an I/O operation that gives each element a value. */
static void finish_values(struct translation *translation, enum io_side side, struct tile_expression *result) {
  struct expression_builder *const builder = &translation->access.builder;
  const struct tile_format format = translation->format;
  expression_value parts[2 * TREEFFT_MAX_COMPONENTS][2] = {};
  result->component_count = 1;
  for (int c = 0; c < tile_format_count_components(format); c++)
    for (int part = 0; part < 2; part++) {
      parts[c][part] = get_result_part(translation, format, c, part);
      if (parts[c][part] != parts[0][part])
        result->component_count = tile_format_count_components(format);
    }
  if (result->is_direct && result->component_count == 1 &&
      parts[0][0] == expression_leaf(builder, EXPRESSION_INPUT, 0)) {
    const bool is_zero = expression_is_zero(expression_get_node(builder, parts[0][1]));
    if (format.is_real || (result->array->is_real && (side == STORE || is_zero)) ||
        parts[0][1] == expression_leaf(builder, EXPRESSION_INPUT, 1))
      return;
  }
  for (int c = 0; c < result->component_count; c++)
    for (int part = 0; part < 2; part++)
      expression_append(builder, (struct expression_node){EXPRESSION_RESULT, part, {parts[c][part]}, .integer = c});
  finish_translation(translation, result);
}

static const struct grid_array *find_largest_read(const struct operator_model *model,
                                                  const struct expression *statements, treefft_array_role role) {
  const struct grid_array *largest = nullptr;
  for (const struct grid_array *array = model->array; array < model->array + model->array_count; array++)
    if (array->role == role && expression_find(statements, EXPRESSION_READ, (int)(array - model->array)) &&
        (!largest || array->elements.count > largest->elements.count))
      largest = array;
  return largest;
}

struct tile_expression lower_load(const struct tile_lowering *lowering, const struct expression *statements,
                                  const struct grid_array *source, struct tile_format format) {
  struct translation translation = begin_translation(lowering, statements, format);
  struct tile_expression result = {.array = source};
  translation.access.source = source;
  if (!source) {
    result.array = find_largest_read(lowering->model, statements, TREEFFT_INPUT);
    translation.tile_op = EXPRESSION_READ;
    translation.tile_index = result.array ? (int)(result.array - lowering->model->array) : -1;
  }
  result.is_direct = can_be_direct(lowering, &translation, result.array);
  if (!result.is_direct)
    translation.tile_op = EXPRESSION_NONE;
  translate_statements(&translation);
  finish_values(&translation, LOAD, &result);
  return result;
}

struct tile_expression lower_tile_stage(const struct tile_lowering *lowering, const struct expression *statements,
                                        struct tile_format input, struct tile_format output) {
  struct translation translation = begin_translation(lowering, statements, input);
  struct tile_expression result = {.array = find_largest_read(lowering->model, statements, TREEFFT_LOOKUP)};
  translation.sees_all_components = true;
  translate_statements(&translation);
  for (int index = 0; index < 2 * tile_format_count_components(output); index++)
    expression_add_effect(&translation.access.builder, EXPRESSION_RESULT, index,
                          get_result_part(&translation, output, index / 2, index % 2));
  finish_translation(&translation, &result);
  return result;
}

/* Stores one value of the state. Each store is an effect of the component that it depends on. */
static bool store_value(struct translation *translation, const struct grid_array *array, int component,
                        const expression_value *parts, const int *dependencies) {
  const int common = merge_dependencies(dependencies[0], dependencies[1]);
  if (!array->is_real && common != MANY_COMPONENTS) {
    access_write(&translation->access, array, 2 * component, parts[0], parts[1], (int)maximum(common, 0));
    return true;
  }
  for (int part = 0; part < (array->is_real ? 1 : 2); part++) {
    if (dependencies[part] == MANY_COMPONENTS)
      return false;
    access_write(&translation->access, array, 2 * component + part, parts[part], 0,
                 (int)maximum(dependencies[part], 0));
  }
  return true;
}

bool lower_store(const struct tile_lowering *lowering, const struct expression *statements, struct tile_format format,
                 const struct grid_array *target, struct tile_expression *result) {
  const struct operator_model *const model = lowering->model;
  struct translation translation = begin_translation(lowering, statements, format);
  int component = 0;
  *result = (struct tile_expression){.array = target ? target : model_find_output(model, 0, &component)};
  result->is_direct = can_be_direct(lowering, &translation, result->array) &&
                      (target || !model_find_output(model, result->array->component_count, &component));
  translate_statements(&translation);
  if (result->is_direct) {
    finish_values(&translation, STORE, result);
    return true;
  }
  int dependencies[2 * TREEFFT_MAX_COMPONENTS];
  find_dependencies(&translation, dependencies);
  for (int value = 0;; value++) {
    component = value;
    const struct grid_array *const array = target ? target : model_find_output(model, value, &component);
    if (!array || component == array->component_count)
      break;
    if (!store_value(&translation, array, component, &translation.result[2 * value], &dependencies[2 * value]))
      return false;
  }
  result->component_count = tile_format_count_components(format);
  finish_translation(&translation, result);
  return true;
}
