/* A priority queue of jobs, and detached workers that end when it is empty.
 *
 * A compiler must not be running while the process forks, or the child would inherit its locks, nor while exit handlers
 * run, because they destroy its static objects. Both therefore wait for the running jobs, and start no others. */
#include "library/runtime/compile/compile_queue.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "shared/support/error.h"
#include "shared/support/hash_table.h"
#include "shared/support/integer_math.h"
#include "shared/support/parallel.h"

constexpr int MAX_WORKERS = 4;
constexpr int CORES_PER_WORKER = 4;
constexpr int MAX_UNREFERENCED_JOBS = 1024;
/* It ends the wait if the thread that forks or exits is itself blocking a worker. */
constexpr int WORKER_TIMEOUT_SECONDS = 10;

enum job_state { JOB_QUEUED, JOB_RUNNING, JOB_ENDED };

struct compile_job {
  struct hash_entry link;
  struct compile_job *next_queued;
  enum job_state state;
  int64_t reference_count, priority;
  const struct device *device;
  struct kernel_binary binary; /* it has no data after a failure */
  max_align_t program[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards `queue`, and each job that is not running */
static pthread_cond_t state_changed = PTHREAD_COND_INITIALIZER;
static struct {
  struct hash_table jobs;
  struct compile_job *queued; /* newest first */
  int unreferenced_count, worker_count, fork_count;
  bool is_exiting;
} queue;

static void lock_queue(void) { (void)pthread_mutex_lock(&lock); }
static void unlock_queue(void) { (void)pthread_mutex_unlock(&lock); }

static void wait_for_workers(void) {
  struct timespec deadline;
  clock_gettime(CLOCK_MONOTONIC, &deadline);
  deadline.tv_sec += WORKER_TIMEOUT_SECONDS;
  while (queue.worker_count && pthread_cond_clockwait(&state_changed, &lock, CLOCK_MONOTONIC, &deadline) == 0)
    continue;
}

static void stop_workers(void) {
  lock_queue();
  if (!queue.is_exiting) {
    queue.is_exiting = true;
    wait_for_workers();
  }
  unlock_queue();
}

/* The workers start again when a job is next scheduled, so a series of forks waits only once. */
static void prepare_fork(void) {
  lock_queue();
  queue.fork_count++;
  wait_for_workers();
  queue.fork_count--;
}

/* The threads that were running jobs do not exist in the child, so those jobs fail there. */
static void reset_after_fork(void) {
  for (size_t bucket = 0; bucket < HASH_TABLE_BUCKETS; bucket++)
    for (struct hash_entry *link = queue.jobs.buckets[bucket]; link; link = link->next)
      if (((struct compile_job *)link)->state == JOB_RUNNING)
        ((struct compile_job *)link)->state = JOB_ENDED;
  queue.worker_count = queue.fork_count = 0;
  (void)pthread_cond_init(&state_changed, nullptr);
  unlock_queue();
}

/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp, readability-identifier-naming) */
/* glibc's registration of a thread-local object's destructor, which no header declares. */
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *library_address);
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp, readability-identifier-naming) */

static void stop_workers_on_main_thread(void *) { stop_workers(); }

/* A compiler registers exit handlers while it runs, and those precede any older one. Only the thread-local destructors
 * of the thread that calls exit() run before them all. */
[[gnu::constructor]] static void register_main_thread_destructor(void) {
  static thread_local bool is_checked;
  if (!is_checked && gettid() == getpid())
    (void)__cxa_thread_atexit_impl(stop_workers_on_main_thread, nullptr, &queue);
  is_checked = true;
}

/* For an exit() on another thread. */
static void register_exit_handler(void) { (void)atexit(stop_workers); }

/* Being registered after the store's, prepare_fork() runs first, while a worker can still lock the store. */
static void register_process_handlers(void) {
  (void)pthread_atfork(prepare_fork, unlock_queue, reset_after_fork);
  register_exit_handler();
}

static void dequeue_job(const struct compile_job *job) {
  struct compile_job **link = &queue.queued;
  while (*link != job)
    link = &(*link)->next_queued;
  *link = job->next_queued;
  queue.unreferenced_count -= !job->reference_count;
}

static void free_if_unused(struct compile_job *job) {
  if (job->reference_count || job->state != JOB_ENDED)
    return;
  hash_table_remove(&queue.jobs, &job->link);
  free(job->binary.binary.data);
  free(job);
}

