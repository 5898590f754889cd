/* The timing lock, which prefers writers, and the semaphore that limits concurrent compilation. */
#include "library/runtime/resources/timing_lock.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>

#include "shared/support/integer_math.h"
#include "shared/support/parallel.h"

static pthread_rwlock_t timing_lock;
static sem_t compile_slots;

/* Also runs after a fork, because the threads that held the locks do not exist in the child. */
static void reset_locks(void) {
  const int core_count = get_core_count();
  (void)sem_init(&compile_slots, 0, (unsigned)maximum(core_count - 1, minimum(core_count, 2)));
  timing_lock = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
}

[[gnu::constructor(101)]] static void initialize_locks(void) {
  reset_locks();
  (void)pthread_atfork(nullptr, nullptr, reset_locks);
}

void timing_lock_acquire_shared(void) { (void)pthread_rwlock_rdlock(&timing_lock); }
void timing_lock_acquire_exclusive(void) { (void)pthread_rwlock_wrlock(&timing_lock); }
void timing_lock_release(void) { (void)pthread_rwlock_unlock(&timing_lock); }

void compile_slot_acquire(void) {
  while (sem_wait(&compile_slots) != 0 && errno == EINTR)
    continue;
}

void compile_slot_release(void) { (void)sem_post(&compile_slots); }
