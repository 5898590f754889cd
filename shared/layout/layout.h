/* The memory layout of a problem: resolves its defaults, and describes each of its arrays by extents and strides. */
#pragma once

#include "treefft/treefft.h"

/* The exclusive upper bound on an array's element count, strides and offset, and on the bytes that it spans. */
constexpr int64_t LAYOUT_LIMIT = INT64_C(1) << 48;

enum array_role { ARRAY_INPUT, ARRAY_OUTPUT, ARRAY_FILTER };

/* The elements that are stored in memory. Strides and offsets are in elements. Axis 0 is the batch, and axis i + 1 is
 * the problem's axis i. */
struct strided_array {
  int rank; /* the problem's rank + 1 */
  int64_t extents[TREEFFT_MAX_RANK + 1], strides[TREEFFT_MAX_RANK + 1];
  int64_t offset;
  int64_t count;      /* the product of the extents */
  int64_t begin, end; /* begin <= any element's offset from the pointer < end */
  bool real, planar;
  size_t scalar_bytes;
  size_t element_bytes; /* equals scalar_bytes if the array is real or planar */
};

/* Validates the problem and puts it in canonical form. A second call changes nothing.
 * - `axes`, `batch`, `scale` and each layout's shape, strides and batch stride become explicit.
 * - `centred` is folded into `start`, and `linear` into the shapes and `start`. Both are reset.
 * - `norm` is folded into `scale` and reset. The exception is TREEFFT_NORM_ORTHO with TREEFFT_R2R, which also weights
 *   the boundary elements: see layout_get_scale(). A convolution's own factor 1 / n is never folded.
 * - `source` and `linked` set `callback`.
 * - `explicit_strides` stays set only if a stride would otherwise be read as a default.
 * - `explicit_batch` stays set only in an empty problem, whose `batch` becomes 0 and whose empty axes become 1. */
treefft_status layout_resolve(treefft_problem *problem);
/* The part of layout_resolve() that checks that the members are in range and compatible with each other. The rank must
 * be in range, and `axes` explicit. */
treefft_status check_problem_members(const treefft_problem *problem);
/* Fails unless 0 <= value <= max_value. `name` is for the error message. */
treefft_status check_member_range(const char *name, int value, int max_value);
/* Returns the smallest fast length >= min_length, or zero if there is none below 2^48. All except 1 are even. */
uint64_t find_fast_length(uint64_t min_length);

/* The functions below take a resolved problem. */

/* Only a convolution has an ARRAY_FILTER. A shared filter has extent 1 and stride 0 on the batch and looped axes. */
struct strided_array layout_get_array(const treefft_problem *problem, enum array_role role);
/* The factor on every output element: `scale`, divided by sqrt(logical size) if `norm` is still TREEFFT_NORM_ORTHO. */
double layout_get_scale(const treefft_problem *problem);
/* The product of the transformed axes' lengths, where a cosine or sine axis counts as the equivalent DFT. */
double layout_get_logical_size(const treefft_problem *problem);
/* Whether an axis has a DFT that is not the real one. */
bool layout_is_complex_axis(const treefft_problem *problem, int axis);
/* The positions that an array holds of an axis. It is TREEFFT_LEADING wherever that means the same. */
treefft_range layout_get_range(const treefft_problem *problem, enum array_role role, int axis);
/* The last transformed axis, which a real transform halves. */
int layout_get_last_axis(const treefft_problem *problem);
/* An array's extent on an axis without zero padding or cropping: n, or n / 2 + 1. */
int64_t layout_get_full_extent(const treefft_problem *problem, enum array_role role, int axis);
/* The full extent of the output, which is the modulus of `start`. */
int64_t layout_get_result_extent(const treefft_problem *problem, int axis);

static inline bool layout_is_transformed(const treefft_problem *problem, int axis) { return problem->axes >> axis & 1; }

/* An empty problem has no elements, and must not reach the planner. */
static inline bool layout_is_empty(const treefft_problem *problem) { return !problem->batch; }

static inline bool layout_is_convolution(treefft_kind kind) {
  return kind == TREEFFT_CONVOLVE || kind == TREEFFT_CONVOLVE_REAL;
}

/* Whether the array is broadcast over the batch and the looped axes. */
static inline bool layout_is_shared(const treefft_problem *problem, enum array_role role) {
  return role == ARRAY_FILTER && !problem->filter_per_item;
}

/* Whether the callback becomes part of the kernels, so that an execution supplies no function pointer. */
static inline bool layout_has_compiled_callback(const treefft_layout *layout) {
  return layout->source || layout->linked;
}

static inline bool layout_has_function_callback(const treefft_problem *problem) {
  return (problem->input.callback && !layout_has_compiled_callback(&problem->input)) ||
         (problem->output.callback && !layout_has_compiled_callback(&problem->output));
}

static inline bool layout_has_linked_callback(const treefft_problem *problem) {
  return problem->input.linked || problem->output.linked;
}

static inline bool layout_has_expression(const treefft_problem *problem) {
  return problem->input.expression || problem->output.expression;
}

static inline treefft_range simplify_range(treefft_range range, int64_t count, int64_t extent) {
  return count == 1 || (count == extent && range == TREEFFT_LOW_MODES) ? TREEFFT_LEADING : range;
}

/* The window has the precision of the arithmetic, not that of the stored data. */
static inline treefft_precision layout_get_window_precision(const treefft_problem *problem) {
  return problem->precision == TREEFFT_DOUBLE ? TREEFFT_DOUBLE : TREEFFT_SINGLE;
}

static inline const treefft_layout *layout_get(const treefft_problem *problem, enum array_role role) {
  if (role == ARRAY_FILTER)
    return &problem->filter;
  return role == ARRAY_INPUT ? &problem->input : &problem->output;
}

const char *layout_get_role_name(enum array_role role);
/* Whether the kind reads or writes reals. Unlike strided_array.real, it ignores `power` and `filter_form`. */
bool layout_is_real(treefft_kind kind, enum array_role role);
size_t layout_get_scalar_bytes(treefft_precision precision);
/* Saturates at 16 * LAYOUT_LIMIT, so that a sum over the axes, converted to bytes, cannot overflow. */
int64_t multiply_saturating(int64_t a, int64_t b);
/* Derives `count`, `begin` and `end` from the extents, the strides and the offset. */
void array_compute_span(struct strided_array *array);

/* Overlap tests, in overlap.c. They are NP-complete, so the search has a step limit. It can be reached only if three
 * or more long axes interleave with unrelated strides. */
enum overlap { OVERLAP_NONE, OVERLAP_FOUND, OVERLAP_UNDECIDED };

/* Whether two elements of the array have the same address. */
enum overlap array_find_self_overlap(const struct strided_array *array);
/* Whether the arrays share a byte, if the pointer of `second` is `distance_bytes` above that of `first`. Its step limit
 * is low, as every execution on interleaved arrays calls it. */
enum overlap array_find_overlap(const struct strided_array *first, const struct strided_array *second,
                                int64_t distance_bytes);
