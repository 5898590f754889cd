/* Pipelines and clusters, forced: their leaves, and their results in the checked mode. */
#include <stdlib.h>
#include <string.h>

#include "clients/tests/planner/support.h"
#include "library/api/plan.h"
#include "library/planner/search/search.h"
#include "library/runtime/assemble.h"
#include "shared/support/error.h"

#define ROWS_COLUMNS "STOCKHAM STOCKHAM_BLOCK_CC "
#define COLUMNS_ROWS "STOCKHAM_BLOCK_CC STOCKHAM "
#define LONG_AXIS "STOCKHAM_BLOCK_CR STOCKHAM_BLOCK_CC |STOCKHAM_BLOCK_CC STOCKHAM_BLOCK_RC "
#define CUBE "2D_SINGLE STOCKHAM_BLOCK_CC |STOCKHAM 2D_SINGLE "
#define TWO_LEAVES "([A-Z0-9_]+ ){2}"
#define PLANAR .input.planar = true, .output.planar = true
#define INTERLEAVED(count)                                                                                             \
  .batch = (count), .input = {.strides = {count}, .batch_stride = 1}, .output = {.strides = {count}, .batch_stride = 1}

/* The scheme is left for each test to name. */
static const struct example examples[] = {
    {nullptr, ROWS_COLUMNS, {SHAPE(32, 64), .batch = 3}, nullptr},
    {nullptr, ROWS_COLUMNS, {.kind = TREEFFT_C2C_INVERSE, SHAPE(35, 39), .batch = 3, .scale = 0.3}, nullptr},
    {nullptr, ROWS_COLUMNS "|" COLUMNS_ROWS, {R2C, SHAPE(30, 44), .batch = 3}, nullptr},
    {nullptr, ROWS_COLUMNS "|" COLUMNS_ROWS, {C2R, SHAPE(30, 45), .batch = 3}, nullptr},
    {nullptr, ROWS_COLUMNS, {.precision = TREEFFT_HALF, SHAPE(24, 40), .batch = 3}, nullptr},
    {nullptr, ROWS_COLUMNS, {PLANAR, SHAPE(24, 40), .batch = 3}, nullptr},
    {nullptr, ROWS_COLUMNS, {SHAPE(67, 97)}, nullptr},
    {nullptr, LONG_AXIS, {SHAPE(1500), .batch = 3}, " twiddle"},
    {nullptr, LONG_AXIS, {R2C, SHAPE(1500), .batch = 3, .output.strides = {2}}, " fold"},
    {nullptr, TWO_LEAVES, {SHAPE(60), INTERLEAVED(37)}, nullptr},
    {nullptr, CUBE, {SHAPE(10, 12, 14), .batch = 2}, nullptr}};

static void assert_examples(const char *scheme, const char *profile) {
  for (int e = 0; e < COUNT(examples); e++) {
    struct example example = examples[e];
    example.scheme = scheme;
    if (strcmp(scheme, "PIPELINE") == 0 && example.problem.rank > 1) /* it may split an axis */
      example.leaves = TWO_LEAVES;
    assert_example(&example, profile);
  }
}

static void test_pipeline_result_is_correct(void **) {
  for (int p = 0; p < PROFILE_COUNT; p++)
    assert_examples("PIPELINE", profile_names[p]);
  const struct example sine = {
      "PIPELINE", TWO_LEAVES, {TREEFFT_R2R, SHAPE(1499), .batch = 3, .types = {TREEFFT_DST1}}, "L1D_SYMMETRIC"};
  assert_example(&sine, "sm_90");
}

static void test_pipeline_takes_forced_scheme(void **) {
  static const struct example forced[] = {
      {"PIPELINE,2D_RC", TWO_LEAVES, {SHAPE(32, 64), .batch = 3}, "2D_RC .* lag "},
      {"PIPELINE,SPLIT_RC", TWO_LEAVES, {SHAPE(32, 64), .batch = 3}, "SPLIT_RC .* lag "}};
  for (int e = 0; e < COUNT(forced); e++)
    assert_example(&forced[e], "sm_90");
}

static void test_cluster_result_is_correct(void **) { assert_examples("CLUSTER", "sm_90"); }

