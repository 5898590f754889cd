/* The lowering's lists of values and micro-ops, and conversions between the forms of a node's value. */
#include <string.h>

#include "library/backend/cpu/lowering/lowering.h"

static void *reserve_one_more(struct arena *arena, void *items, size_t size, uint32_t count, uint32_t *capacity) {
  if (count < *capacity)
    return items;
  *capacity *= 2;
  return memcpy(arena_allocate(arena, *capacity, size), items, count * size);
}

void init_lowering(struct lowering *lowering) {
  const uint32_t nodes = lowering->module->kernel.count;
  lowering->node_info = ARENA_NEW(lowering->arena, struct node_info, nodes);
  lowering->value_capacity = lowering->uop_capacity = nodes + FIXED_SCALAR_COUNT;
  lowering->values = ARENA_NEW(lowering->arena, struct virtual_register, lowering->value_capacity);
  lowering->uops = ARENA_NEW(lowering->arena, struct micro_op, lowering->uop_capacity);
  while (lowering->value_count < FIXED_SCALAR_COUNT)
    create_value(lowering, VALUE_SCALAR);
  /* Micro-op 0 denotes "none", and belongs to no block. */
  lowering->block = append_uop(lowering, (struct micro_op){.operation = OP_NOP}) + 1;
}

value_id create_value(struct lowering *lowering, enum value_kind kind) {
  lowering->values = reserve_one_more(lowering->arena, lowering->values, sizeof(struct virtual_register),
                                      lowering->value_count, &lowering->value_capacity);
  lowering->values[lowering->value_count] =
      (struct virtual_register){.kind = kind, .scalar = kind == VALUE_SCALAR ? lowering->module->scalar_count++ : 0};
  return lowering->value_count++;
}

uint32_t append_uop(struct lowering *lowering, struct micro_op uop) {
  lowering->uops =
      reserve_one_more(lowering->arena, lowering->uops, sizeof uop, lowering->uop_count, &lowering->uop_capacity);
  lowering->uops[lowering->uop_count] = uop;
  return lowering->uop_count++;
}

value_id append_computation(struct lowering *lowering, enum value_kind kind, enum cpu_operation operation,
                            uint32_t immediate, value_id a, value_id b, value_id c) {
  const value_id result = create_value(lowering, kind);
  append_uop(lowering, (struct micro_op){operation, immediate, .result_count = 1, .operand = {result, a, b, c}});
  return result;
}

bool node_is_scalar(const struct lowering *lowering, ir_value node) {
  const value_id value = lowering->node_info[node].value;
  return !node || (value && lowering->values[value].kind == VALUE_SCALAR);
}

/* Returns the node's information without the conversions from earlier blocks, which may not have been executed. */
static struct node_info *get_block_node_info(struct lowering *lowering, ir_value node) {
  struct node_info *const info = &lowering->node_info[node];
  if (info->block != lowering->block) {
    info->block = lowering->block;
    info->vector = info->active = info->prefetch_stride = 0;
  }
  return info;
}

value_id get_as_vector(struct lowering *lowering, ir_value node) {
  struct node_info *const info = get_block_node_info(lowering, node);
  if (!node || (info->value && !node_is_scalar(lowering, node)))
    return info->value;
  if (info->vector)
    return info->vector;
  const struct ir_node *const source = &lowering->nodes[node];
  const enum value_kind kind = get_vector_kind(source);
  if (info->value)
    info->vector = append_computation(lowering, kind, get_sized_operation(OP_SPLAT, source), 0, info->value, 0, 0);
  else if (info->thread_values)
    info->vector = append_computation(lowering, kind, OP_TABLE, node, 0, 0, 0);
  else
    info->vector = append_computation(lowering, kind, get_sized_operation(OP_NEG, source), 0,
                                      lowering->node_info[source->operand[0]].value, 0, 0);
  return info->vector;
}

value_id get_as_scalar(struct lowering *lowering, ir_value node, ir_value user) {
  if (node_is_scalar(lowering, node))
    return lowering->node_info[node].value;
  const value_id vector = get_as_vector(lowering, node);
  if (lowering->module->checked)
    append_uop(lowering, (struct micro_op){OP_CHECK_UNIFORM, user, .operand = {vector}});
  return append_computation(lowering, VALUE_SCALAR, OP_COPY_SCALAR, 0, vector, 0, 0);
}

value_id get_prefetch_stride(struct lowering *lowering, ir_value node) {
  struct node_info *const info = get_block_node_info(lowering, node);
  if (!info->prefetch_stride)
    info->prefetch_stride =
        append_computation(lowering, VALUE_SCALAR, OP_PREFETCH_STRIDE, 0, create_value(lowering, VALUE_SCALAR),
                           info->value, SCALAR_PREFETCH_ENABLED);
  return info->prefetch_stride;
}

value_id get_active_count(struct lowering *lowering, ir_value predicate) {
  struct node_info *const info = get_block_node_info(lowering, predicate);
  if (!info->active)
    info->active =
        append_computation(lowering, VALUE_VECTOR64, OP_COUNT_ACTIVE, 0, get_as_vector(lowering, predicate), 0, 0);
  return info->active;
}
