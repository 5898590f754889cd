/* Allocating and querying kernel programs. */
#include "kernels/description/kernel_program.h"

#include <string.h>

static size_t get_expression_offset(const struct kernel_program *program, enum expression_role role) {
  size_t offset = sizeof *program + (size_t)program->config.pass_count * sizeof *program->tile;
  for (enum expression_role earlier = LOAD_EXPRESSION; earlier < role; earlier++)
    offset += (size_t)program->expression_bytes[earlier];
  return offset;
}

static size_t get_callback_bytes(const struct kernel_program *program, enum io_side side) {
  return (size_t)program->source_bytes[side] + (size_t)program->code_bytes[side];
}

static size_t get_source_offset(const struct kernel_program *program, enum io_side side) {
  return get_expression_offset(program, EXPRESSION_ROLE_COUNT) +
         (side == STORE ? get_callback_bytes(program, LOAD) : 0);
}

size_t kernel_program_get_bytes(const struct kernel_program *program) {
  return get_source_offset(program, STORE) + get_callback_bytes(program, STORE);
}

struct kernel_program *kernel_program_create(struct arena *arena, const struct kernel_config *config,
                                             const treefft_layout *load, const treefft_layout *store) {
  const treefft_layout *const layouts[] = {load, store};
  const char *sources[2] = {};
  struct kernel_program header = {.config = *config};
  for (int side = LOAD; side <= STORE; side++) {
    const treefft_layout *const layout = layouts[side];
    if (!layout || !(layout->source || layout->linked))
      continue;
    sources[side] = layout->linked ? layout->linked->symbol : layout->source;
    header.source_bytes[side] = (int32_t)strlen(sources[side]) + 1;
    header.code_bytes[side] = layout->linked ? (int32_t)layout->linked->code_bytes : 0;
  }
  struct kernel_program *const program = arena_allocate(arena, 1, kernel_program_get_bytes(&header));
  *program = header;
  for (int side = LOAD; side <= STORE; side++) {
    if (!sources[side])
      continue;
    char *const code = stpcpy((char *)program + get_source_offset(program, side), sources[side]) + 1;
    if (layouts[side]->linked)
      memcpy(code, layouts[side]->linked->code, layouts[side]->linked->code_bytes);
  }
  return program;
}

struct kernel_program *kernel_program_add_expressions(struct arena *arena, const struct kernel_program *program,
                                                      const struct expression *const *expressions) {
  struct kernel_program header = *program;
  for (int role = 0; role < EXPRESSION_ROLE_COUNT; role++)
    header.expression_bytes[role] = expressions[role] ? (int64_t)expression_get_bytes(expressions[role]) : 0;
  struct kernel_program *const copy = arena_allocate(arena, 1, kernel_program_get_bytes(&header));
  *copy = header;
  for (int pass = 0; pass < program->config.pass_count; pass++) {
    copy->tile[pass] = program->tile[pass];
    copy->tile[pass].pass_index = (int8_t)pass;
  }
  for (int role = 0; role < EXPRESSION_ROLE_COUNT; role++)
    if (expressions[role])
      memcpy((char *)copy + get_expression_offset(copy, role), expressions[role], (size_t)copy->expression_bytes[role]);
  memcpy((char *)copy + get_source_offset(copy, LOAD), (const char *)program + get_source_offset(program, LOAD),
         get_callback_bytes(program, LOAD) + get_callback_bytes(program, STORE));
  return copy;
}

const struct expression *kernel_program_get_expression(const struct kernel_program *program,
                                                       enum expression_role role) {
  return (const struct expression *)((const char *)program + get_expression_offset(program, role));
}

const struct expression *tile_get_expression(const struct tile_program *tile, enum expression_role role) {
  const char *const first_tile = (const char *)(tile - tile->pass_index);
  return kernel_program_get_expression(
      (const struct kernel_program *)(first_tile - offsetof(struct kernel_program, tile)), role);
}

const char *kernel_program_get_source(const struct kernel_program *program, enum io_side side) {
  const bool has_source = program->source_bytes[side] && !program->code_bytes[side];
  return has_source ? (const char *)program + get_source_offset(program, side) : nullptr;
}

treefft_linked_callback kernel_program_get_linked_callback(const struct kernel_program *program, enum io_side side) {
  if (!program->code_bytes[side])
    return (treefft_linked_callback){};
  const char *const symbol = (const char *)program + get_source_offset(program, side);
  return (treefft_linked_callback){symbol, symbol + program->source_bytes[side], (size_t)program->code_bytes[side]};
}

static bool has_pointer(const struct operand *operand) {
  return operand->role != OPERAND_UNUSED && operand->space != SPACE_CLUSTER && !operand_is_table(operand);
}

const struct operand *kernel_program_find_operand(const struct kernel_program *program, enum array_slot slot) {
  for (const struct tile_program *tile = program->tile; tile < program->tile + program->config.pass_count; tile++)
    for (const struct operand *operand = tile->operand; operand < tile->operand + MAX_OPERANDS; operand++)
      if (has_pointer(operand) && operand->slot == slot)
        return operand;
  return nullptr;
}

void kernel_program_relax_alignment(struct kernel_program *program) {
  for (struct tile_program *tile = program->tile; tile < program->tile + program->config.pass_count; tile++)
    for (struct operand *operand = tile->operand; operand < tile->operand + MAX_OPERANDS; operand++)
      operand->is_scalar_aligned |= has_pointer(operand);
}
