/* A kernel lowered to the interpreter's instructions.
 *
 * A workgroup's threads are divided into strips (strip mining) whose values fit the L1 or L2 cache. Between two
 * barriers, the code holds the whole instruction sequence once per strip. Operands are byte offsets into the
 * workgroup's frame, which holds the scalars, a staging buffer, local memory and the vector slots. A slot holds one
 * value for each thread of a strip. Integers and booleans take 64 bits. */
#pragma once

#include "library/backend/device.h"
#include "shared/support/arena.h"

enum { CHUNK_BYTES = 64, MAX_WIDTH = 4, MAX_ELEMENT_BYTES = 16, MAX_THREADS = 4096 };

/* A frame starts with the scalars, each a union ir_argument. These have fixed indices. Offset zero also denotes an
 * absent operand. */
enum fixed_scalar {
  SCALAR_ZERO,
  SCALAR_WORKGROUP_INDEX,
  SCALAR_LOCAL_MEMORY,         /* the address of the workgroup's local memory */
  SCALAR_CLUSTER_LOCAL_MEMORY, /* the same for the cluster's rank 0 */
  SCALAR_PREFETCH_ENABLED,     /* 1 if the launch prefetches, otherwise 0 */
  SCALAR_ARGUMENTS,
  FIXED_SCALAR_COUNT = SCALAR_ARGUMENTS + IR_MAX_ARGUMENTS
};

/* Operations on floating-point vectors. An instruction lists its results, then its operands. In the comments, lowercase
 * letters are vectors and capitals are scalars. */
#define REAL_OPERATIONS(X)                                                                                             \
  X(ADD)              /* r = a + b */                                                                                  \
  X(SUB)              /* r = a - b */                                                                                  \
  X(MUL)              /* r = a b */                                                                                    \
  X(NEG)              /* r = -a */                                                                                     \
  X(FMA)              /* r = a b + c */                                                                                \
  X(FMS)              /* r = a b - c */                                                                                \
  X(FNMA)             /* r = -a b + c */                                                                               \
  X(FNMS)             /* r = -a b - c */                                                                               \
  X(FMA_SCALAR)       /* r = a B + c */                                                                                \
  X(FMS_SCALAR)       /* r = a B - c */                                                                                \
  X(FNMA_SCALAR)      /* r = -a B + c */                                                                               \
  X(FNMS_SCALAR)      /* r = -a B - c */                                                                               \
  X(SCALE)            /* r = a B */                                                                                    \
  X(SPLAT)            /* r = A; SPLAT and COPY are also used for integers */                                           \
  X(COPY)             /* r = C ? b : a */                                                                              \
  X(BUTTERFLY)        /* r, s = a + b, a - b; this and the following come from fuse.c */                               \
  X(NESTED_BUTTERFLY) /* r, s = (a + b) + (c + d), (a + b) - (c + d); t, u = a - b, c - d */                           \
  X(DUAL_FMA)         /* r, s = a B + c, a D + c */                                                                    \
  X(COMPLEX_MUL)      /* r, s = a c - b d, a d + b c, where the products of b are fused */

enum cpu_operation : uint16_t {
#define X(name) OP_##name, OP_##name##_DOUBLE,
  REAL_OPERATIONS(X)
#undef X
      OP_LOAD, /* performs accesses[immediate] */
  OP_STORE,
  OP_INTEGER,         /* r = node `immediate` applied to integer vectors; a divisor is a scalar */
  OP_SELECT,          /* r = a ? b : c, in the type of node `immediate` */
  OP_REAL_FUNCTION,   /* r = node `immediate`, a real function, applied to a and b */
  OP_COUNT_ACTIVE,    /* r[0] = the number of threads in which a holds */
  OP_TABLE,           /* r = tables[immediate] */
  OP_SCALAR,          /* R = node `immediate` applied to scalars */
  OP_COPY_SCALAR,     /* R = a[0], or R = A */
  OP_PREFETCH_STRIDE, /* R = (A - S) B, S = A: the change in A since this instruction last ran in this frame */
  OP_IF,              /* unless A, jumps to instruction `immediate` */
  OP_ELSE,            /* jumps to instruction `immediate` */
  OP_LOOP,            /* R = 0; unless R < A, jumps to instruction `immediate`, which follows the loop */
  OP_LOOP_END,        /* R += 1; if R < A, repeats the body of the OP_LOOP at instruction `immediate` */
  OP_BREAK_IF,        /* if A, exits the OP_LOOP at instruction `immediate` */
  OP_FETCH_INCREMENT, /* R = the old value of counter B of the array at A; `immediate` is the node */
  OP_SIGNAL,          /* the same operands, with R absent */
  OP_WAIT,            /* as OP_SIGNAL, with the target in C */
  OP_CLUSTER_BARRIER,
  /* Only in the checked mode. */
  OP_CHECK_ACCESS,  /* checks the access that follows */
  OP_CHECK_COUNTER, /* checks the counter operation that follows, and has the same operands */
  OP_CHECK_RANGE,   /* checks that a, or else B, lies in the range of node `immediate` */
  OP_CHECK_UNIFORM, /* checks that a, an operand of node `immediate`, is uniform */
  OP_CHECK_ORDER,   /* records that node `immediate`, a barrier or a counter operation, has completed */
  OP_STOP,
  OP_NOP /* only during lowering: it produces no instruction */
};

