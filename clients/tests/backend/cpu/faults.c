/* Each fault that the checked mode reports. Every kernel has a faulty and a correct variant, which differ minimally. */

#include "clients/tests/backend/cpu/test_kernel.h"

enum { THREADS = 64, WORKGROUPS = 16, TOTAL_THREADS = THREADS * WORKGROUPS };
/* ALIAS points to the same memory as DATA. WORK is discarded. Element i of DATA is i. */
enum { DATA, ALIAS, WORK, COUNTERS };

static ir_value get_next_thread(struct ir *ir) {
  return ir_mod(ir, ir_add_constant(ir, ir_thread_index(ir), 1), THREADS);
}
static ir_value load_int(struct ir *ir, int slot, ir_value index) {
  return emit_scalar_load(ir, slot, IR_STORAGE_I32, index);
}
static void store_thread_index(struct ir *ir, int slot, ir_value index) {
  emit_scalar_store(ir, slot, IR_STORAGE_I32, index, ir_thread_index(ir));
}
static void store_result(struct ir *ir, ir_value value) {
  emit_scalar_store(ir, DATA, IR_STORAGE_I32, emit_global_thread_index(ir), value);
}

static void emit_barrier_unless(struct ir *ir, bool is_faulty) {
  if (!is_faulty)
    ir_barrier(ir);
}

static void overrun(struct ir *ir, bool is_faulty) {
  store_thread_index(ir, DATA, ir_add_constant(ir, emit_global_thread_index(ir), is_faulty));
}
static void underrun(struct ir *ir, bool is_faulty) {
  store_result(ir, load_int(ir, DATA, ir_add_constant(ir, emit_global_thread_index(ir), -is_faulty)));
}
static void local_overrun(struct ir *ir, bool is_faulty) {
  store_thread_index(ir, LOCAL, ir_add_constant(ir, ir_thread_index(ir), THREADS + is_faulty));
}

static void store_pair(struct ir *ir, int slot, bool is_faulty) {
  struct ir_access access =
      make_scalar_access(ir, slot, IR_STORAGE_I32, ir_imad(ir, ir_thread_index(ir), 2, ir_int(ir, is_faulty)));
  access.width = 2;
  ir_store(ir, &access, (ir_value[]){ir_thread_index(ir), ir_thread_index(ir)});
}

static void misaligned_global(struct ir *ir, bool is_faulty) { store_pair(ir, DATA, is_faulty); }
static void misaligned_local(struct ir *ir, bool is_faulty) { store_pair(ir, LOCAL, is_faulty); }

static void uninitialized_local_read(struct ir *ir, bool is_faulty) {
  store_thread_index(ir, LOCAL, ir_thread_index(ir));
  ir_barrier(ir);
  store_result(ir, load_int(ir, LOCAL, ir_add_constant(ir, ir_thread_index(ir), is_faulty)));
}

static void discarded_read(struct ir *ir, bool is_faulty) {
  if (!is_faulty)
    store_thread_index(ir, WORK, emit_global_thread_index(ir));
  store_result(ir, load_int(ir, WORK, emit_global_thread_index(ir)));
}

static void read_after_write(struct ir *ir, bool is_faulty) {
  store_thread_index(ir, LOCAL, ir_thread_index(ir));
  store_result(ir, load_int(ir, LOCAL, ir_thread_index(ir)));
  emit_barrier_unless(ir, is_faulty);
  store_result(ir, load_int(ir, LOCAL, get_next_thread(ir)));
}

static void write_after_read(struct ir *ir, bool is_faulty) {
  read_after_write(ir, false);
  /* The last reader is the writer itself, which must not hide the earlier reader. */
  store_result(ir, load_int(ir, LOCAL, ir_thread_index(ir)));
  emit_barrier_unless(ir, is_faulty);
  store_thread_index(ir, LOCAL, ir_thread_index(ir));
}

static void write_after_write(struct ir *ir, bool is_faulty) {
  store_thread_index(ir, LOCAL, ir_thread_index(ir));
  emit_barrier_unless(ir, is_faulty);
  store_thread_index(ir, LOCAL, get_next_thread(ir));
}

