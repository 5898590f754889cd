/* The entry point that fits the cost model. */
#include "library/api/check.h"
#include "library/api/float_environment.h"
#include "library/tuner/calibrate.h"
#include "shared/layout/layout.h"
#include "shared/support/error.h"

static treefft_status check_timing(const treefft_timing *timing, size_t index) {
  if (!timing->problem || !timing->plan)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "timings[%zu].%s is null", index, timing->problem ? "plan" : "problem");
  if (!(timing->seconds >= 1e-9 && timing->seconds <= 1e6))
    return FAIL(TREEFFT_INVALID_ARGUMENT, "timings[%zu].seconds is not between 1e-9 and 1e6", index);
  treefft_problem problem = *timing->problem;
  const treefft_status status = check_problem(&problem);
  if (!status && layout_is_empty(&problem))
    return FAIL(TREEFFT_INVALID_ARGUMENT, "timings[%zu].problem is empty", index);
  return status ? FAIL(status, "timings[%zu]: %s", index, error_get_message()) : TREEFFT_SUCCESS;
}

treefft_status treefft_calibrate(const treefft_timing *timings, size_t count, const treefft_options *options,
                                 treefft_calibration *calibration) {
  static const treefft_options defaults;
  TRY(CHECK_NOT_NULL(calibration));
  *calibration = (treefft_calibration){};
  if (count)
    TRY(CHECK_NOT_NULL(timings));
  USE_DEFAULT_FLOAT_ENVIRONMENT();
  options = options ? options : &defaults;
  TRY(check_options(options));
  for (size_t i = 0; i < count; i++)
    TRY(check_timing(&timings[i], i));
  const struct device *device = nullptr;
  TRY(check_device(&(treefft_problem){}, options, &device));
  return calibrate_device(device, timings, count, options, calibration);
}
