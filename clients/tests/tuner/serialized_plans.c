/* Serialized plans: they select the tree that they were written from, apply to similar problems, and are ignored where
 * they do not apply. No kernel is run. */
#include "clients/common/random.h"
#include "clients/tests/tuner/support.h"
#include "library/planner/problem/request.h"
#include "library/planner/wisdom/key.h"
#include "library/planner/wisdom/serialized_plan.h"
#include "library/runtime/wisdom_access.h"
#include "library/store/wisdom.h"
#include "library/tuner/mutations.h"
#include "shared/layout/layout.h"

#define DEVICE "cuda sm_90 a device"

static const treefft_problem problems[] = {
    {.rank = 1, .shape = {4096}, .batch = 16384},
    {.rank = 1, .shape = {65536}, .batch = 1024},
    {.rank = 1, .shape = {1 << 20}, .batch = 64, .in_place = true},
    {.rank = 1, .shape = {100003}, .batch = 100},
    {.precision = TREEFFT_DOUBLE, .rank = 1, .shape = {1009}, .batch = 3000},
    {.kind = TREEFFT_R2C, .rank = 3, .shape = {96, 96, 96}},
    {.kind = TREEFFT_C2R, .precision = TREEFFT_HALF, .rank = 2, .shape = {1000, 1000}, .batch = 60},
    {.rank = 3, .shape = {256, 256, 256}}};
constexpr int PROBLEM_COUNT = sizeof problems / sizeof *problems;

static const struct problem *create_problem(struct arena *arena, treefft_problem request) {
  struct problem *const problem = ARENA_NEW(arena, struct problem, 1);
  assert_int_equal(layout_resolve(&request), TREEFFT_SUCCESS);
  problem_init_from_request(problem, &request, nullptr, false);
  return problem;
}

static struct planner *create_planner(struct arena *arena, const char *profile) {
  return planner_create(arena, profile_find(profile), nullptr);
}

static void assert_round_trip(struct planner *planner, const struct node *tree) {
  const char *const text = plan_serialize(planner->arena, tree);
  const struct node *const deserialized = plan_deserialize(planner, tree->problem, text);
  if (!deserialized || !trees_are_equal(tree, deserialized))
    fail_msg("the text does not select its tree: %s", text);
}

static void test_default_tree_round_trips(struct arena *arena, void *) {
  static const char *const profiles[] = {"sm_90", "gfx90a", "cpu"};
  for (int i = 0; i < 3 * PROBLEM_COUNT; i++) {
    struct planner *const planner = create_planner(arena, profiles[i % 3]);
    assert_round_trip(planner, search_find_tree(planner, create_problem(arena, problems[i / 3])));
  }
}

static void test_mutated_tree_round_trips(struct arena *arena, void *) {
  int mutation_counts[MUTATION_KIND_COUNT] = {};
  for (int i = 0; i < PROBLEM_COUNT; i++) {
    struct planner *const planner = create_planner(arena, PROFILE);
    const struct node *const tree = search_find_tree(planner, create_problem(arena, problems[i]));
    struct mutation_pool pool = mutation_pool_create(planner, tree, 2);
    const struct plan_mutation *mutation = nullptr;
    for (int kind = 0; kind < MUTATION_KIND_COUNT; kind++)
      for (int n = 0; n < 5 && (mutation = mutation_pool_take(&pool, kind)); n++, mutation_counts[kind]++)
        assert_round_trip(planner, apply_mutations(planner, tree, mutation, 1));
  }
  for (int kind = 0; kind < MUTATION_KIND_COUNT; kind++)
    assert_true(mutation_counts[kind] >= PROBLEM_COUNT);
}

static const char *plan_with_wisdom(struct arena *arena, const char *device_name, const struct problem *problem) {
  const struct wisdom_lookup lookup = wisdom_make_lookup(device_name);
  return plan_serialize(arena,
                        find_tree_with_wisdom(create_planner(arena, PROFILE), problem, &lookup, search_find_tree));
}

/* Stores the node's kernel with a parameter value that the cost model never chooses. */
#define MARKER "twiddle-rows 77"
static void store_marked_kernel(struct planner *planner, const struct node *node) {
  struct tuning_parameters parameters = node->kernel->parameters;
  parameters.value[PARAMETER_DIRECT_TWIDDLE_RADIX] = 77;
  const struct node *const marked = node_with_parameters(planner, node, &parameters);
  assert_non_null(marked);
  wisdom_store_tree(planner, DEVICE, marked, TREEFFT_MEASURE, true);
}

