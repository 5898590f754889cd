/* The parser of the pointwise language. docs/operators.md defines the language. All of it runs under arena_run(). */
#pragma once

#include "generator/expression/arithmetic.h"
#include "treefft/operator.h"

constexpr int MAX_NESTING_DEPTH = 64;
constexpr size_t MAX_NAME_BYTES = 31;

enum symbol_kind : int8_t {
  SYMBOL_VARIABLE,
  SYMBOL_CONSTANT, /* it cannot be assigned */
  SYMBOL_SUM       /* it cannot be read; its value is the total of the terms so far */
};

struct symbol {
  struct symbol *next;
  char name[MAX_NAME_BYTES + 1];
  enum symbol_kind kind;
  int component_count; /* zero for a plain value */
  struct typed_value value[TREEFFT_MAX_COMPONENTS];
};

/* The names that statements can use. Their values are nodes of the builder. */
struct scope {
  struct expression_builder builder;
  struct symbol *symbols; /* in the order of their declaration */
  double max_constant;    /* the greatest finite number of the arithmetic */
};

/* A scope that has only `pi` and `i`. */
struct scope scope_create(struct arena *arena, bool is_double);
/* Null if there is none. */
struct symbol *scope_find(const struct scope *scope, const char *name);
/* The name is valid and new. The symbol's values are undefined. */
struct symbol *scope_declare(struct scope *scope, const char *name, enum symbol_kind kind, int component_count);
void scope_declare_real(struct scope *scope, const char *name, expression_value value);
/* Executes the statements on the scope. It fails in the arena with a message that begins with `label`, the line and the
 * column. */
void scope_parse(struct scope *scope, const char *code, const char *label);

/* The length of the identifier at the start of a text, or zero. */
size_t get_identifier_length(const char *text);

static inline int symbol_count_values(const struct symbol *symbol) {
  return symbol->component_count ? symbol->component_count : 1;
}
