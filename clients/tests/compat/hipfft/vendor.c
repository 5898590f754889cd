/* On a machine with both vendors' GPUs, hipFFT must use AMD's and cuFFT NVIDIA's, on worker threads too. */
#include "clients/tests/compat/hipfft/support.h"
#include "clients/tests/compat/vendor_spy.h"

static hipfftComplex load_element(void *base, size_t offset, void *, void *) { return ((hipfftComplex *)base)[offset]; }

static void test_vendor_is_preferred_and_restored(void **) {
  enum { LENGTH = 1 << 18 };
  static hipfftComplex data[LENGTH];
  start_vendor_spy(BY_FRONTEND(TREEFFT_VENDOR_AMD, TREEFFT_VENDOR_NVIDIA));
  hipfftHandle plan;
  size_t work_bytes = 0;
  assert_prefers_vendor(hipfftEstimate1d(LENGTH, HIPFFT_C2C, 1, &work_bytes));
  assert_prefers_vendor(hipfftPlan1d(&plan, LENGTH, HIPFFT_C2C, 1));
  assert_prefers_vendor(hipfftSetWorkArea(plan, data));
  assert_success(hipfftDestroy(plan));

  assert_prefers_vendor(hipfftPlan1d(&plan, LENGTH, HIPFFT_C2C, 1));
  assert_prefers_vendor(hipfftDestroy(plan));

  /* The input and output strides differ, so the in-place variant is planned at execution. */
  assert_prefers_vendor(hipfftPlanMany(&plan, 1, INTS(8), INTS(8), 1, 0, INTS(8), 2, 0, HIPFFT_C2C, 1));
  assert_prefers_vendor(hipfftXtSetCallback(plan, (void *[]){(void *)load_element}, HIPFFT_CB_LD_COMPLEX, nullptr));
  assert_prefers_vendor(hipfftExecC2C(plan, data, data, HIPFFT_FORWARD));
  assert_success(hipfftDestroy(plan));
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_vendor_is_preferred_and_restored)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
