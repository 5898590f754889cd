/* A problem with a pointwise stage, such as a convolution, in three passes. The first transforms the outer axes. The
 * second transforms the inner axes, applies the stage, and transforms them again. The third transforms the outer axes
 * again. Nothing is transposed, since only the stage has to know the order of the spectrum.
 *
 * CONVOLVE_RCR divides whole axes into outer and inner ones. CONVOLVE_CRC also splits one axis, with twiddles. */
#include "library/planner/schemes/schemes.h"
#include "library/planner/search/axis_split.h"

/* Frequency k1 + A k2 of a split axis is at position (k1, k2), where A is the length of the first axis. A table is
 * stored in that order. An array stays as the caller has it, and if it is Hermitian it is now read past its middle. */
static void split_lookup(struct problem *problem, int operand, int axis, int64_t length) {
  struct operand *const lookup = &problem->operand[operand];
  struct axis *const first = &problem->axis[axis], *const second = first + 1;
  if (operand_is_table(lookup)) {
    int depth = 0;
    while (depth < MAX_TABLE_SPLITS - 1 && lookup->table.split[depth])
      depth++;
    problem->exceeds_limits |= lookup->table.split[depth] != 0;
    lookup->table.split[depth] = first->length;
    axis_strides_scale(&first->map[operand], second->length);
    return;
  }
  /* An expression is defined only on the stored half of a Hermitian sequence. */
  problem->exceeds_limits |= axis_is_real(first, LOAD) && problem->pointwise.kind == POINTWISE_EXPRESSION;
  if (axis_is_real(first, LOAD))
    problem_add_moving_op(problem, operand, (struct io_op){.kind = IO_HERMITIAN_FOLD, .length = length}, axis);
  second->map[operand] = first->map[operand];
  axis_strides_scale(&second->map[operand], first->length);
}

/* The second transform undoes the order of the first, so the input and the output both have n = n1 B + n2. */
static void split_two_transform_axis(struct problem *problem, int axis, int64_t first_length) {
  const int64_t length = problem->axis[axis].length;
  problem_lower_extents(problem, axis);
  problem_duplicate_axis(problem, axis);
  struct axis *const first = &problem->axis[axis], *const second = first + 1;
  first->length = first_length;
  second->length /= first_length;
  second->kind = second->second_kind = AXIS_DFT;
  for (int side = LOAD; side <= STORE; side++)
    axis_strides_scale(&first->map[side], second->length);
  const uint32_t operand_mask = pointwise_get_operand_mask(&problem->pointwise);
  for (int o = 0; o < MAX_OPERANDS; o++)
    if (operand_mask >> o & 1)
      split_lookup(problem, o, axis, length);
}

static bool looks_up_array(const struct problem *problem) {
  const uint32_t operand_mask = pointwise_get_operand_mask(&problem->pointwise);
  for (int o = 0; o < MAX_OPERANDS; o++)
    if (operand_mask >> o & 1 && !operand_is_table(&problem->operand[o]))
      return true;
  return false;
}

/* The outer axes are the fastest, as in a packed array of the caller's. To the second pass they are then one loop
 * without gaps. */
static struct pass_spec make_outer_axes_leading(uint32_t outer_mask) {
  struct pass_spec pass = {.trailing_order = LOAD, .pads_rows = outer_mask == 1};
  for (int a = 0; a < MAX_LEADING_AXES && outer_mask & AXIS_BIT(a); a++)
    pass.leading[pass.leading_count++] = a;
  return pass;
}

/* The outer passes take the axes before `axis`, and the factor `outer_length` of that axis. */
static void try_partition(struct subproblem_search *search, int axis, int64_t outer_length) {
  const bool is_split = outer_length > 1;
  if (is_split && search->problem->rank == MAX_AXES)
    return;
  struct problem *const problem = search_copy_problem(search);
  const int64_t length = problem->axis[axis].length;
  if (is_split)
    split_two_transform_axis(problem, axis, outer_length);
  const uint32_t outer_mask = AXIS_BIT(axis + is_split) - 1, all_mask = AXIS_BIT(problem_count_dimensions(problem)) - 1;
  const bool is_real = axis_is_real(problem->axis, LOAD);
  const bool uses_cluster = fusion_uses_cluster(problem->fusion);
  const struct pass_spec first_passes[] = {{.target = TARGET_OUTPUT},
                                           {.trailing_order = LOAD, .pads_rows = is_real && axis > 0},
                                           make_outer_axes_leading(outer_mask)};
  /* The last layout helps only where the array's order differs from the input's, or where rows have n / 2 + 1 elements.
   */
  const bool tries_last_layout = looks_up_array(problem) && (axis == 0 || (is_real && outer_mask > 1));
  for (int i = 0; i < COUNT(first_passes) - !tries_last_layout; i++) {
    struct pass_spec passes[] = {first_passes[i], first_passes[i], {outer_mask, .phase = PHASE_SECOND_TRANSFORM}};
    passes[0].axis_mask = outer_mask;
    passes[0].phase = PHASE_FIRST_TRANSFORM;
    passes[0].pads_rows &= !uses_cluster;
    passes[1].axis_mask = all_mask ^ outer_mask;
    passes[1].phase = PHASE_POINTWISE;
    passes[1].target = uses_cluster ? TARGET_PACKED : TARGET_UNCHANGED;
    passes[1].pads_rows = false;
    struct decomposition decomposition;
    if (!pass_sequence_build(search, &decomposition, problem, passes, COUNT(passes)))
      continue;
    if (is_split) {
      problem_add_twiddle(decomposition.problem[0], STORE, length, axis, axis + 1);
      problem_add_twiddle(decomposition.problem[2], LOAD, length, axis, axis + 1);
    }
    (is_split ? split_try_decomposition : search_try_decomposition)(search, &decomposition);
  }
}

static int count_two_transform_axes(const struct problem *problem) {
  return problem_has_pointwise_stage(problem) ? problem_count_dimensions(problem) : 0;
}

/* If all axes are outer, the pointwise stage is a pass of its own. That is only for a length that has no other tree. */
void propose_convolve_rcr(struct subproblem_search *search) {
  const int dimension_count = count_two_transform_axes(search->problem);
  for (int axis = 1; axis <= dimension_count && search_can_beat_cost_bound(search, 3); axis++)
    if (axis < dimension_count || !search->best)
      try_partition(search, axis, 1);
}

void propose_convolve_crc(struct subproblem_search *search) {
  const int dimension_count = count_two_transform_axes(search->problem);
  if (dimension_count == 1 && search_can_beat_cost_bound(search, 3)) {
    int64_t outer_lengths[MAX_SPLIT_LENGTHS];
    const int split_count = split_list_first_lengths(search, search->problem->axis[0].length, outer_lengths);
    for (int s = 0; s < split_count; s++)
      try_partition(search, 0, outer_lengths[s]);
  }
  for (int axis = 1; axis < dimension_count; axis++)
    for (int64_t divisor = split_find_next_divisor(search, axis, 1); divisor && search_can_beat_cost_bound(search, 3);
         divisor = split_find_next_divisor(search, axis, divisor))
      try_partition(search, axis, divisor);
}
