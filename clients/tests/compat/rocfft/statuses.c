/* The drop-in's statuses and error messages. */
#include <math.h>
#include <stdlib.h>

#include "clients/tests/compat/rocfft/support.h"
#include "treefft/treefft.h"

static alignas(16) float memory[4][64];

static rocfft_status get_shape_status(int placement, int type, int precision, size_t dimensions, const size_t *lengths,
                                      size_t batch) {
  rocfft_plan plan = (rocfft_plan)memory;
  const rocfft_status status =
      rocfft_plan_create(&plan, placement, type, precision, dimensions, lengths, batch, nullptr);
  assert_int_equal(plan != nullptr, status == rocfft_status_success);
  assert_success(rocfft_plan_destroy(plan));
  return status;
}

static rocfft_status get_planning_status(struct test_plan_arguments arguments) {
  rocfft_plan plan = nullptr;
  const rocfft_status status = try_create_plan(&plan, &arguments);
  assert_success(rocfft_plan_destroy(plan));
  return status;
}

static void test_setup_is_optional_and_reference_counted(void **) {
  assert_success(get_shape_status(0, 0, 0, 1, SIZES(8), 1));
  assert_refused(rocfft_cleanup(), failure, "without a rocfft_setup");
  for (int round = 0; round < 2; round++) {
    assert_success(rocfft_setup());
    assert_success(rocfft_setup());
    rocfft_plan plan = create_plan(&(struct test_plan_arguments){.lengths = {8}});
    assert_success(rocfft_cleanup());
    assert_success(rocfft_cleanup());
    assert_refused(rocfft_cleanup(), failure, "without a rocfft_setup");
    assert_success(rocfft_execute(plan, BUFFERS(memory[0]), BUFFERS(memory[1]), nullptr));
    assert_success(rocfft_plan_destroy(plan));
  }
}

static void test_version_string_checks_the_buffer_size(void **) {
  char text[30];
  assert_success(rocfft_get_version_string(text, 9));
  assert_string_equal(text, "1.0.41.0");
  assert_refused(rocfft_get_version_string(text, 8), invalid_arg_value, "9 bytes");
  assert_refused(rocfft_get_version_string(nullptr, sizeof text), failure, "NULL");
}

static void test_jit_callback_arguments_are_checked(void **) {
  rocfft_plan_description description = nullptr;
  rocfft_execution_info info = nullptr;
  assert_success(rocfft_plan_description_create(&description));
  assert_success(rocfft_execution_info_create(&info));
  for (int is_store = 0; is_store < 2; is_store++) {
    auto const set_callback =
        is_store ? rocfft_plan_description_set_store_callback : rocfft_plan_description_set_load_callback;
    auto const set_data =
        is_store ? rocfft_execution_info_set_store_callback_data : rocfft_execution_info_set_load_callback_data;
    assert_success(set_callback(description, nullptr, nullptr, 0, 0));
    assert_refused(set_callback(description, "2nd", memory, 4, 0), invalid_arg_value, "must be an identifier");
    assert_refused(set_callback(description, "a-b", memory, 4, 0), invalid_arg_value, "must be an identifier");
    assert_refused(set_callback(description, "callback", memory, SIZE_MAX, 0), invalid_arg_value, "code_bytes is");
    assert_success(set_callback(description, "callback", memory, 4, 0));
    rocfft_plan plan = nullptr;
    assert_refused(rocfft_plan_create(&plan, 0, 0, 0, 1, SIZES(8), 1, description), failure, "no compiler");
    assert_success(set_callback(description, "callback", memory, 0, 0));
    assert_refused(set_callback(description, nullptr, nullptr, 0, 8), invalid_arg_value, "shared_bytes is 8");
    assert_refused(set_callback(nullptr, nullptr, nullptr, 0, 0), invalid_arg_value, "description is NULL");
    assert_success(set_data(info, BUFFERS(memory[0]), 1));
    assert_success(set_data(info, nullptr, 0));
    assert_refused(set_data(info, nullptr, 1), invalid_arg_value, "data is NULL");
    assert_refused(set_data(nullptr, nullptr, 0), invalid_arg_value, "info is NULL");
  }
  assert_success(rocfft_execution_info_destroy(info));
  assert_success(rocfft_plan_description_destroy(description));
}

