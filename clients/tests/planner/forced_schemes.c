/* Every scheme and every leaf, forced through the public interface: its leaves, and its results in the checked mode.
 * Where a pattern has alternatives, the cost model chooses among them. */
#include <string.h>

#include "clients/tests/planner/support.h"
#include "library/planner/search/forcing.h"
#include "library/planner/search/leaf_names.h"
#include "library/planner/search/search.h"

#define ROWS "STOCKHAM "
#define CC "STOCKHAM_BLOCK_CC "
#define RC "STOCKHAM_BLOCK_RC "
#define CR "STOCKHAM_BLOCK_CR "
#define XY_Z "STOCKHAM_TRANSPOSE_XY_Z "
#define Z_XY "STOCKHAM_TRANSPOSE_Z_XY "
#define PLANES "(2D_SINGLE |" ROWS CC ")"
#define ANY "[A-Z0-9_]+ "
#define TWO_AXES "(2D_SINGLE |(STOCKHAM[A-Z_]* ){2})"
#define CONVOLVE .kind = TREEFFT_CONVOLVE
#define CONVOLVE_REAL .kind = TREEFFT_CONVOLVE_REAL
#define SPECTRUM .filter_form = TREEFFT_FILTER_SPECTRUM
#define COLUMNS(count) {.strides = {count}, .batch_stride = 1}

