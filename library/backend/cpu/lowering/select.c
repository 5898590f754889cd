/* Instruction selection: translates a kernel's nodes to the micro-ops of one strip. This file handles memory accesses,
 * variables and control flow, and inserts the checks of the checked mode. */
#include "library/backend/cpu/lowering/lowering.h"

/* The open branches and loops, each as the micro-op that will jump to its end. */
struct scope_stack {
  uint32_t *openers;
  uint32_t depth;
};

/* In the checked mode, appends a check that has the operands of `uop`. */
static void append_check(struct lowering *lowering, enum cpu_operation check, struct micro_op uop) {
  uop.operation = check;
  if (lowering->module->checked)
    append_uop(lowering, uop);
}

static void select_access(struct lowering *lowering, ir_value index) {
  const struct ir_node *const node = &lowering->nodes[index];
  const bool is_load = node->op == IR_LOAD || node->op == IR_LOAD_LOCAL || node->op == IR_CALL_LOAD;
  const ir_value pointer = node->operand[IR_OPERAND_POINTER];
  const ir_value base = node->operand[IR_OPERAND_BASE];
  const ir_value predicate = node->operand[IR_OPERAND_PREDICATE];
  struct micro_op uop = {is_load ? OP_LOAD : OP_STORE, index, .has_pattern = can_use_access_pattern(lowering, node)};
  value_id *const operand = uop.operand;

  if (ir_is_local_access(node)) {
    operand[ACCESS_POINTER] = pointer ? SCALAR_CLUSTER_LOCAL_MEMORY : SCALAR_LOCAL_MEMORY;
    operand[ACCESS_RANKS] = get_as_vector(lowering, pointer);
  } else {
    operand[ACCESS_POINTER] = lowering->node_info[pointer].value;
  }
  if (node->op == IR_CALL_LOAD || node->op == IR_CALL_STORE) {
    operand[ACCESS_FUNCTION] = lowering->node_info[node->operand[IR_OPERAND_FUNCTION]].value;
    operand[ACCESS_DATA] = lowering->node_info[node->operand[IR_OPERAND_DATA]].value;
  }
  operand[ACCESS_BASE] = get_as_scalar(lowering, base, index);
  if (uop.has_pattern && operand[ACCESS_POINTER] != SCALAR_LOCAL_MEMORY && base && node_is_scalar(lowering, base)) {
    operand[ACCESS_PREFETCH_STRIDE] = get_prefetch_stride(lowering, base);
    lowering->module->global_bytes += (int64_t)lowering->threads * node->width * ir_storage_bytes(node->storage);
  }
  if (!uop.has_pattern) {
    operand[ACCESS_OFFSETS] = get_as_vector(lowering, node->operand[IR_OPERAND_OFFSET]);
    operand[ACCESS_PREDICATE] = get_as_vector(lowering, predicate);
  } else if (predicate && !lowering->node_info[predicate].thread_values) {
    operand[ACCESS_PREDICATE] = get_as_vector(lowering, predicate);
    operand[ACCESS_ACTIVE_COUNT] = get_active_count(lowering, predicate);
  }
  append_check(lowering, OP_CHECK_ACCESS, uop);
  for (int i = 0; i < node->width; i++)
    operand[ACCESS_VALUES + i] = is_load ? create_value(lowering, get_vector_kind(node))
                                         : get_as_vector(lowering, node->operand[IR_OPERAND_VALUE + i]);
  if (is_load) {
    uop.result_count = node->width;
    lowering->node_info[index].value = operand[ACCESS_VALUES];
  }
  append_uop(lowering, uop);
}

/* Appends a micro-op that ends a basic block. */
static uint32_t append_terminator(struct lowering *lowering, const struct scope_stack *scopes, struct micro_op uop) {
  /* A branch executes once per strip, unless it contains a boundary, such as a barrier or a loop. */
  for (uint32_t level = 0; uop.is_boundary && level < scopes->depth; level++)
    for (uint32_t opener = scopes->openers[level]; opener; opener = lowering->uops[opener].opener)
      lowering->uops[opener].is_boundary = true;
  const uint32_t uop_index = append_uop(lowering, uop);
  lowering->block = lowering->uop_count;
  return uop_index;
}

