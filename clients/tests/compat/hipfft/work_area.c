/* Which work memory each stream and graph gets. The CPU back end has neither asynchronous streams nor graphs, so the
 * vendor's runtime is a mock, and a mock treefft_execute() records the work pointer. */
#include <pthread.h>

#include "clients/tests/compat/hipfft/support.h"
#include "clients/tests/fault_injection/allocator.h"
#include "library/compat/vendor_runtime.h"
#include "treefft/treefft.h"

struct mock_graph {
  unsigned long long capture_id;
  void *user_data;
  void (*destroy_user_data)(void *data);
};

struct mock_stream {
  unsigned long long id;
  struct mock_graph *graph; /* null unless the stream is capturing */
};

static hipfftHandle plan;
static struct mock_stream first_stream, second_stream;
static struct mock_graph pending_user_object;
static void *last_work;
static bool is_out_of_memory;
static int capture_mode, synchronize_count;

WRAP(treefft_status, treefft_execute,
     (const treefft_plan *, const void *, void *, const treefft_execution *execution)) {
  last_work = execution->work;
  return is_out_of_memory && !last_work ? TREEFFT_OUT_OF_MEMORY : TREEFFT_SUCCESS;
}

WRAP(treefft_status, treefft_allocate, (void **memory, size_t bytes)) {
  assert_true((!first_stream.graph && !second_stream.graph) || capture_mode == CAPTURE_MODE_RELAXED);
  return is_out_of_memory ? TREEFFT_OUT_OF_MEMORY : real_treefft_allocate(memory, bytes);
}

static int mock_get_device(int *index) { return *index = 0; }

static int mock_synchronize_device(void) {
  synchronize_count++;
  return 0;
}

static int mock_get_capture_info(void *stream, int *status, unsigned long long *capture_id, void **graph, void *,
                                 void *) {
  struct mock_graph *const captured =
      (uintptr_t)stream == STREAM_PER_THREAD ? nullptr : ((struct mock_stream *)stream)->graph;
  *graph = captured;
  *status = captured != nullptr;
  *capture_id = captured ? captured->capture_id : 0;
  return 0;
}

static int mock_exchange_capture_mode(int *mode) {
  const int previous = capture_mode;
  capture_mode = *mode;
  *mode = previous;
  return 0;
}

static int mock_get_stream_id(void *stream, unsigned long long *stream_id) {
  *stream_id = ((struct mock_stream *)stream)->id;
  return 0;
}

static int mock_create_user_object(void **object, void *data, void (*destroy)(void *data), unsigned, unsigned) {
  pending_user_object = (struct mock_graph){.user_data = data, .destroy_user_data = destroy};
  *object = &pending_user_object;
  return 0;
}

static int mock_retain_user_object(void *graph, void *, unsigned, unsigned) {
  pending_user_object.capture_id = ((struct mock_graph *)graph)->capture_id;
  *(struct mock_graph *)graph = pending_user_object;
  return 0;
}

static void destroy_graph(const struct mock_graph *graph) {
  if (graph->destroy_user_data)
    graph->destroy_user_data(graph->user_data);
}

/* Returns the work pointer, which is null for stream-ordered memory. */
static void *execute_on_stream(void *stream) {
  static hipfftComplex data[1];
  assert_success(hipfftSetStream(plan, stream));
  assert_success(hipfftExecC2C(plan, data, data, HIPFFT_FORWARD));
  return last_work;
}

static void *capture_execution(struct mock_graph *graph) {
  first_stream.graph = graph;
  void *const work = execute_on_stream(&first_stream);
  first_stream.graph = nullptr;
  assert_int_equal(capture_mode, 0);
  return work;
}

static int create_plan(void **) {
  static const struct vendor_runtime runtime = {
      mock_get_device,    mock_synchronize_device, mock_get_capture_info,  mock_exchange_capture_mode,
      mock_get_stream_id, mock_create_user_object, mock_retain_user_object};
  vendor_runtime = &runtime;
  first_stream = (struct mock_stream){.id = 1};
  second_stream = (struct mock_stream){.id = 2};
  is_out_of_memory = false;
  synchronize_count = 0;
  return hipfftPlan1d(&plan, 1 << 18, HIPFFT_C2C, 1);
}

static int destroy_plan(void **) { return hipfftDestroy(plan); }

