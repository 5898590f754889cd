/* Statuses, and the error message for treefft_rocfft_last_error() and the trace. */
#include "library/compat/rocfft/status.h"

#include "library/compat/device.h"
#include "library/compat/rocfft/log.h"

void trace_error(rocfft_status status) {
  log_write_line(LAYER_TRACE, "error,status,%d,message,%s", (int)status, error_get_message());
}

rocfft_status status_convert_forwarded(treefft_status status) {
  if (status == TREEFFT_INVALID_ARGUMENT)
    return ROCFFT_FAIL(invalid_arg_value, "%s", error_get_message());
  return status == TREEFFT_SUCCESS ? rocfft_status_success : ROCFFT_FAIL(failure, "%s", error_get_message());
}

rocfft_status status_convert(treefft_status status) { return status_convert_forwarded(drop_in_forward_error(status)); }

const char *treefft_rocfft_last_error(void) { return error_get_message(); }
