/* XtSetJITCallback. Both frontends run on the mock of the HIP runtime, whose linker takes source text as code. */
#include <math.h>

#include "clients/tests/backend/hip/mock/mock.h"
#include "clients/tests/compat/hipfft/support.h"
#include "treefft/treefft.h"

enum { LENGTH = 8 };

static const char load_code[] = MOCK_SPIRV_HEADER
    "extern \"C\" float cufftJITCallbackLoadReal(float *base, unsigned long offset, float *gain, void *) {\n"
    "  return base[offset] * *gain;\n}\n";
static const char store_code[] = MOCK_SPIRV_HEADER
    "struct element { float x, y; };\n"
    "extern \"C\" void add_offset(element *base, unsigned long offset, element value, void *, void *) {\n"
    "  base[offset] = {value.x, value.y + offset};\n}\n";

static hipfftResult set_store_callback(hipfftHandle plan, const char *symbol, hipfftXtCallbackType type) {
  return hipfftXtSetJITCallback(plan, symbol, store_code, sizeof store_code, type, nullptr);
}

/* cuFFT copies the data pointer and has default symbols. hipFFT reads the data pointer at execution. */
static void test_callbacks_run_after_caller_frees_code(void **) {
  static float gains[] = {2, 3};
  void *data = &gains[0], *memory = nullptr;
  char *const code = strdup(load_code);
  hipfftHandle plan = create_handle();
  assert_success(hipfftXtSetJITCallback(plan, BY_FRONTEND("cufftJITCallbackLoadReal", nullptr), code, sizeof load_code,
                                        HIPFFT_CB_LD_REAL, &data));
  memset(code, 0, sizeof load_code);
  free(code);
  data = &gains[1];
  assert_success(set_store_callback(plan, "add_offset", HIPFFT_CB_ST_COMPLEX));
  assert_success(hipfftMakePlan1d(plan, LENGTH, HIPFFT_R2C, 1, nullptr));
  assert_error(hipfftXtClearCallback(plan, HIPFFT_CB_LD_REAL), HIPFFT_NOT_SUPPORTED, "cannot be replaced or cleared");

  float values[LENGTH + 2] = {5};
  assert_int_equal(treefft_allocate(&memory, sizeof values), TREEFFT_SUCCESS);
  assert_int_equal(treefft_copy(memory, values, sizeof values), TREEFFT_SUCCESS);
  assert_success(hipfftExecR2C(plan, memory, memory));
  assert_int_equal(treefft_copy(values, memory, sizeof values), TREEFFT_SUCCESS);
  for (size_t k = 0; k <= LENGTH / 2; k++)
    assert_true(hypotf(values[2 * k] - BY_FRONTEND(15.0F, 10.0F), values[2 * k + 1] - (float)k) < 1e-5);
  treefft_free(memory);
  assert_success(hipfftDestroy(plan));
  assert_string_equal(mock_take_violation(), "");
}

static void test_invalid_callbacks_are_refused(void **) {
  hipfftHandle plan = create_handle();
  assert_error(set_store_callback(plan, "a::b", HIPFFT_CB_ST_COMPLEX), HIPFFT_INVALID_VALUE, "identifier");
  assert_error(set_store_callback(plan, "add_offset", HIPFFT_CB_UNDEFINED), HIPFFT_INVALID_VALUE, "type is 8");
  assert_error(hipfftXtSetJITCallback(plan, "f", nullptr, 4, HIPFFT_CB_LD_REAL, nullptr), HIPFFT_INVALID_VALUE,
               "code is NULL");

  assert_success(set_store_callback(plan, "missing", HIPFFT_CB_ST_COMPLEX));
  assert_error(hipfftMakePlan1d(plan, LENGTH, HIPFFT_Z2Z, 1, nullptr), HIPFFT_INVALID_VALUE, "does not match");
  assert_error(hipfftMakePlan1d(plan, LENGTH, HIPFFT_R2C, 1, nullptr), BY_FRONTEND(HIPFFT_PARSE_ERROR, 0x13),
               "cannot link a kernel with missing");
  assert_success(hipfftXtSetGPUs(plan, 2, INTS(0, 1)));
  assert_error(hipfftMakePlan2d(plan, LENGTH, LENGTH, HIPFFT_C2C, nullptr), HIPFFT_NOT_SUPPORTED, "callback");

  /* Only hipFFT can clear a callback. */
  assert_int_equal(hipfftXtSetJITCallback(plan, nullptr, nullptr, 0, HIPFFT_CB_ST_COMPLEX, nullptr),
                   BY_FRONTEND(HIPFFT_SUCCESS, HIPFFT_INVALID_VALUE));
  assert_int_equal(hipfftGetSize1d(plan, LENGTH, HIPFFT_Z2Z, 1, (size_t[2]){}),
                   BY_FRONTEND(HIPFFT_SUCCESS, HIPFFT_INVALID_VALUE));
  assert_success(hipfftDestroy(plan));
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_callbacks_run_after_caller_frees_code),
                                     cmocka_unit_test(test_invalid_callbacks_are_refused)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
