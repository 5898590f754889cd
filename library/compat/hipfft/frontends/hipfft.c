/* The parts specific to libhipfft. A handle is the address of its state. */
#include <float.h>
#include <math.h>
#include <stdatomic.h>

#include "library/compat/device.h"
#include "library/compat/hipfft/frontends/frontend.h"
#include "library/compat/rocfft/include/rocfft/rocfft-version.h"

const treefft_vendor drop_in_vendor = TREEFFT_VENDOR_AMD;

const struct vendor_traits vendor_traits = {
    .name = "hipfft",
    .version = {rocfft_version_major, rocfft_version_minor, rocfft_version_patch},
    .version_weights = {10000, 100, 1},
    .checks_call_order = true,
    .checks_work_area = true,
    .unknown_type = HIPFFT_NOT_IMPLEMENTED,
    .mixed_types = HIPFFT_INVALID_VALUE,
    .invalid_layout = HIPFFT_PARSE_ERROR,
    .negative_length = HIPFFT_INVALID_VALUE,
    .execution_type_mismatch = HIPFFT_INVALID_PLAN,
    .unknown_property = HIPFFT_INVALID_VALUE,
    .link_failure = HIPFFT_PARSE_ERROR};

hipfftResult frontend_create_handle(frontend_handle *handle) {
  static atomic_int last_id;
  HIPFFT_TRY(handle_create(handle));
  (*handle)->id = ++last_id;
  return HIPFFT_SUCCESS;
}

hipfftResult frontend_destroy_handle(frontend_handle handle) {
  if (handle)
    handle_destroy(handle);
  return HIPFFT_SUCCESS;
}

struct hipfftHandle_t *frontend_find_handle(frontend_handle handle) { return handle; }

EXPORT_FUNCTION(ExtPlanScaleFactor, frontend_handle plan, double scale) {
  FIND_HANDLE(state, plan);
  if (!isfinite(scale))
    return HIPFFT_FAIL(HIPFFT_INVALID_VALUE, "scale is %s; it must be finite", isnan(scale) ? "NaN" : "infinite");
  state->scale = scale == 0 ? DBL_TRUE_MIN : scale; /* treefft reads zero as one */
  return HIPFFT_SUCCESS;
}

EXPORT_FUNCTION(XtSetJITCallback, frontend_handle plan, const char *symbol_name, const void *code, size_t code_bytes,
                hipfftXtCallbackType type, void **data) {
  FIND_HANDLE(state, plan);
  const treefft_linked_callback callback = {symbol_name, code, code_bytes};
  return handle_set_jit_callback(state, type, symbol_name || code || code_bytes ? &callback : nullptr, data);
}

const char *treefft_hipfft_last_error(void) { return error_get_message(); }
