/* With each host allocation failing in turn, a frontend returns an error and leaks nothing. Execution never plans. */
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>

#include "clients/tests/compat/hipfft/support.h"
#include "clients/tests/fault_injection/allocator.h"
#include "treefft/treefft.h"

static atomic_long plan_count;
static atomic_bool thread_creation_fails;

WRAP(int, pthread_create, (pthread_t * thread, const pthread_attr_t *attributes, void *(*run)(void *), void *context)) {
  return thread_creation_fails ? EAGAIN : real_pthread_create(thread, attributes, run, context);
}

WRAP(treefft_status, treefft_plan_create,
     (treefft_plan * *plan, const treefft_problem *problem, const treefft_options *options)) {
  plan_count++;
  return real_treefft_plan_create(plan, problem, options);
}

static hipfftResult plan_and_execute(int output_stride) {
  hipfftComplex data[16] = {{1, 0}};
  hipfftHandle plan;
  hipfftResult status = hipfftPlanMany(&plan, 1, INTS(8), INTS(8), 1, 0, INTS(8), output_stride, 0, HIPFFT_C2C, 1);
  if (status != HIPFFT_SUCCESS) {
    assert_error(status, HIPFFT_ALLOC_FAILED, "memory");
    return status;
  }
  status = hipfftExecC2C(plan, data, data, HIPFFT_BACKWARD);
  if (status == HIPFFT_SUCCESS)
    assert_true(data[6].x == 1);
  else
    assert_error(status, HIPFFT_EXEC_FAILED, "memory");
  assert_success(hipfftDestroy(plan));
  return status;
}

static void fail_each_allocation(int output_stride) {
  /* The first run makes the allocations that last until the process exits. */
  assert_success(plan_and_execute(output_stride));
  for (long failing_index = 0;; failing_index++) {
    const long before = allocator_get_live_block_count();
    allocator_fail_after(failing_index);
    const hipfftResult status = plan_and_execute(output_stride);
    const bool injected = allocator_cancel_failure();
    assert_int_equal(allocator_get_live_block_count(), before);
    assert_true(status == HIPFFT_SUCCESS ? failing_index > 0 : injected);
    if (!injected)
      return;
  }
}

static void test_allocation_failures_leak_nothing(void **) {
  fail_each_allocation(1);
  /* Planning also works without threads, and the order of its allocations is then deterministic. */
  thread_creation_fails = true;
  fail_each_allocation(1);
  fail_each_allocation(2);
  thread_creation_fails = false;
}

static void test_execution_creates_no_plan(void **) {
  static hipfftComplex first[256], second[256];
  hipfftHandle plans[4];
  assert_success(hipfftPlan2d(&plans[0], 6, 8, HIPFFT_C2C));
  assert_success(hipfftPlan3d(&plans[1], 2, 6, 8, HIPFFT_R2C));
  assert_success(hipfftPlanMany(&plans[2], 2, INTS(3, 6), INTS(3, 4), 1, 12, INTS(3, 8), 1, 24, HIPFFT_C2R, 2));
  assert_success(hipfftPlanMany(&plans[3], 1, INTS(6), INTS(6), 1, 1, INTS(4), 1, 1, HIPFFT_R2C, 1));
  plan_count = 0;
  for (int i = 0; i < 4; i++) {
    for (int variant = 0; variant < 4; variant++)
      assert_success(hipfftXtExec(plans[i], first, variant & 1 ? first : second, variant & 2 ? 1 : -1));
    assert_success(hipfftDestroy(plans[i]));
  }
  assert_int_equal(plan_count, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_allocation_failures_leak_nothing),
                                     cmocka_unit_test(test_execution_creates_no_plan)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
