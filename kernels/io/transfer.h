/* The memory accesses at the end of an operand's I/O operations. */
#pragma once

#include "kernels/io/accessor.h"

/* Loads or stores the accessor's elements at their addresses, through the operand's callback if it has one. */
void accessor_transfer(const struct accessor *accessor);
/* Describes an access of width 1 to the first scalar at an address. */
struct ir_access accessor_make_scalar_access(const struct accessor *accessor, const struct address *address);
/* Loads one entry of a lookup operand. The index is clamped to the operand's range. */
struct ir_complex lookup_entry(struct tile *tile, int operand_index, ir_value index);
