/* The executable of an operator, with the device memory and the argument bindings that it owns. Unlike those of plain
 * problems it is not shared, but its kernels are. */
#pragma once

#include "library/planner/operator/model.h"
#include "library/runtime/executable.h"

struct operator_executable;

/* Runs under the model's arena, but returns its own failures. `*result` has to be destroyed even after one. */
treefft_status operator_executable_create(struct operator_executable **result, const struct device *device,
                                          const struct operator_model *model, const treefft_options *options);
/* Accepts null. */
void operator_executable_destroy(struct operator_executable *executable);
struct executable *operator_executable_get_launches(const struct operator_executable *executable);
/* `sources` has the arrays and the scalars, by enum argument_source. This sets the others. */
treefft_status operator_executable_run(const struct operator_executable *executable, union ir_argument *sources,
                                       const treefft_execution *execution);
