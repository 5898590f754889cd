/* Helpers for the tests of both frontends. The tests run on the CPU back end, where host memory is device memory. */
#pragma once

#include <hipfft/hipfftXt.h>
#include <stdlib.h>

#include "clients/tests/assertions.h"

#ifdef FRONTEND_CUFFT
#define BY_FRONTEND(hipfft, cufft) (cufft)
#else
#define BY_FRONTEND(hipfft, cufft) (hipfft)
#endif

#define assert_success(call) assert_int_equal(call, HIPFFT_SUCCESS)
#define assert_error(call, status, cause) assert_fails(call, status, treefft_hipfft_last_error(), cause)

#define INTS(...) ((int[]){__VA_ARGS__})
#define LONGS(...) ((long long[]){__VA_ARGS__})

static inline hipfftHandle create_handle(void) {
  hipfftHandle plan;
  assert_success(hipfftCreate(&plan));
  return plan;
}
