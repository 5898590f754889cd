/* For real frames a and b whose spectra are A and B, the complex transform Z of a + i b has
 *
 *   |A[k]|^2 + |B[k]|^2 = (|Z[k]|^2 + |Z[n - k]|^2) / 2.
 *
 * So if the outputs are sums over frames, and are linear in the squared moduli, only |Z|^2 has to be accumulated. No
 * frame needs a real split, and two frames share each load of a window. */
#include "library/planner/operator/frame_pairs.h"

#include <string.h>

#include "library/planner/operator/chain.h"

constexpr int64_t MIN_FRAMES = 4;

/* The longest untransformed axis that all outputs lack, or -1. */
static int find_frame_axis(const struct operator_model *model) {
  uint32_t candidates = model_get_summed_axes(model);
  for (const struct grid_array *array = model->array; array < model->array + model->array_count; array++)
    if (array->role == TREEFFT_OUTPUT && (array->hop || array->absent_axes >> model->real_axis & 1))
      return -1;
  int longest = -1;
  for (int axis = 0; axis < GRID_AXES; axis++)
    if (candidates >> axis & 1 && model->shape[axis] >= (longest < 0 ? MIN_FRAMES : model->shape[longest]))
      longest = axis;
  return longest;
}

static bool varies_with_frame(const struct operator_model *model, const struct expression_node *node, int axis) {
  return (node->op == EXPRESSION_POSITION && node->index == axis) ||
         (node->op == EXPRESSION_READ && !(model->array[node->index].absent_axes >> axis & 1));
}

/* The input whose square a node is, or -1. */
static int get_squared_input(const struct expression *expression, expression_value value) {
  const struct expression_node *const node = &expression->node[value], *const factor =
                                                                           &expression->node[node->operand[0]];
  const bool is_square = node->op == EXPRESSION_MULTIPLY && node->operand[0] == node->operand[1];
  return is_square && factor->op == EXPRESSION_INPUT ? factor->index : -1;
}

/* What a value is as a function of the squared moduli, in every frame alike. Zero is both. */
enum { IS_CONSTANT = 1, IS_LINEAR = 2 };

static int classify_node(const struct expression_node *node, const int *classes) {
  const int a = classes[node->operand[0]], b = classes[node->operand[1]], c = classes[node->operand[2]];
  const bool is_linear =
      expression_is_zero(node) || (node->op == EXPRESSION_ADD && a & b & IS_LINEAR) ||
      (node->op == EXPRESSION_NEGATE && a & IS_LINEAR) ||
      (node->op == EXPRESSION_MULTIPLY && a & IS_CONSTANT && b & IS_LINEAR) ||
      ((node->op == EXPRESSION_MULTIPLY || node->op == EXPRESSION_DIVIDE) && a & IS_LINEAR && b & IS_CONSTANT) ||
      (node->op == EXPRESSION_SELECT && a & IS_CONSTANT && b & c & IS_LINEAR);
  return (a & b & c & IS_CONSTANT) | (is_linear ? IS_LINEAR : 0);
}

/* The last segment's statements with each squared modulus as an input, or null if a result is not linear in those. */
static const struct expression *extract_weighting(const struct operator_model *model, int axis) {
  const struct expression *const statements = model->segment[1].expression;
  struct expression *const weighting = memcpy(arena_allocate(model->arena, 1, expression_get_bytes(statements)),
                                              statements, expression_get_bytes(statements));
  int *const classes = ARENA_NEW(model->arena, int, statements->count);
  classes[0] = IS_CONSTANT;
  for (expression_value value = 1; value < statements->count; value++) {
    const struct expression_node *const node = &statements->node[value];
    const int first = node->op == EXPRESSION_ADD ? get_squared_input(statements, node->operand[0]) : -1;
    if (first >= 0 && get_squared_input(statements, node->operand[1]) == (first ^ 1)) {
      weighting->node[value] = (struct expression_node){.op = EXPRESSION_INPUT, .index = first & ~1};
      classes[value] = IS_LINEAR;
    } else if (expression_is_effect(node) && !(classes[node->operand[0]] & IS_LINEAR)) {
      return nullptr;
    } else if (node->op != EXPRESSION_INPUT && !varies_with_frame(model, node, axis)) {
      classes[value] = classify_node(node, classes);
    }
  }
  return expression_finish(&(struct expression_builder){.arena = model->arena, .expression = weighting});
}

struct frame_pairing {
  struct operator_model *paired;
  int axis;
  int64_t frame_count;
  int part;                          /* 0 for the even frames, and 1 for the odd ones */
  int odd_array[TREEFFT_MAX_ARRAYS]; /* by array: the one with its odd frames; or itself if it lacks the axis */
  expression_value exists;           /* none, or whether the odd frame does */
};

