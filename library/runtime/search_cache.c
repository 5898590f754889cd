/* An entry is a serialized plan. It is stored only if deserializing it gives exactly the same tree, so a plan's results
 * never depend on the contents of the cache. */
#include "library/runtime/search_cache.h"

#include <stdlib.h>
#include <string.h>

#include "library/planner/wisdom/serialized_plan.h"
#include "library/runtime/compile/kernel_binary.h"

/* A search with less effort takes about as long as reading and deserializing its result. */
constexpr int64_t MIN_CACHED_EFFORT = 4000;
constexpr size_t MAX_SERIALIZED_BYTES = 8192;

static const struct node *read_cached_tree(struct planner *planner, const struct problem *problem,
                                           struct cache_entry entry) {
  char *const text = ARENA_NEW(planner->arena, char, MAX_SERIALIZED_BYTES);
  if (!cache_find(&entry))
    return nullptr;
  if (entry.bytes < MAX_SERIALIZED_BYTES)
    memcpy(text, entry.data, entry.bytes);
  free((void *)entry.data);
  return plan_deserialize(planner, problem, text);
}

const struct node *search_cache_find_tree(struct planner *planner, const struct problem *problem) {
  const XXH128_hash_t hash = problem_compute_hash(problem);
  struct cache_entry entry = make_cache_entry(&hash, sizeof hash, planner->profile, sizeof *planner->profile);
  const struct node *const cached = read_cached_tree(planner, problem, entry);
  if (cached)
    return cached;
  const struct node *const root = search_find_tree(planner, problem);
  if (planner->effort < MIN_CACHED_EFFORT)
    return root;
  entry.data = plan_serialize(planner->arena, root);
  entry.bytes = strlen(entry.data);
  const struct node *const deserialized = plan_deserialize(planner, problem, entry.data);
  if (deserialized && trees_are_equal(deserialized, root))
    (void)cache_add(STORE_IF_ALLOWED, &entry, 1);
  return root;
}