static void test_work_area_serves_only_its_first_stream(void **) {
  void *const area = execute_on_stream(&first_stream);
  assert_non_null(area);
  assert_null(execute_on_stream(&second_stream));
  assert_null(execute_on_stream(nullptr));
  assert_ptr_equal(execute_on_stream(&first_stream), area);
  /* A new stream at the address of a destroyed one. */
  first_stream.id = 3;
  assert_null(execute_on_stream(&first_stream));
  assert_int_equal(synchronize_count, 0);
}

static void test_work_area_of_caller_is_reserved_until_replaced(void **) {
  alignas(16) static char areas[2][16];
  assert_success(hipfftSetWorkArea(plan, areas[0]));
  assert_ptr_equal(execute_on_stream(&first_stream), areas[0]);
  assert_success(hipfftSetWorkArea(plan, areas[0]));
  assert_null(execute_on_stream(&second_stream));
  assert_ptr_equal(execute_on_stream(&first_stream), areas[0]);
  assert_success(hipfftSetWorkArea(plan, areas[1]));
  assert_ptr_equal(execute_on_stream(&second_stream), areas[1]);
}

static void test_work_area_distinguishes_per_thread_streams(void **) {
  void *const stream = (void *)STREAM_PER_THREAD; /* NOLINT(performance-no-int-to-ptr) */
  void *const area = execute_on_stream(stream);
  assert_non_null(area);
  pthread_t thread;
  void *thread_work = area;
  assert_int_equal(pthread_create(&thread, nullptr, execute_on_stream, stream), 0);
  assert_int_equal(pthread_join(thread, &thread_work), 0);
  assert_null(thread_work);
  assert_ptr_equal(execute_on_stream(stream), area);
}

static void test_work_area_is_reassigned_when_memory_runs_out(void **) {
  void *const area = execute_on_stream(&first_stream);
  is_out_of_memory = true;
  assert_ptr_equal(execute_on_stream(&second_stream), area);
  assert_ptr_equal(execute_on_stream(&second_stream), area);
  assert_int_equal(synchronize_count, 1);
}

static void test_work_area_stays_with_a_graph(void **) {
  struct mock_graph graph = {.capture_id = 1};
  void *const area = capture_execution(&graph);
  assert_non_null(area);
  assert_null(graph.user_data);
  assert_ptr_equal(capture_execution(&graph), area);
  assert_null(execute_on_stream(&first_stream));
  is_out_of_memory = true;
  hipfftComplex data[1];
  assert_int_equal(hipfftExecC2C(plan, data, data, HIPFFT_FORWARD), HIPFFT_EXEC_FAILED);
}

static void test_graph_buffers_are_distinct_and_reused(void **state) {
  struct mock_graph graphs[] = {{.capture_id = 1}, {.capture_id = 2}, {.capture_id = 3}};
  void *const area = execute_on_stream(&first_stream);
  void *const first = capture_execution(&graphs[0]), *const second = capture_execution(&graphs[1]);
  assert_true(first && second && first != second && first != area && second != area);
  assert_ptr_equal(capture_execution(&graphs[0]), first);
  assert_ptr_equal(execute_on_stream(&first_stream), area);
  destroy_graph(&graphs[0]);
  assert_ptr_equal(capture_execution(&graphs[2]), first);
  destroy_graph(&graphs[1]);
  /* A graph may be destroyed after its plan. */
  assert_success(destroy_plan(state));
  destroy_graph(&graphs[2]);
}

static void test_graph_buffers_differ_between_branches_of_one_graph(void **) {
  struct mock_graph graph = {.capture_id = 1};
  void *const first = capture_execution(&graph);
  second_stream.graph = &graph;
  void *const second = execute_on_stream(&second_stream);
  assert_true(first && second && first != second);
  destroy_graph(&graph);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup_teardown(test_work_area_serves_only_its_first_stream, create_plan, destroy_plan),
      cmocka_unit_test_setup_teardown(test_work_area_of_caller_is_reserved_until_replaced, create_plan, destroy_plan),
      cmocka_unit_test_setup_teardown(test_work_area_distinguishes_per_thread_streams, create_plan, destroy_plan),
      cmocka_unit_test_setup_teardown(test_work_area_is_reassigned_when_memory_runs_out, create_plan, destroy_plan),
      cmocka_unit_test_setup_teardown(test_work_area_stays_with_a_graph, create_plan, destroy_plan),
      cmocka_unit_test_setup(test_graph_buffers_are_distinct_and_reused, create_plan),
      cmocka_unit_test_setup_teardown(test_graph_buffers_differ_between_branches_of_one_graph, create_plan,
                                      destroy_plan),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
