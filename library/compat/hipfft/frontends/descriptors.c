/* The exported functions for plans on several devices. cuFFT's descriptors have the layout of hipFFT's. */
#include "library/compat/hipfft/frontends/frontend.h"

/* NOLINTNEXTLINE(readability-non-const-parameter): the vendors' signatures have no const. */
EXPORT_FUNCTION(XtSetGPUs, frontend_handle plan, int count, int *devices) {
  FIND_HANDLE(state, plan);
  return handle_set_devices(state, count, devices);
}

EXPORT_FUNCTION(XtMalloc, frontend_handle plan, hipLibXtDesc **descriptor, hipfftXtSubFormat format) {
  FIND_HANDLE(state, plan);
  return descriptor_create(state, descriptor, (int)format);
}

EXPORT_FUNCTION(XtFree, hipLibXtDesc *descriptor) {
  descriptor_destroy(descriptor);
  return HIPFFT_SUCCESS;
}

EXPORT_FUNCTION(XtMemcpy, frontend_handle plan, void *destination, void *source, hipfftXtCopyType type) {
  FIND_HANDLE(state, plan);
  return descriptor_copy(state, destination, source, type);
}

static hipfftResult execute_plan(frontend_handle plan, hipfftType type, hipLibXtDesc *input, hipLibXtDesc *output,
                                 int direction) {
  FIND_HANDLE(state, plan);
  return handle_execute_descriptors(state, type, input, output, direction);
}

EXPORT_FUNCTION(XtExecDescriptor, frontend_handle plan, hipLibXtDesc *input, hipLibXtDesc *output, int direction) {
  return execute_plan(plan, 0, input, output, direction);
}

EXPORT_FUNCTION(XtExecDescriptorC2C, frontend_handle plan, hipLibXtDesc *input, hipLibXtDesc *output, int direction) {
  return execute_plan(plan, HIPFFT_C2C, input, output, direction);
}

EXPORT_FUNCTION(XtExecDescriptorZ2Z, frontend_handle plan, hipLibXtDesc *input, hipLibXtDesc *output, int direction) {
  return execute_plan(plan, HIPFFT_Z2Z, input, output, direction);
}

EXPORT_FUNCTION(XtExecDescriptorR2C, frontend_handle plan, hipLibXtDesc *input, hipLibXtDesc *output) {
  return execute_plan(plan, HIPFFT_R2C, input, output, HIPFFT_FORWARD);
}

EXPORT_FUNCTION(XtExecDescriptorD2Z, frontend_handle plan, hipLibXtDesc *input, hipLibXtDesc *output) {
  return execute_plan(plan, HIPFFT_D2Z, input, output, HIPFFT_FORWARD);
}

EXPORT_FUNCTION(XtExecDescriptorC2R, frontend_handle plan, hipLibXtDesc *input, hipLibXtDesc *output) {
  return execute_plan(plan, HIPFFT_C2R, input, output, HIPFFT_BACKWARD);
}

EXPORT_FUNCTION(XtExecDescriptorZ2D, frontend_handle plan, hipLibXtDesc *input, hipLibXtDesc *output) {
  return execute_plan(plan, HIPFFT_Z2D, input, output, HIPFFT_BACKWARD);
}