/* Without the second barrier, an iteration's store races with the previous iteration's load. */
static void loop_carried_race(struct ir *ir, bool is_faulty) {
  ir_loop(ir, ir_int(ir, 2));
  store_thread_index(ir, LOCAL, ir_thread_index(ir));
  ir_barrier(ir);
  store_result(ir, load_int(ir, LOCAL, get_next_thread(ir)));
  emit_barrier_unless(ir, is_faulty);
  ir_end(ir);
}

static void variable_range(struct ir *ir, bool is_faulty) {
  const ir_value count = ir_int_variable(ir, 0, 3 - is_faulty, true);
  ir_set(ir, count, ir_int(ir, 0));
  ir_loop(ir, ir_int(ir, 3));
  ir_set(ir, count, ir_add_constant(ir, ir_get(ir, count), 1));
  ir_end(ir);
  store_result(ir, ir_get(ir, count));
}

static void loaded_range(struct ir *ir, bool is_faulty) {
  struct ir_access access = make_scalar_access(ir, DATA, IR_STORAGE_I32, emit_global_thread_index(ir));
  access.limit = TOTAL_THREADS - is_faulty;
  ir_value value = 0;
  ir_load(ir, &access, &value);
  store_result(ir, value);
}

static void emit_square_with_range(struct ir *ir, ir_value a, int64_t high) {
  store_result(ir, ir_emit(ir, (struct ir_node){.op = IR_MUL, .type = IR_INT, .operand = {a, a}, .high = high}));
}

static void thread_range(struct ir *ir, bool is_faulty) {
  emit_square_with_range(ir, ir_thread_index(ir), 63 * 63 - is_faulty);
}
static void workgroup_range(struct ir *ir, bool is_faulty) {
  emit_square_with_range(ir, ir_workgroup_index(ir), 15 * 15 - is_faulty);
}

/* Returns a value that is marked as uniform. It is 1, except that the faulty variant is 0 from thread 9 on. */
static ir_value emit_marked_uniform(struct ir *ir, bool is_faulty, enum ir_type type) {
  const ir_value holds = ir_less(ir, load_int(ir, DATA, ir_thread_index(ir)), ir_int(ir, is_faulty ? 9 : THREADS));
  const ir_value value = type == IR_BOOL ? holds : ir_select(ir, holds, ir_int(ir, 1), ir_int(ir, 0));
  ir->nodes[value].varies = IR_BY_MEMORY;
  return value;
}

static void divergent_branch(struct ir *ir, bool is_faulty) {
  ir_if(ir, emit_marked_uniform(ir, is_faulty, IR_BOOL));
  ir_end(ir);
}

static void divergent_trip_count(struct ir *ir, bool is_faulty) {
  ir_loop(ir, emit_marked_uniform(ir, is_faulty, IR_INT));
  ir_end(ir);
}

static void divergent_base(struct ir *ir, bool is_faulty) {
  store_thread_index(ir, WORK, ir_iadd(ir, emit_marked_uniform(ir, is_faulty, IR_INT), ir_thread_index(ir)));
}

static void written_read_only(struct ir *ir, bool is_faulty) {
  struct ir_access access = make_scalar_access(ir, ALIAS, IR_STORAGE_I32, ir_imad(ir, ir_thread_index(ir), 2, 0));
  access.caching = IR_READ_ONLY;
  ir_value value = 0;
  ir_load(ir, &access, &value);
  emit_scalar_store(ir, DATA, IR_STORAGE_I32, ir_imad(ir, ir_thread_index(ir), 2, ir_int(ir, !is_faulty)), value);
}

static ir_value get_counters(struct ir *ir) { return ir_argument(ir, COUNTERS, IR_POINTER); }

