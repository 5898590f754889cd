/* An item is a part of the problem that one fused kernel takes through all of its passes. It holds whole transforms,
 * and enough adjacent columns of them for its accesses to be coalesced. */
#include "library/planner/schemes/items.h"

#include "library/planner/cost/cost_model.h"
#include "library/planner/problem/rewrite.h"
#include "library/planner/schemes/schemes.h"
#include "shared/support/integer_math.h"

/* Leaves `width` positions of a loop in each item. False if the problem would have too many axes. */
static bool divide_loop(struct problem *problem, int axis, int64_t width) {
  const int64_t length = problem->axis[axis].length;
  if (problem->rank >= MAX_AXES - 1)
    return false;
  problem_duplicate_axis(problem, axis);
  struct axis *const inner = &problem->axis[axis], *const outer = inner + 1;
  inner->length = width;
  outer->kind = AXIS_ITEM;
  outer->length = divide_up(length, width);
  for (int o = 0; o < MAX_OPERANDS; o++)
    axis_strides_scale(&outer->map[o], width);
  for (int o = 0; o < MAX_OPERANDS && length % width; o++) {
    if (o > STORE && (problem->pointwise.kind != POINTWISE_EXPRESSION || o != problem->pointwise.operand))
      continue;
    const int j = problem_add_axis_op(problem, o, (struct io_op){.kind = IO_BOUND, .length = length}, axis);
    outer->map[o].weight[j] = width;
  }
  return true;
}

/* An item keeps `width` positions of any loop that is the fastest axis of a side. Returns the bytes of its
 * intermediate; or zero if there is no such item, or if `previous_width` has given the same one. */
static int64_t make_items(struct problem *problem, int64_t width, int64_t previous_width) {
  int order[2][MAX_AXES];
  for (int side = LOAD; side <= STORE; side++)
    sort_axes_by_stride(problem->axis, problem->rank, side, order[side]);
  bool is_distinct = !previous_width;
  for (int a = problem->rank - 1; a >= 0 && problem->axis[a].kind == AXIS_LOOP; a--) {
    if (a != order[LOAD][0] && a != order[STORE][0]) {
      problem->axis[a].kind = AXIS_ITEM;
      continue;
    }
    is_distinct = is_distinct || problem->axis[a].length > previous_width;
    if (problem->axis[a].length > width && !divide_loop(problem, a, width))
      return 0;
  }
  problem_canonicalise(problem);
  const bool has_real_ends = axis_is_real(problem->axis, LOAD) && axis_is_real(problem->axis, STORE);
  const int64_t element_count =
      minimum(problem_count_elements(problem, LOAD), problem_count_elements(problem, STORE)) / (has_real_ends ? 2 : 1);
  return is_distinct ? element_count / problem_count_items(problem) * problem_get_intermediate_element_bytes(problem)
                     : 0;
}

void for_each_item_layout(struct subproblem_search *search, enum fusion_mode mode, double min_time_ratio,
                          item_callback *callback) {
  static const int64_t run_bytes[] = {LINE_BYTES / 2, LINE_BYTES, 2 * LINE_BYTES};
  const struct problem *const whole = search->problem;
  /* The factors of a nested split are short, and there are too many of them to search. */
  if (problem_is_fused(whole) || problem_find_untransformed_operand(whole) >= 0 || !problem_count_dimensions(whole) ||
      !problem_is_safe_in_one_pass(whole) || search->planner->split_depth > (search->planner->is_narrowed ? 0 : 1))
    return;
  if (search->planner->effort > MAX_FUSION_EFFORT && !search->is_forced && !search_is_measured(search))
    return;
  const int64_t element_bytes = problem_get_intermediate_element_bytes(whole);
  const double min_seconds = cost_get_lower_bound(search->planner->profile, whole, min_time_ratio);
  for (int r = 0; r < COUNT(run_bytes) && min_seconds < search->cost_bound; r++) {
    struct problem *const problem = search_copy_problem(search);
    problem->fusion = mode;
    const int64_t item_bytes =
        make_items(problem, run_bytes[r] / element_bytes, r ? run_bytes[r - 1] / element_bytes : 0);
    if (item_bytes)
      callback(search, problem, item_bytes);
  }
}
