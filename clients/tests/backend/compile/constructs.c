/* Kernels built directly in the IR, to cover constructs that no plan may use. They are compiled but never run. */
#include "clients/tests/backend/compile/sources.h"
#include "generator/hip/emit.h"
#include "generator/ir/builder.h"

enum { THREADS = 256, INPUT = 0, OUTPUT = 1, COUNT = 2, EXTRA = 3, DATA = 4, ARGUMENTS = 6 };

static void emit_copy(struct ir *ir, struct ir_access from, struct ir_access to) {
  ir_value values[4];
  ir_load(ir, &from, values);
  ir_store(ir, &to, values);
}

static struct ir_access make_float_access(struct ir *ir, int argument, ir_value index) {
  return (struct ir_access){
      .storage = IR_STORAGE_F32, .width = 1, .pointer = ir_argument(ir, argument, IR_POINTER), .index = index};
}

static void build_accesses(struct ir *ir) {
  ir->config.local_bytes = 16 * THREADS;
  const ir_value is_active = ir_less(ir, ir_thread_index(ir), ir_int_argument(ir, COUNT, 0, THREADS));
  for (enum ir_storage storage = IR_STORAGE_F16; storage <= IR_STORAGE_BF16; storage++)
    for (int width = 1; width <= 4 && width * ir_storage_bytes(storage) <= 16; width *= 2)
      for (enum ir_caching caching = IR_CACHED; caching <= IR_COHERENT; caching++) {
        const struct ir_access local = {
            .storage = storage, .width = width, .local = true, .index = ir_imad(ir, ir_thread_index(ir), width, 0)};
        struct ir_access global = local;
        global.local = false;
        global.caching = caching;
        global.predicate = caching % 2 ? is_active : 0;
        global.index = ir_add_constant(ir, ir_imad(ir, ir_workgroup_index(ir), INT64_C(1) << 33, local.index),
                                       4096 * (int64_t)caching);
        global.pointer = ir_argument(ir, INPUT, IR_POINTER);
        emit_copy(ir, global, local);
        ir_barrier(ir);
        global.pointer = ir_argument(ir, OUTPUT, IR_POINTER);
        emit_copy(ir, local, global);
      }
}

static void build_samples(struct ir *ir) {
  int64_t displacement = 0;
  for (enum ir_storage storage = IR_SAMPLE_I8; storage <= IR_SAMPLE_U16; storage++)
    for (int width = 1; width <= 2; width++)
      for (enum ir_caching caching = IR_CACHED; caching <= IR_COHERENT; caching++) {
        const ir_value index = ir_add_constant(ir, ir_imad(ir, ir_thread_index(ir), width, 0), displacement += 4096);
        struct ir_access from = make_float_access(ir, INPUT, index), to = make_float_access(ir, OUTPUT, index);
        from.storage = storage;
        from.caching = caching;
        from.width = to.width = width;
        from.type = caching % 2 ? IR_F64 : IR_F32;
        to.storage = caching % 2 ? IR_STORAGE_F64 : IR_STORAGE_BF16;
        emit_copy(ir, from, to);
      }
}

static void build_arithmetic(struct ir *ir) {
  const ir_value thread = ir_thread_index(ir);
  const ir_value global_thread = ir_imad(ir, ir_workgroup_index(ir), THREADS, thread);
  const ir_value count = ir_int_argument(ir, COUNT, 1, INT64_C(1) << 40);
  const ir_value row = ir_min(ir, ir_div(ir, global_thread, 7), count);
  const ir_value column = ir_imul(ir, ir_mod(ir, global_thread, 7), ir_div(ir, thread, 3));
  const ir_value odd = ir_equal(ir, ir_mod(ir, thread, 2), ir_int(ir, 1));
  const ir_value aligned = ir_aligned(ir, ir_argument(ir, INPUT, IR_POINTER), 16);
  const ir_value chosen = ir_or(ir, ir_and(ir, odd, aligned), ir_not(ir, ir_less(ir, row, column)));
  for (enum ir_type type = IR_F32; type <= IR_F64; type++) {
    struct ir_access access = make_float_access(ir, INPUT, ir_imad(ir, ir_select(ir, chosen, row, column), -2, 0));
    access.storage = type == IR_F32 ? IR_STORAGE_F32 : IR_STORAGE_F64;
    access.width = 2;
    ir_value v[2];
    ir_load(ir, &access, v);
    const ir_value scale = ir_argument(ir, type == IR_F32 ? EXTRA : DATA, type);
    const ir_value sum = ir_add(ir, ir_mul(ir, v[0], ir_real(ir, type, -0.1)), v[1]);
    v[1] = ir_select(ir, odd, ir_neg(ir, v[0]), ir_sub(ir, v[1], ir_real(ir, type, 1e-40)));
    v[0] = ir_mul(ir, sum, scale);
    access.pointer = ir_argument(ir, OUTPUT, IR_POINTER);
    ir_store(ir, &access, v);
  }
}

