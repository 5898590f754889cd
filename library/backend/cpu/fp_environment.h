/* Switches a thread to the default floating-point environment (round to nearest, no traps, no flush-to-zero), so that
 * kernels neither depend on nor change the caller's control modes and exception flags. */
#pragma once

#include <fenv.h>
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

struct fp_environment {
  bool is_fully_saved; /* whether `environment` is valid; otherwise only `mxcsr` is */
  unsigned mxcsr;
  fenv_t environment;
};

/* Returns the previous environment. */
static inline struct fp_environment enter_default_fp_environment(void) {
#ifdef __x86_64__
  /* fegetenv() and fesetenv() also transfer the x87 state, which is slow compared with a small transform. The
   * interpreter uses only SSE and AVX, so if MXCSR has the default modes, only its flags need to be restored. */
  const unsigned mxcsr = _mm_getcsr();
  if ((mxcsr & ~(unsigned)_MM_EXCEPT_MASK) == _MM_MASK_MASK)
    return (struct fp_environment){.mxcsr = mxcsr};
#endif
  struct fp_environment saved = {.is_fully_saved = true};
  (void)fegetenv(&saved.environment);
  (void)fesetenv(FE_DFL_ENV);
  return saved;
}

static inline void restore_fp_environment(const struct fp_environment *saved) {
  if (saved->is_fully_saved)
    (void)fesetenv(&saved->environment);
#ifdef __x86_64__
  else if (_mm_getcsr() != saved->mxcsr)
    _mm_setcsr(saved->mxcsr);
#endif
}
