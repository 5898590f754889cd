/* Reads a suite's results from the file that --tsv wrote. */
#pragma once

#include "clients/bench/results.h"

/* Of the measurements, only treefft's and the baseline's times are read. The caller frees the rows, also after a
 * failure. */
treefft_status results_read_tsv(const char *path, struct result_table *results);
