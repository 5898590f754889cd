/* Orders the axes of each transform, and prunes the states between them. */
#include "library/planner/operator/chain.h"

#include "shared/profiles/profile.h"
#include "shared/support/integer_math.h"

/* A forward transform takes the cosine axes while the data is real, then the real axis, and then the complex ones. */
int list_axes_in_forward_order(const struct operator_model *model, uint32_t mask, int *axes) {
  int count = 0;
  for (int group = 0; group < 3; group++)
    for (int axis = model->description->rank - 1; axis >= 0; axis--)
      if (mask >> axis & 1 && group == (model_is_r2r_axis(model, axis) ? 0 : axis == model->real_axis ? 1 : 2))
        axes[count++] = axis;
  return count;
}

/* A transform starts with the axis that the one before ended with, so that a pass can take both. Returns whether the
 * option has made a difference. */
static bool append_links(struct chain *chain, bool starts_with_slow_axes) {
  const struct operator_model *const model = chain->model;
  bool is_reversed = !starts_with_slow_axes, follows_option = true, has_choice = false;
  for (const struct segment *segment = model->segment; segment < model->segment + model->segment_count; segment++) {
    chain->link[chain->link_count++] = (struct chain_link){segment, -1};
    int axes[TREEFFT_MAX_RANK];
    const int count = list_axes_in_forward_order(model, segment->axes, axes);
    const bool has_real_axis = model_has_real_axis(model, segment->axes);
    is_reversed = has_real_axis ? segment->is_inverse : !is_reversed;
    follows_option = follows_option && !has_real_axis;
    has_choice = has_choice || (follows_option && count > 1);
    for (int i = 0; i < count; i++)
      chain->link[chain->link_count++] = (struct chain_link){segment, axes[is_reversed ? count - 1 - i : i]};
  }
  return has_choice;
}

static void init_states(struct chain *chain) {
  const struct operator_model *const model = chain->model;
  bool is_halved = model->segment[0].is_halved;
  for (int l = 0; l <= chain->link_count; l++) {
    struct grid_array *const state = &chain->state[l];
    *state = (struct grid_array){.name = "work", .component_count = 1, .data.source = SOURCE_WORK};
    if (l) {
      const struct chain_link *const link = &chain->link[l - 1];
      state->component_count = (int)maximum(link->segment->value_count, 1);
      is_halved ^= !link_is_pointwise(link) && link->axis == model->real_axis;
      if (link_is_pointwise(link))
        state->is_real = !link->segment->is_complex;
      else if (model_is_r2r_axis(model, link->axis))
        state->is_real = state[-1].is_real;
      else
        state->is_real = link->axis == model->real_axis && link->segment->is_inverse;
    }
    for (int axis = 0; axis < GRID_AXES; axis++)
      state->window[axis].count = model_get_extent(model, axis, is_halved);
  }
}

static expression_value replace_input_by_zero(void *model, struct expression_builder *builder,
                                              const struct expression_node *node) {
  const bool is_input_array =
      node->op == EXPRESSION_READ && ((const struct operator_model *)model)->array[node->index].role == TREEFFT_INPUT;
  return is_input_array || node->op == EXPRESSION_INPUT ? expression_real(builder, 0) : -1;
}

/* Whether a segment's results and terms are zero wherever its inputs are. */
static bool segment_preserves_zero(const struct operator_model *model, const struct expression *expression) {
  struct expression_builder builder = expression_begin(model->arena);
  expression_inline(&builder, expression, replace_input_by_zero, (void *)model);
  for (expression_value value = 1; value < builder.expression->count; value++) {
    const struct expression_node *const node = expression_get_node(&builder, value);
    if (expression_is_effect(node) && !expression_is_zero(expression_get_node(&builder, node->operand[0])))
      return false;
  }
  return true;
}

/* A function of a lookup that is zero may be infinite. */
bool segment_preserves_padding(const struct operator_model *model, const struct expression *expression) {
  static const enum expression_op singular_ops[] = {EXPRESSION_DIVIDE, EXPRESSION_SQRT, EXPRESSION_LOG, EXPRESSION_EXP};
  for (size_t i = 0; i < sizeof singular_ops / sizeof *singular_ops; i++)
    if (expression_find(expression, singular_ops[i], -1))
      return false;
  return segment_preserves_zero(model, expression);
}

