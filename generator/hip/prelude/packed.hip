// Two single-precision operations, which define the variables x and y. CDNA 2 and later do both in one instruction.
//
// The compiler needs extra instructions to negate one half of an operand, so those operations are written in assembly.
// They read only vector registers, because the compiler does not see the wait states that scalar ones may need.
#if defined(__gfx90a__) || defined(__gfx942__) || defined(__gfx950__) || defined(MOCK_INSTRUCTION)
#if __has_builtin(__builtin_elementwise_fma)
typedef float packed __attribute__((ext_vector_type(2)));
#define PAIR(low, high) (packed{low, high})
#define VECTOR_ADD(result, a, b) result = a + b
#define VECTOR_MUL(result, a, b) result = a * b
#define VECTOR_FMA(result, a, b, c) result = __builtin_elementwise_fma(a, b, c)
#ifndef MOCK_INSTRUCTION
#define MODIFIED_ADD(result, a, b, modifiers) asm("v_pk_add_f32 %0, %1, %2" modifiers : "=v"(result) : "v"(a), "v"(b))
#define MODIFIED_MUL(result, a, b, modifiers) asm("v_pk_mul_f32 %0, %1, %2" modifiers : "=v"(result) : "v"(a), "v"(b))
#define MODIFIED_FMA(result, a, b, c, modifiers) \
  asm("v_pk_fma_f32 %0, %1, %2, %3" modifiers : "=v"(result) : "v"(a), "v"(b), "v"(c))
#endif
#define PACKED(x, x_value, y, y_value, operation, ...) \
  packed x##y; operation(x##y, __VA_ARGS__); float x = x##y[0], y = x##y[1]
#define COMPUTE_PAIR_HERE(x, y) COMPUTE_HERE(x##y)
#endif
#endif
#ifndef PACKED
#define PACKED(x, x_value, y, y_value, ...) float x = x_value, y = y_value
#define COMPUTE_PAIR_HERE(x, y) COMPUTE_HERE(x); COMPUTE_HERE(y)
#endif
