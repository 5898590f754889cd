/* Branches, variables, barriers and pointer alignment, in workgroups large enough to be divided into strips. */

#include "clients/tests/backend/cpu/test_kernel.h"

enum { THREADS = 1000, WORKGROUPS = 8, TOTAL_THREADS = THREADS * WORKGROUPS };
enum { OUTPUT, INPUT };

static int32_t input[TOTAL_THREADS];

static void check_kernel(void (*build)(struct ir *ir, void *context), int (*expected)(int workgroup, int thread)) {
  static int32_t output[TOTAL_THREADS];
  struct test_kernel test_kernel = {build, .threads = THREADS, .local_bytes = 4 * THREADS,
                                    .workgroup_count = WORKGROUPS};
  bind_buffer(&test_kernel, OUTPUT, output, sizeof output);
  bind_buffer(&test_kernel, INPUT, input, sizeof input);
  for (int i = 0; i < TOTAL_THREADS; i++)
    input[i] = i;
  for (int mode = 0; mode < count_execution_modes(); mode++) {
    for (int i = 0; i < TOTAL_THREADS; i++)
      output[i] = -1;
    assert_kernel_succeeds(&test_kernel, mode);
    for (int i = 0; i < TOTAL_THREADS; i++)
      assert_int_equal(output[i], expected(i / THREADS, i % THREADS));
  }
}

static ir_value load_input(struct ir *ir) {
  return emit_scalar_load(ir, INPUT, IR_STORAGE_I32, emit_global_thread_index(ir));
}
static void store_output(struct ir *ir, ir_value value) {
  emit_scalar_store(ir, OUTPUT, IR_STORAGE_I32, emit_global_thread_index(ir), value);
}

/* Returns the next thread's value. */
static ir_value shuffle_down(struct ir *ir, ir_value value) {
  ir_barrier(ir);
  emit_scalar_store(ir, LOCAL, IR_STORAGE_I32, ir_thread_index(ir), value);
  ir_barrier(ir);
  return emit_scalar_load(ir, LOCAL, IR_STORAGE_I32, ir_mod(ir, ir_add_constant(ir, ir_thread_index(ir), 1), THREADS));
}

static ir_value is_workgroup_below(struct ir *ir, int limit) {
  return ir_less(ir, ir_workgroup_index(ir), ir_int(ir, limit));
}

static void build_branches(struct ir *ir, void *) {
  const ir_value live_through = load_input(ir);
  const ir_value result = ir_variable(ir, IR_INT);
  ir_if(ir, is_workgroup_below(ir, 4));
  ir_if(ir, is_workgroup_below(ir, 2));
  ir_set(ir, result, ir_thread_index(ir));
  ir_else(ir);
  ir_set(ir, result, load_input(ir));
  ir_end(ir);
  ir_else(ir);
  ir_set(ir, result, ir_int(ir, 5));
  ir_if(ir, is_workgroup_below(ir, 6));
  ir_set(ir, result, shuffle_down(ir, ir_thread_index(ir)));
  ir_end(ir);
  ir_end(ir);
  store_output(ir, ir_imad(ir, ir_get(ir, result), 3, live_through));
}

static int compute_branches_result(int workgroup, int thread) {
  const int global_thread = workgroup * THREADS + thread;
  const int results[] = {thread, global_thread, (thread + 1) % THREADS, 5};
  return 3 * results[workgroup / 2] + global_thread;
}

static void test_branch_returns_values_in_variables(void **) { check_kernel(build_branches, compute_branches_result); }

static void build_overwriting(struct ir *ir, void *) {
  const ir_value variable = ir_variable(ir, IR_INT);
  ir_set(ir, variable, ir_thread_index(ir));
  const ir_value loaded = load_input(ir);
  const ir_value before = ir_get(ir, variable);
  ir_set(ir, variable, loaded);
  const ir_value between = ir_get(ir, variable);
  const ir_value reloaded = load_input(ir);
  ir_set(ir, variable, reloaded);
  ir_set(ir, variable, ir_int(ir, 7));
  const ir_value after = ir_get(ir, variable);
  store_output(ir, ir_imad(ir, before, 5, ir_imad(ir, between, 2, ir_iadd(ir, reloaded, after))));
}

static int compute_overwriting_result(int workgroup, int thread) {
  return 5 * thread + 3 * (workgroup * THREADS + thread) + 7;
}

static void test_variable_get_is_unaffected_by_later_set(void **) {
  check_kernel(build_overwriting, compute_overwriting_result);
}

static void build_aligned(struct ir *ir, void *) {
  const ir_value aligned = ir_aligned(ir, ir_argument(ir, INPUT, IR_POINTER), 8);
  store_output(ir, ir_select(ir, aligned, ir_int(ir, 1), ir_int(ir, 2)));
}

static void test_aligned_reports_pointer_alignment(void **) {
  alignas(8) char bytes[12];
  for (int mode = 0; mode < count_execution_modes(); mode++)
    for (int offset = 0; offset <= 8; offset += 2) {
      int32_t output = 0;
      struct test_kernel test_kernel = {build_aligned, .threads = 1, .arguments[INPUT].pointer = bytes + offset};
      bind_buffer(&test_kernel, OUTPUT, &output, sizeof output);
      assert_kernel_succeeds(&test_kernel, mode);
      assert_int_equal(output, offset % 8 ? 2 : 1);
    }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_branch_returns_values_in_variables),
                                     cmocka_unit_test(test_variable_get_is_unaffected_by_later_set),
                                     cmocka_unit_test(test_aligned_reports_pointer_alignment)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
