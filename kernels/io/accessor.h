/* The accessor: every element passes through it between an operand and the tile, so no step knows a layout.
 *
 * Addresses go through the operand's I/O operations from the tile towards memory. In a store the values go the same
 * way, and in a load they come back in the opposite order. */
#pragma once

#include "kernels/tile/tile.h"

/* Where an element is, after the operations that have been applied so far. */
struct address {
  ir_value index; /* in the operand's elements */
  ir_value predicate;
  ir_value coordinate[MAX_COORDINATES];
};

/* One thread's access to a list of elements of one operand. */
struct accessor {
  struct tile *tile;
  int operand_index;
  const struct operand *operand;
  enum io_side side; /* LOAD for a lookup */
  struct element_list elements;
  struct address *address; /* by element */
};

void tile_load(struct tile *tile, const struct element_list *requested);
void tile_store(struct tile *tile, const struct element_list *resident);
/* The entry of a lookup operand at an element's position, through the operand's strides and operations. */
struct ir_complex tile_lookup(struct tile *tile, int operand_index, const struct element *element);

/* Gives each element the address that the operand's strides give it. */
struct accessor accessor_create(struct tile *tile, int operand_index, struct element_list elements);
/* An accessor that has each of the elements twice in a row, with the same address and value. */
struct accessor accessor_duplicate_elements(const struct accessor *accessor);
/* Takes the elements through the first `op_count` operations of the operand, to memory or from it. */
void accessor_run_ops(const struct accessor *accessor, int op_count);
/* Applies one operation to the addresses only. */
void accessor_redirect(const struct accessor *accessor, const struct io_op *op);
/* Moves an element to position `target` along the axis of the operation's first coordinate. */
void address_move(struct ir *ir, struct address *address, const struct io_op *op, ir_value target);
