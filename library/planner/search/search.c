/* A depth-first search with memoisation, pruned by branch and bound. */
#include "library/planner/search/search.h"

#include <inttypes.h>
#include <math.h>

#include "library/planner/cost/cost_model.h"
#include "library/planner/search/cache_policy.h"
#include "library/planner/search/forcing.h"
#include "library/planner/search/fusion_search.h"
#include "library/planner/search/narrowing.h"
#include "shared/support/integer_math.h"

/* What trying one child of a decomposition adds to the planner's effort. */
constexpr int64_t EFFORT_PER_CHILD = 3;

struct memo_entry {
  struct hash_entry entry;
  const struct node *node; /* null if no tree takes less than the cost bound */
  double cost_bound;
};

/* The problems that one running scheme works on. */
struct search_scratch {
  struct search_scratch *next_free;
  struct problem rewritten, child[MAX_CHILDREN];
};

void search_run_scheme(struct subproblem_search *search, const struct scheme *scheme) {
  struct planner *const planner = search->planner;
  search->scheme = scheme;
  search->scratch = planner->free_scratch ? planner->free_scratch : ARENA_NEW(planner->arena, struct search_scratch, 1);
  planner->free_scratch = search->scratch->next_free;
  scheme->propose(search);
  search->scratch->next_free = planner->free_scratch;
  planner->free_scratch = search->scratch;
}

static bool is_eligible(const struct subproblem_search *search, const struct scheme *scheme) {
  if (search->is_forced)
    return !scheme->name || forcing_includes_name(search->planner->forced_names, scheme->name);
  return !scheme->is_last_resort || search_is_measured(search) || isinf(search->cost_bound);
}

void search_run_all_schemes(struct subproblem_search *search) {
  for (const struct scheme *scheme = schemes; scheme->propose && !search->is_complete; scheme++)
    if (is_eligible(search, scheme))
      search_run_scheme(search, scheme);
}

struct problem *search_copy_problem(const struct subproblem_search *search) {
  problem_assign(&search->scratch->rewritten, search->problem);
  return &search->scratch->rewritten;
}

struct decomposition search_begin_decomposition(const struct subproblem_search *search, int child_count) {
  struct decomposition decomposition = {.child_count = child_count};
  for (int c = 0; c < child_count; c++)
    decomposition.problem[c] = &search->scratch->child[c];
  return decomposition;
}

bool search_can_beat_cost_bound(const struct subproblem_search *search, int kernel_count) {
  const struct problem *const problem = search->problem;
  const double input_bytes = problem_count_side_bytes(problem, LOAD);
  const double output_bytes = problem_count_side_bytes(problem, STORE);
  double pass_count = kernel_count;
  if (problem_is_fused(problem))
    pass_count = 1;
  else if (fmax(input_bytes, output_bytes) >= 1.3 * fmin(input_bytes, output_bytes))
    pass_count = fmin(kernel_count, 1.5); /* the intermediates may be as small as the smaller side */
  return !search->is_complete &&
         cost_get_lower_bound(search->planner->profile, problem, pass_count) < search->cost_bound;
}

void search_submit_tree(struct subproblem_search *search, const struct node *root) {
  if (!root || root->seconds >= search->cost_bound ||
      (search->is_forced && !forcing_accepts_tree(search->planner->forced_names, root)))
    return;
  if (search->on_tree) {
    search->on_tree(search, root);
    return;
  }
  search->best = root;
  search->cost_bound = root->seconds;
}

static const struct node *search_problem(struct planner *planner, const struct problem *problem, double cost_bound,
                                         bool is_forced) {
  struct subproblem_search search = {
      .planner = planner, .problem = problem, .is_forced = is_forced, .cost_bound = cost_bound};
  /* A fused kernel has one scheme, so one that is forced must not lose to another. */
  for (const struct scheme *scheme = schemes; planner->forced_names && problem_is_fused(problem) && scheme->propose;
       scheme++)
    if (scheme->name && forcing_includes_name(planner->forced_names, scheme->name))
      search_run_scheme(&search, scheme);
  if (!search.best)
    search_run_all_schemes(&search);
  return search.best;
}

/* The best tree, or null if none takes less than the cost bound. A tree from the memo may take longer. */
static const struct node *solve_subproblem(struct planner *planner, const struct problem *problem, double cost_bound) {
  const XXH128_hash_t hash = problem_compute_hash(problem);
  struct memo_entry *entry = hash_table_find(&planner->memo, hash);
  if (!entry) {
    entry = ARENA_NEW(planner->arena, struct memo_entry, 1);
    hash_table_insert(&planner->memo, &entry->entry, hash);
  }
  if (!entry->node && entry->cost_bound < cost_bound) {
    /* Where no tree is found, the bound has to exclude the similar problems too. */
    cost_bound /= planner->is_narrowed ? MIN_SIMILAR_SECONDS_RATIO : 1;
    entry->cost_bound = INFINITY; /* this stops a decomposition that leads back to the same problem */
    entry->node = search_problem(planner, problem, cost_bound, false);
    entry->cost_bound = cost_bound;
    narrowing_record_cost(planner, problem, entry->node ? entry->node->seconds : cost_bound);
  }
  return entry->node;
}

