/* Multiplying by twiddle factors. */
#pragma once

#include "kernels/tile/tile.h"

/* The first multipliers of a radix have a table row each: this many, counting the multiplier 0. */
int twiddle_count_direct_multipliers(const struct tile_program *program, int radix);

/* x[i] *= exp(-2 pi i index i / (radix count)) for each i < radix, where index < count. */
void twiddle_butterfly(struct tile *tile, int radix, int64_t count, ir_value index, struct ir_complex *x);
/* Returns value * exp(-2 pi i index / length), where index <= length / 2. */
struct ir_complex twiddle_half_circle(struct tile *tile, int64_t length, ir_value index, struct ir_complex value);
/* Multiplies element e by exp(-2 pi i j[e] k[e] / length). It needs few loads where the j, or the k, differ by
 * constants. */
void twiddle_elements(struct tile *tile, int64_t length, const struct element_list *elements, const ir_value *j,
                      const ir_value *k);
