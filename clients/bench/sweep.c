/* Builds a sweep's rows, and runs them on each device of each back end. */
#include "clients/bench/sweep.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "clients/bench/sweep_report.h"
#include "clients/common/status.h"

enum {
  MIN_POINTS = 16,
  MAX_EXPONENT = 40,
  GPU_ELEMENTS = 1 << 25,  /* several times the largest caches */
  GPU_POINTS = 1 << 24,    /* above this, the reference dominates the run time */
  CPU_ELEMENTS = 1 << 16,  /* above this, FFTW's planning dominates the run time */
  BYTES_PER_ELEMENT = 128, /* all of the fixture's buffers in double precision, with a margin */
  TIMING_ELEMENTS = 1 << 22,
  MAX_CALLS = 100
};

static const struct {
  const char *name, *baseline;
} backends[] = {{"hip", "rocfft"}, {"cuda", "cufft"}, {"cpu", "fftw"}};

static bool has_shape(const struct size_range *range, int rank, int exponent) {
  bool listed = !range->ranks.count;
  for (int i = 0; i < range->ranks.count; i++)
    listed = listed || range->ranks.values[i] == rank;
  const int64_t points = INT64_C(1) << exponent;
  const int64_t min_points = range->min_points ? range->min_points : MIN(MIN_POINTS, range->max_points);
  return listed && exponent % rank == 0 && points >= min_points && points <= range->max_points;
}

/* Every member of `range` except `min_points` must be set. */
static treefft_status make_row(const struct client_arguments *arguments, const struct size_range *range, int rank,
                               int exponent, struct suite_entry *entry) {
  treefft_problem *problem = &entry->problem;
  *problem = (treefft_problem){.kind = arguments->stated.kind,
                               .precision = arguments->precision < 0 ? TREEFFT_SINGLE : arguments->precision,
                               .rank = rank,
                               .batch = arguments->stated.batch,
                               .in_place = range->in_place};
  for (int axis = 0; axis < rank; axis++)
    problem->shape[axis] = (size_t)1 << exponent / rank;
  if (!problem->batch)
    problem->batch = (size_t)MAX(range->max_elements >> exponent, 1);
  TRY(layout_resolve(problem));
  snprintf(entry->family, FAMILY_BYTES, "%dd", rank);
  /* A small problem is repeated, because the timer's overhead would otherwise dominate. */
  entry->calls = MIN(MAX(TIMING_ELEMENTS / get_element_count(problem), 1), MAX_CALLS);
  return TREEFFT_SUCCESS;
}

static treefft_status make_rows(const struct client_arguments *arguments, const struct size_range *range,
                                struct result_table *results) {
  results->rows = calloc((size_t)SWEEP_RANKS * MAX_EXPONENT, sizeof *results->rows);
  if (!results->rows)
    return FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory");
  for (int rank = 1; rank <= SWEEP_RANKS; rank++)
    for (int exponent = 1; exponent <= MAX_EXPONENT; exponent++) {
      if (!has_shape(range, rank, exponent))
        continue;
      TRY(make_row(arguments, range, rank, exponent, &results->rows[results->count].entry));
      results->count++;
    }
  return results->count ? TREEFFT_SUCCESS
                        : FAIL_ARGUMENT("no shape of these ranks has from --min-points to --max-points points");
}

static struct size_range apply_range_defaults(struct size_range range, bool cpu, size_t free_bytes) {
  int64_t elements = cpu ? CPU_ELEMENTS : GPU_ELEMENTS;
  while (elements > CPU_ELEMENTS && (size_t)elements > free_bytes / BYTES_PER_ELEMENT)
    elements /= 2;
  if (!range.max_elements)
    range.max_elements = elements;
  if (!range.max_points)
    range.max_points = MIN(elements, GPU_POINTS);
  return range;
}

treefft_status sweep_check(const struct client_arguments *arguments, const struct size_range *range) {
  if (arguments->stated.kind > TREEFFT_C2R)
    return FAIL_ARGUMENT("a sweep's kind is c2c, c2c-inverse, r2c or c2r, not '%s'", arguments->kind);
  for (int i = 0; i < range->ranks.count; i++)
    if (range->ranks.values[i] < 1 || range->ranks.values[i] > SWEEP_RANKS)
      return FAIL_ARGUMENT("--ranks takes 1, 2 and 3, not %" PRId64, range->ranks.values[i]);
  if (arguments->stated.batch && range->max_elements)
    return FAIL_ARGUMENT("give a sweep --batchSize or --max-elements, not both");
  if (range->min_points && !range->max_points)
    return FAIL_ARGUMENT("--min-points needs --max-points");
  const struct size_range largest = apply_range_defaults(*range, false, SIZE_MAX);
  struct result_table results = {0};
  const treefft_status status = make_rows(arguments, &largest, &results);
  free(results.rows);
  return status;
}

