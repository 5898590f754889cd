/* The search for an operator's passes. Runs under arena_run(). */
#pragma once

#include "library/planner/operator/pass.h"

/* Returns the last pass. Without `fuses_stages`, each pointwise stage is a pass of its own. */
const struct operator_pass *search_operator_passes(struct planner *planner, const struct operator_model *model,
                                                   bool fuses_stages);
