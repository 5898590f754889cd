/* The hip back end through the public interface, on the mock: results, graph capture, and allocation failures. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "clients/tests/backend/hip/support.h"
#include "shared/layout/layout.h"
#include "shared/support/half.h"

/* Each side of every problem here is packed, and has at most this many scalars. */
enum { SCALAR_COUNT = 1 << 16 };

static const treefft_problem two_pass_problem = {.rank = 2, .shape = {24, 20}};
static const treefft_options work_buffer_options = {.scheme = "2D_RTRT"};

static void store_scalar(treefft_precision precision, void *data, size_t index, float value) {
  if (precision == TREEFFT_HALF)
    ((uint16_t *)data)[index] = half_from_float(value);
  else if (precision == TREEFFT_BFLOAT16)
    ((uint16_t *)data)[index] = bfloat16_from_float(value);
  else if (precision == TREEFFT_SINGLE)
    ((float *)data)[index] = value;
  else
    ((double *)data)[index] = value;
}

static double load_scalar(treefft_precision precision, const void *data, size_t index) {
  if (precision == TREEFFT_HALF)
    return half_to_float(((const uint16_t *)data)[index]);
  if (precision == TREEFFT_BFLOAT16)
    return bfloat16_to_float(((const uint16_t *)data)[index]);
  return precision == TREEFFT_SINGLE ? ((const float *)data)[index] : ((const double *)data)[index];
}

/* Transforms a fixed signal on the current back end. Scalars that the transform does not write stay zero. */
static void run_transform(const treefft_problem *problem, const char *scheme, double *result) {
  const size_t bytes = SCALAR_COUNT * layout_get_scalar_bytes(problem->precision);
  void *const host = test_calloc(bytes, 1);
  void *input = nullptr;
  void *output = nullptr;
  ASSERT_SUCCESS(treefft_allocate(&input, bytes));
  ASSERT_SUCCESS(treefft_allocate(&output, bytes));
  ASSERT_SUCCESS(treefft_copy(output, host, bytes));
  for (size_t i = 0; i < SCALAR_COUNT; i++)
    store_scalar(problem->precision, host, i, (float)(i * i % 251) / 128 - 1);
  ASSERT_SUCCESS(treefft_copy(input, host, bytes));

  treefft_plan *plan = nullptr;
  ASSERT_SUCCESS(treefft_plan_create(&plan, problem, &(treefft_options){.scheme = scheme}));
  /* The signal also serves as the filter and the window. */
  const treefft_execution execution = {.filter = layout_is_convolution(problem->kind) ? input : nullptr,
                                       .window = problem->window ? input : nullptr};
  ASSERT_SUCCESS(treefft_execute(plan, input, output, &execution));
  ASSERT_SUCCESS(treefft_copy(host, output, bytes));
  for (size_t i = 0; i < SCALAR_COUNT; i++)
    result[i] = load_scalar(problem->precision, host, i);
  treefft_plan_destroy(plan);
  treefft_free(input);
  treefft_free(output);
  test_free(host);
}

