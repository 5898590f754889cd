/* The widest SIMD vectors of the instruction set for which this directory is being compiled. */
#pragma once

#include <string.h>

#include "library/backend/cpu/interpreter/workgroup_state.h"

#define JOIN_EXPANDED(name, set) name##_##set
#define JOIN(name, set) JOIN_EXPANDED(name, set)
/* Appends the instruction set to a name, so that all variants can be linked together. */
#define VERSIONED(name) JOIN(name, INSTRUCTION_SET)

#define FOUR_WORDS(f, first, size, half)                                                                               \
  f(first, size, half), f((first) + 1, size, half), f((first) + 2, size, half), f((first) + 3, size, half)
#define EIGHT_WORDS(f, first, size, half) FOUR_WORDS(f, first, size, half), FOUR_WORDS(f, (first) + 4, size, half)

#ifdef __AVX512F__
enum { VECTOR_BYTES = 64 };
#define EACH_WORD(f, size, half) EIGHT_WORDS(f, 0, size, half), EIGHT_WORDS(f, 8, size, half)
#elifdef __AVX2__
enum { VECTOR_BYTES = 32 };
#define EACH_WORD(f, size, half) EIGHT_WORDS(f, 0, size, half)
#else
enum { VECTOR_BYTES = 16 };
#define EACH_WORD(f, size, half) FOUR_WORDS(f, 0, size, half)
#endif

enum { VECTOR_WORDS = VECTOR_BYTES / 4 };

/* Values are passed as `vector`. A constant `is_64_bit` says whether they hold doubles or floats. */
typedef uint32_t vector __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t vector64 __attribute__((vector_size(VECTOR_BYTES)));
typedef float floats __attribute__((vector_size(VECTOR_BYTES)));
typedef double doubles __attribute__((vector_size(VECTOR_BYTES)));

ALWAYS_INLINE vector vector_load(const char *from) {
  vector value;
  memcpy(&value, from, sizeof value);
  return value;
}

ALWAYS_INLINE void vector_store(char *to, vector value) { memcpy(to, &value, sizeof value); }

ALWAYS_INLINE vector vector_splat(const char *from, bool is_64_bit) {
  uint64_t bits = 0;
  uint32_t word = 0;
  if (is_64_bit)
    memcpy(&bits, from, sizeof bits);
  else
    memcpy(&word, from, sizeof word);
  return is_64_bit ? (vector)((vector64){0} + bits) : (vector){0} + word;
}

#define SHUFFLE(a, b, f, size, half) __builtin_shufflevector(a, b, EACH_WORD(f, size, half))
#define SHUFFLE_PAIR(pair, a, b, f, size) ((pair)[0] = SHUFFLE(a, b, f, size, 0), (pair)[1] = SHUFFLE(a, b, f, size, 1))

/* The source word, in two concatenated vectors, of word i of result `half`, for values of `size` words. */
#define UNZIPPED(i, size, half) (((i) / (size) * 2 + (half)) * (size) + (i) % (size))
#define ZIPPED(i, size, half)                                                                                          \
  ((i) / (size) % 2 * VECTOR_WORDS + (half) * VECTOR_WORDS / 2 + (i) / (size) / 2 * (size) + (i) % (size))

/* Deinterleaves the concatenation of a and b into its even and its odd values. */
ALWAYS_INLINE void vector_unzip(vector pair[2], vector a, vector b, bool is_64_bit) {
  if (is_64_bit)
    SHUFFLE_PAIR(pair, a, b, UNZIPPED, 2);
  else
    SHUFFLE_PAIR(pair, a, b, UNZIPPED, 1);
}

/* Interleaves the values of a and b. */
ALWAYS_INLINE void vector_zip(vector pair[2], vector a, vector b, bool is_64_bit) {
  if (is_64_bit)
    SHUFFLE_PAIR(pair, a, b, ZIPPED, 2);
  else
    SHUFFLE_PAIR(pair, a, b, ZIPPED, 1);
}

/* integers.c: OP_INTEGER, OP_SELECT and OP_COUNT_ACTIVE. */
void VERSIONED(execute_integer_op)(const struct workgroup_state *workgroup, const struct cpu_instruction *instruction);
/* memory.c */
void VERSIONED(execute_load)(const struct workgroup_state *workgroup, const struct cpu_access *access);
void VERSIONED(execute_store)(const struct workgroup_state *workgroup, const struct cpu_access *access);
