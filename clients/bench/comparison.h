/* Verifies many problems, and times treefft, a baseline library and a plain copy on each. */
#pragma once

#include "clients/bench/report.h"

enum { MAX_TRIALS = 10000 };

struct timing_options {
  int64_t trials;
  int64_t calls;   /* executions in one trial; zero uses each row's count */
  bool round_trip; /* also verify a round trip before timing */
};

/* The rows' problems must be resolved. The caller must then pass every row to comparison_run_row(). */
void comparison_plan_rows(struct benchmark_fixture *fixture, struct timing_options timing, struct result_row *rows,
                          size_t count);
/* Verifies, times and prints a row, and destroys its plans. Returns false if it failed. */
bool comparison_run_row(struct benchmark_fixture *fixture, struct timing_options timing, struct result_row *row,
                        row_printer *print, struct column_widths widths);