enum { MAX_OPERANDS = 8 };

struct cpu_instruction {
  enum cpu_operation operation;
  uint16_t thread_count;
  uint32_t immediate;              /* the index of a node, access, table or instruction: see enum cpu_operation */
  uint32_t operands[MAX_OPERANDS]; /* frame offsets */
};

/* A chunk is the threads whose values fill CHUNK_BYTES of a slot. Contiguous and broadcast chunks move directly between
 * memory and slots. The others pass through the staging buffer, with block copies of 64, 32, ... 1 bytes. An access
 * pattern has one list of moves for each of these cases. */
enum move_list {
  CHUNKS_CONTIGUOUS,
  CHUNKS_BROADCAST,
  CHUNKS_FULL, /* staged, and all threads are active */
  CHUNKS_PARTIAL,
  CHUNKS_EMPTY,
  BLOCK_COPIES,                   /* the first of the seven lists of block copies */
  CACHE_LINES = BLOCK_COPIES + 7, /* one move per accessed cache line, for prefetching */
  MOVE_LIST_COUNT
};

struct memory_move {
  int32_t frame_offset;  /* in bytes: into the slot for a chunk, into the staging buffer for a block copy */
  int32_t memory_offset; /* in bytes, from the access's base address */
};

/* The precomputed moves of one strip, for accesses whose offsets depend only on the thread index. */
struct access_pattern {
  const struct memory_move *moves;
  uint16_t list_starts[MOVE_LIST_COUNT + 1];
  uint16_t active;        /* the threads that the moves cover: those whose predicate can hold */
  const int64_t *offsets; /* per thread; used when fewer threads are active at run time */
};

enum access_operand {
  ACCESS_VALUES,
  ACCESS_POINTER = ACCESS_VALUES + MAX_WIDTH,
  ACCESS_BASE,
  ACCESS_OFFSETS,         /* absent if there is a pattern */
  ACCESS_PREDICATE,       /* absent if the pattern fully determines it */
  ACCESS_ACTIVE_COUNT,    /* the predicate's OP_COUNT_ACTIVE */
  ACCESS_PREFETCH_STRIDE, /* the base's OP_PREFETCH_STRIDE, for prefetching the next workgroup's elements */
  ACCESS_RANKS,
  ACCESS_FUNCTION,
  ACCESS_DATA,
  ACCESS_OPERAND_COUNT
};

struct cpu_access {
  const struct access_pattern *pattern; /* or null */
  int64_t displacement;
  uint32_t node;
  uint16_t thread_count;
  enum ir_storage storage;
  uint8_t width;
  bool is_64_bit;                          /* its values are doubles */
  uint32_t operands[ACCESS_OPERAND_COUNT]; /* frame offsets */
};

enum workgroup_status {
  WORKGROUP_READY,
  WORKGROUP_WAITING,
  WORKGROUP_AT_CLUSTER_BARRIER,
  WORKGROUP_DONE,
  WORKGROUP_FAULTED
};
struct workgroup_state;
/* Runs a workgroup until it ends, faults or must yield to another. */
typedef enum workgroup_status interpreter_function(struct workgroup_state *workgroup);

struct module {
  struct arena arena; /* owns every array below */
  struct ir_kernel kernel;
  bool checked;
  interpreter_function *run;
  struct cpu_instruction *code;
  struct cpu_access *accesses;
  const int64_t **tables;
  union ir_argument *scalars; /* the initial values */
  uint32_t scalar_count;
  uint32_t staging_offset, local_memory_offset, frame_bytes;
  int64_t global_bytes; /* the estimated bytes of global memory that one workgroup moves */
  int64_t cost;         /* the estimated per-thread operations of one workgroup */
};

/* The entries of struct backend. */
treefft_status module_compile(const struct device *device, const struct ir_kernel *kernel, struct binary *binary);
treefft_status module_load(const struct device *device, const struct launch_config *config, const struct binary *binary,
                           struct module **module);
void module_unload(const struct device *device, struct module *module);
treefft_status module_launch(const struct device *device, const struct module *module, const struct launch *launch);

/* Selects the interpreter for one of this processor's instruction sets, where index 0 is the fastest. Returns false if
 * `index` is out of range. Tests use the other indices. */
bool module_use_instruction_set(struct module *module, size_t index);
