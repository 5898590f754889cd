/* The maps between the reals of a cosine or sine transform and its inner DFT (see description/r2r.h). A step applies
 * them within a tile, and an I/O operation applies them to a transform that is too long for one. */
#pragma once

#include "kernels/description/r2r.h"
#include "kernels/tile/tile.h"

struct r2r_transform {
  struct r2r_variant variant;
  int64_t length;
};

/* The one or two reals that belong to an element of the DFT. */
struct real_indices {
  int count;
  ir_value index[2];
  ir_value exists[2]; /* none, or a predicate */
};

/* The reals that input j (LOAD) or output j (STORE) of the DFT reads or writes. */
struct real_indices r2r_get_real_indices(struct ir *ir, const struct r2r_transform *transform, enum io_side side,
                                         ir_value j);
/* Input j of the DFT, from its reals as the two parts of `reals`. */
struct ir_complex r2r_compute_input(struct tile *tile, const struct r2r_transform *transform, ir_value j,
                                    struct ir_complex reals);
/* The reals of output k of the DFT, as the two parts of the result. */
struct ir_complex r2r_compute_output(struct tile *tile, const struct r2r_transform *transform, ir_value k,
                                     struct ir_complex value);

/* These convert between one or two real elements and the two parts of a complex value. */
struct ir_complex reals_combine(struct tile *tile, const struct real_indices *indices, const struct element *reals);
void reals_separate(struct tile *tile, const struct real_indices *indices, struct ir_complex value,
                    struct element *reals);
