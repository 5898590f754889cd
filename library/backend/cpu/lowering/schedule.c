/* Turns micro-ops into instructions. The micro-ops between two boundaries are emitted once per strip, so that a strip's
 * values stay in cache. Slots are allocated by linear scan, and the most recently freed one is reused first. */
#include <string.h>

#include "library/backend/cpu/lowering/lowering.h"
#include "shared/support/integer_math.h"

enum {
  STRIP_MULTIPLE = 16,
  MIN_STRIP_WIDTH = 128,   /* with fewer, dispatch takes longer than the arithmetic */
  STRIP_BYTES = 64 * 1024, /* the limit on a strip's peak of live values */
  ACCESS_COST = 8,         /* relative to one arithmetic operation */
  LOOP_COST_FACTOR = 16,   /* the trip count that the cost estimate assumes */
};

struct slot_free_list {
  uint32_t *offsets;
  uint32_t count;
};

struct code_scheduler {
  struct lowering *lowering;
  struct module *module;
  uint32_t *slots; /* per value and strip */
  struct slot_free_list free_list[2];
  uint32_t instructions, accesses, tables;
  int loop_depth;
};

static uint32_t get_bytes_per_thread(enum value_kind kind) {
  return kind == VALUE_SCALAR ? 0 : kind == VALUE_VECTOR64 ? 8 : 4;
}

static bool is_access(enum cpu_operation operation) {
  return operation == OP_LOAD || operation == OP_STORE || operation == OP_CHECK_ACCESS;
}

/* The next iteration needs the values that were defined before the loop, so they stay live until its end. */
static void extend_live_ranges(const struct lowering *lowering, uint32_t loop_begin, uint32_t loop_end) {
  for (struct virtual_register *value = lowering->values; value < lowering->values + lowering->value_count; value++)
    if (value->first_uop < loop_begin && value->last_uop > loop_begin)
      value->last_uop = loop_end;
}

static void compute_live_ranges(const struct lowering *lowering) {
  for (uint32_t uop_index = 0; uop_index < lowering->uop_count; uop_index++) {
    const struct micro_op *const uop = &lowering->uops[uop_index];
    for (int i = 0; i < ACCESS_OPERAND_COUNT; i++) {
      struct virtual_register *const value = &lowering->values[uop->operand[i]];
      if (!value->first_uop)
        value->first_uop = uop_index;
      value->last_uop = uop_index;
    }
    if (uop->operation == OP_LOOP_END)
      extend_live_ranges(lowering, uop->opener, uop_index);
  }
}

/* Returns the peak size of one thread's live vector values. */
static int64_t compute_peak_live_bytes(const struct lowering *lowering) {
  int64_t *const freed = ARENA_NEW(lowering->arena, int64_t, lowering->uop_count);
  int64_t live = 0;
  int64_t peak = 1;
  for (uint32_t uop_index = 0; uop_index < lowering->uop_count; uop_index++) {
    const struct micro_op *const uop = &lowering->uops[uop_index];
    for (int i = 0; i < uop->result_count; i++) {
      const struct virtual_register *const value = &lowering->values[uop->operand[i]];
      if (value->first_uop != uop_index)
        continue;
      live += get_bytes_per_thread(value->kind);
      freed[value->last_uop] += get_bytes_per_thread(value->kind);
    }
    peak = maximum(peak, live);
    live -= freed[uop_index];
  }
  return peak;
}

static void choose_strips(struct lowering *lowering) {
  const int32_t threads = lowering->threads;
  const int32_t fitting_width = (int32_t)(STRIP_BYTES / compute_peak_live_bytes(lowering));
  /* The sanitizer needs all threads of a workgroup in one strip. */
  const int32_t max_width = lowering->module->checked ? threads : (int32_t)maximum(fitting_width, MIN_STRIP_WIDTH);
  const int32_t strip_count = (threads + max_width - 1) / max_width;
  lowering->strip_width = (int32_t)round_up(divide_up(threads, strip_count), STRIP_MULTIPLE);
  lowering->strip_count = (threads + lowering->strip_width - 1) / lowering->strip_width;
}

static uint32_t *get_slot(const struct code_scheduler *scheduler, value_id value, int32_t strip) {
  return &scheduler->slots[(size_t)value * (size_t)scheduler->lowering->strip_count + (size_t)strip];
}