static void test_cluster_exchanges_single_reals(void **) {
  for (treefft_r2r_type type = 0; type <= TREEFFT_DST4; type++) {
    const treefft_problem problem = {TREEFFT_R2R, SHAPE(24 + type, 45 - type), .batch = 2,
                                     .types = {type, TREEFFT_DST4 - type}};
    assert_example(&(struct example){"CLUSTER", TWO_LEAVES, problem, " r2r .*->local "}, "sm_90");
  }
}

static void test_cluster_convolves_in_three_passes(void **) {
  static const treefft_problem problems[] = {
      {TREEFFT_CONVOLVE, SHAPE(32, 64), .batch = 3},
      {TREEFFT_CONVOLVE, SHAPE(1500), .batch = 3, .filter_per_item = true},
      {TREEFFT_CONVOLVE, SHAPE(24, 50), .input.shape = {13, 27}, .output.shape = {13, 27}},
      {TREEFFT_CONVOLVE_REAL, SHAPE(30, 44), .batch = 3, .precision = TREEFFT_HALF, .scale = 0.01},
      {TREEFFT_CONVOLVE_REAL, SHAPE(1500), .batch = 3, .correlate = true},
      {TREEFFT_CONVOLVE_REAL, SHAPE(10, 12, 14), .batch = 2}};
  for (int i = 0; i < COUNT(problems); i++) {
    struct example example = {"CLUSTER", "([A-Z0-9_]+ ){3}", problems[i], " local->local "};
    example.problem.filter_form = TREEFFT_FILTER_SPECTRUM;
    assert_example(&example, "sm_90");
  }
}

static void test_small_convolution_is_one_launch(void **) {
  const treefft_problem problem = {TREEFFT_CONVOLVE, SHAPE(128, 128), .filter_form = TREEFFT_FILTER_SPECTRUM};
  treefft_plan *const plan = create_plan(&problem, nullptr, "sm_90");
  assert_plan_text_matches(plan, "^CS_CLUSTER ");
  assert_result_correct(plan, &problem);
  treefft_plan_destroy(plan);
}

static int64_t parse_number_after(const treefft_plan *plan, const char *word) {
  const char *const position = strstr(treefft_plan_text(plan), word);
  assert_non_null(position);
  return strtoll(position + strlen(word), nullptr, 10);
}

static void record_pass(void *context, const treefft_pass *pass, bool launched) {
  if (launched && pass->index < 2)
    ((const char **)context)[pass->index] = pass->count == 2 ? pass->scheme : "";
}

static void test_pipeline_is_one_launch_after_clear(void **) {
  static double data[3][8][16];
  treefft_plan *const plan =
      create_plan(&(treefft_problem){SHAPE(8, 16), .batch = 3, .in_place = true}, "PIPELINE", "gfx90a");
  const char *passes[2] = {"", ""};
  assert_int_equal(
      treefft_execute(plan, data, nullptr, &(treefft_execution){.on_pass = record_pass, .context = passes}),
      TREEFFT_SUCCESS);
  assert_string_equal(passes[0], "KERNEL_CLEAR");
  assert_string_equal(passes[1], "2D_RC");
  treefft_plan_destroy(plan);
}

/* A real output has no room for the intermediate, and the input must be kept, so there has to be a ring. */
static void test_pipeline_reuses_ring_slots(void **) {
  for (int p = 0; p < PROFILE_COUNT; p++) {
    const treefft_problem problem = {C2R, SHAPE(4, 6), .batch = 12000};
    treefft_plan *const plan = create_plan(&problem, "PIPELINE", profile_names[p]);
    assert_in_range(parse_number_after(plan, " ring "), 1, problem.batch / 2);
    assert_result_correct(plan, &problem);
    treefft_plan_destroy(plan);
  }
}

/* Its pipelines have a short ring, and such a small pipeline distance that the checked mode has producers and consumers
 * resident at once. */
static struct device create_small_device(const char *profile) {
  struct device device = copy_checked_device(profile);
  device.profile.compute_units = device.profile.unit_workgroups = 1;
  return device;
}

