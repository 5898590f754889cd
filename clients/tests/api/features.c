/* Convolutions, cosine transforms, built-in steps and source callbacks: invalid problems get a message that names the
 * cause, and valid ones give the results that the header defines. */
#include <math.h>

#include "clients/tests/assertions.h"
#include "treefft/treefft.h"

#define LINE .rank = 1, .shape = {8}
#define ROWS .rank = 2, .shape = {4, 8}, .axes = 2
#define CONVOLVE .kind = TREEFFT_CONVOLVE
#define LOAD(text) LINE, .input.source = text

static const struct {
  const char *cause;
  treefft_problem problem;
} invalid_problems[] = {
    {"norm is 4", {LINE, .norm = 4}},
    {"sample is 5", {LINE, .sample = 5}},
    {"filter_form is 3", {LINE, CONVOLVE, .filter_form = 3}},
    {"types[0] is 8", {LINE, .kind = TREEFFT_R2R, .types = {8}}},
    {"not TREEFFT_R2R", {LINE, .types = {TREEFFT_DST2}}},
    {"DCT-I", {.kind = TREEFFT_R2R, .rank = 1, .shape = {1}, .types = {TREEFFT_DCT1}}},
    {"underflows", {LINE, .scale = 0x1p-1074, .norm = TREEFFT_NORM_FORWARD}},
    {"underflows", {LINE, .kind = TREEFFT_R2R, .scale = 0x1p-1074, .norm = TREEFFT_NORM_ORTHO}},
    {"input.shape[0] is 9", {LINE, .input.shape = {9}}},
    {"at most 5", {LINE, .kind = TREEFFT_R2C, .output.shape = {6}}},
    {"not transformed", {ROWS, .input.shape = {3}}},
    {"not transformed", {ROWS, .start = {1}}},
    {"extent, 5", {LINE, .kind = TREEFFT_R2C, .start = {5}}},
    {"centred is set", {LINE, .kind = TREEFFT_C2R, .centred = true}},
    {"centred is set", {LINE, CONVOLVE, .centred = true}},
    {"input.range is 3", {LINE, .input.range = 3}},
    {"input.range is 1", {LINE, .kind = TREEFFT_R2C, .input.range = TREEFFT_LOW_MODES}},
    {"centred and start", {LINE, .centred = true, .output.range = TREEFFT_LOW_MODES}},
    {"filter.expression", {LINE, CONVOLVE, .filter.expression = "value = 1"}},
    {"input.expression is set", {LOAD("base[offset]"), .input.expression = "value = 1"}},
    {"output.expression", {LINE, .output.expression = "value = unknown"}},
    {"must leave `value` real", {LINE, .kind = TREEFFT_R2C, .input.expression = "value *= i"}},
    {"power is set", {LINE, .kind = TREEFFT_R2R, .power = true}},
    {"power makes the output real", {LINE, .power = true, .output.planar = true}},
    {"input of kind 6 is real", {LINE, .kind = TREEFFT_CONVOLVE_REAL, .input.planar = true}},
    {"integer samples", {LINE, .sample = TREEFFT_SAMPLE_INT8, .input.callback = true}},
    {"integer samples", {LOAD("base[offset]"), .sample = TREEFFT_SAMPLE_INT8}},
    {"linear needs", {LINE, .linear = true}},
    {"correlate needs", {LINE, .correlate = true}},
    {"filter.shape needs", {LINE, .filter.shape = {3}}},
    {"norm is 2", {LINE, CONVOLVE, .norm = TREEFFT_NORM_ORTHO}},
    {"filter.planar", {LINE, CONVOLVE, .filter.planar = true}},
    {"filter.source", {LINE, CONVOLVE, .filter.source = "0"}},
    {"filter.reserved", {LINE, CONVOLVE, .filter.reserved = {1}}},
    {"filter.shape[0] is 9", {LINE, CONVOLVE, .filter.shape = {9}}},
    {"filter.strides[0]", {LINE, CONVOLVE, .filter.strides = {INT64_MIN}}},
    {"must be 0 or 8", {LINE, CONVOLVE, .filter_form = TREEFFT_FILTER_SPECTRUM, .filter.shape = {5}}},
    {"needs TREEFFT_FILTER_DATA", {LINE, CONVOLVE, .linear = true, .filter_form = TREEFFT_FILTER_SPECTRUM}},
    {"too large", {LINE, CONVOLVE, .linear = true, .filter.shape = {SIZE_MAX}}},
    {"too large", {.rank = 2, .shape = {2, 2}, CONVOLVE, .linear = true, .filter.shape = {1 << 30, 1 << 30}}},
    {"extent, 15", {LINE, CONVOLVE, .linear = true, .start = {15}}},
    {"at most 13", {LINE, CONVOLVE, .linear = true, .start = {2}, .output.shape = {14}}},
    {"planar", {LOAD("base[offset]"), .output.planar = true}},
    {"input.source is empty", {LOAD(" /* nothing */\n")}},
    {"output.source is empty", {LINE, .output.source = ""}},
    {"closing brace on line 2", {LOAD("/* { */ return base[offset];\n} void other() {")}},
    {"closing brace", {LOAD("// {\r} void other() {")}},
    {"unclosed brace", {LOAD("if (offset) { // }")}},
    {"unclosed comment", {LOAD("base[offset] /*/")}},
    {"`#` on line 1", {LOAD("#include <math.h>")}},
    {"`'`", {LOAD("return '{'; }")}},
    {"`%>`", {LOAD("%> void other() <%")}},
    {"backslash", {LOAD("// \\\n{ }")}},
};

