/* Draws an operator's grid, stages and arrays, and follows the types of its values so that it is valid. */
#include "clients/accuracy/operators/random_operator.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "clients/common/status.h"

static const char *const variable_names[VARIABLE_COUNT] = {"a", "b", "c"};

struct operator_generator {
  struct rng *rng;
  struct random_operator *drawn;
  int real_axis; /* or -1 */
  bool is_halved;
  int components[VARIABLE_COUNT];
  bool is_defined[VALUE_COUNT], is_complex[VALUE_COUNT];
  int nonlinear_count; /* few enough that the values cannot overflow */
  int stage_count;
};

static void draw_grid(struct operator_generator *generator, int64_t elements) {
  struct rng *const rng = generator->rng;
  treefft_operator *const description = &generator->drawn->description;
  treefft_problem problem = {.rank = 1 + (int)rng_draw_below(rng, rng_draw_bool(rng, 0.1) ? MAX_DRAWN_RANK : 3)};
  draw_shape(rng, elements, &problem);
  description->rank = problem.rank;
  description->batch = MAX(problem.batch, 1);
  generator->real_axis = rng_draw_bool(rng, 0.6) ? problem.rank - 1 : (int)rng_draw_below(rng, problem.rank);
  generator->real_axis = rng_draw_bool(rng, 0.45) ? generator->real_axis : -1;
  const double cosine_probability = rng_draw_bool(rng, 0.35) ? 0.6 : 0;
  for (int axis = 0; axis < problem.rank; axis++) {
    treefft_axis_type *const type = &description->types[axis];
    if (axis == generator->real_axis)
      *type = TREEFFT_AXIS_REAL;
    else if (rng_draw_bool(rng, cosine_probability))
      *type = (treefft_axis_type)(TREEFFT_AXIS_DCT1 + rng_draw_below(rng, 8));
    else if (axis < problem.rank - 1 && rng_draw_bool(rng, 0.2))
      *type = TREEFFT_AXIS_LOOP;
    description->shape[axis] = MAX(problem.shape[axis], 1U + (*type == TREEFFT_AXIS_DCT1));
  }
}

/* Returns the array's index. It has no layout yet. */
static int add_array(struct operator_generator *generator, treefft_array array) {
  generator->drawn->description.arrays[generator->drawn->array_count] = array;
  return generator->drawn->array_count++;
}

static treefft_status lay_out_array(const struct operator_generator *generator, int index) {
  const treefft_operator *const description = &generator->drawn->description;
  int64_t extents[MAX_DRAWN_RANK + 1];
  for (int axis = 0; axis < description->rank; axis++)
    extents[axis] = generator->is_halved && axis == generator->real_axis ? (int64_t)description->shape[axis] / 2 + 1
                                                                         : (int64_t)description->shape[axis];
  extents[description->rank] = (int64_t)description->batch;
  return draw_array_layout(generator->rng, generator->drawn, index, extents);
}

static int count_values(const struct operator_generator *generator, int variable) {
  return MAX(generator->components[variable], 1);
}

static treefft_status add_input(struct operator_generator *generator, int variable) {
  struct rng *const rng = generator->rng;
  const bool prefers_real = generator->real_axis >= 0 && !generator->is_halved;
  treefft_array input = {.name = variable_names[variable],
                         .real = rng_draw_bool(rng, prefers_real ? 0.85 : 0.35),
                         .components = generator->components[variable]};
  if (!variable && rng_draw_bool(rng, 0.1))
    input.fold_count = 1 + (int)rng_draw_below(rng, 4);
  if (input.fold_count && rng_draw_bool(rng, 0.7)) {
    input.fold_weights = "taps";
    generator->drawn->weight_array = add_array(
        generator,
        (treefft_array){.name = "taps", .role = TREEFFT_LOOKUP, .real = true, .components = input.fold_count});
    TRY(lay_out_array(generator, generator->drawn->weight_array));
  }
  for (int c = 0; c < count_values(generator, variable); c++) {
    generator->is_defined[variable * MAX_VARIABLE_COMPONENTS + c] = true;
    generator->is_complex[variable * MAX_VARIABLE_COMPONENTS + c] = !input.real;
  }
  const int index = add_array(generator, input);
  generator->drawn->array[index].variable = variable;
  return lay_out_array(generator, index);
}