static void test_planning_rejects_invalid_shapes(void **) {
  assert_refused(rocfft_plan_create(nullptr, 0, 0, 0, 1, SIZES(8), 1, nullptr), invalid_arg_value, "plan is NULL");
  assert_refused(get_shape_status(0, 0, 0, 0, nullptr, 1), invalid_dimensions, "dimensions is 0");
  assert_refused(get_shape_status(0, 0, 0, 4, SIZES(2, 2, 2, 2), 1), invalid_dimensions, "dimensions is 4");
  assert_refused(get_shape_status(0, 0, 0, 1, nullptr, 1), invalid_arg_value, "lengths is NULL");
  assert_refused(get_shape_status(0, 0, 0, 2, SIZES(0, 8), 1), invalid_arg_value, "lengths[0] is 0");
  assert_refused(get_shape_status(0, 0, 0, 1, SIZES(8), 0), invalid_arg_value, "batch is 0");
  assert_refused(get_shape_status(0, 0, 0, 2, SIZES(SIZE_MAX, 2), 1), invalid_arg_value, "too large");
  assert_refused(get_shape_status(2, 0, 0, 1, SIZES(8), 1), invalid_arg_value, "placement is 2");
  assert_refused(get_shape_status(0, 4, 0, 1, SIZES(8), 1), invalid_arg_value, "transform_type is 4");
  assert_refused(get_shape_status(0, 0, 3, 1, SIZES(8), 1), invalid_arg_value, "precision is 3");
}

static void test_planning_rejects_invalid_layouts(void **) {
  const struct {
    const char *cause;
    struct test_plan_arguments arguments;
  } cases[] = {
      {"input_stride_count is 1", {.lengths = {4, 4}, .input = {.strides = {1}}}},
      {"output_stride_count is 4", {.lengths = {2, 2, 2}, .output = {.strides = {1, 2, 4, 8}}}},
      {"too large", {.lengths = {8}, .input = {.strides = {SIZE_MAX}}}},
      {"too large", {.lengths = {8}, .output = {.offsets = {SIZE_MAX}}}},
      {"output_offsets[1]", {.lengths = {8}, .output = {.type = ARRAY_TYPE(complex_planar), .offsets = {0, SIZE_MAX}}}},
      {"overlaps", {.lengths = {8}, .batch = 2, .output = {.distance = 4}}},
      {"differences must be equal",
       {.in_place = true,
        .lengths = {8},
        .input = {.type = ARRAY_TYPE(complex_planar), .offsets = {0, 1}},
        .output = {.type = ARRAY_TYPE(complex_planar)}}},
  };
  for (size_t index = 0; index < sizeof cases / sizeof *cases; index++)
    assert_refused(get_planning_status(cases[index].arguments), invalid_arg_value, cases[index].cause);
}

static void test_planning_does_not_treat_zero_strides_as_defaults(void **) {
  rocfft_plan_description description = nullptr;
  rocfft_plan plan = nullptr;
  assert_success(rocfft_plan_description_create(&description));
  assert_success(
      rocfft_plan_description_set_data_layout(description, 0, 0, nullptr, nullptr, 2, SIZES(0, 0), 0, 0, nullptr, 0));
  assert_refused(rocfft_plan_create(&plan, 1, 0, 0, 2, SIZES(4, 4), 1, description), invalid_arg_value, "all zero");
  assert_success(
      rocfft_plan_description_set_data_layout(description, 0, 0, nullptr, nullptr, 2, SIZES(1, 0), 0, 0, nullptr, 0));
  assert_refused(rocfft_plan_create(&plan, 1, 0, 0, 2, SIZES(4, 4), 2, description), invalid_arg_value,
                 "input_distance is 0");
  assert_success(rocfft_plan_description_destroy(description));
}

