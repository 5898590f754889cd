/* Creates the planner's state, and stores the problems of the trees that it builds. */
#include "library/planner/search/planner.h"

#include "library/planner/search/forcing.h"

struct stored_problem {
  struct hash_entry entry;
  struct problem problem;
};

struct planner *planner_create(struct arena *arena, const struct profile *profile, const char *forced_names) {
  struct planner *const planner = ARENA_NEW(arena, struct planner, 1);
  planner->arena = arena;
  planner->profile = profile;
  planner->forced_names = forced_names && *forced_names ? forced_names : nullptr;
  planner->enumerator = tiling_enumerator_create(arena, profile);
  if (planner->forced_names)
    forcing_check_names(arena, forced_names);
  return planner;
}

/* The axes past the rank are zero, and take up most of the struct. */
XXH128_hash_t problem_compute_hash(const struct problem *problem) {
  const uint64_t axes_hash = XXH3_64bits(problem->axis, (size_t)problem->rank * sizeof *problem->axis);
  return XXH3_128bits_withSeed(problem->operand, sizeof *problem - offsetof(struct problem, operand), axes_hash);
}

const struct problem *planner_store_problem(struct planner *planner, const struct problem *problem) {
  const XXH128_hash_t hash = problem_compute_hash(problem);
  struct stored_problem *stored = hash_table_find(&planner->stored_problems, hash);
  if (!stored) {
    stored = ARENA_NEW(planner->arena, struct stored_problem, 1);
    stored->problem = *problem;
    hash_table_insert(&planner->stored_problems, &stored->entry, hash);
  }
  return &stored->problem;
}

void planner_enumerate_tilings(struct planner *planner, const struct problem *problem, tiling_visitor *visit,
                               void *context) {
  planner->effort += enumerate_tilings(planner->enumerator, problem,
                                       planner->is_narrowed ? TILINGS_NARROWED : TILINGS_DEFAULT, visit, context);
}
