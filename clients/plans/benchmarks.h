/* The benchmarks of treefft-bench-plans. Each prints its results. */
#pragma once

#include "clients/common/cli/client_arguments.h"
#include "clients/common/cli/suite.h"

/* Real length number `index` of a reduced Gaussian grid, 20, 24, 28, ..., as a weather model has. */
static inline treefft_problem get_grid_problem(int64_t index) {
  return (treefft_problem){.kind = TREEFFT_R2C, .rank = 1, .shape = {20 + 4 * index}, .batch = 64};
}

/* Sorts the milliseconds, and prints their median, their 90th percentile and their maximum. */
void print_summary(const char *title, double *times, size_t count);

/* Times each problem's first plan in this process, and repeated plans. */
treefft_status measure_latency(const struct client_arguments *arguments, const struct suite *suite);
/* Reports the memory in use before and after many real lengths are planned in parallel. */
treefft_status measure_growth(const struct client_arguments *arguments, int64_t length_count);
/* Times the plan and the first execution of each of many real lengths, with TREEFFT_COMPILE_ADAPTIVE. */
treefft_status measure_first_results(const struct client_arguments *arguments, int64_t length_count);
/* Checks that plans made after a device reset use no resource from before it. */
treefft_status check_reset(const struct client_arguments *arguments);
