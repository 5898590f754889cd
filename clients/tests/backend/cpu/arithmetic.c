/* Random expressions, emitted without simplification and compared with a host evaluation for each thread. Their leaves
 * are constants, arguments, the thread index, the workgroup index and loads, so every operation is tested with every
 * combination of operand kinds that the lowering distinguishes. */
#include <math.h>
#include <string.h>

#include "clients/tests/backend/cpu/test_kernel.h"

enum { WORKGROUPS = 2, MAX_TEST_THREADS = WORKGROUPS * 300, TERMS = 160, SEEDS = 24 };
enum { INPUT, OUTPUT, SCALAR };

struct term {
  ir_value node;
  double real[MAX_TEST_THREADS];
  int64_t integer[MAX_TEST_THREADS];
};

struct expression {
  uint64_t seed, draw_count;
  enum ir_type type;
  int threads; /* of the launch */
  int count;
  struct term terms[TERMS];
  union {
    float f32[TERMS * MAX_TEST_THREADS];
    double f64[TERMS * MAX_TEST_THREADS];
    int32_t i32[TERMS * MAX_TEST_THREADS];
  } input, output;
};

static int draw_integer(struct expression *e, int limit) {
  return (int)(random_bits(e->seed, e->draw_count++) % (uint64_t)limit);
}

/* Prefers leaves and early terms. Otherwise nearly all terms would depend on every leaf. */
static const struct term *pick_term(struct expression *e) {
  return &e->terms[draw_integer(e, draw_integer(e, 2) ? e->count : 1 + e->count / 8)];
}

static struct term *add_term(struct expression *e, ir_value node) {
  e->terms[e->count].node = node;
  return &e->terms[e->count++];
}

static ir_value emit_raw_node(struct ir *ir, enum ir_op op, enum ir_type type, ir_value a, ir_value b, ir_value c) {
  return ir_emit(ir,
                 (struct ir_node){.op = op, .type = type, .operand = {a, b, c}, .low = INT64_MIN, .high = INT64_MAX});
}

static double evaluate_real_op(enum ir_op op, bool single, double a, double b, double c) {
  if (op == IR_FMA)
    return single ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c);
  const double result = op == IR_ADD ? a + b : op == IR_SUB ? a - b : op == IR_MUL ? a * b : -a;
  return single ? (float)result : result;
}

static const struct term *add_real(struct ir *ir, struct expression *e, enum ir_op op, const struct term *a,
                                   const struct term *b, const struct term *c) {
  struct term *const term =
      add_term(e, emit_raw_node(ir, op, e->type, a->node, op == IR_NEG ? 0 : b->node, op == IR_FMA ? c->node : 0));
  for (int t = 0; t < e->threads; t++)
    term->real[t] = evaluate_real_op(op, e->type == IR_F32, a->real[t], b->real[t], c->real[t]);
  return term;
}

static void add_real_select(struct ir *ir, struct expression *e, const struct term *a, const struct term *b) {
  const bool uniform = draw_integer(e, 2);
  const int limit = uniform ? ir->config.threads : draw_integer(e, e->threads);
  const ir_value condition = uniform ? ir_less(ir, ir_workgroup_index(ir), ir_int(ir, 1))
                                     : ir_less(ir, emit_global_thread_index(ir), ir_int(ir, limit));
  struct term *const term = add_term(e, emit_raw_node(ir, IR_SELECT, e->type, condition, a->node, b->node));
  for (int t = 0; t < e->threads; t++)
    term->real[t] = t < limit ? a->real[t] : b->real[t];
}

