/* The baseline pipelines match the reference. The GPU kernels' thread functions run on the host, between FFTW's
 * transforms. */
#include <stdio.h>
#include <stdlib.h>

#include "clients/bench/baseline/host_plugin.h"
#include "clients/bench/baseline/pipeline.h"
#include "clients/common/cli/suite.h"
#include "clients/common/reference/reference.h"
#include "clients/common/status.h"
#include "clients/tests/clients/command.h"

enum { INPUT, OUTPUT, FILTER, WINDOW, ARRAYS };

static void assert_pipeline(const treefft_problem *problem, const char *name) {
  const struct problem_layouts layouts = get_problem_layouts(problem, 0, false);
  struct host_array operands[ARRAYS] = {
      {.layout = layouts.input}, {.layout = layouts.output}, {.layout = layouts.filter}, {.layout = layouts.window}};
  struct buffer buffers[ARRAYS] = {0};
  for (int i = 0; i < ARRAYS; i++) {
    assert_int_equal(buffer_reserve_host(&buffers[i], operands[i].layout.bytes), TREEFFT_SUCCESS);
    operands[i].data = buffers[i].data;
  }
  struct baseline_pipeline pipeline = {.plugin = &host_plugin};
  const struct operand_pointers data = {operands[INPUT].data, operands[OUTPUT].data, operands[FILTER].data,
                                        operands[WINDOW].data};
  if (baseline_pipeline_plan(&pipeline, problem, data) || !pipeline.count)
    fail_msg("%s: %s", name, pipeline.unsupported_reason ? pipeline.unsupported_reason : error_get_message());
  for (int i = 0; i < ARRAYS; i++)
    if (operands[i].layout.bytes)
      assert_null(host_plugin.fill(operands[i].data, &operands[i].layout, random_bits(1, (uint64_t)i), false,
                                   i == FILTER && problem->kind == TREEFFT_CONVOLVE_REAL));
  struct reference reference = {0};
  assert_int_equal(reference_evaluate(&reference, problem,
                                      &(struct reference_operands){operands[INPUT], operands[FILTER], operands[WINDOW]},
                                      1),
                   0);
  assert_int_equal(baseline_pipeline_run(&pipeline, nullptr), TREEFFT_SUCCESS);
  if (check_accuracy(reference_compare(&reference, &operands[OUTPUT], 1), get_error_tolerance(problem)))
    fail_msg("%s: %s", name, error_get_message());
  reference_free(&reference);
  baseline_pipeline_free(&pipeline);
  for (int i = 0; i < ARRAYS; i++)
    buffer_free(&buffers[i]);
}

static void test_pipeline_matches_reference(void **) {
  static const char *const cases[][2] = {
      {"complex_convolve_len_15", "spectrum_scale"},
      {"complex_convolve_len_3_5_7", "spectrum_peritem_correlate"},
      {"complex_convolve_len_6_10", "spectrum_ishape_3_7"},
      {"complex_convolve_len_6_8_10", "spectrum_ishape_3_4_5_oshape_5_7_9"},
      {"real_convolve_len_5_9", "spectrum"},
      {"real_convolve_len_16", "spectrum_ishape_1_oshape_3"},
      {"real_convolve_len_12_16", "spectrum_ishape_7_8_oshape_11_15"},
      {"real_convolve_len_4_6_18", "spectrum_ishape_3_5_11_oshape_3_6_13_start_2_1_11_correlate"},
      {"real_r2r_dct2_len_4", ""},
      {"real_r2r_dct3_len_4", ""},
      {"real_r2r_dct2_len_20", "scale"},
      {"real_r2r_dct3_len_20", "scale"},
      {"real_r2r_dct2_len_7_12", ""},
      {"real_r2r_dct3_len_6_12", ""},
      {"real_r2r_dct2_len_5_6_8", ""},
      {"real_r2r_dct3_len_5_6_8", ""},
      {"real_r2r_dct2_len_4_1_8", ""},
      {"real_r2r_dct3_len_4_3_8", ""},
      {"real_forward_len_16", "int16_window_power_idist_4"},
      {"real_forward_len_20", "int16_window_power_idist_5_ishape_12_scale"}};
  assert_null(host_plugin.use_device(0));
  for (size_t i = 0; i < 2 * sizeof cases / sizeof *cases; i++) {
    char token[TOKEN_BYTES];
    snprintf(token, sizeof token, "%s_%s_op_batch_3_%s", cases[i / 2][0], token_precisions[i % 2], cases[i / 2][1]);
    treefft_problem problem;
    assert_int_equal(token_parse(token, &problem), TREEFFT_SUCCESS);
    assert_pipeline(&problem, token);
  }
}

static void test_fast_divmod_is_exact(void **) {
  for (uint64_t trial = 0; trial < 100000; trial++) {
    const uint32_t value = 1 + (uint32_t)(random_bits(1, trial) % INT32_MAX >> trial % 31);
    const uint32_t multiple = (uint32_t)(INT32_MAX / value * value);
    const uint32_t numbers[] = {INT32_MAX, multiple, multiple - 1, (uint32_t)(random_bits(2, trial) >> 33)};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
      uint32_t quotient = numbers[i];
      assert_int_equal(fast_divmod(make_fast_divisor(value), &quotient), numbers[i] % value);
      assert_int_equal(quotient, numbers[i] / value);
    }
  }
}

static const char *plan_mock(void **plan, const treefft_problem *, void *, void *, bool, size_t *work_bytes) {
  *plan = nullptr;
  *work_bytes = 0;
  return nullptr;
}

static void test_pipeline_supports_every_feature_row(void **) {
  const struct vendor_plugin plugin = {.baseline = &(struct baseline_library){.plan = plan_mock}};
  struct baseline_pipeline pipeline = {.plugin = &plugin};
  struct suite suite;
  assert_int_equal(suite_read(FEATURES, &suite), TREEFFT_SUCCESS);
  for (struct suite_entry *entry = suite.entries; entry < suite.entries + suite.count; entry++) {
    treefft_problem *problem = &entry->problem;
    problem->batch = 1;
    assert_int_equal(layout_resolve(problem), TREEFFT_SUCCESS);
    assert_int_equal(
        baseline_pipeline_plan(&pipeline, problem, (struct operand_pointers){.input = problem, .output = entry}), 0);
    assert_true(pipeline.count >= (problem->input.source ? 1 : 3));
  }
  baseline_pipeline_free(&pipeline);
  free(suite.entries);
}

static void test_pipeline_declines_orthogonal_dct(void **) {
  const struct vendor_plugin plugin = {.baseline = &(struct baseline_library){.plan = plan_mock}};
  struct baseline_pipeline pipeline = {.plugin = &plugin};
  treefft_problem problem = {.kind = TREEFFT_R2R, .rank = 1, .shape = {8}};
  assert_int_equal(layout_resolve(&problem), TREEFFT_SUCCESS);
  problem.norm = TREEFFT_NORM_ORTHO;
  assert_int_equal(baseline_pipeline_plan(&pipeline, &problem, (struct operand_pointers){0}), TREEFFT_SUCCESS);
  assert_int_equal(pipeline.count, 0);
  assert_non_null(pipeline.unsupported_reason);
  baseline_pipeline_free(&pipeline);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_pipeline_matches_reference), cmocka_unit_test(test_pipeline_declines_orthogonal_dct),
      cmocka_unit_test(test_fast_divmod_is_exact), cmocka_unit_test(test_pipeline_supports_every_feature_row)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
