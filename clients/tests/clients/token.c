/* Tokens round-trip, and bad ones are refused with their cause. */
#include <string.h>

#include "clients/tests/clients/command.h"
#include "shared/support/error.h"
#include "shared/token/token.h"

#define NO_OFFSETS "_ioffset_0_0_ooffset_0_0"
#define HEAD "complex_forward_len_4_6_single_op_batch_2"

static void test_token_round_trips(void **) {
  static const char *const tokens[] = {
      "complex_forward_len_64_single_ip_batch_1_istride_1_CI_ostride_1_CI_idist_64_odist_64" NO_OFFSETS,
      "real_forward_len_4_6_double_ip_batch_2_istride_8_1_R_ostride_4_1_HI_idist_32_odist_16" NO_OFFSETS,
      "real_inverse_len_9_half_op_batch_3_istride_1_HP_ostride_1_R_idist_5_odist_9" NO_OFFSETS,
      "complex_inverse_len_2_3_double_op_batch_1_istride_3_1_CP_ostride_3_1_CI_idist_6_odist_6" NO_OFFSETS "_scale",
      "complex_forward_len_64_single_op_batch_8_istride_8_CI_ostride_1_CI_idist_1_odist_64" NO_OFFSETS "_CB",
      HEAD "_istride_-6_1_CP_ostride_6_1_CI_idist_24_odist_-24_ioffset_18_18_ooffset_24_0_scale_-3p-1",
      HEAD "_istride_0_1_CI_ostride_6_1_CI_idist_6_odist_24" NO_OFFSETS "_storeCB_axes_0",
      "real_forward_len_2_1_2_3_half_op_batch_1_istride_6_6_3_1_R_ostride_6_6_3_1_HI_idist_12_odist_12" NO_OFFSETS
      "_loadCB_scale_axes_0_2",
      "real_r2r_dct2_dst1_len_2_3_4_bfloat16_op_batch_1_istride_12_4_1_R_ostride_12_4_1_R_idist_24_odist_24" NO_OFFSETS
      "_loadSource_storeSource_norm_ortho_axes_0_2",
      "real_forward_len_4_8_single_op_batch_2_istride_6_1_R_ostride_3_1_R_idist_4_odist_12" NO_OFFSETS
      "_int16_window_centred_power_ishape_4_6_oshape_4_3_start_0_1",
      "real_convolve_len_5_double_op_batch_2_istride_1_R_ostride_1_R_idist_5_odist_6" NO_OFFSETS
      "_peritem_correlate_linear_start_1_fshape_3_fstride_-2_fdist_7_foffset_4",
      "complex_convolve_len_5_half_ip_batch_1_istride_1_CI_ostride_1_CI_idist_5_odist_5" NO_OFFSETS
      "_realspectrum_fstride_1_fdist_0_foffset_0",
      nullptr};
  for (const char *const *token = tokens; *token; token++) {
    treefft_problem problem;
    char text[TOKEN_BYTES];
    assert_int_equal(token_parse_unresolved(*token, &problem), TREEFFT_SUCCESS);
    token_format(&problem, text);
    assert_string_equal(text, *token);
  }
}

static void test_token_sets_problem_fields(void **) {
  treefft_problem problem;
  assert_int_equal(
      token_parse("real_inverse_len_3_4_10_double_op_batch_7_scale_odist_500_ostride_2_R_istride_3_HP", &problem), 0);
  assert_int_equal(problem.kind, TREEFFT_C2R);
  assert_int_equal(problem.precision, TREEFFT_DOUBLE);
  assert_int_equal(problem.batch, 7);
  assert_true(problem.input.planar && !problem.in_place && problem.scale == 0.1239);
  assert_memory_equal(problem.shape, ((size_t[]){3, 4, 10}), 3 * sizeof(size_t));
  assert_memory_equal(problem.input.strides, ((int64_t[]){72, 18, 3}), 3 * sizeof(int64_t));
  assert_memory_equal(problem.output.strides, ((int64_t[]){80, 20, 2}), 3 * sizeof(int64_t));
  assert_int_equal(problem.input.batch_stride, 216);
  assert_int_equal(problem.output.batch_stride, 500);
}

static void test_token_preserves_scale_exactly(void **) {
  static const double scales[] = {1, 2, -1, 1.0 / 3, 1e-300, 0x1p-1074, 1e300, 0};
  for (const double *scale = scales; *scale != 0; scale++) {
    treefft_problem problem = {.rank = 1, .shape = {8}, .scale = *scale};
    char text[TOKEN_BYTES];
    token_format(&problem, text);
    assert_int_equal(token_parse(text, &problem), TREEFFT_SUCCESS);
    assert_true(problem.scale == *scale);
  }
}

static void test_token_reports_invalid_input(void **) {
  static const char *const cases[][2] = {
      {"", "expected complex or real at the end"},
      {"complex_backward", "found 'backward'"},
      {"complex_forward_len_single", "'len' is not followed by a number"},
      {"complex_forward_len_0_single_ip_batch_1", "at least 1, not 0"},
      {"complex_forward_len_1_1_1_1_1_1_1_1_1_single_ip_batch_1", "at most 8 numbers"},
      {"complex_forward_len_99999999999999999999_single_ip_batch_1", "too large"},
      {"complex_forward_len_4294967296_4294967296_single_ip_batch_1", "too large"},
      {"complex_forward_len_4x_single_ip_batch_1", "found '4x'"},
      {"complex_forward_len_4_quad_ip_batch_1", "found 'quad'"},
      {"complex_forward_len_4_single_ip", "expected batch"},
      {HEAD "_istride_1_R", "cannot have type R"},
      {HEAD "_istride_1_2_3_CI", "3 strides for 2 lengths"},
      {HEAD "_istride_9000000000000000000_CI", "too large"},
      {HEAD "_istride_1_CP_ioffset_1_2", "offsets differ"},
      {HEAD "_axes_2", "axis 2"},
      {HEAD "_scale_0p1", "not zero"},
      {HEAD "_scale_1p9999", "finite"},
      {"complex_r2r_dct2_len_4_single_ip_batch_1", "r2r is real"},
      {"real_r2r_len_4_single_ip_batch_1", "dct1 to dst4, found 'len'"},
      {"real_r2r_dct2_dct3_len_4_single_ip_batch_1", "2 cosine or sine types for 1"},
      {HEAD "_ishape_3", "ishape has 1 numbers for 2 lengths"},
      {HEAD "_start_0_-1", "start cannot be negative"},
      {HEAD "_norm_unit", "found 'unit'"},
      {HEAD "_linear", "needs a convolution"},
      {HEAD "_autoallocation_on_autoallocation_yes", "found 'yes'"},
      {HEAD "_multigpu_2", "several devices"},
      {HEAD "_colour", "unknown word 'colour'"},
      {HEAD "_ifield_brick_lower_0_0_0_upper_2_4_6_stride_24_6_1_dev_0", "bricks"}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    treefft_problem problem;
    assert_int_not_equal(token_parse(cases[i][0], &problem), TREEFFT_SUCCESS);
    if (!strstr(error_get_message(), cases[i][1]))
      fail_msg("'%s' gave '%s'", cases[i][0], error_get_message());
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_token_round_trips), cmocka_unit_test(test_token_sets_problem_fields),
      cmocka_unit_test(test_token_preserves_scale_exactly), cmocka_unit_test(test_token_reports_invalid_input)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
