/* Executes a distributed plan, after checking its pointers. All ranks pass or fail the checks together. Bricks that
 * interleave in one allocation without sharing an element are valid. */
#include <inttypes.h>
#include <stdlib.h>

#include "library/api/check.h"
#include "library/api/distributed.h"
#include "library/api/float_environment.h"

/* The memory behind one of an execution's pointers: a brick, or one component of a planar brick. */
struct brick_memory {
  struct strided_array array;
  enum array_role role;
  int64_t brick_index, pointer_index; /* in the caller's lists */
  bool is_writable;
  uintptr_t pointer; /* of the current execution */
};

void list_brick_memory(struct arena *arena, treefft_distributed_plan *plan, bool may_overwrite_input) {
  const struct field *const field = &plan->core.field;
  plan->brick_memory = ARENA_NEW(arena, struct brick_memory, 4 * (size_t)field->partition_count);
  plan->sorted_memory = ARENA_NEW(arena, struct brick_memory, 4 * (size_t)field->partition_count);
  for (int p = 0; p < field->partition_count; p++)
    for (enum array_role role = ARRAY_INPUT; role <= ARRAY_OUTPUT; role++) {
      const struct brick *const brick = &field->partition[p].brick[role];
      const int component_count = field->spec.planar[role] ? 2 : 1;
      for (int component = 0; component < component_count && !box_is_empty(&brick->box); component++)
        plan->brick_memory[plan->brick_memory_count++] =
            (struct brick_memory){.array = field_get_brick_array(field, p, role),
                                  .role = role,
                                  .brick_index = brick->index,
                                  .pointer_index = component_count * brick->index + component,
                                  .is_writable = role == ARRAY_OUTPUT || field->spec.in_place || may_overwrite_input};
    }
}

static uintptr_t get_address(const struct brick_memory *memory, int64_t offset) {
  return memory->pointer + (uintptr_t)offset * memory->array.element_bytes;
}

static int compare_first_addresses(const void *first, const void *second) {
  const struct brick_memory *const a = first, *const b = second;
  const uintptr_t a_address = get_address(a, a->array.begin), b_address = get_address(b, b->array.begin);
  return (a_address > b_address) - (a_address < b_address);
}

static treefft_status check_pair(const struct brick_memory *a, const struct brick_memory *b, bool in_place) {
  if ((!a->is_writable && !b->is_writable) || (in_place && a->pointer_index == b->pointer_index) ||
      array_find_overlap(&a->array, &b->array, (int64_t)(b->pointer - a->pointer)) != OVERLAP_FOUND)
    return TREEFFT_SUCCESS;
  if (a->role == b->role && a->brick_index == b->brick_index)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "the real and imaginary parts of %s brick %" PRId64 " overlap in memory",
                layout_get_role_name(a->role), a->brick_index);
  return FAIL(TREEFFT_INVALID_ARGUMENT, "%s brick %" PRId64 " and %s brick %" PRId64 " overlap in memory%s",
              layout_get_role_name(a->role), a->brick_index, layout_get_role_name(b->role), b->brick_index,
              !in_place && a->role != b->role ? ", but problem.in_place is false" : "");
}

/* After sorting by first address, only the bricks that start within a brick's address range can overlap it. */
static treefft_status check_brick_overlaps(struct brick_memory *bricks, size_t count, bool in_place) {
  qsort(bricks, count, sizeof *bricks, compare_first_addresses);
  for (const struct brick_memory *a = bricks, *const end = bricks + count; a < end; a++)
    for (const struct brick_memory *b = a + 1; b < end && get_address(b, b->array.begin) < get_address(a, a->array.end);
         b++)
      TRY(check_pair(a, b, in_place));
  return TREEFFT_SUCCESS;
}

/* Validates the brick's entry of `pointers`, and stores it in `memory`. */
static treefft_status bind_pointer(struct brick_memory *memory, void *const *pointers, bool in_place) {
  const char *const list_name = layout_get_role_name(in_place ? ARRAY_INPUT : memory->role);
  const int64_t index = memory->pointer_index;
  if (!pointers)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "%ss is NULL", list_name);
  if (!pointers[index])
    return FAIL(TREEFFT_INVALID_ARGUMENT, "%ss[%" PRId64 "] is NULL", list_name, index);
  memory->pointer = (uintptr_t)pointers[index];
  if (memory->pointer % memory->array.scalar_bytes)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "%ss[%" PRId64 "] is %p, which is not aligned to %zu bytes", list_name, index,
                pointers[index], memory->array.scalar_bytes);
  return TREEFFT_SUCCESS;
}

static treefft_status prepare_execution(treefft_distributed_plan *plan, void *const *const pointers[2], void *stream) {
  const bool in_place = plan->core.field.spec.in_place;
  if (plan->constraints)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "the plan is an operator's; treefft_distributed_operator_execute() runs it");
  for (size_t i = 0; i < plan->brick_memory_count; i++) {
    plan->sorted_memory[i] = plan->brick_memory[i];
    TRY(bind_pointer(&plan->sorted_memory[i], pointers[plan->brick_memory[i].role], in_place));
  }
  TRY(check_brick_overlaps(plan->sorted_memory, plan->brick_memory_count, in_place));
  return stream ? treefft_synchronize(stream) : TREEFFT_SUCCESS;
}

treefft_status treefft_distributed_execute(treefft_distributed_plan *plan, void *const *inputs, void *const *outputs,
                                           void *stream) {
  USE_DEFAULT_FLOAT_ENVIRONMENT();
  TRY(CHECK_NOT_NULL(plan));
  const struct executor *const executor = &plan->core.executor;
  void *const *const pointers[2] = {inputs, plan->core.field.spec.in_place ? inputs : outputs};
  pthread_mutex_lock(&plan->execution_lock);
  treefft_status status =
      communicator_reduce_status(&executor->communicator, prepare_execution(plan, pointers, stream));
  if (status == TREEFFT_SUCCESS)
    status = executor_run(executor, pointers);
  pthread_mutex_unlock(&plan->execution_lock);
  return status;
}
