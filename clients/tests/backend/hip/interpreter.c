/* The GPU's interpreter on the mock: IR that few plans contain gives the bits of the compiled kernel. */
#include <stdlib.h>
#include <string.h>

#include "clients/tests/backend/hip/support.h"
#include "generator/ir/builder.h"
#include "library/backend/device.h"

enum { THREAD_COUNT = 8, WORKGROUP_COUNT = 4, DATA_BYTES = 32 * 1024, COUNTER_COUNT = 8 };
enum { INPUT, OUTPUT, COUNTERS, TRIP_COUNT, ARGUMENT_COUNT };

struct interpreter_case {
  void (*build)(struct ir *ir);
  bool is_supported;
  struct bytecode bytecode;
  struct ir_kernel kernel;
};

/* Each thread of the launch has its own `width` scalars in each row. */
static struct ir_access make_access(struct ir *ir, int slot, enum ir_storage storage, int width, int row) {
  const ir_value thread = ir_imad(ir, ir_workgroup_index(ir), THREAD_COUNT, ir_thread_index(ir));
  const int row_scalars = THREAD_COUNT * WORKGROUP_COUNT * 16 / ir_storage_bytes(storage);
  return (struct ir_access){.storage = storage,
                            .width = width,
                            .pointer = ir_argument(ir, slot, IR_POINTER),
                            .index = ir_imad(ir, thread, width, ir_int(ir, (int64_t)row * row_scalars))};
}

static ir_value load_row(struct ir *ir, enum ir_storage storage, int row) {
  ir_value value = 0;
  const struct ir_access access = make_access(ir, INPUT, storage, 1, row);
  ir_load(ir, &access, &value);
  return value;
}

static void store_row(struct ir *ir, enum ir_storage storage, int row, ir_value value) {
  const struct ir_access access = make_access(ir, OUTPUT, storage, 1, row);
  ir_store(ir, &access, &value);
}

/* Odd threads load zero, and thread 0 stores nothing. */
static void build_accesses(struct ir *ir) {
  const ir_value thread = ir_thread_index(ir), zero = ir_int(ir, 0);
  int row = 0;
  for (enum ir_storage storage = 0; storage < IR_STORAGE_COUNT; storage++)
    for (enum ir_type type = IR_F32; type <= (storage >= IR_SAMPLE_I8 ? IR_F64 : IR_F32); type++, row++) {
      const enum ir_storage real_storage = type == IR_F64 ? IR_STORAGE_F64 : IR_STORAGE_F32;
      const int width = storage == IR_STORAGE_F64 || type == IR_F64 ? 2 : 4;
      struct ir_access load = make_access(ir, INPUT, storage, width, row);
      struct ir_access store = make_access(ir, OUTPUT, storage >= IR_SAMPLE_I8 ? real_storage : storage, width, row);
      load.type = type;
      load.predicate = ir_and(ir, ir_aligned(ir, load.pointer, 16), ir_equal(ir, ir_mod(ir, thread, 2), zero));
      store.predicate = ir_or(ir, ir_less(ir, zero, thread), ir_not(ir, ir_aligned(ir, store.pointer, 16)));
      ir_value values[4];
      ir_load(ir, &load, values);
      ir_store(ir, &store, values);
    }
}

/* One node of each arithmetic form, on operands that differ between the threads. */
static void build_pure_forms(struct ir *ir) {
  const ir_value thread = ir_thread_index(ir);
  ir_value operands[IR_POINTER][FORM_OPERAND_COUNT] = {};
  for (int i = 0; i < FORM_OPERAND_COUNT; i++) {
    operands[IR_BOOL][i] = ir_less(ir, ir_mod(ir, thread, 2 << i), ir_int(ir, 1 << i));
    operands[IR_INT][i] = i == 1 ? ir_int(ir, 3) : ir_add_constant(ir, thread, i);
    operands[IR_F32][i] = load_row(ir, IR_STORAGE_F32, i);
    operands[IR_F64][i] = load_row(ir, IR_STORAGE_F64, i);
  }
  int row = 0;
  for (const struct bytecode_form *form = bytecode_forms; form < bytecode_forms + bytecode_form_count; form++) {
    if (!form->operand[0])
      continue;
    struct ir_node node = {.op = form->op, .type = form->type, .high = 1000};
    for (int i = 0; i < FORM_OPERAND_COUNT; i++)
      node.operand[i] = operands[form->operand[i]][i];
    ir_value result = ir_emit(ir, node);
    if (form->type == IR_BOOL)
      result = ir_select(ir, result, ir_int(ir, 1), ir_int(ir, 2));
    store_row(ir,
              form->type == IR_F32   ? IR_STORAGE_F32
              : form->type == IR_F64 ? IR_STORAGE_F64
                                     : IR_STORAGE_I32,
              row++, result);
  }
}

