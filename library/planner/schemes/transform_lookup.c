/* FILTER: for a lookup operand that is given before its transform, such as a filter that is given as data. The first
 * child transforms it into work memory, and the second does the problem with that spectrum. */
#include <string.h>

#include "library/planner/schemes/schemes.h"
#include "shared/support/integer_math.h"

static void init_transform(struct problem *transform, const struct problem *problem, const struct operand *lookup) {
  memset(transform, 0, sizeof *transform);
  transform->operand[LOAD] = (struct operand){.role = OPERAND_LOAD,
                                              .slot = SLOT_INPUT,
                                              .storage = lookup->storage,
                                              .format = lookup->format,
                                              .is_scalar_aligned = lookup->format == FORMAT_REAL};
  transform->operand[STORE] =
      (struct operand){.role = OPERAND_STORE, .slot = SLOT_OUTPUT, .storage = problem->intermediate_storage};
  transform->rank = problem->rank;
  transform->type = problem->type;
  transform->intermediate_storage = problem->intermediate_storage;
}

/* The spectrum is packed in the output's order of axes. Returns its number of elements. */
static int64_t lay_out_spectrum(struct problem *transform, struct problem *remainder, int operand) {
  int order[MAX_AXES];
  sort_axes_by_stride(remainder->axis, remainder->rank, STORE, order);
  int64_t element_count = 1;
  for (int i = 0; i < remainder->rank; i++) {
    struct axis *const axis = &remainder->axis[order[i]], *const transform_axis = &transform->axis[order[i]];
    const bool is_broadcast = !axis_is_transformed(axis) && !axis->map[operand].stride;
    *transform_axis = (struct axis){.kind = is_broadcast ? AXIS_LOOP : axis->kind,
                                    .length = is_broadcast ? 1 : axis->length,
                                    .stored_extent[LOAD] = axis->stored_extent[operand],
                                    .map = {axis->map[operand], {.stride = element_count}}};
    axis->map[operand].stride = is_broadcast ? 0 : element_count;
    axis->stored_extent[operand] = 0;
    element_count *= axis_get_extent(transform_axis, STORE);
  }
  return element_count;
}

void propose_transform_lookup(struct subproblem_search *search) {
  const int operand = problem_find_untransformed_operand(search->problem);
  if (operand < 0)
    return;
  struct decomposition decomposition = search_begin_decomposition(search, 2);
  struct problem *const transform = decomposition.problem[0], *const remainder = decomposition.problem[1];
  *remainder = *search->problem;
  struct operand *const lookup = &remainder->operand[operand];
  init_transform(transform, remainder, lookup);
  const int64_t element_count = lay_out_spectrum(transform, remainder, operand);
  lookup->needs_transform = false;
  lookup->storage = remainder->intermediate_storage;
  lookup->format = FORMAT_COMPLEX;
  lookup->first_index = 0;
  lookup->last_index = element_count - 1;
  decomposition.child[0] = (struct child){.buffer = {get_auxiliary_buffer(lookup->slot), BUFFER_TEMPORARY}};
  decomposition.child[1] = (struct child){.buffer = {BUFFER_INPUT, BUFFER_OUTPUT}, .replaced_slot = lookup->slot};
  decomposition.buffer_bytes[BUFFER_TEMPORARY] =
      round_up(element_count * operand_get_element_bytes(lookup), BUFFER_ALIGNMENT);
  search_try_decomposition(search, &decomposition);
}