static void build_pipeline(struct ir *ir) {
  const ir_value counters = ir_argument(ir, EXTRA, IR_POINTER);
  const ir_value task_index = ir_fetch_increment(ir, counters, ir_int(ir, 0));
  const ir_value counter = ir_add_constant(ir, ir_div(ir, task_index, 2), 1);
  const ir_value index = ir_imad(ir, counter, THREADS, ir_thread_index(ir));
  struct ir_access intermediate = make_float_access(ir, OUTPUT, index);
  intermediate.caching = IR_COHERENT;
  ir_if(ir, ir_equal(ir, ir_mod(ir, task_index, 2), ir_int(ir, 0)));
  emit_copy(ir, make_float_access(ir, INPUT, index), intermediate);
  ir_signal(ir, counters, counter);
  ir_else(ir);
  ir_wait(ir, counters, counter, ir_int(ir, 1));
  ir_wait_read_done(ir, counters, counter, ir_int(ir, 1));
  const ir_value sum = ir_variable(ir, IR_F32);
  ir_set(ir, sum, ir_real(ir, IR_F32, 0));
  struct ir_access term = intermediate;
  term.index = ir_iadd(ir, index, ir_int_argument(ir, COUNT, 0, THREADS));
  ir_if(ir, ir_less(ir, task_index, ir_int_argument(ir, COUNT, 0, THREADS)));
  ir_value value = 0;
  ir_load(ir, &term, &value);
  ir_set(ir, sum, ir_add(ir, ir_get(ir, sum), value));
  ir_end(ir);
  value = ir_get(ir, sum);
  ir_prefetch(ir, &intermediate);
  ir_discard(ir, &intermediate);
  ir_signal_read_done(ir, counters, counter);
  ir_store(ir, &intermediate, &value);
  ir_end(ir);
}

/* A persistent kernel with a 64-bit trip count, whose tasks run a nested loop with barriers and carried variables. */
static void build_loops(struct ir *ir) {
  ir->config.local_bytes = 4 * THREADS;
  const ir_value counters = ir_argument(ir, EXTRA, IR_POINTER), thread = ir_thread_index(ir);
  const ir_value task_count = ir_int_argument(ir, COUNT, 0, INT64_C(1) << 31);
  const ir_value row = ir_int_variable(ir, 0, 1023, true), sum = ir_variable(ir, IR_F32);
  ir_set(ir, row, ir_int(ir, 0));
  ir_loop(ir, task_count);
  const ir_value task = ir_fetch_increment(ir, counters, ir_int(ir, 0));
  ir_break_if(ir, ir_not(ir, ir_less(ir, task, task_count)));
  ir_wait(ir, counters, ir_int(ir, 1), task);
  ir_set(ir, sum, ir_real(ir, IR_F32, 0));
  const ir_value iteration = ir_loop(ir, ir_int(ir, 4));
  struct ir_access local = {.storage = IR_STORAGE_F32, .width = 1, .local = true, .index = thread};
  emit_copy(ir, make_float_access(ir, INPUT, ir_imad(ir, ir_get(ir, row), THREADS, thread)), local);
  ir_barrier(ir);
  local.index = ir_mod(ir, ir_iadd(ir, thread, iteration), THREADS);
  ir_value value = 0;
  ir_load(ir, &local, &value);
  ir_set(ir, sum, ir_add(ir, ir_get(ir, sum), value));
  ir_set(ir, row, ir_mod(ir, ir_iadd(ir, ir_get(ir, row), task), 1024));
  ir_barrier(ir);
  ir_end(ir);
  const struct ir_access output = make_float_access(ir, OUTPUT, ir_imad(ir, task, THREADS, thread));
  ir_store(ir, &output, (ir_value[]){ir_get(ir, sum)});
  ir_signal(ir, counters, ir_int(ir, 1));
  ir_end(ir);
}

