/* A packed array in higher precision, which FFTW transforms in place. */
#pragma once

#include "clients/common/buffer.h"
#include "clients/common/host_array.h"

/* Initialise with {0}. Its memory and FFTW's plan are reused for the next array of the same shape. */
struct extended_array {
  struct host_array array;
  struct buffer values;
  void *plan;
  int types[ARRAY_MAX_RANK]; /* the DCT or DST types of the plan */
};

/* Copies the rank, the transformed axes and the other axes' extents from `source`. `lengths` is indexed by its axes,
 * and `types` by the problem's. The array is real if `types` is not null, and otherwise complex. Its contents are
 * undefined. */
treefft_status extended_array_reshape(struct extended_array *extended, const struct array_layout *source,
                                      const int64_t *lengths, treefft_precision precision,
                                      const treefft_r2r_type *types);
void extended_array_clear(const struct extended_array *extended, int threads);
/* Applies the forward DFT, or the DCT or DST of `types`. */
treefft_status extended_array_transform(struct extended_array *extended, int threads);
void extended_array_free(struct extended_array *extended);

/* Returns a view, with real and imaginary parts exchanged if `swapped`: inverse(x) = swap(forward(swap(x))). */
struct host_array extended_array_get_view(const struct extended_array *extended, bool swapped);
