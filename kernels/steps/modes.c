/* The steps between all positions of an axis and its low modes, which are in the order that `range` gives. */
#include "kernels/tile/modes.h"

#include "kernels/tile/exchange.h"

/* Moves an element from its position on the whole axis to its stored index. Returns the predicate that it has one. */
static ir_value move_to_stored_index(struct tile *tile, int step_index, struct element *element) {
  const struct step *const step = &tile->step[step_index];
  const bool is_pad = step->kind == STEP_PAD_MODES;
  const struct mode_range modes = {(treefft_range)step->range, tile->extent[step_index + !is_pad][step->axis],
                                   tile->extent[step_index + is_pad][step->axis]};
  ir_value is_stored = 0;
  element->position[step->axis] = modes_get_stored_index(tile->ir, modes, element->position[step->axis], &is_stored);
  element->is_active = ir_and(tile->ir, element->is_active, is_stored);
  return is_stored;
}

/* STEP_PAD_MODES: to `size` positions. */
static void emit_pad_modes(struct tile *tile, int step_index, struct element_list *requested) {
  struct ir *const ir = tile->ir;
  ir_value *const is_stored = ARENA_NEW(ir->arena, ir_value, requested->count);
  struct element_list inputs = element_list_create(tile, requested->count);
  for (int e = 0; e < requested->count; e++) {
    inputs.element[inputs.count] = requested->element[e];
    is_stored[e] = move_to_stored_index(tile, step_index, &inputs.element[inputs.count]);
    inputs.count += !ir_is_false(ir, is_stored[e]);
  }
  tile_request(tile, step_index, &inputs);
  const struct ir_complex zero = complex_zero(ir, tile->program->type);
  const struct element *input = inputs.element;
  for (int e = 0; e < requested->count; e++)
    requested->element[e].value =
        ir_is_false(ir, is_stored[e]) ? zero : complex_select(ir, is_stored[e], input++->value, zero);
}

const struct step_traits step_pad_modes_traits = {.name = "pad-modes",
                                                  .extent_rule = EXTENT_FROM_SIZE,
                                                  .dataflow = {.shifts = true, .needs_next_pass = true},
                                                  .emit = emit_pad_modes};

static void keep_low_modes(struct tile *tile, int step_index, struct element_list *resident) {
  int kept_count = 0;
  for (int e = 0; e < resident->count; e++) {
    resident->element[kept_count] = resident->element[e];
    kept_count += !ir_is_false(tile->ir, move_to_stored_index(tile, step_index, &resident->element[kept_count]));
  }
  resident->count = kept_count;
}

/* STEP_CROP_MODES: to `size` modes. The IR drops the arithmetic of the others. */
static void emit_crop_modes(struct tile *tile, int step_index, struct element_list *requested) {
  struct element_list resident = tile_get_resident(tile, step_index);
  tile_request(tile, step_index, &resident);
  keep_low_modes(tile, step_index, &resident);
  tile_exchange(tile, step_index, &resident, requested);
}

const struct step_traits step_crop_modes_traits = {.name = "crop-modes",
                                                   .extent_rule = EXTENT_FROM_SIZE,
                                                   .dataflow = {.shifts = true, .exchanges_results = true},
                                                   .emit = emit_crop_modes,
                                                   .update_resident = keep_low_modes};
