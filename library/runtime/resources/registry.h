/* Reference-counted device resources that plans share. Each is created once for its epoch, type and key, and is
 * destroyed when its last reference is released. */
#pragma once

#include "library/runtime/resources/epoch.h"

struct resource_type {
  size_t bytes; /* the size of a resource, which is zeroed before create() */
  /* destroy() is called even if create() fails. */
  treefft_status (*create)(const struct epoch *epoch, const void *key, const void *context, void *resource);
  void (*destroy)(const struct epoch *epoch, void *resource);
};

/* Finds or creates the resource, and waits if another thread is creating it. The key is hashed as bytes, so any padding
 * in it must be zeroed. */
treefft_status registry_acquire(const struct epoch *epoch, const struct resource_type *type, const void *key,
                                size_t key_bytes, const void *context, const void **resource);
/* Accepts null. */
void registry_release(const void *resource);
/* Prevents later lookups from finding the resource. Existing references stay valid. */
void registry_remove(const void *resource);
