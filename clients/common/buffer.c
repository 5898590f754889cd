/* Host or device memory that only grows. */
#include "clients/common/buffer.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "clients/common/status.h"

enum { VECTOR_BYTES = 64, HUGE_PAGE_BYTES = 2 << 20 };

treefft_status buffer_reserve_host(struct buffer *buffer, size_t bytes) {
  if (buffer->data && bytes <= buffer->bytes)
    return TREEFFT_SUCCESS;
  buffer_free(buffer);
  const size_t alignment = bytes < HUGE_PAGE_BYTES ? VECTOR_BYTES : HUGE_PAGE_BYTES;
  bytes = roundup(MAX(bytes, 1), alignment);
  *buffer = (struct buffer){.data = aligned_alloc(alignment, bytes), .bytes = bytes};
  if (!buffer->data)
    return FAIL(TREEFFT_OUT_OF_MEMORY, "cannot allocate %zu bytes of host memory", bytes);
  /* With small pages, the page faults take longer than filling the buffer. A failure of the hint is harmless. */
  if (alignment == HUGE_PAGE_BYTES)
    madvise(buffer->data, bytes, MADV_HUGEPAGE);
  return TREEFFT_SUCCESS;
}

treefft_status buffer_reserve_device(struct buffer *buffer, size_t bytes) {
  if (bytes <= buffer->bytes)
    return TREEFFT_SUCCESS;
  buffer_free(buffer);
  void *data = nullptr;
  TRY(wrap_library_error(treefft_allocate(&data, bytes)));
  *buffer = (struct buffer){.data = data, .bytes = bytes, .on_device = true};
  return TREEFFT_SUCCESS;
}

void buffer_free(struct buffer *buffer) {
  if (buffer->on_device)
    treefft_free(buffer->data);
  else
    free(buffer->data);
  *buffer = (struct buffer){0};
}
