/* A two-level table of the roots of unity of one order. Each root is the product of a coarse and a fine entry, so the
 * table has only about 2 sqrt(order) entries. */
#pragma once

#include <complex.h>

#include "shared/support/arena.h"
#include "shared/support/integer_math.h"
#include "shared/support/roots.h"

/* The C library defines CMPLX for some compilers only. */
#define COMPLEX(re, im) __builtin_complex((double)(re), (double)(im))

/* C's complex multiplication also handles infinities, which makes it a library call. */
static inline double complex multiply_complex(double complex a, double complex b) {
  return COMPLEX(creal(a) * creal(b) - cimag(a) * cimag(b), creal(a) * cimag(b) + cimag(a) * creal(b));
}

/* One of the arrays is null. The other has the fine entries, and then the coarse ones. */
struct root_table {
  int64_t order;
  int fine_bits;
  struct root *extended;
  double complex *rounded;
};

/* For results in single precision, the products need no extended precision, which is several times slower. */
struct root_table root_table_create(struct arena *arena, int64_t order, bool is_single_precision);

/* Returns exp(-2 pi i k / order), for 0 <= k < order. */
static inline double complex root_table_get(const struct root_table *table, int64_t k) {
  const int64_t fine_count = INT64_C(1) << table->fine_bits;
  const int64_t fine = k & (fine_count - 1), coarse = fine_count + (k >> table->fine_bits);
  if (table->rounded)
    return multiply_complex(table->rounded[coarse], table->rounded[fine]);
  const struct root root = multiply_roots(table->extended[coarse], table->extended[fine]);
  return COMPLEX(root.re, root.im);
}
