/* The effects of descriptions and execution info on a transform. Each result is compared with the plain transform's,
 * which the layouts program compares with FFTW's. */
#include <complex.h>
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "clients/tests/compat/rocfft/support.h"
#include "treefft/treefft.h"

enum { WIDTH = 12, HEIGHT = 5, BATCH = 3, COUNT = WIDTH * HEIGHT * BATCH, MAX_LENGTH = 8192 };

#define BASE_ARGUMENTS .precision = rocfft_precision_double, .lengths = {WIDTH, HEIGHT}, .batch = BATCH

static alignas(16) double complex input[MAX_LENGTH], expected[MAX_LENGTH], output[MAX_LENGTH];

static int initialize_arrays(void **) {
  for (int index = 0; index < MAX_LENGTH; index++) {
    input[index] = sin(index * index) + cos(3.0 * index * index) * I;
    expected[index] = output[index] = 0;
  }
  run_transform(&(struct test_plan_arguments){BASE_ARGUMENTS}, BUFFERS(input), BUFFERS(expected), nullptr);
  return 0;
}

static void assert_close(double complex actual, double complex reference) {
  if (!(cabs(actual - reference) < 1e-11))
    fail_msg("%g%+gi is not %g%+gi", creal(actual), cimag(actual), creal(reference), cimag(reference));
}

static rocfft_execution_info create_info(void) {
  rocfft_execution_info info = nullptr;
  assert_success(rocfft_execution_info_create(&info));
  return info;
}

static void test_description_offsets_and_scale_are_applied(void **) {
  memmove(input + 3, input, COUNT * sizeof *input);
  run_transform(&(struct test_plan_arguments){BASE_ARGUMENTS, .scale = -0.25, .input = {.offsets = {3}},
                                              .output = {.offsets = {7}}},
                BUFFERS(input), BUFFERS(output), nullptr);
  for (int index = 0; index < COUNT + 14; index++)
    assert_close(output[index], index >= 7 && index < COUNT + 7 ? -0.25 * expected[index - 7] : 0);
}

/* heFFTe's cosine transforms pass complex pointers at an odd scalar offset. */
static void test_complex_pointers_need_only_scalar_alignment(void **) {
  for (int in_place = 0; in_place < 2; in_place++) {
    alignas(16) double scalars[2][2 * COUNT + 2] = {0};
    memcpy(&scalars[0][1], input, COUNT * sizeof *input);
    run_transform(&(struct test_plan_arguments){BASE_ARGUMENTS, .in_place = in_place}, BUFFERS(&scalars[0][1]),
                  BUFFERS(&scalars[1][1]), nullptr);
    const double *const result = &scalars[!in_place][1];
    for (int index = 0; index < COUNT; index++)
      assert_close(result[2 * index] + result[2 * index + 1] * I, expected[index]);
  }
}

static void test_description_zero_scale_is_not_the_default(void **) {
  rocfft_plan_description description = nullptr;
  rocfft_plan plan = nullptr;
  assert_success(rocfft_plan_description_create(&description));
  assert_success(rocfft_plan_description_set_scale_factor(description, 0));
  assert_success(
      rocfft_plan_create(&plan, rocfft_placement_inplace, 0, rocfft_precision_double, 1, SIZES(COUNT), 1, description));
  assert_success(rocfft_execute(plan, BUFFERS(input), nullptr, nullptr));
  for (int index = 0; index < COUNT; index++)
    assert_true(cabs(input[index]) < 1e-300);
  assert_success(rocfft_plan_destroy(plan));
  assert_success(rocfft_plan_description_destroy(description));
}

static void test_description_planar_parts_have_separate_offsets(void **) {
  for (int in_place = 0; in_place < 2; in_place++) {
    const struct test_plan_arguments arguments = {
        BASE_ARGUMENTS, .in_place = in_place, .input = {.type = ARRAY_TYPE(complex_planar), .offsets = {5, 2}},
        .output = {.type = ARRAY_TYPE(complex_planar), .offsets = {4, in_place ? 1 : 9}}};
    double parts[4][COUNT + 9] = {{0}};
    for (int index = 0; index < COUNT; index++) {
      parts[0][index + 5] = creal(input[index]);
      parts[1][index + 2] = cimag(input[index]);
    }
    run_transform(&arguments, BUFFERS(parts[0], parts[1]), BUFFERS(parts[2], parts[3]), nullptr);
    const double *real = parts[in_place ? 0 : 2] + arguments.output.offsets[0];
    const double *imaginary = parts[in_place ? 1 : 3] + arguments.output.offsets[1];
    for (int index = 0; index < COUNT; index++)
      assert_close(real[index] + imaginary[index] * I, expected[index]);
  }
}

