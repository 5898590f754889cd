/* The calling thread's last error message. */
#pragma once

#include <stdarg.h>

#include "treefft/treefft.h"

enum { ERROR_MESSAGE_BYTES = 2048 };

/* Records the cause; the arguments may include error_get_message(). Use no floating-point conversion: it would read the
 * locale. */
[[gnu::format(printf, 1, 2)]] void error_record(const char *format, ...);
[[gnu::format(printf, 1, 0)]] void error_record_list(const char *format, va_list arguments);
const char *error_get_message(void);

/* Records the cause and yields the status. */
#define FAIL(status, ...) (error_record(__VA_ARGS__), (treefft_status)(status))

/* Returns from the calling function if the call fails. */
#define TRY(call)                                                                                                      \
  do {                                                                                                                 \
    const treefft_status try_status = (call);                                                                          \
    if (try_status != TREEFFT_SUCCESS)                                                                                 \
      return try_status;                                                                                               \
  } while (0)
