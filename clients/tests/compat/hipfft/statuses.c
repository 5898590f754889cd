/* Each frontend's statuses and messages for invalid and unsupported calls. */
#include <limits.h>
#include <math.h>
#include <unistd.h>

#include "clients/tests/compat/hipfft/support.h"

static hipfftResult try_plan_many(int rank, int *n, int *inembed, int *onembed, int stride, int distance) {
  hipfftHandle plan;
  const hipfftResult status =
      hipfftPlanMany(&plan, rank, n, inembed, stride, distance, onembed, stride, distance, HIPFFT_C2C, 2);
  if (status == HIPFFT_SUCCESS)
    assert_success(hipfftDestroy(plan));
  else
    assert_true(plan == BY_FRONTEND(nullptr, -1));
  return status;
}

static void test_planning_rejects_invalid_arguments(void **) {
  hipfftHandle plan;
  assert_error(hipfftCreate(nullptr), HIPFFT_INVALID_VALUE, "NULL");
  assert_error(hipfftPlan1d(nullptr, 8, HIPFFT_C2C, 1), HIPFFT_INVALID_VALUE, "NULL");
  assert_error(hipfftEstimate1d(8, HIPFFT_C2C, 1, nullptr), HIPFFT_INVALID_VALUE, "NULL");
  assert_error(hipfftPlan1d(&plan, 0, HIPFFT_C2C, 1), HIPFFT_INVALID_SIZE, "n[0] is 0");
  assert_error(hipfftPlan2d(&plan, 4, -4, HIPFFT_C2C), BY_FRONTEND(HIPFFT_INVALID_VALUE, HIPFFT_INVALID_SIZE),
               "n[1] is -4");
  assert_error(hipfftPlan1d(&plan, 8, HIPFFT_C2C, 0), HIPFFT_INVALID_SIZE, "batch");
  assert_error(hipfftPlan1d(&plan, 8, 7, 1), BY_FRONTEND(HIPFFT_NOT_IMPLEMENTED, HIPFFT_INVALID_TYPE), "type");
  const hipfftResult invalid_layout = BY_FRONTEND(HIPFFT_PARSE_ERROR, HIPFFT_INVALID_SIZE);
  assert_error(hipfftPlan3d(&plan, INT_MAX, INT_MAX, INT_MAX, HIPFFT_C2C), invalid_layout, "too large");
  assert_error(try_plan_many(1, INTS(8), INTS(8), INTS(8), 1, 4), invalid_layout, "overlaps");
  assert_error(try_plan_many(0, INTS(8), nullptr, nullptr, 1, 8), HIPFFT_INVALID_VALUE, "rank");
  assert_error(try_plan_many(9, INTS(8), nullptr, nullptr, 1, 8), HIPFFT_INVALID_VALUE, "rank");
  assert_error(try_plan_many(1, nullptr, nullptr, nullptr, 1, 8), HIPFFT_INVALID_VALUE, "NULL");
  assert_error(try_plan_many(1, INTS(8), INTS(8), INTS(8), 0, 8), HIPFFT_INVALID_VALUE, "istride is 0");
  assert_error(try_plan_many(1, INTS(8), INTS(8), INTS(8), 1, -8), HIPFFT_INVALID_VALUE, "idist is -8");
  assert_error(try_plan_many(2, INTS(2, 4), INTS(2, -4), INTS(2, 4), 1, 8), HIPFFT_INVALID_SIZE, "inembed[1] is -4");
  assert_int_equal(try_plan_many(1, INTS(8), INTS(8), nullptr, -1, -1),
                   BY_FRONTEND(HIPFFT_INVALID_VALUE, HIPFFT_SUCCESS));
  assert_success(try_plan_many(1, INTS(8), nullptr, nullptr, -1, -1));
}

static hipfftResult get_size_for_types(hipDataType input, hipDataType output, hipDataType execution) {
  hipfftHandle plan = create_handle();
  size_t bytes = 0;
  const hipfftResult status =
      hipfftXtGetSizeMany(plan, 1, LONGS(8), nullptr, 1, 1, input, nullptr, 1, 1, output, 1, &bytes, execution);
  assert_success(hipfftDestroy(plan));
  return status;
}

