/* Problems whose plans contain every kind of kernel. */
#include <string.h>

#include "clients/tests/backend/compile/sources.h"
#include "kernels/launch/kernel.h"
#include "library/planner/operator/operator_schedule.h"
#include "library/runtime/planning.h"
#include "shared/layout/layout.h"

#define DOUBLE .precision = TREEFFT_DOUBLE
#define HALF .precision = TREEFFT_HALF
#define CUBE(length) .rank = 3, .shape = {length, length, length}
#define BLOCK "KERNEL_STOCKHAM_BLOCK_"
#define FUSED "3D_BLOCK_RC,KERNEL_STOCKHAM_TRANSPOSE_"

static const struct plan_case {
  const char *title;
  const char *scheme; /* forced, or null */
  treefft_problem problem;
} plan_cases[] = {
    {"Stockham", "KERNEL_STOCKHAM", {.rank = 1, .shape = {4096}, .batch = 10000}},
    {"Stockham, double", "KERNEL_STOCKHAM", {DOUBLE, .rank = 1, .shape = {1001}, .batch = 10000}},
    {"Stockham, half", "KERNEL_STOCKHAM", {HALF, .rank = 1, .shape = {1000}, .batch = 10000}},
    {"longest tile", nullptr, {.rank = 1, .shape = {16384}, .batch = 10000}},
    {"longest tile, double", nullptr, {DOUBLE, .rank = 1, .shape = {8192}, .batch = 10000}},
    {"SBCC and SBRC", "L1D_CC," BLOCK "CC," BLOCK "RC", {.rank = 1, .shape = {65536}, .batch = 1000}},
    {"SBCR", "3D_BLOCK_CR," BLOCK "CR", {DOUBLE, CUBE(100), .batch = 10}},
    {"transposes", "L1D_TRTRT,KERNEL_TRANSPOSE", {DOUBLE, .rank = 1, .shape = {10000}, .batch = 1000}},
    {"2D in one tile", "KERNEL_2D_SINGLE", {.rank = 2, .shape = {64, 60}, .batch = 10000}},
    {"3D in one tile", "KERNEL_3D_SINGLE", {CUBE(16), .batch = 10000}},
    {"aligned XY_Z", FUSED "XY_Z,TILE_ALIGNED", {CUBE(64), .batch = 100}},
    {"unaligned Z_XY", FUSED "Z_XY,TILE_UNALIGNED", {CUBE(49), .batch = 100}},
    {"diagonal XY_Z", FUSED "XY_Z,DIAGONAL", {DOUBLE, CUBE(256)}},
    {"real Z_XY",
     "3D_BLOCK_RC,KERNEL_STOCKHAM_R_TO_CMPLX_TRANSPOSE_Z_XY",
     {.kind = TREEFFT_R2C, CUBE(64), .batch = 100}},
    {"real forward", nullptr, {.kind = TREEFFT_R2C, CUBE(96), .batch = 100}},
    {"real inverse", nullptr, {.kind = TREEFFT_C2R, DOUBLE, .rank = 1, .shape = {2048}, .batch = 10000}},
    {"odd real", nullptr, {.kind = TREEFFT_R2C, .rank = 1, .shape = {1125}, .batch = 10000}},
    {"Rader", nullptr, {.rank = 1, .shape = {257}, .batch = 100000}},
    {"Bluestein", nullptr, {DOUBLE, .rank = 1, .shape = {719}, .batch = 10000}},
    {"long Bluestein", nullptr, {.rank = 1, .shape = {100003}, .batch = 100}},
    {"pipeline", "PIPELINE,2D_RC", {.rank = 2, .shape = {256, 256}, .batch = 1000}},
    {"pipeline with a ring buffer", "PIPELINE", {DOUBLE, .rank = 1, .shape = {65536}, .batch = 1000, .in_place = true}},
    {"real pipeline, half", "PIPELINE", {.kind = TREEFFT_C2R, HALF, .rank = 2, .shape = {200, 240}, .batch = 1000}},
    {"cluster", "CLUSTER", {.rank = 2, .shape = {256, 256}, .batch = 1000}},
    {"cosine cluster", "CLUSTER", {.kind = TREEFFT_R2R, .rank = 2, .shape = {128, 128}, .batch = 1000}},
    {"real cluster, double", "CLUSTER", {.kind = TREEFFT_R2C, DOUBLE, .rank = 2, .shape = {200, 180}, .batch = 1000}},
    {"planar", nullptr, {.rank = 1, .shape = {512}, .batch = 10000, .input.planar = true, .output.planar = true}},
    {"callbacks",
     nullptr,
     {.rank = 1, .shape = {256}, .batch = 10000, .input.callback = true, .output.callback = true}},
    {"convolution",
     nullptr,
     {.kind = TREEFFT_CONVOLVE, .rank = 1, .shape = {4096}, .batch = 10000, .filter_form = TREEFFT_FILTER_SPECTRUM}},
    {"linear convolution",
     nullptr,
     {.kind = TREEFFT_CONVOLVE_REAL,
      DOUBLE,
      .rank = 2,
      .shape = {500, 480},
      .batch = 100,
      .linear = true,
      .filter.shape = {13, 13}}},
    {"DCT-II", nullptr, {.kind = TREEFFT_R2R, .rank = 1, .shape = {2048}, .batch = 10000}},
    {"DCT-III and DST-IV, bfloat16",
     nullptr,
     {.kind = TREEFFT_R2R,
      .precision = TREEFFT_BFLOAT16,
      .rank = 2,
      .shape = {512, 360},
      .batch = 100,
      .types = {TREEFFT_DCT3, TREEFFT_DST4}}},
    {"spectrogram",
     nullptr,
     {.kind = TREEFFT_R2C,
      .rank = 1,
      .shape = {512},
      .batch = 100000,
      .input = {.shape = {400}, .batch_stride = 160},
      .sample = TREEFFT_SAMPLE_INT16,
      .window = true,
      .power = true}},
    {"64-bit indices",
     nullptr,
     {.rank = 1, .shape = {128}, .batch = 1 << 26, .input = {.strides = {1 << 26}, .batch_stride = 1}}},
};

