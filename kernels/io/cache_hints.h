/* Hints to the cache about the lines of a tile's main input. */
#pragma once

#include "kernels/tile/tile.h"

void tile_prefetch_input(struct tile *tile);
/* Drops the input's lines from the cache without writing them to memory. It follows the tile's loads. */
void tile_discard_input(struct tile *tile);
