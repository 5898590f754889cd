/* The hip back end's device interface, on the mock: back end selection, profiles, errors and a pipelined kernel. */
#include <stdlib.h>
#include <string.h>

#include "clients/tests/backend/hip/support.h"
#include "generator/ir/builder.h"
#include "library/backend/device.h"
#include "shared/support/error.h"

enum { THREAD_COUNT = 64, ITEM_COUNT = 3, VALUE_COUNT = THREAD_COUNT * ITEM_COUNT };
enum { DATA, COUNTERS, UNUSED, SCALE, FACTOR, ARGUMENT_COUNT };

/* An even task scales an item. The next odd task waits for it, and then multiplies the item by FACTOR. Meanwhile each
 * thread keeps a tag in local memory, whose first word is also used to broadcast the task index. */
static void build_kernel(struct arena *arena, void *kernel) {
  struct ir *const ir = ir_begin(arena, "scale_twice", THREAD_COUNT);
  ir->config.local_bytes = 4 * THREAD_COUNT;
  const struct ir_access local_slot = {
      .storage = IR_STORAGE_I32, .width = 1, .local = true, .index = ir_thread_index(ir)};
  ir_value thread_tag = ir_add_constant(ir, ir_thread_index(ir), 7);
  ir_store(ir, &local_slot, &thread_tag);
  const ir_value counters = ir_argument(ir, COUNTERS, IR_POINTER);
  const ir_value task_index = ir_fetch_increment(ir, counters, ir_int(ir, ITEM_COUNT));
  ir_load(ir, &local_slot, &thread_tag);

  const ir_value item = ir_div(ir, task_index, 2);
  const struct ir_access data = {.storage = IR_STORAGE_F32,
                                 .width = 1,
                                 .caching = IR_COHERENT,
                                 .pointer = ir_argument(ir, DATA, IR_POINTER),
                                 .index = ir_imad(ir, item, THREAD_COUNT, ir_add_constant(ir, thread_tag, -7))};
  ir_value value = 0;
  ir_if(ir, ir_equal(ir, ir_mod(ir, task_index, 2), ir_int(ir, 0)));
  ir_load(ir, &data, &value);
  value = ir_mul(ir, value, ir_argument(ir, SCALE, IR_F32));
  ir_store(ir, &data, &value);
  ir_signal(ir, counters, item);
  ir_else(ir);
  ir_wait(ir, counters, item, ir_int(ir, 1));
  const ir_value sum = ir_variable(ir, IR_F32);
  ir_set(ir, sum, ir_real(ir, IR_F32, -0.25));
  ir_load(ir, &data, &value);
  ir_if(ir, ir_equal(ir, ir_int_argument(ir, FACTOR, 0, 100), ir_int(ir, 6)));
  ir_set(ir, sum, ir_add(ir, ir_get(ir, sum), ir_mul(ir, value, ir_real(ir, IR_F32, 6))));
  ir_end(ir);
  value = ir_get(ir, sum);
  ir_store(ir, &data, &value);
  ir_end(ir);
  *(struct ir_kernel *)kernel = ir_finish(ir);
}

static treefft_status create_module(const struct device *device, struct module **module) {
  struct arena arena = {0};
  struct ir_kernel kernel;
  struct binary binary = {0};
  assert_int_equal(arena_run(&arena, build_kernel, &kernel), TREEFFT_SUCCESS);
  treefft_status status = device->backend->compile(device, &kernel, &binary);
  if (status == TREEFFT_SUCCESS)
    status = device->backend->load(device, &kernel.config, &binary, module);
  if (binary.data)
    explicit_bzero(binary.data, binary.bytes); /* a module must not depend on it */
  free(binary.data);
  arena_free(&arena);
  return status;
}

static const struct device *select_device(int index) {
  const struct device *device = nullptr;
  assert_int_equal(device_select(index), TREEFFT_SUCCESS);
  assert_int_equal(device_get_current(&device), TREEFFT_SUCCESS);
  return device;
}

/* This must run before any test that opens the compiler. */
static void test_compile_reports_missing_compiler(void **) {
  setenv("TREEFFT_HIPRTC_LIBRARY", "./no-such-hiprtc.so", 1);
  const struct device *const device = select_device(0);
  struct module *module = nullptr;
  assert_string_equal(device->backend->name, "hip");
  assert_int_equal(create_module(device, &module), TREEFFT_NO_DEVICE);
  assert_non_null(strstr(error_get_message(), "gfx90a has no compiler: cannot open hipRTC"));
}

static void test_selection_follows_backend_variable(void **) {
  setenv("TREEFFT_BACKEND", "hip", 1);
  assert_string_equal(select_device(0)->backend->name, "hip");
  assert_int_equal(device_select(2), TREEFFT_INVALID_ARGUMENT);
  assert_int_equal(device_select(-1), TREEFFT_INVALID_ARGUMENT);

  setenv("TREEFFT_BACKEND", "cpu", 1);
  assert_string_equal(select_device(0)->backend->name, "cpu");
  assert_int_equal(device_select(1), TREEFFT_INVALID_ARGUMENT);

  setenv("TREEFFT_BACKEND", "opencl", 1);
  const struct device *device = nullptr;
  assert_int_equal(device_get_current(&device), TREEFFT_INVALID_ARGUMENT);
  assert_non_null(strstr(error_get_message(), "TREEFFT_BACKEND is \"opencl\""));
}