static int count_marked_kernels(struct arena *arena, const char *device_name, treefft_problem request) {
  return count_occurrences(plan_with_wisdom(arena, device_name, create_problem(arena, request)), MARKER);
}

static void test_wisdom_applies_to_other_batches_and_to_subproblems(struct arena *arena, void *) {
  struct planner *const planner = create_planner(arena, PROFILE);
  treefft_problem rows = problems[0];
  store_marked_kernel(planner, search_find_tree(planner, create_problem(arena, rows)));
  assert_int_equal(count_marked_kernels(arena, wisdom_format_target_prefix(arena, planner->profile), rows), 1);
  assert_int_equal(count_marked_kernels(arena, "cuda sm_90 another", rows), 0);
  rows.batch = 20001;
  assert_int_equal(count_marked_kernels(arena, DEVICE, rows), 1);
  rows.input.batch_stride = 4100;
  assert_int_equal(count_marked_kernels(arena, DEVICE, rows), 0);
  assert_int_equal(count_marked_kernels(arena, DEVICE, (treefft_problem){.rank = 1, .shape = {4096}, .batch = 20}), 0);

  const treefft_problem plane = {.rank = 2, .shape = {8192, 8192}};
  const struct node *const root = search_find_tree(planner, create_problem(arena, plane)), *subtree = root;
  while (!subtree->kernel)
    subtree = subtree->child[0].node;
  assert_ptr_not_equal(subtree, root);
  store_marked_kernel(planner, subtree);
  assert_int_equal(count_marked_kernels(arena, DEVICE, plane), 1);
}

static void test_inapplicable_wisdom_is_ignored(struct arena *arena, void *) {
  struct planner *const planner = create_planner(arena, PROFILE);
  const struct node *const tree = search_find_tree(planner, create_problem(arena, problems[0]));
  const char *const default_plan = plan_serialize(arena, tree);
  struct text unknown_parameter = {.arena = arena}, excess_occupancy = {.arena = arena};
  text_append(&unknown_parameter, "%s unknown 1", default_plan);
  text_append(&excess_occupancy, "%.*s] resident 1000", (int)strcspn(default_plan, "]"), default_plan);
  const char *const texts[] = {"NEW_SCHEME (dft 64 to work 1)", "L1D_CC (dft 7 to work 1)",
                               "KERNEL [threads 1 extents 4096,1 passes 0:4096] resident 1", unknown_parameter.data,
                               excess_occupancy.data};
  for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
    ASSERT_SUCCESS(wisdom_add(
        &(struct wisdom_entry){DEVICE, key_format_exact(arena, tree->problem), texts[i], TREEFFT_MEASURE}, 1));
    assert_string_equal(plan_with_wisdom(arena, DEVICE, tree->problem), default_plan);
    assert_int_equal(wisdom_get_effort(planner, DEVICE, tree->problem), TREEFFT_ESTIMATE);
  }
}

static void test_corrupted_text_selects_legal_tree_or_none(struct arena *arena, void *) {
  static const char characters[] = "0123456789 ,:;()[]-K";
  int applied_count = 0;
  for (uint64_t seed = 0; seed < PROBLEM_COUNT; seed++) {
    struct planner *const planner = create_planner(arena, PROFILE);
    const struct node *const tree = search_find_tree(planner, create_problem(arena, problems[seed]));
    for (uint64_t trial = 0; trial < 150; trial++) {
      char *const text = (char *)plan_serialize(arena, tree);
      const uint64_t bits = random_bits(seed, trial);
      text[bits % strlen(text)] = characters[(bits >> 32) % sizeof characters];
      const struct node *const selected = plan_deserialize(planner, tree->problem, text);
      if (selected)
        assert_round_trip(planner, selected);
      applied_count += selected != nullptr;
    }
  }
  assert_in_range(applied_count, 1, 300);
}

static void run_in_arena(void **state) {
  ASSERT_SUCCESS(arena_run_temporary(*(void (**)(struct arena *, void *))*state, nullptr));
}

#define ARENA_TEST(test)                                                                                               \
  {                                                                                                                    \
    #test, run_in_arena, set_up_tuner_test, leave_test_directory, &(typeof(&(test))) { test }                          \
  }

int main(void) {
  const struct CMUnitTest tests[] = {
      ARENA_TEST(test_default_tree_round_trips), ARENA_TEST(test_mutated_tree_round_trips),
      ARENA_TEST(test_wisdom_applies_to_other_batches_and_to_subproblems),
      ARENA_TEST(test_inapplicable_wisdom_is_ignored), ARENA_TEST(test_corrupted_text_selects_legal_tree_or_none)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
