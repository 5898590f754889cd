/* JIT callbacks, on the mock of the HIP runtime, whose linker takes source text as code. */
#include <math.h>

#include "clients/tests/backend/hip/mock/mock.h"
#include "clients/tests/compat/rocfft/support.h"
#include "treefft/treefft.h"

enum { LENGTH = 8 };

static const char code[] = MOCK_SPIRV_HEADER
    "struct element { float x, y; };\n"
    "extern \"C\" element load_impulse(element *, unsigned long offset, float *height, void *) {\n"
    "  return {offset ? 0 : *height, 0};\n}\n"
    "extern \"C\" void store_sum(float *base, unsigned long offset, float value, float *step, void *) {\n"
    "  base[offset] = value + *step * offset;\n}\n";

static rocfft_status create_inverse_plan(rocfft_plan *plan, rocfft_plan_description description) {
  return rocfft_plan_create(plan, rocfft_placement_inplace, rocfft_transform_type_real_inverse, rocfft_precision_single,
                            1, SIZES(LENGTH), 1, description);
}

static void test_plan_outlives_description_and_receives_data(void **) {
  static float height = 4, step = 0.5F;
  rocfft_plan_description description = nullptr;
  rocfft_plan plan = nullptr;
  assert_success(rocfft_plan_description_create(&description));
  assert_success(rocfft_plan_description_set_load_callback(description, "load_impulse", code, sizeof code, 0));
  assert_success(rocfft_plan_description_set_store_callback(description, "store_sum", code, sizeof code, 0));
  assert_success(rocfft_plan_description_set_scale_factor(description, 2));
  assert_success(create_inverse_plan(&plan, description));
  assert_success(rocfft_plan_description_destroy(description));
  assert_success(rocfft_plan_get_work_buffer_size(plan, &(size_t){}));

  rocfft_execution_info info = nullptr;
  assert_success(rocfft_execution_info_create(&info));
  assert_success(rocfft_execution_info_set_load_callback_data(info, BUFFERS(&height), 1));
  assert_success(rocfft_execution_info_set_store_callback_data(info, BUFFERS(&step), 1));
  float values[LENGTH + 2];
  void *memory = nullptr;
  assert_int_equal(treefft_allocate(&memory, sizeof values), TREEFFT_SUCCESS);
  assert_success(rocfft_execute(plan, &memory, nullptr, info));
  assert_int_equal(treefft_copy(values, memory, sizeof values), TREEFFT_SUCCESS);
  for (int i = 0; i < LENGTH; i++)
    assert_true(fabsf(values[i] - 2 * height - step * (float)i) < 1e-5);

  assert_success(rocfft_execution_info_set_load_callback(info, BUFFERS(&step), nullptr, 0));
  assert_refused(rocfft_execute(plan, &memory, nullptr, info), invalid_arg_value, "given as code");
  treefft_free(memory);
  assert_success(rocfft_execution_info_destroy(info));
  assert_success(rocfft_plan_destroy(plan));
  assert_string_equal(mock_take_violation(), "");
}

static void test_missing_symbols_and_fields_are_refused(void **) {
  rocfft_plan_description description = nullptr;
  rocfft_plan plan = nullptr;
  rocfft_field field = nullptr;
  assert_success(rocfft_plan_description_create(&description));
  assert_success(rocfft_plan_description_set_load_callback(description, "missing", code, sizeof code, 0));
  assert_refused(create_inverse_plan(&plan, description), invalid_arg_value, "cannot link a kernel with missing");

  rocfft_brick brick = nullptr;
  assert_success(rocfft_field_create(&field));
  assert_success(rocfft_brick_create(&brick, SIZES(0), SIZES(LENGTH), SIZES(1), 1, 0));
  assert_success(rocfft_field_add_brick(field, brick));
  assert_success(rocfft_plan_description_add_outfield(description, field));
  assert_refused(create_inverse_plan(&plan, description), failure, "a plan with fields cannot have one");
  assert_success(rocfft_brick_destroy(brick));
  assert_success(rocfft_field_destroy(field));
  assert_success(rocfft_plan_description_destroy(description));
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_plan_outlives_description_and_receives_data),
                                     cmocka_unit_test(test_missing_symbols_and_fields_are_refused)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
