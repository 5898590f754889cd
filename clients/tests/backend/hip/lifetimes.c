/* The lifetimes of device resources across graph captures, device resets and pool failures, through the public
 * interface. The file is built for both the HIP mock and the CUDA mock. */
#include <math.h>
#include <pthread.h>
#include <stdlib.h>

#include "clients/tests/backend/hip/support.h"

enum { ROWS = 12, COLUMNS = 10, SCALAR_COUNT = 2 * ROWS * COLUMNS };

/* A plan that needs work memory, with its buffer and stream. */
struct transform {
  treefft_plan *plan;
  void *data, *stream;
};

static treefft_status create_plan(treefft_plan **plan, size_t rows) {
  const treefft_problem problem = {.rank = 2, .shape = {rows, COLUMNS}, .in_place = true};
  return treefft_plan_create(plan, &problem, &(treefft_options){.scheme = "2D_RTRT"});
}

static struct transform create_transform(void) {
  struct transform transform = {};
  ASSERT_SUCCESS(create_plan(&transform.plan, ROWS));
  assert_true(treefft_plan_work_bytes(transform.plan) > 0);
  ASSERT_SUCCESS(treefft_allocate(&transform.data, SCALAR_COUNT * sizeof(float)));
  ASSERT_SUCCESS(treefft_stream_create(&transform.stream));
  return transform;
}

static void destroy_transform(const struct transform *transform) {
  treefft_plan_destroy(transform->plan);
  treefft_free(transform->data);
  treefft_stream_destroy(transform->stream);
}

static void execute_on_stream(const struct transform *transform, void *stream) {
  ASSERT_SUCCESS(
      treefft_execute(transform->plan, transform->data, transform->data, &(treefft_execution){.stream = stream}));
}

/* The input is an impulse at row 1, column 1. */
static void write_input(const struct transform *transform) {
  const float input[SCALAR_COUNT] = {[2 * (COLUMNS + 1)] = 1};
  ASSERT_SUCCESS(treefft_copy(transform->data, input, sizeof input));
}

static void assert_output_is_correct(const struct transform *transform) {
  float output[ROWS][COLUMNS][2];
  ASSERT_SUCCESS(treefft_copy(output, transform->data, sizeof output));
  for (int row = 0; row < ROWS; row++)
    for (int column = 0; column < COLUMNS; column++) {
      const double angle = -2 * M_PI * ((double)row / ROWS + (double)column / COLUMNS);
      assert_true(hypot(output[row][column][0] - cos(angle), output[row][column][1] - sin(angle)) < 1e-6);
    }
}

static void execute_and_verify(const struct transform *transform) {
  write_input(transform);
  execute_on_stream(transform, transform->stream);
  assert_output_is_correct(transform);
}

static void launch_graph_and_verify(const struct transform *transform) {
  write_input(transform);
  mock_launch_graph();
  assert_output_is_correct(transform);
}

static void test_reset_between_plans_discards_work_memory(void **) {
  for (int round = 0; round < 2; round++) {
    const struct transform transform = create_transform();
    execute_and_verify(&transform);
    mock_begin_capture(transform.stream); /* on HIP, only a capture creates the pool */
    execute_on_stream(&transform, transform.stream);
    mock_end_capture();
    mock_destroy_graph();
    destroy_transform(&transform);
    mock_reset_device();
  }
}

static void test_reset_with_live_plan_discards_work_memory(void **) {
  const struct transform stale = create_transform();
  execute_and_verify(&stale);
  mock_reset_device();
  const struct transform transform = create_transform();
  execute_and_verify(&transform);
  treefft_plan_destroy(stale.plan);
  treefft_trim();
  execute_and_verify(&transform);
  destroy_transform(&transform);
}

static void *destroy_and_trim(void *plan) {
  treefft_plan_destroy(plan);
  treefft_trim();
  return nullptr;
}

/* The destroyed plan has launches in flight, cached work memory, and tables that it shares with the captured plan. */
static void check_destroy_during_capture(bool on_other_thread) {
  const struct transform captured = create_transform();
  const int object_count = mock_count_live_objects();
  struct transform other = captured;
  ASSERT_SUCCESS(create_plan(&other.plan, ROWS / 2));
  execute_on_stream(&other, nullptr);

  mock_begin_capture(captured.stream);
  pthread_t thread;
  if (on_other_thread)
    assert_true(pthread_create(&thread, nullptr, destroy_and_trim, other.plan) == 0 &&
                pthread_join(thread, nullptr) == 0);
  else
    destroy_and_trim(other.plan);
  assert_in_range(mock_count_live_objects(), object_count, object_count + 1); /* the empty pool may remain */
  execute_on_stream(&captured, captured.stream);
  mock_end_capture();
  assert_string_equal(mock_take_violation(), "");

  launch_graph_and_verify(&captured);
  mock_destroy_graph();
  destroy_transform(&captured);
}

static void test_capture_survives_destroy_on_same_thread(void **) { check_destroy_during_capture(false); }

static void test_capture_survives_destroy_on_other_thread(void **) { check_destroy_during_capture(true); }

static void test_capture_survives_plan_creation(void **) {
  void *stream = nullptr;
  ASSERT_SUCCESS(treefft_stream_create(&stream));
  const treefft_problem problem_with_tables = {.rank = 1, .shape = {257}};
  treefft_plan *plan = nullptr;
  mock_begin_capture(stream);
  const treefft_status status = treefft_plan_create(&plan, &problem_with_tables, nullptr);
  mock_end_capture();
  ASSERT_SUCCESS(status);
  treefft_plan_destroy(plan);
  treefft_stream_destroy(stream);
}