static void select_synchronization(struct lowering *lowering, const struct scope_stack *scopes, ir_value index) {
  static const enum cpu_operation operations[] = {[IR_BARRIER] = OP_NOP,
                                                  [IR_CLUSTER_BARRIER] = OP_CLUSTER_BARRIER,
                                                  [IR_FETCH_INCREMENT] = OP_FETCH_INCREMENT,
                                                  [IR_SIGNAL] = OP_SIGNAL,
                                                  [IR_WAIT] = OP_WAIT};
  const struct ir_node *const node = &lowering->nodes[index];
  struct micro_op uop = {operations[node->op], index, .is_boundary = true};
  if (node->operand[IR_OPERAND_POINTER]) {
    uop.operand[1] = lowering->node_info[node->operand[IR_OPERAND_POINTER]].value;
    uop.operand[2] = get_as_scalar(lowering, node->operand[IR_OPERAND_BASE], index);
    uop.operand[3] = get_as_scalar(lowering, node->operand[IR_OPERAND_VALUE], index);
    append_check(lowering, OP_CHECK_COUNTER, uop);
  }
  if (uop.operation == OP_FETCH_INCREMENT)
    uop.operand[0] = lowering->node_info[index].value = create_value(lowering, VALUE_SCALAR);
  append_terminator(lowering, scopes, uop);
  if (!lowering->module->checked)
    return;
  struct micro_op order = {.operation = OP_CHECK_ORDER, .immediate = index};
  if (node->op == IR_CLUSTER_BARRIER)
    order.operand[3] = get_as_scalar(lowering, node->operand[IR_OPERAND_VALUE], index);
  append_uop(lowering, order);
}

/* IF or LOOP. A loop's control micro-ops are boundaries, so all strips finish one iteration before the next starts, and
 * the iteration index is one scalar. */
static void open_scope(struct lowering *lowering, struct scope_stack *scopes, ir_value index) {
  const struct ir_node *const node = &lowering->nodes[index];
  const value_id operand = get_as_scalar(lowering, node->operand[0], index);
  struct micro_op uop = {OP_IF, .operand = {operand}};
  if (node->op == IR_LOOP) {
    lowering->node_info[index].value = create_value(lowering, VALUE_SCALAR);
    uop = (struct micro_op){OP_LOOP, .result_count = 1, .is_boundary = true,
                            .operand = {lowering->node_info[index].value, operand}};
  }
  const uint32_t uop_index = append_terminator(lowering, scopes, uop);
  scopes->openers[scopes->depth++] = uop_index;
}

static void select_break(struct lowering *lowering, const struct scope_stack *scopes, ir_value index) {
  uint32_t depth = scopes->depth;
  while (depth && lowering->uops[scopes->openers[depth - 1]].operation != OP_LOOP)
    depth--;
  if (!depth)
    arena_fail(lowering->arena, TREEFFT_INTERNAL_ERROR, "kernel %s: BREAK_IF is outside any loop",
               lowering->module->kernel.config.name);
  const value_id condition = get_as_scalar(lowering, lowering->nodes[index].operand[0], index);
  append_terminator(
      lowering, scopes,
      (struct micro_op){OP_BREAK_IF, scopes->openers[depth - 1], .is_boundary = true, .operand = {condition}});
}

/* ELSE or END. */
static void close_scope(struct lowering *lowering, struct scope_stack *scopes, enum ir_op op) {
  if (!scopes->depth)
    arena_fail(lowering->arena, TREEFFT_INTERNAL_ERROR, "kernel %s: %s has no matching scope",
               lowering->module->kernel.config.name, ir_opcodes[op].name);
  const uint32_t opener = scopes->openers[--scopes->depth];
  struct micro_op uop = lowering->uops[opener];
  if (uop.operation == OP_LOOP)
    uop.operation = OP_LOOP_END;
  else
    uop.operation = op == IR_ELSE ? OP_ELSE : OP_NOP;
  uop.immediate = uop.opener = opener;
  const uint32_t uop_index = append_terminator(lowering, scopes, uop);
  if (op == IR_ELSE)
    scopes->openers[scopes->depth++] = uop_index;
}

/* A uniform variable is a scalar. */
static enum value_kind get_variable_kind(const struct ir_node *variable) {
  return variable->varies & IR_BY_THREAD ? get_vector_kind(variable) : VALUE_SCALAR;
}

static enum cpu_operation get_copy_operation(const struct ir_node *variable) {
  return get_variable_kind(variable) == VALUE_SCALAR ? OP_COPY_SCALAR : get_sized_operation(OP_COPY, variable);
}

