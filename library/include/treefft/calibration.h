/* Fitting the planner's cost model to a device. The program treefft-calibrate does it with these two functions. */
#ifndef TREEFFT_CALIBRATION_H
#define TREEFFT_CALIBRATION_H

#include "treefft.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The time of one execution of one plan. */
typedef struct treefft_timing {
  const treefft_problem *problem;
  const char *plan; /* as wisdom stores it */
  double seconds;
} treefft_timing;

/* `context` is that of the options. The timing and what it points to last only for the call. */
typedef void treefft_timing_callback(void *context, const treefft_timing *timing);

/* Verifies and times the default plan and about 20 others on the current device, as tuning does, and stores nothing.
 * With an `effort`, it times the plans that tuning with that effort would. Several threads may call it at once. */
TREEFFT_API treefft_status treefft_time_plans(const treefft_problem *problem, const treefft_options *options,
                                              treefft_timing_callback *on_timing);

/* How well one set of weights predicts the timings that were held out of the fit. Both are fractions. */
typedef struct treefft_model_error {
  double time_error; /* the root mean square of log(predicted time / measured time) */
  double plan_loss;  /* how much slower than a problem's fastest plan the model's choice is, as a geometric mean */
} treefft_model_error;

typedef struct treefft_calibration {
  size_t fitted_count, held_out_count; /* of timings */
  treefft_model_error builtin, fitted;
  bool is_stored;     /* the fitted weights have the lower time error, so later plans use them */
  char weights[4096]; /* "name=value", with spaces between them */
  uint64_t reserved[8];
} treefft_calibration;

/* Fits the current device's cost model to timings of at least 5 problems, and adds the result to the wisdom. The
 * timings of one problem must be adjacent, with the same `problem` pointer. Those of every fifth problem are held out.
 */
TREEFFT_API treefft_status treefft_calibrate(const treefft_timing *timings, size_t count,
                                             const treefft_options *options, treefft_calibration *calibration);

#ifdef __cplusplus
}
#endif

#endif
