/* Builds the expression of a kernel: it replaces the arrays and the positions of a segment by loads and stores, at a
 * point of the grid that is given by the kernel's coordinates. */
#pragma once

#include "library/planner/operator/model.h"

/* An EXPRESSION_READ's number for the real part of a component. */
static inline int64_t encode_read(int component, int fold_segment) {
  return 2 * (component + (int64_t)fold_segment * TREEFFT_MAX_COMPONENTS);
}

/* Each array may have a map, and a kernel also takes intermediates and partial sums. */
constexpr int MAX_KERNEL_ARGUMENTS = 2 * TREEFFT_MAX_ARRAYS + TREEFFT_MAX_SCALARS + TREEFFT_MAX_STAGES + 2;

/* The arguments that the expressions of one pass share. */
struct argument_list {
  int count;
  const struct operator_argument *argument[MAX_KERNEL_ARGUMENTS];
};

/* Returns the argument's index, and adds it if it is new. */
int argument_list_add(struct argument_list *list, const struct operator_argument *argument);

struct grid_access {
  const struct operator_model *model;
  struct expression_builder builder;
  struct argument_list *arguments;
  const struct grid_array *source; /* it holds the values that EXPRESSION_INPUT refers to */
  /* The point: an index into a window of each axis. */
  const struct window *window;
  expression_value index[GRID_AXES];
  expression_value predicate; /* none, or whether the point exists */
};

/* The point's indices are the coordinates with the numbers of the axes. */
struct grid_access access_begin(const struct operator_model *model, struct argument_list *arguments,
                                const struct window *windows);
/* Sets the indices along some axes to the digits of a row-major index. An axis with a zero count is left out. */
void access_set_digits(struct grid_access *access, expression_value linear_index, const int64_t *counts);

/* An expression_substitution for a grid_access. It replaces positions, scalars, reads and inputs. */
expression_value access_substitute(void *context, struct expression_builder *builder,
                                   const struct expression_node *node);
/* The scalar of an array at the point, numbered as in EXPRESSION_READ. */
expression_value access_read(struct grid_access *access, const struct grid_array *array, int64_t scalar);
/* Stores scalar `scalar` and, unless `next` is none, the one after it. The store is an effect of `component`. */
void access_write(struct grid_access *access, const struct grid_array *array, int64_t scalar, expression_value value,
                  expression_value next, int component);

/* These access scalar `index` of a plain array of reals. */
expression_value access_load_real(struct grid_access *access, const struct operator_argument *data,
                                  expression_value index, expression_value predicate);
void access_store_real(struct grid_access *access, const struct operator_argument *data, expression_value index,
                       expression_value value);
