/* Statuses, error messages and the log. cuFFT's constants have hipFFT's values, so hipFFT's names serve both. */
#pragma once

#include "library/compat/hipfft/vendor_traits.h"
#include "shared/support/error.h"

bool log_is_enabled(void);
/* Appends "NAME: text" to the file that TREEFFT_DROP_IN_LOG names, if any. */
[[gnu::format(printf, 1, 2)]] void log_write_line(const char *format, ...);

/* Logs the status with error_get_message(). */
void log_error(hipfftResult status);
/* Converts a status from planning, whose cause is in error_get_message(). */
hipfftResult status_convert(treefft_status status);

/* Records the cause and yields the status. */
#define HIPFFT_FAIL(status, ...) (error_record(__VA_ARGS__), log_error(status), (hipfftResult)(status))

/* These return from the calling function if the call fails, or if the argument is null. */
#define HIPFFT_TRY(call)                                                                                               \
  do {                                                                                                                 \
    const hipfftResult call_status = (call);                                                                           \
    if (call_status != HIPFFT_SUCCESS)                                                                                 \
      return call_status;                                                                                              \
  } while (0)
#define REQUIRE_NOT_NULL(argument)                                                                                     \
  HIPFFT_TRY((argument) ? HIPFFT_SUCCESS : HIPFFT_FAIL(HIPFFT_INVALID_VALUE, "%s is NULL", #argument))
