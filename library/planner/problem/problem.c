/* The canonical form of a problem, and queries on it. */
#include "library/planner/problem/problem.h"

#include <string.h>

#include "shared/support/integer_math.h"

void problem_assign(struct problem *destination, const struct problem *source) {
  memcpy(destination->axis, source->axis, (size_t)maximum(destination->rank, source->rank) * sizeof *source->axis);
  memcpy(destination->operand, source->operand, sizeof *source - offsetof(struct problem, operand));
}

static bool comes_before(const struct axis *a, const struct axis *b) {
  const struct axis *const axes[2] = {a, b};
  int64_t key[2][3] = {};
  for (int i = 0; i < 2; i++) {
    key[i][0] = axis_get_traits(axes[i])->canonical_order;
    if (axes[i]->kind == AXIS_ITEM) /* all passes must number the items alike, so these axes keep their order */
      continue;
    const int64_t load = magnitude(axes[i]->map[LOAD].stride), store = magnitude(axes[i]->map[STORE].stride);
    key[i][1] = axis_is_transformed(axes[i]) ? load : minimum(load, store);
    key[i][2] = store;
  }
  for (int k = 0; k < 3; k++)
    if (key[0][k] != key[1][k])
      return key[0][k] < key[1][k];
  return false;
}

/* Whether the outer loop begins where the inner one ends, in every operand. */
static bool are_contiguous(const struct axis *inner, const struct axis *outer) {
  if (inner->kind != AXIS_LOOP || outer->kind != AXIS_LOOP)
    return false;
  for (int o = 0; o < MAX_OPERANDS; o++) {
    struct axis_strides end = inner->map[o];
    axis_strides_scale(&end, inner->length);
    if (memcmp(&end, &outer->map[o], sizeof end) != 0)
      return false;
  }
  return true;
}

static void drop_unused_lookups(struct problem *problem) {
  uint32_t used_mask = pointwise_get_operand_mask(&problem->pointwise);
  for (const struct operand *operand = problem->operand; operand < problem->operand + MAX_OPERANDS; operand++)
    for (const struct io_op *op = operand->op; op < operand->op + operand->op_count; op++)
      used_mask |= (uint32_t)io_op_get_traits(op)->reads_operand << op->operand;
  for (int o = 0; o < MAX_OPERANDS; o++) {
    if (problem->operand[o].role != OPERAND_LOOKUP || used_mask >> o & 1)
      continue;
    problem->operand[o] = (struct operand){};
    for (int a = 0; a < problem->rank; a++) {
      problem->axis[a].map[o] = (struct axis_strides){};
      problem->axis[a].stored_extent[o] = 0;
    }
  }
}

/* Returns the number of axes that remain. */
static int sort_and_drop_unit_axes(struct axis *axes, int rank) {
  int count = 0;
  for (int a = 0; a < rank; a++) {
    const struct axis axis = axes[a];
    if (axis.length == 1 && axis_get_traits(&axis)->is_trivial_if_unit)
      continue;
    int index = count++;
    for (; index > 0 && comes_before(&axis, &axes[index - 1]); index--)
      axes[index] = axes[index - 1];
    axes[index] = axis;
  }
  return count;
}

void problem_canonicalise(struct problem *problem) {
  struct axis *const axes = problem->axis;
  drop_unused_lookups(problem);
  const int old_rank = problem->rank, sorted_count = sort_and_drop_unit_axes(axes, old_rank);
  problem->rank = 0;
  for (int a = 0; a < sorted_count; a++) {
    int inner = 0;
    while (inner < problem->rank && !are_contiguous(&axes[inner], &axes[a]))
      inner++;
    if (inner < problem->rank)
      axes[inner].length *= axes[a].length;
    else
      axes[problem->rank++] = axes[a];
  }
  memset(&axes[problem->rank], 0, (size_t)(old_rank - problem->rank) * sizeof *axes);
}

int problem_count_dimensions(const struct problem *problem) {
  int count = 0;
  while (count < problem->rank && axis_is_transformed(&problem->axis[count]))
    count++;
  return count;
}

int problem_find_first_loop(const struct problem *problem) {
  const int first = problem_count_dimensions(problem);
  return first + (first < problem->rank && problem->axis[first].kind == AXIS_COMPONENT);
}

int problem_find_first_item_axis(const struct problem *problem) {
  int first = problem->rank;
  while (first > 0 && axis_get_traits(&problem->axis[first - 1])->has_unit_tile)
    first--;
  return first;
}

int64_t problem_count_items(const struct problem *problem) {
  int64_t count = 1;
  for (int a = problem_find_first_item_axis(problem); a < problem->rank; a++)
    count *= problem->axis[a].length;
  return count;
}

int64_t problem_count_elements(const struct problem *problem, enum io_side side) {
  int64_t count = 1;
  for (int a = 0; a < problem->rank; a++)
    count *= axis_get_extent(&problem->axis[a], side);
  return count;
}

double problem_count_side_bytes(const struct problem *problem, enum io_side side) {
  const struct operand *const operand = &problem->operand[side];
  return (double)problem_count_elements(problem, side) * ir_storage_bytes(operand->storage) *
         (operand->format == FORMAT_REAL ? 1 : 2) * get_fraction_in_bounds(problem->axis, problem->rank, operand, side);
}

double problem_count_bytes(const struct problem *problem) {
  return problem_count_side_bytes(problem, LOAD) + problem_count_side_bytes(problem, STORE);
}

int64_t problem_get_intermediate_element_bytes(const struct problem *problem) {
  return (int64_t)ir_storage_bytes(problem->intermediate_storage) * (problem_is_real_to_real(problem) ? 1 : 2);
}

/* In place, either every element stays at its address, or each row of reals starts where its row of complex elements
 * does. One side's box must lie within the other's, and the larger one must not overlap itself. */
bool problem_is_safe_in_one_pass(const struct problem *problem) {
  const struct operand *const input = &problem->operand[LOAD], *const output = &problem->operand[STORE];
  if (problem->aliasing != ALIASING_SAME_ORIGIN)
    return problem->aliasing == ALIASING_NONE;
  const bool has_real_rows = axis_is_real(problem->axis, LOAD) != axis_is_real(problem->axis, STORE);
  if (has_real_rows ? problem->axis[0].map[LOAD].stride != 1 || problem->axis[0].map[STORE].stride != 1
                    : input->format != output->format || input->storage != output->storage)
    return false;
  const int64_t input_bytes = operand_get_element_bytes(input), output_bytes = operand_get_element_bytes(output);
  bool is_input_larger = false, is_output_larger = false;
  for (int a = 0; a < problem->rank; a++) {
    const struct axis *const axis = &problem->axis[a];
    const bool is_row = has_real_rows && a == 0;
    if (!is_row && axis->map[LOAD].stride * input_bytes != axis->map[STORE].stride * output_bytes)
      return false;
    const int64_t excess = axis_get_extent(axis, LOAD) * (is_row ? input_bytes : 1) -
                           axis_get_extent(axis, STORE) * (is_row ? output_bytes : 1);
    is_input_larger = is_input_larger || excess > 0;
    is_output_larger = is_output_larger || excess < 0;
  }
  return (!is_input_larger || (!is_output_larger && problem->may_overwrite_input)) && !operand_moves_elements(input) &&
         !operand_moves_elements(output);
}

int problem_find_untransformed_operand(const struct problem *problem) {
  for (int o = 0; o < MAX_OPERANDS; o++)
    if (problem->operand[o].needs_transform)
      return o;
  return -1;
}
