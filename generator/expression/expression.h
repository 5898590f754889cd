/* An expression: the scalar operations that are evaluated at one position of a grid, as a list of SSA nodes.
 *
 * It is plain data, and part of a kernel's key. The parser gives expressions that read arrays and positions by name.
 * The planner substitutes loads and coordinates for those, and the result is emitted once for each element. */
#pragma once

#include <stdint.h>

#include "shared/support/arena.h"
#include "shared/support/plain_data.h"

/* An index into the nodes. Zero is "none"; as a predicate it means "always". */
typedef int32_t expression_value;

constexpr int MAX_EXPRESSION_NODES = 16384;

/* The operands are called a, b, c and d. */
enum expression_op : int32_t {
  EXPRESSION_NONE,
  EXPRESSION_REAL,    /* the constant `real` */
  EXPRESSION_INTEGER, /* the constant `integer` */
  EXPRESSION_INPUT,   /* input number `index`: the parts of value v are 2 v and 2 v + 1 */
  /* Only before substitution: */
  EXPRESSION_POSITION, /* the integer position along grid axis `index` */
  EXPRESSION_READ,     /* scalar `integer` of array `index`, numbered as the inputs are */
  EXPRESSION_SCALAR,   /* run-time scalar `index` */
  /* Only after it: */
  EXPRESSION_COORDINATE,   /* integer coordinate `index` */
  EXPRESSION_ARGUMENT,     /* real argument `index` */
  EXPRESSION_LOAD,         /* `integer` reals from pointer argument `index`, from scalar a on; zeros unless b holds */
  EXPRESSION_PART,         /* real number `index` of load a */
  EXPRESSION_LOAD_INTEGER, /* like a load, of one 32-bit integer that is in [0, `integer`) */

  EXPRESSION_MULTIPLY_ADD, /* integers: a * `integer` + b, where b may be none */
  EXPRESSION_QUOTIENT,     /* a non-negative integer a by `integer` */
  EXPRESSION_REMAINDER,
  EXPRESSION_TO_REAL,
  EXPRESSION_LESS, /* integers or reals */
  EXPRESSION_EQUAL,
  EXPRESSION_AND,
  EXPRESSION_OR,
  EXPRESSION_NOT,
  EXPRESSION_SELECT, /* a ? b : c, for integers or reals */
  EXPRESSION_ADD,
  EXPRESSION_MULTIPLY,
  EXPRESSION_DIVIDE,
  EXPRESSION_NEGATE,
  EXPRESSION_SQRT,
  EXPRESSION_FLOOR,
  EXPRESSION_SIN,
  EXPRESSION_TANH,
  EXPRESSION_COS,
  EXPRESSION_EXP,
  EXPRESSION_LOG,
  EXPRESSION_ERFC,
  EXPRESSION_ATAN2,

  /* The effects, which keep other nodes alive. Each belongs to component `integer`. */
  EXPRESSION_RESULT, /* a is result number `index`, numbered as the inputs are */
  EXPRESSION_TERM,   /* a is added to sum number `index` */
  EXPRESSION_STORE   /* stores c, and d unless it is none, as a load with these a, b and `index` would find them */
};

struct expression_node {
  enum expression_op op;
  int32_t index;
  expression_value operand[4];
  union {
    int64_t integer;
    double real;
  };
};
ASSERT_NO_PADDING(struct expression_node, op, index, operand, integer);

/* Operands precede their users, and node 0 is EXPRESSION_NONE. */
struct expression {
  int64_t count;
  struct expression_node node[];
};

static inline size_t expression_get_bytes(const struct expression *expression) {
  return sizeof *expression + (size_t)expression->count * sizeof *expression->node;
}

static inline bool expression_is_effect(const struct expression_node *node) { return node->op >= EXPRESSION_RESULT; }

/* All of the following runs under arena_run(). */

struct expression_builder {
  struct arena *arena;
  struct expression *expression; /* it moves as it grows */
  int64_t capacity;
};

