/* Names, time ratios and geometric means of benchmark results. */
#include "clients/bench/results.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "shared/support/keyword.h"

void results_set_names(struct result_table *results, const struct benchmark_fixture *fixture) {
  snprintf(results->device, NAME_BYTES, "%s", fixture->device.name);
  snprintf(results->baseline, NAME_BYTES, "%s", fixture->baseline ? fixture->baseline->name : "");
}

const char *results_get_display_name(const struct result_table *results, enum implementation implementation) {
  static const char *const titles[] = {"cuFFT", "rocFFT", "FFTW", nullptr};
  if (implementation != IMPLEMENTATION_BASELINE)
    return implementation == IMPLEMENTATION_COPY ? "a plain copy" : "treefft";
  const int index = find_keyword(titles, results->baseline, strlen(results->baseline));
  return index < 0 ? results->baseline : titles[index];
}

double row_get_time_ratio(const struct result_row *row, enum implementation numerator,
                          enum implementation denominator) {
  return row->seconds[denominator] > 0 ? row->seconds[numerator] / row->seconds[denominator] : 0;
}

const char *row_get_status_name(const struct result_row *row) {
  return row->failed ? "failed" : row->skipped ? "skipped" : "ok";
}

bool row_is_in_family(const struct result_row *row, const char *family) {
  return !family || strcmp(family, row->entry.family) == 0;
}

bool row_is_first_of_family(const struct result_table *results, const struct result_row *row) {
  const struct result_row *first = results->rows;
  while (!row_is_in_family(first, row->entry.family))
    first++;
  return first == row;
}

struct ratio_summary results_summarise(const struct result_table *results, const char *family,
                                       enum implementation numerator, enum implementation denominator) {
  struct ratio_summary summary = {0};
  double log_sum = 0;
  for (const struct result_row *row = results->rows; row < results->rows + results->count; row++) {
    if (!row_is_in_family(row, family))
      continue;
    summary.failed += row->failed;
    const double ratio = row_get_time_ratio(row, numerator, denominator);
    if (ratio <= 0)
      continue;
    summary.minimum = summary.count++ ? fmin(summary.minimum, ratio) : ratio;
    summary.maximum = fmax(summary.maximum, ratio);
    log_sum += log(ratio);
  }
  summary.mean = summary.count ? exp(log_sum / summary.count) : 0;
  return summary;
}
