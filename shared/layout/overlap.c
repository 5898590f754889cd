/* Overlap tests for strided arrays. Both reduce to a bounded knapsack equation: are there indices with
 * 0 <= index[i] <= max_index[i] and sum(index[i] * stride[i]) = target?
 *
 * The search fixes indices from the largest stride down. The remainder must lie within the span of the smaller strides
 * and be a multiple of their greatest common divisor, so the candidates form an arithmetic progression. Nested axes
 * leave at most two candidates, and with two terms to go the first candidate is a solution. */
#include "shared/layout/layout.h"

#include "shared/support/integer_math.h"

constexpr int PLANNING_STEP_LIMIT = 1 << 18;
constexpr int EXECUTION_STEP_LIMIT = 1 << 7;

struct knapsack_term {
  int64_t stride, max_index;
  int64_t inner_span; /* the largest sum of the terms with smaller strides */
  int64_t divisor;    /* the greatest common divisor of this stride and the smaller ones */
  /* The smaller strides' divisor divides the remainder if index = target / divisor * inverse (mod period). */
  int64_t period, inverse;
};

/* The terms are in ascending order of stride. */
struct knapsack {
  int count;
  struct knapsack_term terms[2 * (TREEFFT_MAX_RANK + 1)];
};

static int64_t reduce_modulo(int64_t value, int64_t modulus) {
  const int64_t remainder = value % modulus;
  return remainder < 0 ? remainder + modulus : remainder;
}

/* Returns the greatest common divisor, and sets `factor` so that factor * a = divisor (mod b). */
static int64_t compute_extended_gcd(int64_t a, int64_t b, int64_t *factor) {
  int64_t next_factor = 0;
  *factor = 1;
  while (b) {
    const int64_t remainder = a % b;
    const int64_t later_factor = *factor - a / b * next_factor;
    a = b;
    b = remainder;
    *factor = next_factor;
    next_factor = later_factor;
  }
  return a;
}

/* Adds a term for each axis that has more than one address. */
static void add_terms(struct knapsack *knapsack, const struct strided_array *array, int64_t stride_unit) {
  for (int axis = 0; axis < array->rank; axis++) {
    const int64_t stride = magnitude(array->strides[axis]) * stride_unit;
    if (array->extents[axis] == 1 || !stride)
      continue;
    struct knapsack_term *slot = &knapsack->terms[knapsack->count++];
    for (; slot > knapsack->terms && slot[-1].stride > stride; slot--)
      slot[0] = slot[-1];
    *slot = (struct knapsack_term){.stride = stride, .max_index = array->extents[axis] - 1};
  }
}

/* Terms (s, m) and (k s, n) with k <= m + 1 produce the same sums as the single term (s, m + k n). */
static void merge_terms(struct knapsack *knapsack) {
  int count = 0;
  for (const struct knapsack_term *term = knapsack->terms; term < knapsack->terms + knapsack->count; term++) {
    struct knapsack_term *const last = count ? &knapsack->terms[count - 1] : nullptr;
    if (last && term->stride <= (last->max_index + 1) * last->stride && term->stride % last->stride == 0)
      last->max_index += term->stride / last->stride * term->max_index;
    else
      knapsack->terms[count++] = *term;
  }
  knapsack->count = count;
}

/* Fills in the members of a term that depend on the terms before it. */
static void prepare_term(struct knapsack *knapsack, int index) {
  struct knapsack_term *const term = &knapsack->terms[index];
  const int64_t inner_divisor = index ? term[-1].divisor : 0;
  term->inner_span = index ? term[-1].inner_span + term[-1].max_index * term[-1].stride : 0;
  term->divisor = compute_extended_gcd(term->stride, inner_divisor, &term->inverse);
  term->period = index ? inner_divisor / term->divisor : 1;
}

/* Solves the equation for `term` and those before it. The target is a multiple of term->divisor. */
static enum overlap solve_knapsack(const struct knapsack_term *term, int64_t target, int *steps_left) {
  if (target < 0)
    return OVERLAP_NONE;
  int64_t index = target > term->inner_span ? divide_up(target - term->inner_span, term->stride) : 0;
  const int64_t last_index = minimum(target / term->stride, term->max_index);
  if (term->period > 1) {
    const int64_t residue = (int64_t)((__int128)(target / term->divisor) * term->inverse % term->period);
    index += reduce_modulo(residue - index, term->period);
  }
  for (; index <= last_index; index += term->period) {
    if (!term->inner_span)
      return OVERLAP_FOUND;
    if (--*steps_left < 0)
      return OVERLAP_UNDECIDED;
    const enum overlap overlap = solve_knapsack(term - 1, target - index * term->stride, steps_left);
    if (overlap != OVERLAP_NONE)
      return overlap;
  }
  return OVERLAP_NONE;
}

/* Two elements collide if their index differences d, not all zero, give sum(d[i] * stride[i]) = 0. Each term in turn
 * has the outermost nonzero difference, which is positive by symmetry. The others are shifted to start at zero. */
enum overlap array_find_self_overlap(const struct strided_array *array) {
  for (int axis = 0; axis < array->rank; axis++)
    if (array->extents[axis] > 1 && !array->strides[axis])
      return OVERLAP_FOUND;
  if (array->count > array->end - array->begin)
    return OVERLAP_FOUND;
  struct knapsack knapsack = {};
  add_terms(&knapsack, array, 1);
  int steps_left = PLANNING_STEP_LIMIT;
  for (int index = 0; index < knapsack.count; index++) {
    struct knapsack_term *const term = &knapsack.terms[index];
    const int64_t max_difference = term->max_index;
    prepare_term(&knapsack, index);
    term->max_index = max_difference - 1;
    const enum overlap overlap = solve_knapsack(term, term->inner_span / 2 - term->stride, &steps_left);
    if (overlap != OVERLAP_NONE)
      return overlap;
    term->max_index = 2 * max_difference;
  }
  return OVERLAP_NONE;
}

/* Bytes of `first` are counted up from its lowest, and bytes of `second` down from its highest. They coincide if the
 * two counts sum to the distance between those extremes. The positions within the two elements take up to `slack` bytes
 * of that sum, and the strides take the rest. */
enum overlap array_find_overlap(const struct strided_array *first, const struct strided_array *second,
                                int64_t distance_bytes) {
  const int64_t first_unit = (int64_t)first->element_bytes, second_unit = (int64_t)second->element_bytes;
  const int64_t total = distance_bytes + second->end * second_unit - 1 - first->begin * first_unit;
  const int64_t slack = first_unit + second_unit - 2;
  struct knapsack knapsack;
  knapsack.count = 0;
  add_terms(&knapsack, first, first_unit);
  add_terms(&knapsack, second, second_unit);
  if (!knapsack.count)
    return total >= 0 && total <= slack ? OVERLAP_FOUND : OVERLAP_NONE;
  merge_terms(&knapsack);
  for (int index = 0; index < knapsack.count; index++)
    prepare_term(&knapsack, index);

  const struct knapsack_term *const outermost = &knapsack.terms[knapsack.count - 1];
  int steps_left = EXECUTION_STEP_LIMIT;
  enum overlap overlap = OVERLAP_NONE;
  for (int64_t target = total - reduce_modulo(total, outermost->divisor);
       target >= total - slack && overlap == OVERLAP_NONE; target -= outermost->divisor)
    overlap = solve_knapsack(outermost, target, &steps_left);
  return overlap;
}