static void test_planning_accepts_only_documented_array_types(void **) {
  /* Input and output type, for each transform type, out of place and in place. */
  static const char *const valid_pairs[4][2] = {{"00 01 05 10 11 15 50 51 55", "00 05 11 50 55"},
                                                {"00 01 05 10 11 15 50 51 55", "00 05 11 50 55"},
                                                {"23 24 25 53 54 55", "23 25 53 55"},
                                                {"32 35 42 45 52 55", "32 35 52 55"}};
  for (int type = 0; type < 4; type++)
    for (int in_place = 0; in_place < 2; in_place++)
      for (rocfft_array_type input = 0; input <= 6; input++)
        for (rocfft_array_type output = 0; output <= 6; output++) {
          const char pair[] = {(char)('0' + input), (char)('0' + output), 0};
          const struct test_plan_arguments arguments = {.in_place = in_place,
                                                        .type = type,
                                                        .lengths = {4},
                                                        .input = {.type = &input},
                                                        .output = {.type = &output}};
          assert_int_equal(get_planning_status(arguments), strstr(valid_pairs[type][in_place], pair)
                                                               ? rocfft_status_success
                                                               : rocfft_status_invalid_array_type);
        }
}

static void test_setters_validate_their_arguments(void **state) {
  rocfft_plan_description description = nullptr;
  rocfft_execution_info info = nullptr;
  assert_success(rocfft_plan_description_create(&description));
  assert_success(rocfft_execution_info_create(&info));
  assert_refused(rocfft_plan_description_set_scale_factor(description, NAN), invalid_arg_value, "scale is NaN");
  assert_refused(rocfft_plan_description_set_scale_factor(description, INFINITY), invalid_arg_value,
                 "scale is infinite");
  assert_success(rocfft_plan_description_set_comm(description, rocfft_comm_none, nullptr));
  assert_refused(rocfft_plan_description_set_comm(description, rocfft_comm_mpi, nullptr), invalid_arg_value, "NULL");
  assert_refused(rocfft_plan_description_set_comm(description, rocfft_comm_mpi, state), failure, "MPI");
  assert_refused(rocfft_plan_description_set_comm(description, 2, state), failure, "type is 2");
  assert_refused(rocfft_execution_info_set_work_buffer(info, nullptr, 0), invalid_work_buffer, "NULL");
  assert_refused(rocfft_execution_info_set_load_callback(info, state, nullptr, 4), invalid_arg_value, "shared memory");
  assert_refused(rocfft_execution_info_set_store_callback(info, state, nullptr, 4), invalid_arg_value, "shared memory");
  assert_success(rocfft_plan_description_destroy(description));
  assert_success(rocfft_execution_info_destroy(info));
}

static void test_null_handles_are_rejected_except_by_destroy(void **) {
  size_t bytes = 0;
  assert_refused(rocfft_execute(nullptr, BUFFERS(memory[0]), nullptr, nullptr), failure, "plan is NULL");
  assert_refused(rocfft_plan_get_work_buffer_size(nullptr, &bytes), failure, "plan is NULL");
  const rocfft_status statuses[] = {
      rocfft_plan_get_print(nullptr),
      rocfft_plan_description_create(nullptr),
      rocfft_plan_description_set_scale_factor(nullptr, 1),
      rocfft_plan_description_set_data_layout(nullptr, 0, 0, nullptr, nullptr, 0, nullptr, 0, 0, nullptr, 0),
      rocfft_plan_description_set_comm(nullptr, rocfft_comm_none, nullptr),
      rocfft_plan_description_add_infield(nullptr, nullptr),
      rocfft_execution_info_create(nullptr),
      rocfft_execution_info_set_work_buffer(nullptr, memory, 16),
      rocfft_execution_info_set_stream(nullptr, nullptr),
      rocfft_execution_info_set_load_callback(nullptr, nullptr, nullptr, 0),
      rocfft_execution_info_set_store_callback(nullptr, nullptr, nullptr, 0),
      rocfft_field_create(nullptr),
      rocfft_field_add_brick(nullptr, nullptr),
      rocfft_brick_create(nullptr, SIZES(0), SIZES(1), SIZES(1), 1, 0),
      rocfft_cache_serialize(nullptr, &bytes),
      rocfft_cache_deserialize(nullptr, 1)};
  for (size_t index = 0; index < sizeof statuses / sizeof *statuses; index++)
    assert_int_equal(statuses[index], rocfft_status_invalid_arg_value);
  assert_success(rocfft_plan_destroy(nullptr));
  assert_success(rocfft_plan_description_destroy(nullptr));
  assert_success(rocfft_execution_info_destroy(nullptr));
  assert_success(rocfft_field_destroy(nullptr));
  assert_success(rocfft_brick_destroy(nullptr));
  assert_success(rocfft_cache_buffer_free(nullptr));
}

