/* The search for the cheapest tree. It knows no scheme by name: each one proposes its decompositions of a problem, or
 * none. */
#pragma once

#include "library/planner/search/tree.h"

/* The search for one problem. */
struct subproblem_search {
  struct planner *planner;
  const struct problem *problem;
  bool is_forced;    /* it is the root of a forced plan */
  double cost_bound; /* only a tree that takes less is of use */
  const struct node *best;
  bool is_complete; /* no further scheme or decomposition needs to be tried */

  /* If set, it receives each canonical decomposition, and no child is searched for. */
  void (*on_decomposition)(struct subproblem_search *search, const struct decomposition *decomposition);
  /* If set, it receives every tree within the cost bound, and `best` stays null. */
  void (*on_tree)(struct subproblem_search *search, const struct node *root);
  void *context;

  /* While a scheme runs: */
  const struct scheme *scheme;
  struct search_scratch *scratch;
};

struct scheme {
  const char *name; /* null if its nodes have names of their own */
  void (*propose)(struct subproblem_search *search);
  bool is_last_resort; /* unless it is forced or timed, it is tried only if nothing else applies */
};
/* In schemes/schemes.c. It ends with a null function. */
extern const struct scheme schemes[];

/* The cost model's tree. It fails in the arena if there is none. */
typedef const struct node *tree_finder(struct planner *planner, const struct problem *problem);
tree_finder search_find_tree;

void search_run_scheme(struct subproblem_search *search, const struct scheme *scheme);
void search_run_all_schemes(struct subproblem_search *search);

/* The rest is for the schemes. Problems are large and the search is recursive, so they keep none on the stack. */

/* Whether measurements will judge the result, or have done so, in place of the cost model. */
static inline bool search_is_measured(const struct subproblem_search *search) {
  return search->on_decomposition || search->on_tree;
}

/* Whether `kernel_count` passes over the data could take less than the cost bound. */
bool search_can_beat_cost_bound(const struct subproblem_search *search, int kernel_count);
/* A copy of the search's problem that the scheme may rewrite. The next call overwrites it. */
struct problem *search_copy_problem(const struct subproblem_search *search);
/* A decomposition whose problems the scheme has to write. They last until the next call. */
struct decomposition search_begin_decomposition(const struct subproblem_search *search, int child_count);

/* Searches for the children, whose problems need not be canonical, and keeps the tree if it is the best so far. */
void search_try_decomposition(struct subproblem_search *search, const struct decomposition *decomposition);
/* The same with one child, which has the node's own input and output. */
void search_try_equivalent(struct subproblem_search *search, const struct problem *problem);
/* Keeps a finished tree if it is the best so far. It accepts null. */
void search_submit_tree(struct subproblem_search *search, const struct node *root);
