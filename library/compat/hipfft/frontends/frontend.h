/* The functions that hipFFT and cuFFT share are written once, and compiled for each frontend with its prefix and
 * handle type. */
#pragma once

#include "library/compat/hipfft/handle.h"

#ifdef FRONTEND_CUFFT
typedef int frontend_handle;
#define FRONTEND_NULL_HANDLE (-1)
#define FRONTEND_SYMBOL(name) cufft##name
#define FRONTEND_PREFIX "cufft"
#else
typedef hipfftHandle frontend_handle;
#define FRONTEND_NULL_HANDLE nullptr
#define FRONTEND_SYMBOL(name) hipfft##name
#define FRONTEND_PREFIX "hipfft"
#endif

/* No header declares cuFFT's functions, so clang-tidy takes them for internal ones. */
/* NOLINTBEGIN(misc-use-internal-linkage) */

/* Declares an exported function, and begins its definition. */
#define EXPORT_FUNCTION(name, ...)                                                                                     \
  HIPFFT_EXPORT hipfftResult FRONTEND_SYMBOL(name)(__VA_ARGS__);                                                       \
  hipfftResult FRONTEND_SYMBOL(name)(__VA_ARGS__)

/* An exported function that returns NOT_SUPPORTED. The caller pops the arguments, so they need not be declared. */
#define EXPORT_UNSUPPORTED(name, reason)                                                                               \
  HIPFFT_EXPORT hipfftResult unsupported_##name(void) __asm__(FRONTEND_PREFIX #name);                                  \
  hipfftResult unsupported_##name(void) {                                                                              \
    return HIPFFT_FAIL(HIPFFT_NOT_SUPPORTED, FRONTEND_PREFIX #name ": %s", reason);                                    \
  }
/* NOLINTEND(misc-use-internal-linkage) */

/* Each frontend defines these. frontend_find_handle() returns null for an invalid handle. */
hipfftResult frontend_create_handle(frontend_handle *handle);
hipfftResult frontend_destroy_handle(frontend_handle handle);
struct hipfftHandle_t *frontend_find_handle(frontend_handle handle);

#define INVALID_HANDLE_MESSAGE "plan is not a valid handle: it was never created, or has been destroyed"

/* Declares `state` as the handle's state, or returns from the calling function. */
#define FIND_HANDLE(state, handle)                                                                                     \
  struct hipfftHandle_t *const state = frontend_find_handle(handle); /* NOLINT(bugprone-macro-parentheses) */          \
  HIPFFT_TRY((state) ? HIPFFT_SUCCESS : HIPFFT_FAIL(HIPFFT_INVALID_PLAN, INVALID_HANDLE_MESSAGE))
