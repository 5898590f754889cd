/* Searches for data races in the kernels whose workgroups wait for each other. */
#pragma once

#include "clients/accuracy/test_run.h"

/* Repeats the problem on the command line, or else default problems of about `elements`, and updates the statistics. */
void run_stress_test(struct test_run *run, int64_t repeats, int64_t elements);
