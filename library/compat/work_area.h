/* A work area that several threads, streams and graphs may try to use.
 *
 * treefft needs work memory for transforms that need none in the vendors' libraries, so programs execute one handle
 * concurrently. An area is therefore reserved for the first stream, or stream capture, that executes with it. Other
 * streams use stream-ordered memory, and other captures get a graph buffer. */
#pragma once

#include <pthread.h>

#include "treefft/treefft.h"

/* Executions with equal keys run in order on the device. All zero is no key. */
struct stream_key {
  enum { KEY_NONE, KEY_STREAM_ADDRESS, KEY_STREAM_ID, KEY_THREAD_ID } kind;
  unsigned long long value;
  unsigned long long capture_id;
  bool is_capturing;
};

struct work_area {
  pthread_mutex_t mutex; /* held while launching, so that two threads' kernels cannot interleave on one stream */
  void *_Atomic memory;
  _Atomic size_t bytes;
  struct stream_key owner;
};

/* The work memory that a plan has allocated for captured graphs. */
struct graph_buffer_pool {
  pthread_mutex_t mutex;
  struct graph_buffer *buffers;
};

/* The arguments of treefft_execute(), with the sources of its work memory. */
struct drop_in_execution {
  const treefft_plan *plan;
  const void *input;
  void *output;
  treefft_execution options; /* work_area_execute() sets `work` and `work_bytes` */
  int device;
  struct work_area *area; /* may be null */
  struct graph_buffer_pool *graph_buffers;
};

/* Returns the previous memory. Setting the same memory again keeps its reservation. */
void *work_area_set(struct work_area *area, void *memory, size_t bytes);
/* A failure leaves its cause in treefft_last_error(). */
treefft_status work_area_execute(struct drop_in_execution *execution);
/* Frees the buffers, which must happen with the plan whose kernels use them. The pool stays usable. */
void graph_buffer_pool_clear(struct graph_buffer_pool *pool, int device);