/* Zeros of both signs, and sums that cancel. Neighbouring nodes are dependent, independent, and of two types. */
static void build_fma_nodes(struct ir *ir) {
  static const enum ir_op ops[] = {IR_NEG, IR_ADD, IR_SUB, IR_MUL, IR_FMA};
  enum { OP_COUNT = sizeof ops / sizeof *ops };
  ir_value operands[2][3], results[2][2 * OP_COUNT];
  for (int t = 0; t < 2; t++) {
    const ir_value value = load_row(ir, IR_STORAGE_F32 + t, 0), zero = ir_real(ir, IR_F32 + t, 0);
    const ir_value minus_zero = ir_emit(ir, (struct ir_node){.op = IR_NEG, .type = IR_F32 + t, .operand = {zero}});
    for (int i = 0; i < 3; i++) {
      const ir_value thread = ir_imad(ir, ir_workgroup_index(ir), THREAD_COUNT, ir_thread_index(ir));
      const ir_value digit = ir_mod(ir, ir_div(ir, thread, (int[]){1, 3, 9}[i]), 3);
      operands[t][i] = ir_select(ir, ir_equal(ir, digit, ir_int(ir, 0)), value,
                                 ir_select(ir, ir_equal(ir, digit, ir_int(ir, 1)), zero, minus_zero));
    }
  }
  for (int t = 0; t < 2; t++)
    for (int i = 0; i < 2 * OP_COUNT; i++) {
      const enum ir_op op = ops[i % OP_COUNT];
      const ir_value a = i < OP_COUNT ? operands[t][0] : results[t][i - 1];
      results[t][i] = ir_emit(
          ir, (struct ir_node){.op = op,
                               .type = IR_F32 + t,
                               .operand = {a, op == IR_NEG ? 0 : operands[t][1], op == IR_FMA ? operands[t][2] : 0}});
    }
  for (int i = 0; i < 4 * OP_COUNT; i++)
    store_row(ir, IR_STORAGE_F32 + i % 2, i, results[i % 2][i / 2]);
}

/* `factor` is last used early in the outer loop's body, so its register must not be reused later in it. */
static void build_loops(struct ir *ir) {
  const ir_value trip_count = ir_int_argument(ir, TRIP_COUNT, 0, 100), sum = ir_variable(ir, IR_F64);
  const ir_value total = ir_variable(ir, IR_INT), factor = load_row(ir, IR_STORAGE_F64, 0);
  ir_set(ir, sum, ir_real(ir, IR_F64, 0.1));
  ir_set(ir, total, ir_imad(ir, ir_thread_index(ir), -(INT64_C(1) << 33), 0));
  const ir_value outer = ir_loop(ir, trip_count);
  ir_set(ir, sum, ir_mul(ir, ir_get(ir, sum), factor));
  const ir_value inner = ir_loop(ir, ir_add_constant(ir, outer, -1));
  ir_if(ir, ir_equal(ir, ir_mod(ir, inner, 2), ir_int(ir, 0)));
  ir_set(ir, sum, ir_sub(ir, ir_get(ir, sum), load_row(ir, IR_STORAGE_F64, 1)));
  ir_else(ir);
  ir_break_if(ir, ir_less(ir, ir_workgroup_index(ir), inner));
  ir_set(ir, total, ir_iadd(ir, ir_get(ir, total), ir_imul(ir, inner, outer)));
  ir_end(ir);
  ir_break_if(ir, ir_less(ir, ir_int(ir, 3), inner));
  ir_end(ir);
  ir_end(ir);
  store_row(ir, IR_STORAGE_F64, 0, ir_get(ir, sum));
  store_row(ir, IR_STORAGE_I32, 1, ir_min(ir, ir_max(ir, ir_get(ir, total), -7), ir_int(ir, 1000)));
}

