/* Whichever allocation fails, compiling, loading and launching return an error and leak nothing. */
#include <stdlib.h>

#include "clients/tests/backend/cpu/test_kernel.h"
#include "clients/tests/fault_injection/allocator.h"

enum { THREADS = 64, ROUNDS = 400 };

/* The kernel is long enough for its arenas to need several blocks, and has the features that make the sanitizer
 * allocate. */
static void build(struct arena *arena, void *kernel) {
  struct ir *const ir = ir_begin(arena, "long", THREADS);
  struct ir_access access = make_scalar_access(ir, 0, IR_STORAGE_I32, ir_thread_index(ir));
  access.caching = IR_READ_ONLY;
  ir_value value = 0;
  ir_load(ir, &access, &value);
  value = ir_min(ir, value, ir_fetch_increment(ir, access.pointer, ir_int(ir, 2 * THREADS)));
  for (int round = 0; round < ROUNDS; round++)
    emit_scalar_store(
        ir, 0, IR_STORAGE_I32,
        ir_add_constant(ir, ir_mod(ir, ir_add_constant(ir, ir_thread_index(ir), round), THREADS), THREADS), value);
  *(struct ir_kernel *)kernel = ir_finish(ir);
}

static treefft_status compile_and_launch(const struct device *device, const struct ir_kernel *kernel) {
  int32_t data[2 * THREADS + 1] = {0};
  const struct launch launch = {1, nullptr, &(union ir_argument){data}, &(struct byte_range){0, sizeof data}};
  struct binary binary = {0};
  struct module *module = nullptr;
  treefft_status status = device->backend->compile(device, kernel, &binary);
  if (status == TREEFFT_SUCCESS)
    status = device->backend->load(device, &kernel->config, &binary, &module);
  if (status == TREEFFT_SUCCESS)
    status = device->backend->launch(device, module, &launch);
  device->backend->unload(device, module);
  free(binary.data);
  return status;
}

static void test_module_returns_allocation_failures(void **) {
  struct arena arena = {0};
  struct ir_kernel kernel = {0};
  assert_int_equal(arena_run(&arena, build, &kernel), TREEFFT_SUCCESS);
  const long initial_blocks = allocator_get_live_block_count();
  for (int mode = MODE_CHECKED; mode <= MODE_FASTEST; mode++) {
    int failure_index = 0;
    for (bool injected = true; injected; failure_index++) {
      allocator_fail_after(failure_index);
      const treefft_status status = compile_and_launch(get_test_device(&(struct test_kernel){0}, mode), &kernel);
      injected = allocator_cancel_failure();
      assert_int_equal(status, injected ? TREEFFT_OUT_OF_MEMORY : TREEFFT_SUCCESS);
      assert_int_equal(allocator_get_live_block_count(), initial_blocks);
    }
    assert_true(failure_index > 8);
  }
  arena_free(&arena);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_module_returns_allocation_failures)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
