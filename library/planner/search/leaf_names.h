/* The names of leaves and of their tilings, in plan text and in forced schemes. Every leaf is a tile program: its name
 * says only along which axes its accesses run. */
#pragma once

#include "library/planner/search/tree.h"

/* X(constant, text) */
#define LEAF_NAMES(X)                                                                                                  \
  X(COPY, "KERNEL_COPY")                                                                                               \
  X(CLEAR, "KERNEL_CLEAR")                                                                                             \
  X(TRANSPOSE, "KERNEL_TRANSPOSE")                                                                                     \
  X(TRANSPOSE_XY_Z, "KERNEL_TRANSPOSE_XY_Z")                                                                           \
  X(TRANSPOSE_Z_XY, "KERNEL_TRANSPOSE_Z_XY")                                                                           \
  X(STOCKHAM, "KERNEL_STOCKHAM")                                                                                       \
  X(BLOCK_CC, "KERNEL_STOCKHAM_BLOCK_CC")                                                                              \
  X(BLOCK_RC, "KERNEL_STOCKHAM_BLOCK_RC")                                                                              \
  X(BLOCK_CR, "KERNEL_STOCKHAM_BLOCK_CR")                                                                              \
  X(STOCKHAM_XY_Z, "KERNEL_STOCKHAM_TRANSPOSE_XY_Z")                                                                   \
  X(STOCKHAM_Z_XY, "KERNEL_STOCKHAM_TRANSPOSE_Z_XY")                                                                   \
  X(REAL_Z_XY, "KERNEL_STOCKHAM_R_TO_CMPLX_TRANSPOSE_Z_XY")                                                            \
  X(SINGLE_2D, "KERNEL_2D_SINGLE")                                                                                     \
  X(SINGLE_3D, "KERNEL_3D_SINGLE")                                                                                     \
  X(SINGLE_ND, "KERNEL_ND_SINGLE")                                                                                     \
  X(ALIGNED, "TILE_ALIGNED")                                                                                           \
  X(UNALIGNED, "TILE_UNALIGNED")                                                                                       \
  X(DIAGONAL, "DIAGONAL")

enum leaf_name : int8_t {
#define X(constant, text) NAME_##constant,
  LEAF_NAMES(X)
#undef X
      NAME_COUNT
};
extern const char *const leaf_names[NAME_COUNT];

const char *get_leaf_name(const struct problem *problem);
/* Whether a tiling's tiles cover the loops exactly: TILE_ALIGNED or TILE_UNALIGNED. */
const char *get_alignment_name(const struct problem *problem, const struct tiling *tiling);
/* That name for a leaf, or DIAGONAL. */
const char *node_get_tiling_name(const struct node *leaf);
