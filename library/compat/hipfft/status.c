/* Status conversion, error messages, and the log of plans, executions and failures. */
#include "library/compat/hipfft/status.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int log_descriptor = -1;

static void open_log(void) {
  const char *const path = secure_getenv("TREEFFT_DROP_IN_LOG");
  if (!path || !*path)
    return;
  if (strcmp(path, "-") != 0)
    log_descriptor = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (log_descriptor < 0)
    log_descriptor = STDERR_FILENO;
}

bool log_is_enabled(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, open_log);
  return log_descriptor >= 0;
}

/* One unbuffered write, so that threads and processes can share the file and readers see each line immediately. */
void log_write_line(const char *format, ...) {
  if (!log_is_enabled())
    return;
  char line[ERROR_MESSAGE_BYTES];
  const size_t prefix_length = (size_t)snprintf(line, sizeof line, "%s: ", vendor_traits.name);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(line + prefix_length, sizeof line - prefix_length, format, arguments);
  va_end(arguments);
  const size_t length = strlen(line);
  line[length] = '\n';
  const ssize_t written = write(log_descriptor, line, length + 1);
  (void)written; /* a full disk must not fail a transform */
}

void log_error(hipfftResult status) { log_write_line("error %d %s", (int)status, error_get_message()); }

hipfftResult status_convert(treefft_status status) {
  if (status == TREEFFT_SUCCESS)
    return HIPFFT_SUCCESS;
  const hipfftResult result = status == TREEFFT_INVALID_ARGUMENT ? vendor_traits.invalid_layout
                              : status == TREEFFT_UNSUPPORTED    ? HIPFFT_NOT_SUPPORTED
                              : status == TREEFFT_OUT_OF_MEMORY  ? HIPFFT_ALLOC_FAILED
                              : status == TREEFFT_NO_DEVICE      ? HIPFFT_SETUP_FAILED
                                                                 : HIPFFT_INTERNAL_ERROR;
  log_error(result);
  return result;
}
