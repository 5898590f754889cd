/* Isolates planning from the caller's floating-point environment. A trap would kill the process, and a rounding mode or
 * flush-to-zero would change the costs and tables, which later plans share. */
#pragma once

#include <fenv.h>

static inline fenv_t enter_default_float_environment(void) {
  fenv_t saved;
  (void)fegetenv(&saved);
  (void)fesetenv(FE_DFL_ENV);
  return saved;
}

static inline void restore_float_environment(const fenv_t *saved) { (void)fesetenv(saved); }

/* The rest of the enclosing block, and any thread that it creates, runs in the default environment. Leaving the block
 * restores the caller's modes and exception flags. */
#define USE_DEFAULT_FLOAT_ENVIRONMENT()                                                                                \
  [[gnu::cleanup(restore_float_environment), maybe_unused]] const fenv_t caller_float_environment =                    \
      enter_default_float_environment()
