/* Moving elements between the threads of a workgroup through local memory. */
#pragma once

#include "kernels/tile/tile.h"

/* Gives the requested elements of a step's output their values, from those that the threads hold. */
void tile_exchange(struct tile *tile, int step_index, const struct element_list *resident,
                   struct element_list *requested);

/* Describes an access to local memory, and makes the kernel's local memory large enough for it. */
struct ir_access local_make_access(struct tile *tile, ir_value scalar_index, int width, ir_value predicate);
/* These treat local memory as an array of complex elements. */
struct ir_complex local_load(struct tile *tile, ir_value index, ir_value predicate);
void local_store(struct tile *tile, ir_value index, ir_value predicate, struct ir_complex value);
