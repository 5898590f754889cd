/* The CPU as a device: profiles, their limits, memory, events and binaries. */
#include <string.h>

#include "clients/tests/backend/cpu/test_kernel.h"

static const struct device *get_default_device(void) {
  return get_test_device(&(struct test_kernel){.profile = "cpu"}, MODE_FASTEST);
}

static void test_device_exists_for_every_profile(void **) {
  const struct device *device = nullptr;
  assert_int_equal(cpu_device(nullptr, false, &device), TREEFFT_SUCCESS);
  assert_ptr_equal(device, get_default_device());
  assert_int_equal(cpu_device("gfx9", false, &device), TREEFFT_INVALID_ARGUMENT);
  assert_error_contains("\"gfx9\"");
  for (size_t i = 0; profile_get_builtin(i); i++) {
    assert_error_contains(profile_get_builtin(i)->name);
    assert_int_equal(cpu_device(profile_get_builtin(i)->name, i % 2, &device), TREEFFT_SUCCESS);
    assert_string_equal(device->profile.name, profile_get_builtin(i)->name);
    assert_int_equal(device->checked, i % 2);
    assert_true(device->supports_function_pointers);
  }
}

static void build_barrier(struct ir *ir, void *) { ir_barrier(ir); }

static void test_launch_enforces_profile_limits(void **) {
  const struct {
    struct test_kernel test_kernel;
    const char *cause;
  } cases[] = {
      {{build_barrier, nullptr, "gfx90a", .threads = 1025}, "1025 threads"},
      {{build_barrier, nullptr, "gfx90a", 64, .local_bytes = 65537}, "65537 bytes of local memory"},
      {{build_barrier, nullptr, "gfx90a", 64, .cluster = 2, .workgroup_count = 2}, "2 workgroups in a cluster"},
      {{build_barrier, nullptr, "gfx90a", 1024, .workgroup_count = 1 << 22}, "gfx90a allows 4194303"},
      {{build_barrier, nullptr, "sm_90", 64, .workgroup_count = INT64_C(1) << 31}, "sm_90 allows 2147483647"},
      {{build_barrier, nullptr, "sm_90", 64, .cluster = 2, .workgroup_count = 3}, "multiple of 2"}};
  for (int mode = MODE_CHECKED; mode <= MODE_FASTEST; mode++) {
    assert_kernel_succeeds(&(struct test_kernel){build_barrier, nullptr, "gfx90a", 1024, .local_bytes = 65536}, mode);
    for (int i = 0; i < COUNT(cases); i++) {
      assert_int_equal(run_test_kernel(&cases[i].test_kernel, mode), TREEFFT_DEVICE_ERROR);
      assert_error_contains(cases[i].cause);
    }
  }
}

static void test_device_allocates_aligned_memory(void **) {
  const struct device *const device = get_default_device();
  const struct backend *const backend = device->backend;
  size_t free_bytes = 0;
  size_t total_bytes = 0;
  assert_int_equal(backend->get_memory_info(device, &free_bytes, &total_bytes), TREEFFT_SUCCESS);
  assert_in_range(free_bytes, 1, total_bytes);

  void *stream = nullptr;
  void *memory = nullptr;
  assert_int_equal(backend->allocate(device, SIZE_MAX, &memory), TREEFFT_OUT_OF_MEMORY);
  assert_int_equal(backend->stream_create(device, &stream), TREEFFT_SUCCESS);
  assert_int_equal(backend->allocate_on_stream(device, 6, stream, &memory), TREEFFT_SUCCESS);
  assert_int_equal((uintptr_t)memory % 256, 0);
  assert_int_equal(backend->copy(device, memory, "radix", 6), TREEFFT_SUCCESS);
  assert_int_equal(backend->synchronize(device, stream), TREEFFT_SUCCESS);
  assert_string_equal(memory, "radix");
  assert_int_equal(backend->release_on_stream(device, memory, stream), TREEFFT_SUCCESS);
  backend->stream_destroy(device, stream);
}

static void test_device_events_are_monotonic(void **) {
  const struct device *const device = get_default_device();
  void *events[2];
  double seconds = -1;
  for (int i = 0; i < 2; i++) {
    assert_int_equal(device->backend->event_create(device, &events[i]), TREEFFT_SUCCESS);
    assert_int_equal(device->backend->event_record(device, events[i], nullptr), TREEFFT_SUCCESS);
  }
  assert_int_equal(device->backend->event_get_elapsed_seconds(device, events[0], events[1], &seconds), TREEFFT_SUCCESS);
  assert_true(seconds >= 0);
  for (int i = 0; i < 2; i++)
    device->backend->event_destroy(device, events[i]);
}

static void test_module_rejects_invalid_binaries(void **) {
  const struct device *const device = get_default_device();
  const struct launch_config config = {"invalid", .threads = 64, .cluster = 1};
  struct ir_node bytes[2];
  memset(bytes, 0x7f, sizeof bytes);
  for (size_t quarters = 0; quarters <= 4; quarters++) {
    const size_t size = quarters * sizeof bytes / 4;
    struct module *module = nullptr;
    assert_int_equal(device->backend->load(device, &config, &(struct binary){bytes, size}, &module),
                     TREEFFT_DEVICE_ERROR);
    assert_null(module);
    assert_error_contains("invalid was not compiled for the CPU");
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_device_exists_for_every_profile), cmocka_unit_test(test_launch_enforces_profile_limits),
      cmocka_unit_test(test_device_allocates_aligned_memory), cmocka_unit_test(test_device_events_are_monotonic),
      cmocka_unit_test(test_module_rejects_invalid_binaries)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
