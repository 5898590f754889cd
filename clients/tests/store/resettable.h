/* A variant of the mock HIP runtime that reuses every address after a device reset, so that only buffer IDs reveal the
 * reset. */
#pragma once

#include <stdint.h>

void reset_device_and_reuse_addresses(void);
/* Overrides the mock's function. */
int hipPointerGetAttribute(uint64_t *value, int attribute, void *pointer);
