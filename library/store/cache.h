/* The kernel cache: checksummed byte strings keyed by a hash. A full database evicts the least recently used. */
#pragma once

#include <xxhash.h>

#include "library/store/store.h"

struct cache_entry {
  XXH128_canonical_t key;
  const void *data;
  size_t bytes;
};

/* Fills in the entry that has the key. The caller frees its data. */
bool cache_find(struct cache_entry *entry);
/* Adds all of the entries, or none. They replace any with the same keys. */
treefft_status cache_add(enum store_write_policy policy, const struct cache_entry *entries, size_t count);
/* Visits each entry whose checksum is valid, except the system cache's. The visitor returns false if it runs out of
 * memory. */
treefft_status cache_visit_entries(bool (*visit)(const struct cache_entry *entry, void *context), void *context);

/* Serialisation, in archive.c. The caller frees the buffer. */
treefft_status cache_export(void **buffer, size_t *bytes);
treefft_status cache_import(const void *buffer, size_t bytes);