static void test_planning_rejects_mismatched_data_types(void **) {
  const hipfftResult mixed = BY_FRONTEND(HIPFFT_INVALID_VALUE, HIPFFT_INVALID_TYPE);
  assert_success(get_size_for_types(HIP_C_16F, HIP_R_16F, HIP_C_16F));
  assert_error(get_size_for_types(HIP_C_32F, HIP_C_64F, HIP_C_32F), mixed, "one precision");
  assert_error(get_size_for_types(HIP_R_32F, HIP_R_32F, HIP_C_32F), mixed, "real");
  assert_error(get_size_for_types(HIP_R_32F, HIP_C_32F, HIP_R_32F), mixed, "real");
  assert_error(get_size_for_types(3, HIP_C_32F, HIP_C_32F), BY_FRONTEND(HIPFFT_NOT_IMPLEMENTED, HIPFFT_INVALID_TYPE),
               "type");
}

static void test_execution_rejects_invalid_arguments(void **) {
  const hipfftResult type_mismatch = BY_FRONTEND(HIPFFT_INVALID_PLAN, HIPFFT_INVALID_VALUE);
  hipfftDoubleComplex memory[16] = {0};
  void *const data = memory;
  hipfftHandle plan = create_handle();
  assert_error(hipfftExecC2C(plan, data, data, -1), HIPFFT_INVALID_PLAN, "has no plan");
  assert_success(hipfftMakePlan1d(plan, 8, HIPFFT_C2C, 1, nullptr));
  assert_error(hipfftExecC2C(plan, data, nullptr, -1), HIPFFT_INVALID_VALUE, "NULL");
  assert_error(hipfftExecC2C(plan, data, data, 0), HIPFFT_INVALID_VALUE, "direction");
  assert_error(hipfftExecZ2Z(plan, data, data, -1), type_mismatch, "type");
  assert_error(hipfftExecR2C(plan, data, data), type_mismatch, "type");
  assert_error(hipfftXtExec(plan, (char *)data + 2, &memory[8], -1), HIPFFT_INVALID_VALUE, "aligned");
  /* A failure leaves the plan unchanged. */
  assert_error(hipfftMakePlan1d(plan, -1, HIPFFT_Z2Z, 1, nullptr),
               BY_FRONTEND(HIPFFT_INVALID_PLAN, HIPFFT_INVALID_SIZE), BY_FRONTEND("already has a plan", "length"));
  assert_success(hipfftExecC2C(plan, data, data, -1));
  assert_error(hipfftXtClearCallback(plan, HIPFFT_CB_LD_REAL), HIPFFT_INVALID_VALUE, "does not match");
  assert_error(hipfftXtSetCallbackSharedSize(plan, HIPFFT_CB_LD_COMPLEX, 4), HIPFFT_INVALID_VALUE, "shared");
  assert_error(hipfftXtSetJITCallback(plan, "load", data, 4, HIPFFT_CB_LD_COMPLEX, nullptr), HIPFFT_INVALID_PLAN,
               "before MakePlan");
  assert_success(hipfftDestroy(plan));
  assert_error(hipfftSetStream(0, nullptr), HIPFFT_INVALID_PLAN, "not a valid handle");
  assert_int_equal(hipfftDestroy(0), BY_FRONTEND(HIPFFT_SUCCESS, HIPFFT_INVALID_PLAN));
}

static void test_call_order_is_checked_as_by_the_vendor(void **) {
  alignas(16) char work[16];
  hipfftHandle plan = create_handle();
  assert_int_equal(hipfftSetWorkArea(plan, work), BY_FRONTEND(HIPFFT_INVALID_PLAN, HIPFFT_SUCCESS));
  assert_success(hipfftMakePlan1d(plan, 8, HIPFFT_C2C, 1, nullptr));
  assert_success(hipfftSetWorkArea(plan, nullptr)); /* the work size is zero */
  assert_int_equal(hipfftMakePlan1d(plan, 4, HIPFFT_C2C, 1, nullptr), BY_FRONTEND(HIPFFT_INVALID_PLAN, HIPFFT_SUCCESS));
  assert_success(hipfftDestroy(plan));
}

