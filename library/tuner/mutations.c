/* Cost-model errors are correlated between similar kernels, so mutations are ranked by estimated time plus a penalty
 * for each feature that they share with the current tree or with a mutation that was taken earlier. */
#include "library/tuner/mutations.h"

#include "library/planner/search/search.h"
#include "library/tuner/parameter_variants.h"

constexpr int FEATURE_COUNT = 3;
/* The cost model's error in a node that tuning can be expected to find, as a fraction of the node's time. */
constexpr double EXPECTED_MODEL_ERROR = 0.15;
/* For each shared feature, as a fraction of the target's time. */
static const double similarity_penalties[MUTATION_KIND_COUNT] = {[MUTATION_SCHEME] = 0.05, [MUTATION_TILING] = 0.02};

/* Hashes of a kernel's steps, its tile extents and its thread count. For any other node: of its scheme, its children's
 * fusion modes, and their lengths. */
struct node_features {
  uint64_t hash[FEATURE_COUNT];
};

struct ranked_mutation {
  struct ranked_mutation *next;
  struct plan_mutation mutation;
  struct node_features features;
  double priority; /* the seconds that it can be expected to gain */
};

struct mutation_collector {
  struct planner *planner;
  double max_cost_ratio;
  const struct node *target;
  struct mutation_pool pool;
};

static struct node_features compute_features(const struct node *node) {
  struct node_features features = {};
  if (node->kernel) {
    for (int p = 0; p < node->kernel->config.pass_count; p++) {
      const struct tiling *const tiling = node->kernel->pass[p]->tiling;
      features.hash[0] = XXH3_64bits_withSeed(tiling->step, sizeof tiling->step, features.hash[0]);
      features.hash[1] = XXH3_64bits_withSeed(tiling->extent, sizeof tiling->extent, features.hash[1]);
    }
    features.hash[2] = (uint64_t)node->kernel->config.thread_count;
    return features;
  }
  features.hash[0] = (uintptr_t)node->name;
  for (const struct child *child = node->child; child < node->child + node->child_count; child++) {
    const struct problem *const problem = child->node->problem;
    const int64_t size[] = {problem->fusion, problem->cluster_size, problem->axis[0].length};
    features.hash[1] = XXH3_64bits_withSeed(&problem->fusion, sizeof problem->fusion, features.hash[1]);
    features.hash[2] = XXH3_64bits_withSeed(size, sizeof size, features.hash[2]);
  }
  return features;
}

static void penalise_similarity(struct ranked_mutation *ranked, enum mutation_kind kind,
                                const struct node_features *other) {
  for (int f = 0; f < FEATURE_COUNT; f++)
    if (ranked->features.hash[f] == other->hash[f])
      ranked->priority -= similarity_penalties[kind] * ranked->mutation.target->seconds;
}

static struct ranked_mutation *add_mutation(struct mutation_collector *collector, enum mutation_kind kind,
                                            const struct node *replacement, double priority) {
  struct ranked_mutation *const ranked = ARENA_NEW(collector->planner->arena, struct ranked_mutation, 1);
  *ranked = (struct ranked_mutation){.next = collector->pool.first[kind],
                                     .mutation = {collector->target, replacement},
                                     .features = compute_features(replacement),
                                     .priority = priority};
  collector->pool.first[kind] = ranked;
  return ranked;
}

static void add_alternative(struct subproblem_search *search, const struct node *replacement) {
  struct mutation_collector *const collector = search->context;
  const struct node *const target = collector->target;
  const enum mutation_kind kind = target->kernel && replacement->kernel ? MUTATION_TILING : MUTATION_SCHEME;
  const double priority = (1 + EXPECTED_MODEL_ERROR) * target->seconds - replacement->seconds;
  const struct node_features target_features = compute_features(target);
  penalise_similarity(add_mutation(collector, kind, replacement, priority), kind, &target_features);
}

/* The cost model does not see the parameters, so they are ranked by their order and by the kernel's time. */
static void add_parameter_mutations(struct mutation_collector *collector, const struct node *node) {
  struct tuning_parameters variants[MAX_PARAMETER_VARIANTS];
  const int variant_count = list_parameter_variants(node->kernel, variants);
  for (int v = 0; v < variant_count; v++) {
    const struct node *const replacement = node_with_parameters(collector->planner, node, &variants[v]);
    if (replacement)
      add_mutation(collector, MUTATION_PARAMETER, replacement, node->seconds / (1 + v));
  }
}

static void collect_mutations(struct mutation_collector *collector, const struct node *node) {
  collector->target = node;
  collector->planner->effort = 0;
  search_run_all_schemes(&(struct subproblem_search){.planner = collector->planner,
                                                     .problem = node->problem,
                                                     .cost_bound = collector->max_cost_ratio * node->seconds,
                                                     .on_tree = add_alternative,
                                                     .context = collector});
  if (node->kernel)
    add_parameter_mutations(collector, node);
  for (int c = 0; !node->kernel && c < node->child_count; c++)
    collect_mutations(collector, node->child[c].node);
}

struct mutation_pool mutation_pool_create(struct planner *planner, const struct node *root, double max_cost_ratio) {
  struct mutation_collector collector = {.planner = planner, .max_cost_ratio = max_cost_ratio};
  collect_mutations(&collector, root);
  return collector.pool;
}

const struct plan_mutation *mutation_pool_take(struct mutation_pool *pool, enum mutation_kind kind) {
  struct ranked_mutation **best = &pool->first[kind];
  for (struct ranked_mutation **link = best; *link; link = &(*link)->next)
    best = (*link)->priority >= (*best)->priority ? link : best;
  const struct ranked_mutation *const taken = *best;
  if (!taken)
    return nullptr;
  *best = taken->next;
  for (struct ranked_mutation *other = pool->first[kind]; other; other = other->next)
    if (other->mutation.target == taken->mutation.target)
      penalise_similarity(other, kind, &taken->features);
  return &taken->mutation;
}

const struct node *apply_mutations(struct planner *planner, const struct node *root,
                                   const struct plan_mutation *mutations, int mutation_count) {
  for (int m = 0; m < mutation_count; m++)
    if (mutations[m].target == root)
      return mutations[m].replacement;
  if (root->kernel)
    return root;
  const struct node *children[MAX_CHILDREN];
  for (int c = 0; c < root->child_count; c++)
    children[c] = apply_mutations(planner, root->child[c].node, mutations, mutation_count);
  return node_with_children(planner, root, children);
}
