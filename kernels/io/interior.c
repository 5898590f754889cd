/* A bound gives each element the comparison 0 < uniform part + thread's part + constant. It holds in all threads and
 * for all elements if it holds for the least of those sums, which is one uniform comparison. */
#include "kernels/io/interior.h"

#include "shared/support/integer_math.h"

constexpr int MIN_SAVED_COMPARISONS = 6;
constexpr int MAX_BOUNDS = 8;

struct bound_list {
  struct ir *ir;
  int count;
  struct {
    ir_value uniform;
    int64_t min_offset;
  } bound[MAX_BOUNDS];
};

/* False if the predicate is not a comparison that depends on the tile. */
static bool add_bound(struct bound_list *list, ir_value predicate) {
  struct ir *const ir = list->ir;
  const struct ir_node comparison = *ir_get_node(ir, predicate);
  if (comparison.op != IR_LESS)
    return false;
  const struct ir_index margin = ir_split_index(ir, ir_isub(ir, comparison.operand[1], comparison.operand[0]));
  int b = 0;
  while (b < list->count && list->bound[b].uniform != margin.uniform)
    b++;
  if (!margin.uniform || b == MAX_BOUNDS)
    return false;
  const int64_t offset = margin.constant + (margin.varying ? ir_get_node(ir, margin.varying)->low : 0);
  list->bound[b].uniform = margin.uniform;
  list->bound[b].min_offset = b < list->count ? minimum(list->bound[b].min_offset, offset) : offset;
  list->count += b == list->count;
  return true;
}

/* Moves the bounds of a conjunction to the list, and returns the rest of it. */
static ir_value extract_bounds(struct bound_list *list, ir_value predicate) {
  const struct ir_node node = *ir_get_node(list->ir, predicate);
  if (!predicate || node.op != IR_AND)
    return predicate && add_bound(list, predicate) ? 0 : predicate;
  const ir_value first = extract_bounds(list, node.operand[0]);
  return ir_and(list->ir, first, extract_bounds(list, node.operand[1]));
}

static int count_distinct_predicates(const struct accessor *accessor) {
  int count = 0;
  for (int e = 0; e < accessor->elements.count; e++) {
    int first = 0;
    while (accessor->address[first].predicate != accessor->address[e].predicate)
      first++;
    count += first == e;
  }
  return count;
}

ir_value accessor_find_interior(const struct accessor *accessor, struct accessor *interior) {
  struct ir *const ir = accessor->tile->ir;
  /* A branch before the stores would keep them from overlapping the last butterflies. */
  if (accessor->side == STORE || accessor->operand->space == SPACE_CLUSTER || operand_is_opaque(accessor->operand))
    return 0;
  const int max_predicate_count = count_distinct_predicates(accessor) - MIN_SAVED_COMPARISONS;
  if (max_predicate_count < 1)
    return 0;
  struct bound_list list = {.ir = ir};
  *interior = *accessor;
  interior->address = ARENA_NEW(ir->arena, struct address, accessor->elements.count);
  for (int e = 0; e < accessor->elements.count; e++) {
    interior->address[e] = accessor->address[e];
    interior->address[e].predicate = extract_bounds(&list, accessor->address[e].predicate);
  }
  ir_value is_interior = 0;
  for (int b = 0; b < list.count; b++) {
    const ir_value limit = ir_int(ir, -list.bound[b].min_offset);
    is_interior = ir_and(ir, is_interior, ir_less(ir, limit, list.bound[b].uniform));
  }
  const bool is_useful = !ir_is_true(ir, is_interior) && !ir_is_false(ir, is_interior) &&
                         count_distinct_predicates(interior) <= max_predicate_count;
  return is_useful ? is_interior : 0;
}
