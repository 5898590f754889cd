/* Generates random kinds and steps. Shapes and layouts come from the generators of the plain groups. */
#include "clients/accuracy/step_groups.h"

#include <sys/param.h>

#include "shared/support/integer_math.h"
#include "shared/token/token.h"

enum problem_feature {
  STEP_NONE,
  STEP_LINEAR,
  STEP_CORRELATE,
  STEP_SPECTRUM,
  STEP_PER_ITEM,
  STEP_SHORT_FILTER,
  STEP_PADDING,
  STEP_START,
  STEP_CROP,
  STEP_CENTRED,
  STEP_POWER,
  STEP_WINDOW,
  STEP_SAMPLE,
  STEP_NORM,
  STEP_BFLOAT16,
  STEP_CALLBACKS,
  STEP_COUNT
};
enum { KIND_COUNT = TREEFFT_CONVOLVE_REAL + 1, R2R_TYPE_COUNT = TREEFFT_DST4 + 1 };

static void draw_taps(struct rng *rng, treefft_problem *problem) {
  /* The filter of a linear convolution may be longer than the data. */
  const int64_t extra_taps = problem->linear && rng_draw_bool(rng, 0.15) ? 2 : 0;
  for (int axis = 0; axis < problem->rank; axis++)
    if (layout_is_transformed(problem, axis))
      problem->filter.shape[axis] = (size_t)rng_draw_log_uniform(rng, 1, (int64_t)problem->shape[axis] + extra_taps);
}

/* Sets the input shape, the output shape or the start on at least one axis, within the default extents. */
static void draw_by_axis(struct rng *rng, enum problem_feature feature, treefft_problem *problem) {
  treefft_problem resolved = *problem;
  if (layout_resolve(&resolved))
    return;
  const size_t *bounds = feature == STEP_PADDING ? resolved.input.shape : resolved.output.shape;
  size_t *sizes = feature == STEP_PADDING ? problem->input.shape
                  : feature == STEP_CROP  ? problem->output.shape
                                          : problem->start;
  const int required_axis = (int)rng_draw_below(rng, problem->rank);
  for (int axis = 0; axis < problem->rank; axis++) {
    if (!layout_is_transformed(problem, axis) || (axis != required_axis && rng_draw_bool(rng, 0.3)))
      continue;
    const int64_t bound = (int64_t)bounds[axis];
    const int64_t index = rng_draw_bool(rng, 0.3) ? (bound - 1) / 2 : rng_draw_below(rng, bound);
    sizes[axis] = (size_t)(index + (feature != STEP_START));
  }
}

static void draw_sample(struct rng *rng, treefft_problem *problem) {
  problem->sample = (treefft_sample)(1 + rng_draw_below(rng, TREEFFT_SAMPLE_UINT16));
  /* Without this scale the result would overflow, and would not be checked. */
  if (problem->precision == TREEFFT_HALF)
    problem->scale = problem->sample <= TREEFFT_SAMPLE_UINT8 ? 0x1p-10 : 0x1p-18;
}

static void draw_step(const struct case_selection *selection, struct rng *rng, enum problem_feature feature,
                      treefft_problem *problem) {
  problem->correlate |= feature == STEP_CORRELATE;
  problem->filter_per_item |= feature == STEP_PER_ITEM;
  problem->linear |= feature == STEP_LINEAR;
  problem->centred |= feature == STEP_CENTRED;
  problem->power |= feature == STEP_POWER;
  problem->window |= feature == STEP_WINDOW;
  if (feature == STEP_LINEAR || feature == STEP_SHORT_FILTER)
    draw_taps(rng, problem);
  else if (feature == STEP_SPECTRUM)
    problem->filter_form = rng_draw_bool(rng, 0.6) ? TREEFFT_FILTER_SPECTRUM : TREEFFT_FILTER_REAL_SPECTRUM;
  else if (feature == STEP_PADDING || feature == STEP_START || feature == STEP_CROP)
    draw_by_axis(rng, feature, problem);
  else if (feature == STEP_SAMPLE)
    draw_sample(rng, problem);
  else if (feature == STEP_NORM)
    problem->norm = (treefft_norm)(1 + rng_draw_below(rng, TREEFFT_NORM_FORWARD));
  else if (feature == STEP_BFLOAT16 && selection->arguments->precision < 0)
    problem->precision = TREEFFT_BFLOAT16;
  else if (feature == STEP_CALLBACKS)
    draw_callbacks(selection, 1 + rng_draw_below(rng, 3), problem);
}

/* Returns false, and leaves the problem unchanged, if the step conflicts with the problem's other fields. */
static bool add_step(const struct case_selection *selection, struct rng *rng, enum problem_feature feature,
                     treefft_problem *problem) {
  treefft_problem changed = *problem;
  draw_step(selection, rng, feature, &changed);
  treefft_problem resolved = changed;
  if (layout_resolve(&resolved))
    return false;
  *problem = changed;
  return true;
}

