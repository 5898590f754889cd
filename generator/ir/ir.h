/* The kernel IR: a flat list of SSA nodes that every thread of a workgroup executes in order. See docs/internals/ir.md.
 *
 * Control flow is structured and uniform: all threads of a workgroup take the same branches and iterations. Threads
 * differ only through the predicates of memory accesses. Integers have no declared width: each node has a value range,
 * and a back end computes in 32 bits where the ranges allow (ir_is_wide). */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "treefft/treefft.h"

/* An index into the kernel's nodes. Zero is "none"; as a predicate it means "always". */
typedef uint32_t ir_value;

enum ir_type : uint8_t { IR_VOID, IR_BOOL, IR_INT, IR_F32, IR_F64, IR_POINTER };

/* The format of a scalar in memory. F16 is loaded as IR_F32, and stored with rounding to nearest even. U16 and I32 are
 * loaded as IR_INT. */
enum ir_storage : uint8_t {
  IR_STORAGE_F16,
  IR_STORAGE_F32,
  IR_STORAGE_F64,
  IR_STORAGE_U16,
  IR_STORAGE_I32,
  IR_STORAGE_BF16, /* like F16 */
  /* Integer samples: load only, converted to the node's floating-point type. */
  IR_SAMPLE_I8,
  IR_SAMPLE_U8,
  IR_SAMPLE_I16,
  IR_SAMPLE_U16,
  IR_STORAGE_COUNT
};

/* The cache policy of a global access. It never affects results, except that IR_COHERENT is required to read data that
 * another workgroup of the same launch wrote. An IR_READ_ONLY SIGNAL and WAIT publish no data: they only order the
 * stores after the WAIT behind the loads whose values were used before the SIGNAL. */
enum ir_caching : uint8_t { IR_CACHED, IR_READ_ONLY, IR_STREAMING, IR_COHERENT };

/* Flags for what a value depends on. A value with no flag is a constant; one without IR_BY_THREAD is uniform. */
enum ir_varies : uint8_t {
  IR_BY_THREAD = 1,
  IR_BY_WORKGROUP = 2,
  IR_BY_LAUNCH = 4,
  IR_BY_MEMORY = 8,
  IR_BY_ITERATION = 16,
};

/* The two barriers of a cluster exchange. A kernel executes them alternately, in this order. Its only accesses to
 * another workgroup's local memory are two-component floating-point stores between them. The last
 * IR_CLUSTER_BARRIER_BYTES of local memory are reserved for the barrier object. */
enum ir_cluster_order {
  /* Orders each workgroup's accesses to its own local memory before the remote stores to it. */
  IR_CLUSTER_BEGIN_EXCHANGE,
  /* Orders the remote stores before the owner's accesses. Operand IR_OPERAND_VALUE is the byte count that it receives.
   */
  IR_CLUSTER_END_EXCHANGE
};
enum { IR_CLUSTER_BARRIER_BYTES = 16 };

enum ir_class {
  IR_PURE,  /* equal nodes are merged, unused ones dropped */
  IR_READ,  /* never reordered or merged; dropped if unused */
  IR_EFFECT /* never reordered, merged or dropped */
};

/* The operands of a memory access. Each thread whose predicate holds accesses `width` adjacent scalars, starting at
 * scalar index base + offset + displacement; the other threads load zero. The address is aligned to the whole width.
 * `base` is uniform; `base` and `offset` may be none. */
enum ir_access_operand {
  IR_OPERAND_POINTER, /* global: an argument. Local: none, or the cluster rank of the workgroup that owns the memory */
  IR_OPERAND_BASE,
  IR_OPERAND_OFFSET,
  IR_OPERAND_PREDICATE,
  IR_OPERAND_VALUE,                           /* the first of a store's `width` values */
  IR_OPERAND_FUNCTION = IR_OPERAND_VALUE + 2, /* a callback's function and user data; its width is 1 or 2 */
  IR_OPERAND_DATA,
  IR_MAX_OPERANDS
};

