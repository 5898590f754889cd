/* Statuses, and the error message for treefft_rocfft_last_error() and the trace. */
#pragma once

#include "rocfft/rocfft.h"
#include "shared/support/error.h"

/* Writes the status and error_get_message() to the trace. */
void trace_error(rocfft_status status);
/* Converts the status that a treefft function has just returned. */
rocfft_status status_convert(treefft_status status);
/* The same for a function of library/compat/device.h. */
rocfft_status status_convert_forwarded(treefft_status status);

/* Records the cause and yields the status, given without its prefix. */
#define ROCFFT_FAIL(status, ...)                                                                                       \
  (error_record(__VA_ARGS__), trace_error(rocfft_status_##status), rocfft_status_##status)

/* These return from the calling function if the call fails, or the argument is null. */
#define ROCFFT_TRY(call)                                                                                               \
  do {                                                                                                                 \
    const rocfft_status call_status = (call);                                                                          \
    if (call_status != rocfft_status_success)                                                                          \
      return call_status;                                                                                              \
  } while (0)
#define REQUIRE_NOT_NULL(argument)                                                                                     \
  ROCFFT_TRY((argument) ? rocfft_status_success : ROCFFT_FAIL(invalid_arg_value, "%s: %s is NULL", __func__, #argument))

/* Points a handle at a zeroed object, or returns from the calling function. */
#define ALLOCATE_HANDLE(handle)                                                                                        \
  ROCFFT_TRY((*(handle) = calloc(1, sizeof **(handle))) ? rocfft_status_success                                        \
                                                        : ROCFFT_FAIL(failure, "%s: out of host memory", __func__))
