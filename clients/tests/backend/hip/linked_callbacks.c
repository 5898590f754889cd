/* Callbacks given as code, on the mock's linker: their results, their errors, and which plans share a kernel. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "clients/tests/backend/hip/support.h"
#include "shared/support/half.h"

enum { LENGTH = 12, BYTES = LENGTH * 2 * sizeof(double) };

#define LINKED_CALLBACK(symbol, code) (&(treefft_linked_callback){symbol, code, sizeof(code)})

/* `bytes` and `input` are also names in a kernel's source. */
static const char complex_code[] = MOCK_SPIRV_HEADER
    "namespace user { struct pair { double x, y; };\n"
    "extern \"C\" pair bytes(pair *base, unsigned long offset, double *gain, void *) {\n"
    "  return offset ? pair{0, 0} : pair{base[0].x * *gain, base[0].y * *gain};\n"
    "}\n"
    "extern \"C\" void input(pair *base, unsigned long offset, pair value, unsigned long *last, void *) {\n"
    "  base[*last - offset] = {value.x + offset, value.y};\n"
    "}}\n";

/* The load callback leaves an impulse, whose spectrum is flat. Device 1 has another target than a new thread's. */
static void test_one_module_defines_both_callbacks(void **) {
  const treefft_problem problem = {.precision = TREEFFT_DOUBLE,
                                   .rank = 1,
                                   .shape = {LENGTH},
                                   .in_place = true,
                                   .input.linked = LINKED_CALLBACK("bytes", complex_code),
                                   .output.linked = LINKED_CALLBACK("input", complex_code)};
  static double gain = 3;
  static size_t last_index = LENGTH - 1;
  double data[LENGTH][2] = {{1, 2}, {5, 5}};
  treefft_plan *plan = nullptr;
  ASSERT_SUCCESS(treefft_device_set(1));
  ASSERT_SUCCESS(treefft_plan_create(&plan, &problem, nullptr));
  execute_on_copy(plan, data, BYTES, (treefft_execution){.load.data = &gain, .store.data = &last_index});
  for (size_t i = 0; i < LENGTH; i++)
    assert_true(hypot(data[last_index - i][0] - 3 - (double)i, data[last_index - i][1] - 6) < 1e-12);

  assert_int_equal(treefft_execute(plan, data, nullptr, &(treefft_execution){.load.function = &gain}),
                   TREEFFT_INVALID_ARGUMENT);
  assert_non_null(strstr(treefft_last_error(), "that callback was given as code"));
  treefft_plan_destroy(plan);
  ASSERT_SUCCESS(treefft_device_set(0));
}

static void test_half_precision_load_combines_with_source_store(void **) {
  static const char code[] = MOCK_SPIRV_HEADER "extern \"C\" _Float16 add_half(_Float16 *base, unsigned long offset, "
                                               "void *, void *) { return base[offset] + 0.5; }\n";
  const treefft_problem problem = {.kind = TREEFFT_R2C,
                                   .precision = TREEFFT_HALF,
                                   .rank = 1,
                                   .shape = {LENGTH},
                                   .in_place = true,
                                   .input.linked = LINKED_CALLBACK("add_half", code),
                                   .output.source = "value * 2"};
  uint16_t data[BYTES / 2] = {half_from_float(3)};
  treefft_plan *plan = nullptr;
  ASSERT_SUCCESS(treefft_plan_create(&plan, &problem, nullptr));
  execute_on_copy(plan, data, BYTES, (treefft_execution){});
  for (size_t k = 0; k <= LENGTH / 2; k++)
    assert_true(hypotf(half_to_float(data[2 * k]) - (k ? 6 : 6 + LENGTH), half_to_float(data[2 * k + 1])) < 1e-3);
  treefft_plan_destroy(plan);
}

