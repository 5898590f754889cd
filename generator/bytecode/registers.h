/* Linear-scan allocation of the interpreter's registers. */
#pragma once

#include "generator/bytecode/bytecode.h"

struct register_allocation {
  bytecode_slot *slot; /* per node that has a register */
  int32_t word_count;  /* per thread */
};

/* Words 0 and 1 hold a temporary value within the code of one node, and words 2 and 3 the address of local memory. */
enum { TEMPORARY_SLOT = 0, LOCAL_POINTER_SLOT = 2, FIRST_FREE_SLOT = 4 };

static inline int bytecode_count_words(enum ir_type type) {
  return type == IR_VOID ? 0 : type == IR_F32 || type == IR_BOOL ? 1 : 2;
}

/* Returns false if it would need more than BYTECODE_MAX_WORDS. */
bool allocate_registers(struct arena *arena, const struct ir_kernel *kernel, struct register_allocation *allocation);