/* X(name, class, C operator or null) */
#define IR_OPCODES(X)                                                                                                  \
  X(NONE, PURE, nullptr)                                                                                               \
  X(CONSTANT, PURE, nullptr)        /* `integer` (also for IR_BOOL), or `real`, already rounded to the type */         \
  X(ARGUMENT, PURE, nullptr)        /* the launch's argument number `integer` */                                       \
  X(THREAD_INDEX, PURE, nullptr)    /* the thread's index in its workgroup */                                          \
  X(WORKGROUP_INDEX, PURE, nullptr) /* the workgroup's index in the launch; modulo `cluster` it is the cluster rank */ \
  X(ADD, PURE, "+")                 /* integer or real */                                                              \
  X(SUB, PURE, "-")                 /* real */                                                                         \
  X(MUL, PURE, "*")                 /* integer or real */                                                              \
  X(NEG, PURE, nullptr)             /* real */                                                                         \
  X(FMA, PURE, nullptr)             /* real: a * b + c, rounded once; no other operation is ever fused */              \
  X(DIV, PURE, "/")                 /* a non-negative integer by a positive constant */                                \
  X(MOD, PURE, "%")                 /* the same */                                                                     \
  X(LESS, PURE, "<")                /* integers */                                                                     \
  X(EQUAL, PURE, "==")              /* integers */                                                                     \
  X(AND, PURE, "&")                 /* booleans */                                                                     \
  X(OR, PURE, "|")                  /* booleans */                                                                     \
  X(NOT, PURE, nullptr)             /* a boolean */                                                                    \
  X(MIN, PURE, nullptr)             /* integers */                                                                     \
  X(SELECT, PURE, nullptr)          /* a ? b : c, for integers or reals */                                             \
  X(TO_REAL, PURE, nullptr)      /* an integer, rounded to the type. This and the next seven are the real functions */ \
  X(REAL_LESS, PURE, "<")        /* false if either real is NaN */                                                     \
  X(REAL_EQUAL, PURE, "==")      /* the same */                                                                        \
  X(QUOTIENT, PURE, "/")         /* reals, correctly rounded */                                                        \
  X(SQRT, PURE, nullptr)         /* correctly rounded */                                                               \
  X(FLOOR, PURE, nullptr)        /* the result is a real */                                                            \
  X(POWER_OF_TWO, PURE, nullptr) /* 2^a for an integral real a; unspecified unless the result is normal */             \
  X(EXPONENT, PURE, nullptr)     /* a real's exponent field minus the bias, as a real */                               \
  X(ALIGNED, PURE, nullptr)      /* whether a pointer is a multiple of `integer` bytes, a power of two */              \
  X(COMPONENT, PURE, nullptr)    /* scalar number `integer` of a load or a callback: the only way to use one */        \
  X(LOAD, READ, nullptr)         /* global memory; `integer` is the displacement, as in all accesses */                \
  X(STORE, EFFECT, nullptr)                                                                                            \
  X(PREFETCH, EFFECT, nullptr) /* a hint: another workgroup will soon load this scalar's cache line */                 \
  X(DISCARD, EFFECT, nullptr)  /* makes the 128-byte line that ends with this scalar undefined */                      \
  X(LOAD_LOCAL, READ, nullptr)                                                                                         \
  X(STORE_LOCAL, EFFECT, nullptr)                                                                                      \
  X(CALL_LOAD, EFFECT, nullptr) /* a treefft_callback; its offset is the scalar index divided by the width */          \
  X(CALL_STORE, EFFECT, nullptr)                                                                                       \
  X(MAP_INPUT, EFFECT, nullptr) /* a callback that takes values like a store, and returns them like a load */          \
  X(MAP_OUTPUT, EFFECT, nullptr)                                                                                       \
  X(BARRIER, EFFECT, nullptr)         /* orders the workgroup's memory accesses */                                     \
  X(CLUSTER_BARRIER, EFFECT, nullptr) /* `integer` is an enum ir_cluster_order */                                      \
  X(FETCH_INCREMENT, EFFECT, nullptr) /* adds 1 per workgroup to the I32 at pointer + base; the old value */           \
  X(SIGNAL, EFFECT, nullptr)          /* a barrier, a device-scope release, then the same increment */                 \
  X(WAIT, EFFECT, nullptr)   /* until the counter is at least operand IR_OPERAND_VALUE; then acquire, barrier */       \
  X(VARIABLE, READ, nullptr) /* declares a mutable value, which is undefined until its first SET */                    \
  X(SET, EFFECT, nullptr)    /* variable a = b */                                                                      \
  X(GET, READ, nullptr)      /* the current value of variable a */                                                     \
  X(IF, EFFECT, nullptr)     /* IF ... [ELSE ...] END, on the uniform condition a */                                   \
  X(ELSE, EFFECT, nullptr)                                                                                             \
  X(LOOP, EFFECT, nullptr)     /* LOOP ... END, a times (uniform); its value is the iteration index */                 \
  X(BREAK_IF, EFFECT, nullptr) /* exits the innermost loop if the uniform condition a holds */                         \
  X(END, EFFECT, nullptr)

