/* Deferred compilation through the public interface. The file is built for both the HIP mock and the CUDA mock. */
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clients/tests/assertions.h"
#include "clients/tests/backend/hip/support.h"
#include "shared/support/parallel.h"
#include "treefft/operator.h"
#if !MOCK_CUDA
#include "hipfft/hipfft.h"
#endif

/* Each length up to MAX_LENGTH has one kernel, whose name begins with fft_LENGTH_. */
enum { MAX_LENGTH = 20, INDEFINITE_MILLISECONDS = 60'000 };

struct spectrum {
  float values[2 * MAX_LENGTH];
};

static treefft_plan *create_plan_for(treefft_problem problem, treefft_compilation compilation) {
  treefft_plan *plan = nullptr;
  ASSERT_SUCCESS(treefft_plan_create(&plan, &problem, &(treefft_options){.compilation = compilation}));
  return plan;
}

static treefft_plan *create_plan(size_t length, treefft_compilation compilation) {
  return create_plan_for((treefft_problem){.rank = 1, .shape = {length}, .in_place = true}, compilation);
}

/* With a stream, it runs the plan from a captured graph. */
static struct spectrum transform_ramp(const treefft_plan *plan, void *stream) {
  struct spectrum spectrum;
  for (int i = 0; i < 2 * MAX_LENGTH; i++)
    spectrum.values[i] = 0.1F * (float)(i + 1);
  void *data = nullptr;
  ASSERT_SUCCESS(treefft_allocate(&data, sizeof spectrum));
  ASSERT_SUCCESS(treefft_copy(data, &spectrum, sizeof spectrum));
  if (stream)
    mock_begin_capture(stream);
  ASSERT_SUCCESS(treefft_execute(plan, data, data, &(treefft_execution){.stream = stream}));
  if (stream) {
    mock_end_capture();
    mock_launch_graph();
    mock_destroy_graph();
  }
  ASSERT_SUCCESS(treefft_copy(&spectrum, data, sizeof spectrum));
  treefft_free(data);
  assert_true(spectrum.values[0] > 0.2F);
  return spectrum;
}

static void assert_transform_equals(const treefft_plan *plan, void *stream, struct spectrum expected) {
  const struct spectrum actual = transform_ramp(plan, stream);
  assert_memory_equal(&actual, &expected, sizeof expected);
}

/* No job of the plan is left to disturb the next test. */
static void finish_plan(treefft_plan *plan) {
  mock_set_compile_delay(0);
  ASSERT_SUCCESS(treefft_plan_compile(plan));
  assert_false(treefft_plan_is_interpreted(plan));
  treefft_plan_destroy(plan);
}

/* Returns a plan whose kernel is being compiled in the background. */
static treefft_plan *create_compiling_plan(size_t length, int milliseconds) {
  const int index = mock_count_compilations();
  mock_set_compile_delay(milliseconds);
  treefft_plan *const plan = create_plan(length, TREEFFT_COMPILE_DEFERRED);
  assert_true(treefft_plan_is_interpreted(plan));
  assert_contains(mock_wait_for_compilation(index), "fft_");
  return plan;
}

/* It must run first, while the process has not waited for the compiler. */
static void test_adaptive_defers_after_waiting(void **) {
  mock_set_compile_delay(1000);
  treefft_plan *const first = create_plan(3, TREEFFT_COMPILE_ADAPTIVE);
  assert_false(treefft_plan_is_interpreted(first));
  treefft_plan *const second = create_plan(5, TREEFFT_COMPILE_ADAPTIVE);
  assert_true(treefft_plan_is_interpreted(second));
  finish_plan(second);
  finish_plan(first);
}

#if !MOCK_CUDA
/* It follows the test that uses up the process's time for eager compilation. */
static void test_drop_in_defers_and_logs_tier(void **) {
  FILE *const log = tmpfile();
  char path[32], text[512] = "";
  if (!log)
    abort();
  snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(log));
  setenv("TREEFFT_DROP_IN_LOG", path, 1);
  void *data = nullptr;
  hipfftHandle handle = nullptr;
  ASSERT_SUCCESS(treefft_allocate(&data, sizeof(struct spectrum)));
  mock_set_compile_delay(INDEFINITE_MILLISECONDS);
  assert_int_equal(hipfftPlan1d(&handle, 18, HIPFFT_C2C, 1), HIPFFT_SUCCESS);
  assert_int_equal(hipfftExecC2C(handle, data, data, HIPFFT_FORWARD), HIPFFT_SUCCESS);
  finish_plan(create_plan(18, TREEFFT_COMPILE_DEFERRED));
  finish_plan(create_plan_for((treefft_problem){.rank = 1, .shape = {18}}, TREEFFT_COMPILE_DEFERRED));
  assert_int_equal(hipfftExecC2C(handle, data, data, HIPFFT_BACKWARD), HIPFFT_SUCCESS);
  assert_true(fread(text, 1, sizeof text - 1, log) > 0);
  assert_contains(text, " forward in_place stream (nil) work (nil) interpreted\n");
  assert_contains(text, " inverse in_place stream (nil) work (nil)\n");
  assert_int_equal(hipfftDestroy(handle), HIPFFT_SUCCESS);
  treefft_free(data);
  fclose(log);
}
#endif