static int draw_defined_value(const struct operator_generator *generator) {
  int value = 0;
  do
    value = (int)rng_draw_below(generator->rng, VALUE_COUNT);
  while (!generator->is_defined[value]);
  return value;
}

static void append_reference(char *code, size_t capacity, const char *name, int component_count, int component) {
  const size_t length = strlen(code);
  if (component_count)
    (void)snprintf(code + length, capacity - length, "%s[%d]", name, component);
  else
    (void)snprintf(code + length, capacity - length, "%s", name);
}

/* In a template, T, X and Y are values, W is the lookup, S the sum, and A the number of the axis. */
static void append_code(const struct operator_generator *generator, struct drawn_stage *stage,
                        const struct statement *statement) {
  static const char *const templates[STATEMENT_KIND_COUNT] = {"T = X + s * Y\n",
                                                              "T = X * W\n",
                                                              "T = X + W\n",
                                                              "T = X / (1 + (kA / nA)^2)\n",
                                                              "T = X * cos(jA / nA + item)\n",
                                                              "T = kA < 0 ? X : Y\n",
                                                              "T = (0.6 + 0.8 * i) * conj(X)\n",
                                                              "T = real(X)\n",
                                                              "T = X * Y\n",
                                                              "T = norm(X)\n",
                                                              "S += norm(X) + real(W)\n"};
  const treefft_array *const arrays = generator->drawn->description.arrays;
  for (const char *letter = templates[statement->kind]; *letter; letter++) {
    const int value = *letter == 'T' ? statement->target : *letter == 'X' ? statement->x : statement->y;
    const int variable = value / MAX_VARIABLE_COMPONENTS;
    const treefft_array *const array = &arrays[*letter == 'S' ? generator->drawn->sum_array : stage->lookup];
    if (strchr("TXY", *letter))
      append_reference(stage->code, sizeof stage->code, variable_names[variable], generator->components[variable],
                       value % MAX_VARIABLE_COMPONENTS);
    else if (strchr("SW", *letter))
      append_reference(stage->code, sizeof stage->code, array->name, array->components, statement->target);
    else
      stage->code[strlen(stage->code)] = (char)(*letter == 'A' ? '0' + statement->axis : *letter);
  }
}

static void add_statement(struct operator_generator *generator, struct drawn_stage *stage, struct statement statement) {
  bool *const is_complex = generator->is_complex;
  const enum statement_kind kind = statement.kind;
  const bool reads_y = kind == STATEMENT_ADD_SCALED || kind == STATEMENT_SELECT || kind == STATEMENT_PRODUCT;
  const bool reads_lookup = kind == STATEMENT_TIMES_LOOKUP || kind == STATEMENT_PLUS_LOOKUP;
  append_code(generator, stage, &statement);
  stage->statement[stage->statement_count++] = statement;
  if (kind == STATEMENT_SUM)
    return;
  is_complex[statement.target] =
      kind != STATEMENT_REAL && kind != STATEMENT_NORM &&
      (kind == STATEMENT_ROTATE || is_complex[statement.x] || (reads_y && is_complex[statement.y]) ||
       (reads_lookup && !generator->drawn->description.arrays[stage->lookup].real));
  generator->is_defined[statement.target] = true;
}

static void draw_statement(struct operator_generator *generator, struct drawn_stage *stage, int target) {
  struct rng *const rng = generator->rng;
  struct statement statement = {.target = target};
  statement.kind =
      (enum statement_kind)rng_draw_below(rng, generator->nonlinear_count < 2 ? STATEMENT_SUM : STATEMENT_PRODUCT);
  statement.x = generator->is_defined[target] && rng_draw_bool(rng, 0.7) ? target : draw_defined_value(generator);
  statement.y = draw_defined_value(generator);
  statement.axis = (int)rng_draw_below(rng, generator->drawn->description.rank);
  generator->nonlinear_count += statement.kind >= STATEMENT_PRODUCT;
  add_statement(generator, stage, statement);
}

