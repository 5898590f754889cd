/* treefft-bench: times one problem as rocfft-bench does, or compares a suite or a sweep with other libraries. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "clients/bench/plot/ratio_plot.h"
#include "clients/bench/plot/sweep_plot.h"
#include "clients/bench/results_file.h"
#include "clients/bench/single_problem.h"
#include "clients/common/cli/output_file.h"
#include "clients/common/status.h"
#include "clients/distributed/benchmark.h"
#include "shared/layout/layout.h"
#include "shared/support/parallel.h"

enum { DEFAULT_TABLE_TRIALS = 9 };

static const char usage[] =
    "Usage: treefft-bench (--length N... | --token TOKEN | --suite FILE | --sweep | --plot FILE) [FLAG...]\n"
    "Times one transform, or checks and times many against another library and a plain copy.\n"
    "The exit status is 1 if a plan fails or a result is wrong, and 2 for a bad command line.";

static const char *const baseline_names[] = {"cufft", "rocfft", "fftw"};

enum { AUTO_ALLOCATION_DEFAULT, AUTO_ALLOCATION_ON, AUTO_ALLOCATION_OFF };

struct bench_settings {
  struct client_arguments arguments;
  struct timing_options timing;
  struct size_range range;
  const char *suite, *plot_path, *families, *filter;
  const char *baseline; /* the library of --against, or null */
  const char *tsv_path, *svg_path;
  int64_t device_count;
  struct integer_list grids[2]; /* by array role */
  int auto_allocation;
  bool sweep, gflops, verify, ignore_runtime_failures;
};

static bool is_table_run(const struct bench_settings *settings) {
  return !settings->arguments.has_problem || settings->baseline || settings->tsv_path;
}

static bool is_distributed_run(const struct bench_settings *settings) {
  return settings->device_count > 1 || settings->grids[ARRAY_INPUT].count || settings->grids[ARRAY_OUTPUT].count;
}

static treefft_status check_settings(const struct bench_settings *settings) {
  const struct client_arguments *arguments = &settings->arguments;
  const struct size_range *range = &settings->range;
  const char *tsv = settings->tsv_path, *svg = settings->svg_path;
  if (arguments->has_problem + (settings->suite != nullptr) + settings->sweep + (settings->plot_path != nullptr) != 1)
    return FAIL_ARGUMENT("give one of --length, --token, --suite, --sweep and --plot");
  if (layout_has_function_callback(&arguments->problem))
    return FAIL_ARGUMENT("callbacks can be timed only as source; treefft-test checks function callbacks");
  if (settings->timing.trials > MAX_TRIALS)
    return FAIL_ARGUMENT("--ntrial is %" PRId64 ", but can be at most %d", settings->timing.trials, MAX_TRIALS);
  if (!settings->suite && !settings->plot_path && (settings->families || settings->filter))
    return FAIL_ARGUMENT("--family and --filter need --suite or --plot");
  if (!settings->suite && !settings->sweep && (range->in_place || range->max_elements || range->max_points))
    return FAIL_ARGUMENT("--in-place, --max-elements and --max-points need --suite or --sweep");
  if (!settings->sweep && (range->ranks.count || range->min_points || settings->gflops))
    return FAIL_ARGUMENT("--ranks, --min-points and --gflops need --sweep");
  if (settings->plot_path && (!svg || tsv || settings->baseline))
    return FAIL_ARGUMENT("--plot needs --svg, and takes neither --tsv nor --against");
  if (svg && !settings->sweep && !settings->plot_path && !settings->baseline)
    return FAIL_ARGUMENT("--svg plots another library's time divided by treefft's, so it needs --against");
  if (is_table_run(settings) && (is_distributed_run(settings) || settings->auto_allocation == AUTO_ALLOCATION_ON))
    return FAIL_ARGUMENT(
        "--ngpus, --ingrid, --outgrid and --auto_allocation on need one problem, without --against or --tsv");
  if (settings->sweep)
    TRY(sweep_check(arguments, range));
  return check_file_arguments((struct file_argument[]){{"--suite", settings->suite, FILE_INPUT},
                                                       {"--plot", settings->plot_path, FILE_INPUT},
                                                       {"--tsv", tsv, FILE_TEXT_OUTPUT},
                                                       {"--svg", svg, FILE_TEXT_OUTPUT},
                                                       {0}});
}

