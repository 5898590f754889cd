/* The stress test's problems and its report. All are planned first, in parallel, because compilation takes longest. */
#include "clients/accuracy/stress.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "clients/accuracy/contention.h"
#include "clients/common/status.h"
#include "shared/support/parallel.h"
#include "shared/token/token.h"

enum { BACKGROUND_LENGTH = 1000 };

/* The batch of each is derived from --stress-elements. */
static const struct stress_problem {
  const char *scheme; /* or null */
  treefft_problem problem;
} default_problems[] = {
    {"PIPELINE", {.rank = 2, .shape = {256, 256}}},                /* the output can hold the intermediate */
    {"PIPELINE", {.rank = 1, .shape = {65536}, .in_place = true}}, /* these two need a ring buffer */
    {"PIPELINE", {.kind = TREEFFT_C2R, .rank = 2, .shape = {360, 500}}},
    {"PIPELINE",
     {.rank = 1,
      .shape = {1 << 20},
      .in_place = true}}, /* its ring buffer is large enough for cache lines to be discarded */
    {nullptr, {.precision = TREEFFT_DOUBLE, .rank = 3, .shape = {64, 64, 64}, .in_place = true}},
    {nullptr, {.rank = 1, .shape = {65521}}}, /* a long convolution has three passes */
    {nullptr, {.kind = TREEFFT_R2C, .rank = 2, .shape = {512, 512}}},
    {nullptr, {.kind = TREEFFT_C2R, .rank = 2, .shape = {1080, 1920}}}, /* an axis is split between the passes */
    {"CLUSTER", {.rank = 1, .shape = {65536}, .in_place = true}},
    {"CLUSTER", {.kind = TREEFFT_R2R, .rank = 2, .shape = {256, 200}}}, /* its exchange is of single reals */
    {"CLUSTER", {.kind = TREEFFT_R2C, .rank = 2, .shape = {300, 330}}}};
enum { DEFAULT_PROBLEM_COUNT = sizeof default_problems / sizeof *default_problems };

struct stress_case {
  const struct client_arguments *arguments;
  const char *scheme;
  struct stress_plan planned;
  treefft_status status;
  char error_message[ERROR_MESSAGE_BYTES];
};

/* Sets the batch so that the data is as large as `elements` single-precision complex values. */
static treefft_problem set_batch_for_size(treefft_problem problem, int64_t elements) {
  const bool real = problem.kind == TREEFFT_R2C || problem.kind == TREEFFT_C2R;
  size_t bytes = layout_get_scalar_bytes(problem.precision) * (real ? 1 : 2);
  for (int axis = 0; axis < problem.rank; axis++)
    bytes *= problem.shape[axis];
  problem.batch = MAX((size_t)elements * 2 * sizeof(float) / bytes, 1);
  return problem;
}

static treefft_status make_plan(struct stress_case *test) {
  treefft_options options = test->arguments->options;
  options.scheme = test->scheme;
  options.may_overwrite_input = false;
  treefft_device_info device;
  TRY(select_requested_device(test->arguments, &device));
  TRY(layout_resolve(&test->planned.problem));
  return add_error_context(
      "planning", wrap_library_error(treefft_plan_create(&test->planned.plan, &test->planned.problem, &options)));
}

static void plan_case(void *tests, int64_t index, int) {
  struct stress_case *test = (struct stress_case *)tests + index;
  test->status = make_plan(test);
  snprintf(test->error_message, sizeof test->error_message, "%s", error_get_message());
}

/* Prints the plan's inner nodes on one line, or its only leaf. */
static void print_plan_summary(const char *text) {
  printf("stress:");
  for (const char *line = text; *line; line += strcspn(line, "\n"), line += *line == '\n') {
    const char *name = line + strspn(line, " ");
    if (line == text || strncmp(name, "CS_KERNEL_", strlen("CS_KERNEL_")) != 0)
      printf("%s %.*s", line == text ? "" : ",", (int)strcspn(name, "\n"), name);
  }
  putchar('\n');
}

static treefft_status run_case(const struct test_session *session, const struct stress_case *test,
                               const struct stress_case *background, int64_t repeats) {
  if (test->status)
    return FAIL(test->status, "%s", test->error_message);
  if (background->status)
    return FAIL_CHECK("the background transform: %s", background->error_message);
  print_plan_summary(treefft_plan_text(test->planned.plan));
  return run_under_contention(session, &test->planned, &background->planned, repeats);
}

static void record_result(struct test_run *run, const struct stress_case *test, treefft_status status,
                          int64_t repeats) {
  if (!status) {
    run->statistics.passed++;
  } else if (test->status == TREEFFT_UNSUPPORTED && test->scheme && !test->arguments->has_problem) {
    run->statistics.skipped++;
    printf("SKIPPED: %s\n", error_get_message());
  } else {
    char token[TOKEN_BYTES];
    run->statistics.failed++;
    printf("FAILED: %s\n  replay: ", error_get_message());
    token_format(&test->planned.problem, token);
    print_replay_command(run, test->scheme);
    printf(" --stress %" PRId64 " --token %s\n", repeats, token);
  }
}

void run_stress_test(struct test_run *run, int64_t repeats, int64_t elements) {
  const struct client_arguments *arguments = run->session.arguments;
  const int count = arguments->has_problem ? 1 : DEFAULT_PROBLEM_COUNT;
  struct stress_case tests[DEFAULT_PROBLEM_COUNT + 1];
  for (int index = 0; index < count; index++)
    tests[index] = (struct stress_case){
        .arguments = arguments,
        .scheme = arguments->options.scheme || arguments->has_problem ? arguments->options.scheme
                                                                      : default_problems[index].scheme,
        .planned.problem = arguments->has_problem ? arguments->problem
                                                  : set_batch_for_size(default_problems[index].problem, elements)};
  const treefft_problem background = {.rank = 1, .shape = {BACKGROUND_LENGTH}};
  tests[count] =
      (struct stress_case){.arguments = arguments,
                           .planned.problem = set_batch_for_size(
                               background, arguments->has_problem ? get_element_count(&arguments->problem) : elements)};
  parallel_for(count + 1, (int)arguments->threads, plan_case, tests);
  for (int index = 0; index < count; index++)
    record_result(run, &tests[index], run_case(&run->session, &tests[index], &tests[count], repeats), repeats);
  for (int index = 0; index <= count; index++)
    treefft_plan_destroy(tests[index].planned.plan);
}
