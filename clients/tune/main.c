/* treefft-tune: tunes problems, several at a time so that all cores compile, and then measures the speedups. */
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "clients/common/cli/client_arguments.h"
#include "clients/common/cli/output_file.h"
#include "clients/common/cli/suite.h"
#include "clients/common/cli/token_file.h"
#include "clients/common/cli/wisdom_file.h"
#include "clients/common/status.h"
#include "clients/tune/compare.h"
#include "shared/support/parallel.h"
#include "shared/token/token.h"

static const char usage[] =
    "Usage: treefft-tune [--length N... | --token TOKEN | --tokens FILE | --suite FILE] [FLAG...]\n"
    "Times other plans for the problems, and stores the best as wisdom, which later plans use automatically.\n"
    "It forgets, imports, tunes and exports, in that order.\n"
    "The exit status is 1 if anything fails, and 2 for a bad command line or file.";

/* Each concurrent problem holds three copies of its data on the device. */
enum { MAX_CONCURRENT_PROBLEMS = 8, MAX_REPEATS = 1000000 };

struct tune_settings {
  struct client_arguments arguments;
  const char *tokens, *suite, *families, *filter, *import, *export;
  int effort;
  int64_t selection_stride, warmup, iterations, dispatches;
  bool forget;
  char *imported_json;
  struct problem_list problems;
  atomic_size_t tuned, kernels;
};

static treefft_status read_suite(const struct tune_settings *settings, struct problem_list *problems) {
  struct suite suite = {0};
  treefft_status status = suite_read(settings->suite, &suite);
  for (struct suite_entry *entry = suite.entries; !status && entry < suite.entries + suite.count; entry++)
    if (suite_entry_matches(entry, settings->families, settings->filter)) {
      status = layout_resolve(&entry->problem);
      status = status ? status : problem_list_append(problems, &entry->problem);
    }
  free(suite.entries);
  return status;
}

static treefft_status read_problems(struct tune_settings *settings) {
  const struct client_arguments *const arguments = &settings->arguments;
  struct problem_list *const problems = &settings->problems;
  const int source_count = arguments->has_problem + (settings->tokens != nullptr) + (settings->suite != nullptr);
  if (source_count > 1 || (!source_count && !settings->import && !settings->export && !settings->forget))
    return FAIL_ARGUMENT("give one of --length, --token, --tokens and --suite");
  if (!settings->suite && (settings->families || settings->filter))
    return FAIL_ARGUMENT("--family and --filter need --suite");
  if (arguments->has_problem)
    return problem_list_append(problems, &arguments->problem);
  if (!source_count)
    return TREEFFT_SUCCESS;
  TRY(settings->suite ? read_suite(settings, problems) : token_file_read(settings->tokens, problems));
  size_t kept = 0;
  int64_t seen = 0;
  for (size_t i = 0; i < problems->count; i++)
    if ((arguments->precision < 0 || arguments->precision == (int)problems->problem[i].precision) &&
        seen++ % settings->selection_stride == 0)
      problems->problem[kept++] = problems->problem[i];
  problems->count = kept;
  return kept ? TREEFFT_SUCCESS : FAIL_ARGUMENT("no problem is selected");
}

static void count_kernel(void *context, const char *, const char *) { ((struct tune_settings *)context)->kernels++; }