/* Returns the run's status, unless a file cannot be written. A run that timed nothing replaces no existing file. */
static treefft_status write_outputs(const struct bench_settings *settings, treefft_status status, bool timed,
                                    file_writer *write_tsv, file_writer *write_svg, const void *results) {
  const bool keep_existing = status && !timed;
  const treefft_status tsv_status = write_output_file(settings->tsv_path, keep_existing, write_tsv, results);
  TRY(write_output_file(settings->svg_path, keep_existing, write_svg, results));
  return tsv_status ? tsv_status : status;
}

static bool has_timings(const struct result_table *results) {
  return results_summarise(results, nullptr, IMPLEMENTATION_TREEFFT, IMPLEMENTATION_TREEFFT).count > 0;
}

static void write_suite_tsv(FILE *file, const void *results) { write_results_tsv(file, results); }
static void write_suite_svg(FILE *file, const void *results) { write_ratio_plot(file, results); }
static void write_sweep_tsv(FILE *file, const void *sweep) { write_sweep_results_tsv(file, sweep); }
static void write_bandwidth_svg(FILE *file, const void *sweep) { write_sweep_plot(file, sweep, METRIC_GIGABYTES); }
static void write_gigaflops_svg(FILE *file, const void *sweep) { write_sweep_plot(file, sweep, METRIC_GIGAFLOPS); }

static bool is_selected(const struct bench_settings *settings, const struct suite_entry *entry) {
  const int precision = settings->arguments.precision;
  return suite_entry_matches(entry, settings->families, settings->filter) &&
         (precision < 0 || precision == (int)entry->problem.precision);
}

/* Appends a row for the entry, with the placement and the batch limit of the command line, if it is selected. */
static void append_row(const struct bench_settings *settings, struct suite_entry entry, struct result_table *results) {
  const struct size_range *range = &settings->range;
  treefft_problem *problem = &entry.problem;
  if (!is_selected(settings, &entry))
    return;
  problem->in_place = range->in_place;
  if (layout_resolve(problem)) {
    fprintf(stderr, "skipping %s %s: %s\n", entry.family, format_problem_cells(problem).shape, error_get_message());
    return;
  }
  const int64_t point_count = get_point_count(problem);
  if (range->max_elements)
    problem->batch = MIN(problem->batch, (size_t)MAX(range->max_elements / point_count, 1));
  if (!range->max_points || point_count <= range->max_points)
    results->rows[results->count++].entry = entry;
}

static treefft_status collect_suite_rows(const struct bench_settings *settings, struct result_table *results) {
  struct suite suite = {0};
  if (settings->suite)
    TRY(suite_read(settings->suite, &suite));
  struct result_row *rows = results->rows = calloc(suite.count + 1, sizeof *rows);
  for (size_t index = 0; rows && index < suite.count; index++)
    append_row(settings, suite.entries[index], results);
  free(suite.entries);
  if (!rows)
    return FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory for %zu rows", suite.count);
  if (!settings->suite)
    rows[results->count++].entry = (struct suite_entry){.family = "given", .problem = settings->arguments.problem};
  return results->count ? TREEFFT_SUCCESS : FAIL_ARGUMENT("no row of %s is selected", settings->suite);
}

static treefft_status collect_saved_rows(const struct bench_settings *settings, struct result_table *results) {
  TRY(results_read_tsv(settings->plot_path, results));
  size_t kept = 0;
  for (size_t row = 0; row < results->count; row++)
    if (is_selected(settings, &results->rows[row].entry))
      results->rows[kept++] = results->rows[row];
  results->count = kept;
  if (!kept)
    return FAIL_ARGUMENT("no row of %s is selected", settings->plot_path);
  return results_summarise(results, nullptr, IMPLEMENTATION_BASELINE, IMPLEMENTATION_TREEFFT).count
             ? TREEFFT_SUCCESS
             : FAIL_ARGUMENT("no row of %s has a baseline's time: run the suite with --against", settings->plot_path);
}

