/* Translates IR to bytecode in one pass. Cache hints and policies are dropped, because they cannot change a result. */
#include <string.h>

#include "generator/bytecode/registers.h"
#include "shared/support/integer_math.h"

/* The constants that every program has. Each takes two words. */
enum { ZERO_SLOT = -2, ONE_SLOT = -4, FIXED_CONSTANT_COUNT = 8 };
enum { INSTRUCTION_BYTES = sizeof(struct bytecode_instruction) };

struct open_scope {
  ir_value node;
  int32_t first_instruction;
  int32_t last_exit; /* the jumps to the scope's end are chained through their immediates; zero ends the chain */
  double repetitions;
};

struct translator {
  const struct ir_node *nodes;
  bytecode_slot *slot;
  struct bytecode_instruction *instructions; /* the constants grow downwards from here */
  int32_t instruction_count, constant_words;
  double executed_count, executed_pair_count;
  struct real_constants {
    bytecode_slot one, minus_one, minus_zero;
  } reals[2];        /* of single and of double precision */
  bool is_pair_open; /* the last instruction is an FMA pair that holds the same FMA twice, and the next is no jump's
                        target */
  struct open_scope scopes[1 + IR_MAX_DEPTH]; /* the first is the kernel */
  int depth;
  bool is_unsupported;
};

static bytecode_slot add_constant(struct translator *translator, union ir_argument constant) {
  translator->constant_words += 2;
  translator->is_unsupported |= translator->constant_words > INT16_MAX;
  memcpy((uint32_t *)translator->instructions - translator->constant_words, &constant, sizeof constant);
  return (bytecode_slot)-translator->constant_words;
}

static bytecode_slot add_real_constant(struct translator *translator, enum ir_type type, double value) {
  return add_constant(translator,
                      type == IR_F32 ? (union ir_argument){.f32 = (float)value} : (union ir_argument){.f64 = value});
}

static bytecode_slot get_operand_slot(const struct translator *translator, const struct ir_node *node, int operand) {
  return translator->slot[node->operand[operand]];
}

static int32_t append_instruction(struct translator *translator, struct bytecode_instruction instruction) {
  translator->executed_count += translator->scopes[translator->depth].repetitions;
  translator->instructions[translator->instruction_count] = instruction;
  translator->is_pair_open = false;
  return translator->instruction_count++;
}

static uint8_t get_write_flags(enum ir_type type) {
  static const uint8_t flags[] = {0, BYTECODE_WRITES, BYTECODE_WRITES | BYTECODE_WRITES_WIDE};
  return flags[bytecode_count_words(type)];
}

/* Appends an instruction that may read wide operands, and writes a result of the type. */
static void append_operation(struct translator *translator, enum ir_type type,
                             struct bytecode_instruction instruction) {
  instruction.flags = BYTECODE_READS_WIDE | get_write_flags(type);
  append_instruction(translator, instruction);
}

static uint8_t find_form(struct translator *translator, struct bytecode_form form) {
  for (int i = 0; i < bytecode_form_count; i++)
    if (memcmp(&bytecode_forms[i], &form, sizeof form) == 0)
      return (uint8_t)(BYTECODE_FIRST_FORM + i);
  translator->is_unsupported = true;
  return BYTECODE_STOP;
}

static int32_t narrow_immediate(struct translator *translator, int64_t immediate) {
  translator->is_unsupported |= immediate < INT32_MIN || immediate > INT32_MAX;
  return (int32_t)immediate;
}

static void append_fma(struct translator *translator, bool is_double, struct bytecode_fma fma) {
  const int marks = BYTECODE_FMA_MARK | (is_double ? BYTECODE_DOUBLE_MARK : 0);
  struct bytecode_fma_pair pair;
  memcpy(&pair, &translator->instructions[translator->instruction_count - 1], sizeof pair);
  const bytecode_slot previous = pair.fma[1].result;
  translator->is_pair_open = !translator->is_pair_open || (uint16_t)pair.fma[0].result != (marks | previous) ||
                             fma.a == previous || fma.b == previous || fma.c == previous;
  if (translator->is_pair_open) {
    pair.fma[0] = fma;
    pair.fma[0].result = (bytecode_slot)(marks | fma.result);
    translator->instruction_count++;
    translator->executed_pair_count += translator->scopes[translator->depth].repetitions;
  }
  pair.fma[1] = fma;
  memcpy(&translator->instructions[translator->instruction_count - 1], &pair, sizeof pair);
}

