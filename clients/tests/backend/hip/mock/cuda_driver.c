/* The functions of the CUDA driver mock that have no HIP equivalent with the same ABI. The linker defines the others as
 * aliases (CMakeLists.txt). Each device has one context, its primary context. */
#include <cuda.h>

#include "clients/tests/backend/hip/mock/internal.h"

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the project's naming rules apply here too. */

static struct CUctx_st {
  int device;
} contexts[DEVICE_COUNT] = {{0}, {1}};
static thread_local CUcontext current_context;

CUresult cuInit(unsigned) { return CUDA_SUCCESS; }

CUresult cuGetErrorName(CUresult error, const char **name) {
  *name = error == CUDA_ERROR_OUT_OF_MEMORY ? "CUDA_ERROR_OUT_OF_MEMORY" : "CUDA_ERROR_INVALID_VALUE";
  return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *context) {
  *context = current_context;
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
  current_context = context;
  current_device = context ? context->device : 0;
  return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device) {
  if (!current_context)
    return CUDA_ERROR_INVALID_CONTEXT;
  *device = current_device;
  return CUDA_SUCCESS;
}

CUresult cuCtxGetLimit(size_t *value, CUlimit) {
  *value = 1024;
  return is_context_destroyed[current_device] ? CUDA_ERROR_CONTEXT_IS_DESTROYED : CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
  is_context_destroyed[device] = false;
  *context = &contexts[device];
  return CUDA_SUCCESS;
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags) {
  return (CUresult)hipDeviceEnablePeerAccess(peer->device, flags);
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice) {
  static const int values[CU_DEVICE_ATTRIBUTE_MAX] = {
      [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR] = 8,
      [CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE] = 40 << 20,
      [CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO] = 2,
      [CU_DEVICE_ATTRIBUTE_CLOCK_RATE] = 1410000,
      [CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE] = 1593000,
      [CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH] = 5120,
      [CU_DEVICE_ATTRIBUTE_WARP_SIZE] = 32,
      [CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = MAX_THREADS,
      [CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN] = MAX_LOCAL_BYTES,
      [CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT] = 108,
      [CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR] = 2048,
      [CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR] = 32,
      [CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR] = 164 << 10,
      [CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR] = 65536};
  *value = attribute == CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED ? are_pools_supported() : values[attribute];
  return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction, CUfunction_attribute attribute, int value) {
  if (attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES && value <= MAX_LOCAL_BYTES)
    return CUDA_SUCCESS;
  return (CUresult)record_violation(__func__, "a dynamic shared memory size within the limit");
}

/* NOLINTBEGIN(performance-no-int-to-ptr): a CUdeviceptr is an integer. */
CUresult cuMemcpy(CUdeviceptr destination, CUdeviceptr source, size_t bytes) {
  return (CUresult)hipMemcpy((void *)destination, (const void *)source, bytes, hipMemcpyDefault);
}

CUresult cuMemcpyAsync(CUdeviceptr destination, CUdeviceptr source, size_t bytes, CUstream stream) {
  return (CUresult)hipMemcpyAsync((void *)destination, (const void *)source, bytes, hipMemcpyDefault,
                                  (hipStream_t)stream);
}
/* NOLINTEND(performance-no-int-to-ptr) */

CUresult cuLaunchKernelEx(const CUlaunchConfig *, CUfunction, void **, void **) {
  return (CUresult)record_violation(__func__, "sm_90 for a dependent launch");
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
