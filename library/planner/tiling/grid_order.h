/* The order in which a grid's workgroups run through the looped axes, and how far ahead they prefetch. */
#pragma once

#include "library/planner/cost/workgroup_counts.h"
#include "library/planner/problem/problem.h"

/* Sets the tiling's first axis, or makes the length of the last axis dynamic. */
void choose_grid_order(const struct profile *profile, const struct problem *problem, struct tile_program *tile);
/* Whether a diagonal order would differ from the plain one. It needs two loops of known length. */
bool can_be_diagonal(const struct tile_program *tile, int first_loop);
/* In workgroups; zero for no prefetching. */
int16_t choose_prefetch_distance(const struct profile *profile, const struct problem *problem,
                                 const struct tile_program *tile, const struct tiled_pass *pass);
