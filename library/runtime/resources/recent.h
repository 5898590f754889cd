/* Retains the resources of recently destroyed plans, for callers that create a plan before each transform. */
#pragma once

#include "library/runtime/resources/epoch.h"

/* One reference to a resource in the registry, and one to its epoch. */
struct resource_reference {
  const struct epoch *epoch;
  const void *resource;
  size_t device_bytes;
};

void resource_reference_release(const struct resource_reference *reference);

/* Takes ownership of the reference, and releases it when newer ones evict it. */
void recent_retain(const struct resource_reference *reference);
/* Releases every retained reference, and returns whether there were any. */
bool recent_release_all(void);
