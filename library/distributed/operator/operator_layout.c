/* With a, b and c the axes in the order of a forward transform, pencils are cut along c and b while a is transformed,
 * then along c and a, and then along b and a. Slabs are cut only along the first of each pair. These are the bricks
 * that treefft_bricks_propose() gives a transposed transform, and the decomposition depends only on the axis that is
 * being transformed, so operators on one grid agree on it. */
#include "library/distributed/operator/operator_layout.h"

#include "library/distributed/geometry/domain_decomposition.h"
#include "shared/support/integer_math.h"

static int get_box_axis(int grid_axis) { return grid_axis == BATCH_AXIS ? 0 : grid_axis + 1; }
static int get_grid_axis(int box_axis) { return box_axis ? box_axis - 1 : BATCH_AXIS; }

static void check_description(const struct operator_model *model) {
  const treefft_operator *const description = model->description;
  if (description->rank > TREEFFT_MAX_DISTRIBUTED_RANK)
    arena_fail(model->arena, TREEFFT_UNSUPPORTED, "rank is %d; a distributed operator supports at most %d",
               description->rank, TREEFFT_MAX_DISTRIBUTED_RANK);
  for (int a = 0; a < model->array_count; a++) {
    const treefft_array *const array = &description->arrays[a];
    bool has_stride = array->component_stride || array->batch_stride || array->fold_stride;
    for (int axis = 0; axis < description->rank; axis++)
      has_stride = has_stride || array->strides[axis];
    if (has_stride)
      arena_fail(model->arena, TREEFFT_UNSUPPORTED,
                 "arrays[%d] has a stride; the bricks of a distributed operator are packed", a);
  }
}

/* The index of an output that is summed along an axis, or -1. */
static int find_summed_output(const struct operator_model *model, int axis) {
  for (int a = 0; a < model->array_count; a++)
    if (model->array[a].role == TREEFFT_OUTPUT && model->array[a].absent_axes >> axis & 1)
      return a;
  return -1;
}

/* The first untransformed axis that divides evenly, or else the longest, or -1. Outputs must have the axis. */
static int choose_loop_axis(const struct operator_model *model, int part_count) {
  int longest = -1;
  for (int box_axis = 0; box_axis <= model->description->rank; box_axis++) {
    const int axis = get_grid_axis(box_axis);
    if (model_get_axis_type(model, axis) != TREEFFT_AXIS_LOOP || find_summed_output(model, axis) >= 0)
      continue;
    if (is_balanced(model->shape[axis], part_count))
      return axis;
    longest = longest < 0 || model->shape[axis] > model->shape[longest] ? axis : longest;
  }
  return longest;
}

static bool is_cut(const struct operator_layout *layout, int phase, int axis) {
  const int *const cut_axis = layout->phase[phase].cut_axis;
  return (layout->process_grid[0] > 1 && cut_axis[0] == axis) || (layout->process_grid[1] > 1 && cut_axis[1] == axis);
}

/* The phase that transforms axes[index], of `count` axes in forward order. */
static struct operator_phase make_phase(const int *axes, int count, int index) {
  return (struct operator_phase){.cut_axis = {axes[index == count - 1 ? count - 2 : count - 1], axes[index == 0]}};
}

static void append_transposed_phases(struct operator_layout *layout, const int *axes, int count) {
  struct operator_phase *phase = layout->phase;
  *phase = make_phase(axes, count, 0);
  bool has_transform = false;
  for (int l = 0; l < layout->chain->link_count; phase->end = ++l)
    for (int i = 0; i < count; i++) {
      if (layout->chain->link[l].axis != axes[i])
        continue;
      const struct operator_phase next = make_phase(axes, count, i);
      if (!has_transform) {
        *phase = next;
      } else if (next.cut_axis[0] != phase->cut_axis[0] ||
                 (layout->process_grid[1] > 1 && next.cut_axis[1] != phase->cut_axis[1])) {
        *++phase = next;
        phase->begin = l;
      }
      has_transform = true;
    }
  layout->phase_count = (int)(phase - layout->phase) + 1;
}

/* An inverse transform starts where a forward transform ends. */
static void create_chain(struct operator_layout *layout, const struct operator_model *model) {
  layout->chain = chain_create(model, (struct chain_options){.starts_with_slow_axes = model->segment[0].is_inverse});
  layout->starts_with_slow_axes = layout->chain && model->segment[0].is_inverse;
  if (!layout->chain)
    layout->chain = chain_create(model, (struct chain_options){});
}

