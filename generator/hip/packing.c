/* The HIP emitter: pairs of single-precision operations that a GPU with packed arithmetic does in one instruction.
 *
 * Complex arithmetic creates the node of an imaginary part directly after that of the real part, so only adjacent nodes
 * are paired. A packed instruction reads each operand from one register pair, and can swap, repeat and negate its
 * halves at no cost. Two nodes are therefore paired only if their operands need no moves. */
#include "generator/hip/emitter.h"

/* Two operands that have to share a register pair. */
struct operand_pair {
  ir_value value[2];
  bool is_negated[2];
};

/* A subtraction is an addition of a negated operand. */
static enum ir_op get_packed_op(const struct ir_node *node) {
  const enum ir_op op = node->op == IR_SUB ? IR_ADD : node->op;
  return node->type == IR_F32 && (op == IR_ADD || op == IR_MUL || op == IR_FMA) ? op : IR_NONE;
}

/* With `is_commuted`, the first two operands of the second node are swapped. */
static struct operand_pair get_operand_pair(const struct ir_node *nodes, const ir_value *pair, int operand,
                                            bool is_commuted) {
  struct operand_pair result = {};
  for (int half = 0; half < 2; half++) {
    const struct ir_node *const node = &nodes[pair[half]];
    const int index = half && is_commuted && operand < 2 ? 1 - operand : operand;
    const struct ir_node *const source = &nodes[node->operand[index]];
    result.value[half] = source->op == IR_NEG ? source->operand[0] : node->operand[index];
    result.is_negated[half] = (source->op == IR_NEG) != (node->op == IR_SUB && index == 1);
  }
  return result;
}

/* Operands that are in no register pair yet can be allocated to one, but those that already share one are a better
 * match. */
enum operand_match { MATCH_NEEDS_MOVE, MATCH_UNPAIRED, MATCH_EXACT };

static enum operand_match match_operands(const struct emitter *emitter, const ir_value *value) {
  const struct ir_node *const a = &emitter->kernel->nodes[value[0]], *const b = &emitter->kernel->nodes[value[1]];
  if (a->op == IR_CONSTANT || b->op == IR_CONSTANT)
    return a->op == b->op ? MATCH_EXACT : MATCH_NEEDS_MOVE;
  if (value[0] == value[1] || emitter->partner[value[0]] == value[1])
    return MATCH_EXACT;
  return emitter->partner[value[0]] || emitter->partner[value[1]] ? MATCH_NEEDS_MOVE : MATCH_UNPAIRED;
}

static int count_operands(const struct ir_node *node) { return node->op == IR_FMA ? 3 : 2; }

/* Zero if the nodes should not be paired in this way. */
static int score_pair(const struct emitter *emitter, const ir_value *pair, bool is_commuted) {
  const struct ir_node *const nodes = emitter->kernel->nodes;
  int score = 1;
  for (int operand = 0; operand < count_operands(&nodes[pair[0]]); operand++) {
    const struct operand_pair operands = get_operand_pair(nodes, pair, operand, is_commuted);
    if (operands.value[0] == pair[0] || operands.value[1] == pair[0])
      return 0;
    score *= (int)match_operands(emitter, operands.value);
  }
  return score;
}

static void set_partners(struct emitter *emitter, ir_value a, ir_value b) {
  emitter->partner[a] = b;
  emitter->partner[b] = a;
}

void pair_loaded_components(struct emitter *emitter, ir_value value) {
  const struct ir_node *const node = &emitter->kernel->nodes[value], *const previous = node - 1;
  if (node->op == IR_COMPONENT && previous->op == IR_COMPONENT && node->operand[0] == previous->operand[0] &&
      node->integer % 2 && is_inlined(emitter, node))
    set_partners(emitter, value - 1, value);
}

/* The operands of a packed operation. */
struct packed_operands {
  int count;
  struct operand_pair pair[3];
};

/* The signs of a product go to its constant factor, where they cost nothing. */
static struct packed_operands get_operands(const struct ir_node *nodes, const ir_value *pair, bool is_commuted) {
  struct packed_operands operands = {count_operands(&nodes[pair[0]]), {}};
  for (int operand = 0; operand < operands.count; operand++)
    operands.pair[operand] = get_operand_pair(nodes, pair, operand, is_commuted);
  const int constant = nodes[operands.pair[0].value[0]].op == IR_CONSTANT ? 0 : 1;
  for (int half = 0; half < 2 && get_packed_op(&nodes[pair[0]]) != IR_ADD; half++) {
    operands.pair[constant].is_negated[half] ^= operands.pair[!constant].is_negated[half];
    operands.pair[!constant].is_negated[half] = false;
  }
  return operands;
}

