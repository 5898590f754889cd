/* Times planning, one plan at a time. */
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "clients/common/status.h"
#include "clients/plans/benchmarks.h"
#include "shared/support/median.h"
#include "shared/support/parallel.h"

enum { FIRST, ALIVE, DESTROYED, SCENARIO_COUNT };

static void count_kernel(void *context, const char *, const char *) { ++*(atomic_int *)context; }

static treefft_status time_plan(const treefft_problem *problem, const treefft_options *options, treefft_plan **plan,
                                double *milliseconds) {
  const double start = get_wall_seconds();
  const treefft_status status = treefft_plan_create(plan, problem, options);
  *milliseconds = (get_wall_seconds() - start) * 1e3;
  return wrap_library_error(status);
}

/* The final trim keeps the next row's first plan from sharing a kernel or a table with this row. */
static treefft_status time_row(const treefft_problem *problem, const treefft_options *options, double *times) {
  treefft_plan *first = nullptr;
  treefft_plan *repeated = nullptr;
  TRY(time_plan(problem, options, &first, &times[FIRST]));
  treefft_status status = time_plan(problem, options, &repeated, &times[ALIVE]);
  treefft_plan_destroy(first);
  treefft_plan_destroy(repeated);
  TRY(status);
  status = time_plan(problem, options, &repeated, &times[DESTROYED]);
  treefft_plan_destroy(repeated);
  treefft_trim();
  return status;
}

void print_summary(const char *title, double *times, size_t count) {
  const double median = compute_median(times, count);
  printf("%-32s median %9.4f ms, 90%% %9.4f ms, most %9.4f ms\n", title, median, times[count * 9 / 10],
         times[count - 1]);
}

/* `times` has `suite->count` consecutive values for each scenario. */
static treefft_status time_rows(const struct client_arguments *arguments, const struct suite *suite, double *times) {
  static const char *const titles[SCENARIO_COUNT] = {"first plan", "repeated, the first alive",
                                                     "repeated, the first destroyed"};
  atomic_int compiled = 0;
  treefft_options options = arguments->options;
  options.on_source = count_kernel;
  options.context = &compiled;
  for (size_t row = 0; row < suite->count; row++) {
    const struct problem_cells cells = format_problem_cells(&suite->entries[row].problem);
    double row_times[SCENARIO_COUNT];
    TRY(add_error_context(cells.shape, time_row(&suite->entries[row].problem, &options, row_times)));
    for (int scenario = 0; scenario < SCENARIO_COUNT; scenario++)
      times[scenario * suite->count + row] = row_times[scenario];
    if (arguments->verbose)
      printf("%s\t%s\t%s\t%.4f\t%.4f\t%.4f\n", cells.kind, cells.precision, cells.shape, row_times[FIRST],
             row_times[ALIVE], row_times[DESTROYED]);
  }
  printf("%zu problems, %d kernels compiled\n", suite->count, (int)compiled);
  for (int scenario = 0; scenario < SCENARIO_COUNT; scenario++)
    print_summary(titles[scenario], times + scenario * suite->count, suite->count);
  return TREEFFT_SUCCESS;
}

treefft_status measure_latency(const struct client_arguments *arguments, const struct suite *suite) {
  double *const times = calloc(suite->count, sizeof(double[SCENARIO_COUNT]));
  if (!times)
    return FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory for %zu rows", suite->count);
  const treefft_status status = time_rows(arguments, suite, times);
  free(times);
  return status;
}