static void test_real_inverse_ignores_imaginary_dc_and_nyquist(void **state) {
  static const size_t lengths[] = {2, 8, 9, 254, 1021, MAX_LENGTH};
  for (size_t index = 0; index < sizeof lengths / sizeof *lengths; index++) {
    const size_t length = lengths[index];
    const struct test_plan_arguments arguments = {
        .type = rocfft_transform_type_real_inverse, .precision = rocfft_precision_double, .lengths = {length}};
    initialize_arrays(state);
    run_transform(&arguments, BUFFERS(input), BUFFERS(expected), nullptr);
    input[0] = creal(input[0]) + 1e6 * I;
    if (length % 2 == 0)
      input[length / 2] = creal(input[length / 2]) - 1e6 * I;
    run_transform(&arguments, BUFFERS(input), BUFFERS(output), nullptr);
    assert_memory_equal(output, expected, length * sizeof(double));
  }
}

/* The number of callback calls at each offset. A call with the wrong base adds 100. */
struct callback_counts {
  const void *base;
  atomic_int counts[MAX_LENGTH];
};

struct complex_value {
  double real, imaginary;
};

static void count_call(struct callback_counts *calls, const void *base, size_t offset) {
  if (calls)
    calls->counts[offset] += base == calls->base ? 1 : 100;
}

static double load_real(const double *base, size_t offset, void *data, void *) {
  count_call(data, base, offset);
  return 2 * base[offset];
}

static void store_incremented(struct complex_value *base, size_t offset, struct complex_value value, void *data,
                              void *) {
  count_call(data, base, offset);
  base[offset] = (struct complex_value){value.real + 1, value.imaginary};
}

static void test_callbacks_are_called_once_per_element(void **) {
  enum { SPECTRUM = (WIDTH / 2 + 1) * HEIGHT * BATCH };
  rocfft_plan plan =
      create_plan(&(struct test_plan_arguments){BASE_ARGUMENTS, .type = rocfft_transform_type_real_forward,
                                                .scale = 0.5, .input = {.offsets = {1}}, .output = {.offsets = {2}}});
  assert_success(rocfft_execute(plan, BUFFERS(input), BUFFERS(expected), nullptr));
  rocfft_execution_info info = create_info();
  /* Every combination, and each again once it has been planned. */
  for (int round = 0; round < 8; round++) {
    const int load = round & 1;
    const int store = round >> 1 & 1;
    struct callback_counts loads = {.base = input};
    struct callback_counts stores = {.base = output};
    assert_success(
        rocfft_execution_info_set_load_callback(info, load ? BUFFERS((void *)load_real) : nullptr, BUFFERS(&loads), 0));
    assert_success(rocfft_execution_info_set_store_callback(info, store ? BUFFERS((void *)store_incremented) : nullptr,
                                                            BUFFERS(&stores), 0));
    assert_success(rocfft_execute(plan, BUFFERS(input), BUFFERS(output), info));
    for (int index = 0; index < MAX_LENGTH; index++) {
      assert_int_equal(loads.counts[index], load && index >= 1 && index < COUNT + 1);
      assert_int_equal(stores.counts[index], store && index >= 2 && index < SPECTRUM + 2);
    }
    for (int index = 2; index < SPECTRUM + 2; index++)
      assert_close(output[index], (1 + load) * expected[index] + store);
  }
  assert_success(rocfft_execution_info_destroy(info));
  assert_success(rocfft_plan_destroy(plan));
}

/* Without a callback the output serves as scratch; with one it cannot, and the reported size includes that. */
static void test_callbacks_fit_the_reported_work_size(void **) {
  enum { EDGE_LENGTH = 1024, ELEMENT_COUNT = EDGE_LENGTH * EDGE_LENGTH };
  rocfft_plan plan = create_plan(
      &(struct test_plan_arguments){.precision = rocfft_precision_double, .lengths = {EDGE_LENGTH, EDGE_LENGTH}});
  size_t bytes = 0;
  assert_success(rocfft_plan_get_work_buffer_size(plan, &bytes));
  assert_true(bytes >= ELEMENT_COUNT * sizeof(double complex));
  double complex *impulse = calloc(2 * ELEMENT_COUNT + bytes / sizeof *impulse + 1, sizeof *impulse);
  assert_non_null(impulse);
  impulse[0] = 1;
  rocfft_execution_info info = create_info();
  assert_success(rocfft_execution_info_set_work_buffer(info, impulse + 2 * ELEMENT_COUNT, bytes));
  assert_success(rocfft_execution_info_set_store_callback(info, BUFFERS((void *)store_incremented), nullptr, 0));
  assert_success(rocfft_execute(plan, BUFFERS(impulse), BUFFERS(impulse + ELEMENT_COUNT), info));
  for (int index = 0; index < ELEMENT_COUNT; index++)
    assert_close(impulse[ELEMENT_COUNT + index], 2);
  bool used = false;
  for (size_t index = 0; index < bytes / sizeof *impulse; index++)
    used = used || impulse[2 * ELEMENT_COUNT + index] != 0;
  assert_true(used);
  free(impulse);
  assert_success(rocfft_execution_info_destroy(info));
  assert_success(rocfft_plan_destroy(plan));
}

