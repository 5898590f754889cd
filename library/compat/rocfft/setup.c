/* The library-wide functions: setup, cleanup and the version. */
#include "library/compat/device.h"
#include "library/compat/rocfft/log.h"
#include "library/compat/rocfft/plan.h"

const treefft_vendor drop_in_vendor = TREEFFT_VENDOR_AMD;

rocfft_status rocfft_setup(void) {
  PREFER_OWN_VENDOR();
  log_acquire();
  log_write_line(LAYER_TRACE, "%s", __func__);
  cache_apply_environment(true);
  return rocfft_status_success;
}

rocfft_status rocfft_cleanup(void) {
  PREFER_OWN_VENDOR();
  log_write_line(LAYER_TRACE, "%s", __func__);
  treefft_trim();
  return log_release() ? rocfft_status_success : ROCFFT_FAIL(failure, "rocfft_cleanup without a rocfft_setup");
}

rocfft_status rocfft_get_version_string(char *text, size_t bytes) {
  TRACE_CALL("buf,%p,len,%zu", (void *)text, bytes);
  if (!text)
    return ROCFFT_FAIL(failure, "text, the buffer for the version, is NULL");
  const int length = snprintf(text, bytes, "%d.%d.%d.%d", rocfft_version_major, rocfft_version_minor,
                              rocfft_version_patch, rocfft_version_tweak);
  if ((size_t)length >= bytes)
    return ROCFFT_FAIL(invalid_arg_value, "bytes is %zu, but the version needs %d bytes", bytes, length + 1);
  return rocfft_status_success;
}
