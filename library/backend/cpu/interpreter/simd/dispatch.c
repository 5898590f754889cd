/* The interpreter's dispatch loop, and floating-point vector arithmetic. All instruction sets give identical bits. */
#include "library/backend/cpu/interpreter/simd/vector.h"

#define ARITHMETIC(a, symbol, b, is_64_bit)                                                                            \
  ((is_64_bit) ? (vector)((doubles)(a)symbol(doubles)(b)) : (vector)((floats)(a)symbol(floats)(b)))

ALWAYS_INLINE vector negate_if(bool negative, vector a, bool is_64_bit) {
  return !negative ? a : is_64_bit ? (vector)(-(doubles)a) : (vector)(-(floats)a);
}

ALWAYS_INLINE vector vector_fma(vector a, vector b, vector c, bool is_64_bit) {
  doubles double_result = {0};
  floats result = {0};
  if (is_64_bit)
    for (int i = 0; i < VECTOR_WORDS / 2; i++)
      double_result[i] = __builtin_fma(((doubles)a)[i], ((doubles)b)[i], ((doubles)c)[i]);
  else
    for (int i = 0; i < VECTOR_WORDS; i++)
      result[i] = __builtin_fmaf(((floats)a)[i], ((floats)b)[i], ((floats)c)[i]);
  return is_64_bit ? (vector)double_result : (vector)result;
}

#define ADD(a, b) ARITHMETIC(a, +, b, is_64_bit)
#define SUB(a, b) ARITHMETIC(a, -, b, is_64_bit)
#define MUL(a, b) ARITHMETIC(a, *, b, is_64_bit)

/* `operation` is a compile-time constant, so only one case and its loads remain after inlining. */
ALWAYS_INLINE void compute_real_op(enum cpu_operation operation, bool is_64_bit, vector *r, vector a, vector b,
                                   vector c, vector d) {
  switch (operation) {
  case OP_ADD:
    r[0] = ADD(a, b);
    break;
  case OP_SUB:
    r[0] = SUB(a, b);
    break;
  case OP_MUL:
  case OP_SCALE:
    r[0] = MUL(a, b);
    break;
  case OP_NEG:
  case OP_SPLAT:
  case OP_COPY:
    r[0] = negate_if(operation == OP_NEG, a, is_64_bit);
    break;
  case OP_BUTTERFLY:
    r[0] = ADD(a, b);
    r[1] = SUB(a, b);
    break;
  case OP_NESTED_BUTTERFLY:
    r[0] = ADD(ADD(a, b), ADD(c, d));
    r[1] = SUB(ADD(a, b), ADD(c, d));
    r[2] = SUB(a, b);
    r[3] = SUB(c, d);
    break;
  case OP_DUAL_FMA:
    r[0] = vector_fma(a, b, c, is_64_bit);
    r[1] = vector_fma(a, d, c, is_64_bit);
    break;
  case OP_COMPLEX_MUL:
    r[0] = vector_fma(negate_if(true, b, is_64_bit), d, MUL(a, c), is_64_bit);
    r[1] = vector_fma(b, c, MUL(a, d), is_64_bit);
    break;
  default: {
    /* The FMA operations come in groups of four, in which two bits encode the signs of the product and the addend. */
    const int signs = (operation - OP_FMA) / 2 % 4;
    r[0] = vector_fma(negate_if(signs & 2, a, is_64_bit), b, negate_if(signs & 1, c, is_64_bit), is_64_bit);
  }
  }
}

ALWAYS_INLINE bool is_scalar_operand(enum cpu_operation operation, int i) {
  if (operation == OP_DUAL_FMA)
    return i % 2;
  return operation == OP_SPLAT || (i == 1 && operation >= OP_FMA_SCALAR && operation <= OP_SCALE);
}

ALWAYS_INLINE int get_result_count(enum cpu_operation operation) {
  return operation < OP_BUTTERFLY ? 1 : operation == OP_NESTED_BUTTERFLY ? 4 : 2;
}

