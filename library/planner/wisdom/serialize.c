/* Serializes a plan, for example:
 *
 *   KERNEL [threads 128 extents 256,8 passes 0:16 0:16] resident 6 padded 1 twiddle-rows 4
 *
 * A pass is its axis and its radix. Nearly all other steps follow from the passes. Parameters that are zero are left
 * out. */
#include <inttypes.h>

#include "library/planner/wisdom/key.h"
#include "library/planner/wisdom/serialized_plan.h"

void plan_serialize_tiling(struct text *text, const struct problem *problem, const struct tiling *tiling) {
  text_append(text, SERIALIZED_TILING_PREFIX "%" PRId32 " extents %" PRId32, tiling->thread_count, tiling->extent[0]);
  for (int a = 1; a < problem->rank; a++)
    text_append(text, ",%" PRId32, tiling->extent[a]);
  text_append(text, " passes");
  for (int s = 0; s < tiling->step_count; s++) {
    const struct step *const step = &tiling->step[s];
    if (step_get_traits(step)->wisdom_name)
      text_append(text, " %s", step_get_traits(step)->wisdom_name);
    if (!step_is_pass(step))
      continue;
    const char *const joined_suffix = step->joined_offset > 0 ? " with" : "";
    text_append(text, " %d:%" PRId32 "%s", step->axis, step->size,
                pass_is_paired(tiling, s) ? " in-pairs" : joined_suffix);
  }
  text_append(text, "%s]", tiling->splits_exchange ? " split-exchange" : "");
}

static void serialize_kernel(struct text *text, const struct node *node) {
  for (int p = 0; p < node->kernel->config.pass_count; p++) {
    const struct node *const leaf = node_get_pass(node, p);
    plan_serialize_tiling(text, leaf->problem, leaf->pass->tiling);
  }
  const int64_t *const value = node->kernel->parameters.value;
#define X(parameter, name, max_value)                                                                                  \
  if (value[parameter])                                                                                                \
    text_append(text, " " name " %" PRId64, value[parameter]);
  TUNING_PARAMETERS(X)
#undef X
}

static void serialize_node(struct text *text, const struct node *node) {
  text_append(text, "%s", node->pass ? SERIALIZED_LEAF : node->name);
  for (const struct child *child = node->child; child < node->child + node->child_count; child++)
    key_append_child(text, child->node->problem, child->buffer[STORE]);
  if (node->kernel) {
    serialize_kernel(text, node);
    return;
  }
  for (int c = 0; c < node->child_count; c++) {
    text_append(text, SERIALIZED_SEPARATOR);
    serialize_node(text, node->child[c].node);
  }
}

const char *plan_serialize(struct arena *arena, const struct node *root) {
  struct text text = {.arena = arena};
  serialize_node(&text, root);
  return text.data;
}
