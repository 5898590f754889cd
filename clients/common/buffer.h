/* Host or device memory that only grows, so that a series of problems needs few allocations. */
#pragma once

#include "treefft/treefft.h"

/* Initialise with {0}. Growing a buffer discards its contents. */
struct buffer {
  void *data;
  size_t bytes;
  bool on_device;
};

treefft_status buffer_reserve_host(struct buffer *buffer, size_t bytes);
treefft_status buffer_reserve_device(struct buffer *buffer, size_t bytes);
void buffer_free(struct buffer *buffer);
