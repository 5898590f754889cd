/* Precomputes the constraints that treefft_execute() checks: the alignment of each buffer, and the pairs of buffers
 * that must not overlap. */
#include "library/api/plan.h"

#include "shared/layout/callback_source.h"

static struct strided_array make_packed_array(size_t count, size_t element_bytes) {
  return (struct strided_array){
      .rank = 1, .extents = {(int64_t)count}, .strides = {1}, .end = (int64_t)count, .element_bytes = element_bytes};
}

static struct buffer_constraint make_array_constraint(const treefft_problem *problem, enum array_role role) {
  const treefft_layout *const layout = layout_get(problem, role);
  const struct strided_array array = layout_get_array(problem, role);
  if (!layout->callback || (layout->source && callback_source_maps_value(layout->source)))
    return (struct buffer_constraint){.alignment = array.scalar_bytes, .array = array};
  /* This callback does its own accesses, possibly with another element type, so only the first element is assumed to
   * be in use. A source dereferences `base` as T, which is aligned to a whole element. */
  return (struct buffer_constraint){
      .alignment = layout->source ? array.element_bytes : array.scalar_bytes,
      .array = {.begin = array.offset, .end = array.offset + 1, .element_bytes = array.element_bytes}};
}

static enum callback_argument get_callback_form(const treefft_layout *layout) {
  return layout->source     ? CALLBACK_FORM_SOURCE
         : layout->linked   ? CALLBACK_FORM_LINKED
         : layout->callback ? CALLBACK_FORM_FUNCTION
                            : CALLBACK_FORM_NONE;
}

static void add_pair(treefft_plan *plan, enum buffer_argument first, enum buffer_argument second) {
  const struct buffer_constraint *const a = &plan->buffers[first], *const b = &plan->buffers[second];
  const bool is_same_buffer = plan->in_place && first <= INPUT_IMAGINARY_BUFFER && second == first + OUTPUT_BUFFER;
  if (!a->alignment || !b->alignment || !(a->is_written || b->is_written) || is_same_buffer)
    return;
  const int64_t a_unit = (int64_t)a->array.element_bytes, b_unit = (int64_t)b->array.element_bytes;
  const int64_t min_distance = a->array.begin * a_unit - b->array.end * b_unit + 1;
  const int64_t end_distance = a->array.end * a_unit - b->array.begin * b_unit;
  plan->pairs[plan->pair_count++] =
      (struct buffer_pair){first, second, min_distance, (uint64_t)(end_distance - min_distance)};
}

void plan_set_constraints(treefft_plan *plan, const treefft_problem *problem, const treefft_options *options) {
  struct buffer_constraint *const buffers = plan->buffers;
  plan->in_place = problem->in_place;
  plan->load_form = get_callback_form(&problem->input);
  plan->store_form = get_callback_form(&problem->output);
  plan->store_maps_value = problem->output.source && callback_source_maps_value(problem->output.source);

  buffers[INPUT_BUFFER] = make_array_constraint(problem, ARRAY_INPUT);
  /* The planner never uses an input that overlaps itself as scratch memory. */
  buffers[INPUT_BUFFER].is_written = (problem->in_place || options->may_overwrite_input) &&
                                     array_find_self_overlap(&buffers[INPUT_BUFFER].array) == OVERLAP_NONE;
  buffers[OUTPUT_BUFFER] = make_array_constraint(problem, ARRAY_OUTPUT);
  buffers[OUTPUT_BUFFER].is_written = true;
  if (problem->input.planar)
    buffers[INPUT_IMAGINARY_BUFFER] = buffers[INPUT_BUFFER];
  if (problem->output.planar)
    buffers[OUTPUT_IMAGINARY_BUFFER] = buffers[OUTPUT_BUFFER];
  if (layout_is_convolution(problem->kind))
    buffers[FILTER_BUFFER] = make_array_constraint(problem, ARRAY_FILTER);
  if (problem->window) {
    const size_t scalar_bytes = layout_get_scalar_bytes(layout_get_window_precision(problem));
    buffers[WINDOW_BUFFER] = (struct buffer_constraint){
        scalar_bytes, .array = make_packed_array(problem->input.shape[layout_get_last_axis(problem)], scalar_bytes)};
  }
  if (plan->work_bytes)
    buffers[WORK_BUFFER] =
        (struct buffer_constraint){TREEFFT_WORK_ALIGNMENT, .is_written = true, make_packed_array(plan->work_bytes, 1)};

  for (enum buffer_argument first = INPUT_BUFFER; first < BUFFER_ARGUMENT_COUNT; first++)
    for (enum buffer_argument second = first + 1; second < BUFFER_ARGUMENT_COUNT; second++)
      add_pair(plan, first, second);
}
