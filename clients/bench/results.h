/* The measurements of each problem, and their geometric means. */
#pragma once

#include "clients/bench/fixture.h"
#include "clients/common/cli/suite.h"

enum { NOTE_BYTES = 512, NAME_BYTES = 256 };

struct result_row {
  struct suite_entry entry;
  treefft_plan *plan, *callback_free_plan; /* the second exists only if the problem has callbacks */
  treefft_plan *inverse;                   /* for a round trip */
  bool failed, skipped;
  bool baseline_is_treefft;                       /* the baseline's time is that of `callback_free_plan` */
  char note[NOTE_BYTES];                          /* why the row failed, or why the baseline did not run */
  double seconds[IMPLEMENTATION_COUNT];           /* zero where there is no time */
  double round_trip_errors[IMPLEMENTATION_COUNT]; /* relative L2 errors; NaN where there is none */
  double error, plan_seconds;
};

/* The results of one comparison on one device. */
struct result_table {
  char device[NAME_BYTES], baseline[NAME_BYTES]; /* empty if unknown or absent */
  struct result_row *rows;                       /* the caller frees them */
  size_t count;
};

/* Copies the names of the fixture's device and baseline. */
void results_set_names(struct result_table *results, const struct benchmark_fixture *fixture);
/* Returns an implementation's name with its usual capitalisation. */
const char *results_get_display_name(const struct result_table *results, enum implementation implementation);

/* Returns the ratio of two times, or zero if either is missing. */
double row_get_time_ratio(const struct result_row *row, enum implementation numerator, enum implementation denominator);
const char *row_get_status_name(const struct result_row *row);
/* A null family matches all rows. */
bool row_is_in_family(const struct result_row *row, const char *family);
/* Whether no earlier row has this row's family. */
bool row_is_first_of_family(const struct result_table *results, const struct result_row *row);

/* Statistics of the time ratios in a family. All are zero if it has none. */
struct ratio_summary {
  double mean, minimum, maximum; /* the mean is geometric */
  int count, failed;
};

struct ratio_summary results_summarise(const struct result_table *results, const char *family,
                                       enum implementation numerator, enum implementation denominator);
