/* The pointwise language: its values on the CPU back end, its error messages, and its parser under mutated input. */
#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "clients/tests/backend/cpu/test_kernel.h"
#include "generator/expression/evaluate.h"
#include "generator/expression/parser.h"
#include "shared/support/error.h"

enum { THREAD_COUNT = 256, POINT_COUNT = 16 * THREAD_COUNT };

/* Code that computes `r` from the reals `x` and `y`. It also has the vector `v` = (x, y, 3) and the sum `total`. */
struct test_code {
  const char *code;
  bool is_double;
  const struct expression *expression;
};

static void parse_code(struct arena *arena, void *context) {
  struct test_code *const test = context;
  struct scope scope = scope_create(arena, test->is_double);
  struct expression_builder *const builder = &scope.builder;
  struct symbol *const vector = scope_declare(&scope, "v", SYMBOL_VARIABLE, 3);
  for (int i = 0; i < 2; i++) {
    scope_declare_real(&scope, i ? "y" : "x", expression_leaf(builder, EXPRESSION_INPUT, i));
    vector->value[i] = scope_find(&scope, i ? "y" : "x")->value[0];
  }
  vector->value[2] = value_make_real(builder, expression_real(builder, 3));
  scope_declare(&scope, "total", SYMBOL_SUM, 0)->value[0] = value_make_real(builder, expression_real(builder, 0));
  scope_parse(&scope, test->code, "code");
  const struct symbol *const result = scope_find(&scope, "r");
  if (result && (result->value->type == VALUE_REAL || result->value->type == VALUE_COMPLEX))
    for (int part = 0; part < 2; part++)
      expression_add_effect(builder, EXPRESSION_RESULT, part, part ? result->value->im : result->value->re);
  test->expression = expression_finish(builder);
}

static void build_kernel(struct ir *ir, void *context) {
  struct test_code *const test = context;
  parse_code(ir->arena, test);
  const enum ir_storage storage = test->is_double ? IR_STORAGE_F64 : IR_STORAGE_F32;
  ir_value inputs[2], indices[2];
  for (int i = 0; i < 2; i++) {
    indices[i] = ir_imad(ir, emit_global_thread_index(ir), 2, ir_int(ir, i));
    inputs[i] = emit_scalar_load(ir, 0, storage, indices[i]);
  }
  struct evaluation evaluation = {test->expression, test->is_double ? IR_F64 : IR_F32, .inputs = inputs};
  expression_evaluate(ir, &evaluation);
  for (int i = 0; i < 2; i++)
    emit_scalar_store(ir, 0, storage, indices[i], expression_get_effect(ir, &evaluation, EXPRESSION_RESULT, i));
}

/* Replaces each pair (x, y) by the parts of the result. */
static void run_code(const char *code, bool is_double, double points[POINT_COUNT][2]) {
  static float singles[POINT_COUNT][2];
  for (int i = 0; i < 2 * POINT_COUNT; i++)
    singles[i / 2][i % 2] = (float)points[i / 2][i % 2];
  struct test_kernel kernel = {build_kernel, &(struct test_code){code, is_double, nullptr}, .threads = THREAD_COUNT,
                               .workgroup_count = POINT_COUNT / THREAD_COUNT};
  bind_buffer(&kernel, 0, is_double ? (void *)points : singles, sizeof singles * (1 + is_double));
  assert_kernel_succeeds(&kernel, is_double ? MODE_CHECKED : MODE_FASTEST);
  for (int i = 0; !is_double && i < 2 * POINT_COUNT; i++)
    points[i / 2][i % 2] = singles[i / 2][i % 2];
}

static long double compute_atan2(long double x) { return atan2l(x, 1 - x); }

