/* STEP_CONJUGATE: conjugates every element. An inverse DFT is a forward DFT between two of these. */
#include "kernels/tile/tile.h"

static void emit_conjugate(struct tile *tile, int step_index, struct element_list *requested) {
  tile_request(tile, step_index, requested);
  for (int e = 0; e < requested->count; e++)
    requested->element[e].value = complex_conjugate(tile->ir, requested->element[e].value);
}

const struct step_traits step_conjugate_traits = {.emit = emit_conjugate};