static bool negates_one_half(const struct ir_node *nodes, const struct packed_operands *operands) {
  for (const struct operand_pair *pair = operands->pair; pair < operands->pair + operands->count; pair++)
    if (pair->is_negated[0] != pair->is_negated[1] && nodes[pair->value[0]].op != IR_CONSTANT)
      return true;
  return false;
}

static void emit_vector_operands(struct emitter *emitter, const struct packed_operands *operands) {
  for (const struct operand_pair *pair = operands->pair; pair < operands->pair + operands->count; pair++)
    text_append(&emitter->body, ", PAIR(%s%s, %s%s)", pair->is_negated[0] ? "- " : "", emitter->names[pair->value[0]],
                pair->is_negated[1] ? "- " : "", emitter->names[pair->value[1]]);
}

/* Appends a modifier such as " neg_lo:[0,1,0]", which has a flag for each operand. */
static void emit_modifier(struct text *text, const char *name, const bool *flags, int operand_count) {
  text_append(text, " %s:[%d,%d", name, flags[0], flags[1]);
  text_append(text, operand_count == 3 ? ",%d]" : "]", flags[2]);
}

/* Each operand is a register pair in its allocated order, and the instruction's modifiers select and negate its halves.
 */
static void emit_register_operands(struct emitter *emitter, const struct packed_operands *operands) {
  bool is_high[2][3] = {}, is_negated[2][3] = {};
  for (int operand = 0; operand < operands->count; operand++) {
    const struct operand_pair *const pair = &operands->pair[operand];
    const ir_value first = pair->value[0], other = emitter->partner[first] ? emitter->partner[first] : pair->value[1];
    const ir_value low = first < other ? first : other, high = first < other ? other : first;
    text_append(&emitter->body, ", PAIR(%s, %s)", emitter->names[low], emitter->names[high]);
    for (int half = 0; half < 2; half++) {
      is_high[half][operand] = pair->value[half] != low;
      is_negated[half][operand] = pair->is_negated[half];
    }
  }
  text_append(&emitter->body, ", \"");
  emit_modifier(&emitter->body, "op_sel", is_high[0], operands->count);
  emit_modifier(&emitter->body, "op_sel_hi", is_high[1], operands->count);
  emit_modifier(&emitter->body, "neg_lo", is_negated[0], operands->count);
  emit_modifier(&emitter->body, "neg_hi", is_negated[1], operands->count);
  text_append(&emitter->body, "\"");
}

bool emit_packed_pair(struct emitter *emitter, ir_value first, ir_value second) {
  const struct ir_node *const nodes = emitter->kernel->nodes;
  const enum ir_op op = get_packed_op(&nodes[first]);
  if (op == IR_NONE || op != get_packed_op(&nodes[second]))
    return false;
  const ir_value pair[] = {first, second};
  const int score = score_pair(emitter, pair, false), commuted_score = score_pair(emitter, pair, true);
  if (!score && !commuted_score)
    return false;
  const struct packed_operands operands = get_operands(nodes, pair, commuted_score > score);
  for (int operand = 0; operand < operands.count; operand++)
    if (match_operands(emitter, operands.pair[operand].value) == MATCH_UNPAIRED)
      set_partners(emitter, operands.pair[operand].value[0], operands.pair[operand].value[1]);
  set_partners(emitter, first, second);

  emitter->used_parts[PRELUDE_PACKED] = true;
  struct text *const text = begin_line(emitter);
  text_append(text, "PACKED(");
  for (int half = 0; half < 2; half++) {
    text_append(text, "%s, ", emitter->names[pair[half]]);
    emit_expression(emitter, &nodes[pair[half]]);
    text_append(text, ", ");
  }
  const bool has_modifiers = negates_one_half(nodes, &operands);
  text_append(text, "%s_%s", has_modifiers ? "MODIFIED" : "VECTOR", ir_opcodes[op].name);
  (has_modifiers ? emit_register_operands : emit_vector_operands)(emitter, &operands);
  text_append(text, ");\n");
  return true;
}
