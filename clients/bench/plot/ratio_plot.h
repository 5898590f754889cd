/* Plots a suite's time ratios as SVG. */
#pragma once

#include <stdio.h>

#include "clients/bench/results.h"

void write_ratio_plot(FILE *file, const struct result_table *results);
