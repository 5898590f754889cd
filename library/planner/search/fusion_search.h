/* The search for a fused kernel. */
#pragma once

#include "library/planner/search/search.h"

/* Submits the cheapest kernel that runs the decomposition's canonical problems as its passes, if there is one. */
void search_fused_kernel(struct subproblem_search *search, const struct decomposition *decomposition);