/* The stage defines the last variable if it is the first to be asked to. It is left out if it has no statement. */
static treefft_status add_pointwise_stage(struct operator_generator *generator, bool must_be_real, bool must_sum) {
  static const char *const lookup_names[TREEFFT_MAX_STAGES] = {"w0", "w1", "w2", "w3", "w4", "w5", "w6", "w7"};
  constexpr int DEFINED_VALUE = (VARIABLE_COUNT - 1) * MAX_VARIABLE_COMPONENTS;
  struct rng *const rng = generator->rng;
  struct random_operator *const drawn = generator->drawn;
  struct drawn_stage *const stage = &drawn->stage[generator->stage_count];
  const treefft_array lookup = {
      .name = lookup_names[generator->stage_count], .role = TREEFFT_LOOKUP, .real = rng_draw_bool(rng, 0.6)};
  stage->lookup = add_array(generator, lookup);
  for (int64_t count = rng_draw_below(rng, 4); count > 0; count--)
    draw_statement(generator, stage, draw_defined_value(generator));
  const bool defines = !generator->is_defined[DEFINED_VALUE] && rng_draw_bool(rng, 0.25);
  for (int c = 0; defines && c < count_values(generator, VARIABLE_COUNT - 1); c++)
    draw_statement(generator, stage, DEFINED_VALUE + c);
  if (must_sum || (drawn->sum_array >= 0 && rng_draw_bool(rng, 0.5))) {
    const int target = (int)rng_draw_below(rng, drawn->description.arrays[drawn->sum_array].components);
    add_statement(generator, stage, (struct statement){STATEMENT_SUM, target, draw_defined_value(generator), 0, 0});
  }
  for (int value = 0; must_be_real && value < VALUE_COUNT; value++)
    if (generator->is_complex[value])
      add_statement(generator, stage, (struct statement){STATEMENT_REAL, value, value, 0, 0});
  if (!stage->statement_count) {
    drawn->description.arrays[--drawn->array_count] = (treefft_array){};
    return TREEFFT_SUCCESS;
  }
  drawn->description.stages[generator->stage_count++].code = stage->code;
  return lay_out_array(generator, stage->lookup);
}

/* `previous` is the transform before it, or zeroed. */
static treefft_stage draw_transform(const struct operator_generator *generator, treefft_stage previous,
                                    bool *is_halved) {
  const treefft_operator *const description = &generator->drawn->description;
  const bool is_partial = rng_draw_bool(generator->rng, 0.25);
  const bool is_inverse = rng_draw_bool(generator->rng, !previous.kind                     ? 0.5
                                                        : previous.kind == TREEFFT_FORWARD ? 0.85
                                                                                           : 0.15);
  treefft_stage stage = {.kind = is_inverse ? TREEFFT_INVERSE : TREEFFT_FORWARD};
  for (int axis = 0; axis < description->rank; axis++)
    if (description->types[axis] != TREEFFT_AXIS_LOOP &&
        (!is_partial || rng_draw_bool(generator->rng, 0.5) || (!stage.axes && axis == description->rank - 1)))
      stage.axes |= 1U << axis;
  if (generator->real_axis >= 0 && stage.axes >> generator->real_axis & 1) {
    stage.kind = *is_halved ? TREEFFT_INVERSE : TREEFFT_FORWARD;
    *is_halved = !*is_halved;
  }
  return stage;
}

