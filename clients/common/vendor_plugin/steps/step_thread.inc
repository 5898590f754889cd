/* One thread of any step. The includer defines the scalar type REAL, and WITH_PRECISION() to suffix the names. */
#define WIDTH (STEP_VECTOR_BYTES / (uint32_t)sizeof(REAL))
#define VECTOR struct WITH_PRECISION(vector)
#define HALF_VECTOR struct WITH_PRECISION(half_vector)
#define COMPLEX struct WITH_PRECISION(complex_value)

struct __attribute__((aligned(STEP_VECTOR_BYTES))) WITH_PRECISION(vector) {
  REAL values[WIDTH];
};
struct __attribute__((aligned(STEP_VECTOR_BYTES / 2))) WITH_PRECISION(half_vector) {
  REAL values[WIDTH / 2];
};
struct __attribute__((aligned(2 * sizeof(REAL)))) WITH_PRECISION(complex_value) {
  REAL x, y;
};

STEP_INLINE COMPLEX WITH_PRECISION(multiply_complex)(COMPLEX a, COMPLEX b, bool conjugate) {
  const REAL y = conjugate ? -b.y : b.y;
  const COMPLEX product = {a.x * b.x - a.y * y, a.x * y + a.y * b.x};
  return product;
}

#include "clients/common/vendor_plugin/steps/cosine.inc"
#include "clients/common/vendor_plugin/steps/elementwise.inc"

/* `kind` and `rank` repeat the step's members, so that a kernel can pass them as constants. */
STEP_INLINE void WITH_PRECISION(step_thread)(const struct baseline_step *step, enum step_kind kind, int rank,
                                             uint32_t thread) {
  switch (kind) {
  case STEP_PAD_OR_CROP:
    WITH_PRECISION(pad_or_crop)(step, rank, thread);
    break;
  case STEP_MULTIPLY:
    WITH_PRECISION(multiply)(step, thread);
    break;
  case STEP_FRAMES:
    WITH_PRECISION(extract_frames)(step, thread);
    break;
  case STEP_POWER_SPECTRUM:
    WITH_PRECISION(compute_power)(step, thread);
    break;
  case STEP_SHUFFLE:
  case STEP_UNSHUFFLE:
    WITH_PRECISION(shuffle)(step, kind == STEP_UNSHUFFLE, rank, thread);
    break;
  case STEP_TO_COSINES:
    WITH_PRECISION(to_cosines)(step, rank, thread);
    break;
  case STEP_TO_SPECTRUM:
    WITH_PRECISION(to_spectrum)(step, rank, thread);
  }
}

#undef WIDTH
#undef VECTOR
#undef HALF_VECTOR
#undef COMPLEX
