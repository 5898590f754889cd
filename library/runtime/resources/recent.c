/* An LRU list of resource references, oldest first. They are released outside its lock, because releasing one can wait
 * for the device. */
#include "library/runtime/resources/recent.h"

#include <pthread.h>
#include <string.h>

#include "library/runtime/resources/registry.h"

constexpr int MAX_REFERENCES = 32;
constexpr size_t MAX_DEVICE_BYTES = 64 << 20;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct reference_list {
  int count;
  size_t device_bytes;
  struct resource_reference references[MAX_REFERENCES];
} retained;

static void lock_list(void) { (void)pthread_mutex_lock(&lock); }
static void unlock_list(void) { (void)pthread_mutex_unlock(&lock); }

/* A child process cannot use its parent's driver, so it must not release the parent's device memory. */
static void reset_after_fork(void) {
  retained.count = 0;
  retained.device_bytes = 0;
  unlock_list();
}

[[gnu::constructor]] static void register_fork_handlers(void) {
  (void)pthread_atfork(lock_list, unlock_list, reset_after_fork);
}

void resource_reference_release(const struct resource_reference *reference) {
  const struct epoch *const epoch = reference->epoch;
  registry_release(reference->resource);
  registry_release(epoch);
}

static void append_reference(struct reference_list *list, const struct resource_reference *reference) {
  list->references[list->count++] = *reference;
  list->device_bytes += reference->device_bytes;
}

static void evict_reference(int index, struct reference_list *evicted) {
  struct resource_reference *const reference = &retained.references[index];
  append_reference(evicted, reference);
  retained.device_bytes -= reference->device_bytes;
  retained.count--;
  memmove(reference, reference + 1, (size_t)(retained.count - index) * sizeof *reference);
}

static void release_references(const struct reference_list *list) {
  for (int i = 0; i < list->count; i++)
    resource_reference_release(&list->references[i]);
}

void recent_retain(const struct resource_reference *reference) {
  if (reference->device_bytes > MAX_DEVICE_BYTES) {
    resource_reference_release(reference);
    return;
  }
  struct reference_list evicted = {};
  lock_list();
  for (int i = retained.count - 1; i >= 0; i--)
    if (retained.references[i].resource == reference->resource)
      evict_reference(i, &evicted);
  while (retained.count == MAX_REFERENCES || retained.device_bytes + reference->device_bytes > MAX_DEVICE_BYTES)
    evict_reference(0, &evicted);
  append_reference(&retained, reference);
  unlock_list();
  release_references(&evicted);
}

bool recent_release_all(void) {
  lock_list();
  const struct reference_list evicted = retained;
  retained = (struct reference_list){};
  unlock_list();
  release_references(&evicted);
  return evicted.count > 0;
}