struct sweep_state {
  struct sweep *sweep;
  const struct client_arguments *arguments;
  const struct size_range *range;
  struct timing_options timing;
  const char *baseline_name;
  bool passed;
};

static treefft_status compare_on_device(struct sweep_state *state, struct benchmark_fixture *fixture) {
  struct sweep *sweep = state->sweep;
  struct device_results *devices = reallocarray(sweep->devices, sweep->count + 1, sizeof *devices);
  if (!devices)
    return FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory");
  sweep->devices = devices;
  struct device_results *device = &devices[sweep->count++];
  *device = (struct device_results){.backend = fixture->device.backend, .index = fixture->device.index};
  struct result_table *results = &device->results;
  results_set_names(results, fixture);
  const struct size_range range =
      apply_range_defaults(*state->range, device_is_cpu(&fixture->device), fixture->device.free_bytes);
  TRY(make_rows(fixture->arguments, &range, results));
  comparison_plan_rows(fixture, state->timing, results->rows, results->count);
  const struct column_widths widths = get_column_widths(results->rows, results->count);
  print_sweep_header(device, widths);
  for (struct result_row *row = results->rows; row < results->rows + results->count; row++)
    state->passed &= comparison_run_row(fixture, state->timing, row, print_sweep_row, widths);
  print_geometric_means(results);
  putchar('\n');
  return TREEFFT_SUCCESS;
}

/* A baseline that --against did not name is optional. */
static treefft_status sweep_device(struct sweep_state *state, int64_t index, const char *baseline) {
  struct client_arguments arguments = *state->arguments;
  arguments.device = index;
  struct benchmark_fixture fixture;
  treefft_status status = fixture_open(&fixture, &arguments, state->baseline_name ? state->baseline_name : baseline);
  if (status == TREEFFT_UNSUPPORTED && !state->baseline_name) {
    fprintf(stderr, "continuing without %s: %s\n", baseline, error_get_message());
    fixture_close(&fixture);
    status = fixture_open(&fixture, &arguments, nullptr);
  }
  if (!status)
    status = compare_on_device(state, &fixture);
  fixture_close(&fixture);
  return status;
}

/* Sweeps the back end that TREEFFT_BACKEND names. It is no failure if it lacks the requested device, or has none. */
static void sweep_backend(struct sweep_state *state, const char *name, const char *baseline) {
  const struct client_arguments *arguments = state->arguments;
  treefft_device_info device = {0};
  const treefft_status status = select_requested_device(arguments, &device);
  if (status) {
    const bool is_absent = status == TREEFFT_NO_DEVICE || status == TREEFFT_INVALID_ARGUMENT;
    const bool quiet = status == TREEFFT_NO_DEVICE && !state->baseline_name && !arguments->verbose;
    fprintf(stderr, "skipping the %s back end: %s\n", name, quiet ? "--verbose 1 says why" : error_get_message());
    state->passed &= is_absent;
    return;
  }
  const int64_t end = arguments->has_device ? arguments->device + 1 : device.count;
  for (int64_t index = arguments->device; index < end; index++)
    if (sweep_device(state, index, baseline)) {
      fprintf(stderr, "%s device %" PRId64 " FAILED: %s\n", name, index, error_get_message());
      state->passed = false;
    }
}

treefft_status sweep_run(struct sweep *sweep, const struct client_arguments *arguments, const struct size_range *range,
                         struct timing_options timing, const char *baseline_name) {
  timing.round_trip = true;
  struct sweep_state state = {sweep, arguments, range, timing, baseline_name, true};
  const char *stated = getenv("TREEFFT_BACKEND");
  treefft_device_info selected = {0};
  if (stated && *stated)
    TRY(select_requested_device(arguments, &selected));
  else if (arguments->options.profile || arguments->options.checked)
    selected.backend = "cpu";
  for (size_t i = 0; i < sizeof backends / sizeof *backends; i++) {
    if (selected.backend ? strcmp(selected.backend, backends[i].name) != 0
                         : baseline_name && strcmp(baseline_name, backends[i].baseline) != 0)
      continue;
    if (setenv("TREEFFT_BACKEND", backends[i].name, true))
      return FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory");
    sweep_backend(&state, backends[i].name, backends[i].baseline);
  }
  if (!sweep->count)
    return FAIL(TREEFFT_NO_DEVICE, "no device could be swept");
  return state.passed ? TREEFFT_SUCCESS : FAIL_CHECK("some rows or devices failed");
}

void sweep_free(struct sweep *sweep) {
  for (size_t device = 0; device < sweep->count; device++)
    free(sweep->devices[device].results.rows);
  free(sweep->devices);
}
