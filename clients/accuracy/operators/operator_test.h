/* Checks random operators against their unfused stages in higher precision. */
#pragma once

#include "clients/accuracy/test_run.h"

/* Runs the operators with the indices in [first, first + count), and updates the statistics. */
void run_operator_tests(struct test_run *run, int64_t first, int64_t count);
