/* Computes the constant tables that kernels read. */
#pragma once

#include "kernels/description/table.h"
#include "library/backend/device.h"

/* Allocates device memory and fills it with the table. The caller frees *memory, even after a failure. */
treefft_status table_upload(const struct device *device, const struct table *table, void **memory, size_t *bytes);
