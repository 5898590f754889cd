/* The entry points that need no device: the version, the last error message and fast lengths. */
#include "shared/layout/layout.h"
#include "shared/support/error.h"

#define JOIN_VERSION(major, minor, patch) #major "." #minor "." #patch
#define VERSION_TEXT(major, minor, patch) JOIN_VERSION(major, minor, patch)

const char *treefft_version(void) {
  return VERSION_TEXT(TREEFFT_VERSION_MAJOR, TREEFFT_VERSION_MINOR, TREEFFT_VERSION_PATCH);
}

const char *treefft_last_error(void) { return error_get_message(); }

size_t treefft_next_fast_length(size_t length) { return find_fast_length(length); }