static uint32_t allocate_slot(struct code_scheduler *scheduler, enum value_kind kind) {
  struct slot_free_list *const free_list = &scheduler->free_list[kind];
  if (free_list->count)
    return free_list->offsets[--free_list->count];
  const uint32_t offset = scheduler->module->frame_bytes;
  scheduler->module->frame_bytes += get_bytes_per_thread(kind) * (uint32_t)scheduler->lowering->strip_width;
  return offset;
}

/* Frees the value's slot if micro-op `uop_index` ends its live range. */
static void free_slot_if_dead(struct code_scheduler *scheduler, value_id id, uint32_t uop_index, int32_t strip) {
  const struct virtual_register *const value = &scheduler->lowering->values[id];
  uint32_t *const slot = get_slot(scheduler, id, strip);
  if (value->kind == VALUE_SCALAR || value->last_uop != uop_index || !*slot)
    return;
  struct slot_free_list *const free_list = &scheduler->free_list[value->kind];
  free_list->offsets[free_list->count++] = *slot;
  *slot = 0;
}

static void free_operand_slots(struct code_scheduler *scheduler, uint32_t uop_index, int32_t strip, int first_operand) {
  for (int i = first_operand; i < ACCESS_OPERAND_COUNT; i++)
    free_slot_if_dead(scheduler, scheduler->lowering->uops[uop_index].operand[i], uop_index, strip);
}

/* Frees the slots of the values that extend_live_ranges() kept live until this OP_LOOP_END. */
static void free_loop_slots(struct code_scheduler *scheduler, uint32_t uop_index) {
  for (value_id id = 0; id < scheduler->lowering->value_count; id++)
    for (int32_t strip = 0; strip < scheduler->lowering->strip_count; strip++)
      free_slot_if_dead(scheduler, id, uop_index, strip);
}

/* Computes the frame offsets of a micro-op's operands in one strip, and allocates slots for its results. */
static void assign_operand_offsets(struct code_scheduler *scheduler, uint32_t uop_index, int32_t strip,
                                   uint32_t *offsets) {
  const struct micro_op *const uop = &scheduler->lowering->uops[uop_index];
  const struct virtual_register *const values = scheduler->lowering->values;
  for (int i = 0; i < ACCESS_OPERAND_COUNT; i++) {
    const struct virtual_register *const value = &values[uop->operand[i]];
    offsets[i] = value->kind == VALUE_SCALAR ? value->scalar * (uint32_t)sizeof(union ir_argument)
                                             : *get_slot(scheduler, uop->operand[i], strip);
  }
  /* Only the floating-point operations may write a result over an operand. */
  if (uop->operation < OP_LOAD)
    free_operand_slots(scheduler, uop_index, strip, uop->result_count);
  for (int i = 0; i < uop->result_count; i++)
    if (!offsets[i]) /* scalars and declared variables already have an offset */
      offsets[i] = *get_slot(scheduler, uop->operand[i], strip) =
          allocate_slot(scheduler, values[uop->operand[i]].kind);
  free_operand_slots(scheduler, uop_index, strip, 0);
}

static uint32_t add_access(struct code_scheduler *scheduler, const struct micro_op *uop, int32_t strip,
                           const uint32_t *offsets) {
  const struct ir_node *const node = &scheduler->lowering->nodes[uop->immediate];
  struct cpu_access *const access = &scheduler->module->accesses[scheduler->accesses];
  *access =
      (struct cpu_access){.pattern = uop->has_pattern ? get_access_pattern(scheduler->lowering, node, strip) : nullptr,
                          .displacement = node->integer,
                          .node = uop->immediate,
                          .thread_count = (uint16_t)count_strip_threads(scheduler->lowering, strip),
                          .storage = node->storage,
                          .width = node->width,
                          .is_64_bit = node->storage == IR_STORAGE_F64 || node->type == IR_F64};
  memcpy(access->operands, offsets, sizeof access->operands);
  return scheduler->accesses++;
}

static uint32_t add_table(struct code_scheduler *scheduler, ir_value node, int32_t strip) {
  const struct lowering *const lowering = scheduler->lowering;
  const size_t thread_count = (size_t)count_strip_threads(lowering, strip);
  scheduler->module->tables[scheduler->tables] =
      memcpy(ARENA_NEW(&scheduler->module->arena, int64_t, thread_count),
             lowering->node_info[node].thread_values + (ptrdiff_t)strip * lowering->strip_width,
             thread_count * sizeof(int64_t));
  return scheduler->tables++;
}

