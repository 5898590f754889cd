/* Random index expressions. The simplified expression has the same value as the original, and every intermediate node
 * stays within its declared range, from which a GPU back end chooses 32 or 64 bits. */
#include <inttypes.h>

#include "clients/tests/backend/cpu/test_kernel.h"
#include "library/backend/cpu/interpreter/workgroup_state.h"
#include "shared/support/error.h"

enum { PROGRAMS = 3000, INPUTS = 4, EXPRESSIONS = 28, SAMPLES = 24 };
/* Larger operands are not multiplied, so that the reference evaluation cannot overflow. */
#define LARGE (INT64_C(1) << 24)

struct expression {
  ir_value value;
  int64_t expected[SAMPLES];
};

struct executable {
  struct ir *ir;
  uint64_t seed, draw_count;
  int count;
  struct expression expression[EXPRESSIONS]; /* the thread index, the arguments, then derived expressions */
};

static int64_t draw_integer(struct executable *program, int64_t low, int64_t high) {
  return low + (int64_t)(random_bits(program->seed, program->draw_count++) % (uint64_t)(high - low + 1));
}

/* The constants are few and share factors, so that terms cancel and divisions simplify. */
static int64_t draw_constant(struct executable *program) {
  static const int64_t constants[] = {1, 2, 3, 4, 4, 6, 8, 8, 12, 16, 17, 64};
  return constants[draw_integer(program, 0, COUNT(constants) - 1)];
}

static void add_input(struct executable *program) {
  const int slot = program->count++;
  struct expression *const input = &program->expression[slot];
  const int64_t low = slot < 2 ? 0 : draw_integer(program, -20, 20);
  const int64_t high = slot == 0 ? program->ir->config.threads - 1
                                 : low + draw_integer(program, 1, slot == INPUTS - 1 ? INT64_C(1) << 34 : 40);
  input->value = slot ? ir_int_argument(program->ir, slot, low, high) : ir_thread_index(program->ir);
  for (int s = 0; s < SAMPLES; s++) /* the range bounds come first */
    input->expected[s] = s >= 1 << INPUTS ? draw_integer(program, low, high) : s >> slot & 1 ? high : low;
}

static bool is_large(const struct executable *program, const struct expression *expression, int64_t limit) {
  const struct ir_node *const node = ir_get_node(program->ir, expression->value);
  return node->low < -limit || node->high > limit;
}

static int64_t floor_mod(int64_t a, int64_t divisor) { return (a % divisor + divisor) % divisor; }
static int64_t floor_div(int64_t a, int64_t divisor) { return (a - floor_mod(a, divisor)) / divisor; }

enum expression_kind {
  SUM,
  DIFFERENCE,
  OFFSET,
  PRODUCT,
  QUOTIENT,
  REMAINDER,
  MINIMUM,
  SELECTION,
  DIV_MOD_SUM,
  KIND_COUNT
};

static ir_value build_expression(struct ir *ir, enum expression_kind kind, ir_value a, ir_value b, int64_t c) {
  switch (kind) {
  case SUM:
    return ir_imad(ir, a, c, b);
  case DIFFERENCE:
    return ir_isub(ir, a, b);
  case OFFSET:
    return ir_add_constant(ir, a, c - 8);
  case PRODUCT:
    return ir_imul(ir, a, b);
  case QUOTIENT:
    return ir_div(ir, a, c);
  case REMAINDER:
    return ir_mod(ir, a, c);
  case MINIMUM:
    return ir_min(ir, a, b);
  case SELECTION: {
    const ir_value below = ir_and(ir, ir_less(ir, a, b), ir_not(ir, ir_less(ir, a, ir_int(ir, c))));
    return ir_select(ir, ir_or(ir, below, ir_equal(ir, b, ir_int(ir, c))), a, b);
  }
  default:
    return ir_imad(ir, ir_div(ir, a, c), c + c % 3, ir_mod(ir, a, c));
  }
}

static int64_t evaluate_expression(enum expression_kind kind, int64_t a, int64_t b, int64_t c) {
  const int64_t results[KIND_COUNT] = {[SUM] = a * c + b,
                                       [DIFFERENCE] = a - b,
                                       [OFFSET] = a + c - 8,
                                       [PRODUCT] = kind == PRODUCT ? a * b : 0,
                                       [QUOTIENT] = floor_div(a, c),
                                       [REMAINDER] = floor_mod(a, c),
                                       [MINIMUM] = a < b ? a : b,
                                       [SELECTION] = (a < b && a >= c) || b == c ? a : b,
                                       [DIV_MOD_SUM] = floor_div(a, c) * (c + c % 3) + floor_mod(a, c)};
  return results[kind];
}

