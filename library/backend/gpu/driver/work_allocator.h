/* Stream-ordered memory for executions that are given no work buffer. */
#pragma once

#include <pthread.h>

#include "library/backend/device.h"

/* A device reset invalidates everything in it, so each epoch has its own. */
struct work_allocator {
  pthread_mutex_t lock;
  void *pool;                /* created on first use; private, so that the default pool keeps its settings */
  struct work_block *blocks; /* newest first */
};

/* These implement the members of `struct backend`, with the allocator of the device's current epoch. */
treefft_status work_allocate(const struct device *device, size_t bytes, void *stream, void **memory);
treefft_status work_release(const struct device *device, void *memory, void *stream);
void work_trim(const struct device *device);

/* If `was_reset`, frees only host memory. */
void work_allocator_destroy(const struct device *device, struct work_allocator *allocator, bool was_reset);
