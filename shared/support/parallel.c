/* Parallel loops: the threads take indices from an atomic counter. */
#include "shared/support/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>

#include "shared/support/error.h"
#include "shared/support/integer_math.h"

constexpr int64_t RANGE_ITERATIONS = 1 << 18;

int get_core_count(void) {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) ? 1 : (int)minimum(CPU_COUNT(&cores), PARALLEL_MAX_THREADS);
}

struct parallel_loop {
  int64_t count;
  void (*body)(void *context, int64_t index, int worker);
  void *context;
  _Atomic int64_t next_index;
  atomic_int worker_count;
};

static void *run_worker(void *context) {
  struct parallel_loop *const loop = context;
  const int worker = loop->worker_count++;
  for (int64_t index = loop->next_index++; index < loop->count; index = loop->next_index++)
    loop->body(loop->context, index, worker);
  return nullptr;
}

void parallel_for(int64_t count, int thread_count, void (*body)(void *context, int64_t index, int worker),
                  void *context) {
  struct parallel_loop loop = {.count = count, .body = body, .context = context};
  pthread_t threads[PARALLEL_MAX_THREADS];
  const int64_t extra_threads = minimum(minimum(thread_count, PARALLEL_MAX_THREADS), count) - 1;
  int started = 0;
  while (started < extra_threads && !pthread_create(&threads[started], nullptr, run_worker, &loop))
    started++;
  run_worker(&loop);
  while (started)
    pthread_join(threads[--started], nullptr);
}

struct fallible_loop {
  treefft_status (*body)(void *context, int64_t index);
  void *context;
  pthread_mutex_t mutex; /* guards the members below */
  int64_t failed_index;
  treefft_status status;
  char message[ERROR_MESSAGE_BYTES];
};

static void run_fallible_index(void *context, int64_t index, int) {
  struct fallible_loop *const loop = context;
  const treefft_status status = loop->body(loop->context, index);
  if (status == TREEFFT_SUCCESS)
    return;
  pthread_mutex_lock(&loop->mutex);
  if (index < loop->failed_index) {
    loop->failed_index = index;
    loop->status = status;
    memcpy(loop->message, error_get_message(), sizeof loop->message);
  }
  pthread_mutex_unlock(&loop->mutex);
}

treefft_status parallel_try(int64_t count, int thread_count, treefft_status (*body)(void *context, int64_t index),
                            void *context) {
  struct fallible_loop loop = {body, context, PTHREAD_MUTEX_INITIALIZER, .failed_index = count};
  parallel_for(count, thread_count, run_fallible_index, &loop);
  return loop.status == TREEFFT_SUCCESS ? TREEFFT_SUCCESS : FAIL(loop.status, "%s", loop.message);
}

struct thread_call {
  treefft_status (*function)(void *context);
  void *context;
  treefft_status status;
  char message[ERROR_MESSAGE_BYTES];
};

static void *run_thread_call(void *context) {
  struct thread_call *const call = context;
  call->status = call->function(call->context);
  memcpy(call->message, error_get_message(), sizeof call->message);
  return nullptr;
}

treefft_status run_on_new_thread(treefft_status (*function)(void *context), void *context) {
  struct thread_call call = {.function = function, .context = context};
  pthread_t thread;
  if (pthread_create(&thread, nullptr, run_thread_call, &call))
    return function(context);
  pthread_join(thread, nullptr);
  return call.status == TREEFFT_SUCCESS ? TREEFFT_SUCCESS : FAIL(call.status, "%s", call.message);
}

struct range_loop {
  int64_t count;
  void (*body)(void *context, int64_t begin, int64_t end);
  void *context;
};

static void run_range(void *context, int64_t index, int) {
  const struct range_loop *const loop = context;
  loop->body(loop->context, index * RANGE_ITERATIONS, minimum((index + 1) * RANGE_ITERATIONS, loop->count));
}

void parallel_for_ranges(int64_t count, int thread_count, void (*body)(void *context, int64_t begin, int64_t end),
                         void *context) {
  parallel_for(divide_up(count, RANGE_ITERATIONS), thread_count, run_range, &(struct range_loop){count, body, context});
}

double get_wall_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
