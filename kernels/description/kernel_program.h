/* A kernel program: one tile program, or several that are fused. Its bytes are the key of its compiled kernel. */
#pragma once

#include "generator/expression/expression.h"
#include "kernels/description/fusion.h"
#include "kernels/description/tile_program.h"

/* Where a kernel evaluates an expression: in an I/O operation of either side, as its pointwise stage, or for the terms
 * and the totals of an attached reduction. */
enum expression_role {
  LOAD_EXPRESSION = LOAD,
  STORE_EXPRESSION = STORE,
  STAGE_EXPRESSION,
  TERM_EXPRESSION,
  TOTAL_EXPRESSION,
  EXPRESSION_ROLE_COUNT
};

/* The tile programs are followed in memory by the expressions, and then by the load callback and the store callback.
 * A callback is its source text, or its symbol followed by its code. */
struct kernel_program {
  struct kernel_config config;
  int64_t expression_bytes[EXPRESSION_ROLE_COUNT];
  int32_t source_bytes[2]; /* by side, of the text or the symbol, with the terminator; zero if there is neither */
  int32_t code_bytes[2];   /* by side */
  struct tile_program tile[];
};
ASSERT_NO_PADDING(struct kernel_program, config, expression_bytes, source_bytes, code_bytes);

/* Returns a program whose tile programs are zeroed. It copies the source or the linked callback of each layout that is
 * not null. Runs under arena_run(). */
struct kernel_program *kernel_program_create(struct arena *arena, const struct kernel_config *config,
                                             const treefft_layout *load, const treefft_layout *store);
/* Returns a copy of a program without expressions that has these, by role. Any of them may be null. */
struct kernel_program *kernel_program_add_expressions(struct arena *arena, const struct kernel_program *program,
                                                      const struct expression *const *expressions);
const struct expression *kernel_program_get_expression(const struct kernel_program *program, enum expression_role role);
/* The same for the kernel program that contains a tile program. */
const struct expression *tile_get_expression(const struct tile_program *tile, enum expression_role role);
size_t kernel_program_get_bytes(const struct kernel_program *program);
/* Null if the side has none. */
const char *kernel_program_get_source(const struct kernel_program *program, enum io_side side);
/* Zeroed if the side has none. */
treefft_linked_callback kernel_program_get_linked_callback(const struct kernel_program *program, enum io_side side);
/* The first operand that the kernel accesses through a pointer argument, or null. */
const struct operand *kernel_program_find_operand(const struct kernel_program *program, enum array_slot slot);
/* Lets the kernel take pointers that are aligned only to a scalar. Its arguments and results stay the same. */
void kernel_program_relax_alignment(struct kernel_program *program);

/* The positions of a kernel's arguments. A kernel ignores those that it has no use for. */
enum kernel_argument {
  ARGUMENT_POINTER = 0,                                    /* by array slot */
  ARGUMENT_IMAGINARY = ARGUMENT_POINTER + SLOT_COUNT,      /* by array slot, for planar operands */
  ARGUMENT_CALLBACK = ARGUMENT_IMAGINARY + SLOT_AUXILIARY, /* by side: the function */
  ARGUMENT_CALLBACK_DATA = ARGUMENT_CALLBACK + 2,          /* by side */
  ARGUMENT_CALLBACK_OFFSET = ARGUMENT_CALLBACK_DATA + 2,   /* by side: the offset of the first element */
  ARGUMENT_COUNTERS = ARGUMENT_CALLBACK_OFFSET + 2,
  ARGUMENT_FIRST_WORKGROUP, /* of this launch, within a grid that needs several */
  ARGUMENT_LAST_WORKGROUP,  /* of the grid */
  ARGUMENT_LENGTH,          /* of the last axis; or the number of a pipeline's items, or of counters to clear */
  ARGUMENT_SIGN,
  ARGUMENT_SCALE, /* of the real part, then of the imaginary part */
  ARGUMENT_INTERMEDIATE_SCALE = ARGUMENT_SCALE + 2,
  ARGUMENT_TABLE, /* the first of the tables */
  MAX_TABLES = IR_MAX_ARGUMENTS - ARGUMENT_TABLE
};

/* The tables that a kernel takes, in the order of its arguments. */
struct table_list {
  int64_t count;
  struct table table[MAX_TABLES];
};
