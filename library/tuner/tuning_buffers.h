/* The device buffers on which the tuner runs, verifies and times candidates. The caller's data is never accessed. */
#pragma once

#include "library/runtime/executable.h"
#include "shared/layout/layout.h"

struct tuning_array {
  char *memory;       /* null if the problem lacks the array, as an in-place problem lacks the input */
  int64_t first_byte; /* the offset of `memory` from the pointer that an executable receives */
  size_t part_bytes;
  int part_count; /* 2 if the array is planar */
};

enum { TUNING_INPUT, TUNING_OUTPUT, TUNING_EXPECTED, TUNING_FILTER, TUNING_WINDOW, TUNING_ARRAY_COUNT };

constexpr int64_t TUNING_HOST_BUFFER_BYTES = 1 << 22;

/* Starts zeroed. */
struct tuning_buffers {
  const struct device *device;
  const treefft_problem *problem;
  struct tuning_array arrays[TUNING_ARRAY_COUNT];
  void *random_block; /* on the device */
  size_t random_block_bytes;
  void *work, *stream, *events[2];
  size_t work_bytes;
  void *host_buffers[2]; /* for a chunk of the output and of the expected output */
};

/* `problem` is resolved. The buffers must be destroyed even after a failure. */
treefft_status tuning_buffers_create(struct tuning_buffers *buffers, const struct device *device,
                                     const treefft_problem *problem);
void tuning_buffers_destroy(struct tuning_buffers *buffers);
/* Grows the work buffer to the size that the executable needs. */
treefft_status tuning_buffers_reserve_work(struct tuning_buffers *buffers, const struct executable *executable);

/* Enqueues one execution. The caller holds the timing lock. */
treefft_status tuning_buffers_launch(const struct tuning_buffers *buffers, const struct executable *executable,
                                     int output_index);
/* Runs an executable on random input, writes to arrays[output_index], and waits for the result. */
treefft_status tuning_buffers_run(const struct tuning_buffers *buffers, const struct executable *executable,
                                  int output_index);

/* Compares the output with the expected output: all of it, or evenly spaced samples. */
treefft_status tuning_buffers_verify(const struct tuning_buffers *buffers, bool is_exhaustive, bool *is_correct);

/* Measures the mean time of `dispatches` consecutive executions that follow `warmup` others. The caller holds the
 * timing lock exclusively. */
treefft_status tuning_buffers_time(const struct tuning_buffers *buffers, const struct executable *executable,
                                   int warmup, int dispatches, double *seconds);
