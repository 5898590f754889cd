/* An operand: an array that a tile program reads or writes, with its element format and its I/O operations. Its index
 * map is in the axes, so that it follows them when they are sorted or split. */
#pragma once

#include "kernels/description/io_op.h"
#include "kernels/description/table.h"

constexpr int MAX_IO_OPS = 10;

enum operand_role : int8_t {
  OPERAND_UNUSED,
  OPERAND_LOAD,  /* the tile is loaded from it */
  OPERAND_STORE, /* the tile is stored to it */
  OPERAND_LOOKUP /* a pointwise stage or an I/O operation reads single entries of it */
};

/* The pointer arguments of a kernel. */
enum array_slot : int8_t {
  SLOT_INPUT,
  SLOT_OUTPUT,
  SLOT_INTERMEDIATE, /* between the passes of a fused kernel */
  SLOT_AUXILIARY,    /* the first of the others, none of which is planar or has a callback */
  SLOT_COUNT = SLOT_AUXILIARY + 4
};

enum element_format : int8_t { FORMAT_COMPLEX, FORMAT_PLANAR, FORMAT_REAL };

enum memory_space : int8_t {
  SPACE_EXTERNAL,     /* device memory that other kernels write or read */
  SPACE_INTERMEDIATE, /* device memory between two passes of one kernel */
  SPACE_CLUSTER       /* the local memory of a cluster */
};

enum callback_form : int8_t {
  CALLBACK_NONE,
  CALLBACK_POINTER,       /* a function pointer does the access */
  CALLBACK_SOURCE_ACCESS, /* source text or linked code does the access */
  CALLBACK_SOURCE_VALUE   /* source text changes the value, and the kernel does the access */
};

struct operand {
  enum operand_role role;
  enum array_slot slot;
  enum ir_storage storage;
  enum element_format format; /* as a complex element, a real has the imaginary part zero */
  enum memory_space space;
  enum ir_caching caching;
  enum callback_form callback;
  bool is_scalar_aligned; /* the pointer need not be aligned to more than a scalar */
  /* A lookup that the caller gives before its transform. The planner replaces it by one that has been transformed. */
  bool needs_transform;
  int8_t coordinate_count, op_count;
  int8_t merged_access_bytes; /* as in the profile's tiling policy */
  int8_t reserved[4];
  /* A lookup's least and greatest element index. A thread that has no element reads a clamped index. */
  int64_t first_index, last_index;
  struct table table;          /* if its count is not zero, the lookup reads this table instead of a slot */
  struct io_op op[MAX_IO_OPS]; /* the first is nearest to memory */
};
ASSERT_NO_PADDING(struct operand, role, slot, storage, format, space, caching, callback, is_scalar_aligned,
                  needs_transform, coordinate_count, op_count, merged_access_bytes, reserved, first_index, last_index,
                  table, op);

/* In one array: planar data has two. */
static inline int operand_get_element_bytes(const struct operand *operand) {
  return ir_storage_bytes(operand->storage) * (operand->format == FORMAT_COMPLEX ? 2 : 1);
}

/* Whether a callback does the accesses, so that nothing is known of the memory. */
static inline bool operand_is_opaque(const struct operand *operand) {
  return operand->callback == CALLBACK_POINTER || operand->callback == CALLBACK_SOURCE_ACCESS;
}

static inline bool operand_is_table(const struct operand *operand) { return operand->table.count != 0; }

/* The first operation of a kind, or null. */
const struct io_op *operand_find_op(const struct operand *operand, enum io_op_kind kind);
/* Whether an operation evaluates an expression. */
bool operand_has_expression(const struct operand *operand);
/* Whether an operation takes elements to other addresses than the strides give. */
bool operand_moves_elements(const struct operand *operand);
/* The fraction of one side's elements that its IO_BOUND operations keep, and that frames do not share. */
double get_fraction_in_bounds(const struct axis *axes, int rank, const struct operand *operand, enum io_side side);
