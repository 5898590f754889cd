/* Builds the nodes of a tree, and works out their work memory. */
#include "library/planner/search/tree.h"

#include <string.h>

#include "kernels/launch/pipeline.h"
#include "library/planner/cost/cost_model.h"
#include "library/planner/cost/occupancy.h"
#include "library/planner/search/leaf_names.h"
#include "shared/support/integer_math.h"

static struct node *copy_node(struct planner *planner, const struct node *node) {
  struct node *const copy = ARENA_NEW(planner->arena, struct node, 1);
  *copy = *node;
  return copy;
}

static int64_t count_owned_bytes(const struct node *node) {
  int64_t bytes = 0;
  for (int b = BUFFER_TEMPORARY; b < BUFFER_AUXILIARY; b++)
    bytes += node->buffer_bytes[b];
  return bytes;
}

const struct node *node_with_children(struct planner *planner, const struct node *node,
                                      const struct node *const *children) {
  struct node *const copy = copy_node(planner, node);
  int64_t max_child_bytes = 0;
  copy->seconds = cost_estimate_work_memory(planner->profile, count_owned_bytes(node));
  for (int c = 0; c < node->child_count; c++) {
    copy->child[c].node = children[c];
    copy->seconds += children[c]->seconds;
    max_child_bytes = maximum(max_child_bytes, children[c]->work_bytes);
  }
  copy->work_bytes = count_owned_bytes(node) + max_child_bytes;
  return copy;
}

static struct node make_parent(struct planner *planner, const struct problem *problem, const char *name,
                               const struct decomposition *decomposition) {
  struct node node = {
      .problem = planner_store_problem(planner, problem), .name = name, .child_count = decomposition->child_count};
  memcpy(node.child, decomposition->child, sizeof node.child);
  return node;
}

const struct node *node_create_sequence(struct planner *planner, const struct problem *problem, const char *name,
                                        const struct decomposition *decomposition, const struct node *const *children) {
  struct node node = make_parent(planner, problem, name, decomposition);
  memcpy(node.buffer_bytes, decomposition->buffer_bytes, sizeof node.buffer_bytes);
  return node_with_children(planner, &node, children);
}

/* Returns a copy of the node that has this kernel, or null if a fused kernel needs more than one launch. */
static const struct node *attach_kernel(struct planner *planner, const struct node *node,
                                        const struct kernel_plan *kernel) {
  const struct kernel_config *const config = &kernel->config;
  if (config->mode != FUSION_NONE &&
      kernel_plan_count_workgroups(kernel) >= get_launch_capacity(planner->profile, config->thread_count))
    return nullptr;
  struct kernel_plan *const stored_kernel = ARENA_NEW(planner->arena, struct kernel_plan, 1);
  *stored_kernel = *kernel;
  struct node *const copy = copy_node(planner, node);
  copy->kernel = stored_kernel;
  if (fusion_get_traits(config->mode)->has_task_queue) {
    const int64_t counter_count = pipeline_count_counters(config, kernel->intermediate.item_count);
    copy->buffer_bytes[BUFFER_TEMPORARY] = config->ring_slot_count * kernel->intermediate.item_bytes;
    copy->buffer_bytes[BUFFER_COUNTERS] = round_up(counter_count * (int64_t)sizeof(int32_t), BUFFER_ALIGNMENT);
  }
  copy->work_bytes = count_owned_bytes(copy);
  return copy;
}

static struct node make_leaf(struct planner *planner, const struct problem *problem, const struct tiled_pass *pass) {
  return (struct node){
      .problem = planner_store_problem(planner, problem), .name = get_leaf_name(problem), .pass = pass};
}

const struct node *node_create_leaf(struct planner *planner, const struct problem *problem,
                                    const struct kernel_plan *kernel, double seconds) {
  struct node node = make_leaf(planner, problem, kernel->pass[0]);
  node.seconds = seconds;
  return attach_kernel(planner, &node, kernel);
}

const struct node *node_create_fused(struct planner *planner, const struct problem *problem, const char *name,
                                     const struct decomposition *decomposition, const struct kernel_plan *kernel,
                                     double seconds) {
  struct node node = make_parent(planner, problem, name, decomposition);
  node.seconds = seconds;
  for (int c = 0; c < node.child_count; c++) {
    const struct node leaf = make_leaf(planner, decomposition->problem[c], kernel->pass[c]);
    node.child[c].node = copy_node(planner, &leaf);
  }
  return attach_kernel(planner, &node, kernel);
}

const struct node *node_with_parameters(struct planner *planner, const struct node *node,
                                        const struct tuning_parameters *parameters) {
  struct kernel_plan kernel = *node->kernel;
  return kernel_plan_set_parameters(&kernel, planner->profile, parameters) ? attach_kernel(planner, node, &kernel)
                                                                           : nullptr;
}

static bool nodes_are_equal(const struct node *a, const struct node *b) {
  if (a->name != b->name || a->problem != b->problem || a->child_count != b->child_count || !a->kernel != !b->kernel)
    return false;
  return (!a->pass || memcmp(a->pass->tiling, b->pass->tiling, sizeof *a->pass->tiling) == 0) &&
         (!a->kernel || memcmp(&a->kernel->parameters, &b->kernel->parameters, sizeof a->kernel->parameters) == 0);
}

bool trees_are_equal(const struct node *a, const struct node *b) {
  bool is_equal = nodes_are_equal(a, b);
  for (int c = 0; is_equal && c < a->child_count; c++)
    is_equal = memcmp(a->child[c].buffer, b->child[c].buffer, sizeof a->child[c].buffer) == 0 &&
               trees_are_equal(a->child[c].node, b->child[c].node);
  return is_equal;
}

struct kernel_plan decomposition_begin_kernel(const struct decomposition *decomposition,
                                              const struct problem *problem) {
  const struct problem *const first_pass = decomposition->problem[0];
  struct fused_intermediate intermediate = {.item_count = problem_count_items(problem),
                                            .item_bytes = decomposition->buffer_bytes[BUFFER_TEMPORARY],
                                            .element_bytes = operand_get_element_bytes(&first_pass->operand[STORE]),
                                            .is_in_work_memory =
                                                decomposition->child[0].buffer[STORE] >= BUFFER_TEMPORARY};
  if (!intermediate.is_in_work_memory)
    intermediate.item_bytes = problem_count_elements(first_pass, STORE) / intermediate.item_count *
                              problem_get_intermediate_element_bytes(problem);
  return (struct kernel_plan){.intermediate = intermediate,
                              .config = {.mode = problem->fusion, .pass_count = (int8_t)decomposition->child_count}};
}