static void test_destroy_accepts_the_null_handle(void **) { assert_success(hipfftDestroy(BY_FRONTEND(nullptr, -1))); }

static void test_version_matches_the_vendor(void **) {
  int value = 0;
  assert_success(hipfftGetVersion(&value));
  assert_int_equal(value, BY_FRONTEND(10041, 12500));
  assert_success(hipfftGetProperty(HIPFFT_MAJOR_VERSION, &value));
  assert_int_equal(value, BY_FRONTEND(1, 12));
  assert_error(hipfftGetProperty(3, &value), BY_FRONTEND(HIPFFT_INVALID_VALUE, HIPFFT_INVALID_TYPE), "property");
}

static void test_cpu_backend_requires_opt_in(void **) {
  hipfftHandle plan;
  unsetenv("TREEFFT_BACKEND");
  const hipfftResult status = hipfftPlan1d(&plan, 8, HIPFFT_C2C, 1);
  setenv("TREEFFT_BACKEND", "cpu", 1);
  if (status != HIPFFT_SUCCESS) {
    assert_error(status, HIPFFT_SETUP_FAILED, "TREEFFT_BACKEND=cpu");
    return;
  }
  assert_success(hipfftDestroy(plan));
  assert_true(access("/dev/kfd", F_OK) == 0 || access("/dev/nvidiactl", F_OK) == 0 || access("/dev/dxg", F_OK) == 0);
}

#ifdef FRONTEND_CUFFT
hipfftResult cufftSetPlanPropertyInt64(int plan, int property, long long value);
hipfftResult cufftGetPlanPropertyInt64(int plan, int property, long long *value);

static void test_cufft_handles_and_plan_properties(void **) {
  const int destroyed = create_handle();
  assert_success(hipfftDestroy(destroyed));
  const int plan = create_handle();
  assert_error(hipfftDestroy(destroyed), HIPFFT_INVALID_PLAN, "not a valid handle");
  assert_error(hipfftSetStream(-1, nullptr), HIPFFT_INVALID_PLAN, "not a valid handle");
  assert_error(hipfftSetStream(INT_MAX, nullptr), HIPFFT_INVALID_PLAN, "not a valid handle");
  long long value = 0;
  assert_success(cufftSetPlanPropertyInt64(plan, 4, 5));
  assert_success(cufftGetPlanPropertyInt64(plan, 4, &value));
  assert_int_equal(value, 5);
  assert_error(cufftSetPlanPropertyInt64(plan, 5, 1), HIPFFT_NOT_SUPPORTED, "property");
  assert_success(hipfftDestroy(plan));
}
#else
static void test_hipfft_scale_factor(void **) {
  hipfftComplex data[4] = {{8, 0}};
  hipfftHandle plan = create_handle();
  assert_error(hipfftExtPlanScaleFactor(plan, INFINITY), HIPFFT_INVALID_VALUE, "finite");
  assert_success(hipfftExtPlanScaleFactor(plan, 0.25));
  assert_success(hipfftMakePlan1d(plan, 4, HIPFFT_C2C, 1, nullptr));
  assert_success(hipfftExecC2C(plan, data, data, HIPFFT_BACKWARD));
  assert_true(data[3].x == 2);
  assert_success(hipfftDestroy(plan));
}
#endif

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_planning_rejects_invalid_arguments),
      cmocka_unit_test(test_planning_rejects_mismatched_data_types),
      cmocka_unit_test(test_execution_rejects_invalid_arguments),
      cmocka_unit_test(test_call_order_is_checked_as_by_the_vendor),
      cmocka_unit_test(test_destroy_accepts_the_null_handle),
      cmocka_unit_test(test_version_matches_the_vendor),
      cmocka_unit_test(test_cpu_backend_requires_opt_in),
#ifdef FRONTEND_CUFFT
      cmocka_unit_test(test_cufft_handles_and_plan_properties),
#else
      cmocka_unit_test(test_hipfft_scale_factor),
#endif
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
