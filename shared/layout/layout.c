/* Describes each array of a resolved problem by its extents, strides and element type. */
#include "shared/layout/layout.h"

#include "shared/support/integer_math.h"

const char *layout_get_role_name(enum array_role role) {
  static const char *const names[] = {"input", "output", "filter"};
  return names[role];
}

bool layout_is_real(treefft_kind kind, enum array_role role) {
  return kind == TREEFFT_R2R || kind == TREEFFT_CONVOLVE_REAL ||
         kind == (role == ARRAY_INPUT ? TREEFFT_R2C : TREEFFT_C2R);
}

size_t layout_get_scalar_bytes(treefft_precision precision) {
  static const size_t bytes[] = {
      [TREEFFT_SINGLE] = 4, [TREEFFT_DOUBLE] = 8, [TREEFFT_HALF] = 2, [TREEFFT_BFLOAT16] = 2};
  return bytes[precision];
}

int layout_get_last_axis(const treefft_problem *problem) { return 31 - __builtin_clz(problem->axes); }

bool layout_is_complex_axis(const treefft_problem *problem, int axis) {
  const bool has_real_axis = layout_is_real(problem->kind, ARRAY_INPUT) || layout_is_real(problem->kind, ARRAY_OUTPUT);
  return layout_is_transformed(problem, axis) && problem->kind != TREEFFT_R2R &&
         !(has_real_axis && axis == layout_get_last_axis(problem));
}

treefft_range layout_get_range(const treefft_problem *problem, enum array_role role, int axis) {
  const treefft_layout *const layout = layout_get(problem, role);
  return layout_is_complex_axis(problem, axis)
             ? simplify_range(layout->range, (int64_t)layout->shape[axis], (int64_t)problem->shape[axis])
             : TREEFFT_LEADING;
}

static bool is_hermitian(const treefft_problem *problem, enum array_role role) {
  if (role == ARRAY_FILTER)
    return problem->kind == TREEFFT_CONVOLVE_REAL && problem->filter_form != TREEFFT_FILTER_DATA;
  return problem->kind == (role == ARRAY_INPUT ? TREEFFT_C2R : TREEFFT_R2C);
}

int64_t layout_get_full_extent(const treefft_problem *problem, enum array_role role, int axis) {
  const int64_t length = (int64_t)problem->shape[axis];
  return is_hermitian(problem, role) && axis == layout_get_last_axis(problem) ? length / 2 + 1 : length;
}

int64_t layout_get_result_extent(const treefft_problem *problem, int axis) {
  return layout_get_full_extent(problem, ARRAY_OUTPUT, axis);
}

static bool has_real_elements(const treefft_problem *problem, enum array_role role) {
  if (role == ARRAY_FILTER && problem->filter_form != TREEFFT_FILTER_DATA)
    return problem->filter_form == TREEFFT_FILTER_REAL_SPECTRUM;
  return layout_is_real(problem->kind, role) || (role == ARRAY_OUTPUT && problem->power);
}

static size_t get_array_scalar_bytes(const treefft_problem *problem, enum array_role role) {
  if (role != ARRAY_INPUT || problem->sample == TREEFFT_SAMPLE_FLOAT)
    return layout_get_scalar_bytes(problem->precision);
  return problem->sample == TREEFFT_SAMPLE_INT8 || problem->sample == TREEFFT_SAMPLE_UINT8 ? 1 : 2;
}

int64_t multiply_saturating(int64_t a, int64_t b) {
  const int64_t bound = 16 * LAYOUT_LIMIT;
  int64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) || product > bound ? bound : product;
}

void array_compute_span(struct strided_array *array) {
  array->count = 1;
  array->begin = array->offset;
  array->end = array->offset + 1;
  for (int axis = 0; axis < array->rank; axis++) {
    const int64_t axis_span = multiply_saturating(array->extents[axis] - 1, magnitude(array->strides[axis]));
    if (array->strides[axis] < 0)
      array->begin -= axis_span;
    else
      array->end += axis_span;
    array->count *= array->extents[axis];
  }
}

struct strided_array layout_get_array(const treefft_problem *problem, enum array_role role) {
  const treefft_layout *layout = layout_get(problem, role);
  const bool is_shared = layout_is_shared(problem, role);
  struct strided_array array = {.rank = problem->rank + 1,
                                .extents = {is_shared ? 1 : (int64_t)problem->batch},
                                .strides = {layout->batch_stride},
                                .offset = layout->offset,
                                .real = has_real_elements(problem, role),
                                .planar = layout->planar,
                                .scalar_bytes = get_array_scalar_bytes(problem, role)};
  array.element_bytes = array.real || array.planar ? array.scalar_bytes : 2 * array.scalar_bytes;
  for (int axis = 0; axis < problem->rank; axis++) {
    const bool is_broadcast = is_shared && !layout_is_transformed(problem, axis);
    array.extents[axis + 1] = is_broadcast ? 1 : (int64_t)layout->shape[axis];
    array.strides[axis + 1] = is_broadcast ? 0 : layout->strides[axis];
  }
  array_compute_span(&array);
  return array;
}
