/* The kernels that an application adds to a plain FFT library to get the steps that treefft fuses. The work of one
 * thread is a C function, which a vendor plugin launches and the host calls in a loop. Arrays are packed, aligned to 16
 * bytes and shorter than 2^31 scalars. A kernel may access STEP_OVERRUN_BYTES past their ends. */
#pragma once

#include "clients/common/random.h"

enum { STEP_MAX_RANK = 3, STEP_VECTOR_BYTES = 16, STEP_OVERRUN_BYTES = 32, STEP_MAX_CELL_ROWS = 4 };

enum step_kind {
  STEP_PAD_OR_CROP,    /* pads with zeros, or crops */
  STEP_MULTIPLY,       /* by a filter's spectrum and a scale */
  STEP_FRAMES,         /* converts overlapping frames of 16-bit samples, and windows them */
  STEP_POWER_SPECTRUM, /* the power of complex values */
  STEP_SHUFFLE,        /* before the real FFT of a DCT-II */
  STEP_TO_COSINES,     /* after it */
  STEP_TO_SPECTRUM,    /* before the inverse real FFT of a DCT-III */
  STEP_UNSHUFFLE       /* after it */
};

/* Division by multiplication, exact below 2^31. */
struct fast_divisor {
  uint32_t value, multiplier, shift;
};

/* Axes are slowest first. With a rank below STEP_MAX_RANK, the leading entries are unused. */
struct baseline_step {
  enum step_kind kind;
  bool is_double, conjugate;
  int rank;
  uint32_t threads;
  uint32_t count;                             /* work items: scalars, or cells of a cosine transform */
  struct fast_divisor extents[STEP_MAX_RANK]; /* of one batch item, in work items */
  uint32_t lengths[STEP_MAX_RANK];            /* the source's extents, or a cosine transform's */
  uint32_t starts[STEP_MAX_RANK];             /* offsets in the source, or of each axis's twiddles in the table */
  uint32_t hop;
  double scale;
  const void *from, *table;
  void *to;
};

HOST_DEVICE_INLINE struct fast_divisor make_fast_divisor(uint32_t value) {
  struct fast_divisor divisor = {value, 0, 0};
  while (UINT32_C(1) << divisor.shift < value)
    divisor.shift++;
  divisor.multiplier = (uint32_t)((((UINT64_C(1) << divisor.shift) - value) << 32) / value + 1);
  return divisor;
}

/* Divides *quotient in place, and returns the remainder. */
HOST_DEVICE_INLINE uint32_t fast_divmod(struct fast_divisor divisor, uint32_t *quotient) {
  const uint32_t dividend = *quotient;
  *quotient = ((uint32_t)((uint64_t)dividend * divisor.multiplier >> 32) + dividend) >> divisor.shift;
  return dividend - *quotient * divisor.value;
}

/* A cosine transform's cell has 2^(rank - 1) rows. A thread takes enough cells to have four loads in flight. */
HOST_DEVICE_INLINE int get_cell_row_count(int rank) { return rank > 1 ? 1 << (rank - 1) : 1; }
HOST_DEVICE_INLINE int get_cells_per_thread(int rank) { return STEP_MAX_CELL_ROWS / get_cell_row_count(rank); }