/* Each task multiplies the row of the one before it, and passes its values between threads through local memory. */
static void build_pipeline(struct ir *ir) {
  ir->config.local_bytes = THREAD_COUNT * sizeof(float);
  const ir_value counters = ir_argument(ir, COUNTERS, IR_POINTER), thread = ir_thread_index(ir);
  const ir_value task = ir_fetch_increment(ir, counters, ir_int(ir, 1));
  struct ir_access local = {.storage = IR_STORAGE_F32, .width = 1, .local = true, .index = thread};
  struct ir_access row = {.storage = IR_STORAGE_F32,
                          .width = 1,
                          .caching = IR_COHERENT,
                          .pointer = ir_argument(ir, OUTPUT, IR_POINTER),
                          .index = ir_imad(ir, task, THREAD_COUNT, thread)};
  ir_value value = 0;
  ir_wait(ir, counters, ir_int(ir, 2), task);
  ir_load(ir, &row, &value);
  value = ir_add(ir, ir_mul(ir, value, ir_real(ir, IR_F32, 0.3)), load_row(ir, IR_STORAGE_F32, 0));
  ir_store(ir, &local, &value);
  ir_barrier(ir);
  local.index = ir_imad(ir, thread, -1, ir_int(ir, THREAD_COUNT - 1));
  ir_load(ir, &local, &value);
  row.index = ir_add_constant(ir, row.index, THREAD_COUNT);
  ir_store(ir, &row, &value);
  ir_signal(ir, counters, ir_int(ir, 2));
}

static void build_many_live_values(struct ir *ir) {
  ir_value values[BYTECODE_PRIVATE_WORDS], sum = load_row(ir, IR_STORAGE_F64, 1);
  for (int i = 0; i < BYTECODE_PRIVATE_WORDS; i++)
    values[i] = ir_add(ir, load_row(ir, IR_STORAGE_F64, 0), ir_real(ir, IR_F64, i + 1));
  for (int i = 0; i < BYTECODE_PRIVATE_WORDS; i++)
    sum = ir_add(ir, ir_mul(ir, sum, ir_real(ir, IR_F64, 0.75)), values[i]);
  store_row(ir, IR_STORAGE_F64, 0, sum);
}

static void build_too_many_live_values(struct ir *ir) {
  ir->config.local_bytes = 60 * 1024;
  build_many_live_values(ir);
}

static void build_far_displacement(struct ir *ir) { store_row(ir, IR_STORAGE_F32, 1 << 30, ir_real(ir, IR_F32, 1)); }

static void build_callback(struct ir *ir) {
  struct ir_access call = make_access(ir, OUTPUT, IR_STORAGE_F32, 1, 0);
  call.function = call.data = ir_argument(ir, INPUT, IR_POINTER);
  ir_store(ir, &call, (ir_value[]){ir_real(ir, IR_F32, 1)});
}

static void build_node_without_form(struct ir *ir) {
  const ir_value value = load_row(ir, IR_STORAGE_F32, 0);
  store_row(ir, IR_STORAGE_F32, 0,
            ir_emit(ir, (struct ir_node){.op = IR_MOD, .type = IR_F32, .operand = {value, value}}));
}

static void translate_case(struct arena *arena, void *context) {
  struct interpreter_case *const test = context;
  struct ir *const ir = ir_begin(arena, "test", THREAD_COUNT);
  test->build(ir);
  test->kernel = ir_finish(ir);
  test->is_supported = bytecode_translate(arena, &test->kernel, 64 * 1024, &test->bytecode);
}

static struct module *compile_and_load(const struct device *device, const struct ir_kernel *kernel) {
  struct binary binary = {};
  struct module *module = nullptr;
  assert_int_equal(device->backend->compile(device, kernel, &binary), TREEFFT_SUCCESS);
  assert_int_equal(device->backend->load(device, &kernel->config, &binary, &module), TREEFFT_SUCCESS);
  free(binary.data);
  return module;
}