/* Leaves an array its even frames, and adds an array with the odd ones. */
static bool split_array(struct frame_pairing *pairing, int index) {
  struct operator_model *const paired = pairing->paired;
  struct grid_array *const even = &paired->array[index];
  const int axis = pairing->axis;
  pairing->odd_array[index] = index;
  if (even->absent_axes >> axis & 1 || !expression_find(paired->segment->expression, EXPRESSION_READ, index))
    return true;
  if (paired->array_count == TREEFFT_MAX_ARRAYS || even->sparse_count || even->window[axis].range ||
      even->window[axis].count < pairing->frame_count)
    return false;
  const int64_t offset_bytes = even->stride[axis] * (int64_t)even->elements.element_bytes;
  even->stride[axis] *= 2;
  even->window[axis].count = paired->shape[axis];
  pairing->odd_array[index] = paired->array_count;
  struct grid_array *const odd = &paired->array[paired->array_count++];
  *odd = *even;
  odd->window[axis].count = pairing->frame_count / 2;
  odd->data = (struct operator_argument){even->data.source, offset_bytes, even->data.begin_bytes - offset_bytes,
                                         even->data.end_bytes - offset_bytes};
  return true;
}

static expression_value select_frame(void *context, struct expression_builder *builder,
                                     const struct expression_node *node) {
  const struct frame_pairing *const pairing = context;
  struct expression_node copy = *node;
  if (node->op == EXPRESSION_POSITION && node->index == pairing->axis)
    return expression_multiply_add(builder, expression_append(builder, copy), 2,
                                   expression_integer(builder, pairing->part));
  if (node->op == EXPRESSION_RESULT && node->index % 2)
    return 0;
  if (node->op == EXPRESSION_RESULT && pairing->part) {
    copy.index++;
    copy.operand[0] = expression_select(builder, pairing->exists, node->operand[0], expression_real(builder, 0));
  }
  if (node->op == EXPRESSION_READ && pairing->part)
    copy.index = pairing->odd_array[node->index];
  return expression_append(builder, copy);
}

/* The even frames' values are the real parts, and the odd frames' the imaginary parts. */
static const struct expression *pair_statements(const struct operator_model *model, struct frame_pairing *pairing) {
  const struct expression *const statements = model->segment->expression;
  struct expression_builder builder = expression_begin(model->arena);
  bool is_zero_past_end = segment_preserves_padding(model, statements);
  for (int a = 0; a < model->array_count; a++)
    if (model->array[a].role == TREEFFT_INPUT && model->array[a].absent_axes >> pairing->axis & 1)
      is_zero_past_end = false;
  if (pairing->frame_count % 2 && !is_zero_past_end)
    pairing->exists = expression_is_below(&builder, expression_leaf(&builder, EXPRESSION_POSITION, pairing->axis),
                                          pairing->frame_count / 2);
  for (pairing->part = 0; pairing->part < 2; pairing->part++)
    expression_inline(&builder, statements, select_frame, pairing);
  return expression_finish(&builder);
}

static const struct expression *make_squared_moduli(struct arena *arena, int value_count) {
  struct expression_builder builder = expression_begin(arena);
  for (int value = 0; value < value_count; value++) {
    expression_value squares[2];
    for (int part = 0; part < 2; part++) {
      const expression_value input = expression_leaf(&builder, EXPRESSION_INPUT, 2 * value + part);
      squares[part] = expression_apply(&builder, EXPRESSION_MULTIPLY, input, input);
    }
    expression_add_effect(&builder, EXPRESSION_RESULT, 2 * value,
                          expression_apply(&builder, EXPRESSION_ADD, squares[0], squares[1]));
    expression_add_effect(&builder, EXPRESSION_RESULT, 2 * value + 1, expression_real(&builder, 0));
  }
  return builder.expression;
}

const struct operator_model *model_pair_frames(const struct operator_model *model) {
  const struct segment *const first = model->segment;
  if (model->slice || model->sum_count || model->segment_count != 2 || model->real_axis < 0 || first->is_inverse ||
      first->axes != 1U << model->real_axis)
    return nullptr;
  const int axis = find_frame_axis(model);
  const struct expression *const weighting = axis < 0 ? nullptr : extract_weighting(model, axis);
  if (!weighting)
    return nullptr;
  struct operator_model *const paired = ARENA_NEW(model->arena, struct operator_model, 1);
  *paired = *model;
  paired->shape[axis] = (model->shape[axis] + 1) / 2;
  struct frame_pairing pairing = {.paired = paired, .axis = axis, .frame_count = model->shape[axis]};
  for (int a = 0; a < model->array_count; a++)
    if (!split_array(&pairing, a))
      return nullptr;
  paired->real_axis = -1;
  paired->pair_weighting = weighting;
  paired->segment[0].expression = pair_statements(model, &pairing);
  paired->segment[0].is_complex = true;
  paired->segment[1] =
      (struct segment){make_squared_moduli(model->arena, first->value_count), .value_count = first->value_count};
  return paired;
}
