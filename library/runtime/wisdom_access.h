/* Connects the planner and the tuner to the stored wisdom. All of this runs under arena_run(). */
#pragma once

#include "library/backend/device.h"
#include "library/planner/wisdom/lookup.h"

/* A device's name in wisdom: its back end, its target and its model. */
const char *wisdom_format_device(struct arena *arena, const struct device *device);
/* What the names of all GPUs of a target begin with. */
const char *wisdom_format_target_prefix(struct arena *arena, const struct profile *profile);
struct wisdom_lookup wisdom_make_lookup(const char *device_name);

/* The effort that the problem itself has been tuned with, if its stored plan still applies. */
treefft_effort wisdom_get_effort(struct planner *planner, const char *device_name, const struct problem *problem);
/* Stores a tuned tree and, with `includes_subtrees`, each of its subtrees for other problems to use. */
void wisdom_store_tree(struct planner *planner, const char *device_name, const struct node *root, treefft_effort effort,
                       bool includes_subtrees);
