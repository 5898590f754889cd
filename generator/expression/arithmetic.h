/* The typed values of the pointwise language, and its operators and functions in terms of scalar nodes. */
#pragma once

#include "generator/expression/expression.h"

enum value_type : int8_t { VALUE_UNDEFINED, VALUE_REAL, VALUE_COMPLEX, VALUE_CONDITION };

struct typed_value {
  enum value_type type;
  expression_value re, im; /* `im` of a real is the constant zero; a condition has only `re` */
};

constexpr int MAX_FUNCTION_ARGUMENTS = 3;

/* An operator or a named function. */
struct language_function {
  const char *name;
  /* A letter for each argument: r is a real, n a real or a complex number, and c a condition. */
  const char *signature;
  struct typed_value (*apply)(struct expression_builder *builder, const struct language_function *function,
                              const struct typed_value *arguments);
  enum expression_op op; /* for an `apply` that serves several functions */
};

/* Null if there is none. Unary minus is called "u-", and the conditional operator "?". */
const struct language_function *language_find_function(const char *name, size_t length);

/* Applies a binary operator to values whose types it accepts. */
struct typed_value value_combine(struct expression_builder *builder, const char *name, struct typed_value a,
                                 struct typed_value b);

static inline struct typed_value value_make_real(struct expression_builder *builder, expression_value re) {
  return (struct typed_value){VALUE_REAL, re, expression_real(builder, 0)};
}