static void build_calls(struct ir *ir) {
  static const enum ir_storage storages[] = {IR_STORAGE_F16, IR_STORAGE_BF16, IR_STORAGE_F32, IR_STORAGE_F64};
  for (size_t i = 0; i < sizeof storages / sizeof *storages; i++)
    for (int width = 1; width <= 2; width++) {
      struct ir_access call = make_float_access(ir, INPUT, ir_imad(ir, ir_thread_index(ir), width, 0));
      call.storage = storages[i];
      call.width = width;
      call.function = ir_argument(ir, EXTRA, IR_POINTER);
      call.data = ir_argument(ir, DATA, IR_POINTER);
      call.predicate = ir_less(ir, ir_thread_index(ir), ir_int_argument(ir, COUNT, 0, THREADS));
      emit_copy(ir, call, call);
    }
}

static void build_cluster_exchange(struct ir *ir) {
  enum { PAIR_BYTES = 16, SENT_BYTES = (PAIR_BYTES + PAIR_BYTES / 2) * THREADS };
  ir->config.cluster = 3;
  ir->config.local_bytes = SENT_BYTES + IR_CLUSTER_BARRIER_BYTES;
  const ir_value index = ir_imad(ir, ir_thread_index(ir), 2, 0);
  const struct ir_access local[] = {{.storage = IR_STORAGE_F64, .width = 2, .local = true, .index = index},
                                    {.storage = IR_STORAGE_F32,
                                     .width = 2,
                                     .local = true,
                                     .index = ir_add_constant(ir, index, PAIR_BYTES / 4 * THREADS)}};
  ir_cluster_begin_exchange(ir);
  for (int argument = INPUT; argument <= OUTPUT; argument++) {
    if (argument == OUTPUT)
      ir_cluster_end_exchange(ir, ir_int(ir, SENT_BYTES));
    for (int i = 0; i < 2; i++) {
      struct ir_access global = local[i], remote = local[i];
      global.local = false;
      global.pointer = ir_argument(ir, argument, IR_POINTER);
      remote.pointer = ir_mod(ir, ir_add_constant(ir, ir_workgroup_index(ir), 1), ir->config.cluster);
      emit_copy(ir, argument == INPUT ? global : local[i], argument == INPUT ? remote : global);
    }
  }
}

struct emit_request {
  const struct profile *profile;
  source_sink *sink;
};

static void emit_kernel(struct arena *arena, const struct emit_request *request, const char *name,
                        void (*build)(struct ir *ir)) {
  struct ir *const ir = ir_begin(arena, name, THREADS);
  ir->config.argument_count = ARGUMENTS;
  build(ir);
  const struct ir_kernel kernel = ir_finish(ir);
  request->sink("the IR", name, emit_hip(arena, &kernel), build == build_calls);
  if (build == build_arithmetic || build == build_pipeline)
    request->sink("the IR with remedies", name,
                  emit_hip_with_remedies(arena, &kernel, (struct spill_remedies){1, true}), false);
}

static void emit_all(struct arena *arena, void *context) {
  const struct emit_request *const request = context;
  emit_kernel(arena, request, "accesses", build_accesses);
  emit_kernel(arena, request, "samples", build_samples);
  emit_kernel(arena, request, "arithmetic", build_arithmetic);
  emit_kernel(arena, request, "pipeline", build_pipeline);
  emit_kernel(arena, request, "loops", build_loops);
  if (request->profile->vendor == VENDOR_AMD)
    emit_kernel(arena, request, "calls", build_calls);
  if (request->profile->cluster_workgroups > 1)
    emit_kernel(arena, request, "cluster_exchange", build_cluster_exchange);
}

void generate_construct_sources(const struct profile *profile, source_sink *sink) {
  struct arena arena = {0};
  struct emit_request request = {profile, sink};
  const treefft_status status = arena_run(&arena, emit_all, &request);
  arena_free(&arena);
  assert_int_equal(status, TREEFFT_SUCCESS);
}
