/* Plans all rows in parallel first, so that no compilation disturbs the timing that follows. */
#include "clients/bench/comparison.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "clients/common/status.h"
#include "shared/support/median.h"
#include "shared/support/parallel.h"

enum { LATENCY_CALLS = 100, CPU_LATENCY_ELEMENTS = 1 << 20, PROGRESS_ROWS = 32 };

static void record_status(struct result_row *row, treefft_status status) {
  if (!status)
    return;
  row->failed = true;
  memset(row->seconds, 0, sizeof row->seconds);
  snprintf(row->note, sizeof row->note, "%s", error_get_message());
}

struct planning_context {
  const struct client_arguments *arguments;
  bool round_trip;
  struct result_row *rows;
  size_t count;
  atomic_size_t done;
};

static treefft_status plan_row(const struct client_arguments *arguments, bool round_trip, struct result_row *row) {
  treefft_device_info device;
  TRY(select_requested_device(arguments, &device));
  treefft_problem problem = row->entry.problem;
  const bool has_sources = problem.input.source || problem.output.source;
  row->skipped = has_sources && device_is_cpu(&device);
  if (row->skipped) {
    snprintf(row->note, sizeof row->note, "source callbacks need a GPU");
    return TREEFFT_SUCCESS;
  }
  set_benchmark_sources(&problem);
  const double start = get_wall_seconds();
  TRY(wrap_library_error(treefft_plan_create(&row->plan, &problem, &arguments->options)));
  row->plan_seconds = get_wall_seconds() - start;
  if (round_trip) {
    const treefft_problem inverse = get_inverse_problem(&problem, 1 / (double)get_point_count(&problem));
    TRY(wrap_library_error(treefft_plan_create(&row->inverse, &inverse, &arguments->options)));
  }
  if (!has_sources)
    return TREEFFT_SUCCESS;
  problem.input.source = problem.output.source = nullptr;
  problem.input.callback = problem.output.callback = false;
  row->baseline_is_treefft = true;
  snprintf(row->note, sizeof row->note, "(against treefft without callbacks)");
  return wrap_library_error(treefft_plan_create(&row->callback_free_plan, &problem, &arguments->options));
}

static void plan_row_at_index(void *context, int64_t index, int) {
  struct planning_context *planning = context;
  struct result_row *row = &planning->rows[index];
  row->error = NAN;
  for (int implementation = 0; implementation < IMPLEMENTATION_COUNT; implementation++)
    row->round_trip_errors[implementation] = NAN;
  record_status(row, add_error_context("planning", plan_row(planning->arguments, planning->round_trip, row)));
  const size_t done = ++planning->done;
  if (done % PROGRESS_ROWS == 0)
    fprintf(stderr, "planned %zu of %zu\n", done, planning->count);
}

static int64_t get_call_count(const struct benchmark_fixture *fixture, const struct result_row *row) {
  const int64_t default_calls = strcasecmp(row->entry.family, "latency") == 0 ? LATENCY_CALLS : 1;
  const int64_t calls = row->entry.calls ? row->entry.calls : default_calls;
  /* The CPU has no launch overhead to amortise, and would spend minutes on large rows. */
  if (device_is_cpu(&fixture->device))
    return MIN(MAX(CPU_LATENCY_ELEMENTS / get_element_count(&row->entry.problem), 1), calls);
  return calls;
}

/* The implementations alternate, in an order that rotates each round, so that clock and thermal drift cancel. */
static treefft_status time_row(struct benchmark_fixture *fixture, struct timing_options timing,
                               struct result_row *row) {
  static double times[IMPLEMENTATION_COUNT][MAX_TRIALS];
  const int64_t calls = timing.calls ? timing.calls : get_call_count(fixture, row);
  /* Round -1 warms up the device, which was idle during the reference computation. Round 0 overwrites its times. */
  for (int64_t round = -1; round < timing.trials; round++)
    for (int position = 0; position < IMPLEMENTATION_COUNT; position++) {
      const enum implementation implementation = (enum implementation)((round + 1 + position) % IMPLEMENTATION_COUNT);
      if (implementation != IMPLEMENTATION_BASELINE || fixture_has_baseline(fixture))
        TRY(fixture_time(fixture, implementation, calls, &times[implementation][MAX(round, 0)]));
    }
  for (int implementation = 0; implementation < IMPLEMENTATION_COUNT; implementation++)
    if (implementation != IMPLEMENTATION_BASELINE || fixture_has_baseline(fixture))
      row->seconds[implementation] = compute_median(times[implementation], (size_t)timing.trials);
  return TREEFFT_SUCCESS;
}

static treefft_status verify_and_time_row(struct benchmark_fixture *fixture, struct timing_options timing,
                                          struct result_row *row) {
  TRY(fixture_load(fixture, &row->entry.problem, row->plan, row->callback_free_plan));
  double seconds = 0;
  TRY(fixture_time(fixture, IMPLEMENTATION_TREEFFT, 1, &seconds));
  TRY(verify_against_reference(fixture, false, &row->error));
  if (fixture_has_baseline(fixture)) {
    TRY(fixture_time(fixture, IMPLEMENTATION_BASELINE, 1, &seconds));
    TRY(verify_against_baseline(fixture));
  } else if (fixture->pipeline.unsupported_reason) {
    snprintf(row->note, sizeof row->note, "(%s)", fixture->pipeline.unsupported_reason);
  }
  if (row->inverse)
    TRY(verify_round_trip(fixture, IMPLEMENTATION_TREEFFT, row->inverse,
                          &row->round_trip_errors[IMPLEMENTATION_TREEFFT]));
  if (row->inverse && fixture_has_baseline(fixture))
    TRY(verify_round_trip(fixture, IMPLEMENTATION_BASELINE, nullptr, &row->round_trip_errors[IMPLEMENTATION_BASELINE]));
  return time_row(fixture, timing, row);
}

void comparison_plan_rows(struct benchmark_fixture *fixture, struct timing_options timing, struct result_row *rows,
                          size_t count) {
  struct planning_context planning = {
      .arguments = fixture->arguments, .round_trip = timing.round_trip, .rows = rows, .count = count};
  parallel_for((int64_t)count, (int)fixture->arguments->threads, plan_row_at_index, &planning);
  /* Reserving now makes all rows run at the same addresses. A row that does not fit reports that when it runs. */
  for (struct result_row *row = rows; row < rows + count; row++)
    if (row->plan)
      (void)fixture_reserve(fixture, &row->entry.problem, row->plan);
}

bool comparison_run_row(struct benchmark_fixture *fixture, struct timing_options timing, struct result_row *row,
                        row_printer *print, struct column_widths widths) {
  if (!row->failed && !row->skipped)
    record_status(row, verify_and_time_row(fixture, timing, row));
  print(row, widths);
  if (fixture->arguments->print_plan && row->plan)
    printf("%s\n", treefft_plan_text(row->plan));
  treefft_plan_destroy(row->plan);
  treefft_plan_destroy(row->callback_free_plan);
  treefft_plan_destroy(row->inverse);
  row->plan = row->callback_free_plan = row->inverse = nullptr;
  return !row->failed;
}