/* Returns false for any other node. Adding -0 changes no value, not even the sign of a zero. */
static bool translate_as_fma(struct translator *translator, ir_value value) {
  const struct ir_node *const node = &translator->nodes[value];
  const struct real_constants real = translator->reals[node->type == IR_F64];
  const bytecode_slot result = translator->slot[value], a = get_operand_slot(translator, node, 0),
                      b = get_operand_slot(translator, node, 1);
  struct bytecode_fma fma;
  switch (node->type == IR_INT ? IR_NONE : node->op) {
  case IR_FMA:
    fma = (struct bytecode_fma){result, a, b, get_operand_slot(translator, node, 2)};
    break;
  case IR_ADD:
    fma = (struct bytecode_fma){result, a, real.one, b};
    break;
  case IR_SUB:
    fma = (struct bytecode_fma){result, b, real.minus_one, a};
    break;
  case IR_MUL:
    fma = (struct bytecode_fma){result, a, b, real.minus_zero};
    break;
  case IR_NEG:
    fma = (struct bytecode_fma){result, a, real.minus_one, real.minus_zero};
    break;
  default:
    return false;
  }
  append_fma(translator, node->type == IR_F64, fma);
  return true;
}

static void translate_pure(struct translator *translator, ir_value value) {
  const struct ir_node *const node = &translator->nodes[value];
  struct bytecode_form form = {.op = node->op, .type = node->type};
  uint8_t flags = get_write_flags(node->type);
  for (int i = 0; i < FORM_OPERAND_COUNT; i++) {
    form.operand[i] = translator->nodes[node->operand[i]].type;
    flags |= bytecode_count_words(form.operand[i]) == 2 ? BYTECODE_READS_WIDE : 0;
  }
  translator->is_unsupported |= node->integer || node->operand[FORM_OPERAND_COUNT];
  append_instruction(translator, (struct bytecode_instruction){.operation = find_form(translator, form),
                                                               .flags = flags,
                                                               .result = translator->slot[value],
                                                               .a = get_operand_slot(translator, node, 0),
                                                               .b = get_operand_slot(translator, node, 1),
                                                               .c = get_operand_slot(translator, node, 2)});
}

/* Loads or stores `value`, which is scalar number `component` of the access. */
static void translate_access(struct translator *translator, const struct ir_node *access, int64_t component,
                             ir_value value) {
  const bool is_load = ir_opcodes[access->op].class == IR_READ;
  const enum ir_type type = translator->nodes[value].type;
  const struct bytecode_form form = {.op = is_load ? IR_LOAD : IR_STORE, .type = type, .storage = access->storage};
  bytecode_slot pointer = get_operand_slot(translator, access, IR_OPERAND_POINTER);
  if (ir_is_local_access(access) && access->operand[IR_OPERAND_POINTER]) {
    append_operation(translator, IR_POINTER,
                     (struct bytecode_instruction){BYTECODE_REMOTE_POINTER, .result = TEMPORARY_SLOT, .a = pointer});
    pointer = TEMPORARY_SLOT;
  } else if (ir_is_local_access(access)) {
    pointer = LOCAL_POINTER_SLOT;
  }
  const ir_value predicate = access->operand[IR_OPERAND_PREDICATE];
  append_operation(
      translator, is_load ? type : IR_VOID,
      (struct bytecode_instruction){.operation = find_form(translator, form),
                                    .result = translator->slot[value],
                                    .a = pointer,
                                    .b = get_operand_slot(translator, access, IR_OPERAND_BASE),
                                    .c = get_operand_slot(translator, access, IR_OPERAND_OFFSET),
                                    .d = predicate ? translator->slot[predicate] : (bytecode_slot)ONE_SLOT,
                                    .immediate = narrow_immediate(translator, access->integer + component)});
}

/* Translates a node to the one instruction that takes its first two operands, `last_operand` and its integer. */
static void translate_directly(struct translator *translator, ir_value value, enum bytecode_operation operation,
                               int last_operand) {
  const struct ir_node *const node = &translator->nodes[value];
  append_operation(translator, node->type,
                   (struct bytecode_instruction){.operation = operation,
                                                 .result = translator->slot[value],
                                                 .a = get_operand_slot(translator, node, 0),
                                                 .b = get_operand_slot(translator, node, 1),
                                                 .c = get_operand_slot(translator, node, last_operand),
                                                 .immediate = narrow_immediate(translator, node->integer)});
}

static void append_move(struct translator *translator, ir_value destination, bytecode_slot source) {
  append_operation(translator, translator->nodes[destination].type,
                   (struct bytecode_instruction){BYTECODE_MOVE, .result = translator->slot[destination], .a = source});
}

static void append_integer_operation(struct translator *translator, enum ir_op op, enum ir_type type,
                                     struct bytecode_instruction instruction) {
  instruction.operation =
      find_form(translator, (struct bytecode_form){.op = op, .type = type, .operand = {IR_INT, IR_INT}});
  append_operation(translator, type, instruction);
}

