/* The node list: common subexpression elimination, structured control flow and dead code elimination. */
#include "generator/ir/builder.h"

#include <stdio.h>
#include <string.h>

enum { INITIAL_CAPACITY = 1024 };

static bool is_mergeable(const struct ir_node *node) { return ir_opcodes[node->op].class == IR_PURE; }

static bool are_nodes_equal(const struct ir_node *a, const struct ir_node *b) {
  return a->op == b->op && a->type == b->type && a->integer == b->integer &&
         memcmp(a->operand, b->operand, sizeof a->operand) == 0;
}

/* Returns the bucket of an equal node that is in scope, or else the empty bucket for inserting this one. */
static ir_value *find_bucket(const struct ir *ir, const struct ir_node *node) {
  const uint64_t multiplier = UINT64_C(0x9e3779b97f4a7c15);
  uint64_t hash = ((uint64_t)node->integer + node->op) * multiplier;
  for (int i = 0; i < 3; i++)
    hash = ((hash >> 29 ^ hash) + node->operand[i]) * multiplier;
  const uint32_t mask = 2 * ir->capacity - 1;
  uint32_t position = (uint32_t)(hash >> 32) & mask;
  while (ir->buckets[position] &&
         (ir->out_of_scope[ir->buckets[position]] || !are_nodes_equal(&ir->nodes[ir->buckets[position]], node)))
    position = (position + 1) & mask;
  return &ir->buckets[position];
}

static void grow_node_list(struct ir *ir, uint32_t capacity) {
  struct ir_node *const nodes = ARENA_NEW(ir->arena, struct ir_node, capacity);
  bool *const out_of_scope = ARENA_NEW(ir->arena, bool, capacity);
  if (ir->nodes) {
    memcpy(nodes, ir->nodes, ir->count * sizeof *nodes);
    memcpy(out_of_scope, ir->out_of_scope, ir->count * sizeof *out_of_scope);
  }
  ir->nodes = nodes;
  ir->out_of_scope = out_of_scope;
  ir->capacity = capacity;
  ir->buckets = ARENA_NEW(ir->arena, ir_value, 2 * (size_t)capacity);
  for (ir_value value = 1; value < ir->count; value++)
    if (is_mergeable(&nodes[value]) && !out_of_scope[value])
      *find_bucket(ir, &nodes[value]) = value;
}

struct ir *ir_begin(struct arena *arena, const char *name, int32_t threads) {
  struct ir *const ir = ARENA_NEW(arena, struct ir, 1);
  *ir = (struct ir){.arena = arena, .config = {.threads = threads, .resident_workgroups = 1, .cluster = 1}, .count = 1};
  (void)snprintf(ir->config.name, sizeof ir->config.name, "%s", name);
  grow_node_list(ir, INITIAL_CAPACITY);
  return ir;
}

ir_value ir_emit(struct ir *ir, struct ir_node node) {
  if (ir->count == ir->capacity)
    grow_node_list(ir, 4 * ir->capacity);
  for (int i = 0; i < IR_MAX_OPERANDS; i++) {
    if (ir->out_of_scope[node.operand[i]])
      arena_fail(ir->arena, TREEFFT_INTERNAL_ERROR, "kernel %s: operand %d of %s is used after the end of its scope",
                 ir->config.name, i, ir_opcodes[node.op].name);
    node.varies |= ir->nodes[node.operand[i]].varies;
  }
  if (is_mergeable(&node)) {
    ir_value *const bucket = find_bucket(ir, &node);
    if (*bucket)
      return *bucket;
    *bucket = ir->count;
  }
  ir->nodes[ir->count] = node;
  return ir->count++;
}

struct ir_kernel ir_finish(struct ir *ir) {
  if (ir->depth)
    arena_fail(ir->arena, TREEFFT_INTERNAL_ERROR, "kernel %s: %s has no END", ir->config.name,
               ir_opcodes[ir->nodes[ir->open_scopes[ir->depth - 1]].op].name);
  /* The first pass marks the live nodes with 1, and the second replaces each mark by the node's new index. */
  ir_value *const new_index = ARENA_NEW(ir->arena, ir_value, ir->count);
  for (ir_value value = ir->count - 1; value > 0; value--) {
    const struct ir_node *const node = &ir->nodes[value];
    new_index[value] |= ir_opcodes[node->op].class == IR_EFFECT;
    for (int i = 0; new_index[value] && i < IR_MAX_OPERANDS; i++)
      new_index[node->operand[i]] = node->operand[i] != 0;
  }
  uint32_t count = 1;
  for (ir_value value = 1; value < ir->count; value++) {
    if (!new_index[value])
      continue;
    struct ir_node node = ir->nodes[value];
    for (int i = 0; i < IR_MAX_OPERANDS; i++)
      node.operand[i] = new_index[node.operand[i]];
    if (node.op == IR_ARGUMENT && node.integer >= ir->config.argument_count)
      ir->config.argument_count = (int32_t)node.integer + 1;
    new_index[value] = count;
    ir->nodes[count++] = node;
  }
  return (struct ir_kernel){.config = ir->config, .nodes = ir->nodes, .count = count};
}

static ir_value emit_argument(struct ir *ir, int slot, struct ir_node node) {
  if (slot >= IR_MAX_ARGUMENTS)
    arena_fail(ir->arena, TREEFFT_INTERNAL_ERROR, "kernel %s: argument slot is %d; it must be less than %d",
               ir->config.name, slot, IR_MAX_ARGUMENTS);
  node.op = IR_ARGUMENT;
  node.varies = IR_BY_LAUNCH;
  node.integer = slot;
  return ir_emit(ir, node);
}