static void emit_instruction(struct code_scheduler *scheduler, uint32_t uop_index, int32_t strip) {
  struct module *const module = scheduler->module;
  struct micro_op *const uops = scheduler->lowering->uops;
  struct micro_op *const uop = &uops[uop_index];
  const enum cpu_operation operation = uop->operation;
  uint32_t offsets[ACCESS_OPERAND_COUNT] = {0};
  assign_operand_offsets(scheduler, uop_index, strip, offsets);

  /* The first strip computes the scalars for all. */
  const bool is_redundant =
      strip > 0 && (operation == OP_SCALAR || operation == OP_COPY_SCALAR || operation == OP_PREFETCH_STRIDE);
  if (operation != OP_NOP && !is_redundant) {
    struct cpu_instruction *const instruction = &module->code[uop->instruction_index = scheduler->instructions++];
    *instruction = (struct cpu_instruction){operation, (uint16_t)count_strip_threads(scheduler->lowering, strip),
                                            .immediate = uop->immediate};
    memcpy(instruction->operands, offsets, sizeof instruction->operands);
    if (is_access(operation))
      instruction->immediate = add_access(scheduler, uop, strip, offsets);
    else if (operation == OP_TABLE)
      instruction->immediate = add_table(scheduler, uop->immediate, strip);
    else if (operation == OP_LOOP_END || operation == OP_BREAK_IF)
      instruction->immediate = uops[uop->immediate].instruction_index;
    module->cost += (int64_t)instruction->thread_count * (is_access(operation) ? ACCESS_COST : 1) *
                    (scheduler->loop_depth ? LOOP_COST_FACTOR : 1);
  }
  scheduler->loop_depth += (operation == OP_LOOP) - (operation == OP_LOOP_END);
  if (operation == OP_LOOP_END)
    free_loop_slots(scheduler, uop_index);
  if (uop->opener)
    module->code[uops[uop->opener].instruction_index].immediate = scheduler->instructions;
}

static void allocate_module_arrays(struct code_scheduler *scheduler) {
  const struct lowering *const lowering = scheduler->lowering;
  struct module *const module = scheduler->module;
  const size_t strip_count = (size_t)lowering->strip_count;
  size_t instructions = 0, accesses = 0, tables = 0;
  for (uint32_t uop_index = 0; uop_index < lowering->uop_count; uop_index++) {
    const enum cpu_operation operation = lowering->uops[uop_index].operation;
    instructions += strip_count * (operation != OP_NOP);
    accesses += strip_count * is_access(operation);
    tables += strip_count * (operation == OP_TABLE);
  }
  module->code = ARENA_NEW(&module->arena, struct cpu_instruction, instructions);
  module->accesses = ARENA_NEW(&module->arena, struct cpu_access, accesses);
  module->tables = ARENA_NEW(&module->arena, const int64_t *, tables);
  const size_t slot_count = strip_count * lowering->value_count;
  scheduler->slots = ARENA_NEW(lowering->arena, uint32_t, slot_count);
  for (int kind = VALUE_VECTOR32; kind <= VALUE_VECTOR64; kind++)
    scheduler->free_list[kind].offsets = ARENA_NEW(lowering->arena, uint32_t, slot_count);

  /* The staging buffer has two halves: a strip's elements in their memory format, and the same converted to floats. */
  module->staging_offset = (uint32_t)round_up(module->scalar_count * (int64_t)sizeof(union ir_argument), CHUNK_BYTES);
  module->local_memory_offset = module->staging_offset + 2 * MAX_ELEMENT_BYTES * (uint32_t)lowering->strip_width;
  module->frame_bytes =
      module->local_memory_offset + (uint32_t)round_up(module->kernel.config.local_bytes, CHUNK_BYTES);
}

void schedule_uops(struct lowering *lowering) {
  struct code_scheduler scheduler = {.lowering = lowering, .module = lowering->module};
  compute_live_ranges(lowering);
  choose_strips(lowering);
  allocate_module_arrays(&scheduler);
  uint32_t first = 0;
  for (uint32_t end = 0; end < lowering->uop_count; end++) {
    if (!lowering->uops[end].is_boundary)
      continue;
    for (int32_t strip = 0; strip < lowering->strip_count; strip++)
      for (uint32_t uop_index = first; uop_index < end; uop_index++)
        emit_instruction(&scheduler, uop_index, strip);
    emit_instruction(&scheduler, end, 0);
    first = end + 1;
  }
}