static treefft_status execute_until_compiled(void *plan, int64_t) {
  void *data = nullptr;
  treefft_status status = treefft_allocate(&data, sizeof(struct spectrum));
  while (status == TREEFFT_SUCCESS && treefft_plan_is_interpreted(plan)) {
    status = treefft_execute(plan, data, data, nullptr);
    mock_set_compile_delay(0);
  }
  treefft_free(data);
  return status;
}

static void test_threads_share_plan_across_tiers(void **) {
  enum { THREAD_COUNT = 4 };
  const int module_count = mock_count_created_objects(MOCK_MODULE);
  treefft_plan *const plan = create_compiling_plan(20, INDEFINITE_MILLISECONDS);
  assert_int_equal(parallel_try(THREAD_COUNT, THREAD_COUNT, execute_until_compiled, plan), TREEFFT_SUCCESS);
  assert_int_equal(mock_count_created_objects(MOCK_MODULE), module_count + 2); /* the interpreter and the kernel */
  treefft_plan_destroy(plan);
}

static void test_deferred_plan_moves_to_compiled_kernel(void **) {
  treefft_plan *const plan = create_compiling_plan(12, INDEFINITE_MILLISECONDS);
  const struct spectrum interpreted = transform_ramp(plan, nullptr);
  assert_true(treefft_plan_is_interpreted(plan));
  assert_contains(treefft_plan_text(plan), "\nINTERPRETED\n");
  mock_set_compile_delay(0);
  for (int attempt = 0; attempt < 10'000 && treefft_plan_is_interpreted(plan); attempt++)
    assert_transform_equals(plan, nullptr, interpreted);
  assert_false(treefft_plan_is_interpreted(plan));
  assert_null(strstr(treefft_plan_text(plan), "INTERPRETED"));
  treefft_plan_destroy(plan);
}

static void test_mode_decides_tier_despite_equal_plans(void **) {
  treefft_plan *const never = create_plan(6, TREEFFT_COMPILE_NEVER);
  treefft_plan *const eager = create_plan(6, TREEFFT_COMPILE_EAGER);
  treefft_plan *const deferred = create_plan(6, TREEFFT_COMPILE_DEFERRED);
  assert_false(treefft_plan_is_interpreted(eager) || treefft_plan_is_interpreted(deferred));
  ASSERT_SUCCESS(treefft_plan_compile(never));
  assert_transform_equals(never, nullptr, transform_ramp(eager, nullptr));
  assert_true(treefft_plan_is_interpreted(never));
  treefft_plan_destroy(never);
  treefft_plan_destroy(eager);
  treefft_plan_destroy(deferred);
}

static void test_variable_overrides_option(void **) {
  setenv("TREEFFT_COMPILATION", "eager", 1);
  treefft_plan *plan = create_plan(7, TREEFFT_COMPILE_NEVER);
  assert_false(treefft_plan_is_interpreted(plan));
  treefft_plan_destroy(plan);
  setenv("TREEFFT_COMPILATION", "Deferred", 1);
  plan = create_plan(9, TREEFFT_COMPILE_EAGER);
  assert_true(treefft_plan_is_interpreted(plan));
  finish_plan(plan);

  const treefft_problem problem = {.rank = 1, .shape = {4}};
  setenv("TREEFFT_COMPILATION", "lazy", 1);
  assert_invalid(treefft_plan_create(&plan, &problem, nullptr), "TREEFFT_COMPILATION is \"lazy\"");
  unsetenv("TREEFFT_COMPILATION");
  assert_invalid(treefft_plan_create(&plan, &problem, &(treefft_options){.compilation = 4}), "options.compilation");
  assert_invalid(treefft_plan_compile(nullptr), "`plan` is null");
}

static struct spectrum run_operator(const char *mode, bool is_interpreted) {
  static const treefft_operator description = {
      .rank = 1,
      .shape = {6},
      .batch = 3,
      .arrays = {{"u", TREEFFT_INPUT}, {"u", TREEFFT_OUTPUT, .absent_axes = TREEFFT_BATCH_AXIS}},
      .scalars = "time",
      .stages = {{TREEFFT_FORWARD}, {.code = "u = u * exp(-time * sqrt(abs(u)))"}, {TREEFFT_INVERSE}}};
  struct spectrum input, output;
  for (int i = 0; i < 2 * MAX_LENGTH; i++)
    input.values[i] = 0.1F * (float)(i + 1);
  void *arrays[2] = {};
  for (int a = 0; a < 2; a++) {
    ASSERT_SUCCESS(treefft_allocate(&arrays[a], sizeof input));
    ASSERT_SUCCESS(treefft_copy(arrays[a], &input, sizeof input));
  }
  treefft_plan *plan = nullptr;
  setenv("TREEFFT_COMPILATION", mode, 1);
  ASSERT_SUCCESS(treefft_operator_plan_create(&plan, &description, nullptr));
  unsetenv("TREEFFT_COMPILATION");
  ASSERT_SUCCESS(treefft_operator_execute(plan, arrays, &(double){0.3}, nullptr));
  assert_int_equal(treefft_plan_is_interpreted(plan), is_interpreted);
  ASSERT_SUCCESS(treefft_copy(&output, arrays[1], sizeof output));
  assert_true(output.values[0] > 1);
  treefft_plan_destroy(plan);
  treefft_free(arrays[0]);
  treefft_free(arrays[1]);
  return output;
}

static void test_operator_gives_same_bits_in_both_tiers(void **) {
  const struct spectrum interpreted = run_operator("never", true), compiled = run_operator("eager", false);
  assert_memory_equal(&interpreted, &compiled, sizeof compiled);
}

static void test_slow_or_uninterpretable_plans_are_compiled(void **) {
  static const treefft_problem problems[] = {{.rank = 1, .shape = {1024}, .batch = 1 << 18},
                                             {.rank = 1, .shape = {8}, .input.source = "value * 2"}};
  for (size_t i = 0; i < sizeof problems / sizeof *problems; i++) {
    treefft_plan *const plan = create_plan_for(problems[i], TREEFFT_COMPILE_DEFERRED);
    assert_false(treefft_plan_is_interpreted(plan));
    treefft_plan_destroy(plan);
  }
}

static void test_capture_gets_compiled_kernel(void **) {
  void *stream = nullptr;
  ASSERT_SUCCESS(treefft_stream_create(&stream));
  treefft_plan *const never = create_plan(10, TREEFFT_COMPILE_NEVER);
  const struct spectrum interpreted = transform_ramp(never, nullptr);
  treefft_plan *const plan = create_compiling_plan(10, 100);
  assert_transform_equals(plan, stream, interpreted);
  assert_false(treefft_plan_is_interpreted(plan));
  treefft_plan_destroy(plan);
  treefft_plan_destroy(never);
  treefft_stream_destroy(stream);
}

/* On one core there is one background thread. The first plan keeps it busy while the others are queued. */
static void test_background_prefers_executed_plans(void **) {
  static const struct {
    size_t length;
    int execution_count, position;
  } cases[] = {{11, 0, 3}, {13, 1, 2}, {14, 2, 1}};
  const int first_index = mock_count_compilations();
  treefft_plan *plans[4] = {[3] = create_compiling_plan(15, INDEFINITE_MILLISECONDS)};
  for (int i = 0; i < 3; i++) {
    plans[i] = create_plan(cases[i].length, TREEFFT_COMPILE_DEFERRED);
    for (int execution = 0; execution < cases[i].execution_count; execution++)
      transform_ramp(plans[i], nullptr);
  }
  assert_int_equal(mock_count_compilations(), first_index + 1);
  mock_set_compile_delay(0);
  for (int i = 0; i < 3; i++) {
    char prefix[16];
    snprintf(prefix, sizeof prefix, "fft_%zu_", cases[i].length);
    assert_contains(mock_wait_for_compilation(first_index + cases[i].position), prefix);
  }
  for (int i = 0; i < 4; i++)
    finish_plan(plans[i]);
}

static void test_compilation_outlives_plan_and_device_reset(void **) {
  const int first_index = mock_count_compilations();
  treefft_plan *const running = create_compiling_plan(4, INDEFINITE_MILLISECONDS);
  treefft_plan *const queued = create_plan(8, TREEFFT_COMPILE_DEFERRED);
  const struct spectrum interpreted = transform_ramp(queued, nullptr);
  treefft_plan_destroy(queued);
  mock_reset_device();
  treefft_plan_destroy(running);
  treefft_trim();
  mock_set_compile_delay(0);
  assert_contains(mock_wait_for_compilation(first_index + 1), "fft_8_");
  finish_plan(create_plan(8, TREEFFT_COMPILE_DEFERRED));
  treefft_trim();

  treefft_plan *const cached[] = {create_plan(4, TREEFFT_COMPILE_EAGER), create_plan(8, TREEFFT_COMPILE_EAGER)};
  assert_int_equal(mock_count_compilations(), first_index + 2);
  assert_transform_equals(cached[1], nullptr, interpreted);
  treefft_plan_destroy(cached[0]);
  treefft_plan_destroy(cached[1]);
}

static void test_fork_waits_for_running_compilation(void **) {
  treefft_plan *const running = create_compiling_plan(16, 200);
  const pid_t child = fork();
  if (child == 0)
    _exit(mock_count_running_compilations() || treefft_plan_compile(running) || treefft_plan_is_interpreted(running));
  int status = -1;
  assert_int_equal(waitpid(child, &status, 0), child);
  assert_int_equal(status, 0);
  finish_plan(running);
  finish_plan(create_compiling_plan(2, 0)); /* the background thread starts again */
}

static void test_deferred_planning_survives_each_runtime_failure(void **) {
  const treefft_problem problem = {.rank = 1, .shape = {360}};
  treefft_plan *plan = nullptr;
  int failure_count = 0;
  for (;; failure_count++) {
    mock_fail_after(failure_count);
    const treefft_status status =
        treefft_plan_create(&plan, &problem, &(treefft_options){.compilation = TREEFFT_COMPILE_NEVER});
    if (status == TREEFFT_SUCCESS)
      break;
    assert_int_equal(status, TREEFFT_OUT_OF_MEMORY);
    assert_int_equal(mock_count_live_objects(), 0);
  }
  assert_true(failure_count >= 5);
  treefft_plan_destroy(plan);
}

static int trim_and_verify_mock(void **state) {
  treefft_trim();
  return verify_mock(state);
}

#define TIER_TEST(test) cmocka_unit_test_setup_teardown(test, set_up_mock, trim_and_verify_mock)

int main(void) {
  const struct CMUnitTest tests[] = {
      TIER_TEST(test_adaptive_defers_after_waiting),
#if !MOCK_CUDA
      TIER_TEST(test_drop_in_defers_and_logs_tier),
#endif
      TIER_TEST(test_threads_share_plan_across_tiers),
      TIER_TEST(test_deferred_plan_moves_to_compiled_kernel),
      TIER_TEST(test_mode_decides_tier_despite_equal_plans),
      TIER_TEST(test_variable_overrides_option),
      TIER_TEST(test_operator_gives_same_bits_in_both_tiers),
      TIER_TEST(test_slow_or_uninterpretable_plans_are_compiled),
      TIER_TEST(test_capture_gets_compiled_kernel),
      TIER_TEST(test_background_prefers_executed_plans),
      TIER_TEST(test_compilation_outlives_plan_and_device_reset),
      TIER_TEST(test_fork_waits_for_running_compilation),
      TIER_TEST(test_deferred_planning_survives_each_runtime_failure),
  };
  cpu_set_t one_core = {};
  CPU_SET(sched_getcpu(), &one_core);
  if (sched_setaffinity(0, sizeof one_core, &one_core) || unsetenv("TREEFFT_COMPILATION") ||
      treefft_cache_configure(&(treefft_cache_settings){.path = ":memory:"}))
    return EXIT_FAILURE;
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
