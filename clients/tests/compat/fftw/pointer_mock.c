/* Extends the mock HIP runtime, which it links, by the queries that tell device pointers from host pointers. */
#include <string.h>

#include "clients/tests/backend/hip/mock/internal.h"

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): ROCm's names change between versions. */

/* The drop-in looks for the other functions in the library that defines this one. */
hipError_t hipGetDevice(int *index) {
  *index = current_device;
  return hipSuccess;
}

hipError_t hipStreamGetCaptureInfo_v2(hipStream_t, hipStreamCaptureStatus *, unsigned long long *, hipGraph_t *,
                                      const hipGraphNode_t **, size_t *) {
  return record_violation(__func__, "a caller that uses streams");
}

/* The mock reports HIP 6, whatever the version of the headers. */
hipError_t hipPointerGetAttribute(void *value, hipPointer_attribute attribute, hipDeviceptr_t memory) {
  enum { HIP_6_MEMORY_TYPE_DEVICE = 2 };
  REQUIRE(attribute == HIP_POINTER_ATTRIBUTE_BUFFER_ID || attribute == HIP_POINTER_ATTRIBUTE_MEMORY_TYPE);
  const uint32_t result = attribute == HIP_POINTER_ATTRIBUTE_BUFFER_ID ? object_get_buffer_id(memory)
                          : is_device_memory(memory, 1)                ? HIP_6_MEMORY_TYPE_DEVICE
                                                                       : 0;
  memcpy(value, &result, sizeof result);
  return result ? hipSuccess : set_last_error(hipErrorInvalidValue);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
