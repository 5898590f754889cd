/* Computes reference results in higher precision, with FFTW or direct sums, and defines the error tolerances. */
#pragma once

#include "clients/common/reference/extended_array.h"
#include "clients/common/reference/problem_definition.h"

/* Initialise with {0}. Its memory and FFTW's plans are reused for the next problem of the same shape. */
struct reference {
  struct host_array result; /* with the extents of the problem's output */
  double min_norm;          /* a lower bound on the L2 norm that errors are relative to */
  bool transforms_only;     /* set by the caller to disable direct sums */
  struct extended_array data, filter;
  struct buffer cropped_result;
};

/* The arrays that an execution reads. */
struct reference_operands {
  struct host_array input, filter, window;
};

/* The problem need not be resolved. The input's batch extent is used, which may be less than the problem's. */
treefft_status reference_evaluate(struct reference *reference, const treefft_problem *problem,
                                  const struct reference_operands *operands, int threads);
/* The same for a problem with no filter and no window. */
treefft_status reference_compute(struct reference *reference, const treefft_problem *problem,
                                 const struct host_array *input, int threads);
void reference_free(struct reference *reference);

/* Compares an output with the most recent reference result. */
struct accuracy reference_compare(const struct reference *reference, const struct host_array *output, int threads);
/* Returns the largest relative L2 error that is accepted. */
double get_error_tolerance(const treefft_problem *problem);
/* Fails if the error exceeds `limit` plus the error of rounding subnormal results. */
treefft_status check_accuracy(struct accuracy accuracy, double limit);