static void test_pipeline_passes_wait_for_dependencies(void **) {
  static struct device devices[PROFILE_COUNT];
  for (int p = 0; p < PROFILE_COUNT; p++) {
    devices[p] = create_small_device(profile_names[p]);
    for (int e = p; e < COUNT(examples); e += PROFILE_COUNT) {
      treefft_problem problem = examples[e].problem;
      problem.batch = problem.input.batch_stride ? problem.batch : 60;
      treefft_plan *const plan = create_plan_on_device(&devices[p], &problem, "PIPELINE");
      assert_result_correct(plan, &problem);
      treefft_plan_destroy(plan);
    }
  }
}

/* With so small a cache the last pass discards the ring, which the CPU back end overwrites with NaN. */
static void test_pipeline_discards_ring_after_reading(void **) {
  static const treefft_problem problems[] = {
      {C2R, SHAPE(24, 70)},
      {SHAPE(1500), .in_place = true},
      {.kind = TREEFFT_CONVOLVE_REAL, SHAPE(20, 66), .filter_form = TREEFFT_FILTER_SPECTRUM},
      {.kind = TREEFFT_CONVOLVE, SHAPE(24, 50), .filter_form = TREEFFT_FILTER_SPECTRUM, .output.shape = {21, 45}}};
  static struct device devices[PROFILE_COUNT];
  for (int p = 0; p < PROFILE_COUNT; p++) {
    devices[p] = create_small_device(profile_names[p]);
    devices[p].profile.cache_bytes = 4096;
    for (int i = 0; i < COUNT(problems); i++) {
      treefft_problem problem = problems[i];
      problem.batch = 30;
      problem.precision = (p + i) % 2 ? TREEFFT_DOUBLE : TREEFFT_SINGLE;
      treefft_plan *const plan = create_plan_on_device(&devices[p], &problem, "PIPELINE");
      assert_in_range(parse_number_after(plan, " ring "), 1, problem.batch - 1);
      assert_plan_text_matches(plan, " discarded$");
      assert_result_correct(plan, &problem);
      treefft_plan_destroy(plan);
    }
  }
}

/* With so little local memory, two passes cannot take whole axes. */
static void test_pipeline_splits_axis_between_passes(void **) {
  static const treefft_kind kinds[] = {TREEFFT_C2C_FORWARD, TREEFFT_R2C, TREEFFT_C2R, TREEFFT_CONVOLVE,
                                       TREEFFT_CONVOLVE_REAL};
  static const treefft_problem shapes[] = {{SHAPE(1200, 6)}, {SHAPE(6, 200, 10), .in_place = true}};
  static struct device devices[PROFILE_COUNT];
  for (int p = 0; p < PROFILE_COUNT; p++) {
    devices[p] = create_small_device(profile_names[p]);
    devices[p].profile.workgroup_local_bytes = 4096;
    for (int k = 0; k < COUNT(kinds); k++) {
      treefft_problem problem = shapes[(p + k) % COUNT(shapes)];
      problem.kind = kinds[k];
      problem.batch = 7;
      const bool is_convolution = kinds[k] == TREEFFT_CONVOLVE || kinds[k] == TREEFFT_CONVOLVE_REAL;
      problem.filter_form = is_convolution ? TREEFFT_FILTER_SPECTRUM : problem.filter_form;
      treefft_plan *const plan = create_plan_on_device(&devices[p], &problem, "PIPELINE");
      assert_plan_text_matches(plan, "(SPLIT_RC|CONVOLVE_CRC) .* lag ");
      assert_result_correct(plan, &problem);
      treefft_plan_destroy(plan);
    }
  }
}

/* A plan whose root is BLUESTEIN, and whose child is forced too. */
struct nested_plan {
  struct device device;
  treefft_problem request;
  struct schedule schedule;
};

static void plan_nested_pipeline(struct arena *arena, void *context) {
  struct nested_plan *const nested = context;
  struct problem problem;
  problem_init_from_request(&problem, &nested->request, nullptr, false);
  struct planner *const planner = planner_create(arena, &nested->device.profile, "BLUESTEIN");
  const struct node *const root = search_find_tree(planner, &problem);
  const struct node *const pipeline = search_find_tree(
      planner_create(arena, &nested->device.profile, "PIPELINE,CONVOLVE_CRC"), root->child[0].node->problem);
  nested->schedule = schedule_create(planner, node_with_children(planner, root, &pipeline), &nested->request);
}

