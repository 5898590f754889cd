/* Concurrent planning, and concurrent executions of one handle. */
#include <pthread.h>

#include "clients/tests/compat/hipfft/support.h"

enum { THREAD_COUNT = 4, ROUND_COUNT = 12, LENGTH = 16, LONG_LENGTH = 1 << 18 };

static hipfftHandle shared_plan;

static bool is_impulse_transformed(hipfftHandle plan, int last_index, int direction) {
  hipfftComplex data[2 * LENGTH] = {{1, 0}};
  return hipfftExecC2C(plan, data, data, direction) == HIPFFT_SUCCESS && data[last_index].x == 1;
}

/* Each thread has handles of its own, and all race to create the lazy variants of the shared one. */
static void *run_worker(void *result) {
  bool is_correct = true;
  for (int round = 0; round < ROUND_COUNT && is_correct; round++) {
    const int direction = round % 2 ? HIPFFT_FORWARD : HIPFFT_BACKWARD, length = LENGTH >> round % 3;
    hipfftHandle plan;
    is_correct = is_impulse_transformed(shared_plan, 2 * LENGTH - 2, direction) &&
                 !hipfftPlan1d(&plan, length, HIPFFT_C2C, 1) && is_impulse_transformed(plan, length - 1, direction) &&
                 !hipfftDestroy(plan);
  }
  *(bool *)result = is_correct;
  return nullptr;
}

static void test_threads_plan_and_execute_concurrently(void **) {
  assert_success(hipfftPlanMany(&shared_plan, 1, INTS(LENGTH), INTS(0), 1, 0, INTS(0), 2, 0, HIPFFT_C2C, 1));
  pthread_t threads[THREAD_COUNT];
  bool is_correct[THREAD_COUNT];
  for (int i = 0; i < THREAD_COUNT; i++)
    assert_int_equal(pthread_create(&threads[i], nullptr, run_worker, &is_correct[i]), 0);
  for (int i = 0; i < THREAD_COUNT; i++)
    assert_true(pthread_join(threads[i], nullptr) == 0 && is_correct[i]);
  assert_success(hipfftDestroy(shared_plan));
}

/* The spectrum of an impulse at index 0 is constant. Returns null if a result is wrong. */
static void *transform_long_impulses(void *context) {
  const float amplitude = *(float *)context;
  hipfftComplex *const data = malloc(LONG_LENGTH * sizeof *data);
  bool is_correct = data;
  for (int round = 0; round < ROUND_COUNT && is_correct; round++) {
    memset(data, 0, LONG_LENGTH * sizeof *data);
    data[0].x = amplitude;
    is_correct = hipfftExecC2C(shared_plan, data, data, HIPFFT_FORWARD) == HIPFFT_SUCCESS;
    for (int index = 0; index < LONG_LENGTH; index++)
      is_correct = is_correct && data[index].x == amplitude && data[index].y == 0;
  }
  free(data);
  return is_correct ? context : nullptr;
}

static void assert_concurrent_executions_correct(void) {
  float amplitudes[] = {1, 2};
  pthread_t thread;
  void *results[2];
  assert_int_equal(pthread_create(&thread, nullptr, transform_long_impulses, &amplitudes[1]), 0);
  results[0] = transform_long_impulses(&amplitudes[0]);
  assert_int_equal(pthread_join(thread, &results[1]), 0);
  assert_true(results[0] && results[1]);
}

static void test_threads_may_share_a_handle_with_a_work_area(void **) {
  size_t work_bytes = 0;
  shared_plan = create_handle();
  assert_success(hipfftMakePlan1d(shared_plan, LONG_LENGTH, HIPFFT_C2C, 1, &work_bytes));
  assert_int_not_equal(work_bytes, 0);
  assert_concurrent_executions_correct();
  void *const work_area = malloc(work_bytes);
  assert_success(hipfftSetWorkArea(shared_plan, work_area));
  assert_concurrent_executions_correct();
  assert_success(hipfftDestroy(shared_plan));
  free(work_area);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_threads_plan_and_execute_concurrently),
                                     cmocka_unit_test(test_threads_may_share_a_handle_with_a_work_area)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
