/* Fixtures for the tests that run on a mock GPU runtime. */
#include "clients/tests/backend/hip/support.h"

#include <stdlib.h>

int set_up_mock(void **) {
  mock_fail_after(-1);
  mock_set_pool_support(MOCK_POOLS_WORK);
#if MOCK_CUDA
  return setenv("TREEFFT_BACKEND", "cuda", 1) | setenv("TREEFFT_CUDA_LIBRARY", CUDA_MOCK, 1) |
         setenv("TREEFFT_NVRTC_LIBRARY", CUDA_MOCK, 1);
#else
  return unsetenv("TREEFFT_BACKEND") | unsetenv("TREEFFT_HIP_LIBRARY") | unsetenv("TREEFFT_HIPRTC_LIBRARY");
#endif
}

int verify_mock(void **) {
  assert_string_equal(mock_take_violation(), "");
  assert_int_equal(mock_take_last_error(), 0);
  assert_int_equal(mock_count_live_objects(), 0);
  return 0;
}
