/* Work sizes and work buffers on several devices, streams and threads. */
#include <pthread.h>
#include <stdlib.h>

#include "clients/tests/compat/rocfft/support.h"
#include "treefft/treefft.h"

enum { DEVICE_COUNT = 3, PLAN_DEVICE = 1, LENGTH = 1 << 16, ITERATION_COUNT = 16, FILL_BYTE = 0x5a };

static rocfft_plan plan;
static rocfft_execution_info info;
static size_t work_bytes;
static unsigned char *buffers[DEVICE_COUNT];

static void set_device(int device) { assert_int_equal(treefft_device_set(device), TREEFFT_SUCCESS); }

/* The output stride differs from the input's, so the in-place transform needs work memory. */
static int create_objects(void **) {
  set_device(PLAN_DEVICE);
  plan = create_plan(&(struct test_plan_arguments){.in_place = true, .lengths = {LENGTH}, .output.strides = {2}});
  assert_success(rocfft_plan_get_work_buffer_size(plan, &work_bytes));
  assert_int_not_equal(work_bytes, 0);
  for (int device = 0; device < DEVICE_COUNT; device++) {
    buffers[device] = malloc(work_bytes);
    assert_non_null(buffers[device]);
    memset(buffers[device], FILL_BYTE, work_bytes);
  }
  return rocfft_execution_info_create(&info);
}

static int destroy_objects(void **) {
  for (int device = 0; device < DEVICE_COUNT; device++)
    free(buffers[device]);
  return rocfft_execution_info_destroy(info) || rocfft_plan_destroy(plan);
}

/* Also restores the fill pattern. */
static bool was_buffer_written(int device) {
  const bool was_written =
      buffers[device][0] != FILL_BYTE || memcmp(buffers[device], buffers[device] + 1, work_bytes - 1) != 0;
  memset(buffers[device], FILL_BYTE, work_bytes);
  return was_written;
}

/* The spectrum of an impulse at index 0 is constant. */
static bool is_impulse_transformed(float amplitude) {
  float (*const data)[2] = calloc(2 * LENGTH, sizeof *data);
  if (!data)
    return false;
  data[0][0] = amplitude;
  bool is_correct = rocfft_execute(plan, BUFFERS(data), nullptr, info) == rocfft_status_success;
  for (int index = 0; index < LENGTH; index++)
    is_correct = is_correct && data[2 * index][0] == amplitude && data[2 * index][1] == 0;
  free(data);
  return is_correct;
}

static void test_work_size_is_zero_on_other_devices(void **) {
  for (int device = 0; device < DEVICE_COUNT; device++) {
    size_t bytes = 1;
    set_device(device);
    assert_success(rocfft_plan_get_work_buffer_size(plan, &bytes));
    assert_int_equal(bytes, device == PLAN_DEVICE ? work_bytes : 0);
  }
}

static void test_work_buffer_of_the_plan_device_is_used(void **) {
  for (int device = 0; device < DEVICE_COUNT; device++) {
    set_device(device);
    assert_success(rocfft_execution_info_set_work_buffer(info, buffers[device], work_bytes));
  }
  assert_true(is_impulse_transformed(1));
  for (int device = 0; device < DEVICE_COUNT; device++)
    assert_int_equal(was_buffer_written(device), device == PLAN_DEVICE);
}

static void test_work_buffer_of_another_device_is_ignored(void **) {
  set_device(0);
  assert_success(rocfft_execution_info_set_work_buffer(info, buffers[0], 16));
  assert_true(is_impulse_transformed(1));
  assert_false(was_buffer_written(0));
}

static void test_work_buffer_serves_only_its_first_stream(void **) {
  void *streams[2];
  assert_int_equal(treefft_stream_create(&streams[0]) || treefft_stream_create(&streams[1]), 0);
  assert_success(rocfft_execution_info_set_work_buffer(info, buffers[PLAN_DEVICE], work_bytes));
  for (int i = 0; i < 4; i++) {
    assert_success(rocfft_execution_info_set_stream(info, streams[i % 2]));
    assert_true(is_impulse_transformed(1));
    assert_int_equal(was_buffer_written(PLAN_DEVICE), i % 2 == 0);
  }
  treefft_stream_destroy(streams[0]);
  treefft_stream_destroy(streams[1]);
}

/* Returns null if a result is wrong. */
static void *transform_impulses(void *amplitude) {
  for (int i = 0; i < ITERATION_COUNT; i++)
    if (!is_impulse_transformed(*(float *)amplitude))
      return nullptr;
  return amplitude;
}

static void test_work_buffer_may_be_shared_by_threads(void **) {
  assert_success(rocfft_execution_info_set_work_buffer(info, buffers[PLAN_DEVICE], work_bytes));
  float amplitudes[] = {1, 2};
  pthread_t thread;
  void *results[2];
  assert_int_equal(pthread_create(&thread, nullptr, transform_impulses, &amplitudes[1]), 0);
  results[0] = transform_impulses(&amplitudes[0]);
  assert_int_equal(pthread_join(thread, &results[1]), 0);
  assert_true(results[0] && results[1]);
}

int main(void) {
  setenv("TREEFFT_CPU_DEVICES", "3", 1);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup_teardown(test_work_size_is_zero_on_other_devices, create_objects, destroy_objects),
      cmocka_unit_test_setup_teardown(test_work_buffer_of_the_plan_device_is_used, create_objects, destroy_objects),
      cmocka_unit_test_setup_teardown(test_work_buffer_of_another_device_is_ignored, create_objects, destroy_objects),
      cmocka_unit_test_setup_teardown(test_work_buffer_serves_only_its_first_stream, create_objects, destroy_objects),
      cmocka_unit_test_setup_teardown(test_work_buffer_may_be_shared_by_threads, create_objects, destroy_objects),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
