/* Chooses the work memory of each execution, so that no two that may overlap on the device share any. */
#include "library/compat/work_area.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "library/compat/device.h"
#include "library/compat/vendor_runtime.h"

/* Stream-ordered memory would add allocation nodes to a graph, which then cannot be cloned, nested or instantiated
 * twice. A graph gets a plain allocation instead, which a later capture reuses once the graph has been destroyed. */
struct graph_buffer {
  struct graph_buffer *next;
  void *memory;
  size_t bytes;
  struct stream_key owner;
  atomic_int reference_count; /* the pool's reference, and a graph's */
};

/* A thread's address and pthread_t can be reused while its stream still has work. */
static unsigned long long get_thread_id(void) {
  static atomic_ullong last_id;
  static thread_local unsigned long long id;
  if (!id)
    id = ++last_id;
  return id;
}

static struct stream_key get_stream_key(void *stream, void **graph) {
  const struct vendor_runtime *const runtime = vendor_runtime;
  const uintptr_t address = (uintptr_t)stream;
  if (address <= STREAM_LEGACY) /* the default stream, which cannot be captured */
    return (struct stream_key){.kind = KEY_STREAM_ADDRESS};
  struct stream_key key = {.kind = KEY_STREAM_ADDRESS, .value = address};
  int capture_status = 0;
  unsigned long long id = 0;
  if (runtime && runtime->get_capture_info(stream, &capture_status, &id, graph, nullptr, nullptr) == 0 &&
      capture_status) {
    key.is_capturing = true;
    key.capture_id = id;
  }
  if (address == STREAM_PER_THREAD) {
    key.kind = KEY_THREAD_ID;
    key.value = get_thread_id();
  } else if (!key.is_capturing && runtime && runtime->get_stream_id && runtime->get_stream_id(stream, &id) == 0) {
    /* A new stream may get the address of a destroyed one that still has work. */
    key = (struct stream_key){.kind = KEY_STREAM_ID, .value = id};
  }
  return key;
}

static bool are_keys_equal(struct stream_key a, struct stream_key b) {
  return a.kind == b.kind && a.value == b.value && a.capture_id == b.capture_id && a.is_capturing == b.is_capturing;
}

/* The runtime calls this on a thread of its own, after the last launch of a destroyed graph. */
static void release_graph_buffer(void *data) {
  struct graph_buffer *const buffer = data;
  if (--buffer->reference_count == 0)
    free(buffer);
}

static struct graph_buffer *allocate_graph_buffer(struct graph_buffer_pool *pool, size_t bytes, int device) {
  struct graph_buffer *const buffer = malloc(sizeof *buffer);
  if (!buffer)
    return nullptr;
  *buffer = (struct graph_buffer){.next = pool->buffers, .bytes = bytes, .reference_count = 1};
  int capture_mode = CAPTURE_MODE_RELAXED, previous_device = 0; /* the other modes forbid allocation */
  vendor_runtime->exchange_capture_mode(&capture_mode);
  if (drop_in_push_device(device, &previous_device) == TREEFFT_SUCCESS)
    treefft_allocate(&buffer->memory, bytes);
  drop_in_pop_device(device, previous_device);
  vendor_runtime->exchange_capture_mode(&capture_mode);
  if (buffer->memory)
    return pool->buffers = buffer;
  free(buffer);
  return nullptr;
}

