/* Loads of integer samples as floating-point values, and callbacks on bfloat16. */
#include <string.h>

#include "clients/tests/backend/cpu/test_kernel.h"
#include "shared/support/half.h"

enum { WORKGROUPS = 2, THREADS = 77, ELEMENTS = WORKGROUPS * THREADS, MAX_STRIDE = 3, INPUT = 0, OUTPUT, FUNCTION };

struct sample_case {
  enum ir_storage storage;
  int width, stride;
  bool is_double;
  bool is_masked;  /* every fifth thread is inactive */
  bool is_rotated; /* the element index is unknown at load time */
};

static alignas(16) unsigned char input[ELEMENTS * MAX_STRIDE * 4];

static void build_sample_load(struct ir *ir, void *context) {
  const struct sample_case *const test_case = context;
  const ir_value thread = emit_global_thread_index(ir);
  const ir_value element = test_case->is_rotated ? ir_mod(ir, ir_add_constant(ir, thread, 1), ELEMENTS) : thread;
  struct ir_access from =
      make_scalar_access(ir, INPUT, test_case->storage, ir_imad(ir, element, test_case->stride * test_case->width, 0));
  struct ir_access to = make_scalar_access(ir, OUTPUT, test_case->is_double ? IR_STORAGE_F64 : IR_STORAGE_F32,
                                           ir_imad(ir, thread, test_case->width, 0));
  from.width = to.width = test_case->width;
  from.type = test_case->is_double ? IR_F64 : IR_F32;
  from.predicate = test_case->is_masked ? ir_less(ir, ir_mod(ir, ir_thread_index(ir), 5), ir_int(ir, 4)) : 0;
  ir_value values[2];
  ir_load(ir, &from, values);
  ir_store(ir, &to, values);
}

static int compute_expected_sample(const struct sample_case *test_case, int thread, int component) {
  if (test_case->is_masked && thread % THREADS % 5 == 4)
    return 0;
  const int scalar = (thread + test_case->is_rotated) % ELEMENTS * test_case->stride * test_case->width + component;
  const bool is_short = ir_storage_bytes(test_case->storage) == 2;
  uint16_t bits = input[scalar];
  if (is_short)
    memcpy(&bits, input + 2 * scalar, sizeof bits);
  const int range = is_short ? 65536 : 256;
  const bool is_signed = test_case->storage == IR_SAMPLE_I8 || test_case->storage == IR_SAMPLE_I16;
  return is_signed && bits >= range / 2 ? bits - range : bits;
}

static void check_sample_load(struct sample_case *test_case) {
  static alignas(16) union {
    float singles[2 * ELEMENTS];
    double doubles[2 * ELEMENTS];
  } output;
  struct test_kernel test_kernel = {build_sample_load, test_case, .threads = THREADS, .workgroup_count = WORKGROUPS};
  bind_buffer(&test_kernel, INPUT, input, sizeof input);
  bind_buffer(&test_kernel, OUTPUT, &output, sizeof output);
  for (int mode = 0; mode < count_execution_modes(); mode++) {
    memset(&output, 0x3c, sizeof output);
    assert_kernel_succeeds(&test_kernel, mode);
    for (int i = 0; i < ELEMENTS * test_case->width; i++)
      assert_true((test_case->is_double ? output.doubles[i] : output.singles[i]) ==
                  compute_expected_sample(test_case, i / test_case->width, i % test_case->width));
  }
}

static void test_samples_convert_to_floating_point(void **) {
  for (size_t i = 0; i < sizeof input; i++)
    input[i] = (unsigned char)random_bits(1, i);
  /* The sanitizer's poison pattern is a valid sample. */
  memcpy(input, (uint16_t[]){0xfff5, 0xfff5}, 4);
  for (enum ir_storage storage = IR_SAMPLE_I8; storage <= IR_SAMPLE_U16; storage++)
    for (int i = 0; i < 32; i++)
      check_sample_load(&(struct sample_case){storage, 1 + i % 2, i & 2 ? MAX_STRIDE : 1, i & 4, i & 8, i & 16});
}

struct bfloat16_pair {
  uint16_t x, y;
};

static struct bfloat16_pair load_pair(const void *base, size_t offset, void *data, void *unused) {
  (void)base, (void)data, (void)unused;
  return (struct bfloat16_pair){bfloat16_from_float((float)offset), bfloat16_from_float(0.75F)};
}

static void store_scalar(uint16_t *base, size_t offset, uint16_t value, void *data, void *unused) {
  (void)data, (void)unused;
  base[offset] = value;
}

static void build_calls(struct ir *ir, void *) {
  struct ir_access from =
      make_scalar_access(ir, INPUT, IR_STORAGE_BF16, ir_imad(ir, emit_global_thread_index(ir), 2, 0));
  struct ir_access to = make_scalar_access(ir, OUTPUT, IR_STORAGE_BF16, emit_global_thread_index(ir));
  from.width = 2;
  from.data = to.data = from.pointer;
  from.function = ir_argument(ir, FUNCTION, IR_POINTER);
  to.function = ir_argument(ir, FUNCTION + 1, IR_POINTER);
  ir_value values[2];
  ir_load(ir, &from, values);
  ir_store(ir, &to, (ir_value[]){ir_mul(ir, values[0], values[1])});
}

static void test_callback_passes_bfloat16_as_bits(void **) {
  uint16_t output[ELEMENTS];
  struct test_kernel test_kernel = {build_calls, .threads = THREADS, .workgroup_count = WORKGROUPS};
  bind_buffer(&test_kernel, INPUT, input, sizeof input);
  bind_buffer(&test_kernel, OUTPUT, output, sizeof output);
  test_kernel.arguments[FUNCTION].pointer = load_pair;
  test_kernel.arguments[FUNCTION + 1].pointer = store_scalar;
  for (int mode = 0; mode < count_execution_modes(); mode++) {
    memset(output, 0x3c, sizeof output);
    assert_kernel_succeeds(&test_kernel, mode);
    for (int i = 0; i < ELEMENTS; i++)
      assert_int_equal(output[i], bfloat16_from_float(0.75F * (float)i));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_samples_convert_to_floating_point),
                                     cmocka_unit_test(test_callback_passes_bfloat16_as_bits)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