alignas(16) static double memory[4][64];

static void test_planning_refuses_invalid_features(void **) {
  for (size_t index = 0; index < sizeof invalid_problems / sizeof *invalid_problems; index++) {
    const treefft_problem *const problem = &invalid_problems[index].problem;
    treefft_plan *plan = nullptr;
    size_t bytes = 0;
    assert_invalid(treefft_plan_create(&plan, problem, nullptr), invalid_problems[index].cause);
    assert_invalid(treefft_work_bytes(problem, nullptr, &bytes), invalid_problems[index].cause);
    assert_invalid(treefft_precompile(problem, nullptr, &(treefft_target){.name = "sm_90"}),
                   invalid_problems[index].cause);
  }
}

static void test_source_has_length_limit_and_needs_gpu(void **) {
  static char text[TREEFFT_MAX_SOURCE_BYTES + 1];
  memset(text, '1', TREEFFT_MAX_SOURCE_BYTES);
  treefft_plan *plan = nullptr;
  assert_invalid(treefft_plan_create(&plan, &(treefft_problem){LOAD(text)}, nullptr), "too long");
  assert_refused(treefft_plan_create(&plan, &(treefft_problem){LOAD(text + 1)}, nullptr), TREEFFT_UNSUPPORTED,
                 "cpu back end");
}

static treefft_status execute_with(const treefft_plan *plan, const void *filter, const void *window) {
  return treefft_execute(plan, memory[0], memory[1], &(treefft_execution){.filter = filter, .window = window});
}

static void test_execute_refuses_mismatched_filter_or_window(void **) {
  treefft_plan *plain = nullptr, *convolution = nullptr;
  const treefft_problem problem = {LINE, CONVOLVE, .precision = TREEFFT_DOUBLE, .window = true};
  assert_int_equal(treefft_plan_create(&plain, &(treefft_problem){LINE}, nullptr), TREEFFT_SUCCESS);
  assert_int_equal(treefft_plan_create(&convolution, &problem, nullptr), TREEFFT_SUCCESS);
  assert_invalid(execute_with(plain, memory[2], nullptr), "not a convolution");
  assert_invalid(treefft_execute(plain, memory[0], memory[1], &(treefft_execution){.reuses_filter = true}),
                 "reuses_filter is set, but the problem is not a convolution");
  assert_invalid(execute_with(plain, nullptr, memory[3]), "has no window");
  assert_invalid(execute_with(convolution, nullptr, memory[3]), "filter is null");
  assert_invalid(execute_with(convolution, memory[2], nullptr), "window is null");
  assert_invalid(execute_with(convolution, (char *)memory[2] + 4, memory[3]), "not aligned to 8");
  assert_invalid(execute_with(convolution, memory[2], (char *)memory[3] + 4), "not aligned to 8");
  assert_invalid(execute_with(convolution, memory[1], memory[3]), "overlaps execution.filter");
  assert_invalid(execute_with(convolution, memory[2], memory[1]), "overlaps execution.window");
  assert_int_equal(execute_with(convolution, memory[0], memory[3] + 1), TREEFFT_SUCCESS);
  treefft_plan_destroy(plain);
  treefft_plan_destroy(convolution);
}