/* Releases the lock while it compiles. Another plan or process may have filled the cache since the job was queued. */
static void run_job(struct compile_job *job) {
  static pthread_once_t after_first_compilation = PTHREAD_ONCE_INIT;
  dequeue_job(job);
  job->state = JOB_RUNNING;
  unlock_queue();
  const struct kernel_program *const program = (const struct kernel_program *)job->program;
  const char *const target = job->device->profile.name;
  struct kernel_binary binary = {};
  if (!kernel_binary_find(program, target, &binary) &&
      kernel_binary_compile(program, &(treefft_options){}, job->device, &binary) == TREEFFT_SUCCESS) {
    (void)kernel_binary_save(program, target, &binary, STORE_IF_ALLOWED);
    (void)pthread_once(&after_first_compilation, register_exit_handler); /* now ahead of the compiler's */
  }
  lock_queue();
  job->binary = binary;
  job->state = JOB_ENDED;
  (void)pthread_cond_broadcast(&state_changed);
}

/* The oldest of those with the highest priority. */
static struct compile_job *find_next_job(void) {
  struct compile_job *best = queue.queued;
  for (struct compile_job *job = queue.queued; job; job = job->next_queued)
    if (job->priority >= best->priority)
      best = job;
  return best;
}

static bool is_paused(void) { return queue.is_exiting || queue.fork_count; }

static void *run_worker(void *) {
  (void)pthread_setname_np(pthread_self(), "treefft-compile");
  lock_queue();
  while (queue.queued && !is_paused()) {
    struct compile_job *const job = find_next_job();
    run_job(job);
    free_if_unused(job);
  }
  queue.worker_count--;
  (void)pthread_cond_broadcast(&state_changed);
  unlock_queue();
  return nullptr;
}

/* The application's signal handlers do not run on a worker. */
static void start_worker(void) {
  sigset_t all_signals, previous_mask;
  sigfillset(&all_signals);
  pthread_sigmask(SIG_SETMASK, &all_signals, &previous_mask);
  pthread_t thread;
  if (pthread_create(&thread, nullptr, run_worker, nullptr) == 0) {
    pthread_detach(thread);
    queue.worker_count++;
  }
  pthread_sigmask(SIG_SETMASK, &previous_mask, nullptr);
}

bool compile_job_schedule(struct compile_job *job, int priority_increment) {
  register_main_thread_destructor();
  lock_queue();
  job->priority += priority_increment;
  if (job->state == JOB_QUEUED && !is_paused() && queue.worker_count < MAX_WORKERS &&
      queue.worker_count < maximum(get_core_count() / CORES_PER_WORKER, 1))
    start_worker();
  const bool is_due = !is_paused() && (job->state == JOB_ENDED || (job->state == JOB_QUEUED && !queue.worker_count));
  unlock_queue();
  return is_due;
}

bool compile_job_wait(struct compile_job *job, struct kernel_binary *binary) {
  lock_queue();
  if (job->state == JOB_QUEUED)
    run_job(job);
  while (job->state != JOB_ENDED)
    (void)pthread_cond_wait(&state_changed, &lock);
  unlock_queue();
  const struct binary result = job->binary.binary;
  void *const data = result.data ? malloc(result.bytes) : nullptr;
  if (data) {
    *binary = job->binary;
    binary->binary.data = memcpy(data, result.data, result.bytes);
  }
  return data != nullptr;
}

static struct compile_job *create_job(const struct device *device, const struct kernel_program *program,
                                      XXH128_hash_t hash) {
  struct compile_job *const job = malloc(sizeof *job + kernel_program_get_bytes(program));
  if (!job)
    return nullptr;
  *job = (struct compile_job){.next_queued = queue.queued, .device = device};
  memcpy(job->program, program, kernel_program_get_bytes(program));
  hash_table_insert(&queue.jobs, &job->link, hash);
  queue.queued = job;
  queue.unreferenced_count++;
  return job;
}

treefft_status compile_job_acquire(const struct device *device, const struct kernel_program *program,
                                   struct compile_job **job) {
  static pthread_once_t before_first_job = PTHREAD_ONCE_INIT;
  (void)pthread_once(&before_first_job, register_process_handlers);
  const char *const target = device->profile.name;
  const XXH128_hash_t hash =
      XXH3_128bits_withSeed(program, kernel_program_get_bytes(program), XXH3_64bits(target, strlen(target)));
  lock_queue();
  *job = hash_table_find(&queue.jobs, hash);
  if (!*job)
    *job = create_job(device, program, hash);
  if (*job && (*job)->reference_count++ == 0 && (*job)->state == JOB_QUEUED)
    queue.unreferenced_count--;
  unlock_queue();
  return *job ? TREEFFT_SUCCESS : FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory (a compile job)");
}

void compile_job_release(struct compile_job *job) {
  if (!job)
    return;
  lock_queue();
  if (--job->reference_count == 0 && job->state == JOB_QUEUED && ++queue.unreferenced_count > MAX_UNREFERENCED_JOBS) {
    dequeue_job(job);
    job->state = JOB_ENDED;
  }
  free_if_unused(job);
  unlock_queue();
}