static void test_generated_kernels_match_cpu(void **) {
  static const struct {
    treefft_problem problem;
    const char *scheme;
  } cases[] = {
      {{.rank = 1, .shape = {360}, .batch = 5, .scale = 0.5}, nullptr},
      {{.kind = TREEFFT_C2C_INVERSE, .precision = TREEFFT_DOUBLE, .rank = 1, .shape = {16384}}, "L1D_CC"},
      {{.precision = TREEFFT_HALF, .rank = 2, .shape = {16, 12}, .batch = 3}, nullptr},
      {{.kind = TREEFFT_R2C, .rank = 3, .shape = {6, 10, 28}}, nullptr},
      {{.kind = TREEFFT_C2R, .precision = TREEFFT_DOUBLE, .rank = 1, .shape = {75}, .batch = 3}, nullptr},
      {{.rank = 2, .shape = {36, 50}}, "2D_RTRT"},
      {{.rank = 1, .shape = {257}, .batch = 2}, nullptr},
      {{.rank = 1, .shape = {167}, .batch = 2}, nullptr},
      {{.kind = TREEFFT_CONVOLVE_REAL, .rank = 2, .shape = {20, 14}, .linear = true, .filter.shape = {5, 3}}, nullptr},
      {{.kind = TREEFFT_R2R, .precision = TREEFFT_BFLOAT16, .rank = 1, .shape = {30}, .batch = 3}, nullptr},
      {{.kind = TREEFFT_R2C,
        .rank = 1,
        .shape = {40},
        .batch = 5,
        .sample = TREEFFT_SAMPLE_INT16,
        .window = true,
        .power = true},
       nullptr},
      {{.precision = TREEFFT_DOUBLE, .rank = 1, .shape = {45}, .sample = TREEFFT_SAMPLE_INT8, .centred = true},
       nullptr},
  };
  static const double tolerances[] = {
      [TREEFFT_SINGLE] = 2e-6, [TREEFFT_DOUBLE] = 4e-15, [TREEFFT_HALF] = 2e-3, [TREEFFT_BFLOAT16] = 1e-2};
  static double actual[SCALAR_COUNT];
  static double expected[SCALAR_COUNT];
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    setenv("TREEFFT_BACKEND", "cpu", 1);
    run_transform(&cases[i].problem, nullptr, expected);
    setenv("TREEFFT_BACKEND", "hip", 1);
    ASSERT_SUCCESS(treefft_device_set((int)(i % 2)));
    run_transform(&cases[i].problem, cases[i].scheme, actual);
    double error = 0;
    double norm = 0;
    for (size_t k = 0; k < SCALAR_COUNT; k++) {
      error += (actual[k] - expected[k]) * (actual[k] - expected[k]);
      norm += expected[k] * expected[k];
    }
    if (!(sqrt(error / norm) < tolerances[cases[i].problem.precision]))
      fail_msg("case %zu has a relative error of %g", i, sqrt(error / norm));
  }
}

/* Each problem has one kernel. It is compiled at most four times, and the last binary is used even if it spills. */
static void test_spill_remedies_keep_results(void **) {
  static const treefft_problem problems[] = {{.rank = 1, .shape = {257}, .batch = 3},
                                             {.kind = TREEFFT_R2C, .rank = 2, .shape = {10, 28}},
                                             {.precision = TREEFFT_DOUBLE, .rank = 1, .shape = {360}, .batch = 5}};
  static const int spill_counts[] = {1, 2, 4}, compilation_counts[] = {2, 3, 4};
  static double actual[SCALAR_COUNT], expected[SCALAR_COUNT];
  for (size_t i = 0; i < sizeof problems / sizeof *problems; i++) {
    run_transform(&problems[i], nullptr, expected);
    const int initial_count = mock_count_compilations();
    mock_set_spilling_compilations(spill_counts[i]);
    run_transform(&problems[i], nullptr, actual);
    assert_int_equal(mock_count_compilations() - initial_count, compilation_counts[i]);
    assert_memory_equal(actual, expected, sizeof actual);
  }
}

struct element {
  float real, imaginary;
};

static struct element load_constant(const void *, size_t, const struct element *constant, void *) { return *constant; }

static void store_reversed(struct element *base, size_t offset, struct element value, const size_t *last_index,
                           void *) {
  base[*last_index - offset] = value;
}

