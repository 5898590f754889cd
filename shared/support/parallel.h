/* Parallel loops on short-lived threads, and the wall clock. */
#pragma once

#include <stdint.h>

#include "treefft/treefft.h"

constexpr int PARALLEL_MAX_THREADS = 256;

/* The number of cores in the process's affinity mask, up to PARALLEL_MAX_THREADS. */
int get_core_count(void);

/* Calls `body` for each index in [0, count), on the calling thread and up to thread_count - 1 others. Indices start in
 * ascending order, and `worker` is less than `thread_count`. If no thread can be created, the caller runs them all. */
void parallel_for(int64_t count, int thread_count, void (*body)(void *context, int64_t index, int worker),
                  void *context);

/* As parallel_for(), for a body that can fail. Every index runs. Returns the status of the lowest index that failed,
 * and records its error message on the calling thread. */
treefft_status parallel_try(int64_t count, int thread_count, treefft_status (*body)(void *context, int64_t index),
                            void *context);

/* Calls the function on a thread that has the system's default stack size, and waits for it. Its error message is
 * recorded on the calling thread. If no thread can be created, the caller runs it. */
treefft_status run_on_new_thread(treefft_status (*function)(void *context), void *context);

/* As parallel_for(), in ranges, for iterations that are too cheap to schedule one by one. */
void parallel_for_ranges(int64_t count, int thread_count, void (*body)(void *context, int64_t begin, int64_t end),
                         void *context);

double get_wall_seconds(void);