static void test_work_bytes_match_plan(void **) {
  const treefft_problem problem = {
      .kind = TREEFFT_CONVOLVE_REAL, .rank = 2, .shape = {300, 200}, .linear = true, .filter.shape = {9, 9}};
  treefft_plan *plan = nullptr;
  size_t bytes = 0;
  assert_int_equal(treefft_work_bytes(&problem, nullptr, &bytes), TREEFFT_SUCCESS);
  assert_int_equal(treefft_plan_create(&plan, &problem, nullptr), TREEFFT_SUCCESS);
  assert_true(bytes > 0 && bytes == treefft_plan_work_bytes(plan));
  assert_int_equal(treefft_next_fast_length(308), 320);
  treefft_plan_destroy(plan);
}

/* The sums are written out here, as the other tests' references start from a resolved problem. */
static void test_linear_convolution_matches_direct_sum(void **) {
  enum { LENGTH = 11, TAPS = 4, RESULT = LENGTH + TAPS - 1 };
  for (int i = 0; i < LENGTH; i++) {
    memory[0][i] = i * i % 7 - 2;
    memory[2][i] = 1 << i;
  }
  for (int variant = 0; variant < 2 * TAPS; variant++) {
    const int start = variant / 2;
    const treefft_problem problem = {TREEFFT_CONVOLVE_REAL,    TREEFFT_DOUBLE,          .rank = 1,
                                     .shape = {LENGTH},        .linear = true,          .filter.shape = {TAPS},
                                     .start = {(size_t)start}, .correlate = variant % 2};
    treefft_plan *plan = nullptr;
    assert_int_equal(treefft_plan_create(&plan, &problem, nullptr), TREEFFT_SUCCESS);
    assert_int_equal(execute_with(plan, memory[2], nullptr), TREEFFT_SUCCESS);
    treefft_plan_destroy(plan);
    for (int k = start; k < RESULT; k++) {
      double sum = 0;
      for (int j = 0; j < TAPS; j++) {
        const int input_index = problem.correlate ? j + k - (TAPS - 1) : k - j;
        sum += input_index >= 0 && input_index < LENGTH ? memory[0][input_index] * memory[2][j] : 0;
      }
      assert_true(fabs(memory[1][k - start] - sum) < 1e-12);
    }
  }
}

static void transform(treefft_problem problem, const double *input, double *output, const double *filter) {
  treefft_plan *plan = nullptr;
  problem.precision = TREEFFT_DOUBLE;
  assert_int_equal(treefft_plan_create(&plan, &problem, nullptr), TREEFFT_SUCCESS);
  assert_int_equal(treefft_execute(plan, input, output, &(treefft_execution){.filter = filter}), TREEFFT_SUCCESS);
  treefft_plan_destroy(plan);
}

static void test_ortho_norm_matches_scipy(void **) {
  /* scipy.fft.dct and dst of [1, 2, 3, 4], with norm="ortho". */
  static const double expected[][4] = {
      [TREEFFT_DCT1] = {4.927992798267, -2.140299098033, 0.845509893629, -0.647394602202},
      [TREEFFT_DCT2] = {5.000000000000, -2.230442497388, 0.000000000000, -0.158512667781},
      [TREEFFT_DCT3] = {4.388955165169, -3.071929829607, 1.071929829607, -0.388955165169},
      [TREEFFT_DCT4] = {3.599736721227, -3.339911262831, 1.771407907635, -1.658011555761},
      [TREEFFT_DST1] = {4.866244947339, -2.176250899483, 1.148764602737, -0.513743148373},
      [TREEFFT_DST2] = {4.619397662556, -2.000000000000, 1.913417161825, -1.000000000000},
      [TREEFFT_DST3] = {5.230442497388, -1.158512667781, 0.841487332219, -0.769557502612},
      [TREEFFT_DST4] = {5.461537742302, -0.158014811399, 0.354667329284, 0.144387999256}};
  for (treefft_r2r_type type = TREEFFT_DCT2; type <= TREEFFT_DST4; type++) {
    double output[4];
    transform((treefft_problem){TREEFFT_R2R, .rank = 1, .shape = {4}, .types = {type}, .scale = -2,
                                .norm = TREEFFT_NORM_ORTHO},
              (double[]){1, 2, 3, 4}, output, nullptr);
    for (int k = 0; k < 4; k++)
      assert_true(fabs(output[k] + 2 * expected[type][k]) < 2e-12);
  }
}