static treefft_status compare_rows(const struct bench_settings *settings, struct benchmark_fixture *fixture,
                                   struct result_table *results) {
  printf("treefft %s on %s (%s)\n", treefft_version(), fixture->device.name, fixture->device.backend);
  results_set_names(results, fixture);
  comparison_plan_rows(fixture, settings->timing, results->rows, results->count);
  const struct column_widths widths = get_column_widths(results->rows, results->count);
  print_table_header(results, widths);
  bool passed = true;
  for (struct result_row *row = results->rows; row < results->rows + results->count; row++)
    passed &= comparison_run_row(fixture, settings->timing, row, print_table_row, widths);
  print_geometric_means(results);
  return write_outputs(settings, passed ? TREEFFT_SUCCESS : FAIL_CHECK("some rows failed"), has_timings(results),
                       write_suite_tsv, write_suite_svg, results);
}

static treefft_status run_suite(const struct bench_settings *settings, struct result_table *results) {
  /* FFTW needs host memory, which only the CPU back end uses. */
  if (settings->baseline && strcmp(settings->baseline, "fftw") == 0)
    setenv("TREEFFT_BACKEND", "cpu", false);
  struct benchmark_fixture fixture;
  treefft_status status = fixture_open(&fixture, &settings->arguments, settings->baseline);
  if (!status)
    status = compare_rows(settings, &fixture, results);
  fixture_close(&fixture);
  return status;
}

static treefft_status run_sweep(const struct bench_settings *settings) {
  struct sweep sweep = {0};
  treefft_status status =
      sweep_run(&sweep, &settings->arguments, &settings->range, settings->timing, settings->baseline);
  bool timed = false;
  for (size_t index = 0; index < sweep.count; index++)
    timed |= has_timings(&sweep.devices[index].results);
  if (sweep.count)
    status = write_outputs(settings, status, timed, write_sweep_tsv,
                           settings->gflops ? write_gigaflops_svg : write_bandwidth_svg, &sweep);
  sweep_free(&sweep);
  return status;
}

static treefft_status run_table(struct bench_settings *settings) {
  settings->timing.trials = settings->timing.trials ? settings->timing.trials : DEFAULT_TABLE_TRIALS;
  struct result_table results = {0};
  treefft_status status = TREEFFT_SUCCESS;
  if (!settings->sweep)
    status = (settings->plot_path ? collect_saved_rows : collect_suite_rows)(settings, &results);
  if (status) {
    free(results.rows);
    exit_with_usage_error();
  }
  if (settings->plot_path) {
    status = write_output_file(settings->svg_path, false, write_suite_svg, &results);
  } else {
    const double start = get_wall_seconds();
    status = settings->sweep ? run_sweep(settings) : run_suite(settings, &results);
    fprintf(stderr, "took %.1f s\n", get_wall_seconds() - start);
  }
  free(results.rows);
  return status;
}

static treefft_status run_single_problem(struct bench_settings *settings) {
  settings->timing.trials = MAX(settings->timing.trials, 1);
  struct benchmark_fixture fixture;
  treefft_status status = fixture_open(&fixture, &settings->arguments, nullptr);
  fixture.omits_work_buffer = settings->auto_allocation == AUTO_ALLOCATION_ON;
  /* If the default device gives an invalid argument too, the environment is wrong, which is never skipped. */
  const bool no_device = status && settings->ignore_runtime_failures &&
                         treefft_device_get(&(treefft_device_info){0}) != TREEFFT_INVALID_ARGUMENT;
  if (!status)
    status = benchmark_single_problem(&fixture, settings->timing, settings->verify);
  fixture_close(&fixture);
  /* With --verify, a run that verified nothing must not succeed. */
  if (settings->verify || !(no_device || status == TREEFFT_OUT_OF_MEMORY))
    return status;
  printf("SKIPPED: %s\n", error_get_message());
  return TREEFFT_SUCCESS;
}

static int run_on_several_devices(const struct bench_settings *settings) {
  struct distributed_benchmark benchmark = {.request = settings->arguments,
                                            .trial_count = MAX(settings->timing.trials, 1),
                                            .call_count = MAX(settings->timing.calls, 1),
                                            .brick_count = MAX(settings->device_count, 1),
                                            .grids = {settings->grids[ARRAY_INPUT], settings->grids[ARRAY_OUTPUT]},
                                            .needs_device_per_brick = true,
                                            .verify = settings->verify,
                                            .ignore_runtime_failures = settings->ignore_runtime_failures};
  const int exit_status = distributed_benchmark_run(&benchmark);
  return exit_status ? exit_status : report_exit_status(TREEFFT_SUCCESS);
}

