/* The invariants of every schedule. They are checked without running it, so problems of any size can be drawn. */
#include <fenv.h>

#include "clients/accuracy/step_groups.h"
#include "clients/tests/planner/support.h"
#include "kernels/launch/kernel.h"
#include "library/planner/schedule/schedule.h"
#include "library/planner/search/search.h"
#include "shared/support/error.h"
#include "shared/support/integer_math.h"

/* The caller sets the first four members. The schedule lasts until the arena is freed. */
struct planning {
  treefft_problem problem;
  treefft_options options;
  const struct profile *profile;
  bool generates_kernels;
  struct arena arena;
  struct schedule schedule;
};

#define REQUIRE(condition)                                                                                             \
  ((condition) ? (void)0                                                                                               \
               : arena_fail(&planning->arena, TREEFFT_INTERNAL_ERROR, "violated: %s\n%s", #condition,                  \
                            planning->schedule.text))

static bool regions_are_equal(const struct region *a, const struct region *b) {
  return a->array == b->array && (a->array != EXECUTION_WORK || (a->offset == b->offset && a->bytes == b->bytes));
}

static bool regions_overlap(const struct region *a, const struct region *b) {
  return a->array == EXECUTION_WORK && b->array == EXECUTION_WORK &&
         maximum(a->offset, b->offset) < minimum(a->offset + a->bytes, b->offset + b->bytes);
}

/* Returns the end of the work memory that the launch uses. */
static int64_t check_regions(struct planning *planning, const struct kernel_launch *launch) {
  int64_t end = 0;
  for (int slot = 0; slot <= SLOT_COUNT; slot++) {
    const struct region *const region = slot < SLOT_COUNT ? &launch->region[slot] : &launch->counters;
    for (const struct region *other = launch->region; other < launch->region + slot; other++)
      REQUIRE(!regions_overlap(region, other) || (slot <= SLOT_INTERMEDIATE && regions_are_equal(region, other)));
    REQUIRE(region->offset % TREEFFT_WORK_ALIGNMENT == 0);
    end = region->array == EXECUTION_WORK ? maximum(end, region->offset + region->bytes) : end;
  }
  REQUIRE(launch->region[SLOT_OUTPUT].array <= EXECUTION_WORK);
  const bool keeps_input = !planning->problem.in_place && !planning->options.may_overwrite_input;
  REQUIRE(!keeps_input || launch->region[SLOT_OUTPUT].array != EXECUTION_INPUT);
  REQUIRE(!keeps_input || launch->kernel->config.mode != FUSION_PIPELINE ||
          launch->region[SLOT_INTERMEDIATE].array != EXECUTION_INPUT);
  return end;
}

static void check_kernel(struct planning *planning, const struct kernel_program *kernel) {
  const struct profile *const profile = planning->profile;
  REQUIRE(kernel->config.mode != FUSION_PIPELINE || profile->vendor != VENDOR_AMD || planning->options.scheme);
  if (!planning->generates_kernels)
    return;
  struct table_list tables;
  const struct launch_config config = kernel_generate(&planning->arena, kernel, "kernel", &tables).config;
  REQUIRE(config.threads <= profile->workgroup_threads && config.local_bytes <= profile->workgroup_local_bytes);
  REQUIRE(config.cluster <= profile->cluster_workgroups);
}

/* Each launch reads what the last one wrote of the data, or of the filter. The work size is the end of the last
 * temporary. */
