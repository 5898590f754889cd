/* Operations on vectors of integers and booleans, in loops that the compiler vectorises. */
#include "library/backend/cpu/interpreter/simd/vector.h"

ALWAYS_INLINE void apply_binary_op(enum ir_op op, size_t thread_count, int64_t *restrict result, const int64_t *a,
                                   const int64_t *b) {
  for (size_t thread = 0; thread < thread_count; thread++)
    result[thread] = evaluate_integer_op(op, a[thread], b[thread], 0);
}

/* For a < 2^50, (a + 1/2) / divisor is further from any integer than the rounding error, so truncation is exact. */
static const int64_t max_reciprocal_dividend = (INT64_C(1) << 50) - 1;

ALWAYS_INLINE void divide_by_constant(enum ir_op op, size_t thread_count, int64_t *restrict result, const int64_t *a,
                                      int64_t divisor, int64_t max_dividend) {
  if ((divisor & (divisor - 1)) == 0) {
    const int shift = __builtin_ctzll((uint64_t)divisor);
    for (size_t thread = 0; thread < thread_count; thread++)
      result[thread] = op == IR_DIV ? (int64_t)((uint64_t)a[thread] >> shift) : a[thread] & (divisor - 1);
  } else if (max_dividend <= max_reciprocal_dividend) {
    const double reciprocal = 1 / (double)divisor;
    for (size_t thread = 0; thread < thread_count; thread++) {
      const int64_t dividend = a[thread] & max_reciprocal_dividend;
      const int64_t quotient = (int64_t)(((double)dividend + 0.5) * reciprocal);
      result[thread] = op == IR_DIV ? quotient : dividend - quotient * divisor;
    }
  } else {
    for (size_t thread = 0; thread < thread_count; thread++)
      result[thread] = evaluate_integer_op(op, a[thread], divisor, 0);
  }
}

static void dispatch_integer_op(const struct workgroup_state *workgroup, const struct ir_node *node,
                                size_t thread_count, int64_t *result, const int64_t *a, const int64_t *b) {
  const int64_t max_dividend = get_node(workgroup, node->operand[0])->high;
  switch (node->op) {
#define CASE(op)                                                                                                       \
  case op:                                                                                                             \
    apply_binary_op(op, thread_count, result, a, b);                                                                   \
    break
    CASE(IR_ADD);
    CASE(IR_MUL);
    CASE(IR_LESS);
    CASE(IR_EQUAL);
    CASE(IR_AND);
    CASE(IR_OR);
    CASE(IR_NOT);
    CASE(IR_MIN);
#undef CASE
  case IR_DIV:
    divide_by_constant(IR_DIV, thread_count, result, a, *b, max_dividend);
    break;
  default:
    divide_by_constant(IR_MOD, thread_count, result, a, *b, max_dividend);
  }
}

#define SELECT(type, thread_count, result, condition, if_true, if_false)                                               \
  for (size_t thread = 0; thread < (thread_count); thread++) {                                                         \
    const type true_value = ((const type *)(if_true))[thread];                                                         \
    const type false_value = ((const type *)(if_false))[thread];                                                       \
    ((type *)(result))[thread] = (condition)[thread] ? true_value : false_value;                                       \
  }

void VERSIONED(execute_integer_op)(const struct workgroup_state *workgroup, const struct cpu_instruction *instruction) {
  const struct ir_node *const node = get_node(workgroup, instruction->immediate);
  const size_t thread_count = instruction->thread_count;
  int64_t *const result = (int64_t *)(workgroup->frame + instruction->operands[0]);
  const int64_t *const a = (const int64_t *)(workgroup->frame + instruction->operands[1]);
  const int64_t *const b = (const int64_t *)(workgroup->frame + instruction->operands[2]);
  const int64_t *const c = (const int64_t *)(workgroup->frame + instruction->operands[3]);
  if (instruction->operation == OP_INTEGER) {
    dispatch_integer_op(workgroup, node, thread_count, result, a, b);
  } else if (instruction->operation == OP_COUNT_ACTIVE) {
    int64_t count = 0;
    for (size_t thread = 0; thread < thread_count; thread++)
      count += a[thread];
    *result = count;
  } else if (node->type == IR_F32) {
    SELECT(uint32_t, thread_count, result, a, b, c)
  } else {
    SELECT(uint64_t, thread_count, result, a, b, c)
  }
}
