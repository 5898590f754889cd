/* Runs a group with one test case on each thread, so that kernels also compile in parallel. */
#include "clients/accuracy/test_run.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "clients/common/status.h"
#include "shared/support/parallel.h"
#include "shared/token/token.h"

constexpr double progress_seconds = 5;

struct group_progress {
  struct test_run *run;
  struct test_group group;
  struct case_runner *runners;
  pthread_mutex_t lock; /* guards standard output, the statistics and the members below */
  int64_t done, total;
  double start, last_progress;
};

/* Prints `text` quoted for a POSIX shell, or nothing if it is null. */
static void print_quoted(const char *prefix, const char *text) {
  if (!text)
    return;
  printf("%s'", prefix);
  for (; *text; text++)
    if (*text == '\'')
      printf("'\\''");
    else
      putchar(*text);
  putchar('\'');
}

void print_replay_command(const struct test_run *run, const char *scheme) {
  const struct client_arguments *arguments = run->session.arguments;
  printf("TREEFFT_BACKEND=%s", run->session.device.backend);
  print_quoted(" TREEFFT_PROFILE=", getenv("TREEFFT_PROFILE"));
  print_quoted(" TREEFFT_CHECKED=", getenv("TREEFFT_CHECKED"));
  print_quoted(" TREEFFT_COMPILATION=", getenv("TREEFFT_COMPILATION"));
  print_quoted(" ", program_invocation_name);
  printf(" --seed %" PRId64 "%s%s", arguments->seed, arguments->ramp ? " -g 2" : "",
         arguments->options.checked ? " --checked" : "");
  if (arguments->device)
    printf(" --device %" PRId64, arguments->device);
  if (run->session.compares_tiers)
    printf(" --tiers");
  print_quoted(" --scheme ", scheme);
  print_quoted(" --profile ", arguments->options.profile);
  print_quoted(" --repro-db ", run->repro_path);
}

static void print_case(const struct test_run *run, const char *prefix, const struct test_case *test) {
  char token[TOKEN_BYTES];
  token_format(&test->stated, token);
  printf("%s", prefix);
  print_replay_command(run, run->session.arguments->options.scheme);
  printf("%s%s%s --token %s\n", test->may_overwrite_input ? " --may-overwrite-input" : "",
         test->streams ? " --streams" : "", test->graph ? " --graph" : "", token);
}

static bool make_case(const struct group_progress *progress, int64_t index, struct test_case *test) {
  const struct test_run *run = progress->run;
  *test = (struct test_case){.streams = run->streams, .graph = run->graph};
  const bool exists = progress->group.make(&run->selection, index, test);
  test->may_overwrite_input |= run->session.arguments->options.may_overwrite_input;
  return exists;
}

static bool lacks_callbacks(const struct test_run *run, const struct test_case *test) {
  const treefft_problem *problem = &test->problem;
  return run->selection.has_callbacks ? problem->input.source || problem->output.source
                                      : layout_has_function_callback(problem);
}

static void record_result(struct group_progress *progress, const struct case_runner *runner,
                          const struct test_case *test, treefft_status status) {
  struct test_run *run = progress->run;
  const struct client_arguments *arguments = run->session.arguments;
  struct test_statistics *statistics = &run->statistics;
  /* A forced scheme or tier need not apply to every generated problem, but must apply to the one on the command line.
   */
  const bool inapplicable = status == TREEFFT_UNSUPPORTED && !runner->plan &&
                            (arguments->options.scheme || run->session.compares_tiers) && progress->group.count > 1;
  if (arguments->print_plan && runner->plan)
    printf("%s\n", treefft_plan_text(runner->plan));
  if (inapplicable || lacks_callbacks(run, test)) {
    statistics->skipped++;
    if (!inapplicable || arguments->verbose)
      printf("SKIPPED: %s\n", error_get_message());
  } else if (status) {
    statistics->failed++;
    printf("FAILED: %s\n", error_get_message());
    print_case(run, "  replay: ", test);
  } else {
    statistics->passed++;
    double *largest = &statistics->largest_errors[test->problem.precision];
    *largest = fmax(*largest, runner->error);
  }
  const double now = get_wall_seconds();
  if (++progress->done < progress->total && now - progress->last_progress < progress_seconds)
    return;
  progress->last_progress = now;
  printf("%s: %" PRId64 " of %" PRId64 " after %.0f s\n", progress->group.name, progress->done, progress->total,
         now - progress->start);
}

static treefft_status run_case(const struct test_run *run, struct case_runner *runner, const struct test_case *test) {
  if (lacks_callbacks(run, test))
    return FAIL(TREEFFT_UNSUPPORTED,
                "callbacks are tested as functions on the CPU back end, and as source on the others");
  if (!runner->session) {
    treefft_device_info device;
    TRY(select_requested_device(run->session.arguments, &device));
    runner->session = &run->session;
  }
  return case_runner_run(runner, test);
}

static void run_cases(void *context, int64_t index, int worker) {
  struct group_progress *progress = context;
  struct case_runner *runner = &progress->runners[worker];
  for (int64_t next = 0; next < progress->group.cases_per_task; next++) {
    struct test_case test;
    if (!make_case(progress, index * progress->group.cases_per_task + next, &test))
      continue;
    if (progress->run->session.arguments->verbose) {
      pthread_mutex_lock(&progress->lock);
      print_case(progress->run, "running: ", &test);
      pthread_mutex_unlock(&progress->lock);
    }
    const treefft_status status = run_case(progress->run, runner, &test);
    pthread_mutex_lock(&progress->lock);
    record_result(progress, runner, &test, status);
    pthread_mutex_unlock(&progress->lock);
    case_runner_finish(runner);
  }
}

void test_run_group(struct test_run *run, struct test_group group) {
  static struct case_runner runners[PARALLEL_MAX_THREADS];
  const int threads = group.exclusive || run->graph ? 1 : (int)run->session.arguments->threads;
  struct group_progress progress = {.run = run, .group = group, .runners = runners, .lock = PTHREAD_MUTEX_INITIALIZER};
  progress.start = progress.last_progress = get_wall_seconds();
  for (int64_t index = 0; index < group.count; index++) {
    struct test_case test;
    progress.total += make_case(&progress, index, &test);
  }
  parallel_for(group.count / group.cases_per_task, threads, run_cases, &progress);
  for (int worker = 0; worker < threads; worker++) {
    case_runner_free(&runners[worker]);
    runners[worker] = (struct case_runner){0};
  }
}
