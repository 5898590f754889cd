/* Fields over several devices of one process, against the same transform without them. */
#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>

#include "clients/tests/compat/rocfft/support.h"

enum {
  WIDTH = 6,
  HALF = WIDTH / 2 + 1,
  HEIGHT = 5,
  BATCH = 2,
  REALS = WIDTH * HEIGHT * BATCH,
  BINS = HALF * HEIGHT * BATCH
};

/* Each brick has the whole array's strides, so its pointer is that of its first element there. */
static const struct test_brick_arguments rows[] = {{{0, 0, 0}, {WIDTH, 2, BATCH}, {1, WIDTH, REALS / BATCH}, 1},
                                                   {{0, 2, 0}, {WIDTH, HEIGHT, BATCH}, {1, WIDTH, REALS / BATCH}, 0},
                                                   {.device = 0}};
static const struct test_brick_arguments columns[] = {{{1, 0, 0}, {HALF, HEIGHT, BATCH}, {1, HALF, BINS / BATCH}, 0},
                                                      {{0, 0, 0}, {1, HEIGHT, BATCH}, {1, HALF, BINS / BATCH}, 1},
                                                      {.device = 0}};

static const struct test_plan_arguments base_arguments = {
    .type = rocfft_transform_type_real_forward, .lengths = {WIDTH, HEIGHT}, .batch = BATCH, .scale = 0.5};
static float input[REALS], expected[BINS][2];

static int compute_expected(void **) {
  for (int i = 0; i < REALS; i++)
    input[i] = (float)(i * i % 17) - 8;
  run_transform(&base_arguments, BUFFERS(input), BUFFERS(expected), nullptr);
  return 0;
}

static void assert_spectrum(const float *real, const float *imaginary, int stride) {
  for (int i = 0; i < BINS; i++)
    assert_true(hypotf(real[i * stride] - expected[i][0], imaginary[i * stride] - expected[i][1]) < 1e-4F);
}

static void test_fields_on_input_output_or_both(void **) {
  for (int fields = 1; fields <= 3; fields++) {
    alignas(8) float output[BINS][2] = {0};
    struct test_plan_arguments arguments = base_arguments;
    arguments.input.bricks = fields & 1 ? rows : nullptr;
    arguments.output.bricks = fields & 2 ? columns : nullptr;
    run_transform(&arguments, BUFFERS(input, &input[2 * WIDTH]), BUFFERS(output[fields >> 1], output), nullptr);
    assert_spectrum(&output[0][0], &output[0][1], 2);
  }
  assert_null(dlsym(RTLD_DEFAULT, "MPI_Init"));
}

static void test_fields_take_two_pointers_per_planar_brick(void **) {
  float real[BINS + 3] = {0}, imaginary[BINS + 3] = {0};
  struct test_plan_arguments arguments = base_arguments;
  arguments.input.bricks = rows;
  arguments.output = (struct test_layout_arguments){ARRAY_TYPE(hermitian_planar), .offsets = {1, 3}};
  run_transform(&arguments, BUFFERS(input, &input[2 * WIDTH]), BUFFERS(real, imaginary), nullptr);
  assert_spectrum(&real[1], &imaginary[3], 1);
  arguments.output.bricks = columns;
  run_transform(&arguments, BUFFERS(input, &input[2 * WIDTH]), BUFFERS(&real[1], &imaginary[1], real, imaginary),
                nullptr);
  assert_spectrum(real, imaginary, 1);
}

static void test_bricks_may_omit_a_batch_of_one(void **) {
  alignas(8) float output[BINS][2] = {0};
  struct test_plan_arguments arguments = base_arguments;
  arguments.bricks_omit_batch = true;
  arguments.input.bricks = rows;
  arguments.output.bricks = columns;
  rocfft_plan plan = nullptr;
  assert_refused(try_create_plan(&plan, &arguments), failure, "batch of 2");
  arguments.batch = 1;
  run_transform(&arguments, BUFFERS(input, &input[2 * WIDTH]), BUFFERS(output[1], output), nullptr);
  for (int i = 0; i < BINS / BATCH; i++)
    assert_true(hypotf(output[i][0] - expected[i][0], output[i][1] - expected[i][1]) < 1e-4F);
}

static void test_fields_need_no_work_buffer_and_reject_callbacks(void **state) {
  struct test_plan_arguments arguments = base_arguments;
  arguments.input.bricks = rows;
  rocfft_plan plan = create_plan(&arguments);
  rocfft_execution_info info = nullptr;
  size_t bytes = 1;
  assert_success(rocfft_plan_get_work_buffer_size(plan, &bytes));
  assert_int_equal(bytes, 0);
  assert_success(rocfft_execution_info_create(&info));
  assert_success(rocfft_execution_info_set_load_callback(info, BUFFERS(state), nullptr, 0));
  assert_refused(rocfft_execute(plan, BUFFERS(input, input), BUFFERS(expected), info), failure, "callback");
  assert_success(rocfft_execution_info_destroy(info));
  assert_success(rocfft_plan_destroy(plan));
}

int main(void) {
  setenv("TREEFFT_CPU_DEVICES", "2", 1);
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_fields_on_input_output_or_both),
                                     cmocka_unit_test(test_fields_take_two_pointers_per_planar_brick),
                                     cmocka_unit_test(test_bricks_may_omit_a_batch_of_one),
                                     cmocka_unit_test(test_fields_need_no_work_buffer_and_reject_callbacks)};
  return cmocka_run_group_tests(tests, compute_expected, nullptr);
}