static void test_capture_survives_execution_on_other_stream(void **) {
  const struct transform first = create_transform(), second = create_transform();
  write_input(&second);
  mock_begin_capture(first.stream);
  execute_on_stream(&second, second.stream);
  ASSERT_SUCCESS(treefft_synchronize(second.stream));
  treefft_free(first.data);
  mock_end_capture();
  assert_output_is_correct(&second);
  destroy_transform(&(struct transform){.plan = first.plan, .stream = first.stream});
  destroy_transform(&second);
}

/* The graph's work memory must be neither reused nor trimmed, however it was allocated. */
static void check_execution_with_pool_support(enum mock_pool_support support) {
  mock_set_pool_support(support);
  const struct transform transform = create_transform(), other = create_transform();
  execute_and_verify(&transform);
  mock_begin_capture(transform.stream);
  execute_on_stream(&transform, transform.stream);
  mock_end_capture();
  execute_and_verify(&other);
  destroy_transform(&other);
  treefft_trim();
  launch_graph_and_verify(&transform);
  mock_destroy_graph();
  destroy_transform(&transform);
}

static void test_graph_survives_destroying_other_plan(void **) { check_execution_with_pool_support(MOCK_POOLS_WORK); }

static void test_execution_survives_pool_creation_failure(void **) {
  check_execution_with_pool_support(MOCK_POOL_CREATION_FAILS);
}

static void test_execution_survives_pool_allocation_failure(void **) {
  check_execution_with_pool_support(MOCK_POOL_ALLOCATION_FAILS);
}

/* Support is queried when a device is first used, and no other test uses device 1. */
static void test_execution_avoids_unsupported_pools(void **) {
  ASSERT_SUCCESS(treefft_device_set(1));
  check_execution_with_pool_support(MOCK_POOLS_UNSUPPORTED);
  ASSERT_SUCCESS(treefft_device_set(0));
}

static void test_work_memory_uses_pool_only_on_cuda(void **) {
  const struct transform transform = create_transform();
  const int pool_count = mock_count_created_objects(MOCK_POOL);
  execute_and_verify(&transform);
  assert_int_equal(mock_count_created_objects(MOCK_POOL), pool_count + MOCK_CUDA);
  destroy_transform(&transform);
}

static void test_work_memory_is_cached_per_stream_and_bounded(void **) {
  enum { STREAM_COUNT = 6, MAX_IDLE_BLOCKS = 4 };
  mock_set_pool_support(MOCK_POOL_ALLOCATION_FAILS);
  const struct transform transform = create_transform();
  const size_t initial_bytes = mock_get_used_bytes();
  const int allocation_count = mock_count_created_objects(MOCK_MEMORY);
  void *streams[STREAM_COUNT];
  for (int i = 0; i < STREAM_COUNT; i++) {
    ASSERT_SUCCESS(treefft_stream_create(&streams[i]));
    execute_on_stream(&transform, streams[i]);
    execute_on_stream(&transform, streams[i]);
    assert_int_equal(mock_count_created_objects(MOCK_MEMORY), allocation_count + i + 1);
  }
  assert_int_equal(mock_get_used_bytes(), initial_bytes + MAX_IDLE_BLOCKS * treefft_plan_work_bytes(transform.plan));

  /* When the device is full, the idle blocks are freed to make room. */
  mock_fail_after(0);
  execute_and_verify(&transform);
  assert_int_equal(mock_get_used_bytes(), initial_bytes + treefft_plan_work_bytes(transform.plan));
  for (int i = 0; i < STREAM_COUNT; i++)
    treefft_stream_destroy(streams[i]);
  destroy_transform(&transform);
}

/* The CUDA back end retains destroyed plans. */
static int trim_and_verify_mock(void **state) {
  treefft_trim();
  return verify_mock(state);
}

#define LIFETIME_TEST(test) cmocka_unit_test_setup_teardown(test, set_up_mock, trim_and_verify_mock)

int main(int argument_count, char **arguments) {
  const struct CMUnitTest tests[] = {
      LIFETIME_TEST(test_reset_between_plans_discards_work_memory),
      LIFETIME_TEST(test_reset_with_live_plan_discards_work_memory),
      LIFETIME_TEST(test_capture_survives_destroy_on_same_thread),
      LIFETIME_TEST(test_capture_survives_destroy_on_other_thread),
      LIFETIME_TEST(test_capture_survives_plan_creation),
      LIFETIME_TEST(test_capture_survives_execution_on_other_stream),
      LIFETIME_TEST(test_graph_survives_destroying_other_plan),
      LIFETIME_TEST(test_execution_survives_pool_creation_failure),
      LIFETIME_TEST(test_execution_survives_pool_allocation_failure),
      LIFETIME_TEST(test_execution_avoids_unsupported_pools),
      LIFETIME_TEST(test_work_memory_uses_pool_only_on_cuda),
      LIFETIME_TEST(test_work_memory_is_cached_per_stream_and_bounded),
  };
  if (argument_count > 1)
    cmocka_set_test_filter(arguments[1]);
  /* The mock's binaries must not reach a cache that a real GPU would read. */
  if (treefft_cache_configure(&(treefft_cache_settings){.no_read = true, .no_write = true}))
    return EXIT_FAILURE;
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