static void add_random_real_terms(struct ir *ir, struct expression *e) {
  static const enum ir_op ops[] = {IR_ADD, IR_SUB, IR_MUL, IR_NEG, IR_FMA};
  const struct term *a = pick_term(e);
  const struct term *const b = pick_term(e);
  const struct term *c = pick_term(e);
  const int kind = draw_integer(e, COUNT(ops) + 3);
  if (kind < COUNT(ops)) {
    add_real(ir, e, ops[kind], a, b, c);
  } else if (kind == COUNT(ops)) {
    add_real_select(ir, e, a, b);
  } else if (kind == COUNT(ops) + 1) {
    const bool sum_first = draw_integer(e, 2);
    const bool swap = draw_integer(e, 2);
    add_real(ir, e, sum_first ? IR_ADD : IR_SUB, a, b, c);
    add_real(ir, e, sum_first ? IR_SUB : IR_ADD, swap ? b : a, swap ? a : b, c);
  } else {
    a = draw_integer(e, 2) ? add_real(ir, e, IR_NEG, a, a, a) : a;
    c = draw_integer(e, 2) ? add_real(ir, e, IR_NEG, c, c, c) : c;
    add_real(ir, e, IR_FMA, a, b, c);
    add_real(ir, e, IR_FMA, a, add_real(ir, e, IR_NEG, b, b, b), c);
  }
}

static void add_real_leaves(struct ir *ir, struct expression *e, enum ir_storage storage) {
  struct term *const argument = add_term(e, ir_argument(ir, SCALAR, e->type));
  struct term *const constant = add_term(e, ir_real(ir, e->type, 0.625));
  struct term *const opposite = add_term(e, ir_real(ir, e->type, -0.625));
  for (int t = 0; t < e->threads; t++) {
    argument->real[t] = -0.8125;
    constant->real[t] = 0.625;
    opposite->real[t] = -0.625;
  }
  for (int i = 0; i < 4; i++) {
    struct term *const term = add_term(
        e, emit_scalar_load(ir, INPUT, storage, ir_add_constant(ir, emit_global_thread_index(ir), i * e->threads)));
    for (int t = 0; t < e->threads; t++) {
      const int index = i * e->threads + t;
      const double value = random_input(e->seed, false, index, 0);
      term->real[t] = e->type == IR_F32 ? (e->input.f32[index] = (float)value) : (e->input.f64[index] = value);
    }
  }
}

static bool compare(enum ir_op op, int64_t a, int64_t b) { return op == IR_LESS ? a < b : a == b; }

static void add_integer_select(struct ir *ir, struct expression *e, const struct term *a, const struct term *b) {
  static const enum ir_op logic[] = {IR_AND, IR_OR, IR_NOT};
  const struct term *const c = pick_term(e);
  const enum ir_op first = draw_integer(e, 2) ? IR_LESS : IR_EQUAL;
  const enum ir_op op = logic[draw_integer(e, COUNT(logic))];
  const ir_value p = emit_raw_node(ir, first, IR_BOOL, a->node, b->node, 0);
  const ir_value q = op == IR_NOT ? 0 : emit_raw_node(ir, IR_LESS, IR_BOOL, c->node, a->node, 0);
  struct term *const term =
      add_term(e, emit_raw_node(ir, IR_SELECT, IR_INT, emit_raw_node(ir, op, IR_BOOL, p, q, 0), c->node, b->node));
  for (int t = 0; t < e->threads; t++) {
    const bool left = compare(first, a->integer[t], b->integer[t]);
    const bool right = c->integer[t] < a->integer[t];
    const bool holds = op == IR_AND ? left && right : op == IR_OR ? left || right : !left;
    term->integer[t] = holds ? c->integer[t] : b->integer[t];
  }
}

