/* The layout of a tile in local memory during one exchange. */
#pragma once

#include "kernels/tile/tile.h"

/* An element's word is the sum of position * stride, plus `block_padding` for each whole block of `block_size`
 * positions before it along the step's axis. */
struct local_layout {
  int64_t stride[MAX_AXES];
  int64_t block_size, block_padding;
  int64_t word_count;
};

/* The layout of at most `max_words` words that has the fewest bank conflicts for this write and this read. */
struct local_layout choose_local_layout(struct tile *tile, int step_index, const struct element *written,
                                        const struct element *read, int word_bytes, int64_t max_words);
