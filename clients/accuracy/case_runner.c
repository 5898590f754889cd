/* The checks that run on every problem. Each execution also has the guard checks of guarded_buffers.h. */
#include "clients/accuracy/case_runner.h"

#include <math.h>
#include <string.h>

#include "clients/accuracy/callbacks.h"
#include "clients/accuracy/repro_database.h"
#include "clients/accuracy/signals.h"
#include "clients/common/status.h"

constexpr double max_half = 65504;

static treefft_status make_plan_with(const struct case_runner *runner, treefft_plan **plan,
                                     const treefft_problem *problem, treefft_compilation compilation) {
  treefft_options options = runner->session->arguments->options;
  options.compilation = compilation;
  options.may_overwrite_input = runner->test->may_overwrite_input;
  treefft_problem with_counters = *problem;
  callback_set_sources(&with_counters);
  treefft_plan_destroy(*plan);
  treefft_status status = treefft_plan_create(plan, &with_counters, &options);
  /* A forced scheme need not apply to the inverse transform, or at another scale. */
  if (status == TREEFFT_UNSUPPORTED && options.scheme && problem != &runner->test->stated) {
    options.scheme = nullptr;
    status = treefft_plan_create(plan, &with_counters, &options);
  }
  return add_error_context("planning", wrap_library_error(status));
}

static treefft_status make_plan(const struct case_runner *runner, treefft_plan **plan, const treefft_problem *problem) {
  return make_plan_with(runner, plan, problem, TREEFFT_COMPILE_EAGER);
}

static treefft_status prepare_first_buffers(struct case_runner *runner, bool misaligned) {
  const struct test_case *test = runner->test;
  const struct client_arguments *arguments = runner->session->arguments;
  struct guarded_buffers *buffers = &runner->buffers[0];
  TRY(guarded_buffers_prepare(buffers, &test->problem, runner->plan, test->may_overwrite_input, misaligned));
  guarded_buffers_fill(buffers, arguments->ramp ? SIGNAL_RAMP : SIGNAL_RANDOM, (uint64_t)arguments->seed);
  if (test->problem.kind == TREEFFT_C2R && !has_steps(&test->problem))
    host_array_make_hermitian(&buffers->input);
  return TREEFFT_SUCCESS;
}

static treefft_status compute_reference(struct case_runner *runner, const struct guarded_buffers *buffers,
                                        const treefft_problem *stated) {
  treefft_problem problem = *stated;
  /* A negative scale models the callbacks' negation. Squaring cancels it, so a power output is negated separately. */
  problem.scale = (problem.scale == 0 ? 1 : problem.scale) * get_callback_sign(buffers->problem);
  TRY(reference_evaluate(&runner->reference, &problem,
                         &(struct reference_operands){buffers->input, buffers->filter, buffers->window}, 1));
  const struct host_array *result = &runner->reference.result;
  if (problem.power && buffers->problem->output.callback)
    FOR_EACH_ELEMENT(cursor, &result->layout) {
      host_array_set(result, cursor.position, -host_array_get(result, cursor.position));
    }
  return TREEFFT_SUCCESS;
}

static bool result_overflows(const treefft_problem *problem, struct accuracy accuracy) {
  return problem->precision == TREEFFT_HALF && accuracy.largest > max_half;
}

/* Compares with the most recent reference result, unless that overflows the output format. */
static treefft_status run_and_check(const struct case_runner *runner, struct guarded_buffers *buffers,
                                    struct accuracy *accuracy) {
  TRY(guarded_buffers_run(buffers, true));
  *accuracy = reference_compare(&runner->reference, &buffers->output, 1);
  return result_overflows(buffers->problem, *accuracy)
             ? TREEFFT_SUCCESS
             : check_accuracy(*accuracy, get_error_tolerance(buffers->problem));
}

static treefft_status check_signal(struct case_runner *runner, struct guarded_buffers *buffers,
                                   const treefft_problem *stated, enum test_signal signal) {
  struct accuracy accuracy;
  guarded_buffers_fill(buffers, signal, (uint64_t)runner->session->arguments->seed);
  TRY(compute_reference(runner, buffers, stated));
  return run_and_check(runner, buffers, &accuracy);
}

static treefft_status check_first_run(struct case_runner *runner, struct accuracy *accuracy) {
  struct guarded_buffers *buffers = &runner->buffers[0];
  TRY(prepare_first_buffers(runner, false));
  TRY(compute_reference(runner, buffers, &runner->test->stated));
  TRY(run_and_check(runner, buffers, accuracy));
  runner->error = result_overflows(buffers->problem, *accuracy) ? 0 : accuracy->error;
  TRY(guarded_buffers_hash(buffers, &buffers->output, &runner->hash));
  if (!runner->session->repro_database)
    return TREEFFT_SUCCESS;
  uint64_t input_hash = 0;
  TRY(guarded_buffers_hash(buffers, &buffers->input, &input_hash));
  return repro_database_check(runner->session, runner->test, input_hash, runner->hash);
}

