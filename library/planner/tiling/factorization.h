/* The step lists that are worth trying for a problem. */
#pragma once

#include "library/planner/tiling/step_list.h"
#include "shared/profiles/profile.h"

constexpr int MAX_FACTORIZATIONS = 64;

/* One step list, without staging passes. */
struct factorization {
  int step_count;
  struct step step[MAX_STEPS];
  double thread_count; /* that one position of the loops needs, if no thread is to hold too many elements */
  double work;         /* an estimate of those threads' operations */
};

struct factorization_list {
  int count;
  struct factorization factorization[MAX_FACTORIZATIONS];
};

/* `tile` has been initialised for the problem. Its steps are overwritten. Returns the number of step lists that were
 * examined. */
int list_factorizations(struct factorization_list *list, const struct profile *profile, struct radix_cache *radix_cache,
                        const struct problem *problem, struct tile_program *tile, bool pairs_lines);
