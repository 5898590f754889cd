/* The DFT of an even sequence or of an array on the host, for the spectra in Bluestein's and Rader's tables. Results
 * are divided by the length, and are in the order that kernels/description/table.h defines for the table. */
#pragma once

#include <complex.h>

#include "kernels/description/table.h"
#include "shared/support/arena.h"

/* Transforms table->count values in place. */
void host_dft_transform(struct arena *arena, double complex *values, const struct table *table);

/* The last split of a DFT transforms contiguous blocks of `length` values. */
struct last_split {
  int64_t length;
  double complex *roots;
};

/* `count` is a multiple of split->length, and `scratch` holds that many values. */
void host_dft_apply_last_split(const struct last_split *split, double complex *values, int64_t count,
                               double complex *scratch);

/* Seen as split[0] rows, the spectrum of an even sequence has row split[0] - k equal to row k reversed. So only the
 * first `stored_count` entries are stored, and entry p >= stored_count equals entry count + row_length - 1 - p. */
struct even_spectrum {
  double complex *values;
  int64_t stored_count, row_length;
  struct last_split last_split; /* the caller applies it, so that the same threads can round the results */
};

/* Transforms the sequence with x[n] = x[count - n] = get_sample(context, n), for 0 <= n <= count / 2. Several threads
 * may call get_sample() at once. */
struct even_spectrum host_dft_transform_even(struct arena *arena,
                                             double complex (*get_sample)(const void *context, int64_t n),
                                             const void *context, const struct table *table);

/* Applies madvise() to the pages that lie wholly within `count` values. */
void advise_pages(double complex *values, int64_t count, int advice);

/* How many threads are worth starting to compute this many entries. No result depends on it. */
int count_table_threads(int64_t entry_count);
