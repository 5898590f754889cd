/* IO_R2R: memory holds the `length` reals of a cosine or sine transform, and j runs along the DFT inside it. Each
 * element of the tile becomes one or two reals in memory. */
#include "kernels/io/accessor.h"
#include "kernels/tile/r2r_maps.h"

static void access_reals(const struct accessor *accessor, int op_index) {
  struct tile *const tile = accessor->tile;
  struct ir *const ir = tile->ir;
  const struct io_op *const op = &accessor->operand->op[op_index];
  const struct r2r_transform transform = {op->r2r, op->length};
  const struct element_list elements = accessor->elements;
  struct real_indices *const indices = ARENA_NEW(ir->arena, struct real_indices, elements.count);
  struct accessor reals = *accessor;
  reals.elements = element_list_create(tile, 2 * elements.count);
  reals.address = ARENA_NEW(ir->arena, struct address, 2 * (size_t)elements.count);
  for (int e = 0; e < elements.count; e++) {
    const ir_value j = accessor->address[e].coordinate[op->coordinate];
    indices[e] = r2r_get_real_indices(ir, &transform, accessor->side, j);
    if (accessor->side == STORE)
      reals_separate(tile, &indices[e], r2r_compute_output(tile, &transform, j, elements.element[e].value),
                     &reals.elements.element[reals.elements.count]);
    for (int i = 0; i < indices[e].count; i++) {
      struct address *const address = &reals.address[reals.elements.count++];
      *address = accessor->address[e];
      address_move(ir, address, op, indices[e].index[i]);
      address->predicate = ir_and(ir, address->predicate, indices[e].exists[i]);
    }
  }
  accessor_run_ops(&reals, op_index);
  const struct element *real = reals.elements.element;
  for (int e = 0; accessor->side == LOAD && e < elements.count; real += indices[e++].count)
    elements.element[e].value = r2r_compute_input(tile, &transform, accessor->address[e].coordinate[op->coordinate],
                                                  reals_combine(tile, &indices[e], real));
}

const struct io_op_traits io_r2r_traits = {.name = "cosine",
                                           .is_in_plan_text = true,
                                           .coordinate_count = 1,
                                           .moves_elements = true,
                                           .defeats_prefetch = true,
                                           .cost = {.arithmetic = 4, .integer = 6, .table_loads = 0.5},
                                           .expand = access_reals};
