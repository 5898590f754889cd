/* Generates the test cases for plain Fourier transforms. */
#include "clients/accuracy/groups.h"

#include <sys/param.h>

#include "clients/common/array_layout.h"
#include "shared/support/integer_math.h"
#include "shared/token/token.h"

enum {
  KIND_COUNT = 4,
  PRECISION_COUNT = 3,
  COMBINATION_COUNT = KIND_COUNT * PRECISION_COUNT * 2 * 2 * 2 * (LAYOUT_FEATURE_COUNT + 1)
};
enum { SWEEP_KINDS = 3, SWEEP_BATCH = 2, LARGE_CASE_COUNT = 16 };

struct rng make_case_rng(const struct case_selection *selection, enum rng_stream stream, int64_t index) {
  return (struct rng){.seed = random_bits(random_bits((uint64_t)selection->arguments->seed, stream), (uint64_t)index)};
}

int take_digit(int64_t *number, int radix) {
  const int digit = (int)(*number % radix);
  *number /= radix;
  return digit;
}

static bool planar_is_legal(const treefft_problem *problem) {
  const bool input = problem->input.planar;
  const bool output = problem->output.planar;
  return !(input && layout_is_real(problem->kind, ARRAY_INPUT)) &&
         !(output && (problem->power || layout_is_real(problem->kind, ARRAY_OUTPUT))) &&
         !(problem->in_place && input != output);
}

/* Most problems are small, so that many fit in a minute; a few are long enough to need several passes. */
int64_t draw_elements(struct rng *rng, const struct case_selection *selection) {
  const int64_t max_elements = selection->max_elements;
  if (selection->min_elements)
    return rng_draw_log_uniform(rng, selection->min_elements, max_elements);
  if (rng_draw_bool(rng, 0.05))
    return rng_draw_log_uniform(rng, max_elements / 16, max_elements);
  return rng_draw_log_uniform(rng, 16, MAX(max_elements / 32, MIN(max_elements, 1024)));
}

static bool make_given_case(const struct case_selection *selection, int64_t, struct test_case *test) {
  test->stated = selection->arguments->stated;
  return test_case_resolve(test);
}

struct test_group get_given_group(void) { return (struct test_group){"given", 1, make_given_case, 1, true}; }

static bool make_combination_case(const struct case_selection *selection, int64_t index, struct test_case *test) {
  struct rng rng = make_case_rng(selection, STREAM_COMBINATIONS, index);
  treefft_problem *problem = &test->stated;
  problem->kind = (treefft_kind)take_digit(&index, KIND_COUNT);
  problem->precision = (treefft_precision)take_digit(&index, PRECISION_COUNT);
  problem->in_place = take_digit(&index, 2);
  problem->input.planar = take_digit(&index, 2);
  problem->output.planar = take_digit(&index, 2);
  const int layout = take_digit(&index, LAYOUT_FEATURE_COUNT + 1);
  const unsigned feature = 1U << layout >> 1;
  problem->rank = 1 + (int)((index + layout + problem->kind + problem->precision) % 3);
  const int selected_precision = selection->arguments->precision;
  if (!planar_is_legal(problem) || (problem->in_place && !output_supports_feature(problem, feature)) ||
      (selected_precision >= 0 && selected_precision != (int)problem->precision) ||
      !rng_draw_bool(&rng, selection->probability))
    return false;
  /* The batch is at least 2, so that the batch strides matter. */
  const int64_t batch = 2 + rng_draw_below(&rng, 2);
  draw_shape(&rng, maximum(draw_elements(&rng, selection) / batch, 1), problem);
  problem->batch *= (size_t)batch;
  return !draw_layouts(&rng, feature, feature, problem) && test_case_resolve(test);
}

struct test_group get_combination_group(bool every_rank) {
  return (struct test_group){"combinations", every_rank ? 3 * COMBINATION_COUNT : COMBINATION_COUNT,
                             make_combination_case, 1, false};
}

static int get_sweep_precision_count(const struct case_selection *selection) {
  return selection->arguments->precision < 0 ? 2 : 1;
}

int64_t get_length_sweep_count(const struct case_selection *selection) {
  return (selection->last_length - selection->first_length + 1) * get_sweep_precision_count(selection);
}

bool get_length_sweep_case(const struct case_selection *selection, int64_t index, struct rng *rng,
                           treefft_problem *problem) {
  const int precision =
      (int)maximum(take_digit(&index, get_sweep_precision_count(selection)), selection->arguments->precision);
  const int64_t length = selection->first_length + index;
  *rng = make_case_rng(selection, STREAM_LENGTHS, length * PRECISION_COUNT + precision);
  *problem = (treefft_problem){
      .precision = (treefft_precision)precision, .rank = 1, .shape = {(size_t)length}, .batch = SWEEP_BATCH};
  return rng_draw_bool(rng, selection->probability);
}

/* Each round trip also runs the opposite direction, so the complex inverse needs no case of its own. */
static bool make_length_case(const struct case_selection *selection, int64_t index, struct test_case *test) {
  static const treefft_kind kinds[SWEEP_KINDS] = {TREEFFT_C2C_FORWARD, TREEFFT_R2C, TREEFFT_C2R};
  const treefft_kind kind = kinds[take_digit(&index, SWEEP_KINDS)];
  struct rng rng;
  if (!get_length_sweep_case(selection, index, &rng, &test->stated))
    return false;
  test->stated.kind = kind;
  test->stated.in_place = rng_draw_below(&rng, 1 << KIND_COUNT) >> kind & 1;
  return test_case_resolve(test);
}

