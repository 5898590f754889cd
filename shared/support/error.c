/* The calling thread's last error message. */
#include "shared/support/error.h"

#include <stdio.h>
#include <string.h>

static _Thread_local char message[ERROR_MESSAGE_BYTES];

void error_record_list(const char *format, va_list arguments) {
  char text[ERROR_MESSAGE_BYTES] = {0};
  (void)vsnprintf(text, sizeof text, format, arguments);
  memcpy(message, text, sizeof text);
}

void error_record(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  error_record_list(format, arguments);
  va_end(arguments);
}

const char *error_get_message(void) { return message; }
