/* An array whose elements end at zero is empty, and may have any pointer. */
#include "library/api/operator_arguments.h"

#include "shared/support/error.h"

void operator_constraints_init(struct operator_constraints *constraints, const struct operator_model *model,
                               int64_t work_bytes) {
  constraints->is_double = model->type == IR_F64;
  constraints->array_count = model->array_count;
  constraints->scalar_count = model->scalar_count;
  for (int a = 0; a < model->array_count; a++) {
    const struct grid_array *const array = &model->array[a], *const input = model_find_aliased_input(model, array);
    constraints->array[a] = (struct array_constraint){array->role == TREEFFT_OUTPUT || array->role == TREEFFT_SUM,
                                                      input ? (int)(input - model->array) : -1, array->elements};
  }
  constraints->array[model->array_count] = (struct array_constraint){
      true, -1, {.rank = 1, .extents = {work_bytes}, .strides = {1}, .end = work_bytes, .element_bytes = 1}};
}

static treefft_status check_array_pointer(const struct operator_constraints *constraints, void *const *arrays, int a) {
  const struct array_constraint *const array = &constraints->array[a];
  if (!array->elements.end)
    return TREEFFT_SUCCESS;
  if (!arrays[a])
    return FAIL(TREEFFT_INVALID_ARGUMENT, "arrays[%d] is null", a);
  if ((uintptr_t)arrays[a] % array->elements.element_bytes)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "arrays[%d] is %p, which is not aligned to %zu bytes", a, arrays[a],
                array->elements.element_bytes);
  if (array->aliased_input >= 0 && constraints->array[array->aliased_input].elements.end &&
      arrays[a] != arrays[array->aliased_input])
    return FAIL(TREEFFT_INVALID_ARGUMENT, "the operator is in place, but arrays[%d] is %p and arrays[%d] is %p",
                array->aliased_input, arrays[array->aliased_input], a, arrays[a]);
  return TREEFFT_SUCCESS;
}

static bool do_arrays_conflict(const struct operator_constraints *constraints, int first, int second,
                               int64_t distance) {
  const struct array_constraint *const a = &constraints->array[first], *const b = &constraints->array[second];
  const int64_t a_unit = (int64_t)a->elements.element_bytes, b_unit = (int64_t)b->elements.element_bytes;
  return a->elements.end && b->elements.end && (a->is_written || b->is_written) && a->aliased_input != second &&
         b->aliased_input != first && distance < a->elements.end * a_unit - b->elements.begin * b_unit &&
         distance > a->elements.begin * a_unit - b->elements.end * b_unit &&
         array_find_overlap(&a->elements, &b->elements, distance) == OVERLAP_FOUND;
}

static treefft_status check_array_overlaps(const struct operator_constraints *constraints, void *const *arrays,
                                           void *work) {
  for (int second = 0; second < constraints->array_count + (work != nullptr); second++) {
    void *const pointer = second < constraints->array_count ? arrays[second] : work;
    for (int first = 0; first < second; first++) {
      if (!do_arrays_conflict(constraints, first, second, (int64_t)((uintptr_t)pointer - (uintptr_t)arrays[first])))
        continue;
      if (second == constraints->array_count)
        return FAIL(TREEFFT_INVALID_ARGUMENT, "arrays[%d] (%p) overlaps execution.work (%p)", first, arrays[first],
                    work);
      return FAIL(TREEFFT_INVALID_ARGUMENT,
                  "arrays[%d] (%p) overlaps arrays[%d] (%p), and one is written; only an input and an output of one "
                  "name may, with in_place",
                  first, arrays[first], second, pointer);
    }
  }
  return TREEFFT_SUCCESS;
}

treefft_status bind_operator_arguments(const struct operator_constraints *constraints, void *const *arrays,
                                       const double *scalars, void *work, union ir_argument *sources) {
  if (!arrays || (constraints->scalar_count && !scalars))
    return FAIL(TREEFFT_INVALID_ARGUMENT, "`%s` is null", arrays ? "scalars" : "arrays");
  for (int a = 0; a < constraints->array_count; a++) {
    TRY(check_array_pointer(constraints, arrays, a));
    sources[a].pointer = arrays[a];
  }
  TRY(check_array_overlaps(constraints, arrays, work));
  for (int s = 0; s < constraints->scalar_count; s++)
    sources[SOURCE_SCALAR + s] =
        constraints->is_double ? (union ir_argument){.f64 = scalars[s]} : (union ir_argument){.f32 = (float)scalars[s]};
  return TREEFFT_SUCCESS;
}