/* The two codes have the same symbol, size and address. */
static void test_plans_share_kernels_only_with_equal_code(void **) {
  char code[] = MOCK_SPIRV_HEADER "extern \"C\" float load(void *, unsigned long, void *, void *) { return 2; }\n";
  char *const digit = strchr(code, '2');
  const treefft_problem problem = {.kind = TREEFFT_R2C,
                                   .rank = 1,
                                   .shape = {LENGTH},
                                   .in_place = true,
                                   .input.linked = LINKED_CALLBACK("load", code)};
  static const int values[] = {2, 3, 2};
  treefft_plan *plans[3];
  const int previous_link_count = mock_count_created_objects(MOCK_LINK_STATE);
  for (int i = 0; i < 3; i++) {
    *digit = (char)('0' + values[i]);
    ASSERT_SUCCESS(treefft_plan_create(&plans[i], &problem, nullptr));
  }
  assert_int_equal(mock_count_created_objects(MOCK_LINK_STATE), previous_link_count + 2);
  for (int i = 0; i < 2; i++) {
    float data[BYTES / sizeof(float)] = {};
    execute_on_copy(plans[i], data, BYTES, (treefft_execution){});
    assert_true(fabsf(data[0] - (float)(values[i] * LENGTH)) < 1e-4);
  }
  for (int i = 0; i < 3; i++)
    treefft_plan_destroy(plans[i]);
}

static void assert_planning_fails(treefft_problem problem, treefft_status status, const char *cause) {
  problem.rank = 1;
  problem.shape[0] = LENGTH;
  treefft_plan *plan = nullptr;
  assert_int_equal(treefft_plan_create(&plan, &problem, nullptr), status);
  if (!strstr(treefft_last_error(), cause))
    fail_msg("\"%s\" does not contain \"%s\"", treefft_last_error(), cause);
}

static void test_invalid_callbacks_are_refused(void **) {
  const struct {
    treefft_linked_callback callback;
    const char *cause;
  } cases[] = {{{nullptr, complex_code, 4}, "output.linked->symbol is NULL"},
               {{"f", nullptr, 4}, "output.linked->code is NULL"},
               {{"", complex_code, 4}, "must be an identifier"},
               {{"f\"); g(", complex_code, 4}, "must be an identifier"},
               {{"f", complex_code, 0}, "code_bytes is 0"},
               {{"f", complex_code, TREEFFT_MAX_CODE_BYTES + 1}, "code_bytes is 67108865"},
               {{"missing", complex_code, sizeof complex_code}, "cannot link a kernel with missing"},
               {{"input", complex_code + 1, 9}, "the code must be SPIR-V"}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
    assert_planning_fails((treefft_problem){.output.linked = &cases[i].callback}, TREEFFT_INVALID_ARGUMENT,
                          cases[i].cause);

  const treefft_linked_callback *const valid = LINKED_CALLBACK("bytes", complex_code);
  assert_planning_fails((treefft_problem){.input = {.linked = valid, .source = "value"}}, TREEFFT_INVALID_ARGUMENT,
                        "input.linked is set");
  assert_planning_fails((treefft_problem){.input = {.linked = valid, .planar = true}}, TREEFFT_INVALID_ARGUMENT,
                        "planar");
  assert_planning_fails((treefft_problem){.kind = TREEFFT_CONVOLVE, .filter.linked = valid}, TREEFFT_INVALID_ARGUMENT,
                        "filter.linked");
  assert_planning_fails((treefft_problem){.precision = TREEFFT_BFLOAT16, .input.linked = valid}, TREEFFT_UNSUPPORTED,
                        "precision is 3");
  const treefft_problem problem = {.rank = 1, .shape = {LENGTH}, .input.linked = valid};
  assert_int_equal(treefft_precompile(&problem, nullptr, &(treefft_target){.name = "gfx942"}), TREEFFT_UNSUPPORTED);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      MOCK_TEST(test_one_module_defines_both_callbacks), MOCK_TEST(test_half_precision_load_combines_with_source_store),
      MOCK_TEST(test_plans_share_kernels_only_with_equal_code), MOCK_TEST(test_invalid_callbacks_are_refused)};
  if (treefft_cache_configure(&(treefft_cache_settings){.no_read = true, .no_write = true}))
    return EXIT_FAILURE;
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
