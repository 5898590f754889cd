/* The planning functions, work areas and streams, half precision, callbacks and the log. */
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "clients/tests/compat/hipfft/support.h"
#include "treefft/treefft.h"

/* Long enough to need work memory in place. */
enum { LONG_LENGTH = 1 << 18 };

static char log_path[64];
static hipfftComplex input_array[LONG_LENGTH], output_array[LONG_LENGTH];

static void assert_logged(const char *substring) {
  static char text[1 << 16];
  FILE *const file = fopen(log_path, "r");
  text[file ? fread(text, 1, sizeof text - 1, file) : 0] = '\0';
  assert_true(file && fclose(file) == 0);
  assert_int_equal(truncate(log_path, 0), 0);
  assert_contains(text, substring);
}

/* An impulse at index 1 transforms to exp(direction 2 pi i k / n), whose imaginary part at k = n / 4 is the direction.
 */
static void transform_impulse(hipfftHandle plan, hipfftComplex *output, int direction) {
  memset(input_array, 0, sizeof input_array);
  input_array[1].x = 1;
  assert_success(hipfftExecC2C(plan, input_array, output, direction));
  assert_true(fabsf(output[LONG_LENGTH / 4].y - (float)direction) < 1e-5F);
}

static hipfftHandle recreate_handle(hipfftHandle plan) {
  assert_success(hipfftDestroy(plan));
  return create_handle();
}

static void test_planning_functions_translate_their_arguments(void **) {
  hipfftHandle plan;
  assert_success(hipfftPlan1d(&plan, 12, HIPFFT_Z2D, 5));
  assert_logged("real_inverse_len_12_double_op_batch_5");
  plan = recreate_handle(plan);
  assert_success(hipfftMakePlan2d(plan, 3, 4, HIPFFT_D2Z, nullptr));
  assert_logged("real_forward_len_3_4_double");
  plan = recreate_handle(plan);
  assert_success(hipfftMakePlan3d(plan, 2, 3, 4, HIPFFT_C2R, nullptr));
  assert_logged("real_inverse_len_2_3_4_single");
  plan = recreate_handle(plan);
  assert_success(hipfftMakePlanMany(plan, 2, INTS(3, 4), INTS(3, 5), 2, 40, INTS(3, 6), 1, 20, HIPFFT_Z2Z, 2, nullptr));
  assert_logged("len_3_4_double_op_batch_2_istride_10_2_CI_ostride_6_1_CI_idist_40_odist_20");
  plan = recreate_handle(plan);
  assert_success(
      hipfftMakePlanMany64(plan, 1, LONGS(4), LONGS(4), 1, 1LL << 33, LONGS(3), 1, 3, HIPFFT_R2C, 2, nullptr));
  assert_logged("idist_8589934592_odist_3");
  assert_success(hipfftDestroy(plan));
}

static void test_work_size_is_exact_and_covers_every_variant(void **) {
  size_t planned_bytes = 0, estimated_bytes = 0, queried_bytes = 0;
  hipfftHandle plan = create_handle();
  assert_success(hipfftSetAutoAllocation(plan, 0));
  assert_success(hipfftMakePlan1d(plan, LONG_LENGTH, HIPFFT_C2C, 1, &planned_bytes));
  assert_success(hipfftEstimate1d(LONG_LENGTH, HIPFFT_C2C, 1, &estimated_bytes));
  assert_success(hipfftGetSize(plan, &queried_bytes));
  assert_true(planned_bytes > 0 && estimated_bytes == planned_bytes && queried_bytes == planned_bytes);
  transform_impulse(plan, input_array, HIPFFT_FORWARD);
  assert_logged("forward in_place stream (nil) work (nil)");

  void *work = nullptr, *stream = nullptr;
  assert_int_equal(treefft_allocate(&work, planned_bytes) || treefft_stream_create(&stream), 0);
  assert_success(hipfftSetWorkArea(plan, work));
  assert_success(hipfftSetStream(plan, stream));
  for (int variant = 0; variant < 4; variant++) {
    const treefft_problem problem = {.kind = variant & 2 ? TREEFFT_C2C_FORWARD : TREEFFT_C2C_INVERSE,
                                     .rank = 1,
                                     .shape = {LONG_LENGTH},
                                     .in_place = variant & 1};
    size_t variant_bytes = 0;
    assert_int_equal(treefft_work_bytes(&problem, nullptr, &variant_bytes), TREEFFT_SUCCESS);
    char expected[128];
    snprintf(expected, sizeof expected, "place stream %p work %p", stream, variant_bytes ? work : nullptr);
    transform_impulse(plan, variant & 1 ? input_array : output_array, variant & 2 ? HIPFFT_FORWARD : HIPFFT_BACKWARD);
    assert_logged(expected);
  }
  assert_success(hipfftSetWorkArea(plan, (char *)work + 8));
  transform_impulse(plan, input_array, HIPFFT_BACKWARD);
  assert_logged("work (nil)");
  assert_success(hipfftDestroy(plan));
  treefft_stream_destroy(stream);
  treefft_free(work);
}

