/* Checks the members of an operator's description that need no parsing and no layout arithmetic. */
#include "library/planner/operator/model.h"

#include <stdio.h>
#include <string.h>

#include "generator/expression/parser.h"
#include "shared/support/integer_math.h"

/* `prefix` is the path of the struct that has the member. */
static void require_range(const struct operator_model *model, const char *prefix, const char *member, int value,
                          int max_value) {
  char name[64];
  (void)snprintf(name, sizeof name, "%s%s", prefix, member);
  arena_require(model->arena, check_member_range(name, value, max_value));
}

static void require_zero(const struct operator_model *model, const char *prefix, const uint64_t *reserved,
                         size_t bytes) {
  for (size_t i = 0; i < bytes / sizeof *reserved; i++)
    if (reserved[i])
      REFUSE(model, "%sreserved is not all zero", prefix);
}

static void resolve_axis(struct operator_model *model, int axis) {
  const treefft_axis_type type = model->description->types[axis];
  if ((unsigned)type > TREEFFT_AXIS_DST4)
    REFUSE(model, "types[%d] is %d; it must be between 0 and %d", axis, (int)type, TREEFFT_AXIS_DST4);
  if (model->description->shape[axis] < 1U + (type == TREEFFT_AXIS_DCT1))
    REFUSE(model, "shape[%d] is %zu; it must be at least %d", axis, model->description->shape[axis],
           1 + (type == TREEFFT_AXIS_DCT1));
  if (type == TREEFFT_AXIS_REAL && model->real_axis >= 0)
    REFUSE(model, "types[%d] and types[%d] are both TREEFFT_AXIS_REAL; at most one axis can be", model->real_axis,
           axis);
  model->real_axis = type == TREEFFT_AXIS_REAL ? axis : model->real_axis;
}

/* The limit leaves room for an intermediate of the most components. */
static void resolve_grid(struct operator_model *model) {
  constexpr size_t MAX_POSITIONS = (size_t)1 << 38;
  const treefft_operator *const description = model->description;
  require_zero(model, "", description->reserved, sizeof description->reserved);
  if (description->precision != TREEFFT_SINGLE && description->precision != TREEFFT_DOUBLE)
    REFUSE(model, "precision is %d; an operator needs TREEFFT_SINGLE or TREEFFT_DOUBLE", (int)description->precision);
  if (description->rank < 1 || description->rank > TREEFFT_MAX_RANK)
    REFUSE(model, "rank is %d; it must be between 1 and %d", description->rank, TREEFFT_MAX_RANK);
  model->type = description->precision == TREEFFT_DOUBLE ? IR_F64 : IR_F32;
  model->scalar_bytes = (int64_t)layout_get_scalar_bytes(description->precision);
  model->real_axis = -1;
  size_t position_count = 1;
  for (int axis = 0; axis < GRID_AXES; axis++) {
    size_t length = axis == BATCH_AXIS && description->batch ? description->batch : 1;
    if (axis < description->rank) {
      resolve_axis(model, axis);
      length = description->shape[axis];
    }
    if (__builtin_mul_overflow(position_count, length, &position_count) || position_count > MAX_POSITIONS)
      REFUSE(model, "the grid is too large: shape and batch give more than 2^38 positions");
    model->shape[axis] = (int64_t)length;
  }
}

static void check_array_features(const struct operator_model *model, const treefft_array *array, const char *prefix) {
  const uint32_t valid_axes = ((1U << model->description->rank) - 1) | TREEFFT_BATCH_AXIS;
  if (array->absent_axes & ~valid_axes)
    REFUSE(model, "%sabsent_axes is 0x%x; with rank %d, it can have only the bits 0x%x", prefix, array->absent_axes,
           model->description->rank, valid_axes);
  if (array->overlap_add && array->role != TREEFFT_OUTPUT)
    REFUSE(model, "%soverlap_add is set, but the array is not an output", prefix);
  if (array->fold_count && array->role != TREEFFT_INPUT)
    REFUSE(model, "%sfold_count is %d, but the array is not an input", prefix, array->fold_count);
  if (!array->fold_count && (array->fold_stride || array->fold_weights))
    REFUSE(model, "%s%s is set, but fold_count is 0", prefix, array->fold_stride ? "fold_stride" : "fold_weights");
  if (!array->indices != !array->index_count)
    REFUSE(model, "%sindices is %s, but index_count is %zu", prefix, array->indices ? "set" : "null",
           array->index_count);
}

