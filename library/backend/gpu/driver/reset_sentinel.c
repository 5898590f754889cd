/* Detects a device reset with a one-byte allocation: after a reset, its address is unknown to the driver or has another
 * buffer ID. Querying an address is safe even after its context has been destroyed.
 *
 * The sentinel owns the back end's work allocator, so that no driver object outlives the ability to detect a reset. */
#include <stdlib.h>

#include "library/backend/gpu/driver/driver.h"
#include "library/backend/gpu/driver/work_allocator.h"

struct reset_sentinel {
  void *memory;
  uint64_t buffer_id;
  bool has_buffer_id;
  atomic_bool is_invalid; /* latched, because HIP may reuse both the address and the ID */
  struct work_allocator work_allocator;
};

static bool get_buffer_id(const struct device *device, void *memory, uint64_t *buffer_id) {
  const struct driver *const driver = ((const struct gpu *)device)->driver;
  const int error = driver->api.pointer_get_attribute(buffer_id, DRIVER_POINTER_BUFFER_ID, memory);
  if (error)
    driver_clear_last_error(driver);
  return !error;
}

treefft_status sentinel_create(const struct device *device, struct reset_sentinel **sentinel, bool *is_reliable) {
  struct gpu *const gpu = (struct gpu *)device;
  void *memory = nullptr;
  TRY(device->backend->allocate(device, 1, &memory));
  struct reset_sentinel *const created = *sentinel = malloc(sizeof *created);
  if (!created) {
    device->backend->release(device, memory);
    return FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory (a reset sentinel)");
  }
  *created = (struct reset_sentinel){.memory = memory, .work_allocator.lock = PTHREAD_MUTEX_INITIALIZER};
  created->has_buffer_id = get_buffer_id(device, memory, &created->buffer_id);
  /* Only CUDA guarantees that a buffer ID is never reused. */
  *is_reliable = created->has_buffer_id && gpu->driver->vendor == VENDOR_NVIDIA;
  gpu->work_allocator = &created->work_allocator;
  return TREEFFT_SUCCESS;
}

bool sentinel_is_invalid(const struct device *device, struct reset_sentinel *sentinel) {
  uint64_t buffer_id = 0;
  if (sentinel->has_buffer_id && !sentinel->is_invalid && !driver_is_exiting() &&
      !(get_buffer_id(device, sentinel->memory, &buffer_id) && buffer_id == sentinel->buffer_id))
    sentinel->is_invalid = true;
  return sentinel->is_invalid;
}

void sentinel_destroy(const struct device *device, struct reset_sentinel *sentinel) {
  /* The next epoch may already have installed its own allocator. */
  struct work_allocator *installed = &sentinel->work_allocator;
  atomic_compare_exchange_strong(&((struct gpu *)device)->work_allocator, &installed, nullptr);
  const bool was_reset = sentinel_is_invalid(device, sentinel);
  work_allocator_destroy(device, &sentinel->work_allocator, was_reset);
  if (!was_reset)
    device->backend->release(device, sentinel->memory);
  free(sentinel);
}
