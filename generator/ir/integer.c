/* Index arithmetic.
 *
 * Every integer has a value range, and is built in a canonical order as a sum of terms (a node times a constant) plus a
 * constant. That eliminates most divisions: (d q + r) / d = q + r / d, and r / d is zero if 0 <= r < d. The addresses
 * of a thread's elements then reduce to one index plus constant displacements. */
#include "generator/ir/builder.h"

#include "shared/support/integer_math.h"

enum { MAX_TERMS = 48 };

struct linear_sum {
  int count;
  struct linear_term {
    ir_value value;
    int64_t factor;
  } term[MAX_TERMS];
  int64_t constant;
};

static int64_t saturate_to_int64(__int128 value) {
  return value < INT64_MIN ? INT64_MIN : value > INT64_MAX ? INT64_MAX : (int64_t)value;
}

static int64_t floor_divide(int64_t a, int64_t divisor) { return a / divisor - (a % divisor < 0); }

static ir_value emit_int_op(struct ir *ir, enum ir_op op, ir_value a, ir_value b, int64_t low, int64_t high) {
  if (low == high)
    return ir_int(ir, low);
  return ir_emit(ir, (struct ir_node){.op = op, .type = IR_INT, .operand = {a, b}, .low = low, .high = high});
}

ir_value ir_int(struct ir *ir, int64_t value) {
  return ir_emit(ir,
                 (struct ir_node){.op = IR_CONSTANT, .type = IR_INT, .integer = value, .low = value, .high = value});
}

static ir_value emit_add(struct ir *ir, ir_value a, ir_value b) {
  if (!a || !b)
    return a | b;
  const struct ir_node *const x = ir_get_node(ir, a), *const y = ir_get_node(ir, b);
  return emit_int_op(ir, IR_ADD, a, b, saturate_to_int64((__int128)x->low + y->low),
                     saturate_to_int64((__int128)x->high + y->high));
}

static ir_value emit_multiply(struct ir *ir, ir_value a, ir_value b) {
  const struct ir_node *const x = ir_get_node(ir, a), *const y = ir_get_node(ir, b);
  int64_t low = INT64_MAX, high = INT64_MIN;
  for (int corner = 0; corner < 4; corner++) {
    const int64_t product =
        saturate_to_int64((__int128)(corner & 1 ? x->high : x->low) * (corner & 2 ? y->high : y->low));
    low = minimum(low, product);
    high = maximum(high, product);
  }
  return emit_int_op(ir, IR_MUL, a, b, low, high);
}

/* Adds value * factor to the sum, whose terms stay sorted by node. */
static void add_term(const struct ir *ir, struct linear_sum *sum, ir_value value, int64_t factor) {
  const struct ir_node *const node = ir_get_node(ir, value);
  if (!value || !factor)
    return;
  if (node->low == node->high) {
    sum->constant += node->low * factor;
  } else if (node->op == IR_ADD) {
    add_term(ir, sum, node->operand[0], factor);
    add_term(ir, sum, node->operand[1], factor);
  } else if (node->op == IR_MUL && ir_get_node(ir, node->operand[1])->op == IR_CONSTANT) {
    add_term(ir, sum, node->operand[0], factor * ir_get_node(ir, node->operand[1])->integer);
  } else {
    int position = 0;
    while (position < sum->count && sum->term[position].value < value)
      position++;
    if (position < sum->count && sum->term[position].value == value) {
      sum->term[position].factor += factor;
      return;
    }
    if (sum->count == MAX_TERMS)
      arena_fail(ir->arena, TREEFFT_INTERNAL_ERROR, "kernel %s: an index has more than %d terms", ir->config.name,
                 MAX_TERMS);
    for (int i = sum->count++; i > position; i--)
      sum->term[i] = sum->term[i - 1];
    sum->term[position] = (struct linear_term){value, factor};
  }
}

static void init_sum(const struct ir *ir, struct linear_sum *sum, ir_value value, int64_t factor) {
  sum->count = 0;
  sum->constant = 0;
  add_term(ir, sum, value, factor);
}

