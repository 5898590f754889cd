/* Callbacks given as source, on the mock: their results, and which plans share a program. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "clients/tests/backend/hip/support.h"
#include "shared/support/half.h"

enum { ROWS = 6, COLUMNS = 10, ELEMENTS = ROWS * COLUMNS, BYTES = ELEMENTS * 2 * sizeof(double) };

/* The load callback produces an impulse at element 0, whose spectrum is flat. */
static void test_load_and_store_sources_receive_their_data(void **) {
  const treefft_problem problem = {
      .precision = TREEFFT_DOUBLE,
      .rank = 2,
      .shape = {ROWS, COLUMNS},
      .in_place = true,
      .scale = 2,
      .input.source = "if (offset)\n  return {0, 0};\nreturn base[offset] * conj(*(const complex *)data);",
      .output.source = "base[*(const size_t *)data - offset] = value * offset // reversed"};
  static alignas(16) double weight[2] = {1, -2};
  static size_t last_index = ELEMENTS - 1;
  double data[ELEMENTS][2] = {{3, 1}, {5, 5}};
  treefft_plan *plan = nullptr;
  ASSERT_SUCCESS(treefft_plan_create(&plan, &problem, &(treefft_options){.scheme = "2D_RC"}));
  execute_on_copy(plan, data, BYTES, (treefft_execution){.load.data = weight, .store.data = &last_index});
  for (size_t i = 0; i < ELEMENTS; i++)
    assert_true(hypot(data[last_index - i][0] - 2 * (double)i, data[last_index - i][1] - 14 * (double)i) < 1e-10);

  assert_int_equal(treefft_execute(plan, weight, nullptr, &(treefft_execution){.load.function = weight}),
                   TREEFFT_INVALID_ARGUMENT);
  assert_non_null(strstr(treefft_last_error(), "it must be null, because that callback was given as source"));
  treefft_plan_destroy(plan);
}

static void test_16_bit_elements_convert_to_float(void **) {
  treefft_problem problem = {.kind = TREEFFT_R2C,
                             .rank = 1,
                             .shape = {COLUMNS},
                             .in_place = true,
                             .input.source = "base[offset] + 0.5",
                             .output.source = "value.y += offset;\nbase[offset] = value / 2;"};
  for (problem.precision = TREEFFT_HALF; problem.precision <= TREEFFT_BFLOAT16; problem.precision++) {
    float (*const to_float)(uint16_t) = problem.precision == TREEFFT_HALF ? half_to_float : bfloat16_to_float;
    uint16_t data[BYTES / 2] = {(problem.precision == TREEFFT_HALF ? half_from_float : bfloat16_from_float)(3)};
    treefft_plan *plan = nullptr;
    ASSERT_SUCCESS(treefft_plan_create(&plan, &problem, nullptr));
    execute_on_copy(plan, data, BYTES, (treefft_execution){0});
    for (size_t k = 0; k <= COLUMNS / 2; k++)
      assert_true(hypotf(to_float(data[2 * k]) - (k ? 1.5F : 4), to_float(data[2 * k + 1]) - (float)k / 2) < 1e-3);
    treefft_plan_destroy(plan);
  }
}

/* The store adds its own offset, so each element shows that it was mapped once, after the output served as scratch. */
static void test_value_maps_apply_once_per_element(void **) {
  enum { OFFSET = 3, ROW_COUNT = ROWS - 1 };
  const treefft_problem problem = {
      .precision = TREEFFT_DOUBLE,
      .rank = 2,
      .shape = {ROW_COUNT, COLUMNS},
      .in_place = true,
      .input = {.offset = OFFSET, .source = "offset == 3 ? value * *(real *)data : value * 0"},
      .output = {.offset = OFFSET, .source = "value + complex(0, offset) // not base"}};
  static double gain = 2;
  double data[ELEMENTS][2] = {[OFFSET] = {4, 0}, {5, 5}};
  treefft_plan *plan = nullptr;
  ASSERT_SUCCESS(treefft_plan_create(&plan, &problem, &(treefft_options){.scheme = "2D_RC"}));
  assert_int_equal(treefft_plan_work_bytes(plan), 0);
  execute_on_copy(plan, data, BYTES, (treefft_execution){.load.data = &gain});
  for (size_t i = OFFSET; i < OFFSET + ROW_COUNT * COLUMNS; i++)
    assert_true(hypot(data[i][0] - 8, data[i][1] - (double)i) < 1e-10);

  static alignas(16) double output[ELEMENTS][2];
  assert_int_equal(treefft_execute(plan, output, nullptr, &(treefft_execution){.store.data = output[OFFSET + 1]}),
                   TREEFFT_INVALID_ARGUMENT);
  assert_non_null(strstr(treefft_last_error(), "points into the output"));
  treefft_plan_destroy(plan);
}

static void test_plans_with_equal_sources_share_program(void **) {
  char text[] = "complex(2, 0)";
  treefft_problem problem = {.rank = 1, .shape = {COLUMNS}, .in_place = true, .input.source = text};
  treefft_plan *plan_of_2 = nullptr, *plan_of_3 = nullptr, *equal_plan = nullptr;
  ASSERT_SUCCESS(treefft_plan_create(&plan_of_2, &problem, nullptr));
  *strchr(text, '2') = '3';
  ASSERT_SUCCESS(treefft_plan_create(&plan_of_3, &problem, nullptr));
  memset(text, 0, sizeof text);
  problem.input.source = "complex(2, 0)";
  ASSERT_SUCCESS(treefft_plan_create(&equal_plan, &problem, nullptr));
  assert_ptr_equal(treefft_plan_text(equal_plan), treefft_plan_text(plan_of_2));

  float data[BYTES / sizeof(float)] = {0};
  execute_on_copy(plan_of_2, data, BYTES, (treefft_execution){0});
  assert_true(fabsf(data[0] - 2 * COLUMNS) < 1e-4);
  execute_on_copy(plan_of_3, data, BYTES, (treefft_execution){0});
  assert_true(fabsf(data[0] - 3 * COLUMNS) < 1e-4);
  treefft_plan_destroy(plan_of_2);
  treefft_plan_destroy(plan_of_3);
  treefft_plan_destroy(equal_plan);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      MOCK_TEST(test_load_and_store_sources_receive_their_data), MOCK_TEST(test_16_bit_elements_convert_to_float),
      MOCK_TEST(test_value_maps_apply_once_per_element), MOCK_TEST(test_plans_with_equal_sources_share_program)};
  if (treefft_cache_configure(&(treefft_cache_settings){.no_read = true, .no_write = true}))
    return EXIT_FAILURE;
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
