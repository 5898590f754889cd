/* The state and functions that the HIP emitter's files share. */
#pragma once

#include "generator/hip/emit.h"
#include "generator/hip/prelude.h"
#include "generator/ir/ir.h"
#include "shared/support/arena.h"

enum { VALUE_NAME_BYTES = 40, MAX_VECTOR_WIDTH = 4 };

struct emitter {
  const struct ir_kernel *kernel;
  struct spill_remedies remedies;
  struct text body;
  int arithmetic_count; /* of the statements so far, if there is a scheduling window */
  int depth;            /* of the open blocks */

  /* Per node. */
  char (*names)[VALUE_NAME_BYTES]; /* the expression that stands for its value */
  ir_value *pointer_owner;         /* the access whose pointer variable it uses */
  bool *deferred;                  /* whether it depends on a load in the current predicated block */
  ir_value *partner;               /* none, or the other half of its register pair */

  /* The accesses whose pointer variables are in scope, and their count at the start of each open block. */
  ir_value *pointers;
  uint32_t pointer_count, *outer_pointer_counts;

  bool used_parts[PRELUDE_PART_COUNT];
  bool used_vector_types[IR_STORAGE_COUNT][MAX_VECTOR_WIDTH + 1];
  const struct ir_node *source_calls[2]; /* a call of the input and of the output source, or null */
};

/* emit.c */
/* Starts an indented line of the body. */
struct text *begin_line(struct emitter *emitter);
/* Whether a node is substituted into its users. Fewer statements compile faster. */
bool is_inlined(const struct emitter *emitter, const struct ir_node *node);
void emit_expression(struct emitter *emitter, const struct ir_node *node);
void emit_definition(struct emitter *emitter, ir_value value);

static inline const char *get_operand_name(const struct emitter *emitter, const struct ir_node *node, int operand) {
  return emitter->names[node->operand[operand]];
}

/* packing.c */
/* If the node is the second half of a register pair that a load writes, records that pair. */
void pair_loaded_components(struct emitter *emitter, ir_value value);
/* Defines two nodes by one packed operation, or returns false. The operands of both have been defined, except that the
 * first node may be an operand of the second. */
bool emit_packed_pair(struct emitter *emitter, ir_value first, ir_value second);

/* memory.c */
/* Emits an access and the following ones with the same predicate. Returns the next node to emit. */
ir_value emit_access_group(struct emitter *emitter, ir_value first);
void emit_counter_operation(struct emitter *emitter, ir_value value);

/* callbacks.c */
/* Records a call with no IR_OPERAND_FUNCTION, and returns the name of its wrapper function. */
const char *use_callback_wrapper(struct emitter *emitter, const struct ir_node *call);
/* The recorded wrappers are declared before the kernel and defined after it. */
void emit_callback_declarations(struct emitter *emitter, struct text *text);
void emit_callback_definitions(struct emitter *emitter, struct text *text);

/* interpreter.c */
const char *emit_interpreter(struct arena *arena);

/* prelude.c */
/* A prelude part that defines from_NAME() and to_NAME(), which convert between a float and a 16-bit format. */
struct float16_conversion {
  const char *name;
  enum prelude_part part;
};
/* Returns null unless the storage is a 16-bit floating-point format. */
const struct float16_conversion *find_float16_conversion(enum ir_storage storage);
/* Returns the C type of `width` scalars in memory, and records that the prelude must define it. */
const char *use_storage_type(struct emitter *emitter, enum ir_storage storage, int width);
void emit_used_parts(const struct emitter *emitter, struct text *text);
/* Emits the launch parameters, and the prelude parts and vector types that the body uses. */
void emit_prelude(const struct emitter *emitter, struct text *text);