static void test_execution_rejects_invalid_arguments(void **) {
  rocfft_plan plan =
      create_plan(&(struct test_plan_arguments){.lengths = {8}, .input = {.type = ARRAY_TYPE(complex_planar)}});
  rocfft_execution_info info = nullptr;
  assert_refused(rocfft_execute(plan, nullptr, BUFFERS(memory[2]), nullptr), invalid_arg_value, "input is NULL");
  assert_refused(rocfft_execute(plan, BUFFERS(memory[0], memory[1]), nullptr, nullptr), invalid_arg_value,
                 "output is NULL");
  assert_refused(rocfft_execute(plan, BUFFERS(memory[0], nullptr), BUFFERS(memory[2]), nullptr), invalid_arg_value,
                 "imaginary");
  assert_success(rocfft_execution_info_create(&info));
  assert_success(rocfft_execution_info_set_store_callback(info, BUFFERS(memory), nullptr, 0));
  assert_refused(rocfft_execute(plan, BUFFERS(memory[0], memory[1]), BUFFERS(memory[2]), info), failure, "planar");
  assert_success(rocfft_execution_info_set_store_callback(info, nullptr, nullptr, 0));
  assert_success(rocfft_execute(plan, BUFFERS(memory[0], memory[1]), BUFFERS(memory[2]), info));
  assert_success(rocfft_execution_info_destroy(info));
  assert_success(rocfft_plan_destroy(plan));
}

static void test_field_and_cache_errors_name_their_cause(void **) {
  rocfft_plan_description description = nullptr;
  rocfft_field field = nullptr;
  rocfft_brick brick = nullptr;
  rocfft_plan plan = nullptr;
  assert_success(rocfft_plan_description_create(&description));
  assert_success(rocfft_field_create(&field));
  assert_refused(rocfft_plan_description_add_outfield(description, field), invalid_arg_value, "no bricks");
  assert_success(rocfft_brick_create(&brick, SIZES(0, 0), SIZES(8, 1), SIZES(1, 8), 2, 0));
  assert_success(rocfft_field_add_brick(field, brick));
  assert_success(rocfft_brick_destroy(brick));
  assert_success(rocfft_plan_description_add_outfield(description, field));
  assert_success(rocfft_field_destroy(field));
  assert_refused(rocfft_plan_create(&plan, 1, 0, 0, 1, SIZES(9), 1, description), failure, "are in no brick");
  assert_refused(rocfft_plan_create(&plan, 1, 0, 0, 2, SIZES(8, 1), 2, description), failure, "brick has 2 dimensions");
  assert_success(rocfft_plan_description_destroy(description));

  assert_refused(rocfft_cache_deserialize(memory, 0), invalid_arg_value, "empty");
  assert_refused(rocfft_cache_deserialize(memory, 16), failure, "not a serialised");
}

static void test_cpu_backend_requires_opt_in(void **) {
  unsetenv("TREEFFT_BACKEND");
  treefft_device_info device;
  const bool has_no_gpu = treefft_device_get(&device) == TREEFFT_SUCCESS && strcmp(device.backend, "cpu") == 0;
  const rocfft_status status = get_shape_status(0, 0, 0, 1, SIZES(8), 1);
  setenv("TREEFFT_BACKEND", "cpu", 1);
  if (!has_no_gpu)
    skip();
  assert_refused(status, failure, "TREEFFT_BACKEND=cpu");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_setup_is_optional_and_reference_counted),
      cmocka_unit_test(test_version_string_checks_the_buffer_size),
      cmocka_unit_test(test_jit_callback_arguments_are_checked),
      cmocka_unit_test(test_planning_rejects_invalid_shapes),
      cmocka_unit_test(test_planning_rejects_invalid_layouts),
      cmocka_unit_test(test_planning_does_not_treat_zero_strides_as_defaults),
      cmocka_unit_test(test_planning_accepts_only_documented_array_types),
      cmocka_unit_test(test_setters_validate_their_arguments),
      cmocka_unit_test(test_null_handles_are_rejected_except_by_destroy),
      cmocka_unit_test(test_execution_rejects_invalid_arguments),
      cmocka_unit_test(test_field_and_cache_errors_name_their_cause),
      cmocka_unit_test(test_cpu_backend_requires_opt_in),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
