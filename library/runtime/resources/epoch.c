/* Epochs are registry resources, keyed by device. An epoch ends when a reset invalidates its sentinel allocation. */
#include "library/runtime/resources/epoch.h"

#include <string.h>

#include "library/runtime/resources/registry.h"
#include "shared/support/error.h"

bool device_is_gpu(const struct device *device) { return strcmp(device->backend->name, "cpu") != 0; }

static bool has_ended(const struct epoch *epoch) {
  return epoch->sentinel && epoch->device->backend->sentinel_is_invalid(epoch->device, epoch->sentinel);
}

static treefft_status create_epoch(const struct epoch *, const void *, const void *context, void *resource) {
  struct epoch *const epoch = resource;
  const struct device *const device = context;
  *epoch = (struct epoch){.device = device, .detects_every_reset = true};
  if (!device->backend->sentinel_create)
    return TREEFFT_SUCCESS;
  return device->backend->sentinel_create(device, &epoch->sentinel, &epoch->detects_every_reset);
}

static void destroy_epoch(const struct epoch *, void *resource) {
  const struct epoch *const epoch = resource;
  if (epoch->sentinel)
    epoch->device->backend->sentinel_destroy(epoch->device, epoch->sentinel);
}

treefft_status epoch_acquire(const struct device *device, const struct epoch **epoch) {
  static const struct resource_type type = {sizeof(struct epoch), create_epoch, destroy_epoch};
  const uintptr_t key = (uintptr_t)device;
  for (;;) {
    const void *resource = nullptr;
    TRY(registry_acquire(nullptr, &type, &key, sizeof key, device, &resource));
    *epoch = resource;
    if (!has_ended(*epoch))
      return TREEFFT_SUCCESS;
    registry_remove(resource);
    registry_release(resource);
  }
}

void epoch_free(const struct epoch *epoch, void *memory) {
  if (memory && !has_ended(epoch))
    epoch->device->backend->release(epoch->device, memory);
}

void epoch_unload(const struct epoch *epoch, struct module *module) {
  if (module && has_ended(epoch))
    epoch->device->backend->abandon_module(module);
  else if (module)
    epoch->device->backend->unload(epoch->device, module);
}

void epoch_trim_work_memory(const struct epoch *epoch) {
  if (epoch->device->backend->trim_work_memory && !has_ended(epoch))
    epoch->device->backend->trim_work_memory(epoch->device);
}
