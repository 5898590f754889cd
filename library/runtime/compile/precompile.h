/* Fills the kernel cache for a GPU that need not be present. */
#pragma once

#include "treefft/treefft.h"

/* As treefft_precompile(), for a resolved problem. */
treefft_status precompile_problem(const treefft_problem *problem, const treefft_options *options,
                                  const treefft_target *target);
