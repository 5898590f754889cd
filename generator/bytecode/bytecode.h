/* The bytecode that the GPU's interpreter runs: the IR with registers allocated, jumps in place of scopes, and one
 * scalar in each memory access. See docs/internals/interpreter.md. */
#pragma once

#include "generator/ir/ir.h"
#include "shared/support/arena.h"

/* The operations that are written by hand in generator/hip/prelude/interpreter.hip. The operands are a, b and c. */
#define BYTECODE_OPERATIONS(X)                                                                                         \
  X(STOP)                                                                                                              \
  X(MOVE)                                                                                                              \
  X(JUMP_IF) /* to instruction `immediate`, on the uniform condition a */                                              \
  X(JUMP_UNLESS)                                                                                                       \
  X(ARGUMENT)       /* the launch's argument number `immediate` */                                                     \
  X(ALIGNED)        /* whether pointer a is a multiple of `immediate` */                                               \
  X(LOCAL_POINTER)  /* the address of the workgroup's local memory */                                                  \
  X(REMOTE_POINTER) /* that of the workgroup with cluster rank a */                                                    \
  X(BARRIER)                                                                                                           \
  X(CLUSTER_BARRIER)                                                                                                   \
  X(FETCH_INCREMENT) /* these three have the counter at index b + immediate of pointer a */                            \
  X(SIGNAL)                                                                                                            \
  X(WAIT) /* until the counter is at least c */

/* Operation BYTECODE_FIRST_FORM + i is bytecode_forms[i]. */
enum bytecode_operation : uint8_t {
#define X(name) BYTECODE_##name,
  BYTECODE_OPERATIONS(X)
#undef X
      BYTECODE_FIRST_FORM
};

enum { FORM_OPERAND_COUNT = 3 };

/* An opcode at particular types. The interpreter's code for it comes from the HIP emitter, like a compiled kernel's. */
struct bytecode_form {
  enum ir_op op;                            /* a pure opcode, IR_LOAD or IR_STORE */
  enum ir_type type;                        /* of the result, or of the stored value */
  enum ir_type operand[FORM_OPERAND_COUNT]; /* of a pure opcode */
  enum ir_storage storage;                  /* of an access */
};
extern const struct bytecode_form bytecode_forms[];
extern const int bytecode_form_count;

enum bytecode_flags : uint8_t {
  BYTECODE_READS_WIDE = 1, /* some operand has two words */
  BYTECODE_WRITES = 2,
  BYTECODE_WRITES_WIDE = 4
};

/* The index of a value's first 32-bit word: in the thread's registers or, if it is negative, in the constants that
 * precede the instructions. Floats and booleans have one word, and other types two. */
typedef int16_t bytecode_slot;

/* An access is to scalar b + c + immediate of pointer a, under the predicate d. A store's value is in `result`. */
struct bytecode_instruction {
  uint8_t operation;
  uint8_t flags;
  bytecode_slot result, a, b, c, d;
  int32_t immediate;
};

/* Most nodes are real additions, products and negations, and each of those is exactly an FMA with a constant operand.
 * So they have an instruction of their own that needs no dispatch: two FMAs, which read before either writes. The top
 * two bits of the first `result` overlap the other format's `flags`, and hold the marks below. */
struct bytecode_fma_pair {
  struct bytecode_fma {
    bytecode_slot result, a, b, c;
  } fma[2];
};
enum { BYTECODE_FMA_MARK = 1 << 15, BYTECODE_DOUBLE_MARK = 1 << 14, BYTECODE_MAX_WORDS = 1 << 14 };
static_assert(sizeof(struct bytecode_instruction) == 16 && sizeof(struct bytecode_fma_pair) == 16);

/* The words of registers that a thread has in private memory. CUDA reserves a stack of 1 KiB for each thread that a GPU
 * can hold, and a larger frame would make it reserve more for the rest of the process. */
enum { BYTECODE_PRIVATE_WORDS = 224 };

struct bytecode {
  struct launch_config config; /* `local_bytes` includes any registers in local memory */
  const void *image;           /* the constants, and then the instructions */
  size_t image_bytes, constant_bytes;
  int32_t register_offset; /* in bytes, of the registers in local memory; zero if they are in private memory */
  int32_t register_stride; /* in words, from one thread's registers to the next thread's */
  /* Upper bounds on what one thread executes. */
  double instruction_count, fma_pair_count;
};

/* What the interpreter needs to know of bytecode that is in device memory. */
struct bytecode_location {
  const void *instructions;
  int32_t register_offset, register_stride;
  int32_t constant_words, instruction_words, thread_count;
};
struct bytecode_location bytecode_locate(const struct bytecode *bytecode, const void *device_image);

/* The interpreter's one kernel parameter. */
struct interpreter_parameters {
  union ir_argument arguments[IR_MAX_ARGUMENTS];
  struct bytecode_location bytecode;
};

/* Stands for the interpreter wherever a kernel is emitted, compiled or loaded. Each launch sets its dimensions. */
extern const struct ir_kernel interpreter_kernel;

/* Returns false if the interpreter cannot run the kernel: it calls a callback, has a node with no form, or needs more
 * than `max_local_bytes` of local memory. Runs under arena_run(). */
bool bytecode_translate(struct arena *arena, const struct ir_kernel *kernel, int32_t max_local_bytes,
                        struct bytecode *bytecode);
