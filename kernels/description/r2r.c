/* The properties of each real-to-real type that the planner needs. */
#include "kernels/description/r2r.h"

struct dft r2r_get_dft(struct r2r_variant r2r, int64_t length) {
  switch (r2r_get_cosine_type(r2r)) {
  case TREEFFT_DCT1:
    return (struct dft){AXIS_R2C, 2 * (length + (r2r_is_sine(r2r) ? 1 : -1))};
  case TREEFFT_DCT2:
    return (struct dft){AXIS_R2C, length};
  case TREEFFT_DCT3:
    return (struct dft){AXIS_C2R, length};
  default:
    return (struct dft){AXIS_DFT, length % 2 ? length : length / 2};
  }
}

int r2r_get_real_spacing(struct r2r_variant r2r, int64_t length, enum io_side side) {
  const treefft_r2r_type type = r2r_get_cosine_type(r2r);
  if (type == (side == LOAD ? TREEFFT_DCT2 : TREEFFT_DCT3))
    return length % 2 ? 2 : 4;
  return type == TREEFFT_DCT4 ? 2 : 1;
}