const struct operator_layout *operator_layout_create(const struct operator_model *model, int part_count) {
  check_description(model);
  struct operator_layout *const layout = ARENA_NEW(model->arena, struct operator_layout, 1);
  create_chain(layout, model);
  uint32_t mask = 0;
  for (int axis = 0; axis < GRID_AXES; axis++)
    mask |= (uint32_t)(model_get_axis_type(model, axis) != TREEFFT_AXIS_LOOP && model->shape[axis] > 1) << axis;
  int axes[TREEFFT_MAX_RANK];
  const int count = list_axes_in_forward_order(model, mask, axes), loop = choose_loop_axis(model, part_count);
  if (part_count == 1 || count < 2 || (loop >= 0 && is_balanced(model->shape[loop], part_count))) {
    layout->process_grid[0] = loop < 0 ? 1 : part_count;
    layout->process_grid[1] = layout->phase_count = 1;
    layout->phase[0] = (struct operator_phase){.end = layout->chain->link_count, .cut_axis = {loop < 0 ? 0 : loop}};
    return layout;
  }
  layout->process_grid[0] =
      choose_process_rows(part_count, count, minimum(model->shape[axes[count - 1]], model->shape[axes[count - 2]]));
  layout->process_grid[1] = part_count / layout->process_grid[0];
  append_transposed_phases(layout, axes, count);
  for (int axis = 0; axis < model->description->rank; axis++)
    if (is_cut(layout, layout->phase_count - 1, axis) && find_summed_output(model, axis) >= 0)
      arena_fail(model->arena, TREEFFT_UNSUPPORTED,
                 "the output arrays[%d] lacks axis %d, which is cut into parts; only a TREEFFT_SUM is added over parts",
                 find_summed_output(model, axis), axis);
  return layout;
}

struct box operator_layout_get_state_box(const struct operator_layout *layout, int phase, int link, int part) {
  const int *const grid = layout->process_grid, *const cut_axis = layout->phase[phase].cut_axis;
  struct box box = {};
  for (int a = 0; a < BOX_AXES && part < grid[0] * grid[1]; a++)
    box.upper[a] = layout->chain->state[link].window[get_grid_axis(a)].count;
  box = box_get_part(&box, get_box_axis(cut_axis[0]), part / grid[1], grid[0]);
  return box_get_part(&box, get_box_axis(cut_axis[1]), part % grid[1], grid[1]);
}

/* Replaces a range of a state's indices by the least range of an array's indices that has the same positions. */
static void convert_range(const struct operator_model *model, int index, const struct grid_array *state, int box_axis,
                          struct box *box) {
  const int axis = get_grid_axis(box_axis);
  const struct window window = model->array[index].window[axis];
  if (windows_are_equal(window, state->window[axis]))
    return;
  int64_t lower = window.count, upper = 0, count = 0;
  for (int64_t i = box->lower[box_axis]; i < box->upper[box_axis]; i++) {
    const int64_t position = window_get_position(state->window[axis], i, model->shape[axis]);
    const int64_t stored = window_find_index(window, position, model->shape[axis]);
    lower = stored < 0 ? lower : minimum(lower, stored);
    upper = maximum(upper, stored + 1);
    count += stored >= 0;
  }
  if (count < upper - lower && model->array[index].role == TREEFFT_OUTPUT)
    arena_fail(model->arena, TREEFFT_UNSUPPORTED,
               "a part's modes along axis %d are not consecutive in arrays[%d]; give all outputs TREEFFT_LOW_MODES",
               axis, index);
  box->lower[box_axis] = lower;
  box->upper[box_axis] = upper;
}

static struct box get_whole_box(const struct operator_model *model, int index) {
  const struct grid_array *const array = &model->array[index];
  struct box box = {};
  for (int a = 0; a < BOX_AXES; a++)
    box.upper[a] = array->absent_axes >> get_grid_axis(a) & 1 ? 1 : array->window[get_grid_axis(a)].count;
  return box;
}

/* The elements of an array that a part accesses at a pointwise link. */
static struct box get_accessed_box(const struct operator_layout *layout, int index, int phase, int link, int part) {
  const struct operator_model *const model = layout->chain->model;
  const struct box whole = get_whole_box(model, index);
  struct box box = operator_layout_get_state_box(layout, phase, link, part);
  if (box_is_empty(&box))
    return box;
  for (int a = 0; a < BOX_AXES; a++)
    if (is_cut(layout, phase, get_grid_axis(a)) && !(model->array[index].absent_axes >> get_grid_axis(a) & 1)) {
      convert_range(model, index, &layout->chain->state[link], a, &box);
    } else {
      box.lower[a] = 0;
      box.upper[a] = whole.upper[a];
    }
  return box_intersect(&box, &whole);
}

