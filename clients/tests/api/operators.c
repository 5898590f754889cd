/* The operator interface refuses invalid descriptions and arrays with a message that names the cause. */
#include <math.h>
#include <string.h>

#include "clients/tests/assertions.h"
#include "treefft/operator.h"

#define LINE .rank = 1, .shape = {8}
#define OUTPUT .role = TREEFFT_OUTPUT
#define COPY .arrays = {{.name = "x"}, {.name = "x", OUTPUT}}
#define FORWARD {.kind = TREEFFT_FORWARD}

static const struct {
  const char *cause;
  treefft_operator description;
} invalid_operators[] = {
    {"rank", {COPY}},
    {"shape[0]", {.rank = 1, COPY}},
    {"types[0]", {LINE, .types = {11}, COPY}},
    {"reserved", {LINE, COPY, .reserved = {1}}},
    {"output", {LINE, .arrays = {{.name = "x"}}}},
    {"arrays[0].name", {LINE, .arrays = {{.name = "1x"}, {.name = "x", OUTPUT}}}},
    {"arrays[0].shape[0]", {LINE, .arrays = {{.name = "x", .shape = {9}}, {.name = "x", OUTPUT}}}},
    {"arrays[0].indices",
     {LINE, .arrays = {{.name = "x", .indices = (const int64_t[]){8}, .index_count = 1}, {.name = "x", OUTPUT}}}},
    {"arrays[1]", {LINE, .arrays = {{.name = "x"}, {.name = "y", OUTPUT}}}},
    {"arrays[1]", {LINE, .batch = 2, .arrays = {{.name = "x"}, {.name = "x", OUTPUT, .batch_stride = 4}}}},
    {"stages[0].axes", {LINE, COPY, .stages = {{.kind = TREEFFT_FORWARD, .axes = 2}}}},
    {"stages[1].code", {LINE, COPY, .stages = {FORWARD, {.code = "x *= unknown"}}}},
};

static void test_planning_refuses_invalid_operators(void **) {
  for (size_t index = 0; index < sizeof invalid_operators / sizeof *invalid_operators; index++) {
    treefft_plan *plan = nullptr;
    assert_invalid(treefft_operator_plan_create(&plan, &invalid_operators[index].description, nullptr),
                   invalid_operators[index].cause);
    assert_null(plan);
  }
}

constexpr size_t CAPACITY = 1 << 16;

/* The arrays are an input, a lookup, the real result, and at most one more. */
static void execute_on_test_data(const treefft_plan *plan, double *result) {
  alignas(16) static double memory[3][CAPACITY];
  for (size_t e = 0; e < 2 * CAPACITY; e++)
    memory[e % 2][e / 2] = 1.5 + sin(0.37 * (double)(e * e));
  assert_int_equal(
      treefft_operator_execute(plan, (void *[]){memory[0], memory[1], result, memory[2]}, nullptr, nullptr),
      TREEFFT_SUCCESS);
}

/* The fused plan also runs with a result that is aligned only to a scalar. */
static void assert_fused_equals_unfused(const treefft_operator *description, size_t result_count,
                                        const char *expected_text, bool has_text) {
  alignas(16) static double expected[CAPACITY], actual[CAPACITY];
  treefft_plan *plan = nullptr;
  assert_int_equal(treefft_operator_plan_create(&plan, description, &(treefft_options){.scheme = "UNFUSED"}),
                   TREEFFT_SUCCESS);
  execute_on_test_data(plan, expected);
  treefft_plan_destroy(plan);
  const treefft_options options = {.profile = "sm_90", .checked = true};
  assert_int_equal(treefft_operator_plan_create(&plan, description, &options), TREEFFT_SUCCESS);
  if ((strstr(treefft_plan_text(plan), expected_text) != nullptr) != has_text)
    fail_msg("the plan %s \"%s\":\n%s", has_text ? "lacks" : "has", expected_text, treefft_plan_text(plan));
  for (size_t offset = 0; offset < 2; offset++) {
    execute_on_test_data(plan, actual + offset);
    double squared_error = 0, squared_norm = 0;
    for (size_t e = 0; e < result_count; e++) {
      squared_error += pow(actual[offset + e] - expected[e], 2);
      squared_norm += pow(expected[e], 2);
    }
    assert_true(squared_norm > 0 && squared_error <= 1e-28 * squared_norm);
  }
  treefft_plan_destroy(plan);
}

