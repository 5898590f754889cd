/* The index arithmetic of windows, strides and sparse maps. */
#include "library/planner/operator/access.h"

#include "generator/expression/positions.h"

int argument_list_add(struct argument_list *list, const struct operator_argument *argument) {
  int index = 0;
  while (index < list->count && list->argument[index] != argument)
    index++;
  list->argument[index] = argument;
  list->count += index == list->count;
  return index;
}

struct grid_access access_begin(const struct operator_model *model, struct argument_list *arguments,
                                const struct window *windows) {
  struct grid_access access = {
      .model = model, .builder = expression_begin(model->arena), .arguments = arguments, .window = windows};
  for (int axis = 0; axis < GRID_AXES; axis++)
    access.index[axis] = windows[axis].count == 1 ? expression_integer(&access.builder, 0)
                                                  : expression_leaf(&access.builder, EXPRESSION_COORDINATE, axis);
  return access;
}

void access_set_digits(struct grid_access *access, expression_value linear_index, const int64_t *counts) {
  for (int i = 0; i < GRID_AXES; i++) {
    const int axis = get_axis_by_speed(i);
    if (!counts[axis])
      continue;
    access->index[axis] = expression_apply_constant(&access->builder, EXPRESSION_REMAINDER, linear_index, counts[axis]);
    linear_index = expression_apply_constant(&access->builder, EXPRESSION_QUOTIENT, linear_index, counts[axis]);
  }
}

/* Only complex axes have modes, so their extent is the axis's length. */
static expression_value get_position(struct grid_access *access, int axis) {
  const struct window window = access->window[axis];
  return expression_get_position(&access->builder,
                                 expression_add_integer(&access->builder, access->index[axis], window.origin),
                                 window_get_whole(window).count, window.range, access->model->shape[axis]);
}

/* The point's index in an array's window of an axis. It restricts the predicate to the points that have one. */
static expression_value get_stored_index(struct grid_access *access, int axis, struct window window,
                                         expression_value *predicate) {
  struct expression_builder *const builder = &access->builder;
  if (windows_are_equal(window, access->window[axis]))
    return access->index[axis];
  if (window.whole_count) /* a slice has every element that its kernels access */
    return expression_add_integer(builder, get_stored_index(access, axis, window_get_whole(window), predicate),
                                  -window.origin);
  const expression_value position = get_position(access, axis);
  const int64_t length = access->model->shape[axis], negative_count = window.range ? window.count / 2 : 0;
  const int64_t positive_count = window.count - negative_count;
  expression_value is_stored = expression_is_below(builder, position, positive_count);
  if (negative_count) {
    const expression_value is_before = expression_is_below(builder, position, length - negative_count);
    is_stored =
        expression_apply(builder, EXPRESSION_OR, is_stored, expression_apply(builder, EXPRESSION_NOT, is_before, 0));
  }
  if (window.count < length)
    *predicate = expression_apply(builder, EXPRESSION_AND, *predicate, is_stored);
  if (window.range == TREEFFT_LEADING)
    return position;
  return window.range == TREEFFT_LOW_MODES
             ? expression_shift_halves(builder, position, positive_count, 0, window.count - length)
             : expression_shift_halves(builder, position, positive_count, negative_count, negative_count - length);
}

/* A load or a store of an array's scalar, with its address and its predicate. */
static struct expression_node locate_scalar(struct grid_access *access, const struct grid_array *array,
                                            int64_t scalar) {
  struct expression_builder *const builder = &access->builder;
  expression_value predicate = access->predicate, element = expression_integer(builder, 0);
  for (int axis = 0; axis < GRID_AXES; axis++) {
    if (axis == BATCH_AXIS && array->sparse_count) {
      const expression_value entry =
          expression_append(builder, (struct expression_node){EXPRESSION_LOAD_INTEGER,
                                                              argument_list_add(access->arguments, &array->map),
                                                              {element, predicate},
                                                              .integer = array->sparse_count + 1});
      predicate = expression_apply(builder, EXPRESSION_LESS, expression_integer(builder, 0), entry);
      element = expression_add_integer(builder, entry, -1);
    }
    if (array->absent_axes >> axis & 1)
      continue;
    const expression_value index = get_stored_index(access, axis, array->window[axis], &predicate);
    if (array->stride[axis])
      element = expression_multiply_add(builder, index, array->stride[axis], element);
  }
  const int64_t width = array->is_real ? 1 : 2, component = scalar / 2 % TREEFFT_MAX_COMPONENTS;
  const int64_t offset = component * array->component_stride + scalar / 2 / TREEFFT_MAX_COMPONENTS * array->fold_stride;
  const expression_value index =
      expression_multiply_add(builder, element, width, expression_integer(builder, offset * width + scalar % 2));
  return (struct expression_node){.index = argument_list_add(access->arguments, &array->data),
                                  .operand = {index, predicate}};
}

static expression_value append_load(struct grid_access *access, struct expression_node load, int width, int part) {
  load.op = EXPRESSION_LOAD;
  load.integer = width;
  const expression_value value = expression_append(&access->builder, load);
  return expression_append(&access->builder,
                           (struct expression_node){.op = EXPRESSION_PART, .index = part, .operand = {value}});
}

expression_value access_read(struct grid_access *access, const struct grid_array *array, int64_t scalar) {
  const int part = (int)(scalar % 2);
  if (array->is_real && part)
    return expression_real(&access->builder, 0);
  return append_load(access, locate_scalar(access, array, scalar - part), array->is_real ? 1 : 2, part);
}

void access_write(struct grid_access *access, const struct grid_array *array, int64_t scalar, expression_value value,
                  expression_value next, int component) {
  struct expression_node store = locate_scalar(access, array, scalar);
  store.op = EXPRESSION_STORE;
  store.operand[2] = value;
  store.operand[3] = next;
  store.integer = component;
  expression_append(&access->builder, store);
}

expression_value access_load_real(struct grid_access *access, const struct operator_argument *data,
                                  expression_value index, expression_value predicate) {
  const struct expression_node load = {.index = argument_list_add(access->arguments, data),
                                       .operand = {index, predicate}};
  return append_load(access, load, 1, 0);
}

void access_store_real(struct grid_access *access, const struct operator_argument *data, expression_value index,
                       expression_value value) {
  expression_append(&access->builder, (struct expression_node){.op = EXPRESSION_STORE,
                                                               .index = argument_list_add(access->arguments, data),
                                                               .operand = {index, 0, value}});
}

expression_value access_substitute(void *context, struct expression_builder *builder,
                                   const struct expression_node *node) {
  struct grid_access *const access = context;
  switch (node->op) {
  case EXPRESSION_POSITION:
    return get_position(access, node->index);
  case EXPRESSION_SCALAR:
    return expression_leaf(builder, EXPRESSION_ARGUMENT,
                           argument_list_add(access->arguments, &access->model->scalar[node->index]));
  case EXPRESSION_READ:
    return access_read(access, &access->model->array[node->index], node->integer);
  case EXPRESSION_INPUT:
    return access_read(access, access->source, node->index);
  default:
    return -1;
  }
}
