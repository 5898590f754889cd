/* rocFFT's cache functions and environment variables, on treefft's kernel cache. */
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "library/compat/device.h"
#include "library/compat/rocfft/log.h"
#include "library/compat/rocfft/plan.h"

enum { PATH, SYSTEM_PATH, READ_DISABLE, WRITE_DISABLE, VARIABLE_COUNT };

static const char *const variables[VARIABLE_COUNT] = {"ROCFFT_RTC_CACHE_PATH", "ROCFFT_RTC_SYS_CACHE_PATH",
                                                      "ROCFFT_RTC_CACHE_READ_DISABLE",
                                                      "ROCFFT_RTC_CACHE_WRITE_DISABLE"};

static void read_variables(void) {
  static char values[VARIABLE_COUNT][PATH_MAX];
  bool changed = false;
  for (int i = 0; i < VARIABLE_COUNT; i++) {
    const char *value = secure_getenv(variables[i]);
    /* A truncated path would name another file. */
    value = !value ? "" : strlen(value) < PATH_MAX ? value : ":memory:";
    changed |= strcmp(values[i], value) != 0;
    (void)snprintf(values[i], PATH_MAX, "%s", value);
  }
  if (changed)
    (void)treefft_cache_configure(&(treefft_cache_settings){.path = values[PATH],
                                                            .system_path = values[SYSTEM_PATH],
                                                            .no_read = *values[READ_DISABLE] != '\0',
                                                            .no_write = *values[WRITE_DISABLE] != '\0'});
}

void cache_apply_environment(bool reread) {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  static bool is_applied;
  pthread_mutex_lock(&mutex);
  if (reread || !is_applied)
    read_variables();
  is_applied = true;
  pthread_mutex_unlock(&mutex);
}

rocfft_status rocfft_cache_serialize(void **buffer, size_t *bytes) {
  PREFER_OWN_VENDOR();
  TRACE_CALL("buffer,%p", (void *)buffer);
  REQUIRE_NOT_NULL(buffer);
  REQUIRE_NOT_NULL(bytes);
  cache_apply_environment(false);
  return status_convert(treefft_cache_serialize(buffer, bytes));
}

rocfft_status rocfft_cache_deserialize(const void *buffer, size_t bytes) {
  PREFER_OWN_VENDOR();
  TRACE_CALL("buffer,%p,size_in_bytes,%zu", buffer, bytes);
  REQUIRE_NOT_NULL(buffer);
  if (!bytes)
    return ROCFFT_FAIL(invalid_arg_value, "bytes is 0; a serialised cache cannot be empty");
  cache_apply_environment(false);
  return treefft_cache_deserialize(buffer, bytes) ? ROCFFT_FAIL(failure, "%s", treefft_last_error())
                                                  : rocfft_status_success;
}

rocfft_status rocfft_cache_buffer_free(void *buffer) {
  TRACE_CALL("buffer,%p", buffer);
  free(buffer);
  return rocfft_status_success;
}
