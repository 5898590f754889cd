/* The low modes of a complex axis: see treefft_range. */
#pragma once

#include "generator/ir/builder.h"

struct mode_range {
  treefft_range range;
  int64_t count, length; /* of the modes that are stored, and of the axis */
};

/* Returns the index in [0, count) at which a position of the axis is stored. `is_stored` gets the predicate that it is
 * stored at all. */
ir_value modes_get_stored_index(struct ir *ir, struct mode_range modes, ir_value position, ir_value *is_stored);
