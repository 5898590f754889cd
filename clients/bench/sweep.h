/* Sweeps over 1D, square and cubic power-of-two shapes, on every device and against its baseline library. */
#pragma once

#include "clients/bench/comparison.h"

enum { SWEEP_RANKS = 3 };

/* Zero means the default, which may depend on the device. */
struct size_range {
  struct integer_list ranks;
  int64_t min_points, max_points, max_elements;
  bool in_place;
};

struct device_results {
  const char *backend;
  int index; /* of the device in its back end */
  struct result_table results;
};

/* Initialise with {0}. */
struct sweep {
  struct device_results *devices;
  size_t count;
};

/* Validates the arguments that do not depend on a device. */
treefft_status sweep_check(const struct client_arguments *arguments, const struct size_range *range);
/* Prints a table for each device. A failure on one device does not stop the others. A `baseline_name` restricts the
 * sweep to that library's back end. This function changes TREEFFT_BACKEND. */
treefft_status sweep_run(struct sweep *sweep, const struct client_arguments *arguments, const struct size_range *range,
                         struct timing_options timing, const char *baseline_name);
void sweep_free(struct sweep *sweep);
