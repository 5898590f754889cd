/* A readers-writer lock that keeps the library's other device work out of the tuner's timings. It is not recursive. */
#pragma once

/* For loading, copying and freeing, which many threads may do concurrently. */
void timing_lock_acquire_shared(void);
/* For timing. */
void timing_lock_acquire_exclusive(void);
void timing_lock_release(void);

/* Limits the number of candidates that compile concurrently, so that one core stays free for timing. */
void compile_slot_acquire(void);
void compile_slot_release(void);
