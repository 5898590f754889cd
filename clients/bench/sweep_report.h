/* Prints a sweep's results as tables on standard output, and as tab-separated values. */
#pragma once

#include "clients/bench/sweep.h"

enum metric { METRIC_MICROSECONDS, METRIC_GIGABYTES, METRIC_GIGAFLOPS, METRIC_ROUND_TRIP, METRIC_COUNT };

/* Rates are per second. Returns NaN if the implementation has no such measurement. */
double sweep_get_metric(const struct result_row *row, enum implementation implementation, enum metric metric);

void print_sweep_header(const struct device_results *device, struct column_widths widths);
row_printer print_sweep_row;
/* Writes a line for each device, problem and implementation. */
void write_sweep_results_tsv(FILE *file, const struct sweep *sweep);
