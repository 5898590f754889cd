/* Helpers that the samples share: error handling, uploading and execution. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <treefft/operator.h>

static inline void check_status(treefft_status status) {
  if (status == TREEFFT_SUCCESS)
    return;
  fprintf(stderr, "treefft: %s\n", treefft_last_error());
  exit(EXIT_FAILURE);
}

/* Returns a copy in device memory, which the caller passes to treefft_free(). */
static inline void *upload(const void *values, size_t bytes) {
  void *memory = NULL;
  check_status(treefft_allocate(&memory, bytes));
  check_status(treefft_copy(memory, values, bytes));
  return memory;
}

/* Plans, prints the tree, and runs once. A real program would keep the plan. */
static inline void plan_and_execute(const treefft_problem *problem, const void *input, void *output,
                                    const treefft_execution *execution) {
  treefft_plan *plan = NULL;
  check_status(treefft_plan_create(&plan, problem, NULL));
  printf("%s", treefft_plan_text(plan));
  check_status(treefft_execute(plan, input, output, execution));
  check_status(treefft_synchronize(NULL));
  treefft_plan_destroy(plan);
}

/* The same for an operator. */
static inline void plan_and_apply(const treefft_operator *description, void *const *arrays, const double *scalars) {
  treefft_plan *plan = NULL;
  check_status(treefft_operator_plan_create(&plan, description, NULL));
  printf("%s", treefft_plan_text(plan));
  check_status(treefft_operator_execute(plan, arrays, scalars, NULL));
  check_status(treefft_synchronize(NULL));
  treefft_plan_destroy(plan);
}

/* Copies device memory to the host, and frees it. */
static inline void download_and_free(void *values, void *memory, size_t bytes) {
  check_status(treefft_copy(values, memory, bytes));
  treefft_free(memory);
}

/* Prints the error, and returns the exit status. */
static inline int report_error(double error, double tolerance, const char *reference_name) {
  const bool passed = error <= tolerance;
  printf("Error: %.1e of %s (%s)\n", error, reference_name, passed ? "right" : "WRONG");
  return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
