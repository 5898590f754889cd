/* The names that the pointwise language has for a position on a grid. */
#pragma once

#include "generator/expression/parser.h"

/* index + (index < bound ? if_below : otherwise), for integers. */
expression_value expression_shift_halves(struct expression_builder *builder, expression_value index, int64_t bound,
                                         int64_t if_below, int64_t otherwise);
/* The position of stored element `index`, of the `count` that a range has of an axis. */
expression_value expression_get_position(struct expression_builder *builder, expression_value index, int64_t count,
                                         treefft_range range, int64_t length);

/* Declares an axis's position j, its wavenumber k and its length n, each followed by the axis's number. `position` is
 * an integer. With `is_signed`, the second half of the positions have negative wavenumbers. */
void scope_declare_axis(struct scope *scope, int axis, expression_value position, int64_t length, bool is_signed);
/* Declares `size`, and `item` from an integer. */
void scope_declare_totals(struct scope *scope, double size, expression_value item);