/* The data has no NaN or infinity in any format. Returns whether the output changed. */
static bool run_and_unload(const struct device *device, struct module *module, uint8_t *output) {
  const struct backend *const backend = device->backend;
  static uint8_t initial[DATA_BYTES];
  for (unsigned i = 0; i < DATA_BYTES; i++)
    initial[i] = i % 4 == 3 ? 0x3f : (uint8_t)((i * i * 31 + i / 7) % 251 & 0xbf);
  union ir_argument arguments[ARGUMENT_COUNT] = {[TRIP_COUNT].integer = 9};
  for (int slot = INPUT; slot <= COUNTERS; slot++) {
    assert_int_equal(backend->allocate(device, DATA_BYTES, &arguments[slot].pointer), TREEFFT_SUCCESS);
    assert_int_equal(backend->copy(device, arguments[slot].pointer, initial, DATA_BYTES), TREEFFT_SUCCESS);
  }
  memset(arguments[COUNTERS].pointer, 0, COUNTER_COUNT * sizeof(int32_t)); /* the mock's memory is the host's */
  assert_int_equal(backend->launch(device, module, &(struct launch){WORKGROUP_COUNT, .arguments = arguments}),
                   TREEFFT_SUCCESS);
  assert_int_equal(backend->copy(device, output, arguments[OUTPUT].pointer, DATA_BYTES), TREEFFT_SUCCESS);
  for (int slot = INPUT; slot <= COUNTERS; slot++)
    backend->release(device, arguments[slot].pointer);
  backend->unload(device, module);
  return memcmp(output, initial, DATA_BYTES) != 0;
}

static void test_interpreter_matches_compiled_kernels(void **) {
  struct interpreter_case cases[] = {{.build = build_accesses},  {.build = build_pure_forms},
                                     {.build = build_fma_nodes}, {.build = build_loops},
                                     {.build = build_pipeline},  {.build = build_many_live_values}};
  const struct device *device = nullptr;
  assert_int_equal(device_get_current(&device), TREEFFT_SUCCESS);
  struct module *const interpreter = compile_and_load(device, &interpreter_kernel);
  for (struct interpreter_case *test = cases; test < cases + sizeof cases / sizeof *cases; test++) {
    static uint8_t expected[DATA_BYTES], actual[DATA_BYTES];
    struct arena arena = {};
    struct module *module = nullptr;
    assert_int_equal(arena_run(&arena, translate_case, test), TREEFFT_SUCCESS);
    assert_true(test->is_supported);
    assert_int_equal(test->bytecode.register_offset != 0, test->build == build_many_live_values);
    assert_true(run_and_unload(device, compile_and_load(device, &test->kernel), expected));
    assert_int_equal(device->backend->load_bytecode(device, interpreter, &test->bytecode, &module), TREEFFT_SUCCESS);
    run_and_unload(device, module, actual);
    assert_memory_equal(actual, expected, DATA_BYTES);
    arena_free(&arena);
  }
  device->backend->unload(device, interpreter);
}

static void test_translation_declines_unsupported_kernels(void **) {
  void (*const builders[])(struct ir *ir) = {build_too_many_live_values, build_far_displacement, build_callback,
                                             build_node_without_form};
  for (size_t i = 0; i < sizeof builders / sizeof *builders; i++) {
    struct interpreter_case test = {.build = builders[i], .is_supported = true};
    assert_int_equal(arena_run_temporary(translate_case, &test), TREEFFT_SUCCESS);
    assert_false(test.is_supported);
  }
}

static void test_every_computed_opcode_has_a_form(void **) {
  bool is_covered[IR_OPCODE_COUNT] = {[IR_NONE] = true,    [IR_CONSTANT] = true,  [IR_ARGUMENT] = true,
                                      [IR_ALIGNED] = true, [IR_COMPONENT] = true, [IR_SUB] = true,
                                      [IR_NEG] = true,     [IR_FMA] = true};
  for (int i = 0; i < bytecode_form_count; i++)
    is_covered[bytecode_forms[i].op] = true;
  for (int op = 0; op < IR_OPCODE_COUNT; op++)
    if (ir_opcodes[op].class == IR_PURE && !is_covered[op])
      fail_msg("generator/bytecode/forms.c has no row for %s", ir_opcodes[op].name);
}

int main(void) {
  const struct CMUnitTest tests[] = {MOCK_TEST(test_interpreter_matches_compiled_kernels),
                                     MOCK_TEST(test_translation_declines_unsupported_kernels),
                                     MOCK_TEST(test_every_computed_opcode_has_a_form)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
