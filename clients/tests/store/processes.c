/* Many processes on one file, processes that are killed, forks, and exit handlers. */
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clients/common/random.h"
#include "clients/tests/store/sql.h"

enum { PROCESSES = 32, LENGTHS = 24 };

#define INTEGRITY_QUERY "SELECT integrity_check = 'ok' FROM pragma_integrity_check"

static bool transform_lengths(int first) {
  bool is_correct = true;
  for (int i = 0; i < 2 * LENGTHS; i++)
    is_correct &= transform_and_count_kernels(2 + (size_t)(first + i) % LENGTHS) >= 0;
  return is_correct;
}

static void run_concurrent_processes(void) {
  pid_t children[PROCESSES];
  for (int i = 0; i < PROCESSES; i++)
    children[i] = start_child(transform_lengths, i);
  for (int i = 0; i < PROCESSES; i++)
    assert_child_succeeds(children[i]);
}

static void test_processes_share_one_file(void **) {
  run_concurrent_processes();
  assert_true(run_query(CACHE, INTEGRITY_QUERY));
  assert_in_range(run_query(CACHE, "SELECT count(*) FROM kernels"), 1, LENGTHS);
}

static void test_processes_evict_and_repair_concurrently(void **) {
  ASSERT_SUCCESS(treefft_cache_configure(&(treefft_cache_settings){.path = CACHE, .limit_bytes = 100000}));
  assert_true(transform_lengths(0));
  assert_int_equal(truncate(CACHE, 10000), 0);
  run_concurrent_processes();
  assert_true(transform_and_count_kernels(60) >= 0);
  use_cache(CACHE);
  assert_int_equal(transform_and_count_kernels(60), 0);
}

static bool write_until_killed(int first) {
  for (int number = first; add_dummy_entry(number);)
    number++;
  return false;
}

static int kill_during_transaction(const struct database *database, void *) {
  database_execute(database, "DELETE FROM kernels");
  sqlite3_db_cacheflush(database->handle);
  return raise(SIGKILL);
}

static bool kill_while_writing(int) {
  return store_write(DATABASE_KERNELS, STORE_DURABLY, kill_during_transaction, nullptr) == TREEFFT_SUCCESS;
}

static void assert_killed(pid_t child) {
  int wait_status = 0;
  assert_int_equal(waitpid(child, &wait_status, 0), child);
  assert_true(WIFSIGNALED(wait_status) && WTERMSIG(wait_status) == SIGKILL);
}

static void test_cache_survives_killed_writers(void **) {
  assert_int_equal(transform_and_count_kernels(60), 1);
  assert_killed(start_child(kill_while_writing, 0));
  assert_int_equal(access(CACHE "-journal", F_OK), 0);
  assert_int_equal(transform_and_count_kernels(60), 0);
  for (int trial = 0; trial < 40; trial++) {
    const pid_t child = start_child(write_until_killed, 20 * trial);
    usleep(random_bits(3, (uint64_t)trial) % 8000);
    kill(child, SIGKILL);
    assert_killed(child);
    assert_int_equal(transform_and_count_kernels(60), 0);
  }
  assert_true(run_query(CACHE, INTEGRITY_QUERY));
}

static sem_t has_started, may_continue;

static void block_until_released(void *, const char *, const char *) {
  sem_post(&has_started);
  sem_wait(&may_continue);
}

static void *create_blocked_plan(void *plan) {
  treefft_plan_create(plan, &(treefft_problem){.rank = 1, .shape = {60}, .in_place = true},
                      &(treefft_options){.on_source = block_until_released});
  return nullptr;
}

static bool needs_compilation(int length) { return transform_and_count_kernels((size_t)length) == 1; }

static void test_forked_child_does_not_wait_for_parent_thread(void **) {
  pthread_t thread;
  treefft_plan *plan = nullptr;
  assert_int_equal(sem_init(&has_started, 0, 0) || sem_init(&may_continue, 0, 0), 0);
  assert_int_equal(pthread_create(&thread, nullptr, create_blocked_plan, &plan), 0);
  sem_wait(&has_started);
  assert_child_succeeds(start_child(needs_compilation, 60));
  sem_post(&may_continue);
  pthread_join(thread, nullptr);
  assert_non_null(plan);
  treefft_plan_destroy(plan);
}

static void plan_at_exit(void) {
  _exit(transform_and_count_kernels(60) == 0 && transform_and_count_kernels(30) == 1 ? EXIT_SUCCESS : EXIT_FAILURE);
}

static bool exit_after_planning(int) {
  if (atexit(plan_at_exit) == 0 && transform_and_count_kernels(60) == 1)
    exit(EXIT_FAILURE);
  return false;
}

static void test_cache_works_in_exit_handler(void **) {
  assert_child_succeeds(start_child(exit_after_planning, 0));
  assert_int_equal(transform_and_count_kernels(30), 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      STORE_TEST(test_processes_share_one_file), STORE_TEST(test_processes_evict_and_repair_concurrently),
      STORE_TEST(test_cache_survives_killed_writers), STORE_TEST(test_cache_works_in_exit_handler),
      STORE_TEST(test_forked_child_does_not_wait_for_parent_thread)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
