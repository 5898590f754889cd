/* Looks serialized plans up for the planner, and stores those of the tuner. */
#include "library/runtime/wisdom_access.h"

#include <stdlib.h>

#include "library/planner/wisdom/key.h"
#include "library/planner/wisdom/serialized_plan.h"
#include "library/store/wisdom.h"

static const char *format_name(struct arena *arena, const char *backend, const char *target, const char *model) {
  struct text text = {.arena = arena};
  text_append(&text, "%s %s %s", backend, target, model);
  return text.data;
}

const char *wisdom_format_device(struct arena *arena, const struct device *device) {
  return format_name(arena, device->backend->name, device->profile.name, *device->name ? device->name : "unnamed");
}

const char *wisdom_format_target_prefix(struct arena *arena, const struct profile *profile) {
  return format_name(arena, profile->vendor == VENDOR_AMD ? "hip" : "cuda", profile->name, "");
}

struct string_copy {
  const char *source;
  struct text text;
};

static void copy_string(struct arena *, void *context) {
  struct string_copy *const copy = context;
  text_append(&copy->text, "%s", copy->source);
}

static const char *find_serialized_plan(struct arena *arena, const char *device_name, const char *const keys[2],
                                        treefft_effort *effort) {
  char *stored = nullptr;
  arena_require(arena, wisdom_find(device_name, keys, &stored, effort));
  if (!stored)
    return nullptr;
  /* The nested run lets the string be freed even if the arena cannot allocate its copy. */
  struct string_copy copy = {stored, {.arena = arena}};
  const treefft_status status = arena_run(arena, copy_string, &copy);
  free(stored);
  arena_require(arena, status);
  return copy.text.data;
}

static const char *find_for_lookup(struct arena *arena, const void *device_name, const char *const keys[2]) {
  treefft_effort effort = TREEFFT_ESTIMATE;
  return find_serialized_plan(arena, device_name, keys, &effort);
}

struct wisdom_lookup wisdom_make_lookup(const char *device_name) {
  return (struct wisdom_lookup){find_for_lookup, device_name};
}

treefft_effort wisdom_get_effort(struct planner *planner, const char *device_name, const struct problem *problem) {
  treefft_effort effort = TREEFFT_ESTIMATE;
  const char *const keys[2] = {key_format_exact(planner->arena, problem)};
  const char *const text = find_serialized_plan(planner->arena, device_name, keys, &effort);
  return text && plan_deserialize(planner, problem, text) ? effort : TREEFFT_ESTIMATE;
}

/* The entries that one transaction adds. */
struct wisdom_batch {
  struct planner *planner;
  const char *device_name;
  struct wisdom_entry *entries;
  size_t count;
};

static size_t count_nodes(const struct node *node) {
  size_t count = 1;
  for (int c = 0; c < node->child_count; c++)
    count += count_nodes(node->child[c].node);
  return count;
}

static void append_entries(struct wisdom_batch *batch, const struct node *node, treefft_effort effort,
                           bool includes_subtrees) {
  struct arena *const arena = batch->planner->arena;
  const char *const text = plan_serialize(arena, node);
  const char *const keys[] = {key_format_exact(arena, node->problem),
                              key_format_any_batch(arena, batch->planner->profile, node->problem)};
  for (int k = 0; k < 2 && keys[k]; k++)
    batch->entries[batch->count++] = (struct wisdom_entry){batch->device_name, keys[k], text, effort};
  for (int c = 0; includes_subtrees && !node->kernel && c < node->child_count; c++)
    append_entries(batch, node->child[c].node, TREEFFT_ESTIMATE, includes_subtrees);
}

void wisdom_store_tree(struct planner *planner, const char *device_name, const struct node *root, treefft_effort effort,
                       bool includes_subtrees) {
  struct wisdom_batch batch = {planner, device_name,
                               ARENA_NEW(planner->arena, struct wisdom_entry, 2 * count_nodes(root)), 0};
  append_entries(&batch, root, effort, includes_subtrees);
  arena_require(planner->arena, wisdom_add(batch.entries, batch.count));
}
