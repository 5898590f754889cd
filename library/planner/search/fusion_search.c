/* The passes of one kernel share its threads, registers and local memory, so their tilings are chosen together. Each
 * pass has a short list of candidates, and the combinations with similar thread counts are costed. */
#include "library/planner/search/fusion_search.h"

#include <math.h>

#include "library/planner/cost/cost_model.h"
#include "library/planner/search/narrowing.h"
#include "shared/support/integer_math.h"

constexpr int MAX_TILING_CANDIDATES = 40;

struct tiling_candidate {
  struct stored_pass stored;
  int64_t wave_count;
  double seconds;
};

/* A problem's best tiling for each pair of a wave count and a number of resident workgroups. */
struct tiling_candidates {
  struct hash_entry entry;
  struct planner *planner;
  double min_cycles; /* of one workgroup; only for a pass of a cluster */
  int count;
  struct tiling_candidate *candidate[MAX_TILING_CANDIDATES];
};

/* In a full list, a new pair competes with the slowest candidate. */
static void offer_candidate(void *context, const struct tiled_pass *pass, double seconds) {
  struct tiling_candidates *const list = context;
  const int64_t wave_count = divide_up(pass->tiling->thread_count, list->planner->profile->wave_size);
  int index = 0, slowest = 0;
  for (; index < list->count; index++) {
    const struct tiling_candidate *const other = list->candidate[index];
    if (other->wave_count == wave_count && other->stored.pass.resident_workgroups == pass->resident_workgroups)
      break;
    slowest = other->seconds > list->candidate[slowest]->seconds ? index : slowest;
  }
  index = index == MAX_TILING_CANDIDATES ? slowest : index;
  if (index == list->count)
    list->candidate[list->count++] = ARENA_NEW(list->planner->arena, struct tiling_candidate, 1);
  else if (list->candidate[index]->seconds <= seconds)
    return;
  struct tiling_candidate *const candidate = list->candidate[index];
  stored_pass_assign(&candidate->stored, pass);
  candidate->wave_count = wave_count;
  candidate->seconds = seconds;
}

static const struct tiling_candidates *get_candidates(struct planner *planner, const struct problem *problem) {
  const XXH128_hash_t hash = problem_compute_hash(problem);
  struct tiling_candidates *list = hash_table_find(&planner->tiling_candidates, hash);
  if (!list) {
    list = ARENA_NEW(planner->arena, struct tiling_candidates, 1);
    list->planner = planner;
    hash_table_insert(&planner->tiling_candidates, &list->entry, hash);
    planner_enumerate_tilings(planner, problem, offer_candidate, list);
    list->min_cycles = INFINITY;
    for (int c = 0; c < list->count && fusion_uses_cluster(problem->fusion); c++)
      list->min_cycles =
          fmin(list->min_cycles, cost_get_min_pass_cycles(planner->profile, &list->candidate[c]->stored.pass));
    narrowing_record_cost(planner, problem, list->min_cycles);
  }
  return list;
}

struct fusion_search {
  struct subproblem_search *search;
  const struct decomposition *decomposition;
  const struct tiling_candidates *candidates[MAX_FUSED_PASSES];
  int64_t wave_count[MAX_FUSED_PASSES]; /* of the current kernel's passes */
  struct kernel_plan current, best;
  double best_seconds;
};

static void submit_kernel(const struct fusion_search *fusion, const struct kernel_plan *kernel, double seconds) {
  struct subproblem_search *const search = fusion->search;
  search_submit_tree(search, node_create_fused(search->planner, search->problem, search->scheme->name,
                                               fusion->decomposition, kernel, seconds));
}

static void evaluate_current_kernel(struct fusion_search *fusion) {
  struct planner *const planner = fusion->search->planner;
  planner->effort++;
  if (!kernel_plan_set_defaults(&fusion->current, planner->profile))
    return;
  const double seconds = kernel_plan_estimate_seconds(&fusion->current, planner->profile);
  if (seconds >= fusion->best_seconds)
    return;
  if (fusion->search->on_tree) {
    submit_kernel(fusion, &fusion->current, seconds);
    return;
  }
  fusion->best = fusion->current;
  fusion->best_seconds = seconds;
}

/* Tries each tiling of one pass whose wave count is within a third of those of the passes before it. */
static void choose_pass(struct fusion_search *fusion, int pass) {
  const struct tiling_candidates *const list = pass < MAX_FUSED_PASSES ? fusion->candidates[pass] : nullptr;
  if (!list) {
    evaluate_current_kernel(fusion);
    return;
  }
  for (int c = 0; c < list->count; c++) {
    const int64_t wave_count = list->candidate[c]->wave_count;
    bool is_similar = true;
    for (const int64_t *other = fusion->wave_count; other < fusion->wave_count + pass; other++)
      is_similar = is_similar && 3 * maximum(*other, wave_count) <= 4 * minimum(*other, wave_count);
    if (!is_similar)
      continue;
    fusion->wave_count[pass] = wave_count;
    fusion->current.pass[pass] = &list->candidate[c]->stored.pass;
    choose_pass(fusion, pass + 1);
  }
}

static bool are_similar_passes_too_slow(const struct subproblem_search *search,
                                        const struct decomposition *decomposition) {
  double cycles = 0;
  for (int c = 0; c < decomposition->child_count; c++)
    cycles += MIN_SIMILAR_CYCLES_RATIO * narrowing_get_similar_cost(search->planner, decomposition->problem[c]);
  return cycles > 0 && cost_get_cluster_lower_bound(search->planner->profile, cycles) >= search->cost_bound;
}

void search_fused_kernel(struct subproblem_search *search, const struct decomposition *decomposition) {
  if (are_similar_passes_too_slow(search, decomposition))
    return;
  struct fusion_search fusion = {.search = search,
                                 .decomposition = decomposition,
                                 .current = decomposition_begin_kernel(decomposition, search->problem),
                                 .best_seconds = search->cost_bound};
  double min_cycles = 0;
  for (int c = 0; c < decomposition->child_count; c++) {
    fusion.candidates[c] = get_candidates(search->planner, decomposition->problem[c]);
    if (!fusion.candidates[c]->count)
      return;
    min_cycles += fusion.candidates[c]->min_cycles;
    if (fusion_uses_cluster(search->problem->fusion) &&
        cost_get_cluster_lower_bound(search->planner->profile, min_cycles) >= search->cost_bound)
      return;
  }
  choose_pass(&fusion, 0);
  if (fusion.best.config.pass_count)
    submit_kernel(&fusion, &fusion.best, fusion.best_seconds);
}