static struct ir_index emit_index_parts(struct ir *ir, const struct linear_sum *sum) {
  struct ir_index index = {.constant = sum->constant};
  for (int i = 0; i < sum->count; i++) {
    const struct linear_term term = sum->term[i];
    if (!term.factor)
      continue;
    ir_value *const part = ir_get_node(ir, term.value)->varies & IR_BY_THREAD ? &index.varying : &index.uniform;
    *part = emit_add(ir, *part, term.factor == 1 ? term.value : emit_multiply(ir, term.value, ir_int(ir, term.factor)));
  }
  return index;
}

static ir_value emit_sum(struct ir *ir, const struct linear_sum *sum) {
  const struct ir_index index = emit_index_parts(ir, sum);
  const ir_value terms = emit_add(ir, index.uniform, index.varying);
  return terms && !index.constant ? terms : emit_add(ir, terms, ir_int(ir, index.constant));
}

ir_value ir_imad(struct ir *ir, ir_value a, int64_t factor, ir_value b) {
  struct linear_sum sum;
  init_sum(ir, &sum, a, factor);
  add_term(ir, &sum, b, 1);
  return emit_sum(ir, &sum);
}

ir_value ir_iadd(struct ir *ir, ir_value a, ir_value b) { return ir_imad(ir, a, 1, b); }
ir_value ir_isub(struct ir *ir, ir_value a, ir_value b) { return ir_imad(ir, b, -1, a); }
ir_value ir_add_constant(struct ir *ir, ir_value a, int64_t constant) { return ir_iadd(ir, a, ir_int(ir, constant)); }

ir_value ir_imul(struct ir *ir, ir_value a, ir_value b) {
  if (ir_get_node(ir, a)->op == IR_CONSTANT)
    return ir_imad(ir, b, ir_get_node(ir, a)->integer, 0);
  if (ir_get_node(ir, b)->op == IR_CONSTANT)
    return ir_imad(ir, a, ir_get_node(ir, b)->integer, 0);
  return a < b ? emit_multiply(ir, a, b) : emit_multiply(ir, b, a);
}

/* Decomposes a into divisor * quotient + remainder, where the remainder's lower bound is in [0, divisor). Returns the
 * remainder. */
static ir_value extract_multiples(struct ir *ir, ir_value a, int64_t divisor, struct linear_sum *quotient) {
  struct linear_sum remainder;
  init_sum(ir, &remainder, a, 1);
  init_sum(ir, quotient, 0, 0);
  __int128 low = remainder.constant;
  for (int i = 0; i < remainder.count; i++) {
    struct linear_term *const term = &remainder.term[i];
    if (term->factor % divisor == 0) {
      add_term(ir, quotient, term->value, term->factor / divisor);
      term->factor = 0;
    }
    low += (__int128)term->factor *
           (term->factor > 0 ? ir_get_node(ir, term->value)->low : ir_get_node(ir, term->value)->high);
  }
  quotient->constant = floor_divide(saturate_to_int64(low), divisor);
  remainder.constant -= quotient->constant * divisor;
  return emit_sum(ir, &remainder);
}

ir_value ir_div(struct ir *ir, ir_value a, int64_t divisor) {
  struct linear_sum quotient;
  const ir_value remainder = extract_multiples(ir, a, divisor, &quotient);
  const struct ir_node node = *ir_get_node(ir, remainder);
  if (node.high >= divisor) {
    const ir_value part = node.op == IR_DIV
                              ? ir_div(ir, node.operand[0], divisor * ir_get_node(ir, node.operand[1])->integer)
                              : emit_int_op(ir, IR_DIV, remainder, ir_int(ir, divisor), 0, node.high / divisor);
    add_term(ir, &quotient, part, 1);
  }
  return emit_sum(ir, &quotient);
}