/* The estimate starts from the children's lower bounds, and replaces each by the child's cost once it is solved. */
static void solve_children(struct subproblem_search *search, const struct decomposition *decomposition) {
  const struct profile *const profile = search->planner->profile;
  const struct node *children[MAX_CHILDREN];
  double lower_bound[MAX_CHILDREN];
  double seconds = cost_estimate_work_memory(profile, decomposition->buffer_bytes[BUFFER_TEMPORARY] +
                                                          decomposition->buffer_bytes[BUFFER_TEMPORARY + 1]);
  for (int c = 0; c < decomposition->child_count; c++) {
    lower_bound[c] =
        fmax(cost_get_lower_bound(profile, decomposition->problem[c], 1),
             MIN_SIMILAR_SECONDS_RATIO * narrowing_get_similar_cost(search->planner, decomposition->problem[c]));
    seconds += lower_bound[c];
  }
  for (int c = 0; c < decomposition->child_count; c++) {
    if (seconds >= search->cost_bound)
      return;
    seconds -= lower_bound[c];
    children[c] = solve_subproblem(search->planner, decomposition->problem[c], search->cost_bound - seconds);
    if (!children[c])
      return;
    seconds += children[c]->seconds;
  }
  if (seconds < search->cost_bound)
    search_submit_tree(
        search, node_create_sequence(search->planner, search->problem, search->scheme->name, decomposition, children));
}

void search_try_decomposition(struct subproblem_search *search, const struct decomposition *decomposition) {
  if (search->planner->effort > MAX_SEARCH_EFFORT && !isinf(search->cost_bound) && !search_is_measured(search))
    search->is_complete = true;
  if (search->is_complete)
    return;
  search->planner->effort += EFFORT_PER_CHILD * decomposition->child_count;
  for (int c = 0; c < decomposition->child_count; c++)
    problem_canonicalise(decomposition->problem[c]);
  if (search->on_decomposition)
    search->on_decomposition(search, decomposition);
  else if (problem_is_fused(search->problem))
    search_fused_kernel(search, decomposition);
  else
    solve_children(search, decomposition);
}

void search_try_equivalent(struct subproblem_search *search, const struct problem *problem) {
  struct decomposition decomposition = search_begin_decomposition(search, 1);
  problem_assign(decomposition.problem[0], problem);
  decomposition.child[0] = (struct child){.buffer = {BUFFER_INPUT, BUFFER_OUTPUT}};
  search_try_decomposition(search, &decomposition);
}

static void check_lengths(struct arena *arena, const struct problem *problem) {
  for (int a = 0; a < problem_count_dimensions(problem); a++) {
    const int64_t length = problem->axis[a].length;
    if (length > MAX_BLUESTEIN_LENGTH && remove_small_factors(length, MAX_SPLIT_DIVISOR) > MAX_BLUESTEIN_LENGTH)
      arena_fail(arena, TREEFFT_UNSUPPORTED,
                 "the length %" PRId64 " has prime factors above 2^17 whose product exceeds the limit of 2^27", length);
  }
}

const struct node *search_find_tree(struct planner *planner, const struct problem *problem) {
  const char *const profile_name = planner->profile->name;
  check_lengths(planner->arena, problem);
  planner->effort = 0;
  planner->is_narrowed = !planner->forced_names && narrowing_applies(planner->profile, problem);
  const struct node *const root = search_problem(planner, problem, INFINITY, planner->forced_names != nullptr);
  planner->is_narrowed = false; /* deserializing and tuning enumerate everything */
  if (!root && planner->forced_names)
    arena_fail(planner->arena, TREEFFT_UNSUPPORTED,
               "options.scheme is \"%.200s\", which does not apply to this problem on %s", planner->forced_names,
               profile_name);
  if (!root && (operand_has_expression(&problem->operand[LOAD]) || operand_has_expression(&problem->operand[STORE])))
    arena_fail(
        planner->arena, TREEFFT_UNSUPPORTED,
        "the expression uses the positions along too many axes for these lengths; an operator has no such limit");
  if (!root)
    arena_fail(planner->arena, TREEFFT_INTERNAL_ERROR, "no scheme applies to this problem on %s", profile_name);
  return tree_apply_cache_policy(planner, root);
}