#define FUSED(order, tiling, ...)                                                                                      \
  {"3D_BLOCK_RC,KERNEL_STOCKHAM_TRANSPOSE_" #order "," #tiling,                                                        \
   "(" order "){3}",                                                                                                   \
   {__VA_ARGS__, .batch = 2},                                                                                          \
   #order " .* " #tiling " "}

/* The maps on either side add no pass to those of the DFT. */
#define USING_DFT(type, length)                                                                                        \
  {"COSINE_USING_DFT",                                                                                                 \
   "(STOCKHAM[A-Z_]* ){1,2}",                                                                                          \
   {TREEFFT_R2R, SHAPE(length), .batch = 2, .types = {TREEFFT_##type}},                                                \
   "steps cosine "}

static struct example examples[] = {
    {"KERNEL_STOCKHAM", ROWS, {SHAPE(360), .batch = 7}, nullptr},
    {"KERNEL_STOCKHAM", ROWS, {C2R, SHAPE(360), .batch = 7, .output.strides = {2}}, " to-reals stage"},
    {"KERNEL_STOCKHAM",
     ROWS,
     {.kind = TREEFFT_CONVOLVE_REAL, SHAPE(54), .batch = 7, .filter_form = TREEFFT_FILTER_SPECTRUM},
     " real-product "},
    {"KERNEL_STOCKHAM_BLOCK_CC", CC, {SHAPE(48), .batch = 21, .input = COLUMNS(21), .output = COLUMNS(21)}, nullptr},
    {"KERNEL_STOCKHAM_BLOCK_RC", RC, {SHAPE(48), .batch = 21, .output = COLUMNS(21)}, nullptr},
    {"KERNEL_STOCKHAM_BLOCK_CR", CR, {SHAPE(48), .batch = 21, .input = COLUMNS(21)}, nullptr},
    {"KERNEL_COPY", "COPY ", {SHAPE(1), .batch = 300, .scale = 2}, nullptr},
    {"KERNEL_TRANSPOSE",
     "TRANSPOSE ",
     {SHAPE(20, 1), .axes = 2, .batch = 33, .output = {.strides = {33, 1}, .batch_stride = 1}},
     nullptr},
    {"KERNEL_2D_SINGLE", "2D_SINGLE ", {SHAPE(12, 20), .batch = 3}, nullptr},
    {"KERNEL_2D_SINGLE", "2D_SINGLE ", {R2C, SHAPE(45, 67), .batch = 3}, " join-lines "},
    {"KERNEL_2D_SINGLE", "2D_SINGLE ", {C2R, SHAPE(45, 67), .batch = 3}, " join-lines "},
    /* A butterfly of radix 47 in double precision does not fit a thread's registers. */
    {"KERNEL_2D_SINGLE", "2D_SINGLE ", {SHAPE(47, 6), .precision = TREEFFT_DOUBLE}, " rader | bluestein "},
    {"KERNEL_3D_SINGLE", "3D_SINGLE ", {SHAPE(6, 5, 8), .batch = 3}, nullptr},
    {"KERNEL_ND_SINGLE", "ND_SINGLE ", {SHAPE(3, 4, 5, 4), .batch = 3}, nullptr},
    {"L1D_CC", CC RC, {SHAPE(1200), .batch = 2}, "BLOCK_CC .* twiddle$"},
    {"L1D_CR", CR CC, {SHAPE(1200), .batch = 2}, "BLOCK_CR .* twiddle$"},
    {"L1D_CR", CR CC, {R2C, SHAPE(1125), .batch = 2}, " fold"},
    {"L1D_CC", CC RC, {C2R, SHAPE(1200), .batch = 2}, " fold"},
    {"L1D_CRT", CC ROWS "TRANSPOSE ", {SHAPE(1200), .batch = 2}, nullptr},
    {"L1D_TRTRT", "TRANSPOSE " ROWS "TRANSPOSE " ROWS "TRANSPOSE ", {SHAPE(1200), .batch = 2}, "TRANSPOSE .* twiddle$"},
    {"2D_RC", ROWS CC, {SHAPE(24, 35), .batch = 2}, nullptr},
    {"2D_RC", ROWS CC, {R2C, SHAPE(24, 36), .batch = 2}, nullptr},
    {"2D_RC", CC ROWS, {C2R, SHAPE(24, 35), .batch = 2}, nullptr},
    {"2D_REAL_CR", CC ROWS, {R2C, SHAPE(24, 36), .batch = 2, .scale = 0.3}, " fold-plane"},
    {"2D_REAL_CR", CC ROWS, {R2C, SHAPE(15, 21), .batch = 2, .window = true}, " fold-plane"},
    {"2D_REAL_CR", ROWS CC, {C2R, SHAPE(24, 35), .batch = 2}, " fold-plane"},
    {"2D_REAL_CR", ROWS CC, {C2R, SHAPE(15, 36), .batch = 2}, " fold-plane"},
    {"2D_RTRT", ROWS "TRANSPOSE " ROWS "TRANSPOSE ", {SHAPE(24, 35), .batch = 2}, nullptr},
    {"3D_RC", PLANES CC "|" ROWS "2D_SINGLE ", {SHAPE(10, 9, 16), .batch = 2}, nullptr},
    {"ND_RC", "(" ANY "){2,4}", {SHAPE(4, 5, 6, 8), .batch = 2}, nullptr},
    {"SPLIT_RC", TWO_AXES TWO_AXES, {SHAPE(7, 15, 13)}, " twiddle"},
    {"SPLIT_RC", TWO_AXES TWO_AXES, {C2R, SHAPE(7, 15, 16)}, " twiddle"},
    {"3D_RTRT,KERNEL_TRANSPOSE_XY_Z,KERNEL_TRANSPOSE_Z_XY",
     PLANES "TRANSPOSE_XY_Z " ROWS "TRANSPOSE_Z_XY ",
     {SHAPE(10, 9, 16), .batch = 2},
     nullptr},
    {"3D_TRTRTR", "(TRANSPOSE_Z_XY " ROWS "){3}", {SHAPE(10, 9, 16), .batch = 2}, nullptr},
    {"3D_BLOCK_CR", CR CR CR, {SHAPE(10, 9, 16), .batch = 2}, nullptr},
    FUSED(XY_Z, TILE_ALIGNED, SHAPE(8, 16, 32)),
    FUSED(XY_Z, TILE_UNALIGNED, SHAPE(7, 11, 13)),
    FUSED(XY_Z, DIAGONAL, SHAPE(16, 20, 24)),
    FUSED(Z_XY, TILE_ALIGNED, SHAPE(8, 16, 32)),
    FUSED(Z_XY, TILE_UNALIGNED, SHAPE(7, 11, 13)),
    /* Packed, the two other axes would merge into one loop, which has no diagonal. */
    FUSED(Z_XY, DIAGONAL, SHAPE(16, 20, 24), .input.strides = {500, 24, 1}, .output.strides = {500, 24, 1}),
    {"3D_BLOCK_RC,KERNEL_STOCKHAM_R_TO_CMPLX_TRANSPOSE_Z_XY",
     "STOCKHAM_R_TO_CMPLX_TRANSPOSE_Z_XY " Z_XY Z_XY,
     {R2C, SHAPE(10, 9, 16), .batch = 2},
     nullptr},
    {"BLUESTEIN", ROWS, {SHAPE(101), .batch = 3}, " chirp .* product .* chirp"},
    {"BLUESTEIN,CONVOLVE_CRC", CC ROWS CC, {SHAPE(32771)}, "STOCKHAM convolve"},
    {"CONVOLVE_CRC", "(" ANY "){3}", {CONVOLVE, SHAPE(1200), .batch = 2, SPECTRUM}, " twiddle$"},
    {"CONVOLVE_CRC", "(" ANY "){3}", {CONVOLVE_REAL, SHAPE(1200), .batch = 2, SPECTRUM}, " twiddle$"},
    {"CONVOLVE_RCR", ROWS CC ROWS, {CONVOLVE, SHAPE(24, 35), .batch = 2, SPECTRUM}, "BLOCK_CC convolve"},
    {"CONVOLVE_RCR", ROWS CC ROWS, {CONVOLVE_REAL, SHAPE(24, 36), .batch = 2, SPECTRUM}, "BLOCK_CC convolve"},
    {"OVERLAP_SAVE",
     ROWS ROWS "(COPY )?",
     {CONVOLVE_REAL, SHAPE(3000), .batch = 2, .filter.shape = {31}, .linear = true},
     " bound"},
    {"OVERLAP_SAVE",
     ROWS ROWS "(COPY )?",
     {CONVOLVE, SHAPE(2001), .filter.shape = {20}, .start = {7}, .correlate = true, .linear = true},
     " bound"},
    {"OVERLAP_SAVE", "(" ANY ")+", {CONVOLVE_REAL, SHAPE(90, 130), .filter.shape = {5, 4}, .linear = true}, " bound"},
    {"FILTER", ROWS ROWS, {CONVOLVE, SHAPE(360), .batch = 7, .correlate = true}, nullptr},
    {"FILTER", ROWS ROWS, {CONVOLVE_REAL, SHAPE(360), .batch = 7, .filter_per_item = true}, nullptr},
    {"L1D_SYMMETRIC",
     "(STOCKHAM[A-Z_]* ){2}",
     {TREEFFT_R2R, SHAPE(1201), .batch = 2, .types = {TREEFFT_DCT1}},
     " c2r .* cosine fold"},
    {"L1D_SYMMETRIC",
     "(STOCKHAM[A-Z_]* ){2}",
     {TREEFFT_R2R, SHAPE(1124), .batch = 2, .types = {TREEFFT_DST1}, .scale = 0.3},
     " c2r .* cosine fold"},
    {"KERNEL_STOCKHAM", ROWS, {TREEFFT_R2R, SHAPE(257), .batch = 7, .types = {TREEFFT_DCT1}}, " pack "},
    {"KERNEL_STOCKHAM", ROWS, {TREEFFT_R2R, SHAPE(3 * 73 - 1), .batch = 7, .types = {TREEFFT_DST1}}, " pack "},
    {"KERNEL_2D_SINGLE",
     "2D_SINGLE ",
     {TREEFFT_R2R, SHAPE(44, 7), .batch = 3, .types = {TREEFFT_DST1, TREEFFT_DCT1}},
     " pack .* pack "},
    USING_DFT(DCT1, 1201),
    USING_DFT(DCT2, 1200),
    USING_DFT(DCT3, 1125),
    USING_DFT(DCT4, 1200),
    USING_DFT(DST1, 1199),
    USING_DFT(DST2, 1125),
    USING_DFT(DST3, 1200),
    USING_DFT(DST4, 1125),
    {"REAL_BLUESTEIN", "(" ANY "){1,3}", {R2C, SHAPE(1021), .batch = 3, .window = true}, " rotate bound chirp"},
    {"REAL_BLUESTEIN", "(" ANY "){1,3}", {C2R, SHAPE(1021), .batch = 3, .output.shape = {1000}}, " rotate bound chirp"},
    {"REAL_BLUESTEIN", "(" ANY "){3}", {R2C, SHAPE(32771)}, nullptr},
    {"REAL_BLUESTEIN", "(" ANY "){3}", {C2R, SHAPE(3 * 10007), .batch = 2}, nullptr},
    {"REAL_TRANSFORM_EVEN", ROWS "COPY ", {R2C, SHAPE(202), .batch = 3, .scale = 0.3}, " real-split"},
    {"REAL_TRANSFORM_EVEN", "(" ANY "){3}COPY ", {R2C, SHAPE(2 * 32771)}, "BLUESTEIN"},
    {"REAL_TRANSFORM_EVEN", "(" ANY "){1,2}", {C2R, SHAPE(202), .batch = 3, .scale = 0.3}, " real-merge"},
    {"REAL_TRANSFORM_EVEN", "(" ANY "){3}", {C2R, SHAPE(2 * 32771)}, " real-merge bound chirp"},
    {"REAL_TRANSFORM_USING_CMPLX", ROWS, {R2C, SHAPE(101), .batch = 3, .output.strides = {2}}, " bound"},
    {"REAL_TRANSFORM_USING_CMPLX", ROWS, {C2R, SHAPE(101), .batch = 3, .input.strides = {2}}, " fold"},
    {"BUFFERED", ROWS "COPY ", {SHAPE(60), .batch = 9, .in_place = true, .output.batch_stride = 64}, nullptr}};

/* Whether two axes share a pass is the cost model's choice, so this only checks that it sometimes does. */
static void test_tiling_joins_passes_of_two_axes(void **) {
  static const treefft_kind kinds[] = {TREEFFT_C2C_FORWARD, TREEFFT_C2R, TREEFFT_CONVOLVE};
  static const size_t shapes[][3] = {{64, 4, 16}, {100, 5, 12}, {96, 6, 8}, {4, 128, 8}, {32, 32, 4}, {2, 24, 2}};
  for (int k = 0; k < COUNT(kinds); k++) {
    int joined_count = 0;
    for (int i = 0; i < COUNT(shapes) * PROFILE_COUNT; i++) {
      treefft_problem problem = {.kind = kinds[k], .rank = 3, .axes = kinds[k] == TREEFFT_C2R ? 7 : 3, .batch = 20};
      memcpy(problem.shape, shapes[i / PROFILE_COUNT], sizeof *shapes);
      treefft_plan *const plan = create_plan(&problem, nullptr, profile_names[i % PROFILE_COUNT]);
      if (plan_text_matches(plan, "[0-9][*][0-9]")) {
        assert_result_correct(plan, &problem);
        joined_count++;
      }
      treefft_plan_destroy(plan);
    }
    assert_true(joined_count > 0);
  }
}

static void test_forced_scheme_gives_expected_leaves(void **state) {
  for (int p = 0; p < PROFILE_COUNT; p++)
    assert_example(*state, profile_names[p]);
}

static void assert_has_example(const char *name) {
  /* fused_kernels.c has these. */
  bool is_found = strcmp(name, "PIPELINE") == 0 || strcmp(name, "CLUSTER") == 0 || name == leaf_names[NAME_CLEAR];
  for (int e = 0; e < COUNT(examples); e++)
    is_found = is_found || forcing_includes_name(examples[e].scheme, name);
  if (!is_found)
    fail_msg("no example forces %s", name);
}

static void test_examples_cover_every_name(void **) {
  for (const struct scheme *scheme = schemes; scheme->propose; scheme++)
    if (scheme->name)
      assert_has_example(scheme->name);
  for (int name = 0; name < NAME_COUNT; name++)
    assert_has_example(leaf_names[name]);
}

int main(void) {
  struct CMUnitTest tests[COUNT(examples) + 2] = {cmocka_unit_test(test_examples_cover_every_name),
                                                  cmocka_unit_test(test_tiling_joins_passes_of_two_axes)};
  for (int e = 0; e < COUNT(examples); e++)
    tests[e + 2] = (struct CMUnitTest){.name = examples[e].scheme,
                                       .test_func = test_forced_scheme_gives_expected_leaves,
                                       .initial_state = &examples[e]};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
