/* The instructions that execute once for all threads: scalar arithmetic, jumps and counters. */
#include <math.h>
#include <string.h>

#include "library/backend/cpu/sanitizer/sanitizer.h"

#define EVALUATE_REAL_OP(op, a, b, c, fused)                                                                           \
  ((op) == IR_ADD   ? (a) + (b)                                                                                        \
   : (op) == IR_SUB ? (a) - (b)                                                                                        \
   : (op) == IR_MUL ? (a) * (b)                                                                                        \
   : (op) == IR_NEG ? -(a)                                                                                             \
                    : fused(a, b, c))

static union ir_argument evaluate_scalar_op(const struct workgroup_state *workgroup, const struct ir_node *node,
                                            union ir_argument a, union ir_argument b, union ir_argument c) {
  union ir_argument result = {0};
  if (node->op == IR_SELECT)
    result = a.integer ? b : c;
  else if (ir_is_real_function(node))
    result = evaluate_real_function(node, get_node(workgroup, node->operand[0])->type, a, b);
  else if (node->op == IR_ALIGNED)
    result.integer = ((uintptr_t)a.pointer & (uintptr_t)(node->integer - 1)) == 0;
  else if (node->type == IR_F32)
    result.f32 = EVALUATE_REAL_OP(node->op, a.f32, b.f32, c.f32, fmaf);
  else if (node->type == IR_F64)
    result.f64 = EVALUATE_REAL_OP(node->op, a.f64, b.f64, c.f64, fma);
  else
    result.integer = evaluate_integer_op(node->op, a.integer, b.integer, c.integer);
  return result;
}

int64_t get_counter_offset(const struct workgroup_state *workgroup, const struct cpu_instruction *instruction) {
  return (get_scalar(workgroup, instruction->operands[2])->integer +
          get_node(workgroup, instruction->immediate)->integer) *
         (int64_t)sizeof(int32_t);
}

static int32_t *get_counter(const struct workgroup_state *workgroup, const struct cpu_instruction *instruction) {
  return (int32_t *)((char *)get_scalar(workgroup, instruction->operands[1])->pointer +
                     get_counter_offset(workgroup, instruction));
}

static bool jump_if(struct workgroup_state *workgroup, bool condition, uint32_t target) {
  if (condition)
    workgroup->next = workgroup->module->code + target;
  return true;
}

static bool suspend_workgroup(struct workgroup_state *workgroup, enum workgroup_status status) {
  workgroup->status = status;
  return false;
}

static bool suspend_and_retry(struct workgroup_state *workgroup, const struct cpu_instruction *instruction,
                              enum workgroup_status status) {
  workgroup->next = instruction;
  return suspend_workgroup(workgroup, status);
}

bool execute_control(struct workgroup_state *workgroup, const struct cpu_instruction *instruction) {
  union ir_argument *const first = get_scalar(workgroup, instruction->operands[0]);
  union ir_argument *const second = get_scalar(workgroup, instruction->operands[1]);
  const union ir_argument *const third = get_scalar(workgroup, instruction->operands[2]);
  const union ir_argument *const fourth = get_scalar(workgroup, instruction->operands[3]);
  workgroup->next = instruction + 1;
  switch (instruction->operation) {
  case OP_SCALAR:
    *first = evaluate_scalar_op(workgroup, get_node(workgroup, instruction->immediate), *second, *third, *fourth);
    return true;
  case OP_COPY_SCALAR:
    *first = *second;
    return true;
  case OP_PREFETCH_STRIDE:
    first->integer = (third->integer - second->integer) * fourth->integer;
    *second = *third;
    return true;
  case OP_TABLE:
    memcpy(first, workgroup->module->tables[instruction->immediate], instruction->thread_count * sizeof(int64_t));
    return true;
  case OP_IF:
    return jump_if(workgroup, !first->integer, instruction->immediate);
  case OP_ELSE:
    return jump_if(workgroup, true, instruction->immediate);
  case OP_LOOP:
    first->integer = 0;
    return jump_if(workgroup, second->integer <= 0, instruction->immediate);
  case OP_LOOP_END:
    return jump_if(workgroup, ++first->integer < second->integer, instruction->immediate + 1);
  case OP_BREAK_IF:
    return jump_if(workgroup, first->integer != 0, workgroup->module->code[instruction->immediate].immediate);
  case OP_FETCH_INCREMENT:
    first->integer = __atomic_fetch_add(get_counter(workgroup, instruction), 1, __ATOMIC_RELAXED);
    return true;
  case OP_SIGNAL:
    /* The checked mode delays a signal until its cluster is the oldest, so that no later workgroup satisfies a wait. */
    if (workgroup->sanitizer && !workgroup->sanitizer->cluster->is_oldest)
      return suspend_and_retry(workgroup, instruction, WORKGROUP_READY);
    __atomic_fetch_add(get_counter(workgroup, instruction), 1, __ATOMIC_RELEASE);
    return true;
  case OP_WAIT:
    if (__atomic_load_n(get_counter(workgroup, instruction), __ATOMIC_ACQUIRE) >= fourth->integer)
      return true;
    return suspend_and_retry(workgroup, instruction, WORKGROUP_WAITING);
  case OP_CLUSTER_BARRIER:
    return suspend_workgroup(workgroup, WORKGROUP_AT_CLUSTER_BARRIER);
  case OP_STOP:
    return suspend_workgroup(workgroup,
                             !workgroup->sanitizer || check_exit(workgroup) ? WORKGROUP_DONE : WORKGROUP_FAULTED);
  case OP_CHECK_ORDER:
    /* The workgroup yields, so that the workgroups of a launch interleave. */
    return suspend_workgroup(workgroup,
                             record_synchronization(workgroup, instruction) ? WORKGROUP_READY : WORKGROUP_FAULTED);
  default:
    return execute_check(workgroup, instruction) || suspend_workgroup(workgroup, WORKGROUP_FAULTED);
  }
}