ir_value ir_argument(struct ir *ir, int slot, enum ir_type type) {
  return emit_argument(ir, slot, (struct ir_node){.type = type, .low = INT64_MIN, .high = INT64_MAX});
}

ir_value ir_int_argument(struct ir *ir, int slot, int64_t low, int64_t high) {
  return emit_argument(ir, slot, (struct ir_node){.type = IR_INT, .low = low, .high = high});
}

ir_value ir_thread_index(struct ir *ir) {
  return ir_emit(
      ir,
      (struct ir_node){.op = IR_THREAD_INDEX, .type = IR_INT, .varies = IR_BY_THREAD, .high = ir->config.threads - 1});
}

ir_value ir_workgroup_index(struct ir *ir) {
  return ir_emit(
      ir, (struct ir_node){.op = IR_WORKGROUP_INDEX, .type = IR_INT, .varies = IR_BY_WORKGROUP, .high = INT32_MAX - 1});
}

static ir_value emit_variable(struct ir *ir, enum ir_type type, int64_t low, int64_t high, bool is_uniform) {
  return ir_emit(ir, (struct ir_node){.op = IR_VARIABLE,
                                      .type = type,
                                      .varies = is_uniform ? IR_BY_MEMORY : IR_BY_MEMORY | IR_BY_THREAD,
                                      .low = low,
                                      .high = high});
}

ir_value ir_variable(struct ir *ir, enum ir_type type) { return emit_variable(ir, type, INT64_MIN, INT64_MAX, false); }

ir_value ir_int_variable(struct ir *ir, int64_t low, int64_t high, bool is_uniform) {
  return emit_variable(ir, IR_INT, low, high, is_uniform);
}

static void require_uniform(struct ir *ir, enum ir_op user, ir_value operand) {
  if (ir->nodes[operand].varies & IR_BY_THREAD)
    arena_fail(ir->arena, TREEFFT_INTERNAL_ERROR,
               "kernel %s: the operand of %s must be uniform, but depends on the thread", ir->config.name,
               ir_opcodes[user].name);
}

void ir_set(struct ir *ir, ir_value variable, ir_value value) {
  if (!(ir->nodes[variable].varies & IR_BY_THREAD))
    require_uniform(ir, IR_SET, value);
  ir_emit(ir, (struct ir_node){.op = IR_SET, .operand = {variable, value}});
}

ir_value ir_get(struct ir *ir, ir_value variable) {
  struct ir_node node = ir->nodes[variable];
  node.op = IR_GET;
  node.operand[0] = variable;
  return ir_emit(ir, node);
}

static ir_value open_scope(struct ir *ir, struct ir_node node) {
  if ((size_t)ir->depth == sizeof ir->open_scopes / sizeof *ir->open_scopes)
    arena_fail(ir->arena, TREEFFT_INTERNAL_ERROR, "kernel %s: control flow is nested more than %d levels deep",
               ir->config.name, ir->depth);
  require_uniform(ir, node.op, node.operand[0]);
  const ir_value value = ir_emit(ir, node);
  ir->open_scopes[ir->depth++] = value;
  return value;
}

/* `closer` is IR_ELSE or IR_END. */
static void close_scope(struct ir *ir, enum ir_op closer) {
  if (!ir->depth || (closer == IR_ELSE && ir->nodes[ir->open_scopes[ir->depth - 1]].op != IR_IF))
    arena_fail(ir->arena, TREEFFT_INTERNAL_ERROR, "kernel %s: %s has no matching scope", ir->config.name,
               ir_opcodes[closer].name);
  for (ir_value value = ir->open_scopes[--ir->depth]; value < ir->count; value++)
    ir->out_of_scope[value] = true;
}

void ir_if(struct ir *ir, ir_value condition) {
  open_scope(ir, (struct ir_node){.op = IR_IF, .operand = {condition ? condition : ir_bool(ir, true)}});
}

void ir_else(struct ir *ir) {
  close_scope(ir, IR_ELSE);
  open_scope(ir, (struct ir_node){.op = IR_ELSE});
}

ir_value ir_loop(struct ir *ir, ir_value trip_count) {
  const int64_t max_trip_count = ir->nodes[trip_count].high;
  return open_scope(ir, (struct ir_node){.op = IR_LOOP,
                                         .type = IR_INT,
                                         .varies = IR_BY_ITERATION,
                                         .operand = {trip_count},
                                         .high = max_trip_count > 0 ? max_trip_count - 1 : 0});
}

void ir_break_if(struct ir *ir, ir_value condition) {
  int level = ir->depth - 1;
  while (level >= 0 && ir->nodes[ir->open_scopes[level]].op != IR_LOOP)
    level--;
  if (level < 0)
    arena_fail(ir->arena, TREEFFT_INTERNAL_ERROR, "kernel %s: BREAK_IF is outside any loop", ir->config.name);
  require_uniform(ir, IR_BREAK_IF, condition);
  if (!ir_is_false(ir, condition))
    ir_emit(ir, (struct ir_node){.op = IR_BREAK_IF, .operand = {condition ? condition : ir_bool(ir, true)}});
}

void ir_end(struct ir *ir) {
  close_scope(ir, IR_END);
  ir_emit(ir, (struct ir_node){.op = IR_END});
}
