/* Plans many new lengths and executes each once, as a program that meets them for the first time does. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "clients/common/status.h"
#include "clients/plans/benchmarks.h"
#include "shared/support/parallel.h"

struct first_result {
  treefft_plan *plan;
  double milliseconds;
  bool is_interpreted;
};

struct first_result_run {
  const struct client_arguments *arguments;
  void *input, *output; /* the threads share them, because nothing reads the results */
  struct first_result *results;
};

static treefft_status compute_first_result(const struct first_result_run *run, int64_t index) {
  struct first_result *const result = &run->results[index];
  const treefft_problem problem = get_grid_problem(index);
  treefft_options options = run->arguments->options;
  options.compilation = TREEFFT_COMPILE_ADAPTIVE;
  TRY(treefft_device_set((int)run->arguments->device));
  const double start = get_wall_seconds();
  TRY(treefft_plan_create(&result->plan, &problem, &options));
  TRY(treefft_execute(result->plan, run->input, run->output, nullptr));
  TRY(treefft_synchronize(nullptr));
  result->milliseconds = (get_wall_seconds() - start) * 1e3;
  result->is_interpreted = treefft_plan_is_interpreted(result->plan);
  return TREEFFT_SUCCESS;
}

static treefft_status time_length(void *run, int64_t index) {
  return wrap_library_error(compute_first_result(run, index));
}

/* `times` has room for a value for each length. */
static treefft_status time_lengths(struct first_result_run *run, int64_t length_count, double *times) {
  const treefft_problem longest = get_grid_problem(length_count - 1);
  const size_t bytes = (longest.shape[0] + 2) * longest.batch * sizeof(float);
  TRY(wrap_library_error(treefft_allocate(&run->input, bytes)));
  TRY(wrap_library_error(treefft_allocate(&run->output, bytes)));
  const double start = get_wall_seconds();
  TRY(parallel_try(length_count, (int)run->arguments->threads, time_length, run));
  printf("%" PRId64 " real lengths on %" PRId64 " threads, planned and executed once: %.3f s\n", length_count,
         run->arguments->threads, get_wall_seconds() - start);
  for (int is_interpreted = 0; is_interpreted < 2; is_interpreted++) {
    size_t count = 0;
    for (int64_t i = 0; i < length_count; i++)
      if (run->results[i].is_interpreted == is_interpreted)
        times[count++] = run->results[i].milliseconds;
    char title[32];
    snprintf(title, sizeof title, "%zu %s", count, is_interpreted ? "interpreted" : "compiled");
    if (count)
      print_summary(title, times, count);
  }
  return TREEFFT_SUCCESS;
}

treefft_status measure_first_results(const struct client_arguments *arguments, int64_t length_count) {
  struct first_result_run run = {arguments, .results = calloc((size_t)length_count, sizeof *run.results)};
  double *const times = calloc((size_t)length_count, sizeof *times);
  const treefft_status status =
      run.results && times ? time_lengths(&run, length_count, times)
                           : FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory for --first %" PRId64, length_count);
  for (int64_t i = 0; run.results && i < length_count; i++)
    treefft_plan_destroy(run.results[i].plan);
  treefft_free(run.input);
  treefft_free(run.output);
  free(run.results);
  free(times);
  return status;
}
