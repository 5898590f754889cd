/* Plots a sweep's results as SVG. */
#pragma once

#include "clients/bench/sweep_report.h"

/* Plots the time, the metric `rate` and the round-trip error. */
void write_sweep_plot(FILE *file, const struct sweep *sweep, enum metric rate);
