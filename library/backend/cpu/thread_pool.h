/* The persistent worker threads of the CPU back end. */
#pragma once

#include <stdint.h>

/* Calls `work` on this thread and on up to `worker_count` workers, and returns when all those calls have returned.
 * Workers that are busy or cannot be started do not take part, so each call must continue until no work is left. */
void thread_pool_run(void (*work)(void *context), void *context, int32_t worker_count);
