/* The entry points for devices, memory and streams, which forward to the current device's back end. */
#include "library/api/check.h"
#include "library/api/float_environment.h"
#include "shared/layout/layout.h"
#include "shared/support/error.h"

treefft_status treefft_device_get(treefft_device_info *info) {
  TRY(CHECK_NOT_NULL(info));
  USE_DEFAULT_FLOAT_ENVIRONMENT();
  const struct device *device = nullptr;
  TRY(device_get_current(&device));
  *info = (treefft_device_info){.backend = device->backend->name,
                                .name = device->name,
                                .profile = device->profile.name,
                                .index = device->index,
                                .count = device->count};
  return device->backend->get_memory_info(device, &info->free_bytes, &info->total_bytes);
}

treefft_status treefft_device_set(int index) {
  USE_DEFAULT_FLOAT_ENVIRONMENT();
  return device_select(index);
}

treefft_vendor treefft_prefer_vendor(treefft_vendor vendor) { return device_prefer_vendor(vendor); }

treefft_status treefft_allocate(void **memory, size_t bytes) {
  TRY(CHECK_NOT_NULL(memory));
  *memory = nullptr;
  if (!bytes)
    return TREEFFT_SUCCESS;
  if (bytes >= (size_t)LAYOUT_LIMIT)
    return FAIL(TREEFFT_OUT_OF_MEMORY, "bytes is %zu; an allocation must be smaller than 2^48 bytes", bytes);
  const struct device *device = nullptr;
  TRY(device_get_current(&device));
  return device->backend->allocate(device, bytes, memory);
}

void treefft_free(void *memory) {
  const struct device *device = nullptr;
  if (memory && device_get_current(&device) == TREEFFT_SUCCESS)
    device->backend->release(device, memory);
}

treefft_status treefft_copy(void *to, const void *from, size_t bytes) {
  if (!bytes)
    return TREEFFT_SUCCESS;
  TRY(CHECK_NOT_NULL(to));
  TRY(CHECK_NOT_NULL(from));
  const struct device *device = nullptr;
  TRY(device_get_current(&device));
  return device->backend->copy(device, to, from, bytes);
}

treefft_status treefft_stream_create(void **stream) {
  TRY(CHECK_NOT_NULL(stream));
  *stream = nullptr;
  const struct device *device = nullptr;
  TRY(device_get_current(&device));
  return device->backend->stream_create(device, stream);
}

void treefft_stream_destroy(void *stream) {
  const struct device *device = nullptr;
  if (stream && device_get_current(&device) == TREEFFT_SUCCESS)
    device->backend->stream_destroy(device, stream);
}

treefft_status treefft_synchronize(void *stream) {
  const struct device *device = nullptr;
  TRY(device_get_current(&device));
  return device->backend->synchronize(device, stream);
}
