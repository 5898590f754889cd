/* Maps GPU(Name) to the CUDA or HIP runtime's name, so that nvcc and hipcc compile the same source. */
#pragma once

#ifdef __HIPCC__
#include <hip/hip_runtime.h>

#include <hip/hip_fp16.h>
#define GPU(name) hip##name
#else
#include <cuda_fp16.h>
#define GPU(name) cuda##name
#endif

#include "clients/common/vendor_plugin/plugin_internal.h"

constexpr int BLOCK_THREADS = 256;

inline const char *get_error_message(GPU(Error_t) status) {
  return status == GPU(Success) ? nullptr : GPU(GetErrorString)(status);
}
