/* STEP_HERMITIAN_EXPAND: from the stored half of a Hermitian sequence to all `size` elements. A C2R of odd length is
 * this step and a complex DFT. */
#include "kernels/tile/hermitian.h"

static void emit_hermitian_expand(struct tile *tile, int step_index, struct element_list *requested) {
  struct ir *const ir = tile->ir;
  const int axis = tile->step[step_index].axis;
  const int64_t length = tile->extent[step_index + 1][axis];
  struct element_list inputs = element_list_copy(tile, requested, requested->count);
  for (int e = 0; e < requested->count; e++)
    inputs.element[e].position[axis] = hermitian_get_stored_index(ir, length, requested->element[e].position[axis]);
  tile_request(tile, step_index, &inputs);
  for (int e = 0; e < requested->count; e++)
    requested->element[e].value =
        hermitian_get_value(ir, length, requested->element[e].position[axis], inputs.element[e].value);
}

const struct step_traits step_hermitian_expand_traits = {
    .name = "mirror",
    .extent_rule = EXTENT_FROM_SIZE,
    .cost.integer = 1,
    .dataflow = {.shifts = true, .reads_twice = true, .needs_next_pass = true},
    .emit = emit_hermitian_expand};