/* Validates every argument and input file. Nothing stored changes before this has succeeded. */
static treefft_status validate_settings(struct tune_settings *settings) {
  treefft_options *const options = &settings->arguments.options;
  if (options->scheme)
    return FAIL_ARGUMENT("a plan with --scheme %s cannot be tuned", options->scheme);
  if (MAX(settings->warmup, MAX(settings->iterations, settings->dispatches)) > MAX_REPEATS || options->time_limit < 0)
    return FAIL_ARGUMENT(
        "--warmup, --iterations and --dispatches can be at most %d, and --time-limit cannot be negative", MAX_REPEATS);
  options->effort = (treefft_effort)settings->effort;
  options->warmup = (int)settings->warmup;
  options->iterations = (int)settings->iterations;
  options->dispatches = (int)settings->dispatches;
  options->on_source = count_kernel;
  options->context = settings;
  TRY(read_problems(settings));
  size_t untunable_count = 0;
  for (size_t i = 0; i < settings->problems.count; i++) {
    const treefft_problem *const problem = &settings->problems.problem[i];
    if (problem->input.callback || problem->output.callback)
      return FAIL_ARGUMENT("problems with callbacks cannot be tuned");
    untunable_count += problem->sample && problem->precision == TREEFFT_HALF;
  }
  if (options->effort && untunable_count && untunable_count == settings->problems.count)
    return FAIL_ARGUMENT("problems with integer samples in half precision cannot be tuned");
  TRY(check_file_arguments((struct file_argument[]){{"--tokens", settings->tokens, FILE_INPUT},
                                                    {"--suite", settings->suite, FILE_INPUT},
                                                    {"--import", settings->import, FILE_INPUT},
                                                    {"--export", settings->export, FILE_TEXT_OUTPUT},
                                                    {0}}));
  return settings->import ? wisdom_file_read(settings->import, &settings->imported_json) : TREEFFT_SUCCESS;
}

/* A failure is ignored here. report_problem() retries with exclusive use of the device, and reports it. */
static void tune_problem(void *context, int64_t index, int) {
  struct tune_settings *const settings = context;
  treefft_device_info device;
  treefft_plan *plan = nullptr;
  if (!select_requested_device(&settings->arguments, &device))
    (void)treefft_plan_create(&plan, &settings->problems.problem[index], &settings->arguments.options);
  treefft_plan_destroy(plan);
  char token[TOKEN_BYTES];
  token_format(&settings->problems.problem[index], token);
  fprintf(stderr, "[%zu/%zu] %s\n", ++settings->tuned, settings->problems.count, token);
}

static treefft_status report_problem(const struct client_arguments *arguments, const treefft_problem *problem,
                                     double *gain) {
  treefft_options default_options = arguments->options;
  default_options.effort = TREEFFT_ESTIMATE;
  default_options.no_wisdom = true;
  treefft_plan *plans[PLAN_COUNT] = {0};
  double seconds[PLAN_COUNT] = {0};
  treefft_status status = wrap_library_error(treefft_plan_create(&plans[PLAN_TUNED], problem, &arguments->options));
  if (!status)
    status = wrap_library_error(treefft_plan_create(&plans[PLAN_DEFAULT], problem, &default_options));
  if (!status)
    status = compare_plans(problem, &arguments->options, plans, seconds);
  char token[TOKEN_BYTES];
  token_format(problem, token);
  if (status) {
    printf("FAILED %s: %s\n", token, error_get_message());
  } else {
    *gain = seconds[PLAN_DEFAULT] / seconds[PLAN_TUNED];
    printf("%11.2f %11.2f %6.3f  %s\n", 1e6 * seconds[PLAN_DEFAULT], 1e6 * seconds[PLAN_TUNED], *gain, token);
  }
  if (!status && arguments->print_plan)
    printf("default:\n%stuned:\n%s\n", treefft_plan_text(plans[PLAN_DEFAULT]), treefft_plan_text(plans[PLAN_TUNED]));
  treefft_plan_destroy(plans[PLAN_DEFAULT]);
  treefft_plan_destroy(plans[PLAN_TUNED]);
  return status;
}

static treefft_status tune_problems(struct tune_settings *settings, treefft_device_info device) {
  const size_t count = settings->problems.count;
  printf("treefft %s on %s (%s)\n", treefft_version(), device.name, device.backend);
  const double start = get_wall_seconds();
  /* On the CPU, another problem's compiling would disturb the timing. */
  const int thread_count =
      device_is_cpu(&device) ? 1 : (int)MIN(howmany(settings->arguments.threads, 2), MAX_CONCURRENT_PROBLEMS);
  parallel_for((int64_t)count, thread_count, tune_problem, settings);
  fprintf(stderr, "tuning took %.1f s and %zu compiles\n", get_wall_seconds() - start, (size_t)settings->kernels);

  printf("%11s %11s %6s  %s\n", "default_us", "tuned_us", "gain", "problem");
  size_t measured = 0;
  double log_sum = 0, worst = INFINITY;
  for (size_t i = 0; i < count; i++) {
    double gain = 1;
    if (report_problem(&settings->arguments, &settings->problems.problem[i], &gain))
      continue;
    measured++;
    log_sum += log(gain);
    worst = fmin(worst, gain);
  }
  if (measured)
    printf("geometric mean gain %.3f, worst %.3f, over %zu problems\n", exp(log_sum / (double)measured), worst,
           measured);
  return measured == count ? TREEFFT_SUCCESS : FAIL_CHECK("%zu of %zu problems failed", count - measured, count);
}

