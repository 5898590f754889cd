/* With each value goes a bound on the L2 norm of the error that the operator's precision can have caused in it. */
#include "clients/accuracy/operators/operator_reference.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "clients/common/reference/extended_array.h"
#include "clients/common/status.h"

/* The rounding error of a transform or of a statement, in units of epsilon. */
constexpr double TRANSFORM_ERROR = 4;
constexpr double STATEMENT_ERROR = 2;

struct grid_value {
  long double complex *data; /* row-major with the batch slowest; null until it is defined */
  double error_bound;
};

struct reference_state {
  const struct random_operator *drawn;
  struct reference_array *arrays;
  double epsilon;
  int rank;
  int64_t extents[MAX_DRAWN_RANK + 1], capacity;
  struct grid_value value[VALUE_COUNT];
  struct extended_array line_buffer;
};

static int64_t count_positions(const struct reference_state *state) {
  int64_t count = 1;
  for (int axis = 0; axis <= state->rank; axis++)
    count *= state->extents[axis];
  return count;
}

static void get_position(const struct reference_state *state, int64_t index, int64_t *position) {
  for (int axis = state->rank - 1; axis >= 0; index /= state->extents[axis--])
    position[axis] = index % state->extents[axis];
  position[state->rank] = index;
}

struct value_norms {
  double euclidean, maximum;
};

static struct value_norms measure_value(const struct reference_state *state, const struct grid_value *value) {
  struct value_norms norms = {};
  for (int64_t p = count_positions(state) - 1; p >= 0; p--) {
    const double re = (double)creall(value->data[p]), im = (double)cimagl(value->data[p]);
    norms.euclidean += re * re + im * im;
    norms.maximum = fmax(norms.maximum, re * re + im * im);
  }
  return (struct value_norms){sqrt(norms.euclidean), sqrt(norms.maximum)};
}

