/* A kernel's cache hints depend on the kernels that follow it, so they are chosen once the tree is complete.
 *
 * Where an intermediate is about as large as the cache, every load and the last store are non-temporal. The cache then
 * evicts lines that are dead before those that the next kernel reads. A prefetched line has the normal priority, so
 * nothing is prefetched. */
#include "library/planner/search/cache_policy.h"

static const struct node *set_hints(struct planner *planner, const struct node *node, bool retains_intermediate,
                                    bool writes_result) {
  if (!node->kernel) {
    const struct node *children[MAX_CHILDREN];
    for (int c = 0; c < node->child_count; c++)
      children[c] =
          set_hints(planner, node->child[c].node, retains_intermediate, writes_result && c == node->child_count - 1);
    return node_with_children(planner, node, children);
  }
  struct tuning_parameters parameters = node->kernel->parameters;
  if (retains_intermediate) {
    parameters.value[PARAMETER_STREAMS_LOADS] = true;
    parameters.value[PARAMETER_STREAMS_STORES] |= writes_result;
    parameters.value[PARAMETER_PREFETCH_DISTANCE] = 0;
  } else if (parameters.value[PARAMETER_PREFETCH_DISTANCE]) {
    parameters.value[PARAMETER_STREAMS_STORES] = true; /* the output then does not evict the prefetched lines */
  }
  return node_with_parameters(planner, node, &parameters);
}

static int count_kernels(const struct node *node) {
  int count = node->kernel != nullptr;
  for (int c = 0; !node->kernel && c < node->child_count; c++)
    count += count_kernels(node->child[c].node);
  return count;
}

const struct node *tree_apply_cache_policy(struct planner *planner, const struct node *root) {
  const struct streaming_policy *const policy = &planner->profile->policy.streaming;
  const double ratio = problem_count_bytes(root->problem) / (double)planner->profile->cache_bytes;
  const bool retains_intermediate =
      count_kernels(root) > 1 && ratio > policy->min_retained_ratio && ratio < policy->max_retained_ratio;
  if (retains_intermediate || (policy->min_store_ratio > 0 && ratio > policy->min_store_ratio))
    return set_hints(planner, root, retains_intermediate, true);
  return root;
}