static treefft_status check_second_run(struct case_runner *runner) {
  TRY(guarded_buffers_run(&runner->buffers[0], false));
  return guarded_buffers_check_hash(&runner->buffers[0], runner->hash);
}

static treefft_status check_round_trip(struct case_runner *runner, struct accuracy forward) {
  const treefft_problem *problem = &runner->test->problem;
  const struct strided_array input = layout_get_array(problem, ARRAY_INPUT);
  const bool overlaps = array_find_self_overlap(&input) != OVERLAP_NONE;
  /* A spectrum whose elements overlap cannot be made Hermitian, so no round trip can reproduce it. */
  if (has_steps(problem) || result_overflows(problem, forward) || (overlaps && problem->kind == TREEFFT_C2R))
    return TREEFFT_SUCCESS;
  treefft_problem inverse = *problem;
  inverse.kind = (treefft_kind)(problem->kind ^ 1U);
  inverse.scale = get_callback_sign(problem) / (problem->scale * (double)get_point_count(problem));
  inverse.input = problem->output;
  inverse.output = overlaps ? (treefft_layout){0} : problem->input;
  inverse.input.callback = inverse.output.callback = false;
  inverse.input.source = inverse.output.source = nullptr;
  TRY(layout_resolve(&inverse));
  TRY(make_plan(runner, &runner->other_plan, &inverse));
  struct guarded_buffers *forward_buffers = &runner->buffers[0];
  struct guarded_buffers *inverse_buffers = &runner->buffers[1];
  TRY(guarded_buffers_prepare(inverse_buffers, &inverse, runner->other_plan, runner->test->may_overwrite_input, false));
  host_array_copy(&inverse_buffers->input, &forward_buffers->output);
  TRY(guarded_buffers_run(inverse_buffers, true));
  /* Each direction may use its whole tolerance, and the rounding error of a half spectrum counts twice. */
  return check_accuracy(host_array_compare(&inverse_buffers->output, &forward_buffers->input, 1),
                        2 * (get_error_tolerance(problem) + forward.rounding));
}

/* Returns the index of the transform that an element belongs to. */
static int64_t get_item_index(const struct array_layout *layout, const struct element_cursor *cursor) {
  int64_t item = 0;
  for (int axis = 0; axis < layout->rank; axis++)
    item = layout->axes >> axis & 1 ? item : item * layout->extents[axis] + cursor->coordinates[axis];
  return item;
}

/* Checks that a NaN in one transform leaves the others unchanged. This overwrites the input in `buffers[0]`. */
static treefft_status check_nan(struct case_runner *runner) {
  struct guarded_buffers *buffers = &runner->buffers[0];
  const struct array_layout *input = &buffers->input.layout;
  const struct array_layout *output = &buffers->output.layout;
  const size_t items = (size_t)(get_element_count(buffers->problem) / get_point_count(buffers->problem));
  if (items == 1 || array_is_integer(input))
    return TREEFFT_SUCCESS;
  struct host_array first;
  TRY(host_array_pack(&first, &runner->first_output, &buffers->output));
  const uint64_t index = random_bits((uint64_t)runner->session->arguments->seed, items) % (uint64_t)input->count;
  host_array_set(&buffers->input, array_get_position(input, (int64_t)index), NAN);
  /* Where the input overlaps itself, the NaN is in several transforms. */
  TRY(buffer_reserve_host(&runner->contains_nan, items));
  bool *contains_nan = memset(runner->contains_nan.data, 0, items);
  FOR_EACH_ELEMENT(cursor, input) {
    if (isnan(host_array_get(&buffers->input, cursor.position)))
      contains_nan[get_item_index(input, &cursor)] = true;
  }
  TRY(guarded_buffers_run(buffers, true));
  FOR_EACH_ELEMENT(cursor, output) {
    const int64_t item = get_item_index(output, &cursor);
    for (int part = 0; part < output->parts && !contains_nan[item]; part++)
      if (host_array_get(&buffers->output, cursor.position + part * output->part_stride) !=
          host_array_get(&first, cursor.index * output->parts + part))
        return FAIL_CHECK("the result of transform %lld changed, although its input has no NaN", (long long)item);
  }
  return TREEFFT_SUCCESS;
}