/* A window that contains those of all inputs, or of all outputs. */
static struct window unite_windows(const struct operator_model *model, treefft_array_role role, int axis,
                                   struct window whole) {
  struct window united = {};
  for (const struct grid_array *array = model->array; array < model->array + model->array_count; array++) {
    const struct window window = array->window[axis];
    if (array->role != role)
      continue;
    if (united.count > 1 && window.count > 1 && !window.range != !united.range)
      return whole;
    united = window.count > united.count ? window : united;
  }
  return united.count ? united : whole;
}

/* Before its first transform an axis has the window of the inputs, and after its last one that of the outputs. */
static void prune_axis(struct chain *chain, int axis) {
  const struct operator_model *const model = chain->model;
  int first = 0, end = chain->link_count;
  bool preserves_zero = true, has_terms = false;
  for (; end > 0 && chain->link[end - 1].axis != axis; end--)
    has_terms |=
        link_is_pointwise(&chain->link[end - 1]) && expression_has_terms(chain->link[end - 1].segment->expression);
  for (int l = end; l <= chain->link_count && !has_terms && !model->pair_weighting; l++)
    chain->state[l].window[axis] = unite_windows(model, TREEFFT_OUTPUT, axis, chain->state[l].window[axis]);
  for (; end && chain->link[first].axis != axis; first++)
    preserves_zero &= !link_is_pointwise(&chain->link[first]) ||
                      segment_preserves_zero(model, chain->link[first].segment->expression);
  for (int l = 0; end && l <= first && preserves_zero; l++)
    chain->state[l].window[axis] = unite_windows(model, TREEFFT_INPUT, axis, chain->state[l].window[axis]);
}

bool intermediate_pack(const struct operator_model *model, struct grid_array *array, bool pads_rows) {
  const int64_t element_bytes = model->scalar_bytes * (array->is_real ? 1 : 2);
  int64_t element_count = 1;
  bool is_padded = false;
  for (int i = 0; i < GRID_AXES; i++) {
    const int axis = get_axis_by_speed(i);
    const int64_t count = array->window[axis].count;
    if (axis == BATCH_AXIS) {
      array->component_stride = array->component_count > 1 ? element_count : 0;
      element_count *= array->component_count;
    } else if (pads_rows && count > 1 && element_count * element_bytes > LINE_BYTES / 2) {
      is_padded |= element_count * element_bytes % SECTOR_BYTES != 0;
      element_count = round_up(element_count, SECTOR_BYTES / element_bytes);
    }
    array->stride[axis] = count > 1 ? element_count : 0;
    element_count *= count;
  }
  array->data.end_bytes = element_count * element_bytes;
  return is_padded;
}

/* The exchanged states are packed without padding. */
static void slice_chain(struct chain *chain, const struct operator_model *model) {
  const struct operator_slice *const slice = model->slice;
  chain->model = model;
  chain->begin = slice->begin;
  chain->end = slice->end;
  for (int l = slice->begin; l <= slice->end; l++)
    for (int axis = 0; axis < GRID_AXES; axis++)
      if (slice->cut_axes >> axis & 1)
        chain->state[l].window[axis] = slice->window[axis];
  if (slice->begin)
    chain->state[slice->begin].data.source = SOURCE_RECEIVED;
  if (slice->end < chain->link_count)
    chain->state[slice->end].data.source = SOURCE_SENT;
}

struct chain *chain_create(const struct operator_model *model, struct chain_options options) {
  const struct operator_slice *const slice = model->slice;
  struct chain *const chain = ARENA_NEW(model->arena, struct chain, 1);
  chain->model = slice ? slice->whole : model;
  const bool has_choice = append_links(chain, slice ? slice->starts_with_slow_axes : options.starts_with_slow_axes);
  if (options.starts_with_slow_axes && (slice || !has_choice))
    return nullptr;
  chain->end = chain->link_count;
  init_states(chain);
  for (int axis = 0; axis < GRID_AXES; axis++)
    prune_axis(chain, axis);
  if (slice)
    slice_chain(chain, model);
  bool is_padded = false;
  for (int l = chain->begin; l <= chain->end; l++) {
    struct grid_array *const state = &chain->state[l];
    is_padded |= intermediate_pack(model, state, options.pads_rows && state->data.source == SOURCE_WORK) && l > 1 &&
                 l < chain->link_count - 1;
  }
  return is_padded == options.pads_rows ? chain : nullptr;
}
