/* Executes a plan in guarded buffers: every byte that is not an element is poisoned first, and must not change. */
#pragma once

#include "clients/accuracy/callbacks.h"
#include "clients/accuracy/signals.h"
#include "clients/common/buffer.h"
#include "clients/common/host_array.h"

/* Initialise with {0}. The memory is reused for the next problem. */
struct guarded_buffers {
  const treefft_problem *problem;
  const treefft_plan *plan;
  bool may_overwrite_input;
  struct problem_layouts layouts;
  struct host_array input, filter, window; /* filled by the caller, and not changed by a run */
  struct host_array output;                /* the result of the last run */

  struct buffer host_input, host_output, host_filter, host_window, scratch, poison;
  struct buffer device_input, device_output, device_filter, device_window, work;
  struct callback_counter counters[2]; /* for the load and the store callback */
};

/* `misaligned` moves the pointers one element past their 256-byte alignment. */
treefft_status guarded_buffers_prepare(struct guarded_buffers *buffers, const treefft_problem *problem,
                                       const treefft_plan *plan, bool may_overwrite_input, bool misaligned);
void guarded_buffers_free(struct guarded_buffers *buffers);
/* Fills the input with the signal, and a filter and a window with random values. */
void guarded_buffers_fill(struct guarded_buffers *buffers, enum test_signal signal, uint64_t seed);

/* Uploads, launches on the default stream, synchronises and downloads. */
treefft_status guarded_buffers_run(struct guarded_buffers *buffers, bool with_work);

treefft_status guarded_buffers_upload(struct guarded_buffers *buffers);
treefft_status guarded_buffers_launch(struct guarded_buffers *buffers, bool with_work, void *stream);
/* Downloads the output. Fails if any other memory has changed, or if a callback's call counts are wrong. */
treefft_status guarded_buffers_download(struct guarded_buffers *buffers);

/* Hashes an array's elements, independently of their strides. This overwrites `scratch`. */
treefft_status guarded_buffers_hash(struct guarded_buffers *buffers, const struct host_array *array, uint64_t *hash);
/* Fails unless the output has this hash. */
treefft_status guarded_buffers_check_hash(struct guarded_buffers *buffers, uint64_t hash);

/* Copies elements, bit for bit, between arrays of the same extents and precision. */
void host_array_copy(const struct host_array *to, const struct host_array *from);
/* Copies an array's elements, packed, into `buffer`. */
treefft_status host_array_pack(struct host_array *packed, struct buffer *buffer, const struct host_array *array);
