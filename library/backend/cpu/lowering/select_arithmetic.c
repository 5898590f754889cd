/* Instruction selection for pure nodes. Values that depend only on the thread index are evaluated at load time, uniform
 * values become scalar micro-ops, and the rest become vector micro-ops. */
#include "library/backend/cpu/interpreter/workgroup_state.h"
#include "library/backend/cpu/lowering/lowering.h"

static int64_t *allocate_thread_values(const struct lowering *lowering) {
  return ARENA_NEW(lowering->arena, int64_t, (size_t)lowering->threads);
}

static bool is_known(const struct lowering *lowering, ir_value node) {
  return !node || lowering->node_info[node].thread_values || lowering->nodes[node].op == IR_CONSTANT;
}

static const int64_t *evaluate_per_thread(const struct lowering *lowering, const struct ir_node *node) {
  /* A constant is read as an array with stride 0. */
  const int64_t *sources[3];
  size_t strides[3];
  for (int i = 0; i < 3; i++) {
    const int64_t *const known = lowering->node_info[node->operand[i]].thread_values;
    sources[i] = known ? known : &lowering->nodes[node->operand[i]].integer;
    strides[i] = known != nullptr;
  }
  int64_t *const thread_values = allocate_thread_values(lowering);
  for (size_t thread = 0; thread < (size_t)lowering->threads; thread++)
    thread_values[thread] = node->op == IR_THREAD_INDEX
                                ? (int64_t)thread
                                : evaluate_integer_op(node->op, sources[0][thread * strides[0]],
                                                      sources[1][thread * strides[1]], sources[2][thread * strides[2]]);
  return thread_values;
}

static const int64_t *intersect_masks(const struct lowering *lowering, const int64_t *a, const int64_t *b) {
  if (!a || !b)
    return a ? a : b;
  int64_t *const thread_values = allocate_thread_values(lowering);
  for (int32_t thread = 0; thread < lowering->threads; thread++)
    thread_values[thread] = a[thread] & b[thread];
  return thread_values;
}

static value_id select_integer(struct lowering *lowering, ir_value index) {
  const struct ir_node *const node = &lowering->nodes[index];
  struct node_info *const node_info = lowering->node_info;
  const ir_value a = node->operand[0];
  const ir_value b = node->operand[1];
  if (node->op == IR_AND)
    node_info[index].may_hold = intersect_masks(lowering, node_info[a].may_hold, node_info[b].may_hold);
  const value_id first = get_as_vector(lowering, a);
  const value_id second = node->op == IR_DIV || node->op == IR_MOD ? node_info[b].value : get_as_vector(lowering, b);
  return append_computation(lowering, VALUE_VECTOR64, OP_INTEGER, index, first, b ? second : first, 0);
}

static value_id select_conditional(struct lowering *lowering, ir_value index) {
  const struct ir_node *const node = &lowering->nodes[index];
  const ir_value condition = node->operand[0];
  const value_id if_true = get_as_vector(lowering, node->operand[1]);
  const value_id if_false = get_as_vector(lowering, node->operand[2]);
  if (node_is_scalar(lowering, condition))
    return append_computation(lowering, get_vector_kind(node), get_sized_operation(OP_COPY, node), 0, if_false, if_true,
                              lowering->node_info[condition].value);
  return append_computation(lowering, get_vector_kind(node), OP_SELECT, index, get_as_vector(lowering, condition),
                            if_true, if_false);
}

static value_id select_real_function(struct lowering *lowering, ir_value index) {
  const struct ir_node *const node = &lowering->nodes[index];
  const value_id a = get_as_vector(lowering, node->operand[0]);
  const value_id b = node->operand[1] ? get_as_vector(lowering, node->operand[1]) : a;
  return append_computation(lowering, get_vector_kind(node), OP_REAL_FUNCTION, index, a, b, 0);
}

