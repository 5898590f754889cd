/* The state of a running workgroup, and the functions that the interpreter's files share. */
#pragma once

#include "library/backend/cpu/module.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

struct workgroup_state {
  const struct module *module;
  char *frame;
  const struct cpu_instruction *next;
  enum workgroup_status status;
  struct workgroup_sanitizer *sanitizer; /* null outside the checked mode */
};

static inline union ir_argument *get_scalar(const struct workgroup_state *workgroup, uint32_t offset) {
  return (union ir_argument *)(workgroup->frame + offset);
}

static inline union ir_argument *get_fixed_scalar(const struct workgroup_state *workgroup, enum fixed_scalar index) {
  return get_scalar(workgroup, index * sizeof(union ir_argument));
}

/* Null if the operand is absent. */
static inline int64_t *get_integer_vector(const struct workgroup_state *workgroup, uint32_t offset) {
  return offset ? (int64_t *)(workgroup->frame + offset) : nullptr;
}

static inline const struct ir_node *get_node(const struct workgroup_state *workgroup, uint32_t index) {
  return &workgroup->module->kernel.nodes[index];
}

/* Returns the scalar index to which each thread adds its offset. */
static inline int64_t get_access_base(const struct workgroup_state *workgroup, const struct cpu_access *access) {
  return get_scalar(workgroup, access->operands[ACCESS_BASE])->integer + access->displacement;
}

/* Evaluates an IR operation on integers or booleans. Overflow wraps. */
ALWAYS_INLINE int64_t evaluate_integer_op(enum ir_op op, int64_t a, int64_t b, int64_t c) {
  switch (op) {
  case IR_ADD:
    return (int64_t)((uint64_t)a + (uint64_t)b);
  case IR_MUL:
    return (int64_t)((uint64_t)a * (uint64_t)b);
  case IR_DIV:
    return b > 0 ? a / b : 0;
  case IR_MOD:
    return b > 0 ? a % b : 0;
  case IR_LESS:
    return a < b;
  case IR_EQUAL:
    return a == b;
  case IR_AND:
    return a & b;
  case IR_OR:
    return a | b;
  case IR_NOT:
    return a ^ 1;
  case IR_MIN:
    return a < b ? a : b;
  default:
    return a ? b : c;
  }
}

/* real_functions.c: a node for which ir_is_real_function() holds, on scalars, and as OP_REAL_FUNCTION. */
union ir_argument evaluate_real_function(const struct ir_node *node, enum ir_type operand_type, union ir_argument a,
                                         union ir_argument b);
void execute_real_function(const struct workgroup_state *workgroup, const struct cpu_instruction *instruction);

/* control.c: executes an instruction without vector arithmetic, and sets workgroup->next. Returns false if the
 * workgroup must stop running, with the reason in workgroup->status. */
bool execute_control(struct workgroup_state *workgroup, const struct cpu_instruction *instruction);
/* Returns the counter's byte offset from its pointer argument. */
int64_t get_counter_offset(const struct workgroup_state *workgroup, const struct cpu_instruction *instruction);

/* callback.c: calls the access's callback for each active thread, with that thread's element in the staging buffer. */
void execute_callback(const struct workgroup_state *workgroup, const struct cpu_access *access, char *staging);

/* cluster.c: the workgroups of one cluster, which are interleaved on one host thread. Most clusters have one. */
struct cluster_state {
  struct workgroup_state *workgroups;
  int32_t size;
};
/* Returns false if memory ran out. */
bool cluster_create(struct cluster_state *cluster, const struct module *module, const struct launch *launch);
void cluster_destroy(const struct cluster_state *cluster);
/* Resets the cluster to the first instruction of the launch's cluster number `index`. */
void cluster_start(const struct cluster_state *cluster, int64_t index);
/* A workgroup may signal another in its cluster and then wait itself, so a deadlock is reported only after this many
 * consecutive WAITING rounds. */
enum { DEADLOCK_ROUND_LIMIT = 64 };
/* Runs each workgroup until it yields. Returns READY, DONE, FAULTED, or WAITING if progress needs a signal. */
enum workgroup_status cluster_advance(const struct cluster_state *cluster);

interpreter_function run_baseline, run_avx2, run_avx512;
