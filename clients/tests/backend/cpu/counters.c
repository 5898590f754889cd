/* The checked mode's counts of memory transactions and bank conflicts. */
#include "library/backend/cpu/sanitizer/counters.h"

#include "clients/tests/backend/cpu/test_kernel.h"

enum { THREADS = 128, MAX_STRIDE = 33 };

/* Each thread copies element thread * stride through the same index of local memory, then stores it contiguously. */
struct stride_case {
  const char *profile;
  int width, stride;
  int64_t requests, sectors, lines, conflicts; /* of the strided accesses */
};

static void build(struct ir *ir, void *context) {
  const struct stride_case *const test_case = context;
  const ir_value strided = ir_imad(ir, ir_thread_index(ir), test_case->width * test_case->stride, 0);
  struct ir_access global = make_scalar_access(ir, 0, IR_STORAGE_F32, strided);
  struct ir_access local = make_scalar_access(ir, LOCAL, IR_STORAGE_F32, strided);
  global.width = local.width = test_case->width;
  ir_value values[4];
  ir_load(ir, &global, values);
  ir_store(ir, &local, values);
  ir_load(ir, &local, values);
  global.index = ir_imad(ir, ir_thread_index(ir), test_case->width, 0);
  ir_store(ir, &global, values);
}

static void test_counters_match_access_stride(void **) {
  static alignas(128) float data[THREADS * MAX_STRIDE];
  struct stride_case cases[] = {
      {"sm_90", 1, 1, 4, 16, 4, 0},     {"sm_90", 1, 2, 4, 32, 8, 4},  {"sm_90", 1, 32, 4, 128, 128, 4 * 31},
      {"sm_90", 1, 33, 4, 128, 128, 0}, {"sm_90", 2, 1, 4, 32, 8, 0},  {"sm_90", 2, 16, 4, 128, 128, 8 * 15},
      {"sm_90", 4, 1, 4, 64, 16, 0},    {"gfx90a", 1, 2, 2, 32, 8, 4}, {"gfx950", 1, 2, 2, 32, 8, 2}};
  for (int i = 0; i < COUNT(cases); i++) {
    const struct stride_case *const test_case = &cases[i];
    struct test_kernel test_kernel = {build, &cases[i], test_case->profile, THREADS, .local_bytes = sizeof data};
    struct cpu_counters counters = {0};
    bind_buffer(&test_kernel, 0, data, sizeof data);
    cpu_set_counters(&counters);
    assert_kernel_succeeds(&test_kernel, MODE_CHECKED);
    cpu_set_counters(nullptr);
    assert_kernel_succeeds(&test_kernel, MODE_CHECKED);
    assert_int_equal(counters.loads.requests, test_case->requests);
    assert_int_equal(counters.loads.bytes, THREADS * 4 * test_case->width);
    assert_int_equal(counters.loads.sectors, test_case->sectors);
    assert_int_equal(counters.loads.lines, test_case->lines);
    assert_int_equal(counters.stores.sectors * 32, counters.stores.bytes);
    assert_int_equal(counters.stores.lines, 4 * test_case->width);
    assert_int_equal(counters.local_stores.requests, test_case->requests);
    assert_int_equal(counters.local_stores.conflicts, test_case->conflicts);
    assert_int_equal(counters.local_loads.conflicts, test_case->conflicts);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_counters_match_access_stride)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