static treefft_status add_transform(struct operator_generator *generator, treefft_stage stage) {
  treefft_operator *const description = &generator->drawn->description;
  const bool has_real_axis = generator->real_axis >= 0 && stage.axes >> generator->real_axis & 1;
  TRY(add_pointwise_stage(generator, has_real_axis && stage.kind == TREEFFT_FORWARD, false));
  description->stages[generator->stage_count++] = stage;
  generator->is_halved ^= has_real_axis;
  bool has_complex_axis = false;
  for (int axis = 0; axis < description->rank; axis++)
    has_complex_axis |= stage.axes >> axis & 1 && description->types[axis] < TREEFFT_AXIS_LOOP;
  for (int value = 0; value < VALUE_COUNT && has_complex_axis; value++)
    generator->is_complex[value] = generator->is_defined[value] && !(has_real_axis && stage.kind == TREEFFT_INVERSE);
  return TREEFFT_SUCCESS;
}

static treefft_status add_output(struct operator_generator *generator, int variable) {
  treefft_array output = {.name = variable_names[variable],
                          .role = TREEFFT_OUTPUT,
                          .real = rng_draw_bool(generator->rng, 0.9),
                          .components = generator->components[variable]};
  for (int c = 0; c < count_values(generator, variable); c++)
    output.real = output.real && !generator->is_complex[variable * MAX_VARIABLE_COMPONENTS + c];
  const int index = add_array(generator, output);
  generator->drawn->array[index].variable = variable;
  return lay_out_array(generator, index);
}

static treefft_status add_stages_and_outputs(struct operator_generator *generator, const treefft_stage *transforms) {
  struct rng *const rng = generator->rng;
  for (const treefft_stage *transform = transforms; transform->kind; transform++)
    TRY(add_transform(generator, *transform));
  const bool has_only_sums = generator->drawn->sum_array >= 0 && rng_draw_bool(rng, 0.2);
  TRY(add_pointwise_stage(generator, false, has_only_sums));
  if (has_only_sums)
    return TREEFFT_SUCCESS;
  const int first = draw_defined_value(generator) / MAX_VARIABLE_COMPONENTS;
  const int second = draw_defined_value(generator) / MAX_VARIABLE_COMPONENTS;
  TRY(add_output(generator, first));
  return second != first && rng_draw_bool(rng, 0.5) ? add_output(generator, second) : TREEFFT_SUCCESS;
}

treefft_status draw_operator(struct rng *rng, int64_t elements, treefft_precision precision,
                             struct random_operator *drawn) {
  constexpr int MAX_TRANSFORMS = 3;
  struct operator_generator generator = {.rng = rng, .drawn = drawn};
  drawn->description = (treefft_operator){.precision = precision, .in_place = rng_draw_bool(rng, 0.25), .scalars = "s"};
  drawn->sum_array = drawn->weight_array = -1;
  draw_grid(&generator, elements);
  const bool would_start_halved = generator.real_axis >= 0 && rng_draw_bool(rng, 0.45);
  treefft_stage transforms[MAX_TRANSFORMS + 1] = {};
  const int transform_count = (int[]){0, 1, 1, 1, 2, 2, 2, 2, 2, 3}[rng_draw_below(rng, 10)];
  bool is_halved = would_start_halved;
  for (int t = 0; t < transform_count; t++) {
    transforms[t] = draw_transform(&generator, transforms[t ? t - 1 : MAX_TRANSFORMS], &is_halved);
    drawn->starts_halved |= would_start_halved && !is_halved;
  }
  generator.is_halved = drawn->starts_halved;
  for (int v = 0; v < VARIABLE_COUNT; v++)
    generator.components[v] = rng_draw_bool(rng, 0.3) ? 1 + (int)rng_draw_below(rng, MAX_VARIABLE_COMPONENTS) : 0;
  TRY(add_input(&generator, 0));
  if (rng_draw_bool(rng, 0.25))
    TRY(add_input(&generator, 1));
  if (rng_draw_bool(rng, 0.25)) {
    drawn->sum_array = add_array(
        &generator,
        (treefft_array){.name = "total", .role = TREEFFT_SUM, .real = true, .components = (int)rng_draw_below(rng, 4)});
    TRY(lay_out_array(&generator, drawn->sum_array));
  }
  return add_stages_and_outputs(&generator, transforms);
}

void random_operator_free(const struct random_operator *drawn) {
  for (int a = 0; a < drawn->array_count; a++)
    free(drawn->array[a].indices);
}