static bool is_accessed(const struct chain *chain, int index, int link) {
  const treefft_array_role role = chain->model->array[index].role;
  if (role != TREEFFT_LOOKUP)
    return link == (role == TREEFFT_INPUT ? 0 : chain->link_count - 1);
  return link_is_pointwise(&chain->link[link]) &&
         expression_find(chain->link[link].segment->expression, EXPRESSION_READ, index);
}

bool operator_layout_shares_sum(const struct operator_layout *layout, int array) {
  const struct operator_model *const model = layout->chain->model;
  return model->array[array].role == TREEFFT_SUM &&
         (!is_cut(layout, 0, BATCH_AXIS) || model->description->arrays[array].absent_axes & TREEFFT_BATCH_AXIS);
}

/* The least box that has every element that the part accesses. */
static struct box get_array_box(const struct operator_layout *layout, int index, int part) {
  if (operator_layout_shares_sum(layout, index))
    return get_whole_box(layout->chain->model, index);
  struct box hull = {};
  for (int phase = 0; phase < layout->phase_count; phase++)
    for (int link = layout->phase[phase].begin; link < layout->phase[phase].end; link++) {
      const struct box box =
          is_accessed(layout->chain, index, link) ? get_accessed_box(layout, index, phase, link, part) : (struct box){};
      hull = box_is_empty(&hull) ? box : hull;
      for (int a = 0; a < BOX_AXES && !box_is_empty(&box); a++) {
        hull.lower[a] = minimum(hull.lower[a], box.lower[a]);
        hull.upper[a] = maximum(hull.upper[a], box.upper[a]);
      }
    }
  return hull;
}

struct box operator_layout_get_brick(const struct operator_layout *layout, int array, int part) {
  const struct operator_model *const model = layout->chain->model;
  struct box box = get_array_box(layout, array, part);
  for (int a = 1; a < BOX_AXES && model->array[array].sparse_count && !box_is_empty(&box); a++) {
    const struct window window = model->array[array].window[a - 1];
    box.lower[a] = window_get_position(window, box.lower[a], model->shape[a - 1]);
    box.upper[a] = window_get_position(window, box.upper[a] - 1, model->shape[a - 1]) + 1;
  }
  return box;
}

const struct operator_model *operator_layout_slice_arrays(const struct operator_layout *layout, int part) {
  const struct operator_model *const whole = layout->chain->model;
  struct operator_model *const model = ARENA_NEW(whole->arena, struct operator_model, 1);
  *model = *whole;
  model->constants = nullptr;
  model->constant_count = 0;
  for (int index = 0; index < model->array_count; index++) {
    const struct grid_array *const array = &whole->array[index];
    const struct box box = get_array_box(layout, index, part);
    struct window windows[GRID_AXES];
    for (int axis = 0; axis < GRID_AXES; axis++) {
      const int a = get_box_axis(axis);
      const bool is_stored = a < BOX_AXES && !(array->absent_axes >> axis & 1);
      windows[axis] = is_stored ? window_slice(array->window[axis], box.lower[a], box.upper[a]) : array->window[axis];
    }
    model_slice_array(model, index, box_is_empty(&box) ? nullptr : windows);
  }
  return model;
}

/* The last phase also writes the sums that have no terms. */
bool operator_layout_slice_phase(const struct operator_layout *layout, int phase, int part,
                                 struct operator_model *model) {
  const struct chain *const chain = layout->chain;
  struct operator_slice *const slice = ARENA_NEW(model->arena, struct operator_slice, 1);
  *slice = (struct operator_slice){chain->model, layout->starts_with_slow_axes, layout->phase[phase].begin,
                                   layout->phase[phase].end, .writes_sums = phase == layout->phase_count - 1};
  const struct box box = operator_layout_get_state_box(layout, phase, slice->begin, part);
  for (int a = 0; a < BOX_AXES; a++) {
    const int axis = get_grid_axis(a);
    slice->cut_axes |= (uint32_t)is_cut(layout, phase, axis) << axis;
    slice->window[axis] = window_slice(chain->state[slice->begin].window[axis], box.lower[a], box.upper[a]);
  }
  for (const struct chain_link *link = &chain->link[slice->begin]; link < &chain->link[slice->end]; link++)
    slice->writes_sums |= link_is_pointwise(link) && expression_has_terms(link->segment->expression);
  model->slice = slice;
  model->shape[BATCH_AXIS] = box_get_extent(&box, 0);
  return !box_is_empty(&box);
}
