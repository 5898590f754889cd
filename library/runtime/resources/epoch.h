/* An epoch is the interval between two resets of a device. An application may reset a GPU or destroy its context at any
 * time, and the driver then reuses the same handles and addresses. Every device resource therefore belongs to an epoch,
 * is shared only within it, and is not returned to the driver once the epoch has ended. */
#pragma once

#include "library/backend/device.h"

struct epoch {
  const struct device *device;
  struct reset_sentinel *sentinel; /* null if the device cannot be reset */
  bool detects_every_reset;
};

/* Gets the device's current epoch. Release it with registry_release(), after all of its resources. */
treefft_status epoch_acquire(const struct device *device, const struct epoch **epoch);

/* These accept null. */
void epoch_free(const struct epoch *epoch, void *memory);
void epoch_unload(const struct epoch *epoch, struct module *module);
/* Frees the idle stream-ordered memory that the device caches for executions without a work buffer. */
void epoch_trim_work_memory(const struct epoch *epoch);

bool device_is_gpu(const struct device *device);
