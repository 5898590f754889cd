/* Rewrites a power spectrum of real frames so that each transform takes two of them. Runs under arena_run(). */
#pragma once

#include "library/planner/operator/model.h"

/* Returns null unless the operator has that form. */
const struct operator_model *model_pair_frames(const struct operator_model *model);