static void test_elementary_functions_are_within_four_ulps(void **) {
  static const struct {
    const char *code;
    long double (*reference)(long double);
    double low, high[2]; /* the range of x; with a positive `low`, it is sampled logarithmically */
  } functions[] = {{"r = exp(x)", expl, -80, {88, 709}},    {"r = log(x)", logl, 1e-44, {1e38, 1e308}},
                   {"r = log(x)", logl, 0.5, {2, 2}},       {"r = sin(x)", sinl, -7, {7, 7}},
                   {"r = cos(x)", cosl, -7, {7, 7}},        {"r = sin(x)", sinl, 1e-9, {0x1p16, 0x1p40}},
                   {"r = tanh(x)", tanhl, -3, {3, 3}},      {"r = tanh(x)", tanhl, 1e-9, {1e9, 1e9}},
                   {"r = erfc(x)", erfcl, -5, {9, 26}},     {"r = atan2(x, y)", compute_atan2, -4, {4, 4}},
                   {"r = sqrt(x)", sqrtl, 1e-9, {1e9, 1e9}}};
  static double points[POINT_COUNT][2], arguments[POINT_COUNT];
  for (int f = 0; f < 2 * COUNT(functions); f++) {
    const bool is_double = f % 2;
    const double low = functions[f / 2].low, high = functions[f / 2].high[is_double];
    for (int p = 0; p < POINT_COUNT; p++) {
      const double unit = random_unit((uint64_t)f, (uint64_t)p);
      const double x = low > 0 ? exp(log(low) + unit * (log(high) - log(low)))
                               : ldexp(round(ldexp(low + unit * (high - low), 20)), -20);
      arguments[p] = points[p][0] = is_double ? x : (float)x;
      points[p][1] = 1 - arguments[p];
    }
    run_code(functions[f / 2].code, is_double, points);
    for (int p = 0; p < POINT_COUNT; p++) {
      const long double expected = functions[f / 2].reference(arguments[p]);
      if (!(fabsl(points[p][0] - expected) <= 4 * (is_double ? DBL_EPSILON : FLT_EPSILON) * fabsl(expected)))
        fail_msg("%s at %.17g is %.17g, expected %.17Lg (double: %d)", functions[f / 2].code, arguments[p],
                 points[p][0], expected, is_double);
    }
  }
}

static void test_statements_give_expected_values(void **) {
  const double x = 1.5, y = -2;
  const double complex z = x + y * I;
  const struct {
    const char *code;
    double complex expected;
  } cases[] = {{"r = 1 + 2 * x - y / 4 - 1", 3.5},
               {"r = -x^2 + 2^-y^2 + y^-3", -2.25 + 0.0625 - 0.125},
               {"z = x + i * y; r = z * conj(z) / (z - 1) + z^3", 6.25 / (z - 1) + z * z * z},
               {"z = complex(x, y)\n r = exp(z) + pow(z, 0.3) * arg(z)", cexp(z) + cpow(z, 0.3) * carg(z)},
               {"r = abs(y) + abs(i * y + x) + norm(i + x) + imag(i * x) + real(i)", 2 + 2.5 + 3.25 + 1.5},
               {"r = min(x, y) * max(x, y) + floor(x) + y % x + tan(x)", -3 + 1 + 1 + tan(x)},
               {"c = x > y && !(x <= 1) || x == y\nr = c ? x != y ? 1 : 2 : 3", 1},
               {"r = x >= 1.5 ? i : 0 # a comment\n", I},
               {"w = v * v[1] + 1; r = w[0] + 10 * w[2]", -52},
               {"v *= v[0]; r = 0; r += v; total -= v", 3.75},
               {"w[1] = x; w[0] = y;; r = (w[0]\n -\n w[1]\n)", -3.5},
               {"r = exp(1000 * y) + erfc(100 * x) + pow(x - 1.5, x) + pow(x - 1.5, y + 2) + atan2(y + 2, 0)", 1},
               {"r = log(x - 1.5) < -1e300 && log(y) != log(y) && log(exp(1000 * x)) > 1e300 ? 1 : 0", 1}};
  static double points[POINT_COUNT][2];
  for (int c = 0; c < COUNT(cases); c++) {
    points[0][0] = x;
    points[0][1] = y;
    run_code(cases[c].code, true, points);
    if (!(cabs(points[0][0] + points[0][1] * I - cases[c].expected) < 1e-13))
      fail_msg("%s gives %.17g + %.17g i", cases[c].code, points[0][0], points[0][1]);
  }
}

static void assert_code_refused(const char *code, const char *message) {
  assert_int_equal(arena_run_temporary(parse_code, &(struct test_code){.code = code}), TREEFFT_INVALID_ARGUMENT);
  assert_error_contains(message);
}