/* With --export, the wisdom outlives the process even if the database cannot be written. */
static bool needs_database(const struct tune_settings *settings) {
  return !settings->export && (settings->import || (settings->problems.count && settings->effort != TREEFFT_ESTIMATE));
}

static treefft_status update_wisdom(struct tune_settings *settings, treefft_device_info device) {
  if (settings->forget)
    TRY(wrap_library_error(treefft_wisdom_forget()));
  if (settings->import)
    TRY(wisdom_import_json(settings->imported_json));
  const treefft_status status = settings->problems.count ? tune_problems(settings, device) : TREEFFT_SUCCESS;
  if (settings->export)
    TRY(wisdom_file_export(settings->export, status != TREEFFT_SUCCESS));
  if (needs_database(settings))
    TRY(wisdom_flush());
  return status;
}

/* If the run fails, the wisdom that --forget deleted is imported again. */
static treefft_status run_with_backup(struct tune_settings *settings) {
  treefft_device_info device = {0};
  if (settings->problems.count)
    TRY(select_requested_device(&settings->arguments, &device));
  if (needs_database(settings))
    TRY(wisdom_check_writable());
  char *backup = nullptr;
  /* A damaged database cannot be exported, and forgetting is how it is repaired. */
  if (settings->forget && treefft_wisdom_export(&backup) == TREEFFT_OUT_OF_MEMORY)
    return wrap_library_error(TREEFFT_OUT_OF_MEMORY);
  const treefft_status status = update_wisdom(settings, device);
  if (status && backup && treefft_wisdom_import(backup, strlen(backup)))
    fprintf(stderr, "treefft-tune: cannot restore the previous wisdom: %s\n", treefft_last_error());
  free(backup);
  return status;
}

int main(int argc, char **argv) {
  static struct tune_settings settings = {.effort = TREEFFT_MEASURE, .selection_stride = 1};
  const struct flag flags[] = {
      {"tokens", 0, FLAG_TEXT, &settings.tokens, "FILE", "a token on each line; - is standard input"},
      {"suite", 0, FLAG_TEXT, &settings.suite, "FILE", "rows of family, kind, precision, shape and batch"},
      {"family", 0, FLAG_TEXT, &settings.families, "A,B", "only these families of the suite"},
      {"filter", 0, FLAG_TEXT, &settings.filter, "TEXT", "only rows with this in ' family kind precision shape '"},
      {"every", 0, FLAG_POSITIVE, &settings.selection_stride, "N", "only every N-th of the selected problems (1)"},
      {"effort", 0, FLAG_CHOICE, &settings.effort, "estimate|measure|exhaustive", "(measure); estimate only reports"},
      {"warmup", 0, FLAG_POSITIVE, &settings.warmup, "N", "executions before each timing (1)"},
      {"iterations", 0, FLAG_POSITIVE, &settings.iterations, "N", "timings of each candidate (5)"},
      {"dispatches", 0, FLAG_POSITIVE, &settings.dispatches, "N", "executions in a timing (about 0.3 ms of them)"},
      {"time-limit", 0, FLAG_REAL, &settings.arguments.options.time_limit, "SECONDS", "for each problem (none)"},
      {"forget", 0, FLAG_ON, &settings.forget, nullptr, "first delete all stored wisdom"},
      {"import", 0, FLAG_TEXT, &settings.import, "FILE", "first add this wisdom"},
      {"export", 0, FLAG_TEXT, &settings.export, "FILE", "at the end, write all stored wisdom as JSON"},
      {0}};
  parse_client_arguments(&settings.arguments, argc, argv, usage, flags);
  if (validate_settings(&settings))
    exit_with_usage_error();
  const treefft_status status = run_with_backup(&settings);
  free(settings.problems.problem);
  free(settings.imported_json);
  treefft_trim();
  return report_exit_status(status);
}
