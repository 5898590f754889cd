/* The mock's table of objects, with the device of each, and its record of errors and violations. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "clients/tests/backend/hip/mock/internal.h"

enum { ALIGNMENT = 256, MAX_OBJECTS = 1024, DEVICE_BYTES = 1 << 30 };

thread_local int current_device;
static thread_local hipError_t last_error;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct object_record {
  void *object;
  size_t bytes;
  enum mock_object_kind kind;
  int device;
  uint32_t id;
} records[MAX_OBJECTS];
static atomic_int live_count, created_counts[MOCK_KIND_COUNT], creations_until_failure = -1;
static uint32_t last_id;
static char first_violation[256];

/* Invalidated objects stay allocated, so that a stale handle can never equal a live one. */
[[gnu::used]] static void *invalidated_objects[MAX_OBJECTS];
static int invalidated_count;

int mock_count_live_objects(void) { return live_count; }
int mock_count_created_objects(enum mock_object_kind kind) { return created_counts[kind]; }
void mock_fail_after(int creation_count) { creations_until_failure = creation_count; }

size_t mock_get_used_bytes(void) {
  size_t bytes = 0;
  pthread_mutex_lock(&lock);
  for (const struct object_record *record = records; record < records + live_count; record++)
    if (record->kind == MOCK_MEMORY || record->kind == MOCK_POOL)
      bytes += record->kind == MOCK_POOL ? ((hipMemPool_t)record->object)->cached_bytes : record->bytes;
  pthread_mutex_unlock(&lock);
  return bytes;
}

const char *mock_take_violation(void) {
  static char violation[sizeof first_violation];
  memcpy(violation, first_violation, sizeof violation);
  first_violation[0] = '\0';
  return violation;
}

int mock_take_last_error(void) {
  const hipError_t error = last_error;
  last_error = hipSuccess;
  return (int)error;
}

hipError_t set_last_error(hipError_t error) {
  if (!MOCK_CUDA) /* CUDA's driver API has no last error */
    last_error = error;
  return error;
}

hipError_t record_violation(const char *function, const char *condition) {
  pthread_mutex_lock(&lock);
  if (!first_violation[0])
    snprintf(first_violation, sizeof first_violation, "%s requires %s", function, condition);
  pthread_mutex_unlock(&lock);
  return set_last_error(hipErrorInvalidValue);
}

hipError_t object_create(enum mock_object_kind kind, size_t bytes, void **object) {
  REQUIRE(object && bytes > 0);
  REQUIRE(kind == MOCK_PROGRAM || !is_context_destroyed[current_device]);
  pthread_mutex_lock(&lock);
  const bool is_created = creations_until_failure-- != 0 && live_count < MAX_OBJECTS && bytes <= DEVICE_BYTES &&
                          posix_memalign(object, ALIGNMENT, bytes) == 0;
  if (is_created) {
    records[live_count++] =
        (struct object_record){memset(*object, 0xff, bytes), bytes, kind, current_device, ++last_id};
    created_counts[kind]++;
  }
  pthread_mutex_unlock(&lock);
  if (is_created)
    return hipSuccess;
  /* A failure in hipRTC does not set the runtime's last error. */
  return kind == MOCK_PROGRAM ? hipErrorOutOfMemory : set_last_error(hipErrorOutOfMemory);
}

static struct object_record *find_record(enum mock_object_kind kind, const void *object, int device) {
  for (struct object_record *record = records; record < records + live_count; record++)
    if (record->object == object && record->kind == kind && record->device == device)
      return record;
  return nullptr;
}

size_t object_get_bytes(enum mock_object_kind kind, const void *object) {
  pthread_mutex_lock(&lock);
  const struct object_record *const record = find_record(kind, object, current_device);
  const size_t bytes = record ? record->bytes : 0;
  pthread_mutex_unlock(&lock);
  return bytes;
}

uint32_t object_get_buffer_id(const void *memory) {
  const struct object_record *record = nullptr;
  pthread_mutex_lock(&lock);
  for (int device = 0; device < DEVICE_COUNT && !record; device++)
    record = find_record(MOCK_MEMORY, memory, device);
  const uint32_t id = record ? record->id : 0;
  pthread_mutex_unlock(&lock);
  return id;
}

hipError_t object_destroy(enum mock_object_kind kind, void *object) {
  pthread_mutex_lock(&lock);
  struct object_record *const live_object_of_this_device = find_record(kind, object, current_device);
  if (live_object_of_this_device) {
    *live_object_of_this_device = records[--live_count];
    free(object);
  }
  pthread_mutex_unlock(&lock);
  REQUIRE(live_object_of_this_device);
  return hipSuccess;
}

void object_invalidate_all(void) {
  pthread_mutex_lock(&lock);
  for (int i = live_count - 1; i >= 0; i--)
    if (records[i].device == current_device && records[i].kind != MOCK_PROGRAM) { /* the compiler has no device */
      invalidated_objects[invalidated_count++ % MAX_OBJECTS] = records[i].object;
      records[i] = records[--live_count];
    }
  pthread_mutex_unlock(&lock);
}

bool is_device_memory(const void *begin, size_t bytes) {
  bool is_found = false;
  pthread_mutex_lock(&lock);
  for (const struct object_record *record = records; record < records + live_count; record++) {
    const uintptr_t offset = (uintptr_t)begin - (uintptr_t)record->object;
    is_found |= record->kind <= MOCK_POOL_MEMORY && record->device == current_device && offset <= record->bytes &&
                bytes <= record->bytes - offset;
  }
  pthread_mutex_unlock(&lock);
  return is_found;
}
