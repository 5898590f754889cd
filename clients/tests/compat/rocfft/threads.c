/* 64 threads plan and execute at once, through both interfaces, and share a plan whose callback variant they race to
 * create. cmocka's assertions are not thread-safe, so the workers only count failures. */
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "clients/tests/compat/rocfft/support.h"
#include "treefft/treefft.h"

#define LOG_PATH "rocfft_threads.log"

enum { THREAD_COUNT = 64, MAX_LENGTH = 2 * THREAD_COUNT, SHARED_LENGTH = 60, LARGE_LENGTH = 1 << 16 };

struct complex_value {
  float real, imaginary;
};

static pthread_barrier_t barrier;
static rocfft_plan shared_plan;
static treefft_plan *large_plan;
static atomic_int failure_count;

static void expect_at(int line, bool condition) {
  if (condition)
    return;
  failure_count++;
  fprintf(stderr, "line %d failed; the last error was: %s\n", line, treefft_last_error());
}

#define EXPECT(condition) expect_at(__LINE__, condition)

/* Whether this is the spectrum of an impulse of that amplitude at index 1. */
static bool is_spectrum(const struct complex_value *spectrum, size_t length, size_t stride, float amplitude) {
  for (size_t index = 0; index < length; index++) {
    const double angle = -2 * M_PI * (double)index / (double)length;
    const struct complex_value value = spectrum[index * stride];
    if (!(hypot(value.real - amplitude * cos(angle), value.imaginary - amplitude * sin(angle)) < 1e-5 * amplitude))
      return false;
  }
  return true;
}

static struct complex_value load_doubled(const struct complex_value *base, size_t offset, void *, void *) {
  return (struct complex_value){2 * base[offset].real, 2 * base[offset].imaginary};
}

/* Each length is used by two threads, so that some request the same kernels and tables, and some different ones. */
static void use_treefft(size_t thread) {
  const size_t length = 2 + thread / 2 * 3;
  alignas(16) struct complex_value data[MAX_LENGTH] = {[1] = {1, 0}};
  treefft_plan *plan = nullptr;
  EXPECT(treefft_plan_create(&plan, &(treefft_problem){.rank = 1, .shape = {length}, .in_place = true}, nullptr) == 0);
  EXPECT(treefft_execute(plan, data, nullptr, nullptr) == TREEFFT_SUCCESS);
  EXPECT(is_spectrum(data, length, 1, 1));
  treefft_plan_destroy(plan);

  char cause[32];
  snprintf(cause, sizeof cause, "rank is %zu;", thread + 100);
  EXPECT(treefft_plan_create(&plan, &(treefft_problem){.rank = (int)thread + 100}, nullptr) ==
         TREEFFT_INVALID_ARGUMENT);
  pthread_barrier_wait(&barrier);
  EXPECT(strstr(treefft_last_error(), cause));
}

/* Its launches have many workgroups, so the threads also compete for the back end's workers. */
static void use_large_plan(size_t thread) {
  struct complex_value *data = calloc(LARGE_LENGTH, sizeof *data);
  EXPECT(data);
  if (!data)
    return;
  data[1].real = (float)thread + 1;
  EXPECT(treefft_execute(large_plan, data, nullptr, nullptr) == TREEFFT_SUCCESS);
  EXPECT(is_spectrum(data, LARGE_LENGTH, 1, (float)thread + 1));
  free(data);
}

static void use_rocfft(size_t thread) {
  alignas(16) struct complex_value private_data[MAX_LENGTH] = {[1] = {1, 0}};
  alignas(16) struct complex_value shared_plan_data[MAX_LENGTH] = {[1] = {(float)thread + 1, 0}};
  rocfft_execution_info info = nullptr;
  rocfft_plan plan = nullptr;
  EXPECT(rocfft_setup() == rocfft_status_success);
  EXPECT(rocfft_execution_info_create(&info) == rocfft_status_success);
  EXPECT(rocfft_execution_info_set_load_callback(info, BUFFERS((void *)load_doubled), nullptr, 0) == 0);
  EXPECT(rocfft_execute(shared_plan, BUFFERS(shared_plan_data), nullptr, info) == rocfft_status_success);
  EXPECT(is_spectrum(shared_plan_data, SHARED_LENGTH, 2, 2 * ((float)thread + 1)));
  EXPECT(try_create_plan(&plan, &(struct test_plan_arguments){.in_place = true, .lengths = {thread + 2}}) ==
         rocfft_status_success);
  EXPECT(rocfft_execute(plan, BUFFERS(private_data), nullptr, nullptr) == rocfft_status_success);
  EXPECT(is_spectrum(private_data, thread + 2, 1, 1));
  rocfft_plan_destroy(plan);
  rocfft_execution_info_destroy(info);
  EXPECT(rocfft_cleanup() == rocfft_status_success);
}

static void *run_worker(void *context) {
  const size_t thread = *(const size_t *)context;
  pthread_barrier_wait(&barrier);
  use_treefft(thread);
  use_large_plan(thread);
  use_rocfft(thread);
  return nullptr;
}

static void assert_log_lines_intact(void) {
  char *text = read_text_file(LOG_PATH);
  char *rest = nullptr;
  int executions = 0;
  for (const char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
    assert_ptr_equal(strstr(line, "rocfft"), line);
    assert_null(strstr(line + 1, "rocfft"));
    executions += strstr(line, "rocfft_execute,") == line;
  }
  assert_int_equal(executions, 2 * THREAD_COUNT);
  free(text);
}

static void test_threads_plan_and_execute_concurrently(void **) {
  setenv("ROCFFT_LAYER", "3", 1);
  setenv("ROCFFT_LOG_TRACE_PATH", LOG_PATH, 1);
  setenv("ROCFFT_LOG_BENCH_PATH", LOG_PATH, 1);
  assert_success(rocfft_setup());
  /* Its layouts differ, so that each execution needs work memory of its own. */
  shared_plan = create_plan(
      &(struct test_plan_arguments){.in_place = true, .lengths = {SHARED_LENGTH}, .output = {.strides = {2}}});
  const treefft_problem large = {.rank = 1, .shape = {LARGE_LENGTH}, .in_place = true};
  assert_int_equal(treefft_plan_create(&large_plan, &large, nullptr), TREEFFT_SUCCESS);

  pthread_t threads[THREAD_COUNT];
  size_t thread_indices[THREAD_COUNT];
  assert_int_equal(pthread_barrier_init(&barrier, nullptr, THREAD_COUNT), 0);
  for (size_t thread = 0; thread < THREAD_COUNT; thread++) {
    thread_indices[thread] = thread;
    assert_int_equal(pthread_create(&threads[thread], nullptr, run_worker, &thread_indices[thread]), 0);
  }
  for (size_t thread = 0; thread < THREAD_COUNT; thread++)
    assert_int_equal(pthread_join(threads[thread], nullptr), 0);
  pthread_barrier_destroy(&barrier);

  treefft_plan_destroy(large_plan);
  assert_success(rocfft_plan_destroy(shared_plan));
  assert_success(rocfft_cleanup());
  assert_int_equal(failure_count, 0);
  assert_log_lines_intact();
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_threads_plan_and_execute_concurrently)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