static treefft_status check_misaligned(struct case_runner *runner) {
  struct accuracy accuracy;
  TRY(prepare_first_buffers(runner, true));
  return run_and_check(runner, &runner->buffers[0], &accuracy);
}

/* Checks inputs whose intermediate values would overflow or underflow in 16 bits although the result does not. */
static treefft_status check_half_range(struct case_runner *runner, double scale) {
  struct test_case test = *runner->test;
  test.stated.scale = scale;
  test.stated.norm = test.problem.norm = TREEFFT_NORM_NONE;
  test.problem.scale = scale;
  const bool reuses_plan = scale == runner->test->problem.scale && runner->test->problem.norm == TREEFFT_NORM_NONE;
  if (!reuses_plan)
    TRY(make_plan(runner, &runner->other_plan, &test.stated));
  struct guarded_buffers *buffers = &runner->buffers[1];
  TRY(guarded_buffers_prepare(buffers, &test.problem, reuses_plan ? runner->plan : runner->other_plan,
                              runner->test->may_overwrite_input, false));
  TRY(add_error_context("constant input", check_signal(runner, buffers, &test.stated, SIGNAL_CONSTANT)));
  TRY(add_error_context("impulse input", check_signal(runner, buffers, &test.stated, SIGNAL_IMPULSE)));
  return add_error_context("tiny input", check_signal(runner, buffers, &test.stated, SIGNAL_TINY));
}

/* Returns TREEFFT_UNSUPPORTED, with no plan, if the interpreter cannot run the problem. */
static treefft_status compare_tiers(struct case_runner *runner) {
  struct guarded_buffers *buffers = &runner->buffers[0];
  TRY(make_plan_with(runner, &runner->plan, &runner->test->stated, TREEFFT_COMPILE_NEVER));
  if (!treefft_plan_is_interpreted(runner->plan)) {
    case_runner_finish(runner);
    return FAIL(TREEFFT_UNSUPPORTED, "the interpreter cannot run this plan");
  }
  TRY(prepare_first_buffers(runner, false));
  TRY(add_error_context("interpreted", guarded_buffers_run(buffers, true)));
  TRY(guarded_buffers_hash(buffers, &buffers->output, &runner->hash));
  TRY(make_plan_with(runner, &runner->other_plan, &runner->test->stated, TREEFFT_COMPILE_EAGER));
  if (treefft_plan_is_interpreted(runner->other_plan))
    return FAIL_ARGUMENT("--tiers needs TREEFFT_COMPILATION to be unset");
  buffers->plan = runner->other_plan;
  TRY(add_error_context("compiled", guarded_buffers_run(buffers, true)));
  return add_error_context("compiled against interpreted", guarded_buffers_check_hash(buffers, runner->hash));
}

treefft_status case_runner_run(struct case_runner *runner, const struct test_case *test) {
  const treefft_problem *problem = &test->problem;
  runner->test = test;
  if (runner->session->compares_tiers)
    return compare_tiers(runner);
  TRY(make_plan(runner, &runner->plan, &test->stated));
  struct accuracy first;
  TRY(check_first_run(runner, &first));
  TRY(add_error_context("second run, without a work buffer", check_second_run(runner)));
  TRY(add_error_context("round trip", check_round_trip(runner, first)));
  if (test->streams)
    TRY(add_error_context("two streams", check_streams(runner)));
  if (test->graph) {
    TRY(add_error_context("graph with a work buffer", check_graph(runner, true)));
    TRY(add_error_context("graph without a work buffer", check_graph(runner, false)));
  }
  TRY(add_error_context("NaN in one transform", check_nan(runner)));
  TRY(add_error_context("pointers offset by one element", check_misaligned(runner)));
  if (problem->kind == TREEFFT_C2R && !has_steps(problem))
    TRY(add_error_context("spectrum that is not Hermitian",
                          check_signal(runner, &runner->buffers[0], &test->stated, SIGNAL_RANDOM)));
  if (problem->precision != TREEFFT_HALF)
    return TREEFFT_SUCCESS;
  TRY(add_error_context("scale 1", check_half_range(runner, 1)));
  return add_error_context("scale 1/N", check_half_range(runner, 1 / (double)get_point_count(problem)));
}

void case_runner_finish(struct case_runner *runner) {
  treefft_plan_destroy(runner->plan);
  treefft_plan_destroy(runner->other_plan);
  runner->plan = runner->other_plan = nullptr;
}

void case_runner_free(struct case_runner *runner) {
  guarded_buffers_free(&runner->buffers[0]);
  guarded_buffers_free(&runner->buffers[1]);
  reference_free(&runner->reference);
  buffer_free(&runner->first_output);
  buffer_free(&runner->contains_nan);
}