/* Returns null on failure. The pool's mutex must be held. */
static void *acquire_graph_buffer(const struct drop_in_execution *execution, struct stream_key key, void *graph) {
  const struct vendor_runtime *const runtime = vendor_runtime;
  const size_t bytes = execution->options.work_bytes;
  if (!graph || !runtime->create_user_object || !runtime->retain_user_object)
    return nullptr;
  struct graph_buffer *unused = nullptr;
  for (struct graph_buffer *buffer = execution->graph_buffers->buffers; buffer; buffer = buffer->next) {
    if (buffer->bytes >= bytes && buffer->reference_count == 1)
      unused = buffer;
    else if (buffer->bytes >= bytes && are_keys_equal(buffer->owner, key))
      return buffer->memory;
  }
  if (!unused)
    unused = allocate_graph_buffer(execution->graph_buffers, bytes, execution->device);
  void *object = nullptr;
  if (!unused || runtime->create_user_object(&object, unused, release_graph_buffer, 1, USER_OBJECT_NO_DESTRUCTOR_SYNC))
    return nullptr;
  unused->reference_count++;
  unused->owner = key;
  runtime->retain_user_object(graph, object, 1, USER_OBJECT_MOVE); /* if this fails, the buffer is never reused */
  return unused->memory;
}

void graph_buffer_pool_clear(struct graph_buffer_pool *pool, int device) {
  while (pool->buffers) {
    struct graph_buffer *const buffer = pool->buffers;
    pool->buffers = buffer->next;
    drop_in_free(device, buffer->memory);
    release_graph_buffer(buffer);
  }
}

void *work_area_set(struct work_area *area, void *memory, size_t bytes) {
  pthread_mutex_lock(&area->mutex);
  void *const previous = area->memory;
  if (memory != previous)
    area->owner = (struct stream_key){0};
  area->memory = memory;
  area->bytes = bytes;
  pthread_mutex_unlock(&area->mutex);
  return previous;
}

static treefft_status execute_with_memory(struct drop_in_execution *execution, void *memory) {
  execution->options.work = memory;
  return treefft_execute(execution->plan, execution->input, execution->output, &execution->options);
}

/* The vendors require neither this size, which callbacks can increase, nor this alignment. */
static bool is_area_usable(const struct work_area *area, size_t bytes) {
  return area->memory && area->bytes >= bytes && (uintptr_t)area->memory % TREEFFT_WORK_ALIGNMENT == 0;
}

/* Transfers the reservation between two streams, by waiting for the device. A graph keeps its reservation. */
static bool try_reassign_area(struct work_area *area, struct stream_key key, int device) {
  if (!vendor_runtime || area->owner.is_capturing)
    return false;
  int previous = 0;
  const bool is_idle =
      drop_in_push_device(device, &previous) == TREEFFT_SUCCESS && !vendor_runtime->synchronize_device();
  drop_in_pop_device(device, previous);
  if (is_idle)
    area->owner = key;
  return is_idle;
}

treefft_status work_area_execute(struct drop_in_execution *execution) {
  struct work_area *const area = execution->area;
  const size_t bytes = execution->options.work_bytes = treefft_plan_work_bytes(execution->plan);
  if (!bytes || !area || !is_area_usable(area, bytes))
    return execute_with_memory(execution, nullptr);
  void *graph = nullptr;
  const struct stream_key key = get_stream_key(execution->options.stream, &graph);

  pthread_mutex_lock(&area->mutex);
  if (area->owner.kind == KEY_NONE)
    area->owner = key;
  const bool is_owner = are_keys_equal(area->owner, key) && is_area_usable(area, bytes);
  treefft_status status = is_owner ? execute_with_memory(execution, area->memory) : TREEFFT_SUCCESS;
  pthread_mutex_unlock(&area->mutex);
  if (is_owner)
    return status;

  if (key.is_capturing) {
    pthread_mutex_lock(&execution->graph_buffers->mutex);
    status = execute_with_memory(execution, acquire_graph_buffer(execution, key, graph));
    pthread_mutex_unlock(&execution->graph_buffers->mutex);
    return status;
  }
  status = execute_with_memory(execution, nullptr);
  if (status != TREEFFT_OUT_OF_MEMORY)
    return status;
  /* The device has no memory for a second area, so the streams alternate on the one. */
  pthread_mutex_lock(&area->mutex);
  if (is_area_usable(area, bytes) && try_reassign_area(area, key, execution->device))
    status = execute_with_memory(execution, area->memory);
  pthread_mutex_unlock(&area->mutex);
  return status;
}
