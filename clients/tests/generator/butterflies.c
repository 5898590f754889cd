/* The generated butterfly of every radix, run on the CPU back end and compared with a direct DFT. */
#include <float.h>

#include "clients/tests/backend/cpu/test_kernel.h"
#include "clients/tests/generator/direct_dft.h"
#include "generator/codelets/butterfly.h"

enum { THREADS = 8, SCALARS = 2 * MAX_RADIX * THREADS };

struct butterfly_case {
  int radix;
  enum ir_storage storage;
};

/* Each thread transforms its own row, in place. */
static void build(struct ir *ir, void *context) {
  const struct butterfly_case *const test_case = context;
  const ir_value row = ir_imad(ir, ir_thread_index(ir), 2 * test_case->radix, 0);
  struct ir_complex x[MAX_RADIX];
  for (int i = 0; i < test_case->radix; i++) {
    x[i].re = emit_scalar_load(ir, 0, test_case->storage, ir_add_constant(ir, row, 2 * i));
    x[i].im = emit_scalar_load(ir, 0, test_case->storage, ir_add_constant(ir, row, 2 * i + 1));
  }
  emit_butterfly(ir, test_case->radix, x);
  for (int i = 0; i < test_case->radix; i++) {
    emit_scalar_store(ir, 0, test_case->storage, ir_add_constant(ir, row, 2 * i), x[i].re);
    emit_scalar_store(ir, 0, test_case->storage, ir_add_constant(ir, row, 2 * i + 1), x[i].im);
  }
}

/* Returns the relative L2 error. */
static long double measure_error(struct butterfly_case test_case) {
  static float floats[SCALARS];
  static double doubles[SCALARS];
  static long double complex input[SCALARS / 2];
  const int count = test_case.radix * THREADS;
  for (int i = 0; i < 2 * count; i++)
    doubles[i] = floats[i] = (float)(random_unit((uint64_t)test_case.radix, (uint64_t)i) - 0.5);
  for (int i = 0; i < count; i++)
    input[i] = doubles[2 * i] + I * doubles[2 * i + 1];
  const bool single = test_case.storage == IR_STORAGE_F32;
  struct test_kernel test_kernel = {build, &test_case, .threads = THREADS};
  bind_buffer(&test_kernel, 0, single ? (void *)floats : (void *)doubles, single ? sizeof floats : sizeof doubles);
  assert_kernel_succeeds(&test_kernel, MODE_FASTEST);

  long double error = 0, norm = 0;
  for (int i = 0; i < count; i++) {
    const long double complex expected =
        direct_dft(&input[i - i % test_case.radix], test_case.radix, i % test_case.radix);
    const long double complex actual =
        single ? floats[2 * i] + I * floats[2 * i + 1] : doubles[2 * i] + I * doubles[2 * i + 1];
    error = hypotl(error, cabsl(actual - expected));
    norm = hypotl(norm, cabsl(expected));
  }
  return error / norm;
}

static void test_butterfly_matches_direct_dft(void **) {
  for (int radix = 1; radix <= MAX_RADIX; radix++) {
    const long double single = measure_error((struct butterfly_case){radix, IR_STORAGE_F32}) / FLT_EPSILON;
    const long double double_error = measure_error((struct butterfly_case){radix, IR_STORAGE_F64}) / DBL_EPSILON;
    if (!(single < 2 && double_error < 2))
      fail_msg("radix %d: the error is %Lg epsilons in single precision and %Lg in double", radix, single,
               double_error);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_butterfly_matches_direct_dft)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