/* Terms stay below 2^31, and the sums and products that are divided reach 2^62. */
static void add_random_integer_term(struct ir *ir, struct expression *e) {
  static const int64_t divisors[] = {1, 3, 7, 64, 1000, 65537, 1 << 30, INT32_MAX};
  const struct term *const a = pick_term(e);
  const struct term *const b = pick_term(e);
  const int kind = draw_integer(e, 5);
  if (kind == 0) {
    add_integer_select(ir, e, a, b);
    return;
  }
  const enum ir_op op = kind == 1 ? IR_MIN : kind == 2 ? IR_ADD : IR_MUL;
  const int64_t divisor = divisors[draw_integer(e, COUNT(divisors))];
  const int64_t modulus = divisors[1 + draw_integer(e, COUNT(divisors) - 1)];
  struct ir_node node = {.op = op, .type = IR_INT, .operand = {a->node, b->node}};
  struct term *const term = add_term(e, 0);
  for (int t = 0; t < e->threads; t++) {
    const int64_t x = a->integer[t];
    const int64_t y = b->integer[t];
    const int64_t value = op == IR_ADD ? x + y : op == IR_MUL ? x * y : x < y ? x : y;
    node.high = value > node.high ? value : node.high;
    term->integer[t] = value / divisor % modulus;
  }
  const struct ir_node quotient = {
      .op = IR_DIV, .type = IR_INT, .operand = {ir_emit(ir, node), ir_int(ir, divisor)}, .high = node.high / divisor};
  term->node = emit_raw_node(ir, IR_MOD, IR_INT, ir_emit(ir, quotient), ir_int(ir, modulus), 0);
}

static void add_integer_leaves(struct ir *ir, struct expression *e) {
  struct term *const thread = add_term(e, ir_thread_index(ir));
  struct term *const constant = add_term(e, ir_int(ir, 1234567891));
  struct term *const argument = add_term(e, ir_int_argument(ir, SCALAR, 0, 100));
  struct term *const workgroup = add_term(e, ir_workgroup_index(ir));
  struct term *const loaded = add_term(e, emit_scalar_load(ir, INPUT, IR_STORAGE_I32, emit_global_thread_index(ir)));
  for (int t = 0; t < e->threads; t++) {
    thread->integer[t] = t % ir->config.threads;
    constant->integer[t] = 1234567891;
    argument->integer[t] = 77;
    workgroup->integer[t] = t / ir->config.threads;
    loaded->integer[t] = e->input.i32[t] = draw_integer(e, INT32_MAX);
  }
}

static void build(struct ir *ir, void *context) {
  struct expression *const e = context;
  const enum ir_storage storage = e->type == IR_INT   ? IR_STORAGE_I32
                                  : e->type == IR_F32 ? IR_STORAGE_F32
                                                      : IR_STORAGE_F64;
  e->count = 0;
  e->draw_count = 0;
  if (e->type == IR_INT)
    add_integer_leaves(ir, e);
  else
    add_real_leaves(ir, e, storage);
  for (int stored = 0; stored < e->count; stored++) {
    if (e->count < TERMS - 5)
      (e->type == IR_INT ? add_random_integer_term : add_random_real_terms)(ir, e);
    if (draw_integer(e, 40) == 0)
      ir_barrier(ir);
    emit_scalar_store(ir, OUTPUT, storage, ir_add_constant(ir, emit_global_thread_index(ir), stored * e->threads),
                      e->terms[stored].node);
  }
}

static void assert_terms(const struct expression *e) {
  for (int i = 0; i < e->count; i++)
    for (int t = 0; t < e->threads; t++) {
      const int index = i * e->threads + t;
      const double actual = e->type == IR_INT   ? e->output.i32[index]
                            : e->type == IR_F32 ? (double)e->output.f32[index]
                                                : e->output.f64[index];
      const double expected = e->type == IR_INT ? (double)e->terms[i].integer[t] : e->terms[i].real[t];
      if (actual != expected || !signbit(actual) != !signbit(expected))
        fail_msg("seed %d, term %d, thread %d: got %a, expected %a", (int)e->seed, i, t, actual, expected);
    }
}