static void append_exit(struct translator *translator, struct open_scope *scope, enum bytecode_operation jump,
                        bytecode_slot condition) {
  scope->last_exit = append_instruction(
      translator, (struct bytecode_instruction){jump, .a = condition, .immediate = scope->last_exit});
}

/* Makes a chain of jumps go to the next instruction. */
static void resolve_exits(struct translator *translator, int32_t last_exit) {
  translator->is_pair_open = false;
  while (last_exit) {
    struct bytecode_instruction *const jump = &translator->instructions[last_exit];
    last_exit = jump->immediate;
    jump->immediate = translator->instruction_count;
  }
}

static void open_scope(struct translator *translator, ir_value value) {
  const struct ir_node *const node = &translator->nodes[value];
  const bool is_loop = node->op == IR_LOOP;
  if (is_loop)
    append_move(translator, value, ZERO_SLOT);
  const double repetitions = translator->scopes[translator->depth].repetitions * (is_loop ? (double)node->high + 1 : 1);
  struct open_scope *const scope = &translator->scopes[++translator->depth];
  *scope = (struct open_scope){value, translator->instruction_count, .repetitions = repetitions};
  const bytecode_slot operand = get_operand_slot(translator, node, 0);
  if (is_loop)
    append_integer_operation(
        translator, IR_LESS, IR_BOOL,
        (struct bytecode_instruction){.result = TEMPORARY_SLOT, .a = translator->slot[value], .b = operand});
  append_exit(translator, scope, BYTECODE_JUMP_UNLESS, is_loop ? (bytecode_slot)TEMPORARY_SLOT : operand);
}

static void translate_else(struct translator *translator) {
  struct open_scope *const scope = &translator->scopes[translator->depth];
  const int32_t skip_to_else = scope->last_exit;
  scope->last_exit = 0;
  append_exit(translator, scope, BYTECODE_JUMP_IF, ONE_SLOT);
  resolve_exits(translator, skip_to_else);
}

static void translate_break(struct translator *translator, const struct ir_node *node) {
  struct open_scope *loop = &translator->scopes[translator->depth];
  while (translator->nodes[loop->node].op != IR_LOOP)
    loop--;
  append_exit(translator, loop, BYTECODE_JUMP_IF, get_operand_slot(translator, node, 0));
}

static void close_scope(struct translator *translator) {
  const struct open_scope *const scope = &translator->scopes[translator->depth];
  if (translator->nodes[scope->node].op == IR_LOOP) {
    const bytecode_slot index = translator->slot[scope->node];
    append_integer_operation(translator, IR_ADD, IR_INT,
                             (struct bytecode_instruction){.result = index, .a = index, .b = ONE_SLOT});
    append_instruction(translator, (struct bytecode_instruction){BYTECODE_JUMP_IF, .a = ONE_SLOT,
                                                                 .immediate = scope->first_instruction});
  }
  resolve_exits(translator, scope->last_exit);
  translator->depth--;
}

static void translate_node(struct translator *translator, ir_value value) {
  static const enum bytecode_operation direct_operations[IR_OPCODE_COUNT] = {
      [IR_ARGUMENT] = BYTECODE_ARGUMENT,
      [IR_ALIGNED] = BYTECODE_ALIGNED,
      [IR_BARRIER] = BYTECODE_BARRIER,
      [IR_CLUSTER_BARRIER] = BYTECODE_CLUSTER_BARRIER,
      [IR_FETCH_INCREMENT] = BYTECODE_FETCH_INCREMENT,
      [IR_SIGNAL] = BYTECODE_SIGNAL,
      [IR_WAIT] = BYTECODE_WAIT,
      [IR_GET] = BYTECODE_MOVE};
  const struct ir_node *const node = &translator->nodes[value];
  switch (node->op) {
  case IR_CONSTANT:
    translator->slot[value] = node->type == IR_F32 || node->type == IR_F64
                                  ? add_real_constant(translator, node->type, node->real)
                                  : add_constant(translator, (union ir_argument){.integer = node->integer});
    break;
  case IR_LOAD:
  case IR_LOAD_LOCAL:
  case IR_PREFETCH:
  case IR_DISCARD:
  case IR_VARIABLE:
    break;
  case IR_COMPONENT:
    translate_access(translator, &translator->nodes[node->operand[0]], node->integer, value);
    break;
  case IR_STORE:
  case IR_STORE_LOCAL:
    for (int i = 0; i < node->width; i++)
      translate_access(translator, node, i, node->operand[IR_OPERAND_VALUE + i]);
    break;
  case IR_SET:
    append_move(translator, node->operand[0], get_operand_slot(translator, node, 1));
    break;
  case IR_IF:
  case IR_LOOP:
    open_scope(translator, value);
    break;
  case IR_ELSE:
    translate_else(translator);
    break;
  case IR_BREAK_IF:
    translate_break(translator, node);
    break;
  case IR_END:
    close_scope(translator);
    break;
  default:
    if (direct_operations[node->op])
      translate_directly(translator, value, direct_operations[node->op], IR_OPERAND_VALUE);
    else if (ir_opcodes[node->op].class != IR_PURE)
      translator->is_unsupported = true;
    else if (!translate_as_fma(translator, value))
      translate_pure(translator, value);
  }
}

