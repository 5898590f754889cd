/* Argument checks that the entry points share. */
#pragma once

#include "library/backend/device.h"
#include "shared/support/error.h"

/* Resolves the problem in place, and applies the checks that do not depend on the device. */
treefft_status check_problem(treefft_problem *problem);
/* Also checks the environment variables that configure the kernel cache. */
treefft_status check_options(const treefft_options *options);
/* Replaces the mode by that of TREEFFT_COMPILATION, if the variable is set. */
treefft_status apply_compilation_variable(treefft_compilation *compilation);
/* Finds the device for a plan, and checks that it supports the options and the callbacks. */
treefft_status check_device(const treefft_problem *problem, const treefft_options *options,
                            const struct device **device);

static inline bool has_callback(const treefft_problem *problem) {
  return problem->input.callback || problem->output.callback;
}

static inline bool is_all_zero(const uint64_t *words, size_t bytes) {
  uint64_t set_bits = 0;
  for (size_t index = 0; index < bytes / sizeof *words; index++)
    set_bits |= words[index];
  return !set_bits;
}

/* A caller built against a later header may have set members that this version cannot honour. */
#define CHECK_RESERVED(object, name)                                                                                   \
  (is_all_zero((object)->reserved, sizeof(object)->reserved)                                                           \
       ? TREEFFT_SUCCESS                                                                                               \
       : FAIL(TREEFFT_INVALID_ARGUMENT, "%s.reserved is not all zero", name))

#define CHECK_NOT_NULL(argument)                                                                                       \
  ((argument) ? TREEFFT_SUCCESS : FAIL(TREEFFT_INVALID_ARGUMENT, "%s: `%s` is null", __func__, #argument))
