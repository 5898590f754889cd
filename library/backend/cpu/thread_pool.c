/* Workers start on demand, and sleep between jobs until the process ends. Nothing is destroyed, so exit handlers can
 * use the pool. parallel_for() creates its threads on every call, which is too slow for a kernel launch. */
#include "library/backend/cpu/thread_pool.h"

#include <pthread.h>
#include <signal.h>

struct pool_job {
  void (*work)(void *context);
  void *context;
  int32_t requested_count; /* how many more workers may join */
  int32_t active_count;
  struct pool_job *next;
};

static struct thread_pool {
  pthread_mutex_t lock;
  pthread_cond_t posted, finished;
  struct pool_job *jobs;
  int32_t started_count;
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER, .posted = PTHREAD_COND_INITIALIZER, .finished = PTHREAD_COND_INITIALIZER};

static bool has_fork_handler;

/* A forked child has none of the workers, and may have inherited the lock while it was held. */
static void reset_after_fork(void) {
  pthread_mutex_init(&pool.lock, nullptr);
  pthread_cond_init(&pool.posted, nullptr);
  pthread_cond_init(&pool.finished, nullptr);
  pool.jobs = nullptr;
  pool.started_count = 0;
}

static void register_fork_handler(void) { has_fork_handler = pthread_atfork(nullptr, nullptr, reset_after_fork) == 0; }

static void *run_worker(void *) {
  pthread_mutex_lock(&pool.lock);
  for (;;) {
    struct pool_job *job = pool.jobs;
    while (job && !job->requested_count)
      job = job->next;
    if (!job) {
      pthread_cond_wait(&pool.posted, &pool.lock);
      continue;
    }
    job->requested_count--;
    job->active_count++;
    pthread_mutex_unlock(&pool.lock);
    job->work(job->context);
    pthread_mutex_lock(&pool.lock);
    job->requested_count = 0;
    if (--job->active_count == 0)
      pthread_cond_broadcast(&pool.finished);
  }
  return nullptr;
}

static bool start_worker(void) {
  /* Asynchronous signals are meant for the program's own threads, so workers block all but the synchronous ones. */
  sigset_t blocked;
  sigset_t previous_mask;
  sigfillset(&blocked);
  sigdelset(&blocked, SIGSEGV);
  sigdelset(&blocked, SIGBUS);
  sigdelset(&blocked, SIGFPE);
  pthread_sigmask(SIG_SETMASK, &blocked, &previous_mask);
  pthread_t thread;
  const bool is_started = pthread_create(&thread, nullptr, run_worker, nullptr) == 0;
  pthread_sigmask(SIG_SETMASK, &previous_mask, nullptr);
  if (is_started)
    pthread_detach(thread);
  return is_started;
}

void thread_pool_run(void (*work)(void *context), void *context, int32_t worker_count) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (worker_count < 1 || pthread_once(&once, register_fork_handler) != 0 || !has_fork_handler) {
    work(context);
    return;
  }
  struct pool_job job = {work, context, .requested_count = worker_count};

  pthread_mutex_lock(&pool.lock);
  while (pool.started_count < worker_count && start_worker())
    pool.started_count++;
  job.next = pool.jobs;
  pool.jobs = &job;
  pthread_mutex_unlock(&pool.lock);
  for (int32_t i = 0; i < worker_count; i++)
    pthread_cond_signal(&pool.posted);

  work(context);

  pthread_mutex_lock(&pool.lock);
  struct pool_job **link = &pool.jobs;
  while (*link != &job)
    link = &(*link)->next;
  *link = job.next;
  while (job.active_count)
    pthread_cond_wait(&pool.finished, &pool.lock);
  pthread_mutex_unlock(&pool.lock);
}