static void test_profile_combines_nearest_builtin_with_driver_limits(void **) {
  const struct device *const known = select_device(0);
  assert_string_equal(known->profile.name, "gfx90a");
  assert_int_equal(known->profile.compute_units, 110);
  assert_int_equal(known->profile.peak_gigabytes_per_second, profile_find("gfx90a")->peak_gigabytes_per_second);
  assert_true(known->supports_function_pointers);

  const struct device *const unknown = select_device(1);
  assert_string_equal(unknown->name, "Mock 1");
  assert_int_equal(unknown->index, 1);
  assert_int_equal(unknown->count, 2);
  assert_string_equal(unknown->profile.name, "gfx1101");
  assert_int_equal(unknown->profile.compute_units, 30);
  assert_int_equal(unknown->profile.cache_bytes, profile_find("gfx1100")->cache_bytes);
  assert_int_equal(unknown->profile.peak_gigabytes_per_second, 600); /* 624, rounded */
  assert_ptr_equal(select_device(0), known);
}

static void test_launch_uses_module_device_and_restores_current(void **) {
  const struct device *const device = select_device(1);
  const struct device *const current = select_device(0);
  const struct backend *const backend = device->backend;
  float values[VALUE_COUNT];
  for (int i = 0; i < VALUE_COUNT; i++)
    values[i] = (float)i;
  const int32_t zeros[ITEM_COUNT + 1] = {0};
  union ir_argument arguments[ARGUMENT_COUNT] = {[SCALE] = {.f32 = 0.5F}, [FACTOR] = {.integer = 6}};
  struct launch launch = {.workgroup_count = 2 * ITEM_COUNT, .arguments = arguments};
  struct module *module = nullptr;

  struct reset_sentinel *sentinel = nullptr;
  bool is_reliable = true;
  assert_int_equal(backend->sentinel_create(device, &sentinel, &is_reliable), 0);
  assert_false(is_reliable);
  assert_int_equal(create_module(device, &module), 0);
  assert_int_equal(backend->stream_create(device, &launch.stream), 0);
  assert_int_equal(backend->allocate(device, sizeof values, &arguments[DATA].pointer), 0);
  assert_int_equal(backend->allocate_on_stream(device, sizeof zeros, launch.stream, &arguments[COUNTERS].pointer), 0);
  assert_int_equal(backend->copy(device, arguments[DATA].pointer, values, sizeof values), 0);
  assert_int_equal(backend->copy(device, arguments[COUNTERS].pointer, zeros, sizeof zeros), 0);
  assert_int_equal(backend->launch(device, module, &launch), 0);
  assert_int_equal(backend->release_on_stream(device, arguments[COUNTERS].pointer, launch.stream), 0);
  assert_int_equal(backend->synchronize(device, launch.stream), 0);
  assert_int_equal(backend->copy(device, values, arguments[DATA].pointer, sizeof values), 0);
  for (int i = 0; i < VALUE_COUNT; i++)
    assert_true(values[i] == (float)(3 * i) - 0.25F);

  launch.workgroup_count = device->profile.launch_threads / THREAD_COUNT + 1;
  assert_int_equal(backend->launch(device, module, &launch), TREEFFT_INTERNAL_ERROR);

  backend->unload(device, module);
  backend->release(device, arguments[DATA].pointer);
  backend->stream_destroy(device, launch.stream);
  backend->sentinel_destroy(device, sentinel);
  const struct device *restored = nullptr;
  assert_int_equal(device_get_current(&restored), 0);
  assert_ptr_equal(restored, current);
}

static void test_allocate_reports_out_of_memory(void **) {
  const struct device *const device = select_device(0);
  void *memory = nullptr;
  assert_int_equal(device->backend->allocate(device, (size_t)1 << 40, &memory), TREEFFT_OUT_OF_MEMORY);
  assert_non_null(strstr(error_get_message(), "1099511627776 bytes"));
  assert_int_equal(mock_take_last_error(), 0);
}

static void test_upload_is_legal_during_capture(void **) {
  const struct device *const device = select_device(0);
  const int expected = 42;
  int actual = 0;
  void *stream = nullptr, *memory = nullptr;
  assert_int_equal(device->backend->stream_create(device, &stream), 0);
  mock_begin_capture(stream);
  assert_int_equal(device->backend->allocate(device, sizeof expected, &memory), 0);
  assert_int_equal(device_upload(device, memory, &expected, sizeof expected), 0);
  mock_end_capture();
  assert_int_equal(device->backend->copy(device, &actual, memory, sizeof actual), 0);
  assert_int_equal(actual, expected);
  device->backend->release(device, memory);
  device->backend->stream_destroy(device, stream);
}

/* The other tests rely on the mock to detect such violations. */
static void test_mock_detects_stream_of_other_device(void **) {
  const struct device *const other = select_device(1);
  const struct device *const device = select_device(0);
  void *stream = nullptr;
  assert_int_equal(device->backend->stream_create(other, &stream), 0);
  assert_int_equal(mock_count_live_objects(), 1);
  assert_int_equal(device->backend->synchronize(device, stream), TREEFFT_DEVICE_ERROR);
  assert_non_null(strstr(error_get_message(), "hipErrorInvalidValue"));
  assert_non_null(strstr(mock_take_violation(), "hipStreamSynchronize"));
  device->backend->stream_destroy(other, stream);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      MOCK_TEST(test_compile_reports_missing_compiler),
      MOCK_TEST(test_selection_follows_backend_variable),
      MOCK_TEST(test_profile_combines_nearest_builtin_with_driver_limits),
      MOCK_TEST(test_launch_uses_module_device_and_restores_current),
      MOCK_TEST(test_allocate_reports_out_of_memory),
      MOCK_TEST(test_upload_is_legal_during_capture),
      MOCK_TEST(test_mock_detects_stream_of_other_device),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
