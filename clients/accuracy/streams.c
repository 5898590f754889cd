/* Checks that a plan gives the same bits on two streams at once, and from a captured graph. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "clients/accuracy/case_runner.h"
#include "clients/accuracy/signals.h"
#include "clients/common/status.h"

enum { ROUNDS = 4, REPEATS = 4 };

struct stream_context {
  const struct client_arguments *arguments;
  struct guarded_buffers *buffers;
  pthread_barrier_t *start;
  void *stream;
  bool with_work;
  uint64_t hash;
  treefft_status status;
  char error_message[ERROR_MESSAGE_BYTES];
};

static treefft_status launch_on_stream(const struct stream_context *task) {
  const treefft_problem *problem = task->buffers->problem;
  /* Repeating makes the streams overlap for longer. It needs a run that preserves its input and counts no callbacks. */
  const bool runs_once =
      problem->in_place || task->buffers->may_overwrite_input || problem->input.callback || problem->output.callback;
  treefft_device_info device;
  const treefft_status status = select_requested_device(task->arguments, &device);
  pthread_barrier_wait(task->start);
  TRY(status);
  for (int repeat = 0; repeat < (runs_once ? 1 : REPEATS); repeat++)
    TRY(guarded_buffers_launch(task->buffers, task->with_work, task->stream));
  return wrap_library_error(treefft_synchronize(task->stream));
}

static void *run_stream_task(void *context) {
  struct stream_context *task = context;
  task->status = launch_on_stream(task);
  snprintf(task->error_message, sizeof task->error_message, "%s", error_get_message());
  return nullptr;
}

static treefft_status run_round(struct stream_context tasks[2], bool with_work) {
  for (int i = 0; i < 2; i++) {
    tasks[i].with_work = with_work;
    TRY(guarded_buffers_upload(tasks[i].buffers));
  }
  pthread_t thread;
  const int error = pthread_create(&thread, nullptr, run_stream_task, &tasks[1]);
  if (error)
    return FAIL(TREEFFT_OUT_OF_MEMORY, "no thread could be started: %s", strerror(error));
  run_stream_task(&tasks[0]);
  pthread_join(thread, nullptr);
  for (int i = 0; i < 2; i++) {
    if (tasks[i].status)
      return FAIL(tasks[i].status, "%s", tasks[i].error_message);
    TRY(guarded_buffers_download(tasks[i].buffers));
    TRY(guarded_buffers_check_hash(tasks[i].buffers, tasks[i].hash));
  }
  return TREEFFT_SUCCESS;
}

static treefft_status run_rounds(struct stream_context tasks[2]) {
  TRY(wrap_library_error(treefft_stream_create(&tasks[0].stream)));
  TRY(wrap_library_error(treefft_stream_create(&tasks[1].stream)));
  for (int round = 0; round < ROUNDS; round++)
    TRY(run_round(tasks, round % 2));
  return TREEFFT_SUCCESS;
}

treefft_status check_streams(struct case_runner *runner) {
  const struct client_arguments *arguments = runner->session->arguments;
  pthread_barrier_t start;
  struct stream_context tasks[2] = {
      {.arguments = arguments, .buffers = &runner->buffers[0], .start = &start, .hash = runner->hash},
      {.arguments = arguments, .buffers = &runner->buffers[1], .start = &start}};
  /* The second stream has different data, because with equal data a shared work buffer would go unnoticed. */
  struct guarded_buffers *second = tasks[1].buffers;
  TRY(guarded_buffers_prepare(second, &runner->test->problem, runner->plan, runner->test->may_overwrite_input, false));
  guarded_buffers_fill(second, SIGNAL_RANDOM, ~(uint64_t)arguments->seed);
  TRY(guarded_buffers_run(second, true));
  TRY(guarded_buffers_hash(second, &second->output, &tasks[1].hash));

  pthread_barrier_init(&start, nullptr, 2);
  const treefft_status status = run_rounds(tasks);
  pthread_barrier_destroy(&start);
  for (int i = 0; i < 2; i++)
    if (tasks[i].stream)
      treefft_stream_destroy(tasks[i].stream);
  return status;
}

struct capture {
  struct guarded_buffers *buffers;
  bool with_work;
  treefft_status status;
};

static bool launch_captured(void *context, void *stream) {
  struct capture *capture = context;
  capture->status = guarded_buffers_launch(capture->buffers, capture->with_work, stream);
  return !capture->status;
}

static bool upload_captured(void *context) {
  struct capture *capture = context;
  capture->status = guarded_buffers_upload(capture->buffers);
  return !capture->status;
}

treefft_status check_graph(struct case_runner *runner, bool with_work) {
  struct capture capture = {.buffers = &runner->buffers[0], .with_work = with_work};
  const char *error_message = runner->session->plugin->replay_graph(launch_captured, upload_captured, &capture);
  TRY(capture.status);
  TRY(wrap_plugin_error(error_message));
  TRY(guarded_buffers_download(capture.buffers));
  return guarded_buffers_check_hash(capture.buffers, runner->hash);
}