struct expression_builder expression_begin(struct arena *arena);
/* Folds constants, treats a product with the constant zero as zero, and reuses an equal node. */
expression_value expression_append(struct expression_builder *builder, struct expression_node node);
/* Returns a copy without unused nodes. */
const struct expression *expression_finish(const struct expression_builder *builder);

/* Returns the value that replaces a node whose operands have been translated; or -1 to append it unchanged. */
typedef expression_value expression_substitution(void *context, struct expression_builder *builder,
                                                 const struct expression_node *node);
/* Appends the nodes of another expression. */
void expression_inline(struct expression_builder *builder, const struct expression *source,
                       expression_substitution *substitute, void *context);

/* As expression_finish(), and renumbers the coordinates that are used. It appends their old numbers to a list. */
const struct expression *expression_compact_coordinates(const struct expression_builder *builder, int *old_numbers,
                                                        int *count);

/* The first node with this opcode and index, or none. A negative index matches any. */
expression_value expression_find(const struct expression *expression, enum expression_op op, int index);
/* One more than the greatest index of the nodes with this opcode. */
int expression_count_indices(const struct expression *expression, enum expression_op op);
/* About how many instructions one evaluation takes. */
int expression_estimate_cost(const struct expression *expression);

static inline const struct expression_node *expression_get_node(const struct expression_builder *builder,
                                                                expression_value value) {
  return &builder->expression->node[value];
}

static inline bool expression_is_zero(const struct expression_node *node) {
  return node->op == EXPRESSION_REAL && node->real == 0;
}

static inline expression_value expression_real(struct expression_builder *builder, double value) {
  return expression_append(builder, (struct expression_node){EXPRESSION_REAL, .real = value == 0 ? 0 : value});
}

static inline expression_value expression_integer(struct expression_builder *builder, int64_t value) {
  return expression_append(builder, (struct expression_node){EXPRESSION_INTEGER, .integer = value});
}

/* A node that has only an index. */
static inline expression_value expression_leaf(struct expression_builder *builder, enum expression_op op, int index) {
  return expression_append(builder, (struct expression_node){.op = op, .index = index});
}

/* `b` is none for a unary operation. */
static inline expression_value expression_apply(struct expression_builder *builder, enum expression_op op,
                                                expression_value a, expression_value b) {
  return expression_append(builder, (struct expression_node){op, .operand = {a, b}});
}

static inline expression_value expression_select(struct expression_builder *builder, expression_value condition,
                                                 expression_value a, expression_value b) {
  return expression_append(builder, (struct expression_node){EXPRESSION_SELECT, .operand = {condition, a, b}});
}

/* An integer operation of `a` and a constant. */
static inline expression_value expression_apply_constant(struct expression_builder *builder, enum expression_op op,
                                                         expression_value a, int64_t constant) {
  return expression_append(builder, (struct expression_node){op, .operand = {a}, .integer = constant});
}

static inline expression_value expression_multiply_add(struct expression_builder *builder, expression_value a,
                                                       int64_t factor, expression_value b) {
  return expression_append(builder,
                           (struct expression_node){EXPRESSION_MULTIPLY_ADD, .operand = {a, b}, .integer = factor});
}

static inline expression_value expression_add_integer(struct expression_builder *builder, expression_value a,
                                                      int64_t constant) {
  return expression_multiply_add(builder, a, 1, expression_integer(builder, constant));
}

/* A predicate: whether an integer is less than a constant. */
static inline expression_value expression_is_below(struct expression_builder *builder, expression_value a,
                                                   int64_t bound) {
  return expression_apply(builder, EXPRESSION_LESS, a, expression_integer(builder, bound));
}

/* An EXPRESSION_RESULT or an EXPRESSION_TERM of component 0. */
static inline void expression_add_effect(struct expression_builder *builder, enum expression_op op, int index,
                                         expression_value value) {
  expression_append(builder, (struct expression_node){.op = op, .index = index, .operand = {value}});
}
