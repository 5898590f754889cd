/* Loads from constant tables. The first use of a table adds it to the kernel's arguments. An index past the end of a
 * table reads its last entry. */
#pragma once

#include "kernels/tile/tile.h"

/* The table's storage is set from the tile's arithmetic type. */
struct ir_complex table_load_complex(struct tile *tile, struct table table, ir_value index);
/* `kind` is TABLE_POWERS or TABLE_LOGARITHMS. */
ir_value table_load_integer(struct tile *tile, enum table_kind kind, int64_t prime, ir_value index);
