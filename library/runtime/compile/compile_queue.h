/* Compiles kernels in the background, and adds them to the cache. The background threads never call a driver, so a
 * device reset does not concern them: a finished binary is loaded by a thread that needs it. */
#pragma once

#include "library/runtime/compile/kernel_binary.h"

/* The compilation of one kernel for one target. */
struct compile_job;

/* Finds or creates the job. A new job is queued, but no thread starts before compile_job_schedule(). */
treefft_status compile_job_acquire(const struct device *device, const struct kernel_program *program,
                                   struct compile_job **job);
/* Accepts null. It does not wait. A queued job stays queued, for the cache and for a later equal plan. */
void compile_job_release(struct compile_job *job);

/* Raises the job's priority by the increment, and starts a thread if one is needed. Returns false while the caller
 * should leave the job to the background: true means that it has ended, or that no thread can be created. */
bool compile_job_schedule(struct compile_job *job, int priority_increment);
/* Waits for a running job, or runs a queued one on this thread. Returns false on any failure, and otherwise a copy of
 * the binary, whose data the caller frees. */
bool compile_job_wait(struct compile_job *job, struct kernel_binary *binary);
