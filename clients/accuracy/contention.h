/* Repeats a plan on two streams while another plan runs on a third, and compares the bits with an isolated run. */
#pragma once

#include "clients/accuracy/case_runner.h"

struct stress_plan {
  treefft_problem problem; /* resolved, and without callbacks */
  treefft_plan *plan;
};

/* The background problem is out of place. Neither plan may overwrite its input. */
treefft_status run_under_contention(const struct test_session *session, const struct stress_plan *tested,
                                    const struct stress_plan *background, int64_t repeats);
