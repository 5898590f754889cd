/* Test callbacks: functions for the CPU back end, and source for the others. Each negates its element, so that its
 * effect is visible, and counts its calls. */
#pragma once

#include "clients/common/array_layout.h"
#include "clients/common/buffer.h"
#include "shared/layout/layout.h"

/* The callback of one operand. Initialise with {0}. */
struct callback_counter {
  treefft_callback callback;
  struct buffer host, device; /* the call counts by offset; only a source callback needs the device copy */
};

/* Replaces the text of the problem's source callbacks, if any, by the counting ones. */
void callback_set_sources(treefft_problem *problem);
/* Zeroes the counts, and sets `counter->callback` for one execution on `buffer`. */
treefft_status callback_reset_counter(struct callback_counter *counter, const treefft_problem *problem,
                                      enum array_role role, const struct array_layout *layout, void *buffer);
/* Fails unless there was exactly one call for each element, with the expected base pointer. */
treefft_status callback_check_counts(const struct callback_counter *counter, const struct array_layout *layout);
/* Returns the factor, 1 or -1, that a resolved problem's callbacks apply to its output. */
int get_callback_sign(const treefft_problem *problem);
