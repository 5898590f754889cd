/* On a machine with both vendors' GPUs, rocFFT must use AMD's. */
#include "clients/tests/compat/rocfft/support.h"
#include "clients/tests/compat/vendor_spy.h"

static float load_real(const float *base, size_t offset, void *, void *) { return base[offset]; }

static void test_vendor_is_preferred_and_restored(void **) {
  alignas(16) static float data[16], work[1024];
  start_vendor_spy(TREEFFT_VENDOR_AMD);
  rocfft_plan plan = nullptr;
  rocfft_execution_info info = nullptr;
  size_t work_bytes = 0;
  assert_prefers_vendor(try_create_plan(
      &plan,
      &(struct test_plan_arguments){.in_place = true, .type = rocfft_transform_type_real_forward, .lengths = {8}}));
  assert_prefers_vendor(rocfft_plan_get_work_buffer_size(plan, &work_bytes));
  assert_success(rocfft_execution_info_create(&info));
  assert_prefers_vendor(rocfft_execution_info_set_work_buffer(info, work, sizeof work));
  assert_success(rocfft_execution_info_set_load_callback(info, BUFFERS((void *)load_real), nullptr, 0));
  assert_prefers_vendor(rocfft_execute(plan, BUFFERS(data), nullptr, info));
  assert_success(rocfft_execution_info_destroy(info));
  assert_success(rocfft_plan_destroy(plan));
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_vendor_is_preferred_and_restored)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
