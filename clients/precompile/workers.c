/* Workers take job indices from a counter in shared memory, and send their messages through one pipe. */
#include "clients/precompile/workers.h"

#include <errno.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clients/common/cli/output_file.h"
#include "clients/common/status.h"

static_assert(sizeof(struct worker_message) <= PIPE_BUF, "only writes of up to PIPE_BUF bytes are atomic");

struct worker {
  const struct job_list *jobs;
  int pipe;
  struct worker_message job;
};

static void send_message(const struct worker *worker, const struct worker_message *message) {
  if (write(worker->pipe, message, sizeof *message) != sizeof *message)
    _exit(EXIT_FAILURE);
}

static void send_kernel_info(void *context, const treefft_kernel_info *kernel) {
  const struct worker *const worker = context;
  struct worker_message message = {.problem = worker->job.problem, .kernel = *kernel};
  snprintf(message.text, sizeof message.text, "%s", kernel->name);
  send_message(worker, &message);
}

static void write_source(void *context, const char *kernel_name, const char *source) {
  struct worker *const worker = context;
  char path[PATH_MAX];
  if (snprintf(path, sizeof path, "%s/%s.hip", worker->jobs->source_directory, kernel_name) >= PATH_MAX)
    worker->job.status =
        FAIL(TREEFFT_STORAGE_ERROR, "--sources %s: the path is too long", worker->jobs->source_directory);
  else if (write_output_file(path, false, write_string, source))
    worker->job.status = TREEFFT_STORAGE_ERROR;
}

[[noreturn]] static void run_worker(const struct job_list *jobs, atomic_size_t *next_job, int pipe) {
  struct worker worker = {.jobs = jobs, .pipe = pipe};
  treefft_options options = jobs->options;
  treefft_target target = jobs->target;
  options.on_source = jobs->source_directory ? write_source : nullptr;
  target.on_kernel = send_kernel_info;
  options.context = target.context = &worker;
  struct worker_message *const message = &worker.job;
  for (size_t job = (*next_job)++; job < get_job_count(jobs); job = (*next_job)++) {
    *message = (struct worker_message){.problem = job % jobs->problems.count, .ends_job = true};
    target.units = (int)jobs->units.values[job / jobs->problems.count];
    const treefft_status status =
        wrap_library_error(treefft_precompile(&jobs->problems.problem[message->problem], &options, &target));
    message->status = status ? status : message->status;
    snprintf(message->text, sizeof message->text, "%s", error_get_message());
    if (message->status && message->status != TREEFFT_UNSUPPORTED)
      *next_job = get_job_count(jobs);
    send_message(&worker, message);
  }
  _exit(EXIT_SUCCESS);
}

static treefft_status wait_for_workers(int workers) {
  treefft_status status = TREEFFT_SUCCESS;
  for (int wait_status = 0; workers > 0 && wait(&wait_status) > 0; workers--)
    if (wait_status)
      status = FAIL(TREEFFT_DEVICE_ERROR, "a worker process terminated: %s",
                    WIFSIGNALED(wait_status) ? strsignal(WTERMSIG(wait_status)) : "it exited with a non-zero status");
  return status;
}

treefft_status workers_run(const struct job_list *jobs, int workers,
                           void (*on_message)(void *context, const struct worker_message *message), void *context) {
  int pipe_ends[2];
  atomic_size_t *const next_job =
      mmap(nullptr, sizeof *next_job, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (next_job == MAP_FAILED || pipe(pipe_ends) != 0)
    return FAIL(TREEFFT_OUT_OF_MEMORY, "cannot start the workers: %s", strerror(errno));
  fflush(nullptr);
  int started = 0;
  for (pid_t child = 0; started < workers && (size_t)started < get_job_count(jobs) && (child = fork()) >= 0; started++)
    if (child == 0) {
      close(pipe_ends[0]);
      run_worker(jobs, next_job, pipe_ends[1]);
    }
  close(pipe_ends[1]);
  struct worker_message message;
  while (read(pipe_ends[0], &message, sizeof message) == sizeof message) {
    message.kernel.name = message.text;
    on_message(context, &message);
  }
  close(pipe_ends[0]);
  munmap(next_job, sizeof *next_job);
  return started ? wait_for_workers(started) : FAIL(TREEFFT_OUT_OF_MEMORY, "cannot start a worker process");
}
