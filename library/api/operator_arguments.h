/* Checks the pointers of an operator's execution, and converts them and the scalars to kernel arguments. */
#pragma once

#include "library/planner/operator/model.h"

/* What an execution's pointer to one array has to satisfy. */
struct array_constraint {
  bool is_written;
  int aliased_input; /* the index of the array whose pointer it must have, or -1 */
  struct strided_array elements;
};

struct operator_constraints {
  bool is_double;
  int array_count, scalar_count;
  struct array_constraint array[TREEFFT_MAX_ARRAYS + 1]; /* the work buffer follows the operator's arrays */
};

void operator_constraints_init(struct operator_constraints *constraints, const struct operator_model *model,
                               int64_t work_bytes);
/* Writes the arrays and the scalars to `sources`, by enum argument_source. `work` may be null. */
treefft_status bind_operator_arguments(const struct operator_constraints *constraints, void *const *arrays,
                                       const double *scalars, void *work, union ir_argument *sources);