static void check_random_expressions(enum ir_type type) {
  static const int32_t threads[] = {1, 16, 37, 64, 128, 300};
  static struct expression e;
  for (int seed = 0; seed < SEEDS; seed++)
    for (int mode = 0; mode < count_execution_modes(); mode++) {
      struct test_kernel test_kernel = {build, &e, .threads = threads[seed % COUNT(threads)],
                                        .workgroup_count = WORKGROUPS};
      e.seed = (uint64_t)seed;
      e.type = type;
      e.threads = WORKGROUPS * test_kernel.threads;
      memset(&e.output, 0xff, sizeof e.output);
      bind_buffer(&test_kernel, INPUT, &e.input, sizeof e.input);
      bind_buffer(&test_kernel, OUTPUT, &e.output, sizeof e.output);
      test_kernel.arguments[SCALAR] = type == IR_INT   ? (union ir_argument){.integer = 77}
                                      : type == IR_F32 ? (union ir_argument){.f32 = -0.8125F}
                                                       : (union ir_argument){.f64 = -0.8125};
      assert_kernel_succeeds(&test_kernel, mode);
      assert_terms(&e);
    }
}

static void test_arithmetic_matches_host_floats(void **) { check_random_expressions(IR_F32); }

static void test_arithmetic_matches_host_doubles(void **) { check_random_expressions(IR_F64); }

static void test_arithmetic_matches_host_integers(void **) { check_random_expressions(IR_INT); }

/* Computes x * x - 1 as MUL and ADD, as MUL and SUB, and as the builder's FMA: for a vector x, then for a scalar. */
static void build_unfused_products(struct ir *ir, void *context) {
  const enum ir_type type = *(const enum ir_type *)context;
  const enum ir_storage storage = type == IR_F32 ? IR_STORAGE_F32 : IR_STORAGE_F64;
  const ir_value factors[] = {emit_scalar_load(ir, INPUT, storage, ir_thread_index(ir)), ir_argument(ir, SCALAR, type)};
  for (int i = 0; i < 2; i++) {
    const ir_value product = emit_raw_node(ir, IR_MUL, type, factors[i], factors[i], 0);
    const ir_value results[] = {emit_raw_node(ir, IR_ADD, type, product, ir_real(ir, type, -1), 0),
                                emit_raw_node(ir, IR_SUB, type, product, ir_real(ir, type, 1), 0),
                                ir_sub(ir, product, ir_real(ir, type, 1))};
    for (int j = 0; j < 3; j++)
      emit_scalar_store(ir, OUTPUT, storage, ir_int(ir, 3 * i + j), results[j]);
  }
}

/* For x = 1 + d, x * x - 1 is 2 d + d * d when fused. A separately rounded product loses the d * d. */
static void test_arithmetic_fuses_only_fma_nodes(void **) {
  for (enum ir_type type = IR_F32; type <= IR_F64; type++)
    for (int mode = 0; mode < count_execution_modes(); mode++) {
      const double delta = type == IR_F32 ? 0x1p-13 : 0x1p-28;
      union ir_argument x =
          type == IR_F32 ? (union ir_argument){.f32 = (float)(1 + delta)} : (union ir_argument){.f64 = 1 + delta};
      union {
        float f32[6];
        double f64[6];
      } output = {};
      struct test_kernel test_kernel = {build_unfused_products, &type, .threads = 1, .arguments[SCALAR] = x};
      bind_buffer(&test_kernel, INPUT, &x, sizeof x);
      bind_buffer(&test_kernel, OUTPUT, &output, sizeof output);
      assert_kernel_succeeds(&test_kernel, mode);
      for (int i = 0; i < 6; i++)
        assert_true((type == IR_F32 ? output.f32[i] : output.f64[i]) == 2 * delta + (i % 3 == 2 ? delta * delta : 0));
    }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_arithmetic_matches_host_floats), cmocka_unit_test(test_arithmetic_matches_host_doubles),
      cmocka_unit_test(test_arithmetic_matches_host_integers), cmocka_unit_test(test_arithmetic_fuses_only_fma_nodes)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
