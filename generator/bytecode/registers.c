/* A value has a register from its node to its last use. Constants and loads have none: a load is executed one scalar at
 * a time, by the COMPONENT nodes that follow it. */
#include "generator/bytecode/registers.h"

#include <string.h>

static int count_register_words(const struct ir_node *node) {
  return node->op == IR_CONSTANT || (node->width > 0 && node->op != IR_FETCH_INCREMENT)
             ? 0
             : bytecode_count_words(node->type);
}

/* The next iteration needs the loop's index, and each earlier value that the loop uses. */
static void extend_over_loop(ir_value *last_use, ir_value loop, ir_value end) {
  for (ir_value value = 1; value <= loop; value++)
    if (last_use[value] >= loop)
      last_use[value] = end;
}

static ir_value *find_last_uses(struct arena *arena, const struct ir_kernel *kernel) {
  ir_value *const last_use = ARENA_NEW(arena, ir_value, kernel->count);
  ir_value open_scopes[1 + IR_MAX_DEPTH] = {};
  int depth = 0;
  for (ir_value value = 1; value < kernel->count; value++) {
    const struct ir_node *const node = &kernel->nodes[value];
    const struct ir_node *const user = node->op == IR_COMPONENT ? &kernel->nodes[node->operand[0]] : node;
    last_use[value] = value;
    for (int i = 0; i < IR_MAX_OPERANDS; i++)
      last_use[user->operand[i]] = value;
    if (node->op == IR_IF || node->op == IR_LOOP)
      open_scopes[++depth] = value;
    if (node->op != IR_END || !depth)
      continue;
    const ir_value scope = open_scopes[depth--];
    if (kernel->nodes[scope].op == IR_LOOP)
      extend_over_loop(last_use, scope, value);
  }
  return last_use;
}

/* `is_used` ends with two free words. */
static int find_free_words(const bool *is_used, int word_count) {
  const bool *word = rawmemchr(is_used + FIRST_FREE_SLOT, false);
  while (word_count == 2 && word[1])
    word = rawmemchr(word + 1, false);
  return (int)(word - is_used);
}

bool allocate_registers(struct arena *arena, const struct ir_kernel *kernel, struct register_allocation *allocation) {
  const ir_value *const last_use = find_last_uses(arena, kernel);
  /* For each node, a linked list of the values that die there. */
  ir_value *const first_dead = ARENA_NEW(arena, ir_value, kernel->count);
  ir_value *const next_dead = ARENA_NEW(arena, ir_value, kernel->count);
  bool *const is_used = ARENA_NEW(arena, bool, FIRST_FREE_SLOT + 2 * (size_t)kernel->count);
  *allocation = (struct register_allocation){ARENA_NEW(arena, bytecode_slot, kernel->count), FIRST_FREE_SLOT};
  for (ir_value value = 1; value < kernel->count; value++) {
    const int word_count = count_register_words(&kernel->nodes[value]);
    if (word_count) {
      const int slot = find_free_words(is_used, word_count);
      if (slot + word_count > BYTECODE_MAX_WORDS)
        return false;
      memset(is_used + slot, true, (size_t)word_count);
      allocation->slot[value] = (bytecode_slot)slot;
      if (allocation->word_count < slot + word_count)
        allocation->word_count = slot + word_count;
      next_dead[value] = first_dead[last_use[value]];
      first_dead[last_use[value]] = value;
    }
    for (ir_value dead = first_dead[value]; dead; dead = next_dead[dead])
      memset(is_used + allocation->slot[dead], false, (size_t)count_register_words(&kernel->nodes[dead]));
  }
  return true;
}
