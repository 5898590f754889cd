/* Cluster exchange. The sanitizer detects each violation of its contract, injected as one change to a correct kernel.
 */

#include "clients/tests/backend/cpu/test_kernel.h"

enum { THREADS = 32, CLUSTER = 3, SENT_BYTES = 8 * THREADS, LOCAL_BYTES = 2 * SENT_BYTES + IR_CLUSTER_BARRIER_BYTES };

/* X(name, part of the message) */
#define VIOLATIONS(X)                                                                                                  \
  X(EXPECTS_MORE, "expects 264 bytes, but 256 were sent")                                                              \
  X(EXPECTS_FEWER, "expects 248 bytes, but 256 were sent")                                                             \
  X(SENDS_FEWER, "expects 256 bytes, but 248 were sent")                                                               \
  X(SENDS_ONE_REAL, "expects 256 bytes, but 128 were sent")                                                            \
  X(SENDS_INTEGERS, "a store of one or two reals")                                                                     \
  X(LOADS_REMOTELY, "a store of one or two reals")                                                                     \
  X(SENDS_EARLY, "not between BEGIN_EXCHANGE and END_EXCHANGE")                                                        \
  X(SENDS_LATE, "not between BEGIN_EXCHANGE and END_EXCHANGE")                                                         \
  X(SENDS_TWICE, "do not order a write after write")                                                                   \
  X(READS_EARLY, "do not order a")                                                                                     \
  X(LACKS_BARRIER, "missing barrier: read after write")                                                                \
  X(USES_RESERVED_BYTES, "reserved for the cluster barrier")                                                           \
  X(BEGINS_TWICE, "BEGIN_EXCHANGE is repeated")                                                                        \
  X(ENDS_TWICE, "END_EXCHANGE is repeated")                                                                            \
  X(NEVER_ENDS, "without END_EXCHANGE")

#define X(name, message) name,
enum violation { VIOLATIONS(X) NO_VIOLATION };
#undef X

/* Returns an access to pair number `index` of the workgroup's own local memory. */
static struct ir_access make_local_pair_access(struct ir *ir, ir_value index) {
  struct ir_access access = make_scalar_access(ir, LOCAL, IR_STORAGE_F32, ir_imad(ir, index, 2, 0));
  access.width = 2;
  return access;
}

static void copy_to_output(struct ir *ir, struct ir_access from) {
  ir_value parts[2];
  ir_load(ir, &from, parts);
  emit_scalar_store(ir, 0, IR_STORAGE_F32, emit_global_thread_index(ir), parts[0]);
}

/* Each workgroup fills two rows of pairs, and sends its value to the first row of the next workgroup. */
static void build(struct ir *ir, void *context) {
  const enum violation violation = *(const enum violation *)context;
  const ir_value thread = ir_thread_index(ir),
                 value = emit_scalar_load(ir, 0, IR_STORAGE_F32, emit_global_thread_index(ir));
  const ir_value values[] = {value, value}, integers[] = {thread, thread};
  const struct ir_access first = make_local_pair_access(ir, thread),
                         second = make_local_pair_access(
                             ir, ir_add_constant(ir, thread, THREADS + (violation == USES_RESERVED_BYTES)));
  struct ir_access remote = first;
  remote.pointer = ir_mod(ir, ir_add_constant(ir, ir_workgroup_index(ir), 1), CLUSTER);
  remote.predicate = violation == SENDS_FEWER ? ir_less(ir, ir_int(ir, 0), thread) : 0;
  remote.width = violation == SENDS_ONE_REAL ? 1 : 2;
  remote.storage = violation == SENDS_INTEGERS ? IR_STORAGE_I32 : IR_STORAGE_F32;

  ir_store(ir, &first, values);
  ir_store(ir, &second, values);
  if (violation == SENDS_EARLY)
    ir_store(ir, &remote, values);
  for (int i = 0; i < 1 + (violation == BEGINS_TWICE); i++)
    ir_cluster_begin_exchange(ir);
  if (violation == LOADS_REMOTELY)
    copy_to_output(ir, remote);
  for (int i = 0; i < 1 + (violation == SENDS_TWICE); i++)
    ir_store(ir, &remote, violation == SENDS_INTEGERS ? integers : values);
  if (violation == READS_EARLY)
    copy_to_output(ir, first);
  if (violation == NEVER_ENDS)
    return;
  for (int i = 0; i < 1 + (violation == ENDS_TWICE); i++)
    ir_cluster_end_exchange(ir,
                            ir_int(ir, SENT_BYTES + 8 * ((violation == EXPECTS_MORE) - (violation == EXPECTS_FEWER))));
  if (violation == SENDS_LATE)
    ir_store(ir, &remote, values);
  const ir_value neighbour = ir_mod(ir, ir_add_constant(ir, thread, 1), THREADS);
  if (violation != LACKS_BARRIER)
    ir_barrier(ir);
  copy_to_output(ir, make_local_pair_access(ir, ir_add_constant(ir, neighbour, THREADS)));
  copy_to_output(ir, make_local_pair_access(ir, neighbour));
}

/* data[i] is initialised to the workgroup index i. */
static treefft_status run_exchange(enum violation violation, int mode, float data[CLUSTER][THREADS]) {
  for (int workgroup = 0; workgroup < CLUSTER; workgroup++)
    for (int thread = 0; thread < THREADS; thread++)
      data[workgroup][thread] = (float)workgroup;
  struct test_kernel test_kernel = {build,
                                    &violation,
                                    .threads = THREADS,
                                    .local_bytes = LOCAL_BYTES,
                                    .cluster = CLUSTER,
                                    .workgroup_count = CLUSTER};
  bind_buffer(&test_kernel, 0, data, CLUSTER * sizeof *data);
  return run_test_kernel(&test_kernel, mode);
}

static void test_cluster_exchange_transfers_data(void **) {
  for (int mode = 0; mode < count_execution_modes(); mode++) {
    alignas(16) float data[CLUSTER][THREADS];
    assert_int_equal(run_exchange(NO_VIOLATION, mode, data), TREEFFT_SUCCESS);
    for (int i = 0; i < CLUSTER * THREADS; i++)
      assert_int_equal((int)data[i / THREADS][i % THREADS], (i / THREADS + CLUSTER - 1) % CLUSTER);
  }
}

static void test_cluster_exchange_detects_violations(void **) {
#define X(name, message) message,
  static const char *const messages[] = {VIOLATIONS(X)};
#undef X
  for (enum violation violation = 0; violation < NO_VIOLATION; violation++) {
    alignas(16) float data[CLUSTER][THREADS];
    if (run_exchange(violation, MODE_CHECKED, data) != TREEFFT_DEVICE_ERROR)
      fail_msg("expected the fault \"%s\"", messages[violation]);
    assert_error_contains(messages[violation]);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_cluster_exchange_transfers_data),
                                     cmocka_unit_test(test_cluster_exchange_detects_violations)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
