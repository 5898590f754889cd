/* The builder merges equal nodes and creates a pass's indices before those of earlier passes, so an index may hold a
 * register through most of a kernel. This pass divides the kernel into regions, at barriers and at the ends of scopes,
 * and gives each region its own copies. */
#include "generator/ir/rematerialize.h"

struct node_mapping {
  bool is_rematerialized;
  ir_value copy;   /* the latest */
  uint32_t region; /* of that copy */
};

struct rematerializer {
  const struct ir_kernel *kernel;
  struct node_mapping *mapping;
  struct ir_node *nodes; /* null while the copies are only counted */
  uint32_t count, region;
};

static bool can_rematerialize(const struct rematerializer *pass, const struct ir_node *node) {
  const bool is_repeatable =
      ir_opcodes[node->op].class == IR_PURE || (node->op == IR_LOAD && node->caching == IR_READ_ONLY);
  bool result = is_repeatable && (node->type == IR_INT || node->type == IR_BOOL) && node->varies & IR_BY_THREAD;
  for (const ir_value *operand = node->operand; operand < node->operand + IR_MAX_OPERANDS; operand++)
    result =
        result && (pass->mapping[*operand].is_rematerialized || !(pass->kernel->nodes[*operand].varies & IR_BY_THREAD));
  return result;
}

static void copy_node(struct rematerializer *pass, ir_value value) {
  struct ir_node node = pass->kernel->nodes[value];
  for (ir_value *operand = node.operand; operand < node.operand + IR_MAX_OPERANDS; operand++) {
    const struct node_mapping *const source = &pass->mapping[*operand];
    if (source->is_rematerialized && source->region != pass->region)
      copy_node(pass, *operand);
    *operand = source->copy;
  }
  if (pass->nodes)
    pass->nodes[pass->count] = node;
  pass->mapping[value].copy = pass->count++;
  pass->mapping[value].region = pass->region;
}

static void copy_kernel(struct rematerializer *pass) {
  pass->count = 0;
  pass->region++;
  for (ir_value value = 0; value < pass->kernel->count; value++) {
    const struct ir_node *const node = &pass->kernel->nodes[value];
    pass->mapping[value].is_rematerialized = can_rematerialize(pass, node);
    if (!pass->mapping[value].is_rematerialized)
      copy_node(pass, value);
    pass->region += node->op == IR_BARRIER || node->op == IR_ELSE || node->op == IR_END;
  }
}

struct ir_kernel ir_rematerialize_indices(struct arena *arena, const struct ir_kernel *kernel) {
  struct rematerializer pass = {.kernel = kernel, .mapping = ARENA_NEW(arena, struct node_mapping, kernel->count)};
  copy_kernel(&pass);
  pass.nodes = ARENA_NEW(arena, struct ir_node, pass.count);
  copy_kernel(&pass);
  struct ir_kernel result = *kernel;
  result.nodes = pass.nodes;
  result.count = pass.count;
  return result;
}