static void select_set(struct lowering *lowering, ir_value index) {
  const ir_value variable = lowering->nodes[index].operand[0], assigned = lowering->nodes[index].operand[1];
  const value_id source =
      node_is_scalar(lowering, variable) ? get_as_scalar(lowering, assigned, index) : get_as_vector(lowering, assigned);
  append_uop(lowering, (struct micro_op){get_copy_operation(&lowering->nodes[variable]), .result_count = 1,
                                         .operand = {lowering->node_info[variable].value, source}});
}

static value_id select_get(struct lowering *lowering, ir_value index) {
  const struct ir_node *const node = &lowering->nodes[index];
  const struct node_info *const variable = &lowering->node_info[node->operand[0]];
  /* After the last SET, the result can alias the variable. That also holds in a loop: the back edge that leads to an
   * earlier SET ends the scope of this GET. */
  if (variable->last_set < index)
    return variable->value;
  return append_computation(lowering, get_variable_kind(node), get_copy_operation(node), 0, variable->value, 0, 0);
}

static void select_node(struct lowering *lowering, struct scope_stack *scopes, ir_value index) {
  const struct ir_node *const node = &lowering->nodes[index];
  struct node_info *const node_info = lowering->node_info;
  switch (node->op) {
  case IR_LOAD:
  case IR_STORE:
  case IR_LOAD_LOCAL:
  case IR_STORE_LOCAL:
  case IR_CALL_LOAD:
  case IR_CALL_STORE:
    select_access(lowering, index);
    break;
  case IR_PREFETCH: /* the interpreter issues its own prefetches */
    break;
  case IR_BARRIER:
  case IR_CLUSTER_BARRIER:
  case IR_FETCH_INCREMENT:
  case IR_SIGNAL:
  case IR_WAIT:
    select_synchronization(lowering, scopes, index);
    break;
  case IR_VARIABLE:
    node_info[index].value = append_computation(lowering, get_variable_kind(node), OP_NOP, 0, 0, 0, 0);
    break;
  case IR_SET:
    select_set(lowering, index);
    break;
  case IR_GET:
    node_info[index].value = select_get(lowering, index);
    break;
  case IR_IF:
  case IR_LOOP:
    open_scope(lowering, scopes, index);
    break;
  case IR_BREAK_IF:
    select_break(lowering, scopes, index);
    break;
  case IR_ELSE:
  case IR_END:
    close_scope(lowering, scopes, node->op);
    break;
  default:
    node_info[index].value = select_pure(lowering, index);
  }
}

static void append_range_check(struct lowering *lowering, ir_value index) {
  const struct ir_node *const node = &lowering->nodes[index];
  /* Loads and variables are checked through their COMPONENT and GET nodes. */
  if (node->type != IR_INT || node->op == IR_LOAD || node->op == IR_LOAD_LOCAL || node->op == IR_VARIABLE)
    return;
  struct micro_op uop = {OP_CHECK_RANGE, .immediate = index};
  if (node_is_scalar(lowering, index))
    uop.operand[1] = lowering->node_info[index].value;
  else
    uop.operand[0] = get_as_vector(lowering, index);
  append_uop(lowering, uop);
}

static void set_constants(const struct lowering *lowering) {
  struct module *const module = lowering->module;
  module->scalars = ARENA_NEW(&module->arena, union ir_argument, module->scalar_count);
  for (ir_value index = 1; index < module->kernel.count; index++) {
    const struct ir_node *const node = &lowering->nodes[index];
    if (node->op != IR_CONSTANT)
      continue;
    union ir_argument *const scalar = &module->scalars[lowering->values[lowering->node_info[index].value].scalar];
    if (node->type == IR_F32)
      scalar->f32 = (float)node->real;
    else
      scalar->integer = node->integer; /* or a double's bits */
  }
}

void select_uops(struct lowering *lowering) {
  const struct ir_kernel *const kernel = &lowering->module->kernel;
  struct scope_stack scopes = {.openers = ARENA_NEW(lowering->arena, uint32_t, kernel->count)};
  init_lowering(lowering);
  for (ir_value index = 1; index < kernel->count; index++)
    if (kernel->nodes[index].op == IR_SET)
      lowering->node_info[kernel->nodes[index].operand[0]].last_set = index;
  for (ir_value index = 1; index < kernel->count; index++) {
    select_node(lowering, &scopes, index);
    if (lowering->module->checked)
      append_range_check(lowering, index);
  }
  if (scopes.depth)
    arena_fail(lowering->arena, TREEFFT_INTERNAL_ERROR, "kernel %s: a branch or a loop has no END",
               kernel->config.name);
  append_terminator(lowering, &scopes, (struct micro_op){OP_STOP, .is_boundary = true});
  set_constants(lowering);
}
