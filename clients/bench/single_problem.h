/* Times one problem, and prints the lines that rocfft-bench prints. */
#pragma once

#include "clients/bench/comparison.h"

treefft_status benchmark_single_problem(struct benchmark_fixture *fixture, struct timing_options timing, bool verify);