enum ir_op : uint8_t {
#define X(name, class, symbol) IR_##name,
  IR_OPCODES(X)
#undef X
      IR_OPCODE_COUNT
};

struct ir_opcode {
  const char *name;
  enum ir_class class;
  const char *symbol;
};
extern const struct ir_opcode ir_opcodes[IR_OPCODE_COUNT];

struct ir_node {
  enum ir_op op;
  enum ir_type type; /* for a load, the type of its components */
  enum ir_varies varies;
  enum ir_storage storage; /* this and the next two are for memory accesses */
  uint8_t width;           /* 1, 2 or 4 scalars, and at most 16 bytes */
  enum ir_caching caching;
  ir_value operand[IR_MAX_OPERANDS];
  union {
    int64_t integer;
    double real;
  };
  int64_t low, high; /* IR_INT: inclusive bounds that hold in every thread, regardless of predicates */
};

enum { IR_MAX_ARGUMENTS = 72, IR_NAME_BYTES = 64, IR_MAX_DEPTH = 8 };

/* How a kernel is launched. */
struct launch_config {
  char name[IR_NAME_BYTES];
  int32_t threads;
  int32_t local_bytes;
  int32_t resident_workgroups; /* the target workgroup count per compute unit, which limits the registers */
  int32_t cluster;             /* workgroups that share local memory, or 1 */
  int32_t argument_count;      /* some of them may be unused */
  int32_t is_interpreter;      /* see interpreter_kernel in generator/bytecode/bytecode.h */
};

/* A finished kernel. It has no unused nodes, operands precede their users, and a node created inside a branch or a loop
 * is used only there. nodes[0] is IR_NONE. */
struct ir_kernel {
  struct launch_config config;
  const struct ir_node *nodes;
  uint32_t count;
  const char *source[2];             /* the input and output callback source, for calls with no IR_OPERAND_FUNCTION */
  treefft_linked_callback linked[2]; /* for such calls on a side that has no source */
};

static inline bool ir_has_linked_callback(const struct ir_kernel *kernel) {
  return kernel->linked[0].code || kernel->linked[1].code;
}

/* One kernel argument. The IR_ARGUMENT node's type selects the member. Integers always take 64 bits. */
union ir_argument {
  void *pointer;
  int64_t integer;
  float f32;
  double f64;
};

static inline bool ir_is_wide(const struct ir_node *node) {
  return node->type == IR_INT && (node->low < INT32_MIN || node->high > INT32_MAX);
}

static inline bool ir_is_real_function(const struct ir_node *node) {
  return node->op >= IR_TO_REAL && node->op <= IR_EXPONENT;
}

static inline bool ir_is_call(const struct ir_node *node) {
  return node->op >= IR_CALL_LOAD && node->op <= IR_MAP_OUTPUT;
}

static inline bool ir_is_local_access(const struct ir_node *node) {
  return node->op == IR_LOAD_LOCAL || node->op == IR_STORE_LOCAL;
}

static inline int ir_storage_bytes(enum ir_storage storage) {
  static const int8_t bytes[IR_STORAGE_COUNT] = {
      [IR_STORAGE_F16] = 2,  [IR_STORAGE_F32] = 4, [IR_STORAGE_F64] = 8, [IR_STORAGE_U16] = 2, [IR_STORAGE_I32] = 4,
      [IR_STORAGE_BF16] = 2, [IR_SAMPLE_I8] = 1,   [IR_SAMPLE_U8] = 1,   [IR_SAMPLE_I16] = 2,  [IR_SAMPLE_U16] = 2};
  return bytes[storage];
}
