/* Launches that are large enough to use the thread pool: from many callers, in a task pipeline, after a fork and in an
 * exit handler. */

#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clients/tests/backend/cpu/test_kernel.h"
#include "library/backend/cpu/settings.h"
#include "library/backend/cpu/thread_pool.h"

enum { THREADS = 256, WORKGROUPS = 64, TOTAL_THREADS = THREADS * WORKGROUPS, ADDITIONS = 200, CALLERS = 64 };
enum { OUTPUT, COUNTERS };

/* Each task adds 1/3 repeatedly to the previous task's row. */
static void build_chain(struct ir *ir, void *) {
  const ir_value counters = ir_argument(ir, COUNTERS, IR_POINTER);
  const ir_value task_index = ir_fetch_increment(ir, counters, ir_int(ir, 0));
  const ir_value index = ir_imad(ir, task_index, THREADS, ir_thread_index(ir));
  ir_wait(ir, counters, task_index, ir_int(ir, 1));
  ir_value value = emit_scalar_load(ir, OUTPUT, IR_STORAGE_F32, index);
  for (int i = 0; i < ADDITIONS; i++)
    value = ir_add(ir, value, ir_real(ir, IR_F32, 1 / 3.0));
  emit_scalar_store(ir, OUTPUT, IR_STORAGE_F32, ir_add_constant(ir, index, THREADS), value);
  ir_signal(ir, counters, ir_add_constant(ir, task_index, 1));
}

static const struct test_kernel chain = {build_chain, .threads = THREADS, .workgroup_count = WORKGROUPS};
static const struct device *device;
static struct module *module;

/* This uses no cmocka assertion, because those are valid only on the main thread. */
static bool run_and_check_chain(const struct device *target, const struct module *loaded) {
  float *const rows = calloc(TOTAL_THREADS + THREADS, sizeof *rows);
  int32_t counters[WORKGROUPS + 1] = {0};
  struct test_kernel test_kernel = chain;
  bind_buffer(&test_kernel, OUTPUT, rows, (TOTAL_THREADS + THREADS) * sizeof *rows);
  bind_buffer(&test_kernel, COUNTERS, counters, sizeof counters);
  const struct launch launch = {WORKGROUPS, nullptr, test_kernel.arguments, test_kernel.bounds};
  bool is_correct =
      rows && target->backend->launch(target, loaded, &launch) == TREEFFT_SUCCESS && counters[0] == WORKGROUPS;

  float expected = 0;
  for (int row = 1; is_correct && row <= WORKGROUPS; row++) {
    for (int i = 0; i < ADDITIONS; i++)
      expected += 0x1.555556p-2F;
    for (int thread = 0; thread < THREADS; thread++)
      is_correct = is_correct && rows[row * THREADS + thread] == expected;
  }
  free(rows);
  return is_correct;
}

static void test_launch_runs_tasks_in_order(void **) {
  assert_int_equal(cpu_get_settings()->max_thread_count, 4);
  for (int mode = 0; mode < count_execution_modes(); mode++) {
    struct module *const loaded = load_test_kernel(&chain, mode);
    assert_true(run_and_check_chain(get_test_device(&chain, mode), loaded));
    device->backend->unload(get_test_device(&chain, mode), loaded);
  }
}

static void *run_caller(void *result) {
  *(bool *)result = run_and_check_chain(device, module);
  return nullptr;
}

static void test_module_supports_concurrent_launches(void **) {
  pthread_t callers[CALLERS];
  bool is_correct[CALLERS] = {0};
  for (int i = 0; i < CALLERS; i++)
    assert_int_equal(pthread_create(&callers[i], nullptr, run_caller, &is_correct[i]), 0);
  for (int i = 0; i < CALLERS; i++)
    assert_int_equal(pthread_join(callers[i], nullptr), 0);
  for (int i = 0; i < CALLERS; i++)
    assert_true(is_correct[i]);
}

struct rendezvous {
  pthread_barrier_t barrier;
  int arrival_count;
};

static void wait_for_all_threads(void *context) {
  struct rendezvous *const rendezvous = context;
  __atomic_fetch_add(&rendezvous->arrival_count, 1, __ATOMIC_RELAXED);
  pthread_barrier_wait(&rendezvous->barrier);
}

static void test_thread_pool_runs_workers_concurrently(void **) {
  struct rendezvous rendezvous = {.arrival_count = 0};
  assert_int_equal(pthread_barrier_init(&rendezvous.barrier, nullptr, 4), 0);
  thread_pool_run(wait_for_all_threads, &rendezvous, 3);
  pthread_barrier_destroy(&rendezvous.barrier);
  assert_int_equal(rendezvous.arrival_count, 4);
}

/* ThreadSanitizer does not support starting threads in the child of a multithreaded process. */
#ifndef THREAD_SANITIZER
static void test_thread_pool_works_after_fork(void **) {
  const pid_t child = fork();
  if (child == 0)
    _exit(run_and_check_chain(device, module) ? EXIT_SUCCESS : EXIT_FAILURE);
  int status = -1;
  assert_int_equal(waitpid(child, &status, 0), child);
  assert_int_equal(status, 0);
}
#endif

static void launch_at_exit(void) {
  if (!run_and_check_chain(device, module))
    _exit(EXIT_FAILURE);
  device->backend->unload(device, module);
}

int main(void) {
  if (setenv("TREEFFT_THREADS", "4", 1) != 0 || atexit(launch_at_exit) != 0)
    return EXIT_FAILURE;
  device = get_test_device(&chain, MODE_FASTEST);
  module = load_test_kernel(&chain, MODE_FASTEST);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_launch_runs_tasks_in_order),
      cmocka_unit_test(test_module_supports_concurrent_launches),
      cmocka_unit_test(test_thread_pool_runs_workers_concurrently),
#ifndef THREAD_SANITIZER
      cmocka_unit_test(test_thread_pool_works_after_fork),
#endif
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