static void test_power_spectrum_pairs_frames_only_if_linear(void **) {
  static const struct {
    const char *before, *after;
    bool is_paired;
  } cases[] = {{"x *= w", "p = norm(x)", true},
               {"x = x / w + item", "p = (k0 > 0 ? 2 : 1) * norm(x) / n0", true},
               {"y = x * w", "p = norm(x) - j0 * norm(y)", true},
               {"x *= w", "p = norm(x) + 1", false},
               {"x *= w", "p = norm(x) * item", false},
               {"x *= w", "p = norm(x) * norm(x)", false},
               {"x *= w", "p = real(x)^2", false}};
  for (size_t index = 0; index < 2 * sizeof cases / sizeof *cases; index++) {
    const treefft_operator description = {
        .precision = TREEFFT_DOUBLE,
        .rank = 1,
        .shape = {63},
        .types = {TREEFFT_AXIS_REAL},
        .batch = 1500 + index % 2,
        .arrays = {{.name = "x", .real = true, .batch_stride = 20},
                   {.name = "w", .role = TREEFFT_LOOKUP, .real = true, .absent_axes = TREEFFT_BATCH_AXIS},
                   {.name = "p", OUTPUT, .real = true, .absent_axes = TREEFFT_BATCH_AXIS}},
        .stages = {{.code = cases[index / 2].before}, FORWARD, {.code = cases[index / 2].after}}};
    assert_fused_equals_unfused(&description, 32, "r2c", !cases[index / 2].is_paired);
  }
}

static void test_sum_runs_in_a_later_kernel(void **) {
  const treefft_operator description = {.precision = TREEFFT_DOUBLE,
                                        .rank = 3,
                                        .shape = {2, 96, 80},
                                        .batch = 2,
                                        .arrays = {{.name = "x", .real = true},
                                                   {.name = "w", .role = TREEFFT_LOOKUP, .real = true},
                                                   {.name = "total", .role = TREEFFT_SUM, .components = 2},
                                                   {.name = "x", OUTPUT, .shape = {1}}},
                                        .stages = {{.code = "total[0] += x; total[1] += x * w"}, FORWARD}};
  assert_fused_equals_unfused(&description, 4, "in the previous kernel", true);
}

static void test_spectrum_is_kept_in_the_real_output(void **) {
  static const size_t shapes[][3] = {{32, 32, 32}, {35, 30, 25}, {6, 96, 96}, {200, 1, 300}};
  for (size_t index = 0; index < sizeof shapes / sizeof *shapes; index++) {
    const size_t *const shape = shapes[index];
    const treefft_operator description = {
        .precision = TREEFFT_DOUBLE,
        .rank = 3,
        .shape = {shape[0], shape[1], shape[2]},
        .types = {[2] = TREEFFT_AXIS_REAL},
        .arrays = {{.name = "x", .real = true},
                   {.name = "w", .role = TREEFFT_LOOKUP},
                   {.name = "x", OUTPUT, .real = true},
                   {.name = "total", .role = TREEFFT_SUM}},
        .stages = {FORWARD, {.code = "x *= w; total += norm(x)"}, {.kind = TREEFFT_INVERSE}}};
    assert_fused_equals_unfused(&description, shape[0] * shape[1] * shape[2], "overlay", true);
  }
}

static void test_execution_checks_arrays(void **) {
  alignas(16) float memory[2][16] = {{1}};
  treefft_operator description = {LINE, COPY, .scalars = "gain", .stages = {FORWARD, {.code = "x *= gain"}}};
  const double gain = 3;
  treefft_plan *plan = nullptr;
  assert_int_equal(treefft_operator_plan_create(&plan, &description, nullptr), TREEFFT_SUCCESS);
  assert_invalid(treefft_operator_execute(plan, (void *[]){memory[0], nullptr}, &gain, nullptr), "arrays[1] is null");
  assert_invalid(treefft_operator_execute(plan, (void *[]){memory[0] + 1, memory[1]}, &gain, nullptr), "not aligned");
  assert_invalid(treefft_operator_execute(plan, (void *[]){memory[0], memory[0] + 14}, &gain, nullptr), "overlaps");
  assert_invalid(treefft_operator_execute(plan, (void *[]){memory[0], memory[1]}, nullptr, nullptr), "scalars");
  assert_invalid(treefft_execute(plan, memory[0], memory[1], nullptr), "treefft_operator_execute");
  treefft_plan_destroy(plan);

  description.in_place = true;
  assert_int_equal(treefft_operator_plan_create(&plan, &description, nullptr), TREEFFT_SUCCESS);
  assert_invalid(treefft_operator_execute(plan, (void *[]){memory[0], memory[1]}, &gain, nullptr), "in place");
  assert_int_equal(treefft_operator_execute(plan, (void *[]){memory[0], memory[0]}, &gain, nullptr), TREEFFT_SUCCESS);
  assert_int_equal(treefft_synchronize(nullptr), TREEFFT_SUCCESS);
  for (int scalar = 0; scalar < 16; scalar++)
    assert_true(memory[0][scalar] == (scalar % 2 ? 0 : 3));
  treefft_plan_destroy(plan);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_planning_refuses_invalid_operators),
                                     cmocka_unit_test(test_power_spectrum_pairs_frames_only_if_linear),
                                     cmocka_unit_test(test_sum_runs_in_a_later_kernel),
                                     cmocka_unit_test(test_spectrum_is_kept_in_the_real_output),
                                     cmocka_unit_test(test_execution_checks_arrays)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
