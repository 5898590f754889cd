/* Every address is reported as allocated, with the number of resets so far as its buffer ID. */
#include "clients/tests/store/resettable.h"

#include "clients/tests/backend/hip/mock/mock.h"

enum { ATTRIBUTE_BUFFER_ID = 7, ERROR_INVALID_VALUE = 1 };

static uint64_t reset_count;

void reset_device_and_reuse_addresses(void) {
  reset_count++;
  mock_reset_device();
}

int hipPointerGetAttribute(uint64_t *value, int attribute, void *pointer) {
  *value = reset_count;
  return attribute == ATTRIBUTE_BUFFER_ID && pointer ? 0 : ERROR_INVALID_VALUE;
}