ir_value ir_mod(struct ir *ir, ir_value a, int64_t divisor) {
  struct linear_sum quotient;
  const ir_value remainder = extract_multiples(ir, a, divisor, &quotient);
  const struct ir_node node = *ir_get_node(ir, remainder);
  if (node.high < divisor)
    return remainder;
  if (node.op == IR_MOD && ir_get_node(ir, node.operand[1])->integer % divisor == 0)
    return ir_mod(ir, node.operand[0], divisor);
  return emit_int_op(ir, IR_MOD, remainder, ir_int(ir, divisor), 0, divisor - 1);
}

ir_value ir_min(struct ir *ir, ir_value a, ir_value b) {
  const struct ir_node *const x = ir_get_node(ir, a), *const y = ir_get_node(ir, b);
  if (x->high <= y->low)
    return a;
  if (y->high <= x->low)
    return b;
  return emit_int_op(ir, IR_MIN, a, b, minimum(x->low, y->low), minimum(x->high, y->high));
}

ir_value ir_max(struct ir *ir, ir_value a, int64_t constant) {
  const ir_value negated = ir_imad(ir, a, -1, 0);
  return ir_imad(ir, ir_min(ir, negated, ir_int(ir, -constant)), -1, 0);
}

/* If the sum contains both x % d and x / d, rewrites x % d as x - d (x / d), so that the quotient cancels when the two
 * dimensions are contiguous in memory. This widens the value range, so it is applied only to final addresses. */
static bool merge_div_mod(struct ir *ir, struct linear_sum *sum) {
  for (int i = sum->count - 1; i >= 0; i--) {
    const struct linear_term mod_term = sum->term[i];
    const struct ir_node node = *ir_get_node(ir, mod_term.value);
    if (node.op != IR_MOD || mod_term.factor <= 0)
      continue;
    const int64_t divisor = ir_get_node(ir, node.operand[1])->integer;
    const ir_value quotient = ir_div(ir, node.operand[0], divisor);
    for (int j = 0; j < sum->count; j++)
      if (sum->term[j].value == quotient && sum->term[j].factor >= mod_term.factor * divisor) {
        sum->term[i].factor = 0;
        sum->term[j].factor -= mod_term.factor * divisor;
        add_term(ir, sum, node.operand[0], mod_term.factor);
        return true;
      }
  }
  return false;
}

struct ir_index ir_split_index(struct ir *ir, ir_value index) {
  struct linear_sum sum;
  init_sum(ir, &sum, index, 1);
  while (merge_div_mod(ir, &sum))
    ;
  return emit_index_parts(ir, &sum);
}

int64_t ir_evaluate(const struct ir *ir, ir_value value, int64_t thread) {
  const struct ir_node *const node = ir_get_node(ir, value);
  if (node->op == IR_THREAD_INDEX)
    return thread;
  if (node->op == IR_CONSTANT)
    return node->integer;
  if (node->op == IR_COMPONENT) {
    const uint64_t hash = ((uint64_t)thread * thread * 31 + thread + value) * UINT64_C(0x9e3779b97f4a7c15) >> 33;
    return node->low + (int64_t)(hash % ((uint64_t)node->high - (uint64_t)node->low + 1));
  }
  if (ir_opcodes[node->op].class != IR_PURE || !node->operand[0] || node->op == IR_ALIGNED)
    return minimum(maximum(node->low, 0), node->high);
  const int64_t a = ir_evaluate(ir, node->operand[0], thread);
  if (node->op == IR_NOT)
    return !a;
  const int64_t b = ir_evaluate(ir, node->operand[node->op == IR_SELECT && !a ? 2 : 1], thread);
  switch (node->op) {
  case IR_ADD:
    return a + b;
  case IR_MUL:
    return a * b;
  case IR_DIV:
    return a / b;
  case IR_MOD:
    return a % b;
  case IR_LESS:
    return a < b;
  case IR_EQUAL:
    return a == b;
  case IR_AND:
    return a && b;
  case IR_OR:
    return a || b;
  case IR_MIN:
    return minimum(a, b);
  default:
    return b;
  }
}
