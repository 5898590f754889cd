/* The kernels that applications put round a plain FFT library's transforms, for the benchmark of operators. Arrays are
 * packed, aligned to 16 bytes and shorter than 2^31 elements. A vector is 16 bytes of reals. */
#pragma once

#include "clients/common/vendor_plugin/steps/baseline_step.h"

/* In the comments, e0, e1 and e2 are the step's extents, and l0, l1 and l2 its lengths. */
enum operator_step_kind {
  OPERATOR_SCATTER,       /* zeroes cubes of l0 elements, and puts lists of e0 at the 32-bit indices in the table */
  OPERATOR_GATHER,        /* the reverse */
  OPERATOR_TIMES_REAL,    /* complex rows of e0 times a real table and parameter 0 */
  OPERATOR_TIMES_COMPLEX, /* the same with a complex table */
  OPERATOR_PAD_MODES,     /* to half spectra of e0 x e1 x e2, from their l0 x l1 x l2 low modes */
  OPERATOR_CROP_MODES,    /* to e0 x e1 x e2 low modes of l0 x l1 x l2, times parameter 0 */
  OPERATOR_CROSS_PRODUCT, /* of fields 0 to 2 and 3 to 5, each of `count` vectors, into fields 0 to 2 */
  OPERATOR_EWALD,         /* an influence function on e0 x e1 x e2 modes in place, and seven sums to `to` */
  OPERATOR_DIVIDE,        /* e0 x e1 x e2 vectors by the sum of three tables of eigenvalues, times parameter 0 */
  OPERATOR_DISCARD,       /* keeps e0 vectors from number l1 on, of each block of l0 */
  OPERATOR_WINDOW_FRAMES, /* frames of e0 vectors that are l0 apart, times a window */
  OPERATOR_OVERLAP_ADD,   /* l1 frames of l0 vectors times a window, added e0 apart */
  OPERATOR_SUM_POWER      /* the sum over l0 rows of the power in each of e0 columns */
};

enum { EWALD_SUM_COUNT = 7 };

struct operator_step {
  enum operator_step_kind kind;
  bool is_double;
  uint32_t count; /* of the elements or the vectors that it writes */
  struct fast_divisor extents[3];
  uint32_t lengths[3];
  double parameters[4];
  const void *table[3];
  void *from, *to;
};