static void declare_array(struct operator_model *model, int index) {
  const treefft_array *const array = &model->description->arrays[index];
  char prefix[32];
  (void)snprintf(prefix, sizeof prefix, "arrays[%d].", index);
  require_zero(model, prefix, array->reserved, sizeof array->reserved);
  const size_t name_length = get_identifier_length(array->name);
  if (!name_length || array->name[name_length] || name_length > MAX_NAME_BYTES)
    REFUSE(model, "%sname is \"%.100s\"; it must be an identifier of at most %zu characters", prefix, array->name,
           MAX_NAME_BYTES);
  require_range(model, prefix, "role", (int)array->role, TREEFFT_SUM);
  require_range(model, prefix, "range", (int)array->range, TREEFFT_CENTRED_MODES);
  require_range(model, prefix, "components", array->components, TREEFFT_MAX_COMPONENTS);
  require_range(model, prefix, "fold_count", array->fold_count, TREEFFT_MAX_COMPONENTS);
  check_array_features(model, array, prefix);
  for (const struct grid_array *other = model->array; other < model->array + index; other++)
    if (strcmp(other->name, array->name) == 0 && other->role + array->role != TREEFFT_INPUT + TREEFFT_OUTPUT)
      REFUSE(model, "%sname is `%s`, like that of arrays[%d]; only an input and an output can share a name", prefix,
             array->name, (int)(other - model->array));
  model->array[index] = (struct grid_array){.name = array->name,
                                            .role = array->role,
                                            .is_real = array->real || array->role == TREEFFT_SUM,
                                            .component_count = (int)maximum(array->components, 1),
                                            .data.source = index};
  model->sum_count += array->role == TREEFFT_SUM ? model->array[index].component_count : 0;
  if (model->sum_count > TREEFFT_MAX_COMPONENTS)
    REFUSE(model, "the sums have more than %d components in all", TREEFFT_MAX_COMPONENTS);
}

static void declare_scalars(struct operator_model *model) {
  const char *const names = model->description->scalars;
  for (const char *cursor = names; cursor && *cursor; model->scalar_count++) {
    cursor += strspn(cursor, " ");
    const size_t length = get_identifier_length(cursor);
    const char *const end = cursor + length + strspn(cursor + length, " ");
    if (!length || length > MAX_NAME_BYTES || (*end && *end != ','))
      REFUSE(model, "scalars is \"%.200s\"; it must be identifiers of at most %zu characters, separated by commas",
             names, MAX_NAME_BYTES);
    if (model->scalar_count == TREEFFT_MAX_SCALARS)
      REFUSE(model, "scalars has more than %d names", TREEFFT_MAX_SCALARS);
    memcpy(model->scalar_name[model->scalar_count], cursor, length);
    model->scalar[model->scalar_count].source = SOURCE_SCALAR + model->scalar_count;
    cursor = end + (*end == ',');
  }
}

static void check_stage(const struct operator_model *model, int index) {
  const treefft_stage *const stage = &model->description->stages[index];
  char prefix[32];
  (void)snprintf(prefix, sizeof prefix, "stages[%d].", index);
  require_zero(model, prefix, stage->reserved, sizeof stage->reserved);
  require_range(model, prefix, "kind", (int)stage->kind, TREEFFT_INVERSE);
  if (stage->kind == TREEFFT_POINTWISE ? stage->axes != 0 : stage->code != nullptr)
    REFUSE(model, "%s%s is set, but the stage is %s", prefix, stage->kind ? "code" : "axes",
           stage->kind ? "a transform" : "pointwise");
  if (index && (stage->kind || stage->code) && !stage[-1].kind && !stage[-1].code)
    REFUSE(model, "stages[%d] is set, but stages[%d] ends the list", index, index - 1);
}

const struct operator_model *model_create(struct arena *arena, const treefft_operator *description) {
  struct operator_model *const model = ARENA_NEW(arena, struct operator_model, 1);
  model->arena = arena;
  model->description = description;
  resolve_grid(model);
  bool has_result = false;
  for (; model->array_count < TREEFFT_MAX_ARRAYS && description->arrays[model->array_count].name;
       model->array_count++) {
    declare_array(model, model->array_count);
    const treefft_array_role role = model->array[model->array_count].role;
    has_result = has_result || role == TREEFFT_OUTPUT || role == TREEFFT_SUM;
  }
  if (!has_result)
    REFUSE(model, "arrays has no output and no sum");
  declare_scalars(model);
  for (int s = 0; s < TREEFFT_MAX_STAGES; s++)
    check_stage(model, s);
  model_parse_stages(model);
  model_resolve_arrays(model);
  return model;
}

const struct grid_array *model_find_output(const struct operator_model *model, int value, int *component) {
  *component = value;
  for (const struct grid_array *array = model->array; array < model->array + model->array_count; array++) {
    if (array->role == TREEFFT_OUTPUT && *component < array->component_count)
      return array;
    *component -= array->role == TREEFFT_OUTPUT ? array->component_count : 0;
  }
  return nullptr;
}

uint32_t model_get_summed_axes(const struct operator_model *model) {
  uint32_t axes = UINT32_MAX;
  for (const struct grid_array *array = model->array; array < model->array + model->array_count; array++)
    axes &= array->role == TREEFFT_OUTPUT ? array->absent_axes : UINT32_MAX;
  return axes;
}

const struct grid_array *model_find_aliased_input(const struct operator_model *model, const struct grid_array *output) {
  if (!model->description->in_place || output->role != TREEFFT_OUTPUT)
    return nullptr;
  for (const struct grid_array *array = model->array; array < model->array + model->array_count; array++)
    if (array->role == TREEFFT_INPUT && strcmp(array->name, output->name) == 0)
      return array;
  return nullptr;
}
