/* The schemes. Each proposes its decompositions of the search's problem, or none. In their comments, R is a transform
 * of rows, C a transform of columns, and T a transpose. */
#pragma once

#include "library/planner/search/pass_sequence.h"

/* The table of schemes: X(name, function, whether it is a last resort). The likelier winners come first, so that their
 * cost prunes the others. Wisdom stores the names, so they never change. */
#define SCHEMES(X)                                                                                                     \
  X(nullptr, propose_leaf, false)                                                                                      \
  X("CLUSTER", propose_cluster, false)                                                                                 \
  X("PIPELINE", propose_pipeline, false)                                                                               \
  X("2D_RC", propose_2d_rc, false)                                                                                     \
  X("2D_REAL_CR", propose_2d_real_cr, false)                                                                           \
  X("3D_RC", propose_3d_rc, false)                                                                                     \
  X("ND_RC", propose_nd_rc, false)                                                                                     \
  X("SPLIT_RC", propose_split_rc, false)                                                                               \
  X("L1D_CR", propose_l1d_cr, false)                                                                                   \
  X("L1D_CC", propose_l1d_cc, false)                                                                                   \
  X("L1D_SYMMETRIC", propose_l1d_symmetric, false)                                                                     \
  X("CONVOLVE_CRC", propose_convolve_crc, false)                                                                       \
  X("CONVOLVE_RCR", propose_convolve_rcr, false)                                                                       \
  X("OVERLAP_SAVE", propose_overlap_save, false)                                                                       \
  X("FILTER", propose_transform_lookup, false)                                                                         \
  X("COSINE_USING_DFT", propose_r2r_using_dft, false)                                                                  \
  X("BLUESTEIN", propose_bluestein, false)                                                                             \
  X("REAL_BLUESTEIN", propose_real_bluestein, false)                                                                   \
  X("REAL_TRANSFORM_EVEN", propose_real_even, false)                                                                   \
  X("REAL_TRANSFORM_USING_CMPLX", propose_real_using_complex, false)                                                   \
  X("BUFFERED", propose_buffered, false)                                                                               \
  X("3D_BLOCK_RC", propose_3d_block_rc, false)                                                                         \
  X("3D_BLOCK_CR", propose_3d_block_cr, false)                                                                         \
  X("L1D_CRT", propose_l1d_crt, true)                                                                                  \
  X("2D_RTRT", propose_2d_rtrt, true)                                                                                  \
  X("3D_RTRT", propose_3d_rtrt, true)                                                                                  \
  X("L1D_TRTRT", propose_l1d_trtrt, true)                                                                              \
  X("3D_TRTRTR", propose_3d_trtrtr, true)

#define X(name, function, is_last_resort) void function(struct subproblem_search *search);
SCHEMES(X)
#undef X

/* The transformed axes of a canonical problem, from the fastest. */
enum { X_AXIS, Y_AXIS, Z_AXIS };
#define X_BIT AXIS_BIT(X_AXIS)
#define Y_BIT AXIS_BIT(Y_AXIS)
#define Z_BIT AXIS_BIT(Z_AXIS)

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
