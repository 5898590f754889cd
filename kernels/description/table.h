/* The constant tables that kernels read. A description holds everything that determines the contents, so it is also the
 * key under which a table is shared. Below, w = exp(-2 pi i / length), and g is the least primitive root. */
#pragma once

#include <stdint.h>

#include "shared/support/plain_data.h"

enum table_kind : int32_t {
  TABLE_ROOTS,     /* w^(step * i * table_get_multiplier(row)) at index row * count + i */
  TABLE_CHIRP,     /* exp(-pi i n^2 / length) */
  TABLE_BLUESTEIN, /* the DFT of the conjugate chirp, wrapped round `count` points and divided by `count` */
  TABLE_RADER,     /* the inverse DFT of w^(g^j), normalised */
  TABLE_POWERS,    /* g^j modulo length */
  TABLE_LOGARITHMS /* the inverse of TABLE_POWERS, with zero at index zero */
};

constexpr int MAX_TABLE_SPLITS = 4;

struct table {
  enum table_kind kind;
  int32_t storage; /* enum ir_storage: F32 or F64 for complex entries, U16 for integers */
  int64_t length, count;
  int64_t step, rows, low_rows; /* TABLE_ROOTS */
  /* TABLE_BLUESTEIN is stored in the order that a transform split into passes of these lengths produces: entry
   * k1 + split[0] k2 is at index k1 * count / split[0] + k2, and so on within k2. Unused splits are zero. */
  int64_t split[MAX_TABLE_SPLITS];
};
ASSERT_NO_PADDING(struct table, kind, storage, length, count, step, rows, low_rows, split);

/* With L = low_rows + 1, the rows have the multipliers 1, ..., L - 1 and then L, 2 L, and so on. Any other multiplier
 * is the sum of two of these. */
static inline int64_t table_get_multiplier(const struct table *table, int64_t row) {
  return row < table->low_rows ? row + 1 : (table->low_rows + 1) * (row - table->low_rows + 1);
}
