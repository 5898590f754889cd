/* The I/O operations that change where an element is, or whether it exists. */
#include "kernels/io/transfer.h"
#include "kernels/tile/hermitian.h"
#include "kernels/tile/modes.h"

static ir_value get_j(const struct io_op *op, const struct address *address) {
  return address->coordinate[op->coordinate];
}

static ir_value get_k(const struct io_op *op, const struct address *address) {
  return address->coordinate[op->coordinate + 1];
}

/* j becomes j - bound_origin, and only the elements with 0 <= j < length exist. The others are loaded as zero, and are
 * not stored. */
static void apply_bound(const struct accessor *accessor, const struct io_op *op, struct address *address) {
  struct ir *const ir = accessor->tile->ir;
  const ir_value j = ir_add_constant(ir, get_j(op, address), -op->bound_origin);
  address->predicate = ir_and(ir, address->predicate, ir_less(ir, j, ir_int(ir, op->length)));
  if (op->bound_origin) {
    address->predicate = ir_and(ir, address->predicate, ir_less(ir, ir_int(ir, -1), j));
    address_move(ir, address, op, j);
  }
}

const struct io_op_traits io_bound_traits = {
    .name = "bound", .is_in_plan_text = true, .coordinate_count = 1, .cost.integer = 3.7, .redirect = apply_bound};

/* Memory holds half of a Hermitian sequence: element j past the middle is the conjugate of element length - j.
 *
 * k is j modulo fold_k_length, and runs only up to half of that. So the tiles hold both an element and its mirror only
 * where k is its own mirror, and there only the first of the two is stored. */
static void fold_address(const struct accessor *accessor, const struct io_op *op, struct address *address) {
  struct ir *const ir = accessor->tile->ir;
  const ir_value j = get_j(op, address);
  if (accessor->side == STORE) {
    const ir_value has_duplicate = hermitian_is_real(ir, op->fold_k_length, get_k(op, address));
    const ir_value is_duplicate = ir_and(ir, has_duplicate, ir_less(ir, ir_int(ir, op->length / 2), j));
    address->predicate = ir_and(ir, address->predicate, ir_not(ir, is_duplicate));
  }
  address_move(ir, address, op, hermitian_get_stored_index(ir, op->length, j));
}

static struct ir_complex fold_value(const struct accessor *accessor, const struct io_op *op, ir_value j,
                                    struct ir_complex value) {
  return hermitian_get_value(accessor->tile->ir, op->length, j, value);
}

const struct io_op_traits io_hermitian_fold_traits = {.name = "fold",
                                                      .is_in_plan_text = true,
                                                      .coordinate_count = 2,
                                                      .moves_elements = true,
                                                      .cost.integer = 2.8,
                                                      .redirect = fold_address,
                                                      .map_value = fold_value};

/* Each workgroup of a cluster holds `length` values of j in its local memory. The transfer selects the workgroup. */
static void scatter_in_cluster(const struct accessor *accessor, const struct io_op *op, struct address *address) {
  struct ir *const ir = accessor->tile->ir;
  address_move(ir, address, op, ir_mod(ir, get_j(op, address), op->length));
}

const struct io_op_traits io_cluster_scatter_traits = {
    .name = "scatter", .coordinate_count = 1, .cost.integer = 0.81, .redirect = scatter_in_cluster};

/* j becomes j - rotation, modulo length. */
static void rotate_address(const struct accessor *accessor, const struct io_op *op, struct address *address) {
  struct ir *const ir = accessor->tile->ir;
  const ir_value shifted = ir_add_constant(ir, get_j(op, address), op->length - op->rotation);
  address_move(ir, address, op, ir_mod(ir, shifted, op->length));
}

const struct io_op_traits io_rotate_traits = {.name = "rotate",
                                              .is_in_plan_text = true,
                                              .coordinate_count = 1,
                                              .moves_elements = true,
                                              .cost.integer = 2,
                                              .redirect = rotate_address};

/* Memory holds `mode_count` low modes of the `length` positions. */
static void move_to_stored_mode(const struct accessor *accessor, const struct io_op *op, struct address *address) {
  struct ir *const ir = accessor->tile->ir;
  const struct mode_range modes = {(treefft_range)op->range, op->mode_count, op->length};
  ir_value is_stored = 0;
  address_move(ir, address, op, modes_get_stored_index(ir, modes, get_j(op, address), &is_stored));
  address->predicate = ir_and(ir, address->predicate, is_stored);
}

const struct io_op_traits io_modes_traits = {.name = "modes",
                                             .is_in_plan_text = true,
                                             .coordinate_count = 1,
                                             .moves_elements = true,
                                             .cost.integer = 3,
                                             .redirect = move_to_stored_mode};

/* The `length` values of j are divided among the messages of a distributed transform. With k counting the slower axes,
 * and (offset, width) the pair of integers at entry j of a lookup operand, position j + k length moves to
 * offset + k width. */
static void move_to_piece(const struct accessor *accessor, const struct io_op *op, struct address *address) {
  struct ir *const ir = accessor->tile->ir;
  const struct ir_complex entry = lookup_entry(accessor->tile, op->operand, get_j(op, address));
  const ir_value offset = entry.re, width = entry.im;
  const ir_value row_shift = ir_imul(ir, get_k(op, address), ir_add_constant(ir, width, -op->length));
  address_move(ir, address, op, ir_iadd(ir, offset, row_shift));
}

const struct io_op_traits io_pieces_traits = {.name = "pieces",
                                              .is_in_plan_text = true,
                                              .coordinate_count = 2,
                                              .moves_elements = true,
                                              .reads_operand = true,
                                              .cost = {.integer = 6, .table_loads = 1},
                                              .redirect = move_to_piece};