static treefft_status define_value(const struct reference_state *state, struct grid_value *value) {
  if (!value->data)
    value->data = calloc((size_t)state->capacity, sizeof *value->data);
  return value->data ? TREEFFT_SUCCESS : FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory (an operator's reference)");
}

static long double complex read_element(const struct reference_state *state, int array, const int64_t *position,
                                        int component, int fold_segment) {
  const struct drawn_array *const layout = &state->drawn->array[array];
  int64_t offset = 0;
  if (!locate_element(state->drawn, array, position, component, &offset))
    return 0;
  return state->arrays[array].values[offset + fold_segment * layout->fold_stride - layout->begin];
}

/* Returns the number of terms that the element has so far. */
static int32_t add_to_element(const struct reference_state *state, int array, const int64_t *position, int component,
                              long double complex term) {
  int64_t offset = 0;
  if (!locate_element(state->drawn, array, position, component, &offset))
    return 0;
  offset -= state->drawn->array[array].begin;
  state->arrays[array].values[offset] += term;
  return ++state->arrays[array].term_counts[offset];
}

static treefft_status load_input(struct reference_state *state, int array, int component) {
  const treefft_array *const given = &state->drawn->description.arrays[array];
  struct grid_value *const value =
      &state->value[state->drawn->array[array].variable * MAX_VARIABLE_COMPONENTS + component];
  TRY(define_value(state, value));
  int64_t position[MAX_DRAWN_RANK + 1];
  for (int64_t p = count_positions(state) - 1; p >= 0; p--) {
    get_position(state, p, position);
    for (int s = 0; s < MAX(given->fold_count, 1); s++)
      value->data[p] += read_element(state, array, position, component, s) *
                        (given->fold_weights ? read_element(state, state->drawn->weight_array, position, s, 0) : 1);
  }
  value->error_bound = given->fold_count * state->epsilon * sqrt((double)count_positions(state));
  return TREEFFT_SUCCESS;
}

static long double get_norm(long double complex x) { return creall(x) * creall(x) + cimagl(x) * cimagl(x); }

static long double complex evaluate_statement(const struct reference_state *state, const struct statement *statement,
                                              int lookup, int64_t index, const int64_t *position) {
  const treefft_operator *const description = &state->drawn->description;
  const long double complex x = state->value[statement->x].data[index], y = state->value[statement->y].data[index];
  const long double n = (long double)description->shape[statement->axis], j = (long double)position[statement->axis];
  const long double k = description->types[statement->axis] == TREEFFT_AXIS_COMPLEX && 2 * j >= n ? j - n : j;
  switch (statement->kind) {
  case STATEMENT_ADD_SCALED:
    return x + SCALAR_VALUE * y;
  case STATEMENT_TIMES_LOOKUP:
    return x * read_element(state, lookup, position, 0, 0);
  case STATEMENT_PLUS_LOOKUP:
    return x + read_element(state, lookup, position, 0, 0);
  case STATEMENT_DAMP:
    return x / (1 + k * k / (n * n));
  case STATEMENT_MODULATE:
    return x * cosl(j / n + (long double)position[state->rank]);
  case STATEMENT_SELECT:
    return k < 0 ? x : y;
  case STATEMENT_ROTATE:
    return (0.6L + 0.8L * I) * conjl(x);
  case STATEMENT_REAL:
    return creall(x);
  case STATEMENT_PRODUCT:
    return x * y;
  case STATEMENT_NORM:
    return get_norm(x);
  default:
    return get_norm(x) + creall(read_element(state, lookup, position, 0, 0));
  }
}

/* A mode of a halved axis counts twice unless it is its own mirror. */
static int get_hermitian_weight(const struct reference_state *state, const int64_t *position) {
  for (int axis = 0; axis < state->rank; axis++) {
    const int64_t length = (int64_t)state->drawn->description.shape[axis];
    if (state->extents[axis] != length && position[axis] && 2 * position[axis] != length)
      return 2;
  }
  return 1;
}

static treefft_status run_statement(struct reference_state *state, const struct statement *statement, int lookup) {
  if (!state->value[statement->x].data || !state->value[statement->y].data)
    return FAIL(TREEFFT_INTERNAL_ERROR, "a statement reads value %d or %d before it is defined", statement->x,
                statement->y);
  const enum statement_kind kind = statement->kind;
  const struct grid_value x = state->value[statement->x], y = state->value[statement->y];
  const struct value_norms x_norms = measure_value(state, &x);
  const bool reads_y = kind == STATEMENT_ADD_SCALED || kind == STATEMENT_SELECT || kind == STATEMENT_PRODUCT;
  const struct value_norms y_norms = reads_y ? measure_value(state, &y) : x_norms;
  const int64_t count = count_positions(state);
  struct grid_value *const target = &state->value[statement->target];
  if (kind != STATEMENT_SUM)
    TRY(define_value(state, target));
  int64_t position[MAX_DRAWN_RANK + 1];
  for (int64_t p = 0; p < count; p++) {
    get_position(state, p, position);
    const long double complex result = evaluate_statement(state, statement, lookup, p, position);
    if (kind == STATEMENT_SUM)
      add_to_element(state, state->drawn->sum_array, position, statement->target,
                     result * get_hermitian_weight(state, position));
    else
      target->data[p] = result;
  }
  /* The cosine's argument is rounded too, and it grows with the item. */
  const double rounding =
      state->epsilon * (STATEMENT_ERROR + (kind == STATEMENT_MODULATE ? (double)state->extents[state->rank] : 0));
  const double x_error = x.error_bound + rounding * x_norms.euclidean;
  const double y_error = reads_y ? y.error_bound + rounding * y_norms.euclidean : x_error;
  if (kind == STATEMENT_SUM)
    state->arrays[state->drawn->sum_array].tolerance +=
        4 * (x_norms.euclidean + x_error) * x_error + rounding * (double)count;
  else if (kind >= STATEMENT_PRODUCT)
    target->error_bound = (y_norms.maximum + y_error) * x_error + x_norms.maximum * y_error;
  else
    target->error_bound =
        x_error + (reads_y ? y_error : 0) + (kind == STATEMENT_PLUS_LOOKUP ? rounding * sqrt((double)count) : 0);
  return TREEFFT_SUCCESS;
}

/* The lines of one axis: element j of line (outer, inner) is at (outer * extent + j) * inner_count + inner. */
struct line_set {
  int64_t outer_count, inner_count, length, old_extent, new_extent;
  bool is_conjugated;
  const treefft_r2r_type *r2r_type; /* null for a DFT */
};

/* A real inverse completes each line by its Hermitian symmetry. A cosine transform takes each part as a line. */
static treefft_status transform_lines(struct reference_state *state, const struct line_set *lines,
                                      long double complex *data) {
  const struct array_layout shape = {
      .rank = 3,
      .axes = 2,
      .last_axis = 1,
      .extents = {lines->outer_count, 0, lines->inner_count * (lines->r2r_type ? 2 : 1)}};
  TRY(extended_array_reshape(&state->line_buffer, &shape, (int64_t[]){0, lines->length}, TREEFFT_DOUBLE,
                             lines->r2r_type));
  long double complex *const buffer = state->line_buffer.array.data;
  const int64_t inner_count = lines->inner_count;
  for (int64_t i = 0; i < lines->outer_count * lines->length * inner_count; i++) {
    const int64_t j = i / inner_count % lines->length, outer = i / inner_count / lines->length;
    const bool is_mirror = j >= lines->old_extent;
    buffer[i] = data[(outer * lines->old_extent + (is_mirror ? lines->length - j : j)) * inner_count + i % inner_count];
    buffer[i] = is_mirror != lines->is_conjugated ? conjl(buffer[i]) : buffer[i];
  }
  TRY(extended_array_transform(&state->line_buffer, 1));
  for (int64_t i = 0; i < lines->outer_count * lines->new_extent * inner_count; i++) {
    const int64_t line_size = lines->new_extent * inner_count;
    data[i] = buffer[i / line_size * lines->length * inner_count + i % line_size];
    data[i] = lines->is_conjugated ? conjl(data[i]) : data[i];
  }
  return TREEFFT_SUCCESS;
}

static treefft_status transform_axis(struct reference_state *state, int axis, bool is_inverse) {
  static const treefft_r2r_type r2r_types[][8] = {
      {TREEFFT_DCT1, TREEFFT_DCT2, TREEFFT_DCT3, TREEFFT_DCT4, TREEFFT_DST1, TREEFFT_DST2, TREEFFT_DST3, TREEFFT_DST4},
      {TREEFFT_DCT1, TREEFFT_DCT3, TREEFFT_DCT2, TREEFFT_DCT4, TREEFFT_DST1, TREEFFT_DST3, TREEFFT_DST2, TREEFFT_DST4}};
  const treefft_axis_type type = state->drawn->description.types[axis];
  struct line_set lines = {.outer_count = state->extents[state->rank],
                           .inner_count = 1,
                           .length = (int64_t)state->drawn->description.shape[axis],
                           .old_extent = state->extents[axis],
                           .is_conjugated = is_inverse && type < TREEFFT_AXIS_DCT1,
                           .r2r_type =
                               type >= TREEFFT_AXIS_DCT1 ? &r2r_types[is_inverse][type - TREEFFT_AXIS_DCT1] : nullptr};
  lines.new_extent = type == TREEFFT_AXIS_REAL && !is_inverse ? lines.length / 2 + 1 : lines.length;
  for (int other = 0; other < state->rank; other++)
    *(other < axis ? &lines.outer_count : &lines.inner_count) *= other == axis ? 1 : state->extents[other];
  const double gain = sqrt((double)lines.length * (type == TREEFFT_AXIS_COMPLEX ? 1
                                                   : type == TREEFFT_AXIS_REAL  ? 2
                                                                                : 4));
  for (struct grid_value *value = state->value; value < state->value + VALUE_COUNT; value++) {
    if (!value->data)
      continue;
    value->error_bound =
        gain * (value->error_bound + TRANSFORM_ERROR * state->epsilon * measure_value(state, value).euclidean);
    TRY(transform_lines(state, &lines, value->data));
    for (int64_t p = 0; type == TREEFFT_AXIS_REAL && is_inverse && p < state->capacity; p++)
      value->data[p] = creall(value->data[p]);
  }
  state->extents[axis] = lines.new_extent;
  return TREEFFT_SUCCESS;
}

/* The real axis comes first in a forward transform, and last in an inverse one. */
static treefft_status run_transform(struct reference_state *state, const treefft_stage *stage) {
  const bool is_inverse = stage->kind == TREEFFT_INVERSE;
  for (int round = 0; round < 2; round++)
    for (int axis = 0; axis < state->rank; axis++)
      if (stage->axes >> axis & 1 &&
          (state->drawn->description.types[axis] == TREEFFT_AXIS_REAL) == (round == is_inverse))
        TRY(transform_axis(state, axis, is_inverse));
  return TREEFFT_SUCCESS;
}

static treefft_status store_output(const struct reference_state *state, int array, int component) {
  const struct grid_value *const value =
      &state->value[state->drawn->array[array].variable * MAX_VARIABLE_COMPONENTS + component];
  if (!value->data)
    return FAIL(TREEFFT_INTERNAL_ERROR, "output %d has no value", array);
  int64_t position[MAX_DRAWN_RANK + 1];
  int32_t max_term_count = 1;
  for (int64_t p = count_positions(state) - 1; p >= 0; p--) {
    get_position(state, p, position);
    const int32_t term_count = add_to_element(state, array, position, component, value->data[p]);
    max_term_count = MAX(max_term_count, term_count);
  }
  state->arrays[array].tolerance +=
      sqrt(max_term_count) *
      (value->error_bound + STATEMENT_ERROR * state->epsilon * measure_value(state, value).euclidean);
  return TREEFFT_SUCCESS;
}

static treefft_status run_stages(struct reference_state *state) {
  const struct random_operator *const drawn = state->drawn;
  const treefft_array *const arrays = drawn->description.arrays;
  for (int a = 0; a < drawn->array_count; a++)
    for (int c = 0; c < MAX(arrays[a].components, 1); c++) {
      if (arrays[a].role == TREEFFT_INPUT)
        TRY(load_input(state, a, c));
      for (int64_t item = 0; arrays[a].role == TREEFFT_SUM && item < state->extents[state->rank]; item++)
        add_to_element(state, a, (int64_t[]){item, item, item, item, item, item}, c, 0);
    }
  for (int s = 0; s < TREEFFT_MAX_STAGES; s++) {
    if (drawn->description.stages[s].kind)
      TRY(run_transform(state, &drawn->description.stages[s]));
    for (int i = 0; i < drawn->stage[s].statement_count; i++)
      TRY(run_statement(state, &drawn->stage[s].statement[i], drawn->stage[s].lookup));
  }
  for (int a = 0; a < drawn->array_count; a++)
    for (int c = 0; arrays[a].role == TREEFFT_OUTPUT && c < MAX(arrays[a].components, 1); c++)
      TRY(store_output(state, a, c));
  return TREEFFT_SUCCESS;
}

treefft_status evaluate_operator(const struct random_operator *drawn, double epsilon, struct reference_array *arrays) {
  const treefft_operator *const description = &drawn->description;
  struct reference_state state = {.drawn = drawn, .arrays = arrays, .epsilon = epsilon, .rank = description->rank};
  state.capacity = state.extents[state.rank] = (int64_t)description->batch;
  for (int axis = 0; axis < state.rank; axis++) {
    const int64_t length = (int64_t)description->shape[axis];
    state.extents[axis] =
        drawn->starts_halved && description->types[axis] == TREEFFT_AXIS_REAL ? length / 2 + 1 : length;
    state.capacity *= length;
  }
  const treefft_status status = run_stages(&state);
  for (int v = 0; v < VALUE_COUNT; v++)
    free(state.value[v].data);
  extended_array_free(&state.line_buffer);
  return status;
}