static void plan_and_check(struct arena *arena, void *context) {
  struct planning *const planning = context;
  const struct schedule *const schedule = &planning->schedule;
  struct planner *const planner = planner_create(arena, planning->profile, planning->options.scheme);
  struct problem problem;
  problem_init_from_request(&problem, &planning->problem, nullptr, planning->options.may_overwrite_input);
  feclearexcept(FE_ALL_EXCEPT);
  planning->schedule = schedule_create(planner, search_find_tree(planner, &problem), &planning->problem);
  REQUIRE(!fetestexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW));
  const struct region *data = &(struct region){.array = EXECUTION_INPUT};
  const struct region *filter = &(struct region){.array = EXECUTION_FILTER};
  int64_t end = 0;
  for (const struct kernel_launch *launch = schedule->launch; launch < schedule->launch + schedule->launch_count;
       launch++) {
    const struct region *const region = launch->region;
    if (launch->kernel->config.mode == FUSION_CLEAR_COUNTERS) {
      REQUIRE(regions_are_equal(&region[SLOT_OUTPUT], &launch[1].counters));
      continue;
    }
    REQUIRE(region[EXECUTION_FILTER].array != EXECUTION_WORK || regions_are_equal(&region[EXECUTION_FILTER], filter));
    const struct region **const source = regions_are_equal(&region[SLOT_INPUT], data) ? &data : &filter;
    REQUIRE(regions_are_equal(&region[SLOT_INPUT], *source));
    *source = &region[SLOT_OUTPUT];
    end = maximum(end, check_regions(planning, launch));
    check_kernel(planning, launch->kernel);
  }
  REQUIRE(data->array == EXECUTION_OUTPUT);
  REQUIRE(end == schedule->work_bytes);
}

static treefft_status run_planning(struct planning *planning) {
  planning->problem = resolve_problem(planning->problem);
  return arena_run(&planning->arena, plan_and_check, planning);
}

/* A forced scheme need not apply. */
static void assert_schedule_valid(struct planning planning) {
  const treefft_status status = run_planning(&planning);
  arena_free(&planning.arena);
  if (status && !(status == TREEFFT_UNSUPPORTED && planning.options.scheme))
    fail_msg("%s on %s: %s", format_token(&planning.problem), planning.profile->name, error_get_message());
}

static void test_schedule_is_valid_for_random_problems(void **) {
  constexpr int PROBLEM_COUNT = 240;
  static const char *const forced[] = {nullptr, nullptr, nullptr, "PIPELINE", "CLUSTER"};
  const struct case_selection selection = {.arguments = &(struct client_arguments){.precision = -1, .seed = 1},
                                           .min_elements = 1 << 12,
                                           .max_elements = 1 << 27,
                                           .has_callbacks = true};
  for (int index = 0; index < PROBLEM_COUNT; index++) {
    struct test_case test_case = {};
    if (!get_mixed_group(&selection).make(&selection, index, &test_case))
      continue;
    const treefft_options options = {.scheme = forced[index % COUNT(forced)],
                                     .may_overwrite_input = test_case.may_overwrite_input};
    assert_schedule_valid((struct planning){
        test_case.problem, options, profile_find(profile_names[index % PROFILE_COUNT]), .generates_kernels = true});
  }
}

static void test_schedule_is_valid_for_long_strided_problems(void **) {
  constexpr int PROBLEMS_PER_PROFILE = 24;
  static const treefft_problem regressions[] = {
      {C2R, SHAPE(32768), .output.strides = {2}},
      {C2R, SHAPE(16384), .precision = TREEFFT_DOUBLE, .output.strides = {2}},
      {C2R, SHAPE(32768), .precision = TREEFFT_HALF, .output.strides = {2}},
      {C2R, SHAPE(3, 32768), .output.strides = {65536, 2}},
      {TREEFFT_CONVOLVE_REAL, SHAPE(32768), .output.strides = {2}},
      {TREEFFT_R2R, SHAPE(32768), .types = {TREEFFT_DCT3}, .output.strides = {2}}};
  for (size_t p = 0; profile_get_builtin(p); p++)
    for (int i = 0; i < COUNT(regressions) + PROBLEMS_PER_PROFILE; i++) {
      const treefft_problem problem =
          i < COUNT(regressions) ? regressions[i] : draw_long_strided_problem(1000 * p + (size_t)i);
      assert_schedule_valid((struct planning){problem, .profile = profile_get_builtin(p), .generates_kernels = true});
    }
}

