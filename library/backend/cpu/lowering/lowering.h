/* Lowers IR to a module in three passes, under arena_run():
 * 1. select.c translates nodes to micro-ops (uops) on virtual registers (values), for one strip.
 * 2. fuse.c combines nearby micro-ops.
 * 3. schedule.c replicates the micro-ops for each strip, and allocates slots to the values. */
#pragma once

#include "library/backend/cpu/module.h"

/* An index into the lowering's values. The first ones are the fixed scalars, so zero means absent. */
typedef uint32_t value_id;

enum value_kind { VALUE_VECTOR32, VALUE_VECTOR64, VALUE_SCALAR };

struct virtual_register {
  enum value_kind kind;
  uint32_t scalar;              /* a scalar's index in the frame */
  uint32_t use_count;           /* fuse.c: the number of operands that read it */
  uint32_t first_uop, last_uop; /* schedule.c: its live range */
};

struct micro_op {
  enum cpu_operation operation;
  uint32_t immediate;
  uint8_t result_count;       /* the number of leading operands that it writes */
  bool is_boundary;           /* executes once, after all strips have executed the preceding micro-ops */
  bool has_pattern;           /* an access that has an access pattern */
  uint32_t opener;            /* for an ELSE or the end of a scope: the micro-op that jumps past this one */
  uint32_t instruction_index; /* the index of its most recently emitted instruction */
  value_id operand[ACCESS_OPERAND_COUNT];
};

struct node_info {
  /* None for a node with `thread_values` and for a vector NEG: get_as_vector() creates those on demand. */
  value_id value;
  const int64_t *thread_values;             /* its values, if they depend only on the thread index */
  const int64_t *may_hold;                  /* a predicate: the threads in which it can hold, or null for all */
  value_id vector, active, prefetch_stride; /* cached conversions, valid only in `block` */
  uint32_t block;
  uint32_t last_set;            /* a variable: its last IR_SET */
  struct pattern_set *patterns; /* an offset: the access patterns that use it */
};

struct lowering {
  struct arena *arena; /* for temporary data; the module has its own */
  struct module *module;
  const struct ir_node *nodes;
  int32_t threads;
  struct node_info *node_info;
  struct virtual_register *values;
  struct micro_op *uops;
  uint32_t value_count, value_capacity, uop_count, uop_capacity;
  uint32_t block; /* the first micro-op of the current basic block */
  int32_t strip_width, strip_count;
};

/* values.c */
void init_lowering(struct lowering *lowering);
value_id create_value(struct lowering *lowering, enum value_kind kind);
/* Returns the micro-op's index. */
uint32_t append_uop(struct lowering *lowering, struct micro_op uop);
/* Appends a micro-op with one new result, and returns that result. */
value_id append_computation(struct lowering *lowering, enum value_kind kind, enum cpu_operation operation,
                            uint32_t immediate, value_id a, value_id b, value_id c);
bool node_is_scalar(const struct lowering *lowering, ir_value node);
/* These return a node's value in the given form, and append a conversion if necessary. `user` is the node that error
 * messages name. */
value_id get_as_vector(struct lowering *lowering, ir_value node);
value_id get_as_scalar(struct lowering *lowering, ir_value node, ir_value user);
value_id get_prefetch_stride(struct lowering *lowering, ir_value node);
value_id get_active_count(struct lowering *lowering, ir_value predicate);

static inline enum value_kind get_vector_kind(const struct ir_node *node) {
  return node->type == IR_F32 ? VALUE_VECTOR32 : VALUE_VECTOR64;
}

/* Returns the 32-bit or 64-bit variant of a floating-point operation, according to the node's type. */
static inline enum cpu_operation get_sized_operation(enum cpu_operation operation, const struct ir_node *node) {
  return (enum cpu_operation)(operation + (get_vector_kind(node) == VALUE_VECTOR64));
}

/* select_arithmetic.c: returns the node's node_info.value. */
value_id select_pure(struct lowering *lowering, ir_value index);
/* select.c */
void select_uops(struct lowering *lowering);
/* fuse.c */
void fuse_uops(struct lowering *lowering);
/* schedule.c */
void schedule_uops(struct lowering *lowering);

/* access_pattern.c. An access can have a pattern if its byte offsets are known at load time and fit 32 bits. */
bool can_use_access_pattern(const struct lowering *lowering, const struct ir_node *access);
const struct access_pattern *get_access_pattern(struct lowering *lowering, const struct ir_node *access, int32_t strip);

static inline int32_t count_strip_threads(const struct lowering *lowering, int32_t strip) {
  const int32_t remaining = lowering->threads - strip * lowering->strip_width;
  return remaining < lowering->strip_width ? remaining : lowering->strip_width;
}