/* Each task signals its own counter, and waits for another task's. */
static void wait_for_later_task(struct ir *ir, bool is_faulty) {
  const ir_value task_index = ir_fetch_increment(ir, get_counters(ir), ir_int(ir, 0));
  ir_signal(ir, get_counters(ir), ir_add_constant(ir, task_index, 1));
  ir_wait(ir, get_counters(ir), ir_mod(ir, ir_add_constant(ir, task_index, 2 * is_faulty), WORKGROUPS), ir_int(ir, 1));
}

/* Each task reads what the previous task wrote. */
static void missing_wait(struct ir *ir, bool is_faulty) {
  const ir_value task_index = ir_fetch_increment(ir, get_counters(ir), ir_int(ir, 0));
  ir_if(ir, ir_less(ir, ir_int(ir, 0), task_index));
  if (!is_faulty)
    ir_wait(ir, get_counters(ir), task_index, ir_int(ir, 1));
  store_result(
      ir, load_int(ir, WORK, ir_imad(ir, task_index, THREADS, ir_add_constant(ir, ir_thread_index(ir), -THREADS))));
  ir_end(ir);
  ir_barrier(ir);
  store_thread_index(ir, WORK, ir_imad(ir, task_index, THREADS, ir_thread_index(ir)));
  ir_signal(ir, get_counters(ir), ir_add_constant(ir, task_index, 1));
}

static void counter_overrun(struct ir *ir, bool is_faulty) {
  ir_signal(ir, get_counters(ir), ir_int(ir, WORKGROUPS + is_faulty));
}

static void workgroup_order_dependence(struct ir *ir, bool is_faulty) {
  store_thread_index(ir, WORK, emit_global_thread_index(ir));
  store_result(ir, load_int(ir, WORK, is_faulty ? ir_thread_index(ir) : emit_global_thread_index(ir)));
}

/* Each thread stores a pair of floats to the next workgroup, modulo `rank_count`. */
static void emit_cluster_exchange(struct ir *ir, int rank_count) {
  enum { PAIR_BYTES = 8 };
  ir->config.cluster = 2;
  ir->config.local_bytes = PAIR_BYTES * ir->config.threads + IR_CLUSTER_BARRIER_BYTES;
  struct ir_access access = {
      .storage = IR_STORAGE_F32, .width = 2, .local = true, .index = ir_imad(ir, ir_thread_index(ir), 2, 0)};
  access.pointer = ir_mod(ir, ir_add_constant(ir, ir_workgroup_index(ir), 1), rank_count);
  const ir_value one = ir_real(ir, IR_F32, 1);
  ir_cluster_begin_exchange(ir);
  ir_store(ir, &access, (ir_value[]){one, one});
  ir_cluster_end_exchange(ir, ir_int(ir, PAIR_BYTES * ir->config.threads));
}

static void rank_out_of_range(struct ir *ir, bool is_faulty) { emit_cluster_exchange(ir, 2 + is_faulty); }

static void skipped_cluster_barrier(struct ir *ir, bool is_faulty) {
  ir_if(ir, ir_less(ir, ir_workgroup_index(ir), ir_int(ir, 2 + is_faulty)));
  emit_cluster_exchange(ir, 2);
  ir_end(ir);
}

struct fault_case {
  const char *name;
  void (*build)(struct ir *ir, bool is_faulty);
  const char *location, *cause; /* substrings of the message */
  bool is_faulty;
};