static void test_amd_schedule_has_no_pipeline_by_default(void **) {
  static const treefft_problem problems[] = {{SHAPE(512, 512), .batch = 1000},
                                             {SHAPE(1 << 17), .batch = 2000},
                                             {R2C, SHAPE(512, 512, 512)},
                                             {SHAPE(65521), .batch = 2000}};
  for (size_t p = 0; profile_get_builtin(p); p++)
    for (int i = 0; i < COUNT(problems) && profile_get_builtin(p)->vendor == VENDOR_AMD; i++)
      assert_schedule_valid((struct planning){problems[i], .profile = profile_get_builtin(p)});
}

static void test_single_transform_is_one_cluster_launch(void **) {
  static const treefft_problem problems[] = {
      {SHAPE(16384)}, {SHAPE(10000), .in_place = true}, {SHAPE(128, 128)}, {R2C, SHAPE(32, 32, 32)}};
  for (int i = 0; i < COUNT(problems); i++) {
    struct planning planning = {problems[i], .profile = profile_find("sm_90")};
    assert_int_equal(run_planning(&planning), TREEFFT_SUCCESS);
    assert_int_equal(planning.schedule.launch_count, 1);
    assert_contains(planning.schedule.text, "CS_CLUSTER");
    arena_free(&planning.arena);
  }
}

static void test_cache_hints_depend_on_problem_size(void **) {
  static const struct {
    treefft_problem problem;
    enum ir_caching load, first_store, last_store;
  } cases[] = {{{SHAPE(100, 100, 100)}, IR_CACHED, IR_CACHED, IR_CACHED},
               {{SHAPE(160, 160, 160)}, IR_STREAMING, IR_CACHED, IR_STREAMING},
               {{SHAPE(1024), .batch = 65536}, IR_CACHED, IR_STREAMING, IR_STREAMING}};
  for (int i = 0; i < COUNT(cases); i++) {
    struct planning planning = {cases[i].problem, .profile = profile_find("sm_90")};
    assert_int_equal(run_planning(&planning), TREEFFT_SUCCESS);
    const struct kernel_program *const first = planning.schedule.launch[0].kernel;
    const struct kernel_program *const last = planning.schedule.launch[planning.schedule.launch_count - 1].kernel;
    assert_int_equal(first->tile[0].operand[LOAD].caching, cases[i].load);
    assert_int_equal(last->tile[0].operand[LOAD].caching, cases[i].load);
    assert_int_equal(first->tile[first->config.pass_count - 1].operand[STORE].caching, cases[i].first_store);
    assert_int_equal(last->tile[last->config.pass_count - 1].operand[STORE].caching, cases[i].last_store);
    arena_free(&planning.arena);
  }
}

static void test_profile_adapts_to_units_and_rates(void **) {
  struct profile mi300a = *profile_find("gfx942"), h200 = *profile_find("sm_90");
  profile_set_units(&mi300a, 228);
  assert_int_equal(mi300a.die_count, 6);
  profile_set_rates(&h200, 1755, 3352);
  assert_memory_equal(&h200, profile_find("sm_90"), sizeof h200);
  profile_set_units(&h200, 132);
  assert_memory_equal(&h200, profile_find("sm_90"), sizeof h200);
  struct profile pcie = h200;
  profile_set_rates(&pcie, 1755, 2039);
  assert_int_equal(pcie.peak_gigabytes_per_second, 2000);
  assert_true(pcie.weights.gigabytes_per_second < 0.6 * h200.weights.gigabytes_per_second);
  profile_set_rates(&h200, 1980, 4814);
  assert_int_equal(h200.peak_gigabytes_per_second, 4800);
  assert_memory_equal(&h200.weights, &profile_find("sm_90")[1].weights, sizeof h200.weights);
}

