/* From an operator's model to its kernel launches. Runs under arena_run(). */
#pragma once

#include "library/planner/operator/model.h"
#include "library/planner/schedule/schedule.h"

/* Each launch has bindings for all of its arguments but those in work memory. `scheme` is treefft_options.scheme. */
struct schedule schedule_operator(const struct profile *profile, const struct operator_model *model,
                                  const char *scheme);