/* Two operators with real function, sums, low modes, a sparse map and an accumulation over the batch. */
static const treefft_operator operators[] = {
    {.rank = 2,
     .shape = {96, 96},
     .types = {[1] = TREEFFT_AXIS_REAL},
     .scalars = "a",
     .arrays = {{"x", TREEFFT_INPUT, .shape = {63, 32}, .range = TREEFFT_LOW_MODES},
                {"x", TREEFFT_OUTPUT, .indices = (const int64_t[]){0, 5, 50}, .index_count = 3},
                {"total", TREEFFT_SUM, .real = true}},
     .stages = {{.kind = TREEFFT_INVERSE},
                {.code = "x = exp(a * x) / sqrt(log(floor(x))); total += x"},
                {.kind = TREEFFT_FORWARD}}},
    {DOUBLE, .rank = 1, .shape = {512}, .types = {TREEFFT_AXIS_REAL}, .batch = 100000,
     .arrays = {{"x", TREEFFT_INPUT, .real = true, .batch_stride = 256},
                {"power", TREEFFT_OUTPUT, .real = true, .absent_axes = TREEFFT_BATCH_AXIS}},
     .stages = {{.code = "x *= sin(pi * j0 / n0)^2"}, {.kind = TREEFFT_FORWARD}, {.code = "power = norm(x)"}}}};

static void generate_kernels(struct arena *arena, const struct schedule *schedule, const char *title, bool has_stack,
                             kernel_sink *sink) {
  for (int i = 0; i < schedule->launch_count; i++) {
    const struct ir_kernel kernel = kernel_generate(arena, schedule->launch[i].kernel, "fft", &(struct table_list){});
    sink(arena, title, &kernel, has_stack);
  }
}

void generate_plan_kernels(struct arena *arena, const struct profile *profile, kernel_sink *sink) {
  for (size_t i = 0; i < sizeof plan_cases / sizeof *plan_cases; i++) {
    const struct plan_case *const plan_case = &plan_cases[i];
    treefft_problem problem = plan_case->problem;
    if (problem.input.callback && profile->vendor != VENDOR_AMD)
      continue;
    if (plan_case->scheme && strcmp(plan_case->scheme, "CLUSTER") == 0 && profile->cluster_workgroups == 1)
      continue;
    arena_require(arena, layout_resolve(&problem));
    const struct schedule schedule =
        plan_request(arena, &(struct planning_target){profile, profile->name, false}, &problem,
                     &(treefft_options){.scheme = plan_case->scheme, .no_wisdom = true}, nullptr);
    generate_kernels(arena, &schedule, plan_case->title, problem.input.callback, sink);
  }
  for (size_t i = 0; i < sizeof operators / sizeof *operators; i++) {
    const struct schedule schedule = schedule_operator(profile, model_create(arena, &operators[i]), nullptr);
    generate_kernels(arena, &schedule, "operator", false, sink);
  }
}