/* Allocates enough for the constants and for the instructions, and returns the boundary between them. */
static struct bytecode_instruction *allocate_image(struct arena *arena, const struct ir_kernel *kernel) {
  constexpr int FRAME_INSTRUCTIONS = 3; /* the first, the STOP, and the one that is prefetched after it */
  int64_t constant_count = FIXED_CONSTANT_COUNT, instruction_count = FRAME_INSTRUCTIONS;
  for (const struct ir_node *node = kernel->nodes + 1; node < kernel->nodes + kernel->count; node++) {
    constant_count += node->op == IR_CONSTANT;
    instruction_count += ir_opcodes[node->op].class == IR_EFFECT ? 3 + 2 * node->width : 1 + node->width;
  }
  const int64_t constant_room = divide_up(constant_count * (int64_t)sizeof(union ir_argument), INSTRUCTION_BYTES);
  return ARENA_NEW(arena, struct bytecode_instruction, constant_room + instruction_count) + constant_room;
}

/* An instruction with a wide operand reads two words of every operand, so a thread needs one word more. */
static void locate_registers(struct bytecode *bytecode, int32_t word_count) {
  struct launch_config *const config = &bytecode->config;
  config->local_bytes = (int32_t)round_up(maximum(config->local_bytes, 1), 16);
  if (word_count < BYTECODE_PRIVATE_WORDS)
    return;
  bytecode->register_offset = config->local_bytes;
  bytecode->register_stride = (word_count + 1) | 1; /* an odd stride has no bank conflicts */
  config->local_bytes += config->threads * bytecode->register_stride * (int32_t)sizeof(uint32_t);
}

static void add_fixed_constants(struct translator *translator) {
  translator->slot[0] = add_constant(translator, (union ir_argument){.integer = 0});
  add_constant(translator, (union ir_argument){.integer = 1});
  for (enum ir_type type = IR_F32; type <= IR_F64; type++) {
    struct real_constants *const real = &translator->reals[type == IR_F64];
    real->one = add_real_constant(translator, type, 1);
    real->minus_one = add_real_constant(translator, type, -1);
    real->minus_zero = add_real_constant(translator, type, -0.0);
  }
}

bool bytecode_translate(struct arena *arena, const struct ir_kernel *kernel, int32_t max_local_bytes,
                        struct bytecode *bytecode) {
  struct register_allocation registers;
  if (!allocate_registers(arena, kernel, &registers))
    return false;
  struct translator translator = {.nodes = kernel->nodes,
                                  .slot = registers.slot,
                                  .instructions = allocate_image(arena, kernel),
                                  .scopes[0].repetitions = 1};
  add_fixed_constants(&translator);
  append_operation(&translator, IR_POINTER,
                   (struct bytecode_instruction){BYTECODE_LOCAL_POINTER, .result = LOCAL_POINTER_SLOT});
  for (ir_value value = 1; value < kernel->count && !translator.is_unsupported; value++)
    translate_node(&translator, value);
  append_instruction(&translator, (struct bytecode_instruction){.operation = BYTECODE_STOP});

  const size_t constant_bytes =
      (size_t)round_up(translator.constant_words * (int64_t)sizeof(uint32_t), INSTRUCTION_BYTES);
  *bytecode =
      (struct bytecode){.config = kernel->config,
                        .image = (const char *)translator.instructions - constant_bytes,
                        .image_bytes = constant_bytes + (size_t)(translator.instruction_count + 1) * INSTRUCTION_BYTES,
                        .constant_bytes = constant_bytes,
                        .instruction_count = translator.executed_count,
                        .fma_pair_count = translator.executed_pair_count};
  locate_registers(bytecode, registers.word_count);
  return !translator.is_unsupported && bytecode->config.local_bytes <= max_local_bytes;
}

struct bytecode_location bytecode_locate(const struct bytecode *bytecode, const void *device_image) {
  return (struct bytecode_location){
      .instructions = (const char *)device_image + bytecode->constant_bytes,
      .register_offset = bytecode->register_offset,
      .register_stride = bytecode->register_stride,
      .constant_words = (int32_t)(bytecode->constant_bytes / sizeof(uint32_t)),
      .instruction_words = (int32_t)((bytecode->image_bytes - bytecode->constant_bytes) / sizeof(uint32_t)),
      .thread_count = bytecode->config.threads};
}
