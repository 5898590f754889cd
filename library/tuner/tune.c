/* Hill climbing from the cost model's tree. Each round times mutations of single nodes of the best tree so far, and
 * then the combination of the best mutation of each node. Whole plans are timed, so what a kernel leaves in the cache
 * counts. */
#include "library/tuner/tune.h"

#include "library/planner/wisdom/serialized_plan.h"
#include "library/runtime/calibration.h"
#include "library/runtime/resources/registry.h"
#include "library/runtime/wisdom_access.h"
#include "library/tuner/tuning_session.h"
#include "shared/support/error.h"

constexpr int MAX_ROUNDS = 6;
constexpr int MAX_ROUND_CANDIDATES = 64;
/* A mutation is combined with others only if it takes less than this fraction of the time. */
constexpr double MAX_COMBINED_RATIO = 0.995;

/* By effort. Schemes are varied first, since they replace whole kernels. */
static const struct tuning_schedule {
  double max_cost_ratio; /* of a mutation, by the cost model */
  int round_count;
  int candidate_counts[MAX_ROUNDS][MUTATION_KIND_COUNT];
} tuning_schedules[] = {
    [TREEFFT_ESTIMATE] = {1.6, 2, {{8, 5, 0}, {2, 8, 0}}}, /* only for time_plans() */
    [TREEFFT_MEASURE] = {1.6, 3, {{6, 4, 0}, {2, 7, 0}, {0, 0, 7}}},
    [TREEFFT_EXHAUSTIVE] = {2.2, 6, {{24, 16, 0}, {12, 32, 0}, {0, 8, 24}, {8, 24, 0}, {0, 0, 24}, {0, 0, 16}}}};

struct tuner {
  struct tuning_session session;
  const treefft_problem *request;
  treefft_timing_callback *on_timing;
  struct tuning_candidate *improvements[2 * MAX_ROUNDS]; /* each candidate that has been the fastest, in order */
  int improvement_count;
};

/* The candidates that are timed together. The first is the best so far. */
struct candidate_set {
  int count;
  struct tuning_candidate *candidate[MAX_ROUND_CANDIDATES];
};

/* Null if the tree is null or not new, or if the set is full. */
static struct tuning_candidate *add_candidate(struct tuner *tuner, struct candidate_set *set, const struct node *tree) {
  struct tuning_candidate *const candidate =
      tree && set->count < MAX_ROUND_CANDIDATES ? session_add_candidate(&tuner->session, tree) : nullptr;
  if (candidate)
    set->candidate[set->count++] = candidate;
  return candidate;
}

/* If one kind has too few mutations, the next kind gets the difference. */
static void generate_candidates(struct tuner *tuner, struct candidate_set *set, double max_cost_ratio,
                                const int *candidate_counts) {
  struct planner *const planner = tuner->session.planner;
  const struct node *const tree = set->candidate[0]->tree;
  struct mutation_pool pool = mutation_pool_create(planner, tree, max_cost_ratio);
  int missing_count = 0;
  for (int kind = 0; kind < MUTATION_KIND_COUNT; kind++) {
    missing_count += candidate_counts[kind];
    const struct plan_mutation *mutation = nullptr;
    while (missing_count && (mutation = mutation_pool_take(&pool, kind))) {
      struct tuning_candidate *const candidate = add_candidate(tuner, set, apply_mutations(planner, tree, mutation, 1));
      if (candidate) {
        candidate->mutation = mutation;
        missing_count--;
      }
    }
  }
}

/* The first `built_count` candidates have been built before. Returns the fastest. */
static struct tuning_candidate *measure_candidates(struct tuner *tuner, struct candidate_set *set, int built_count) {
  session_build(&tuner->session, set->candidate + built_count, set->count - built_count);
  struct tuning_candidate *const fastest = session_find_fastest(&tuner->session, set->candidate, set->count);
  if (fastest != set->candidate[0])
    tuner->improvements[tuner->improvement_count++] = fastest;
  return fastest;
}

static bool is_best_for_its_target(const struct candidate_set *set, const struct tuning_candidate *candidate) {
  for (int i = 1; i < set->count; i++) {
    const struct tuning_candidate *const other = set->candidate[i];
    if (other->mutation && other->mutation->target == candidate->mutation->target &&
        other->seconds < candidate->seconds)
      return false;
  }
  return true;
}

/* The tree with the best mutation of each node, or null if fewer than two nodes have gained. */
static const struct node *combine_mutations(struct tuner *tuner, const struct candidate_set *set) {
  const struct tuning_candidate *const original = set->candidate[0];
  struct plan_mutation mutations[MAX_ROUND_CANDIDATES];
  int count = 0;
  for (int i = 1; i < set->count; i++) {
    const struct tuning_candidate *const candidate = set->candidate[i];
    if (candidate->mutation && candidate->seconds < MAX_COMBINED_RATIO * original->seconds &&
        is_best_for_its_target(set, candidate))
      mutations[count++] = *candidate->mutation;
  }
  return count > 1 ? apply_mutations(tuner->session.planner, original->tree, mutations, count) : nullptr;
}

