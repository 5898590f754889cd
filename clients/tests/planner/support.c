/* The helper functions of the planner's tests. */
#include "clients/tests/planner/support.h"

#include <regex.h>
#include <stdio.h>
#include <string.h>

#include "clients/accuracy/guarded_buffers.h"
#include "clients/common/random.h"
#include "clients/common/reference/reference.h"
#include "library/api/plan.h"
#include "shared/support/error.h"
#include "shared/token/token.h"

const char *const profile_names[PROFILE_COUNT] = {"gfx90a", "gfx1100", "sm_90"};

treefft_problem resolve_problem(treefft_problem problem) {
  assert_int_equal(layout_resolve(&problem), TREEFFT_SUCCESS);
  return problem;
}

const char *format_token(const treefft_problem *problem) {
  static char token[TOKEN_BYTES];
  const treefft_problem resolved = resolve_problem(*problem);
  token_format(&resolved, token);
  return token;
}

treefft_problem draw_long_strided_problem(uint64_t seed) {
  static const treefft_kind kinds[] = {TREEFFT_C2C_FORWARD, TREEFFT_R2C,      TREEFFT_C2R,          TREEFFT_C2R,
                                       TREEFFT_R2R,         TREEFFT_CONVOLVE, TREEFFT_CONVOLVE_REAL};
  static const size_t lengths[] = {4096, 6561, 8191, 8192, 10000, 12289, 15625, 16384, 20480, 24576, 32768, 65536};
  treefft_problem problem = {.kind = kinds[random_bits(seed, 0) % COUNT(kinds)],
                             .precision = random_bits(seed, 1) % 3,
                             .rank = random_bits(seed, 2) % 4 ? 1 : 2,
                             .shape = {2 + random_bits(seed, 3) % 3},
                             .batch = 1 + random_bits(seed, 4) % 2 * 999};
  const size_t length = problem.shape[problem.rank - 1] = lengths[random_bits(seed, 5) % COUNT(lengths)];
  for (int a = 0; a < problem.rank && problem.kind == TREEFFT_R2R; a++)
    problem.types[a] = random_bits(seed, 6) % 8;
  const int64_t strides[] = {1 + (int64_t)(random_bits(seed, 7) % 3), 2 + (int64_t)(random_bits(seed, 8) % 2)};
  for (int a = 0; a < problem.rank; a++) {
    problem.input.strides[a] = strides[0] * (a == problem.rank - 1 ? 1 : (int64_t)length);
    problem.output.strides[a] = strides[1] * (a == problem.rank - 1 ? 1 : (int64_t)length);
  }
  return problem;
}

treefft_plan *create_plan(const treefft_problem *problem, const char *scheme, const char *profile) {
  treefft_plan *plan = nullptr;
  if (treefft_plan_create(&plan, problem, &(treefft_options){.scheme = scheme, .profile = profile, .checked = true}))
    fail_msg("%s\n%s", treefft_last_error(), format_token(problem));
  return plan;
}

struct device copy_checked_device(const char *profile) {
  const struct device *device = nullptr;
  assert_int_equal(cpu_device(profile, true, &device), TREEFFT_SUCCESS);
  return *device;
}

treefft_plan *create_plan_on_device(const struct device *device, const treefft_problem *problem, const char *scheme) {
  const treefft_problem resolved = resolve_problem(*problem);
  treefft_plan *const plan = create_plan(problem, nullptr, nullptr);
  executable_destroy(plan->executable);
  *plan = (treefft_plan){};
  if (executable_create(&plan->executable, device, &resolved, &(treefft_options){.scheme = scheme}, nullptr))
    fail_msg("%s\n%s", error_get_message(), format_token(problem));
  plan->work_bytes = executable_get_work_bytes(plan->executable);
  plan_set_constraints(plan, &resolved, &(treefft_options){});
  return plan;
}

static bool matches_pattern(const char *text, const char *pattern) {
  regex_t expression;
  assert_int_equal(regcomp(&expression, pattern, REG_EXTENDED | REG_NEWLINE | REG_NOSUB), 0);
  const bool is_found = regexec(&expression, text, 0, nullptr, 0) == 0;
  regfree(&expression);
  return is_found;
}

bool plan_text_matches(const treefft_plan *plan, const char *pattern) {
  return matches_pattern(treefft_plan_text(plan), pattern);
}

void assert_plan_text_matches(const treefft_plan *plan, const char *pattern) {
  if (!plan_text_matches(plan, pattern))
    fail_msg("nothing matches \"%s\" in\n%s", pattern, treefft_plan_text(plan));
}

void assert_leaves(const treefft_plan *plan, const char *pattern) {
  static const char prefix[] = "CS_KERNEL_";
  char leaves[1024] = "", anchored[512];
  for (const char *name = treefft_plan_text(plan); (name = strstr(name, prefix));) {
    name += strlen(prefix);
    const size_t used = strlen(leaves);
    snprintf(leaves + used, sizeof leaves - used, "%.*s ", (int)strcspn(name, " "), name);
  }
  snprintf(anchored, sizeof anchored, "^(%s)$", pattern);
  if (!matches_pattern(leaves, anchored))
    fail_msg("the leaves are not \"%s\" in\n%s", pattern, treefft_plan_text(plan));
}

static treefft_status run_and_compare(struct guarded_buffers *buffers, struct reference *reference,
                                      const treefft_plan *plan, const treefft_problem *problem) {
  TRY(guarded_buffers_prepare(buffers, problem, plan, false, false));
  guarded_buffers_fill(buffers, SIGNAL_RANDOM, 1);
  TRY(reference_evaluate(reference, problem,
                         &(struct reference_operands){buffers->input, buffers->filter, buffers->window}, 1));
  TRY(guarded_buffers_run(buffers, true));
  return check_accuracy(reference_compare(reference, &buffers->output, 1), get_error_tolerance(problem));
}

void assert_result_correct(const treefft_plan *plan, const treefft_problem *problem) {
  const treefft_problem resolved = resolve_problem(*problem);
  struct guarded_buffers buffers = {};
  struct reference reference = {};
  const treefft_status status = run_and_compare(&buffers, &reference, plan, &resolved);
  guarded_buffers_free(&buffers);
  reference_free(&reference);
  if (status)
    fail_msg("%s\n%s\n%s", error_get_message(), format_token(problem), treefft_plan_text(plan));
}

void assert_example(const struct example *example, const char *profile) {
  char root[128];
  snprintf(root, sizeof root, "^CS_%.*s ", (int)strcspn(example->scheme, ","), example->scheme);
  for (int variant = 2 * example->problem.in_place; variant < 4; variant++) {
    treefft_problem problem = example->problem;
    problem.precision = variant % 2 ? TREEFFT_DOUBLE : problem.precision;
    problem.in_place = variant / 2;
    /* In one array, no kernel can turn rows into columns. */
    if (problem.in_place && !example->problem.in_place && problem.input.strides[0] != problem.output.strides[0])
      continue;
    treefft_plan *const plan = create_plan(&problem, example->scheme, profile);
    assert_plan_text_matches(plan, root);
    assert_leaves(plan, example->leaves);
    if (example->line)
      assert_plan_text_matches(plan, example->line);
    assert_result_correct(plan, &problem);
    treefft_plan_destroy(plan);
  }
}
