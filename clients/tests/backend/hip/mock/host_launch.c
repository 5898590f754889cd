/* Runs a generated kernel on the host, so that its text, and the arguments that reach it, are tested by their results.
 */
#include <dlfcn.h>
#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clients/tests/backend/hip/mock/internal.h"

enum { STACK_BYTES = 512 * 1024 };

/* One launch at a time. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
  void (*entry)(unsigned thread_index, unsigned workgroup, void (*barrier)(void), void **parameters);
  unsigned workgroup_count;
  void **parameters;
  pthread_barrier_t barrier;
  pthread_t threads[MAX_THREADS];
  unsigned thread_indices[MAX_THREADS];
} launch;

static void wait_at_barrier(void) { pthread_barrier_wait(&launch.barrier); }

static void *run_thread(void *thread_index) {
  for (unsigned workgroup = 0; workgroup < launch.workgroup_count; workgroup++) {
    launch.entry(*(const unsigned *)thread_index, workgroup, wait_at_barrier, launch.parameters);
    wait_at_barrier();
  }
  return nullptr;
}

static void *compile_for_host(const struct code_object *code) {
  char source[] = "mock-source-XXXXXX";
  const int file = mkstemp(source);
  if (file < 0)
    return nullptr;
  dprintf(file, "%sHOST_ENTRY(%s)\n", code->source, code->name);
  close(file);
  char object[sizeof source + 8];
  snprintf(object, sizeof object, "./%s.so", source);

  /* The traps catch a vector access that is misaligned, and an index that needed 64 bits. */
  char *const arguments[] = {HOST_CLANG,
                             "-xc++",
                             "-std=c++17",
                             "-w",
                             "-ffp-contract=off",
                             "-shared",
                             "-fPIC",
                             "-fsanitize=alignment,signed-integer-overflow",
                             "-fsanitize-trap=all",
                             "-include",
                             HOST_PRELUDE,
                             source,
                             "-lm",
                             "-o",
                             object,
                             nullptr};
  pid_t child = 0;
  int wait_status = -1;
  if (posix_spawn(&child, HOST_CLANG, nullptr, nullptr, arguments, environ) == 0)
    waitpid(child, &wait_status, 0);
  void *const library = wait_status == 0 ? dlopen(object, RTLD_NOW) : nullptr;
  unlink(source);
  unlink(object);
  return library;
}

static void run_threads(int thread_count) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_BYTES);
  pthread_barrier_init(&launch.barrier, nullptr, (unsigned)thread_count);
  for (int thread_index = 0; thread_index < thread_count; thread_index++) {
    launch.thread_indices[thread_index] = (unsigned)thread_index;
    if (pthread_create(&launch.threads[thread_index], &attributes, run_thread, &launch.thread_indices[thread_index]) !=
        0)
      abort(); /* the other threads would block at the barrier forever */
  }
  for (int thread_index = 0; thread_index < thread_count; thread_index++)
    pthread_join(launch.threads[thread_index], nullptr);
  pthread_barrier_destroy(&launch.barrier);
  pthread_attr_destroy(&attributes);
}

hipError_t host_launch(const struct code_object *code, void **library, unsigned workgroup_count, unsigned thread_count,
                       void **parameters) {
  pthread_mutex_lock(&lock);
  if (!*library)
    *library = compile_for_host(code);
  void *const compiled_entry_point = *library ? dlsym(*library, "host_entry") : nullptr;
  if (compiled_entry_point) {
    memcpy(&launch.entry, &compiled_entry_point, sizeof launch.entry);
    launch.workgroup_count = workgroup_count;
    launch.parameters = parameters;
    run_threads((int)thread_count);
  }
  pthread_mutex_unlock(&lock);
  REQUIRE(compiled_entry_point);
  return hipSuccess;
}