int main(int argc, char **argv) {
  struct bench_settings settings = {.ignore_runtime_failures = true};
  struct size_range *range = &settings.range;
  int effort = TREEFFT_ESTIMATE, baseline = -1;
  const struct flag flags[] = {
      {"ntrial", 'N', FLAG_POSITIVE, &settings.timing.trials, "N", "timings (1; in a table, the median of 9)"},
      {"calls", 0, FLAG_POSITIVE, &settings.timing.calls, "N", "calls back to back in a timing (1, or the row's)"},
      {"verify", 0, FLAG_ON, &settings.verify, nullptr, "check the whole result against FFTW"},
      {"ignore_runtime_failures", 0, FLAG_ON, &settings.ignore_runtime_failures, nullptr,
       "without a device, skip and exit 0 (on)"},
      {"no-ignore_runtime_failures", 0, FLAG_OFF, &settings.ignore_runtime_failures, nullptr,
       "without a device, exit 1"},
      {"auto_allocation", 0, FLAG_CHOICE, &settings.auto_allocation, "default|on|off",
       "on: pass no work buffer, so that each call allocates (off)"},
      {"ngpus", 0, FLAG_NATURAL, &settings.device_count, "N", "divide one problem among N devices (1)"},
      {"ingrid", 0, FLAG_LIST, &settings.grids[ARRAY_INPUT], "N...", "devices along each axis of the input"},
      {"outgrid", 0, FLAG_LIST, &settings.grids[ARRAY_OUTPUT], "N...", "devices along each axis of the output"},
      {"effort", 0, FLAG_CHOICE, &effort, "estimate|measure|exhaustive", "tune each problem first (estimate)"},
      {"no-wisdom", 0, FLAG_ON, &settings.arguments.options.no_wisdom, nullptr, "time the cost model's plans"},
      {"suite", 0, FLAG_TEXT, &settings.suite, "FILE", "rows of family, kind, precision, shape and batch"},
      {"against", 0, FLAG_CHOICE, &baseline, "cufft|rocfft|fftw", "the library to check and time against treefft"},
      {"family", 0, FLAG_TEXT, &settings.families, "A,B", "only these families of the suite"},
      {"filter", 0, FLAG_TEXT, &settings.filter, "TEXT", "only rows with this in ' family kind precision shape '"},
      {"max-elements", 0, FLAG_POSITIVE, &range->max_elements, "N", "batches of at most N elements, or of one item"},
      {"max-points", 0, FLAG_POSITIVE, &range->max_points, "N", "leave out transforms of more than N points"},
      {"in-place", 0, FLAG_ON, &range->in_place, nullptr, "run the suite or the sweep in place"},
      {"tsv", 0, FLAG_TEXT, &settings.tsv_path, "FILE", "also write the table here"},
      {"svg", 0, FLAG_TEXT, &settings.svg_path, "FILE", "also draw a plot here"},
      {"plot", 0, FLAG_TEXT, &settings.plot_path, "FILE", "run nothing, and draw --svg from a suite's --tsv file"},
      {"sweep", 0, FLAG_ON, &settings.sweep, nullptr,
       "powers of two, on every device and against every baseline library"},
      {"ranks", 0, FLAG_LIST, &range->ranks, "N...", "the sweep's dimensions (1 2 3)"},
      {"min-points", 0, FLAG_POSITIVE, &range->min_points, "N", "the sweep's smallest transform (16)"},
      {"gflops", 0, FLAG_ON, &settings.gflops, nullptr, "plot the sweep's GFLOP/s, not its GB/s"},
      {0}};
  parse_client_arguments(&settings.arguments, argc, argv, usage, flags);
  settings.arguments.options.effort = (treefft_effort)effort;
  settings.baseline = baseline < 0 ? nullptr : baseline_names[baseline];
  if (check_settings(&settings))
    exit_with_usage_error();
  if (is_distributed_run(&settings))
    return run_on_several_devices(&settings);
  return report_exit_status(is_table_run(&settings) ? run_table(&settings) : run_single_problem(&settings));
}
