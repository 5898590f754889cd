/* The leaf: the whole problem in one tile program, with the tiling that has the least cost. */
#include "library/planner/schemes/schemes.h"
#include "library/planner/search/forcing.h"
#include "library/planner/search/leaf_names.h"

/* A problem's best tiling. A search may come back to a problem with a higher cost bound, so this is kept. */
struct best_tiling {
  struct hash_entry entry;
  struct stored_pass *stored; /* null if no tiling fits */
  double seconds;
  bool is_diagonal;
};

struct leaf_search {
  struct subproblem_search *search;
  const char *forced_name; /* null, or the name that the tiling must have */
  struct best_tiling *best;
};

static void submit_leaf(struct subproblem_search *search, const struct best_tiling *tiling) {
  if (!tiling->stored || tiling->seconds >= search->cost_bound)
    return;
  struct kernel_plan kernel = {.pass = {&tiling->stored->pass}, .config.pass_count = 1};
  kernel_plan_set_defaults(&kernel, search->planner->profile);
  kernel.parameters.value[PARAMETER_IS_DIAGONAL] = tiling->is_diagonal;
  search_submit_tree(search, node_create_leaf(search->planner, search->problem, &kernel, tiling->seconds));
}

static void store_tiling(struct arena *arena, struct best_tiling *tiling, const struct tiled_pass *pass,
                         double seconds) {
  if (!tiling->stored)
    tiling->stored = ARENA_NEW(arena, struct stored_pass, 1);
  stored_pass_assign(tiling->stored, pass);
  tiling->seconds = seconds;
}

static void submit_each_tiling(void *context, const struct tiled_pass *pass, double seconds) {
  struct subproblem_search *const search = context;
  struct best_tiling tiling = {};
  if (seconds < search->cost_bound)
    store_tiling(search->planner->arena, &tiling, pass, seconds);
  submit_leaf(search, &tiling);
}

static bool has_forced_name(const struct leaf_search *leaf, const struct tiled_pass *pass) {
  if (leaf->forced_name == leaf_names[NAME_DIAGONAL])
    return pass->can_be_diagonal;
  return !leaf->forced_name || leaf->forced_name == get_alignment_name(leaf->search->problem, pass->tiling);
}

static void keep_best_tiling(void *context, const struct tiled_pass *pass, double seconds) {
  const struct leaf_search *const leaf = context;
  if ((!leaf->best->stored || seconds < leaf->best->seconds) && has_forced_name(leaf, pass))
    store_tiling(leaf->search->planner->arena, leaf->best, pass, seconds);
}

static const struct best_tiling *find_best_tiling(struct subproblem_search *search) {
  struct planner *const planner = search->planner;
  const XXH128_hash_t hash = problem_compute_hash(search->problem);
  struct leaf_search leaf = {.search = search, .best = hash_table_find(&planner->best_tilings, hash)};
  if (leaf.best)
    return leaf.best;
  leaf.best = ARENA_NEW(planner->arena, struct best_tiling, 1);
  hash_table_insert(&planner->best_tilings, &leaf.best->entry, hash);
  for (int name = NAME_ALIGNED; name <= NAME_DIAGONAL; name++)
    if (forcing_includes_name(planner->forced_names, leaf_names[name]))
      leaf.forced_name = leaf_names[name];
  planner_enumerate_tilings(planner, search->problem, keep_best_tiling, &leaf);
  leaf.best->is_diagonal = leaf.best->stored && leaf.forced_name == leaf_names[NAME_DIAGONAL];
  if (!leaf.best->stored && leaf.forced_name) { /* the name may apply to another leaf of the tree */
    leaf.forced_name = nullptr;
    planner_enumerate_tilings(planner, search->problem, keep_best_tiling, &leaf);
  }
  return leaf.best;
}

/* Whether the profile's policy says that several passes cannot beat this leaf. */
static bool is_optimal(const struct profile *profile, const struct node *leaf) {
  const struct tiling_policy *const policy = &profile->policy.tiling;
  if (leaf->name == leaf_names[NAME_STOCKHAM])
    return (leaf->pass->resident_workgroups > 1 || profile->cluster_workgroups == 1) &&
           (double)leaf->pass->workgroup_count > policy->row_split_occupancy * profile->compute_units;
  return problem_count_dimensions(leaf->problem) == 1 &&
         leaf->problem->axis[0].length <= policy->max_unsplit_column_length;
}

void propose_leaf(struct subproblem_search *search) {
  if (problem_is_fused(search->problem))
    return;
  if (search->on_tree)
    planner_enumerate_tilings(search->planner, search->problem, submit_each_tiling, search);
  else
    submit_leaf(search, find_best_tiling(search));
  search->is_complete = search->best && is_optimal(search->planner->profile, search->best);
}