static void test_work_buffer_needs_only_the_reported_size(void **state) {
  rocfft_plan plan = create_plan(
      &(struct test_plan_arguments){BASE_ARGUMENTS, .in_place = true, .output = {.strides = {2, 2 * WIDTH}}});
  size_t bytes = 0;
  void *stream = nullptr;
  assert_success(rocfft_plan_get_work_buffer_size(plan, &bytes));
  assert_true(bytes > 0);
  char *work = malloc(bytes + 8);
  rocfft_execution_info info = create_info();
  assert_int_equal(treefft_stream_create(&stream), TREEFFT_SUCCESS);
  assert_success(rocfft_execution_info_set_stream(info, stream));
  assert_success(rocfft_execution_info_set_work_buffer(info, work, bytes - 1));
  assert_refused(rocfft_execute(plan, BUFFERS(input), nullptr, info), invalid_work_buffer, "the plan needs");
  for (int shift = 0; shift <= 8; shift += 8) {
    initialize_arrays(state);
    assert_success(rocfft_execution_info_set_work_buffer(info, work + shift, bytes));
    assert_success(rocfft_execute(plan, BUFFERS(input), nullptr, info));
    assert_int_equal(treefft_synchronize(stream), TREEFFT_SUCCESS);
    for (int index = 0; index < COUNT; index++)
      assert_close(input[2 * index], expected[index]);
  }
  free(work);
  treefft_stream_destroy(stream);
  assert_success(rocfft_execution_info_destroy(info));
  assert_success(rocfft_plan_destroy(plan));
}

static void assert_printed(rocfft_plan plan, const char *input_layout, const char *output_layout) {
  begin_output_capture();
  const rocfft_status status = rocfft_plan_get_print(plan);
  char *text = end_output_capture();
  assert_success(status);
  assert_contains(text, input_layout);
  assert_contains(text, output_layout);
  free(text);
  assert_success(rocfft_plan_destroy(plan));
}

static void test_description_defaults_match_rocfft(void **) {
  const rocfft_transform_type forward = rocfft_transform_type_real_forward;
  const rocfft_transform_type inverse = rocfft_transform_type_real_inverse;
  assert_printed(create_plan(&(struct test_plan_arguments){.type = forward, .lengths = {7, 3, 2}}),
                 "input strides: 1 7 21\ninput distance: 42\n", "output strides: 1 4 12\noutput distance: 24\n");
  assert_printed(create_plan(&(struct test_plan_arguments){.in_place = true, .type = inverse, .lengths = {6, 3}}),
                 "input strides: 1 4\ninput distance: 12\n", "output strides: 1 8\noutput distance: 24\n");
  assert_printed(
      create_plan(&(struct test_plan_arguments){
          .in_place = true, .type = forward, .lengths = {6}, .input = {.strides = {2}}, .output = {.strides = {3}}}),
      "input distance: 16\n", "output distance: 12\n");
  assert_printed(create_plan(&(struct test_plan_arguments){
                     .lengths = {4, 5}, .input = {.strides = {5, 1}}, .output = {.distance = 99}}),
                 "input distance: 5\n", "output strides: 1 4\noutput distance: 99\n");
}

static void test_description_null_arrays_keep_the_layout(void **) {
  rocfft_plan_description description = nullptr;
  rocfft_plan plan = nullptr;
  assert_success(rocfft_plan_description_create(&description));
  assert_success(
      rocfft_plan_description_set_data_layout(description, 0, 0, SIZES(6), nullptr, 1, SIZES(2), 40, 0, nullptr, 0));
  assert_success(
      rocfft_plan_description_set_data_layout(description, 0, 0, nullptr, nullptr, 0, nullptr, 0, 1, SIZES(3), 0));
  assert_success(rocfft_plan_create(&plan, rocfft_placement_notinplace, 0, 0, 1, SIZES(8), 2, description));
  assert_success(rocfft_plan_description_destroy(description));
  assert_printed(plan, "input offset: 6\ninput strides: 2\ninput distance: 40\n", "output distance: 24\n");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup(test_description_offsets_and_scale_are_applied, initialize_arrays),
      cmocka_unit_test_setup(test_complex_pointers_need_only_scalar_alignment, initialize_arrays),
      cmocka_unit_test_setup(test_description_zero_scale_is_not_the_default, initialize_arrays),
      cmocka_unit_test_setup(test_description_planar_parts_have_separate_offsets, initialize_arrays),
      cmocka_unit_test(test_real_inverse_ignores_imaginary_dc_and_nyquist),
      cmocka_unit_test_setup(test_callbacks_are_called_once_per_element, initialize_arrays),
      cmocka_unit_test(test_callbacks_fit_the_reported_work_size),
      cmocka_unit_test(test_work_buffer_needs_only_the_reported_size),
      cmocka_unit_test(test_description_defaults_match_rocfft),
      cmocka_unit_test(test_description_null_arrays_keep_the_layout),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
