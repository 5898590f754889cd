/* A hash table of reference-counted resources. They are created and destroyed outside its lock. */
#include "library/runtime/resources/registry.h"

#include <pthread.h>
#include <stdlib.h>

#include "shared/support/error.h"
#include "shared/support/hash_table.h"

struct registry_entry {
  struct hash_entry link;
  const struct epoch *epoch;
  const struct resource_type *type;
  size_t reference_count;
  bool is_ready;
  max_align_t resource[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t creation_finished = PTHREAD_COND_INITIALIZER;
static struct hash_table entries;

static XXH128_hash_t hash_key(const struct epoch *epoch, const struct resource_type *type, const void *key,
                              size_t key_bytes) {
  const XXH128_hash_t key_hash = XXH3_128bits(key, key_bytes);
  const uint64_t words[] = {key_hash.low64, key_hash.high64, (uintptr_t)epoch, (uintptr_t)type};
  return XXH3_128bits(words, sizeof words);
}

static struct registry_entry *get_entry(const void *resource) {
  return (struct registry_entry *)((const char *)resource - offsetof(struct registry_entry, resource));
}

static void lock_registry(void) { (void)pthread_mutex_lock(&lock); }
static void unlock_registry(void) { (void)pthread_mutex_unlock(&lock); }

/* The threads that were creating or waiting for entries do not exist in a child process. */
static void reset_after_fork(void) {
  for (size_t bucket = 0; bucket < HASH_TABLE_BUCKETS; bucket++)
    for (const struct hash_entry *link = entries.buckets[bucket]; link; link = link->next)
      if (!((const struct registry_entry *)link)->is_ready)
        hash_table_remove(&entries, link);
  (void)pthread_cond_init(&creation_finished, nullptr);
  unlock_registry();
}

[[gnu::constructor]] static void register_fork_handlers(void) {
  (void)pthread_atfork(lock_registry, unlock_registry, reset_after_fork);
}

treefft_status registry_acquire(const struct epoch *epoch, const struct resource_type *type, const void *key,
                                size_t key_bytes, const void *context, const void **resource) {
  const XXH128_hash_t hash = hash_key(epoch, type, key, key_bytes);
  lock_registry();
  struct registry_entry *entry = nullptr;
  while ((entry = hash_table_find(&entries, hash)) && !entry->is_ready)
    (void)pthread_cond_wait(&creation_finished, &lock);
  const bool was_found = entry != nullptr;
  if (!was_found)
    entry = calloc(1, sizeof *entry + type->bytes);
  if (!was_found && entry) {
    *entry = (struct registry_entry){.epoch = epoch, .type = type};
    hash_table_insert(&entries, &entry->link, hash);
  }
  if (entry)
    entry->reference_count++;
  unlock_registry();
  if (!entry)
    return FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory (a registry entry)");

  if (!was_found) {
    const treefft_status status = type->create(epoch, key, context, entry->resource);
    if (status != TREEFFT_SUCCESS) {
      registry_release(entry->resource);
      return status;
    }
    lock_registry();
    entry->is_ready = true;
    (void)pthread_cond_broadcast(&creation_finished);
    unlock_registry();
  }
  *resource = entry->resource;
  return TREEFFT_SUCCESS;
}

void registry_release(const void *resource) {
  if (!resource)
    return;
  struct registry_entry *const entry = get_entry(resource);
  lock_registry();
  const bool was_last = --entry->reference_count == 0;
  if (was_last) {
    hash_table_remove(&entries, &entry->link);
    (void)pthread_cond_broadcast(&creation_finished);
  }
  unlock_registry();
  if (was_last) {
    entry->type->destroy(entry->epoch, entry->resource);
    free(entry);
  }
}

void registry_remove(const void *resource) {
  lock_registry();
  hash_table_remove(&entries, &get_entry(resource)->link);
  unlock_registry();
}
