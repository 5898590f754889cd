/* The tuning parameters near a kernel's own that are worth timing. */
#pragma once

#include "library/planner/tiling/kernel_plan.h"

constexpr int MAX_PARAMETER_VARIANTS = 18;

/* Each variant changes one parameter. The likeliest gains come first. Returns their number. */
int list_parameter_variants(const struct kernel_plan *kernel,
                            struct tuning_parameters variants[MAX_PARAMETER_VARIANTS]);