struct test_group get_length_group(const struct case_selection *selection) {
  return (struct test_group){"lengths", get_length_sweep_count(selection) * SWEEP_KINDS, make_length_case, SWEEP_KINDS,
                             false};
}

static unsigned draw_features(struct rng *rng) {
  const double probability = rng_draw_bool(rng, 0.35) ? 0 : 0.3;
  unsigned features = 0;
  for (int feature = 0; feature < LAYOUT_FEATURE_COUNT; feature++)
    features |= (unsigned)rng_draw_bool(rng, probability) << feature;
  return features;
}

static double draw_scale(struct rng *rng, const treefft_problem *problem) {
  const double scales[] = {TOKEN_SCALE, -1.5, 1 / (double)get_point_count(problem)};
  return rng_draw_bool(rng, 0.25) ? scales[rng_draw_below(rng, 3)] : 1;
}

treefft_precision draw_precision(const struct case_selection *selection, struct rng *rng) {
  const int64_t drawn = rng_draw_below(rng, 5) / 2;
  return (treefft_precision)(selection->arguments->precision < 0 ? drawn : selection->arguments->precision);
}

void draw_callbacks(const struct case_selection *selection, int64_t sides, treefft_problem *problem) {
  for (enum array_role role = ARRAY_INPUT; role <= ARRAY_OUTPUT; role++) {
    if (!(sides >> role & 1) || (role == ARRAY_INPUT && problem->sample))
      continue;
    token_get_layout(problem, role)->callback = selection->has_callbacks;
    if (selection->has_sources)
      token_set_source(problem, role);
  }
}

void draw_geometry(const struct case_selection *selection, struct rng *rng, int64_t elements, struct test_case *test) {
  treefft_problem *problem = &test->stated;
  problem->precision = draw_precision(selection, rng);
  problem->rank =
      (int)(rng_draw_bool(rng, 0.8) ? 1 + rng_draw_below(rng, 3) : 4 + rng_draw_below(rng, TREEFFT_MAX_RANK - 3));
  const int64_t all_axes = (1 << problem->rank) - 1;
  problem->axes =
      (uint32_t)(rng_draw_bool(rng, problem->rank > 3 ? 0.8 : 0.3) ? 1 + rng_draw_below(rng, all_axes) : all_axes);
  draw_shape(rng, elements, problem);
  problem->scale = draw_scale(rng, problem);
  problem->in_place = rng_draw_bool(rng, 0.4);
  test->may_overwrite_input = !problem->in_place && rng_draw_bool(rng, 0.25);
}

bool draw_storage(const struct case_selection *selection, struct rng *rng, struct test_case *test) {
  treefft_problem *problem = &test->stated;
  do {
    problem->input.planar = rng_draw_bool(rng, 0.2);
    problem->output.planar = rng_draw_bool(rng, 0.2);
  } while (!planar_is_legal(problem));
  const int64_t callbacks = rng_draw_bool(rng, 0.15) ? 1 + rng_draw_below(rng, 3) : 0;
  if (!problem->input.planar && !problem->output.planar)
    draw_callbacks(selection, callbacks, problem);
  const unsigned input_features = draw_features(rng);
  const unsigned output_features = draw_features(rng);
  return !draw_layouts(rng, input_features, output_features, problem) && test_case_resolve(test);
}

static bool draw_case(const struct case_selection *selection, struct rng *rng, int64_t elements,
                      struct test_case *test) {
  test->stated.kind = (treefft_kind)rng_draw_below(rng, KIND_COUNT);
  draw_geometry(selection, rng, elements, test);
  return draw_storage(selection, rng, test);
}

static bool make_random_case(const struct case_selection *selection, int64_t index, struct test_case *test) {
  struct rng rng = make_case_rng(selection, STREAM_RANDOM, index);
  return draw_case(selection, &rng, draw_elements(&rng, selection), test);
}

struct test_group get_random_group(const struct case_selection *selection) {
  return (struct test_group){"random", selection->random_count, make_random_case, 1, false};
}

static bool make_large_case(const struct case_selection *selection, int64_t index, struct test_case *test) {
  struct rng rng = make_case_rng(selection, STREAM_LARGER, index);
  return draw_case(selection, &rng, rng_draw_log_uniform(&rng, selection->max_elements / 4, selection->max_elements),
                   test);
}

static bool make_stream_case(const struct case_selection *selection, int64_t index, struct test_case *test) {
  test->streams = true;
  return make_large_case(selection, index, test);
}

struct test_group get_stream_group(void) {
  return (struct test_group){"streams", LARGE_CASE_COUNT, make_stream_case, 1, false};
}

static bool make_graph_case(const struct case_selection *selection, int64_t index, struct test_case *test) {
  test->graph = true;
  return make_large_case(selection, index, test);
}

/* The group is exclusive, because an allocation or a synchronisation on another thread would invalidate a capture. */
struct test_group get_graph_group(void) {
  return (struct test_group){"graphs", LARGE_CASE_COUNT, make_graph_case, 1, true};
}
