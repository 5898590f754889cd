/* Applies wisdom from the root down. The search itself never looks wisdom up. So there is one query for each node of
 * the finished tree, and a measured kernel cannot change the cost model's choice of scheme. */
#include "library/planner/wisdom/lookup.h"

#include "library/planner/wisdom/key.h"
#include "library/planner/wisdom/serialized_plan.h"

static const struct node *look_up_tree(struct planner *planner, const struct problem *problem,
                                       const struct wisdom_lookup *lookup) {
  const char *const keys[2] = {key_format_exact(planner->arena, problem),
                               key_format_any_batch(planner->arena, planner->profile, problem)};
  const char *const text = lookup->find(planner->arena, lookup->context, keys);
  return text ? plan_deserialize(planner, problem, text) : nullptr;
}

static const struct node *apply_to_children(struct planner *planner, const struct node *node,
                                            const struct wisdom_lookup *lookup) {
  if (node->kernel)
    return node;
  const struct node *children[MAX_CHILDREN];
  for (int c = 0; c < node->child_count; c++) {
    const struct node *const stored = look_up_tree(planner, node->child[c].node->problem, lookup);
    children[c] = stored ? stored : apply_to_children(planner, node->child[c].node, lookup);
  }
  return node_with_children(planner, node, children);
}

const struct node *find_tree_with_wisdom(struct planner *planner, const struct problem *problem,
                                         const struct wisdom_lookup *lookup, tree_finder *find_tree) {
  const struct node *const stored = look_up_tree(planner, problem, lookup);
  return stored ? stored : apply_to_children(planner, find_tree(planner, problem), lookup);
}
