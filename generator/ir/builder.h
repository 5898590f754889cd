/* Builds IR. Constructors fold constants, simplify, and reuse equal nodes. All of it runs under arena_run(). */
#pragma once

#include "generator/ir/ir.h"
#include "shared/support/arena.h"

struct ir {
  struct arena *arena;
  struct launch_config config;
  struct ir_node *nodes;
  uint32_t count, capacity;
  ir_value *buckets;                  /* an open-addressing table of the pure nodes, of size 2 * capacity */
  bool *out_of_scope;                 /* per node: whether its branch or loop has ended */
  ir_value open_scopes[IR_MAX_DEPTH]; /* the IF, ELSE or LOOP node of each open scope */
  int depth;
};

/* builder.c: nodes, control flow and the finished kernel. The caller fills in the rest of the launch configuration. */
struct ir *ir_begin(struct arena *arena, const char *name, int32_t threads);
struct ir_kernel ir_finish(struct ir *ir);
/* Appends a node without simplification, or returns an equal pure node. */
ir_value ir_emit(struct ir *ir, struct ir_node node);
/* The pointer is valid until the next node is created. */
static inline const struct ir_node *ir_get_node(const struct ir *ir, ir_value value) { return &ir->nodes[value]; }

ir_value ir_argument(struct ir *ir, int slot, enum ir_type type);
ir_value ir_int_argument(struct ir *ir, int slot, int64_t low, int64_t high);
ir_value ir_thread_index(struct ir *ir);
ir_value ir_workgroup_index(struct ir *ir);

ir_value ir_variable(struct ir *ir, enum ir_type type);
/* Every value that is assigned must lie in [low, high], and must be uniform if the variable is. */
ir_value ir_int_variable(struct ir *ir, int64_t low, int64_t high, bool is_uniform);
void ir_set(struct ir *ir, ir_value variable, ir_value value);
ir_value ir_get(struct ir *ir, ir_value variable);

/* Conditions and trip counts must be uniform. Values created in a scope cannot be used after it: use a variable. */
void ir_if(struct ir *ir, ir_value condition);
void ir_else(struct ir *ir);
/* Opens a loop and returns its iteration index. The body is skipped if trip_count <= 0. */
ir_value ir_loop(struct ir *ir, ir_value trip_count);
/* Exits the innermost loop, also from a branch inside it. */
void ir_break_if(struct ir *ir, ir_value condition);
/* Closes the innermost branch or loop. */
void ir_end(struct ir *ir);

/* integer.c and predicate.c. Sums are kept in a normal form, so equal indices are the same node. */
ir_value ir_int(struct ir *ir, int64_t value);
ir_value ir_iadd(struct ir *ir, ir_value a, ir_value b);
ir_value ir_isub(struct ir *ir, ir_value a, ir_value b);
ir_value ir_imul(struct ir *ir, ir_value a, ir_value b);
/* a * factor + b, where b may be none. */
ir_value ir_imad(struct ir *ir, ir_value a, int64_t factor, ir_value b);
ir_value ir_add_constant(struct ir *ir, ir_value a, int64_t constant);
ir_value ir_div(struct ir *ir, ir_value a, int64_t divisor);
ir_value ir_mod(struct ir *ir, ir_value a, int64_t divisor);
ir_value ir_min(struct ir *ir, ir_value a, ir_value b);
ir_value ir_max(struct ir *ir, ir_value a, int64_t constant);
ir_value ir_bool(struct ir *ir, bool value);
ir_value ir_less(struct ir *ir, ir_value a, ir_value b);
ir_value ir_equal(struct ir *ir, ir_value a, ir_value b);
/* These treat none as true. */
ir_value ir_and(struct ir *ir, ir_value a, ir_value b);
ir_value ir_or(struct ir *ir, ir_value a, ir_value b);
ir_value ir_not(struct ir *ir, ir_value a);
bool ir_is_true(const struct ir *ir, ir_value a);
bool ir_is_false(const struct ir *ir, ir_value a);
ir_value ir_select(struct ir *ir, ir_value condition, ir_value a, ir_value b);
ir_value ir_aligned(struct ir *ir, ir_value pointer, int64_t bytes);

/* An index as the sum of a uniform part, a thread-dependent part and a constant. Empty parts are none. */
struct ir_index {
  ir_value uniform, varying;
  int64_t constant;
};
struct ir_index ir_split_index(struct ir *ir, ir_value index);
/* Evaluates an integer or a predicate in one thread of workgroup 0. Inputs that are known only at run time get an
 * arbitrary value in their range. */
int64_t ir_evaluate(const struct ir *ir, ir_value value, int64_t thread);

/* real.c */
ir_value ir_real(struct ir *ir, enum ir_type type, double value);
ir_value ir_add(struct ir *ir, ir_value a, ir_value b);
ir_value ir_sub(struct ir *ir, ir_value a, ir_value b);
ir_value ir_mul(struct ir *ir, ir_value a, ir_value b);
ir_value ir_neg(struct ir *ir, ir_value a);
/* Whether a value is the sum of two products. If so, it writes them to `products`. */
bool ir_match_product_sum(struct ir *ir, ir_value value, ir_value products[2]);
ir_value ir_to_real(struct ir *ir, enum ir_type type, ir_value integer);
/* `op` is one of the other real functions. `b` is none if it has one operand. */
ir_value ir_real_function(struct ir *ir, enum ir_op op, ir_value a, ir_value b);

/* memory.c */
struct ir_access {
  enum ir_storage storage;
  int width;
  enum ir_caching caching;
  bool local;
  ir_value pointer;        /* see IR_OPERAND_POINTER */
  ir_value index;          /* in scalars */
  ir_value predicate;      /* or none */
  enum ir_type type;       /* of a loaded sample */
  ir_value function, data; /* with `data`, the access calls `function`, or else the kernel's source */
  int64_t limit;           /* if nonzero, loaded integers lie in [0, limit) */
};
void ir_load(struct ir *ir, const struct ir_access *access, ir_value *values);
void ir_store(struct ir *ir, const struct ir_access *access, const ir_value *values);
/* `op` is IR_MAP_INPUT or IR_MAP_OUTPUT. It replaces the values. */
void ir_map(struct ir *ir, enum ir_op op, const struct ir_access *call, ir_value *values);
void ir_prefetch(struct ir *ir, const struct ir_access *access);
void ir_discard(struct ir *ir, const struct ir_access *access);
void ir_barrier(struct ir *ir);
void ir_cluster_begin_exchange(struct ir *ir);
void ir_cluster_end_exchange(struct ir *ir, ir_value bytes);
ir_value ir_fetch_increment(struct ir *ir, ir_value counters, ir_value index);
void ir_signal(struct ir *ir, ir_value counters, ir_value index);
void ir_wait(struct ir *ir, ir_value counters, ir_value index, ir_value target);
/* The IR_READ_ONLY signal and wait. */
void ir_signal_read_done(struct ir *ir, ir_value counters, ir_value index);
void ir_wait_read_done(struct ir *ir, ir_value counters, ir_value index, ir_value target);