/* An orthogonal matrix preserves the inner products of its inputs. Two of these are the boundary elements. */
static void assert_orthogonal(treefft_problem problem, size_t count) {
  constexpr size_t MAX_COUNT = 32769;
  constexpr size_t VECTOR_COUNT = 3;
  static double input[VECTOR_COUNT * MAX_COUNT], output[VECTOR_COUNT * MAX_COUNT];
  memset(input, 0, sizeof input);
  input[0] = input[2 * count - 1] = 1;
  for (size_t i = 0; i < count; i++)
    input[2 * count + i] = cos((double)(i * i)) / sqrt((double)count);
  problem.kind = TREEFFT_R2R;
  problem.norm = TREEFFT_NORM_ORTHO;
  problem.batch = VECTOR_COUNT;
  transform(problem, input, output, nullptr);
  for (size_t a = 0; a < VECTOR_COUNT; a++)
    for (size_t b = 0; b <= a; b++) {
      double difference = 0;
      for (size_t i = 0; i < count; i++)
        difference += output[a * count + i] * output[b * count + i] - input[a * count + i] * input[b * count + i];
      if (!(fabs(difference) < 1e-11))
        fail_msg("type %d with %zu elements is not orthogonal", (int)problem.types[0], count);
    }
}

static void test_ortho_norm_is_orthogonal(void **) {
  static const size_t lengths[] = {1, 2, 3, 8, 15, 101};
  for (treefft_r2r_type type = TREEFFT_DCT2; type <= TREEFFT_DST4; type++) {
    for (size_t i = type == TREEFFT_DCT1; i < sizeof lengths / sizeof *lengths; i++)
      assert_orthogonal((treefft_problem){.rank = 1, .shape = {lengths[i]}, .types = {type}}, lengths[i]);
    const size_t split_length = 32768 + (type == TREEFFT_DCT1) - (type == TREEFFT_DST1);
    assert_orthogonal((treefft_problem){.rank = 1, .shape = {split_length}, .types = {type}}, split_length);
    assert_orthogonal((treefft_problem){.rank = 2, .shape = {9, 6}, .types = {type, (type + 3) % 8}}, 9 * 6);
  }
}

/* With stride 0 on the transformed axis, the filter is one element. The NaNs after it show any further read. */
static void test_shared_filter_keeps_zero_stride(void **) {
  double input[8][3][2] = {}, output[8][3][2], filter[32];
  for (treefft_filter_form form = TREEFFT_FILTER_DATA; form <= TREEFFT_FILTER_REAL_SPECTRUM; form++) {
    for (int i = 0; i < 32; i++)
      filter[i] = i == 0 ? 2 : i == 1 && form != TREEFFT_FILTER_REAL_SPECTRUM ? 0 : NAN;
    for (int column = 0; column < 3; column++)
      input[column][column][0] = column + 1;
    transform((treefft_problem){CONVOLVE, .rank = 2, .shape = {8, 3}, .axes = 1, .filter_form = form,
                                .filter.strides = {0, 1}},
              **input, **output, filter);
    for (int row = 0; row < 8; row++)
      for (int column = 0; column < 3; column++) {
        const double expected = form == TREEFFT_FILTER_DATA || row == column ? 2 * (column + 1) : 0;
        assert_true(hypot(output[row][column][0] - expected, output[row][column][1]) < 1e-13);
      }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_ortho_norm_matches_scipy),
                                     cmocka_unit_test(test_ortho_norm_is_orthogonal),
                                     cmocka_unit_test(test_shared_filter_keeps_zero_stride),
                                     cmocka_unit_test(test_planning_refuses_invalid_features),
                                     cmocka_unit_test(test_source_has_length_limit_and_needs_gpu),
                                     cmocka_unit_test(test_execute_refuses_mismatched_filter_or_window),
                                     cmocka_unit_test(test_work_bytes_match_plan),
                                     cmocka_unit_test(test_linear_convolution_matches_direct_sum)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
