/* Stream-ordered work memory. It comes from the driver's memory pool where pools are reliable. Elsewhere, and whenever
 * the pool fails, it is a plain allocation (a block), which is cached for the next execution on the same stream. */
#include "library/backend/gpu/driver/work_allocator.h"

#include <stdlib.h>

#include "library/backend/gpu/driver/device_guard.h"

constexpr int MAX_IDLE_BLOCKS = 4;

/* A captured block is never reused or trimmed, because its graph can be launched for as long as the plan exists. */
enum block_state : uint8_t { BLOCK_IDLE, BLOCK_IN_USE, BLOCK_CAPTURED };

struct work_block {
  struct work_block *next;
  void *memory, *stream;
  /* Recorded after the last use. Equal handles can denote different streams: per-thread streams, or a reused handle. */
  void *release_event;
  size_t bytes;
  enum block_state state;
};

/* Freeing waits for the kernels that use the memory. */
static void free_blocks(struct device_guard *guard, struct work_block *blocks) {
  while (blocks) {
    struct work_block *const block = blocks;
    blocks = block->next;
    if (guard) {
      GUARDED_CALL(guard, api.memory_free, block->memory);
      GUARDED_CALL(guard, api.event_destroy, block->release_event);
    }
    free(block);
  }
}

/* Frees the idle blocks except the newest `kept_count`. If that is zero, also empties the pool. */
static void trim_allocator(struct device_guard *guard, struct work_allocator *allocator, int kept_count) {
  struct work_block *evicted = nullptr;
  int idle_count = 0;
  pthread_mutex_lock(&allocator->lock);
  for (struct work_block **link = &allocator->blocks, *block = nullptr; (block = *link);)
    if (block->state == BLOCK_IDLE && ++idle_count > kept_count) {
      *link = block->next;
      block->next = evicted;
      evicted = block;
    } else {
      link = &block->next;
    }
  void *const pool = allocator->pool;
  pthread_mutex_unlock(&allocator->lock);
  free_blocks(guard, evicted);
  if (pool && !kept_count)
    GUARDED_CALL(guard, api.pool_trim, pool, 0);
}

static bool try_pool(struct device_guard *guard, struct work_allocator *allocator, size_t bytes, void *stream,
                     void **memory) {
  /* By default a pool releases its memory at every synchronization, and the next execution must map it again. */
  uint64_t threshold = UINT64_MAX;
  void *pool = nullptr;
  pthread_mutex_lock(&allocator->lock);
  if (!allocator->pool && !GUARDED_CALL(guard, create_pool, &pool, guard->gpu->context.index)) {
    allocator->pool = pool;
    GUARDED_CALL(guard, api.pool_set_attribute, pool, DRIVER_POOL_RELEASE_THRESHOLD, &threshold);
  }
  pool = allocator->pool;
  pthread_mutex_unlock(&allocator->lock);
  const bool succeeded = !GUARDED_CALL(guard, api.pool_allocate, memory, bytes, pool, stream);
  guard_clear_error(guard);
  return succeeded;
}

static bool try_idle_block(struct device_guard *guard, struct work_allocator *allocator, size_t bytes, void *stream,
                           void **memory) {
  pthread_mutex_lock(&allocator->lock);
  struct work_block *block = allocator->blocks;
  while (block && !(block->state == BLOCK_IDLE && block->stream == stream && block->bytes >= bytes))
    block = block->next;
  if (block && !GUARDED_CALL(guard, api.stream_wait_event, stream, block->release_event, 0)) {
    block->state = BLOCK_IN_USE;
    *memory = block->memory;
  }
  pthread_mutex_unlock(&allocator->lock);
  return block != nullptr;
}

static void create_block(struct device_guard *guard, struct work_allocator *allocator, struct work_block request,
                         void **memory) {
  trim_allocator(guard, allocator, MAX_IDLE_BLOCKS - 1);
  if (GUARDED_CALL(guard, api.memory_allocate, &request.memory, request.bytes) == DRIVER_ERROR_OUT_OF_MEMORY) {
    guard_clear_error(guard);
    trim_allocator(guard, allocator, 0);
    GUARDED_CALL(guard, api.memory_allocate, &request.memory, request.bytes);
  }
  if (guard->error)
    return;
  struct work_block *const block = malloc(sizeof *block);
  if (!block || GUARDED_CALL(guard, api.event_create, &request.release_event, DRIVER_EVENT_DISABLE_TIMING)) {
    guard->gpu->driver->api.memory_free(request.memory);
    guard->error = block ? guard->error : DRIVER_ERROR_OUT_OF_MEMORY;
    free(block);
    return;
  }
  *memory = request.memory;
  pthread_mutex_lock(&allocator->lock);
  request.next = allocator->blocks;
  *block = request;
  allocator->blocks = block;
  pthread_mutex_unlock(&allocator->lock);
}

treefft_status work_allocate(const struct device *device, size_t bytes, void *stream, void **memory) {
  const struct gpu *const gpu = (const struct gpu *)device;
  struct work_allocator *const allocator = gpu->work_allocator;
  if (!allocator)
    return FAIL(TREEFFT_DEVICE_ERROR, "device %d was reset after the plan was created", device->index);
  bytes = bytes ? bytes : 1;
  struct device_guard guard = guard_enter(device);
  int capture_status = 0;
  if (stream) /* the default stream cannot be captured */
    GUARDED_CALL(&guard, api.stream_get_capture_status, stream, &capture_status);
  const bool uses_pool = !guard.error && gpu->supports_pools && (gpu->driver->has_reliable_pools || capture_status);
  const struct work_block request = {
      .stream = stream, .bytes = bytes, .state = capture_status ? BLOCK_CAPTURED : BLOCK_IN_USE};
  if (!(uses_pool && try_pool(&guard, allocator, bytes, stream, memory)) &&
      (capture_status || !try_idle_block(&guard, allocator, bytes, stream, memory)))
    create_block(&guard, allocator, request, memory);
  return guard_finish_allocation(&guard, bytes);
}

treefft_status work_release(const struct device *device, void *memory, void *stream) {
  struct device_guard guard = guard_enter(device);
  struct work_allocator *const allocator = guard.gpu->work_allocator;
  pthread_mutex_lock(&allocator->lock);
  struct work_block *block = allocator->blocks;
  while (block && block->memory != memory)
    block = block->next;
  if (block && block->state == BLOCK_IN_USE) {
    GUARDED_CALL(&guard, api.event_record, block->release_event, stream);
    block->state = BLOCK_IDLE;
  }
  pthread_mutex_unlock(&allocator->lock);
  if (!block)
    GUARDED_CALL(&guard, api.pool_free, memory, stream);
  return guard_finish(&guard, "free stream-ordered memory");
}

void work_trim(const struct device *device) {
  struct device_guard guard = guard_enter_for_cleanup(device);
  struct work_allocator *const allocator = guard.gpu->work_allocator;
  if (allocator)
    trim_allocator(&guard, allocator, 0);
  guard_leave(&guard);
}

void work_allocator_destroy(const struct device *device, struct work_allocator *allocator, bool was_reset) {
  pthread_mutex_destroy(&allocator->lock);
  if (was_reset) {
    free_blocks(nullptr, allocator->blocks);
    return;
  }
  struct device_guard guard = guard_enter_for_cleanup(device);
  free_blocks(&guard, allocator->blocks);
  if (allocator->pool)
    GUARDED_CALL(&guard, api.pool_destroy, allocator->pool);
  guard_leave(&guard);
}
