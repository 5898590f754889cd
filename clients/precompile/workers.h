/* Precompiles in worker processes rather than threads, because hipRTC serialises the compilations of a process. */
#pragma once

#include "clients/common/cli/flags.h"
#include "clients/common/cli/token_file.h"
#include "shared/support/error.h"

/* A job is one problem for one count of compute units. */
struct job_list {
  struct problem_list problems;
  struct integer_list units; /* the compute unit counts; at least one */
  treefft_options options;
  treefft_target target;
  const char *source_directory; /* where to write kernel sources, or null */
};

/* A worker reports a kernel, or the end of a job. */
struct worker_message {
  size_t problem;
  bool ends_job;
  treefft_status status;
  treefft_kernel_info kernel;
  char text[ERROR_MESSAGE_BYTES]; /* the kernel's name, or an error message */
};

static inline size_t get_job_count(const struct job_list *jobs) {
  return jobs->problems.count * (size_t)jobs->units.count;
}

/* Calls `on_message` in this process. After any failure but TREEFFT_UNSUPPORTED, no further job starts. */
treefft_status workers_run(const struct job_list *jobs, int workers,
                           void (*on_message)(void *context, const struct worker_message *message), void *context);