static void test_errors_name_line_column_and_cause(void **) {
  static const char *const cases[][2] = {
      {"r = x\nr = r + z", "code, line 2, column 9: `z` is not defined"},
      {"r = (x + 1", "line 1, column 11: expected `)`, but found the end of the code"},
      {"r = x y", "column 7: expected an operator or the end of the statement, but found `y`"},
      {"r = x + \x80", "found the byte 0x80"},
      {"x = 1", "column 1: `x` is read-only"},
      {"r + 1", "expected `=`"},
      {"r = sqrt(i)", "column 5: operand 1 of `sqrt` is complex; it must be real"},
      {"r = x ? 1 : 2", "operand 1 of `?` is real; it must be a condition"},
      {"r = -(x < y)", "operand 1 of `-` is a condition; it must be a number"},
      {"r = gamma(x)", "`gamma` is not a function"},
      {"r = v[3]", "`v` has 3 components, so it has no component 3"},
      {"r = v[99999999999999999999]", "a component must be less than 64"},
      {"w[1] = 1; r = w + v", "`w` has no value in component 0"},
      {"w[0] = 1; r = w + v", "`v` has 3 components, but another vector of the statement has 1"},
      {"r = 1; r = v", "3 components are assigned to one value of `r`"},
      {"r += 1", "`r` has no value for `+=` to change"},
      {"total = 1", "takes only `+=` and `-=`"},
      {"total += i", "is complex; it must be real"},
      {"r = total", "cannot be read"},
      {"r = 1e39", "column 5: a constant overflows the precision"},
      {"r = 1e30 * 1e30", "column 10: a constant overflows the precision"},
      {"a_name_of_more_than_thirty_one_characters = 1", "the limit is 31"}};
  for (int c = 0; c < COUNT(cases); c++)
    assert_code_refused(cases[c][0], cases[c][1]);
}

static void test_size_and_nesting_limits_are_enforced(void **) {
  static char code[TREEFFT_MAX_SOURCE_BYTES + 2];
  for (const char *const *pattern = (const char *const[]){"((", "--", "x^", nullptr}; *pattern; pattern++) {
    strcpy(code, "r=");
    for (int i = 2; i < TREEFFT_MAX_SOURCE_BYTES; i++)
      code[i] = (*pattern)[i % 2];
    assert_code_refused(code, "nested more than 64 levels deep");
  }
  memset(code, ' ', TREEFFT_MAX_SOURCE_BYTES + 1);
  assert_code_refused(code, "longer than 4096 bytes");
}

static void parse_and_emit(struct arena *arena, void *context) {
  build_kernel(ir_begin(arena, "fuzz", THREAD_COUNT), context);
}

/* Any text is either refused with a position, or gives an expression that can be emitted. */
static void test_parser_accepts_or_refuses_mutated_code(void **) {
  static const char *const seeds[] = {"z = x + i * y; r = z * conj(z) / (z - 1) + z^3",
                                      "c = x > y && !(x <= 1)\nr = c ? pow(x, y) : exp(-1e2 * i) # note",
                                      "w = v * v[1] % 2; total += w; w[4] = atan2(w[0], 0.5); r = w[2]"};
  static const char *const tokens[] = {
      "(",     ")", "[", "]", "?", ":", ";",    "\n",   "#",  "=", "+=", "-",   "^",     "v", "r",   "i",
      "1e308", "0", ".", ",", "<", "!", "0x1p", "abs(", "&&", "/", " ",  "[63", "total", "*", "\xff"};
  constexpr int TRIAL_COUNT = 20000;
  int accepted_count = 0;
  for (uint64_t trial = 0; trial < TRIAL_COUNT; trial++) {
    char code[256], mutated[256];
    (void)snprintf(code, sizeof code, "%s", seeds[trial % COUNT(seeds)]);
    for (uint64_t mutation = 0; mutation <= trial % 4; mutation++) {
      const uint64_t bits = random_bits(trial, mutation);
      const size_t start = bits % (strlen(code) + 1), end = start + strnlen(code + start, bits >> 16 & 3);
      (void)snprintf(mutated, sizeof mutated, "%.*s%s%s", (int)start, code, tokens[(bits >> 32) % COUNT(tokens)],
                     code + end);
      memcpy(code, mutated, sizeof code);
    }
    const treefft_status status =
        arena_run_temporary(parse_and_emit, &(struct test_code){code, trial / 4 % 2, nullptr});
    accepted_count += status == TREEFFT_SUCCESS;
    if (status != TREEFFT_SUCCESS && (status != TREEFFT_INVALID_ARGUMENT || !strstr(error_get_message(), ", column ")))
      fail_msg("\"%s\" gives status %d: %s", code, status, error_get_message());
  }
  assert_in_range(accepted_count, TRIAL_COUNT / 100, TRIAL_COUNT / 2);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_elementary_functions_are_within_four_ulps),
                                     cmocka_unit_test(test_statements_give_expected_values),
                                     cmocka_unit_test(test_errors_name_line_column_and_cause),
                                     cmocka_unit_test(test_size_and_nesting_limits_are_enforced),
                                     cmocka_unit_test(test_parser_accepts_or_refuses_mutated_code)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