static value_id select_sum(struct lowering *lowering, const struct ir_node *node) {
  const value_id a = get_as_vector(lowering, node->operand[0]);
  const value_id b = get_as_vector(lowering, node->operand[1]);
  return append_computation(lowering, get_vector_kind(node),
                            get_sized_operation(node->op == IR_ADD ? OP_ADD : OP_SUB, node), 0, a, b, 0);
}

/* Removes a NEG from *node, and returns whether there was one. */
static bool strip_negation(const struct lowering *lowering, ir_value *node) {
  if (lowering->nodes[*node].op != IR_NEG)
    return false;
  *node = lowering->nodes[*node].operand[0];
  return true;
}

static value_id select_product(struct lowering *lowering, const struct ir_node *node) {
  static const enum cpu_operation fused[2][2][2] = {{{OP_FMA, OP_FMS}, {OP_FNMA, OP_FNMS}},
                                                    {{OP_FMA_SCALAR, OP_FMS_SCALAR}, {OP_FNMA_SCALAR, OP_FNMS_SCALAR}}};
  const bool swap = node_is_scalar(lowering, node->operand[0]);
  ir_value a = node->operand[swap];
  ir_value b = node->operand[!swap];
  ir_value c = node->operand[2];
  const bool scalar = node_is_scalar(lowering, b);
  enum cpu_operation operation = scalar ? OP_SCALE : OP_MUL;
  if (node->op == IR_FMA) {
    const bool negative = strip_negation(lowering, &a) != strip_negation(lowering, &b);
    operation = fused[scalar][negative][strip_negation(lowering, &c)];
  }
  const value_id first = get_as_vector(lowering, a);
  const value_id second = scalar ? lowering->node_info[b].value : get_as_vector(lowering, b);
  return append_computation(lowering, get_vector_kind(node), get_sized_operation(operation, node), 0, first, second,
                            get_as_vector(lowering, c));
}

static value_id select_computed(struct lowering *lowering, ir_value index) {
  const struct ir_node *const node = &lowering->nodes[index];
  struct node_info *const node_info = lowering->node_info;
  const bool real = node->type == IR_F32 || node->type == IR_F64;
  bool scalar = true;
  /* The checked mode computes every node at run time, to check its range. */
  bool known = !real && !ir_is_real_function(node) && !lowering->module->checked;
  for (int i = 0; i < 3; i++) {
    scalar = scalar && node_is_scalar(lowering, node->operand[i]);
    known = known && is_known(lowering, node->operand[i]);
  }
  if (node->op == IR_THREAD_INDEX || (known && !scalar)) {
    node_info[index].may_hold = node_info[index].thread_values = evaluate_per_thread(lowering, node);
    return 0;
  }
  if (scalar)
    return append_computation(lowering, VALUE_SCALAR, OP_SCALAR, index, node_info[node->operand[0]].value,
                              node_info[node->operand[1]].value, node_info[node->operand[2]].value);
  if (node->op == IR_SELECT)
    return select_conditional(lowering, index);
  if (ir_is_real_function(node))
    return select_real_function(lowering, index);
  if (!real)
    return select_integer(lowering, index);
  /* A negation is deferred to its users, because most are FMAs that absorb it. A double negation cancels. */
  if (node->op == IR_NEG)
    return node_info[node->operand[0]].value ? 0 : node_info[lowering->nodes[node->operand[0]].operand[0]].value;
  return node->op == IR_ADD || node->op == IR_SUB ? select_sum(lowering, node) : select_product(lowering, node);
}

value_id select_pure(struct lowering *lowering, ir_value index) {
  const struct ir_node *const node = &lowering->nodes[index];
  switch (node->op) {
  case IR_CONSTANT:
    return create_value(lowering, VALUE_SCALAR);
  case IR_ARGUMENT:
    return SCALAR_ARGUMENTS + (value_id)node->integer;
  case IR_WORKGROUP_INDEX:
    return SCALAR_WORKGROUP_INDEX;
  case IR_COMPONENT:
    return lowering->node_info[node->operand[0]].value + (value_id)node->integer;
  default:
    return select_computed(lowering, index);
  }
}