/* The grid has whole blocks of workgroups, which are reordered, and a partial one. */
static void test_tiles_grouped_by_die_cover_the_grid(void **) {
  const struct example example = {
      "KERNEL_STOCKHAM_BLOCK_CC", "STOCKHAM_BLOCK_CC ", {SHAPE(512, 601), .axes = 1}, nullptr};
  struct planning planning = {example.problem, {.scheme = example.scheme}, .profile = profile_find("gfx942")};
  assert_int_equal(run_planning(&planning), TREEFFT_SUCCESS);
  assert_int_equal(planning.schedule.launch->kernel->config.die_count, 8);
  assert_true(planning.schedule.launch->workgroup_count > 64 && planning.schedule.launch->workgroup_count % 64);
  arena_free(&planning.arena);
  assert_example(&example, "gfx942");
}

static void test_device_partition_gets_portable_clusters(void **) {
  struct profile partition = *profile_find("sm_90");
  partition.compute_units = 16;
  for (size_t length = 1 << 13; length <= 1 << 16; length *= 2) {
    struct planning planning = {{SHAPE(length)}, {.scheme = "CLUSTER"}, .profile = &partition};
    assert_int_equal(run_planning(&planning), TREEFFT_SUCCESS);
    assert_in_range(planning.schedule.launch->kernel->config.workgroups_per_item[0], 2, PORTABLE_CLUSTER_SIZE);
    arena_free(&planning.arena);
  }
}

static void test_schedule_is_valid_for_very_long_transforms(void **) {
  constexpr int64_t GREATEST_PRIME = MAX_BLUESTEIN_LENGTH - 39;
  assert_int_equal(find_smallest_prime_factor(GREATEST_PRIME), GREATEST_PRIME);
  static const treefft_problem problems[] = {{SHAPE(1 << 27)},
                                             {SHAPE((size_t)1 << 33), .in_place = true},
                                             {R2C, SHAPE(3486784401)},
                                             {C2R, SHAPE((size_t)1 << 30), .precision = TREEFFT_HALF},
                                             {SHAPE(GREATEST_PRIME), .precision = TREEFFT_DOUBLE},
                                             {C2R, SHAPE(GREATEST_PRIME)},
                                             {R2C, SHAPE((size_t)131071 * GREATEST_PRIME)},
                                             {SHAPE(2048, 2048, 2048)},
                                             {SHAPE(17, 19, 23, 29, 31, 37, 41, 43)}};
  for (int i = 0; i < COUNT(problems); i++)
    for (int p = 0; p < PROFILE_COUNT; p++)
      assert_schedule_valid(
          (struct planning){problems[i], .profile = profile_find(profile_names[p]), .generates_kernels = true});
}

/* Each of Rader's primes needs about six tables, and a pipeline has those of all its passes. */
static void test_kernel_takes_many_tables(void **) {
  static const treefft_problem problems[] = {
      {SHAPE(142, 86, 73, 134)}, {R2C, SHAPE(71, 146, 82, 67), .batch = 101}, {SHAPE(142, 17, 134, 47), .batch = 101}};
  for (int i = 0; i < COUNT(problems); i++)
    assert_schedule_valid(
        (struct planning){problems[i], {.scheme = "PIPELINE"}, profile_find("sm_90"), .generates_kernels = true});
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_schedule_is_valid_for_random_problems),
                                     cmocka_unit_test(test_schedule_is_valid_for_long_strided_problems),
                                     cmocka_unit_test(test_amd_schedule_has_no_pipeline_by_default),
                                     cmocka_unit_test(test_schedule_is_valid_for_very_long_transforms),
                                     cmocka_unit_test(test_device_partition_gets_portable_clusters),
                                     cmocka_unit_test(test_single_transform_is_one_cluster_launch),
                                     cmocka_unit_test(test_cache_hints_depend_on_problem_size),
                                     cmocka_unit_test(test_profile_adapts_to_units_and_rates),
                                     cmocka_unit_test(test_tiles_grouped_by_die_cover_the_grid),
                                     cmocka_unit_test(test_kernel_takes_many_tables)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