/* Bluestein's convolution is never the root, so no option can force it to be a pipeline. */
static void assert_three_passes(const char *profile, treefft_problem problem) {
  static struct nested_plan nested;
  nested = (struct nested_plan){.device = create_small_device(profile), .request = resolve_problem(problem)};
  struct arena arena = {};
  assert_int_equal(arena_run(&arena, plan_nested_pipeline, &nested), TREEFFT_SUCCESS);
  treefft_plan *const ordinary = create_plan(&problem, nullptr, profile), plan = *ordinary;
  plan.executable = test_calloc(1, executable_get_bytes(&nested.schedule));
  plan.work_bytes = (size_t)nested.schedule.work_bytes;
  plan_set_constraints(&plan, &nested.request, &(treefft_options){});
  const struct epoch epoch = {.device = &nested.device};
  if (executable_assemble(plan.executable, &epoch, &nested.schedule, &nested.request,
                          &(struct compile_request){.options = &(treefft_options){}}))
    fail_msg("%s", error_get_message());
  assert_leaves(&plan, "STOCKHAM_BLOCK_CC STOCKHAM STOCKHAM_BLOCK_CC ");
  assert_in_range(parse_number_after(&plan, " ring "), 1, problem.batch - 1);
  assert_result_correct(&plan, &problem);
  executable_clear(plan.executable);
  test_free(plan.executable);
  treefft_plan_destroy(ordinary);
  arena_free(&arena);
}

static void test_pipeline_shares_ring_among_three_passes(void **) {
  for (int p = 0; p < PROFILE_COUNT; p++)
    for (int variant = 0; variant < 4; variant++)
      assert_three_passes(profile_names[p], (treefft_problem){SHAPE(101), .batch = 150, .precision = variant % 2,
                                                              .in_place = variant / 2});
}

/* The cost model chooses among a scheme's variants, so this only checks that the examples cover them. */
static void assert_some_plan_has(const char *scheme, const char *pattern) {
  bool is_found = false;
  for (int e = 0; e < COUNT(examples) && !is_found; e++) {
    treefft_plan *const plan = create_plan(&examples[e].problem, scheme, "sm_90");
    is_found = plan_text_matches(plan, pattern);
    treefft_plan_destroy(plan);
  }
  if (!is_found)
    fail_msg("the examples need a %s with \"%s\"", scheme, pattern);
}

static void test_examples_cover_every_fusion_variant(void **) {
  assert_some_plan_has("PIPELINE", " ring 0$");
  assert_some_plan_has("PIPELINE", " ring [1-9]");
  assert_some_plan_has("PIPELINE", " bound");
  assert_some_plan_has("CLUSTER", " cluster ([35-79]|1[0-5])$");
  assert_some_plan_has("CLUSTER", "->local .* TILE_UNALIGNED");
  assert_some_plan_has("CLUSTER", " local->.* TILE_UNALIGNED");
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_pipeline_result_is_correct),
                                     cmocka_unit_test(test_pipeline_takes_forced_scheme),
                                     cmocka_unit_test(test_cluster_result_is_correct),
                                     cmocka_unit_test(test_cluster_exchanges_single_reals),
                                     cmocka_unit_test(test_cluster_convolves_in_three_passes),
                                     cmocka_unit_test(test_small_convolution_is_one_launch),
                                     cmocka_unit_test(test_pipeline_is_one_launch_after_clear),
                                     cmocka_unit_test(test_pipeline_reuses_ring_slots),
                                     cmocka_unit_test(test_pipeline_passes_wait_for_dependencies),
                                     cmocka_unit_test(test_pipeline_discards_ring_after_reading),
                                     cmocka_unit_test(test_pipeline_splits_axis_between_passes),
                                     cmocka_unit_test(test_pipeline_shares_ring_among_three_passes),
                                     cmocka_unit_test(test_examples_cover_every_fusion_variant)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