static void test_null_work_area_is_handled_as_by_the_vendor(void **) {
  hipfftHandle plan;
  assert_success(hipfftPlan1d(&plan, LONG_LENGTH, HIPFFT_C2C, 1));
  transform_impulse(plan, input_array, HIPFFT_BACKWARD);
  assert_logged("inverse in_place stream (nil) work 0x");
  assert_int_equal(hipfftSetWorkArea(plan, nullptr), BY_FRONTEND(HIPFFT_INVALID_VALUE, HIPFFT_SUCCESS));
  transform_impulse(plan, input_array, HIPFFT_BACKWARD);
  assert_logged(BY_FRONTEND("work 0x", "work (nil)"));
  assert_success(hipfftDestroy(plan));
}

static void test_half_precision_transform(void **) {
  enum { ONE = 0x3c00, FOUR = 0x4400 };
  alignas(4) uint16_t data[6] = {ONE, ONE, ONE, ONE};
  hipfftHandle plan = create_handle();
  assert_success(hipfftXtMakePlanMany(plan, 1, LONGS(4), nullptr, 1, 1, HIP_R_16F, nullptr, 1, 1, HIP_C_16F, 1, nullptr,
                                      HIP_C_16F));
  assert_success(hipfftXtExec(plan, data, data, 0));
  assert_true(data[0] == FOUR && (data[2] & 0x7fff) == 0);
  assert_success(hipfftDestroy(plan));
}

static void assert_floats(const float *actual, const float *expected, int count) {
  for (int i = 0; i < count; i++)
    assert_true(actual[i] == expected[i]);
}

/* heFFTe's cosine transforms pass complex pointers at an odd float offset. */
static void test_complex_pointers_need_only_scalar_alignment(void **) {
  alignas(8) float signal[] = {0, 1, 2, 3, 4}, spectrum[9] = {0};
  hipfftComplex *const bins = (hipfftComplex *)&spectrum[1];
  hipfftHandle plans[3];
  assert_success(hipfftPlan1d(&plans[0], 4, HIPFFT_R2C, 1));
  assert_success(hipfftPlan1d(&plans[1], 4, HIPFFT_C2R, 1));
  assert_success(hipfftPlan1d(&plans[2], 2, HIPFFT_C2C, 1));
  assert_success(hipfftExecR2C(plans[0], &signal[1], bins));
  assert_floats(spectrum, (float[]){0, 10, 0, -2, 2, -2, 0, 0}, 8);
  assert_success(hipfftExecC2R(plans[1], bins, &signal[1]));
  assert_floats(signal, (float[]){0, 4, 8, 12, 16}, 5);
  assert_success(hipfftExecC2C(plans[2], bins, bins, HIPFFT_FORWARD));
  assert_floats(spectrum, (float[]){0, 8, 2, 12, -2, -2, 0, 0}, 8);
  for (int i = 0; i < 3; i++)
    assert_success(hipfftDestroy(plans[i]));
}

static float load_scaled(void *base, size_t offset, void *data, void *) {
  return ((const float *)base)[offset] * *(const float *)data;
}

static void store_negated(void *base, size_t offset, hipfftComplex value, void *, void *) {
  ((hipfftComplex *)base)[offset] = (hipfftComplex){-value.x, -value.y};
}

static float compute_dc_bin(hipfftHandle plan) {
  assert_success(hipfftExecR2C(plan, (float[]){1, 2, 3, 4}, output_array));
  return output_array[0].x;
}

static void test_callbacks_can_be_set_and_cleared(void **) {
  float factor = 3;
  hipfftHandle plan;
  assert_success(hipfftPlan1d(&plan, 4, HIPFFT_R2C, 1));
  assert_success(hipfftXtSetCallback(plan, (void *[]){(void *)load_scaled}, HIPFFT_CB_LD_REAL, (void *[]){&factor}));
  assert_true(compute_dc_bin(plan) == 30);
  assert_success(hipfftXtSetCallback(plan, (void *[]){(void *)store_negated}, HIPFFT_CB_ST_COMPLEX, nullptr));
  assert_true(compute_dc_bin(plan) == -30);
  assert_success(hipfftXtClearCallback(plan, HIPFFT_CB_LD_REAL));
  assert_true(compute_dc_bin(plan) == -10);
  assert_success(hipfftDestroy(plan));
}

int main(void) {
  snprintf(log_path, sizeof log_path, "drop-in-%ld.log", (long)getpid());
  setenv("TREEFFT_DROP_IN_LOG", log_path, 1);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_planning_functions_translate_their_arguments),
      cmocka_unit_test(test_work_size_is_exact_and_covers_every_variant),
      cmocka_unit_test(test_null_work_area_is_handled_as_by_the_vendor),
      cmocka_unit_test(test_half_precision_transform),
      cmocka_unit_test(test_complex_pointers_need_only_scalar_alignment),
      cmocka_unit_test(test_callbacks_can_be_set_and_cleared),
  };
  const int failed = cmocka_run_group_tests(tests, nullptr, nullptr);
  unlink(log_path);
  return failed;
}