#define FAULT_CASE(build, location, cause) {"test_sanitizer_detects_" #build, build, location, cause, false}
static struct fault_case fault_cases[] = {
    FAULT_CASE(overrun, "kernel test, workgroup 15, thread 63:", "out of bounds"),
    FAULT_CASE(underrun, "workgroup 0, thread 0:", "out of bounds"),
    FAULT_CASE(misaligned_global, "thread 0:", "not aligned"),
    FAULT_CASE(local_overrun, "thread 63:", "local memory is out of range"),
    FAULT_CASE(misaligned_local, "thread 0:", "local memory is not aligned"),
    FAULT_CASE(uninitialized_local_read, "thread 63:", "unwritten local memory"),
    FAULT_CASE(discarded_read, "thread 0:", "discarded"),
    FAULT_CASE(read_after_write, "thread 0:", "missing barrier: read after write by thread 1"),
    FAULT_CASE(write_after_read, "thread 0:", "missing barrier: write after read"),
    FAULT_CASE(write_after_write, "thread 0:", "missing barrier: write after write by thread 1"),
    FAULT_CASE(loop_carried_race, "thread 0:", "missing barrier: write after read by thread 63"),
    FAULT_CASE(variable_range, "GET", "3 is outside its declared range 0..2"),
    FAULT_CASE(divergent_trip_count, "thread 9:", "must be uniform"),
    FAULT_CASE(loaded_range, "workgroup 15, thread 63:", "1023 is outside its declared range 0..1022"),
    FAULT_CASE(thread_range, "thread 63:", "outside its declared range"),
    FAULT_CASE(workgroup_range, "workgroup 15,", "outside its declared range"),
    FAULT_CASE(divergent_branch, "thread 9:", "must be uniform"),
    FAULT_CASE(divergent_base, "thread 9:", "must be uniform"),
    FAULT_CASE(written_read_only, "thread 0:", "read-only"),
    FAULT_CASE(wait_for_later_task, "kernel test,", "deadlock"),
    FAULT_CASE(missing_wait, "thread 0:", "discarded"),
    FAULT_CASE(counter_overrun, "SIGNAL", "out of bounds"),
    FAULT_CASE(workgroup_order_dependence, "thread 0:", "discarded"),
    FAULT_CASE(rank_out_of_range, "thread 0:", "rank 2 is outside"),
    FAULT_CASE(skipped_cluster_barrier, "workgroup 3,", "wait at a cluster barrier")};

static void build(struct ir *ir, void *context) {
  const struct fault_case *const fault_case = context;
  fault_case->build(ir, fault_case->is_faulty);
}

static treefft_status run_fault_case(struct fault_case fault_case, bool is_faulty, int mode) {
  static alignas(16) int32_t data[TOTAL_THREADS];
  static int32_t work[TOTAL_THREADS];
  int32_t counts[WORKGROUPS + 1] = {0};
  fault_case.is_faulty = is_faulty;
  struct test_kernel test_kernel = {build, &fault_case, .threads = THREADS, .local_bytes = 8 * THREADS,
                                    .workgroup_count = WORKGROUPS};
  const struct device *const device = get_test_device(&test_kernel, mode);
  for (int i = 0; i < TOTAL_THREADS; i++)
    data[i] = i;
  device->backend->discard(device, work, sizeof work);
  bind_buffer(&test_kernel, DATA, data, sizeof data);
  bind_buffer(&test_kernel, ALIAS, data, sizeof data);
  bind_buffer(&test_kernel, WORK, work, sizeof work);
  bind_buffer(&test_kernel, COUNTERS, counts, sizeof counts);
  return run_test_kernel(&test_kernel, mode);
}

static void check_fault_case(void **state) {
  const struct fault_case *const fault_case = *state;
  assert_int_equal(run_fault_case(*fault_case, false, MODE_CHECKED), TREEFFT_SUCCESS);
  assert_int_equal(run_fault_case(*fault_case, false, MODE_FASTEST), TREEFFT_SUCCESS);
  assert_int_equal(run_fault_case(*fault_case, true, MODE_CHECKED), TREEFFT_DEVICE_ERROR);
  assert_error_contains(fault_case->location);
  assert_error_contains(fault_case->cause);
}

static void test_launch_reports_single_thread_deadlock(void **) {
  assert_int_equal(run_fault_case((struct fault_case){.build = wait_for_later_task}, true, MODE_FASTEST),
                   TREEFFT_DEVICE_ERROR);
  assert_error_contains("deadlock");
}

int main(void) {
  struct CMUnitTest tests[COUNT(fault_cases) + 1] = {cmocka_unit_test(test_launch_reports_single_thread_deadlock)};
  for (int i = 0; i < COUNT(fault_cases); i++)
    tests[i + 1] = (struct CMUnitTest){
        .name = fault_cases[i].name, .test_func = check_fault_case, .initial_state = &fault_cases[i]};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
