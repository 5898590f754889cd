/* STEP_ACCUMULATE: runs the load and the steps before it for each position of the tile's AXIS_SERIAL, and adds up their
 * results in registers.
 *
 * If `size` is zero, the step's output is the total of all iterations. Otherwise it is an overlap-add: the steps after
 * this one and the store also run in each iteration, and element j + size of one total is added to element j of the
 * next. */
#include "kernels/io/cache_hints.h"
#include "kernels/tile/exchange.h"

/* Returns the elements `size` positions further along the axis than those of the list, or zeros past the end. */
static struct element_list shift_elements(struct tile *tile, int step_index, const struct element_list *totals) {
  struct ir *const ir = tile->ir;
  const struct step *const step = &tile->step[step_index];
  const int32_t extent = tile->extent[step_index][step->axis];
  const struct element_list shifted = element_list_copy(tile, totals, totals->count);
  struct element_list sources = element_list_create(tile, totals->count);
  for (struct element *element = shifted.element; element < shifted.element + shifted.count; element++) {
    const ir_value position = ir_add_constant(ir, element->position[step->axis], step->size);
    element->is_active = ir_and(ir, element->is_active, ir_less(ir, position, ir_int(ir, extent)));
    element->position[step->axis] = ir_min(ir, position, ir_int(ir, extent - 1));
    if (!ir_is_false(ir, element->is_active))
      sources.element[sources.count++] = *element;
  }
  tile_exchange(tile, step_index, totals, &sources);
  const struct element *source = sources.element;
  for (struct element *element = shifted.element; element < shifted.element + shifted.count; element++)
    element->value = ir_is_false(ir, element->is_active) ? complex_zero(ir, tile->program->type) : source++->value;
  return shifted;
}

static void prefetch_next_iteration(struct tile *tile, int serial_axis) {
  struct tile *const next = ARENA_NEW(tile->ir->arena, struct tile, 1);
  *next = *tile;
  next->origin[serial_axis] = ir_add_constant(tile->ir, tile->origin[serial_axis], 1);
  tile_prefetch_input(next);
}

static void emit_accumulate(struct tile *tile, int step_index, struct element_list *requested) {
  struct ir *const ir = tile->ir;
  const int serial_axis = tile_find_serial_axis(tile->program);
  const bool overlaps = tile->step[step_index].size != 0;
  const ir_value zero = ir_real(ir, tile->program->type, 0);
  struct element_list totals = tile_get_resident(tile, step_index);
  ir_value *const variables = ARENA_NEW(ir->arena, ir_value, 2 * (size_t)totals.count);
  for (int v = 0; v < 2 * totals.count; v++) {
    variables[v] = ir_variable(ir, tile->program->type);
    ir_set(ir, variables[v], zero);
  }

  tile->origin[serial_axis] = ir_loop(ir, ir_int(ir, tile->program->axis[serial_axis].length));
  /* Other threads may still be reading the previous iteration's local memory. */
  tile->exchange_count++;
  if (tile->reserved_count)
    ir_barrier(ir);
  if (tile->assignment->prefetched)
    prefetch_next_iteration(tile, serial_axis);
  tile_request(tile, step_index, &totals);
  bool is_real = true;
  for (int e = 0; e < totals.count; e++)
    is_real = is_real && totals.element[e].value.im == zero;
  for (int e = 0; e < totals.count; e++) {
    struct ir_complex *const value = &totals.element[e].value;
    value->re = ir_add(ir, ir_get(ir, variables[2 * e]), value->re);
    value->im = is_real ? zero : ir_add(ir, ir_get(ir, variables[2 * e + 1]), value->im);
  }
  const struct element_list carried = overlaps ? shift_elements(tile, step_index, &totals) : totals;
  for (int e = 0; e < totals.count; e++) {
    ir_set(ir, variables[2 * e], carried.element[e].value.re);
    ir_set(ir, variables[2 * e + 1], carried.element[e].value.im);
  }

  tile->is_in_loop = overlaps;
  if (!overlaps) {
    ir_end(ir);
    tile->origin[serial_axis] = 0;
    tile->table_reads = nullptr;
    for (int e = 0; e < totals.count; e++) {
      totals.element[e].value.re = ir_get(ir, variables[2 * e]);
      totals.element[e].value.im = is_real ? zero : ir_get(ir, variables[2 * e + 1]);
    }
  }
  tile_exchange(tile, step_index, &totals, requested);
}

const struct step_traits step_accumulate_traits = {.name = "accumulate",
                                                   .cost.arithmetic = 2,
                                                   .dataflow = {.exchanges_results = true, .keeps_totals = true},
                                                   .emit = emit_accumulate,
                                                   .get_write_distance = step_get_unit_distance};
