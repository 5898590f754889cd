/* Real-to-real (cosine and sine) transforms of n reals, as a DFT between two pointwise maps.
 * With w(m) = exp(-2 pi i / m):
 *
 *   I    An R2C of the even (odd) extension. The result is its real (imaginary) part: see steps/symmetric.c.
 *   II   An R2C of v = x[0], x[2], ..., x[3], x[1]. Then X[k] - i X[n - k] = 2 w(4 n)^k V[k].
 *   III  The transpose of II, with a C2R.
 *   IV   For even n, a DFT T of (x[2 m] + i x[n - 1 - 2 m]) w(2 n)^m.
 *        Then X[2 k] - i X[n - 1 - 2 k] = 2 w(8 n)^(4 k + 1) T[k].
 *        For odd n, a DFT T of v[m] w(2 n)^m, with the second half of v negated.
 *        Then X[k] = 2 Re(w(8 n)^(2 k + 1) T[k]).
 *
 * A sine transform is the cosine transform with one side reversed, and every second sign of the other side changed. */
#pragma once

#include "kernels/description/axis.h"
#include "treefft/treefft.h"

static inline bool r2r_is_sine(struct r2r_variant r2r) { return r2r.type >= TREEFFT_DST2; }

/* The cosine type with the same number. */
static inline treefft_r2r_type r2r_get_cosine_type(struct r2r_variant r2r) {
  return r2r_is_sine(r2r) ? r2r.type - TREEFFT_DST2 : r2r.type;
}

/* Types II and III invert each other, and the others themselves. */
static inline struct r2r_variant r2r_get_inverse(struct r2r_variant r2r) {
  const treefft_r2r_type type = r2r_get_cosine_type(r2r);
  r2r.type = (int8_t)(r2r.type + (type == TREEFFT_DCT2) - (type == TREEFFT_DCT3));
  return r2r;
}

/* Whether the inner DFT is of an even or odd sequence. */
static inline bool r2r_is_symmetric(struct r2r_variant r2r) { return r2r_get_cosine_type(r2r) == TREEFFT_DCT1; }

/* Whether two inputs of the inner DFT read the same real. */
static inline bool r2r_reads_twice(struct r2r_variant r2r) {
  return r2r_is_symmetric(r2r) || r2r_get_cosine_type(r2r) == TREEFFT_DCT3;
}

/* The DFT inside a transform of `length` reals. */
struct dft r2r_get_dft(struct r2r_variant r2r, int64_t length);
/* The distance between the reals that belong to adjacent elements of that DFT, on one side. */
int r2r_get_real_spacing(struct r2r_variant r2r, int64_t length, enum io_side side);
