/* IO_PLANE_FOLD: the tile has the rows k <= M / 2 of a Hermitian plane, with all `length` columns, and memory has the
 * columns j <= length / 2 of all M rows. Element (k, j) is the conjugate of its mirror (-k, -j), so the second half of
 * each of the tile's rows is in memory as row M - k.
 *
 * The second coordinate is k times the stride of the rows, and `plane_size` is M times that stride. */
#include "kernels/io/accessor.h"
#include "kernels/tile/hermitian.h"

static struct address get_direct_address(struct ir *ir, const struct io_op *op, struct address address) {
  const ir_value j = address.coordinate[op->coordinate];
  address.predicate = ir_and(ir, address.predicate, ir_less(ir, j, ir_int(ir, op->length / 2 + 1)));
  return address;
}

/* Columns 0 and length / 2 are their own mirrors, so their elements are in memory both directly and as mirrors. */
static struct address get_mirror_address(struct ir *ir, const struct io_op *op, struct address address) {
  const ir_value j = address.coordinate[op->coordinate], row_offset = address.coordinate[op->coordinate + 1];
  const ir_value is_in_second_half = ir_less(ir, ir_int(ir, (op->length - 1) / 2), j);
  address.predicate = ir_and(ir, address.predicate, ir_or(ir, is_in_second_half, equals_constant(ir, j, 0)));
  const ir_value row_shift = ir_imad(ir, row_offset, -2, ir_int(ir, op->plane_size));
  address.index =
      ir_iadd(ir, address.index, ir_select(ir, equals_constant(ir, row_offset, 0), ir_int(ir, 0), row_shift));
  address_move(ir, &address, op, hermitian_get_stored_index(ir, op->length, j));
  return address;
}

/* A row that is its own mirror holds both halves of its Hermitian sequence, so only the first half is stored. */
static ir_value is_own_mirror_row(struct ir *ir, const struct io_op *op, const struct address *address) {
  const ir_value row_offset = address->coordinate[op->coordinate + 1];
  return ir_or(ir, equals_constant(ir, row_offset, 0),
               equals_constant(ir, ir_imad(ir, row_offset, 2, 0), op->plane_size));
}

/* An element that is in memory twice is the mean of both copies. That projects any input onto the Hermitian ones, as
 * ignoring the imaginary parts in a last pass along the rows does. */
static struct ir_complex combine_copies(struct ir *ir, const struct io_op *op, ir_value j, struct ir_complex direct,
                                        struct ir_complex mirror) {
  const struct ir_complex sum = complex_add(ir, direct, complex_conjugate(ir, mirror));
  return complex_select(ir, hermitian_is_real(ir, op->length, j), complex_scale(ir, sum, 0.5L), sum);
}

/* Each element becomes two: element 2 e is accessed directly, and element 2 e + 1 as a mirror. The IR drops nearly half
 * of the accesses, because their predicates are always false. */
static void access_both_halves(const struct accessor *accessor, int op_index) {
  struct ir *const ir = accessor->tile->ir;
  const struct io_op *const op = &accessor->operand->op[op_index];
  const struct element_list elements = accessor->elements;
  const struct accessor halves = accessor_duplicate_elements(accessor);
  struct element *const copies = halves.elements.element;
  for (int e = 0; e < elements.count; e++) {
    struct address *const mirror = &halves.address[2 * e + 1];
    halves.address[2 * e] = get_direct_address(ir, op, accessor->address[e]);
    *mirror = get_mirror_address(ir, op, accessor->address[e]);
    if (accessor->side == LOAD)
      continue;
    mirror->predicate = ir_and(ir, mirror->predicate, ir_not(ir, is_own_mirror_row(ir, op, &accessor->address[e])));
    copies[2 * e + 1].value = complex_conjugate(ir, elements.element[e].value);
  }
  accessor_run_ops(&halves, op_index);
  for (int e = 0; accessor->side == LOAD && e < elements.count; e++)
    elements.element[e].value = combine_copies(ir, op, accessor->address[e].coordinate[op->coordinate],
                                               copies[2 * e].value, copies[2 * e + 1].value);
}

/* Only prefetches use this. */
static void select_half(const struct accessor *accessor, const struct io_op *op, struct address *address) {
  struct ir *const ir = accessor->tile->ir;
  const ir_value is_direct = ir_less(ir, address->coordinate[op->coordinate], ir_int(ir, op->length / 2 + 1));
  address->index = ir_select(ir, is_direct, address->index, get_mirror_address(ir, op, *address).index);
}

const struct io_op_traits io_plane_fold_traits = {.name = "fold-plane",
                                                  .is_in_plan_text = true,
                                                  .coordinate_count = 2,
                                                  .moves_elements = true,
                                                  .cost = {.arithmetic = 0.3, .integer = 1},
                                                  .redirect = select_half,
                                                  .expand = access_both_halves};