enum { MAX_ARITY = MAX_OPERANDS / 2, UNROLL_FACTOR = 4 };

/* An absent operand points to the start of the frame, which is longer than any slot. Its value is ignored. */
struct operand_pointers {
  char *results[MAX_ARITY];
  const char *operands[MAX_ARITY];
  vector scalars[MAX_ARITY];
};

ALWAYS_INLINE void execute_one_vector(enum cpu_operation operation, bool is_64_bit,
                                      const struct operand_pointers *pointers, size_t offset) {
  vector values[MAX_ARITY];
  vector results[MAX_ARITY];
#pragma GCC unroll 4
  for (int i = 0; i < MAX_ARITY; i++)
    values[i] = is_scalar_operand(operation, i) ? pointers->scalars[i] : vector_load(pointers->operands[i] + offset);
  compute_real_op(operation, is_64_bit, results, values[0], values[1], values[2], values[3]);
#pragma GCC unroll 4
  for (int i = 0; i < get_result_count(operation); i++)
    vector_store(pointers->results[i] + offset, results[i]);
}

ALWAYS_INLINE void execute_real_op(enum cpu_operation operation, bool is_64_bit, char *frame,
                                   const struct cpu_instruction *instruction) {
  const size_t bytes = instruction->thread_count * (is_64_bit ? sizeof(double) : sizeof(float));
  struct operand_pointers pointers;
#pragma GCC unroll 4
  for (int i = 0; i < MAX_ARITY; i++) {
    pointers.results[i] = frame + instruction->operands[i];
    pointers.operands[i] = frame + instruction->operands[get_result_count(operation) + i];
    pointers.scalars[i] = vector_splat(pointers.operands[i], is_64_bit);
  }
  if (operation == OP_COPY && ((const union ir_argument *)pointers.operands[2])->integer)
    pointers.operands[0] = pointers.operands[1];
  /* Unrolling reduces the loop branches in the branch predictor's history, which the dispatch needs. */
  size_t offset = 0;
  for (; offset + (UNROLL_FACTOR - 1) * VECTOR_BYTES < bytes; offset += UNROLL_FACTOR * VECTOR_BYTES)
#pragma GCC unroll 4
    for (size_t i = 0; i < UNROLL_FACTOR; i++)
      execute_one_vector(operation, is_64_bit, &pointers, offset + i * VECTOR_BYTES);
  for (; offset < bytes; offset += VECTOR_BYTES)
    execute_one_vector(operation, is_64_bit, &pointers, offset);
}

enum workgroup_status VERSIONED(run)(struct workgroup_state *workgroup) {
  char *const frame = workgroup->frame;
  const struct cpu_access *const accesses = workgroup->module->accesses;
  for (const struct cpu_instruction *next = workgroup->next;;) {
    const struct cpu_instruction *const instruction = next++;
    switch (instruction->operation) {
#define X(name)                                                                                                        \
  case OP_##name:                                                                                                      \
    execute_real_op(OP_##name, false, frame, instruction);                                                             \
    break;                                                                                                             \
  case OP_##name##_DOUBLE:                                                                                             \
    execute_real_op(OP_##name, true, frame, instruction);                                                              \
    break;
      REAL_OPERATIONS(X)
#undef X
    case OP_LOAD:
      VERSIONED(execute_load)(workgroup, &accesses[instruction->immediate]);
      break;
    case OP_STORE:
      VERSIONED(execute_store)(workgroup, &accesses[instruction->immediate]);
      break;
    case OP_REAL_FUNCTION:
      execute_real_function(workgroup, instruction);
      break;
    case OP_INTEGER:
    case OP_SELECT:
    case OP_COUNT_ACTIVE:
      VERSIONED(execute_integer_op)(workgroup, instruction);
      break;
    default:
      if (!execute_control(workgroup, instruction))
        return workgroup->status;
      next = workgroup->next;
    }
  }
}
