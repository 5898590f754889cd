/* Prints timings. Scripts parse these lines, so numbers have no exponents and are separated by single spaces. */
#include "clients/common/cli/timing_report.h"

#include <math.h>
#include <stdio.h>

#include "clients/common/array_layout.h"
#include "shared/layout/layout.h"

double count_operations(const treefft_problem *problem) {
  const bool real = layout_is_real(problem->kind, ARRAY_INPUT) || layout_is_real(problem->kind, ARRAY_OUTPUT);
  const int transforms = layout_is_convolution(problem->kind) ? 2 : 1;
  return transforms * (real ? 2.5 : 5) * (double)get_element_count(problem) * log2((double)get_point_count(problem));
}

void print_times(const treefft_problem *problem, const double *seconds, int64_t trials) {
  const double operations = count_operations(problem);
  printf("Execution gpu time:");
  for (int64_t trial = 0; trial < trials; trial++)
    printf(" %.6f", 1e3 * seconds[trial]);
  printf(" ms\nExecution gflops:  ");
  for (int64_t trial = 0; trial < trials; trial++)
    printf(" %.3f", seconds[trial] > 0 ? 1e-9 * operations / seconds[trial] : 0);
  putchar('\n');
}
