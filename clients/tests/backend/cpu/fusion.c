/* Superinstructions give the same bits as the checked mode, which does not fuse micro-ops. */
#include <string.h>

#include "clients/tests/backend/cpu/test_kernel.h"
#include "generator/codelets/butterfly.h"
#include "library/backend/cpu/module.h"

enum { THREADS = 300, MAX_POINTS = 32, SCALARS = 2 * THREADS * MAX_POINTS };

struct butterfly_case {
  int radix;
  enum ir_storage storage;
};

static struct ir_access make_element_access(struct ir *ir, const struct butterfly_case *test_case, int slot, int i) {
  struct ir_access access = make_scalar_access(
      ir, slot, test_case->storage, ir_imad(ir, ir_add_constant(ir, ir_thread_index(ir), i * THREADS), 2, 0));
  access.width = 2;
  return access;
}

/* A butterfly, then products with its first input and with that input's conjugate. */
static void build(struct ir *ir, void *context) {
  const struct butterfly_case *const test_case = context;
  struct ir_complex x[MAX_POINTS] = {0};
  for (int i = 0; i < test_case->radix; i++) {
    const struct ir_access access = make_element_access(ir, test_case, 0, i);
    ir_value parts[2];
    ir_load(ir, &access, parts);
    x[i] = (struct ir_complex){parts[0], parts[1]};
  }
  const struct ir_complex factor = x[0];
  emit_butterfly(ir, test_case->radix, x);
  for (int i = 0; i < test_case->radix; i++) {
    const struct ir_access access = make_element_access(ir, test_case, 1, i);
    const struct ir_complex product = complex_mul(ir, x[i], i % 2 ? factor : complex_conjugate(ir, factor));
    ir_store(ir, &access, (ir_value[]){product.re, product.im});
  }
}

union reals {
  float f32[SCALARS];
  double f64[SCALARS];
  unsigned char bytes[SCALARS * sizeof(double)];
};

static void check_butterfly(struct butterfly_case test_case, bool *seen) {
  static alignas(16) union reals input;
  static alignas(16) union reals outputs[2];
  for (int i = 0; i < SCALARS; i++)
    if (test_case.storage == IR_STORAGE_F32)
      input.f32[i] = (float)random_input(1, false, i, 0);
    else
      input.f64[i] = random_input(1, false, i, 0);
  struct test_kernel test_kernel = {build, &test_case, .threads = THREADS};
  bind_buffer(&test_kernel, 0, &input, sizeof input);
  for (int mode = 0; mode < count_execution_modes(); mode++) {
    union reals *const output = &outputs[mode != MODE_CHECKED];
    bind_buffer(&test_kernel, 1, memset(output, 0, sizeof *output), sizeof *output);
    struct module *const module = load_test_kernel(&test_kernel, mode);
    assert_int_equal(launch_test_kernel(&test_kernel, mode, module), TREEFFT_SUCCESS);
    for (const struct cpu_instruction *instruction = module->code; instruction->operation != OP_STOP; instruction++)
      seen[instruction->operation] = true;
    module_unload(get_test_device(&test_kernel, mode), module);
    assert_int_equal(memcmp(output->bytes, outputs[0].bytes, sizeof output->bytes), 0);
  }
}

static void test_fusion_preserves_bits(void **) {
  static const int radices[] = {2, 3, 5, 8, 12, 13, 16, 27, 32};
  bool seen[OP_STOP] = {0};
  for (int i = 0; i < COUNT(radices); i++) {
    check_butterfly((struct butterfly_case){radices[i], IR_STORAGE_F32}, seen);
    check_butterfly((struct butterfly_case){radices[i], IR_STORAGE_F64}, seen);
  }
  for (int fused = OP_BUTTERFLY; fused < OP_LOAD; fused++)
    assert_true(seen[fused]);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_fusion_preserves_bits)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
