/* The cache through rocFFT's functions and variables. Its RTC log shows what is compiled. */
#include <unistd.h>

#include "clients/tests/store/support.h"
#include "rocfft/rocfft.h"

/* Plans between its own rocfft_setup and rocfft_cleanup. */
static bool needs_compilation(size_t length) {
  rocfft_plan plan = nullptr;
  setenv("ROCFFT_LAYER", "32", 1);
  setenv("ROCFFT_LOG_RTC_PATH", "rtc.log", 1);
  assert_int_equal(rocfft_setup(), rocfft_status_success);
  assert_int_equal(rocfft_plan_create(&plan, rocfft_placement_inplace, rocfft_transform_type_complex_forward,
                                      rocfft_precision_single, 1, &length, 1, nullptr),
                   rocfft_status_success);
  assert_int_equal(rocfft_plan_destroy(plan) || rocfft_cleanup(), 0);
  const struct file_contents log = file_read("rtc.log");
  free(log.data);
  return log.bytes > 0;
}

static void test_rocfft_cache_follows_environment(void **) {
  assert_true(needs_compilation(12));
  assert_int_equal(access(CACHE, F_OK), 0);

  setenv("ROCFFT_RTC_CACHE_PATH", "rocfft.db", 1);
  assert_true(needs_compilation(60));
  assert_false(needs_compilation(60));
  setenv("ROCFFT_RTC_CACHE_READ_DISABLE", "1", 1);
  assert_true(needs_compilation(60));
  assert_true(needs_compilation(60));
  setenv("ROCFFT_RTC_CACHE_READ_DISABLE", "", 1);
  setenv("ROCFFT_RTC_CACHE_WRITE_DISABLE", "1", 1);
  assert_false(needs_compilation(60));
  assert_true(needs_compilation(30));
  assert_true(needs_compilation(30));
  unsetenv("ROCFFT_RTC_CACHE_WRITE_DISABLE");
  setenv("ROCFFT_RTC_CACHE_PATH", ":memory:", 1);
  setenv("ROCFFT_RTC_SYS_CACHE_PATH", "rocfft.db", 1);
  assert_false(needs_compilation(60));
  unsetenv("ROCFFT_RTC_SYS_CACHE_PATH");
}

static void test_rocfft_cache_serializes_kernels(void **) {
  void *buffer = nullptr;
  size_t bytes = 0;
  setenv("ROCFFT_RTC_CACHE_PATH", "sender.db", 1);
  assert_true(needs_compilation(60));
  assert_int_equal(rocfft_cache_serialize(&buffer, &bytes), rocfft_status_success);

  setenv("ROCFFT_RTC_CACHE_PATH", ":memory:", 1);
  assert_int_equal(rocfft_setup(), rocfft_status_success);
  assert_fails(rocfft_cache_deserialize(buffer, bytes - 1), rocfft_status_failure, treefft_rocfft_last_error(),
               "truncated");
  assert_int_equal(rocfft_cache_deserialize(buffer, bytes), rocfft_status_success);
  assert_int_equal(rocfft_cache_buffer_free(buffer) || rocfft_cleanup(), 0);
  assert_false(needs_compilation(60));
}

int main(void) {
  const struct CMUnitTest tests[] = {STORE_TEST(test_rocfft_cache_follows_environment),
                                     STORE_TEST(test_rocfft_cache_serializes_kernels)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
