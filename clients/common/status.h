/* Error handling in the clients: a function returns a status, and records its message for error_get_message(). */
#pragma once

#include "shared/support/error.h"

enum { EXIT_USAGE = 2 };

/* A check of the library's results has failed. */
#define FAIL_CHECK(...) FAIL(TREEFFT_INTERNAL_ERROR, __VA_ARGS__)
/* An argument or an input file is invalid. */
#define FAIL_ARGUMENT(...) FAIL(TREEFFT_INVALID_ARGUMENT, __VA_ARGS__)

/* Copies the message of a failed library call into the client's error message. */
static inline treefft_status wrap_library_error(treefft_status status) {
  return status ? FAIL(status, "%s", treefft_last_error()) : TREEFFT_SUCCESS;
}

/* A vendor plugin returns an error message, or null for success. */
static inline treefft_status wrap_plugin_error(const char *message) {
  return message ? FAIL(TREEFFT_DEVICE_ERROR, "%s", message) : TREEFFT_SUCCESS;
}

/* Prefixes the message of a failure with the operation that failed. */
static inline treefft_status add_error_context(const char *operation, treefft_status status) {
  return status ? FAIL(status, "%s: %s", operation, error_get_message()) : TREEFFT_SUCCESS;
}