/* Sets the kind of --kind, or else `kind`. The rank, the axes and the shape must be set. */
static bool set_kind(const struct case_selection *selection, struct rng *rng, treefft_kind kind,
                     treefft_problem *problem) {
  const char *kind_name = selection->arguments->kind;
  problem->kind = kind;
  if (kind_name && token_set_kind(problem, kind_name))
    return false;
  const bool same_type = rng_draw_bool(rng, 0.5);
  int64_t type = rng_draw_below(rng, R2R_TYPE_COUNT);
  for (int axis = 0; problem->kind == TREEFFT_R2R && axis < problem->rank; axis++) {
    if (!layout_is_transformed(problem, axis))
      continue;
    if (!kind_name)
      problem->types[axis] = (treefft_r2r_type)type;
    if (problem->types[axis] == TREEFFT_DCT1)
      problem->shape[axis] = MAX(problem->shape[axis], 2);
    type = same_type ? type : rng_draw_below(rng, R2R_TYPE_COUNT);
  }
  return true;
}

static bool make_step_case(const struct case_selection *selection, int64_t index, struct test_case *test) {
  struct rng rng = make_case_rng(selection, STREAM_STEPS, index);
  treefft_problem *problem = &test->stated;
  const treefft_kind kind = (treefft_kind)take_digit(&index, KIND_COUNT);
  const enum problem_feature feature = (enum problem_feature)take_digit(&index, STEP_COUNT);
  problem->in_place = take_digit(&index, 2);
  problem->precision = draw_precision(selection, &rng);
  problem->rank = 1 + (int)((index + kind + feature + problem->in_place) % 3);
  problem->axes = (1U << problem->rank) - 1;
  const int64_t batch = 2 + rng_draw_below(&rng, 2);
  draw_shape(&rng, maximum(draw_elements(&rng, selection) / batch, 1), problem);
  problem->batch *= (size_t)batch;
  return set_kind(selection, &rng, kind, problem) && problem->kind == kind &&
         add_step(selection, &rng, feature, problem) && rng_draw_bool(&rng, selection->probability) &&
         test_case_resolve(test);
}

struct test_group get_step_group(bool every_rank) {
  return (struct test_group){"steps", KIND_COUNT * STEP_COUNT * 2 * (every_rank ? 3 : 1), make_step_case, 1, false};
}

static bool make_mixed_case(const struct case_selection *selection, int64_t index, struct test_case *test) {
  /* Cosine transforms and convolutions have more code paths, so they are drawn more often. */
  static const treefft_kind kinds[] = {TREEFFT_C2C_FORWARD,   TREEFFT_C2C_INVERSE,  TREEFFT_R2C,
                                       TREEFFT_C2R,           TREEFFT_R2R,          TREEFFT_R2R,
                                       TREEFFT_R2R,           TREEFFT_CONVOLVE,     TREEFFT_CONVOLVE,
                                       TREEFFT_CONVOLVE_REAL, TREEFFT_CONVOLVE_REAL};
  if (!selection->arguments->kind && index % 2 == 0)
    return get_random_group(selection).make(selection, index / 2, test);
  struct rng rng = make_case_rng(selection, STREAM_MIXED, index);
  treefft_problem *problem = &test->stated;
  const treefft_kind kind = kinds[rng_draw_below(&rng, sizeof kinds / sizeof *kinds)];
  draw_geometry(selection, &rng, draw_elements(&rng, selection), test);
  if (!set_kind(selection, &rng, kind, problem))
    return false;
  const double probability = rng_draw_bool(&rng, 0.5) ? 0.1 : 0.3;
  for (enum problem_feature feature = STEP_LINEAR; feature < STEP_CALLBACKS; feature++)
    if (rng_draw_bool(&rng, feature <= STEP_SHORT_FILTER ? 0.35 : probability) &&
        /* Padding would multiply the size by up to 2^rank. */
        (feature != STEP_LINEAR || __builtin_popcount(problem->axes) <= 3))
      add_step(selection, &rng, feature, problem);
  return draw_storage(selection, &rng, test);
}

struct test_group get_mixed_group(const struct case_selection *selection) {
  return (struct test_group){"random", selection->random_count, make_mixed_case, 1, false};
}

static bool make_kind_length_case(const struct case_selection *selection, int64_t index, struct test_case *test) {
  treefft_problem *problem = &test->stated;
  struct rng rng;
  if (!get_length_sweep_case(selection, index, &rng, problem) || token_set_kind(problem, selection->arguments->kind))
    return false;
  problem->in_place = rng_draw_bool(&rng, 0.5);
  return test_case_resolve(test);
}

struct test_group get_kind_length_group(const struct case_selection *selection) {
  return (struct test_group){"lengths", get_length_sweep_count(selection), make_kind_length_case, 1, false};
}
