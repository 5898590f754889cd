/* The state that all searches for one plan share. Everything in the planner runs under arena_run(). */
#pragma once

#include "library/planner/tiling/enumeration.h"
#include "shared/support/hash_table.h"

/* A chirp's spectrum is computed on the host, which needs several times the memory of the data. */
constexpr int64_t MAX_BLUESTEIN_LENGTH = 1 << 27;
constexpr int64_t MAX_SPLIT_DIVISOR = 1 << 17;

/* These bound the time and the memory of a search. Past the first effort it tries no more fused kernels, which take
 * most of its time. Past the second, each open subproblem keeps the first tree that it finds. */
constexpr int64_t MAX_FUSION_EFFORT = 250'000;
constexpr int64_t MAX_SEARCH_EFFORT = 500'000;

struct planner {
  struct arena *arena;
  const struct profile *profile;
  const char *forced_names; /* null, or the list in treefft_options.scheme */
  int split_depth;          /* how many splits of an axis the current problem lies within */
  bool is_narrowed;         /* see narrowing.h */
  int64_t effort;           /* a deterministic measure of the time so far: about a microsecond for each unit */

  struct tiling_enumerator *enumerator;
  struct hash_table stored_problems;
  struct hash_table memo;              /* of search.c */
  struct hash_table best_tilings;      /* of schemes/leaf.c */
  struct hash_table tiling_candidates; /* of fusion_search.c */
  struct hash_table similar_costs;     /* of narrowing.c */
  struct search_scratch *free_scratch; /* of search.c */
};

/* It fails in the arena if `forced_names` has an unknown name. */
struct planner *planner_create(struct arena *arena, const struct profile *profile, const char *forced_names);
/* Returns a copy that lasts as long as the arena. Equal problems share one. */
const struct problem *planner_store_problem(struct planner *planner, const struct problem *problem);
/* As enumerate_tilings(). It adds to the effort. */
void planner_enumerate_tilings(struct planner *planner, const struct problem *problem, tiling_visitor *visit,
                               void *context);
XXH128_hash_t problem_compute_hash(const struct problem *problem);