static void run_rounds(struct tuner *tuner, const struct node *tree_with_wisdom) {
  const struct tuning_schedule *const schedule = &tuning_schedules[tuner->session.options->effort];
  struct candidate_set set = {1, {tuner->session.baseline}};
  add_candidate(tuner, &set, tree_with_wisdom);
  for (int round = 0; round < schedule->round_count && !(round && session_is_past_deadline(&tuner->session)); round++) {
    generate_candidates(tuner, &set, schedule->max_cost_ratio, schedule->candidate_counts[round]);
    struct tuning_candidate *const fastest = measure_candidates(tuner, &set, round > 0);
    const struct node *const combined = combine_mutations(tuner, &set);
    set = (struct candidate_set){1, {fastest}};
    if (add_candidate(tuner, &set, combined))
      set = (struct candidate_set){1, {measure_candidates(tuner, &set, 1)}};
  }
}

/* If the last improvement was due to noise or gives a wrong result, an earlier one may still be confirmed. */
static const struct tuning_candidate *select_result(struct tuner *tuner) {
  for (int i = tuner->improvement_count - 1; i >= 0; i--)
    if (session_confirm(&tuner->session, tuner->improvements[i]))
      return tuner->improvements[i];
  return tuner->session.baseline;
}

static void save_kernels(const struct tuning_candidate *candidate) {
  for (int i = 0; i < candidate->executable->launch_count; i++)
    loaded_kernel_save(candidate->executable->launch[i].kernel);
}

/* Creates the session's planner, and returns the problem. */
static const struct problem *begin_planning(struct arena *arena, struct tuner *tuner) {
  struct tuning_session *const session = &tuner->session;
  const struct device *const device = session->epoch->device;
  const struct profile *const profile =
      calibration_apply(arena, &device->profile, wisdom_format_device(arena, device), session->options);
  session->planner = planner_create(arena, profile, nullptr);
  struct problem *const problem = ARENA_NEW(arena, struct problem, 1);
  problem_init_from_request(problem, tuner->request, nullptr, session->options->may_overwrite_input);
  return problem;
}

static void tune_and_store(struct arena *arena, void *context) {
  struct tuner *const tuner = context;
  struct tuning_session *const session = &tuner->session;
  const char *const device_name = wisdom_format_device(arena, session->epoch->device);
  const struct problem *const problem = begin_planning(arena, tuner);
  struct planner *const planner = session->planner;
  if (wisdom_get_effort(planner, device_name, problem) >= session->options->effort)
    return;
  const struct wisdom_lookup lookup = wisdom_make_lookup(device_name);
  session_begin(session, tuner->request, search_find_tree(planner, problem));
  run_rounds(tuner, find_tree_with_wisdom(planner, problem, &lookup, search_find_tree));
  const struct tuning_candidate *const result = select_result(tuner);
  save_kernels(session->baseline);
  if (result != session->baseline)
    save_kernels(result);
  wisdom_store_tree(planner, device_name, result->tree, session->options->effort, result != session->baseline);
  executable_invalidate_all();
}

static void time_and_report(struct arena *arena, void *context) {
  struct tuner *const tuner = context;
  struct tuning_session *const session = &tuner->session;
  const struct problem *const problem = begin_planning(arena, tuner);
  session_begin(session, tuner->request, search_find_tree(session->planner, problem));
  run_rounds(tuner, nullptr);
  for (const struct tuning_candidate *candidate = session->candidates; candidate; candidate = candidate->next)
    if (candidate->is_valid)
      tuner->on_timing(session->options->context,
                       &(treefft_timing){tuner->request, plan_serialize(arena, candidate->tree), candidate->seconds});
}

static treefft_status run_tuner(struct tuner *tuner, const struct device *device,
                                void (*work)(struct arena *arena, void *tuner)) {
  TRY(epoch_acquire(device, &tuner->session.epoch));
  struct arena arena = {};
  const treefft_status status = arena_run(&arena, work, tuner);
  session_end(&tuner->session);
  arena_free(&arena);
  registry_release(tuner->session.epoch);
  return status ? FAIL(status, "while tuning: %s", error_get_message()) : TREEFFT_SUCCESS;
}

treefft_status tune_problem(const struct device *device, const treefft_problem *request,
                            const treefft_options *options) {
  return run_tuner(&(struct tuner){.session.options = options, .request = request}, device, tune_and_store);
}

treefft_status time_plans(const struct device *device, const treefft_problem *request, const treefft_options *options,
                          treefft_timing_callback *on_timing) {
  return run_tuner(&(struct tuner){.session.options = options, .request = request, .on_timing = on_timing}, device,
                   time_and_report);
}