static void test_kernels_call_function_pointers(void **) {
  enum { LENGTH = 64 };
  static struct element constant = {1, -2};
  static size_t last_index = LENGTH - 1;
  const treefft_problem problem = {
      .rank = 1, .shape = {LENGTH}, .in_place = true, .input.callback = true, .output.callback = true};
  const treefft_execution execution = {.load = {load_constant, &constant}, .store = {store_reversed, &last_index}};
  struct element result[LENGTH];
  treefft_plan *plan = nullptr;
  void *data = nullptr;
  ASSERT_SUCCESS(treefft_plan_create(&plan, &problem, nullptr));
  ASSERT_SUCCESS(treefft_allocate(&data, sizeof result));
  ASSERT_SUCCESS(treefft_execute(plan, data, data, &execution));
  ASSERT_SUCCESS(treefft_copy(result, data, sizeof result));
  for (size_t i = 0; i < LENGTH; i++) {
    assert_true(fabsf(result[i].real - (i == last_index ? LENGTH * constant.real : 0)) < 1e-4);
    assert_true(fabsf(result[i].imaginary - (i == last_index ? LENGTH * constant.imaginary : 0)) < 1e-4);
  }
  treefft_free(data);
  treefft_plan_destroy(plan);
}

static void test_execution_can_be_captured_and_timed(void **) {
  treefft_problem problem = two_pass_problem;
  problem.in_place = true;
  treefft_plan *plan = nullptr;
  treefft_timer *timer = nullptr;
  void *data = nullptr;
  ASSERT_SUCCESS(treefft_plan_create(&plan, &problem, &work_buffer_options));
  treefft_execution execution = {.work_bytes = treefft_plan_work_bytes(plan)};
  assert_true(execution.work_bytes > 0);
  ASSERT_SUCCESS(treefft_allocate(&data, SCALAR_COUNT * sizeof(float)));
  ASSERT_SUCCESS(treefft_allocate(&execution.work, execution.work_bytes));
  ASSERT_SUCCESS(treefft_stream_create(&execution.stream));
  ASSERT_SUCCESS(treefft_timer_create(&timer));
  ASSERT_SUCCESS(treefft_timer_start(timer, execution.stream));

  const int pool_allocation_count = mock_count_created_objects(MOCK_POOL_MEMORY);
  mock_begin_capture(execution.stream);
  ASSERT_SUCCESS(treefft_execute(plan, data, data, &execution));
  assert_int_equal(mock_count_created_objects(MOCK_POOL_MEMORY), pool_allocation_count);
  ASSERT_SUCCESS(treefft_execute(plan, data, data, &(treefft_execution){.stream = execution.stream}));
  assert_int_equal(mock_count_created_objects(MOCK_POOL_MEMORY), pool_allocation_count + 1);
  mock_end_capture();
  mock_launch_graph();
  mock_destroy_graph();

  /* The mock counts a millisecond for each launch: here two executions of rows, transpose, rows, transpose. */
  double seconds = 0;
  ASSERT_SUCCESS(treefft_timer_stop(timer, execution.stream, &seconds));
  assert_int_equal(lround(seconds * 1e3), 8);
  ASSERT_SUCCESS(treefft_synchronize(execution.stream));

  treefft_timer_destroy(timer);
  treefft_plan_destroy(plan);
  treefft_stream_destroy(execution.stream);
  treefft_free(execution.work);
  treefft_free(data);
}

static void test_planning_survives_each_runtime_failure(void **) {
  treefft_plan *plan = nullptr;
  int failure_count = 0;
  for (;; failure_count++) {
    mock_fail_after(failure_count);
    const treefft_status status = treefft_plan_create(&plan, &two_pass_problem, &work_buffer_options);
    if (status == TREEFFT_SUCCESS)
      break;
    assert_int_equal(status, TREEFFT_OUT_OF_MEMORY);
    assert_int_equal(mock_count_live_objects(), 0);
  }
  assert_true(failure_count >= 4);
  treefft_plan_destroy(plan);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      MOCK_TEST(test_generated_kernels_match_cpu),
      MOCK_TEST(test_spill_remedies_keep_results),
      MOCK_TEST(test_kernels_call_function_pointers),
      MOCK_TEST(test_execution_can_be_captured_and_timed),
      MOCK_TEST(test_planning_survives_each_runtime_failure),
  };
  /* Every kernel must be compiled, and the mock's binaries must not reach a cache that a real GPU would read. */
  if (treefft_cache_configure(&(treefft_cache_settings){.no_read = true, .no_write = true}))
    return EXIT_FAILURE;
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
