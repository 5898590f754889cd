/* The changes to a tree that are worth timing. All of this runs under arena_run(). */
#pragma once

#include "library/planner/search/tree.h"

/* Replaces one node of a tree by another for the same problem. */
struct plan_mutation {
  const struct node *target, *replacement;
};

enum mutation_kind : int8_t {
  MUTATION_SCHEME,    /* another way to decompose a node, or to fuse it */
  MUTATION_TILING,    /* another tiling of a kernel */
  MUTATION_PARAMETER, /* another value of one of a kernel's tuning parameters */
  MUTATION_KIND_COUNT
};

/* For each kind, the mutations that have not been taken. */
struct mutation_pool {
  struct ranked_mutation *first[MUTATION_KIND_COUNT];
};

/* Collects the mutations whose replacement takes less than `max_cost_ratio` times its target, by the cost model. */
struct mutation_pool mutation_pool_create(struct planner *planner, const struct node *root, double max_cost_ratio);
/* Removes the most promising mutation of a kind, and lowers the rank of those like it. Null if none is left. */
const struct plan_mutation *mutation_pool_take(struct mutation_pool *pool, enum mutation_kind kind);

/* Returns the mutated tree. Where one target lies within another, the outer one is replaced. */
const struct node *apply_mutations(struct planner *planner, const struct node *root,
                                   const struct plan_mutation *mutations, int mutation_count);
