/* STEP_RESIZE: pads an axis with zeros, or crops it, to `size` indices. */
#include "kernels/tile/tile.h"

/* Restricts an element to the threads where it lies within the extent. Returns that predicate. */
static ir_value restrict_to_extent(struct ir *ir, struct element *element, int axis, int32_t extent) {
  const ir_value is_inside = ir_less(ir, element->position[axis], ir_int(ir, extent));
  element->is_active = ir_and(ir, element->is_active, is_inside);
  element->position[axis] = ir_min(ir, element->position[axis], ir_int(ir, extent - 1));
  return is_inside;
}

/* An element that is zero in every thread is never loaded, and the butterflies that it enters simplify. */
static void emit_resize(struct tile *tile, int step_index, struct element_list *requested) {
  struct ir *const ir = tile->ir;
  const int axis = tile->step[step_index].axis;
  ir_value *const is_inside = ARENA_NEW(ir->arena, ir_value, requested->count);
  struct element_list inputs = element_list_create(tile, requested->count);
  for (int e = 0; e < requested->count; e++) {
    inputs.element[inputs.count] = requested->element[e];
    is_inside[e] = restrict_to_extent(ir, &inputs.element[inputs.count], axis, tile->extent[step_index][axis]);
    inputs.count += !ir_is_false(ir, is_inside[e]);
  }
  tile_request(tile, step_index, &inputs);
  const struct ir_complex zero = complex_zero(ir, tile->program->type);
  const struct element *input = inputs.element;
  for (int e = 0; e < requested->count; e++)
    requested->element[e].value =
        ir_is_false(ir, is_inside[e]) ? zero : complex_select(ir, is_inside[e], input++->value, zero);
}

/* A cropped element keeps its unclamped position, so that the pass before finds it in its own thread. Only pointwise
 * steps and the store follow, and they accept a position that is out of range where the element is not active. */
static void crop_resident(struct tile *tile, int step_index, struct element_list *resident) {
  const int axis = tile->step[step_index].axis;
  int kept_count = 0;
  for (int e = 0; e < resident->count; e++) {
    struct element element = resident->element[e];
    if (ir_is_false(tile->ir, restrict_to_extent(tile->ir, &element, axis, tile->extent[step_index + 1][axis])))
      continue;
    element.position[axis] = resident->element[e].position[axis];
    resident->element[kept_count++] = element;
  }
  resident->count = kept_count;
}

const struct step_traits step_resize_traits = {.name = "resize",
                                               .extent_rule = EXTENT_FROM_SIZE,
                                               .dataflow.shifts = true,
                                               .emit = emit_resize,
                                               .update_resident = crop_resident};