static void add_expression(struct executable *program) {
  const struct expression *const a =
      &program->expression[draw_integer(program, program->count / 2, program->count - 1)];
  const struct expression *const b = &program->expression[draw_integer(program, 0, program->count - 1)];
  const int64_t constant = draw_constant(program);
  enum expression_kind kind = (enum expression_kind)draw_integer(program, 0, KIND_COUNT - 1);
  if (is_large(program, a, kind == PRODUCT ? LARGE : LARGE * LARGE) || (kind == PRODUCT && is_large(program, b, LARGE)))
    kind = REMAINDER;
  struct expression *const result = &program->expression[program->count++];
  result->value = build_expression(program->ir, kind, a->value, b->value, constant);
  for (int s = 0; s < SAMPLES; s++)
    result->expected[s] = evaluate_expression(kind, a->expected[s], b->expected[s], constant);
}

/* Returns the value of every node for one sample. Node 0 has the value zero. */
static const int64_t *evaluate_nodes(const struct executable *program, int sample) {
  const struct ir *const ir = program->ir;
  int64_t *const values = ARENA_NEW(ir->arena, int64_t, ir->count);
  for (ir_value v = 1; v < ir->count; v++) {
    const struct ir_node *const node = ir_get_node(ir, v);
    const int64_t a = values[node->operand[0]];
    if (node->op == IR_THREAD_INDEX || node->op == IR_ARGUMENT)
      values[v] = program->expression[node->op == IR_THREAD_INDEX ? 0 : node->integer].expected[sample];
    else
      values[v] = node->op == IR_CONSTANT
                      ? node->integer
                      : evaluate_integer_op(node->op, a, values[node->operand[1]], values[node->operand[2]]);
    if ((node->op == IR_DIV || node->op == IR_MOD) && a < 0)
      fail_msg("seed %" PRIu64 ": node %u has the negative dividend %" PRId64, program->seed, v, a);
    if (node->type == IR_INT && (values[v] < node->low || values[v] > node->high))
      fail_msg("seed %" PRIu64 ": node %u is out of its range", program->seed, v);
  }
  return values;
}

static void check_program(struct arena *arena, void *context) {
  struct executable *const program = context;
  program->ir = ir_begin(arena, "random", (int32_t)(2 * draw_constant(program)));
  while (program->count < EXPRESSIONS)
    (program->count < INPUTS ? add_input : add_expression)(program);
  struct ir_index parts[EXPRESSIONS];
  for (int e = 0; e < EXPRESSIONS; e++) {
    parts[e] = ir_split_index(program->ir, program->expression[e].value);
    assert_false(ir_get_node(program->ir, parts[e].uniform)->varies & IR_BY_THREAD);
  }
  for (int s = 0; s < SAMPLES; s++) {
    const int64_t *const values = evaluate_nodes(program, s);
    for (int e = 0; e < EXPRESSIONS; e++) {
      const int64_t expected = program->expression[e].expected[s];
      if (values[program->expression[e].value] != expected ||
          values[parts[e].uniform] + values[parts[e].varying] + parts[e].constant != expected)
        fail_msg("seed %" PRIu64 ": expression %d, or the sum of its parts, is not %" PRId64, program->seed, e,
                 expected);
    }
  }
}

static void assert_in_arena(void (*work)(struct arena *arena, void *context), void *context) {
  struct arena arena = {0};
  const treefft_status status = arena_run(&arena, work, context);
  arena_free(&arena);
  if (status)
    fail_msg("%s", error_get_message());
}

static void test_integer_simplification_preserves_values_and_ranges(void **) {
  for (uint64_t seed = 0; seed < PROGRAMS; seed++)
    assert_in_arena(check_program, &(struct executable){.seed = seed});
}

static void check_normal_forms(struct arena *arena, void *) {
  struct ir *const ir = ir_begin(arena, "forms", 64);
  const ir_value thread = ir_thread_index(ir), workgroup = ir_workgroup_index(ir),
                 index = ir_imad(ir, workgroup, 64, thread);
  assert_int_equal(ir_iadd(ir, thread, workgroup), ir_iadd(ir, workgroup, thread));
  assert_int_equal(ir_isub(ir, index, index), ir_int(ir, 0));
  assert_int_equal(ir_div(ir, index, 64), workgroup);
  assert_int_equal(ir_mod(ir, index, 64), thread);
  assert_int_equal(ir_div(ir, ir_div(ir, thread, 2), 4), ir_div(ir, thread, 8));
  assert_int_equal(ir_mod(ir, ir_mod(ir, thread, 8), 4), ir_mod(ir, thread, 4));
  assert_int_equal(ir_split_index(ir, ir_imad(ir, ir_div(ir, thread, 5), 5, ir_mod(ir, thread, 5))).varying, thread);
  assert_true(ir_is_true(ir, ir_less(ir, thread, ir_int(ir, 64))));
}

static void test_integer_equal_indices_share_a_node(void **) { assert_in_arena(check_normal_forms, nullptr); }

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_integer_simplification_preserves_values_and_ranges),
                                     cmocka_unit_test(test_integer_equal_indices_share_a_node)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
