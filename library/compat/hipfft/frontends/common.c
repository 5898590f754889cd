/* The exported functions that hipFFT and cuFFT share, except those in planning.c and descriptors.c. */
#include "library/compat/hipfft/frontends/frontend.h"

EXPORT_FUNCTION(Create, frontend_handle *plan) {
  REQUIRE_NOT_NULL(plan);
  *plan = FRONTEND_NULL_HANDLE;
  return frontend_create_handle(plan);
}

EXPORT_FUNCTION(Destroy, frontend_handle plan) { return frontend_destroy_handle(plan); }

EXPORT_FUNCTION(GetSize, frontend_handle plan, size_t *work_bytes) {
  FIND_HANDLE(state, plan);
  REQUIRE_NOT_NULL(work_bytes);
  handle_get_work_sizes(state, work_bytes);
  return HIPFFT_SUCCESS;
}

EXPORT_FUNCTION(SetAutoAllocation, frontend_handle plan, int allocate) {
  FIND_HANDLE(state, plan);
  state->no_auto_allocation = !allocate;
  return HIPFFT_SUCCESS;
}

EXPORT_FUNCTION(SetWorkArea, frontend_handle plan, void *work) {
  FIND_HANDLE(state, plan);
  return handle_set_work_area(state, work);
}

EXPORT_FUNCTION(XtSetWorkArea, frontend_handle plan, void **work_areas) {
  FIND_HANDLE(state, plan);
  REQUIRE_NOT_NULL(work_areas);
  return handle_set_work_area(state, work_areas[0]); /* a plan on several devices uses none of them */
}

EXPORT_FUNCTION(SetStream, frontend_handle plan, hipStream_t stream) {
  FIND_HANDLE(state, plan);
  state->stream = stream;
  return HIPFFT_SUCCESS;
}

static hipfftResult execute_plan(frontend_handle plan, hipfftType type, void *input, void *output, int direction) {
  FIND_HANDLE(state, plan);
  return handle_execute(state, type, input, output, direction);
}

EXPORT_FUNCTION(ExecC2C, frontend_handle plan, hipfftComplex *input, hipfftComplex *output, int direction) {
  return execute_plan(plan, HIPFFT_C2C, input, output, direction);
}

EXPORT_FUNCTION(ExecZ2Z, frontend_handle plan, hipfftDoubleComplex *input, hipfftDoubleComplex *output, int direction) {
  return execute_plan(plan, HIPFFT_Z2Z, input, output, direction);
}

EXPORT_FUNCTION(ExecR2C, frontend_handle plan, hipfftReal *input, hipfftComplex *output) {
  return execute_plan(plan, HIPFFT_R2C, input, output, HIPFFT_FORWARD);
}

EXPORT_FUNCTION(ExecD2Z, frontend_handle plan, hipfftDoubleReal *input, hipfftDoubleComplex *output) {
  return execute_plan(plan, HIPFFT_D2Z, input, output, HIPFFT_FORWARD);
}

EXPORT_FUNCTION(ExecC2R, frontend_handle plan, hipfftComplex *input, hipfftReal *output) {
  return execute_plan(plan, HIPFFT_C2R, input, output, HIPFFT_BACKWARD);
}

EXPORT_FUNCTION(ExecZ2D, frontend_handle plan, hipfftDoubleComplex *input, hipfftDoubleReal *output) {
  return execute_plan(plan, HIPFFT_Z2D, input, output, HIPFFT_BACKWARD);
}

EXPORT_FUNCTION(XtExec, frontend_handle plan, void *input, void *output, int direction) {
  return execute_plan(plan, 0, input, output, direction);
}

EXPORT_FUNCTION(XtSetCallback, frontend_handle plan, void **functions, hipfftXtCallbackType type, void **data) {
  FIND_HANDLE(state, plan);
  return handle_set_callback(state, type, (treefft_callback){functions ? *functions : nullptr, data ? *data : nullptr});
}

EXPORT_FUNCTION(XtClearCallback, frontend_handle plan, hipfftXtCallbackType type) {
  FIND_HANDLE(state, plan);
  return handle_set_callback(state, type, (treefft_callback){0});
}

EXPORT_FUNCTION(XtSetCallbackSharedSize, frontend_handle plan, hipfftXtCallbackType, size_t bytes) {
  FIND_HANDLE(state, plan);
  return bytes ? HIPFFT_FAIL(HIPFFT_INVALID_VALUE, "the shared memory size of a callback is %zu; it must be 0", bytes)
               : HIPFFT_SUCCESS;
}

EXPORT_FUNCTION(GetVersion, int *version) {
  REQUIRE_NOT_NULL(version);
  *version = 0;
  for (int part = 0; part < 3; part++)
    *version += vendor_traits.version[part] * vendor_traits.version_weights[part];
  return HIPFFT_SUCCESS;
}

EXPORT_FUNCTION(GetProperty, hipfftLibraryPropertyType type, int *value) {
  REQUIRE_NOT_NULL(value);
  if ((unsigned)type > HIPFFT_PATCH_LEVEL)
    return HIPFFT_FAIL(vendor_traits.unknown_property, "type is %d, which is not a library property", (int)type);
  *value = vendor_traits.version[type];
  return HIPFFT_SUCCESS;
}
