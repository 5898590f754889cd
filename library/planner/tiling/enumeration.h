/* Enumerates the ways to do a problem in one tile program. */
#pragma once

#include <xxhash.h>

#include "library/planner/cost/workgroup_counts.h"
#include "library/planner/problem/problem.h"

/* `seconds` is the cost of the pass as a kernel of its own. The pass and its tiling last only for the call, which must
 * not start another enumeration. */
typedef void tiling_visitor(void *context, const struct tiled_pass *pass, double seconds);

/* The working memory of the enumerations for one profile. */
struct tiling_enumerator;
/* Runs under arena_run(). */
struct tiling_enumerator *tiling_enumerator_create(struct arena *arena, const struct profile *profile);

enum tiling_scope : int8_t {
  TILINGS_NARROWED, /* without most shapes of each step list after the first */
  TILINGS_DEFAULT,
  TILINGS_STORED /* also the split exchanges that gain nothing on this profile, since wisdom may name them */
};

/* Visits each tiling of the scope that fits the device. Returns the number of tilings and step lists that it examined,
 * as a measure of its time. */
int64_t enumerate_tilings(struct tiling_enumerator *enumerator, const struct problem *problem, enum tiling_scope scope,
                          tiling_visitor *visit, void *context);

/* Hashes all of a problem that its step lists depend on. */
XXH128_hash_t problem_hash_transforms(const struct problem *problem);

/* No tile has more elements. */
int64_t get_tile_capacity(const struct profile *profile, const struct problem *problem);

/* A copy of a pass that outlives the visit. */
struct stored_pass {
  struct tiled_pass pass;
  struct tiling tiling;
};

static inline void stored_pass_assign(struct stored_pass *stored, const struct tiled_pass *pass) {
  stored->tiling = *pass->tiling;
  stored->pass = *pass;
  stored->pass.tiling = &stored->tiling;
}
