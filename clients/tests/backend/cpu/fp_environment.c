/* Loading and launching neither depend on nor change the caller's floating-point environment, on the calling thread and
 * on the pool's workers. */
#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#ifdef __x86_64__
#include <pmmintrin.h>
#endif

#include "clients/tests/backend/cpu/test_kernel.h"

enum { THREADS = 1024, WORKGROUPS = 4, TOTAL_THREADS = THREADS * WORKGROUPS, PADDING_STORES = 128 };
enum { INPUT, OUTPUT, COUNTER, AWAITED_SIGNALS };

/* With these, x * FACTOR + SUBNORMAL raises the inexact, overflow, underflow and invalid exceptions. */
static const float special_values[] = {1.0F / 3, -1.0F / 7, FLT_MAX, FLT_MIN, FLT_TRUE_MIN, 0, __builtin_nansf("")};
constexpr float FACTOR = 1.1F;
constexpr float SUBNORMAL = 0x1p-140F;
static float input[TOTAL_THREADS], expected[TOTAL_THREADS];

/* Workgroup 0 can wait for the others, which must then run on another host thread. */
static void build_kernel(struct ir *ir, void *) {
  const ir_value counter = ir_argument(ir, COUNTER, IR_POINTER), index = emit_global_thread_index(ir);
  ir_if(ir, ir_equal(ir, ir_workgroup_index(ir), ir_int(ir, 0)));
  ir_wait(ir, counter, ir_int(ir, 0), ir_int_argument(ir, AWAITED_SIGNALS, 0, WORKGROUPS));
  ir_end(ir);
  const ir_value product = ir_mul(ir, emit_scalar_load(ir, INPUT, IR_STORAGE_F32, index), ir_real(ir, IR_F32, FACTOR));
  const ir_value result = ir_add(ir, product, ir_real(ir, IR_F32, SUBNORMAL));
  /* The repeated stores make the launch expensive enough to use the thread pool. */
  for (int i = 0; i < PADDING_STORES; i++)
    emit_scalar_store(ir, OUTPUT, IR_STORAGE_F32, index, result);
  ir_signal(ir, counter, ir_int(ir, 0));
}

static void build_ir(struct arena *arena, void *kernel) {
  struct ir *const ir = ir_begin(arena, "test", THREADS);
  build_kernel(ir, nullptr);
  *(struct ir_kernel *)kernel = ir_finish(ir);
}

struct fp_state {
  int rounding, flags, traps;
  unsigned mxcsr;
};

static struct fp_state read_fp_state(void) {
  struct fp_state state = {fegetround(), fetestexcept(FE_ALL_EXCEPT), fegetexcept(), 0};
#ifdef __x86_64__
  state.mxcsr = _mm_getcsr();
#endif
  return state;
}

static void check_environment(void (*set_environment)(void)) {
  static float output[TOTAL_THREADS];
  struct arena arena = {0};
  struct ir_kernel kernel;
  assert_int_equal(arena_run(&arena, build_ir, &kernel), TREEFFT_SUCCESS);
  for (int mode = MODE_CHECKED; mode <= MODE_FASTEST; mode++) {
    int32_t counter = 0;
    struct test_kernel test_kernel = {.workgroup_count = WORKGROUPS,
                                      .arguments[AWAITED_SIGNALS].integer = mode == MODE_CHECKED ? 0 : WORKGROUPS - 1};
    bind_buffer(&test_kernel, INPUT, input, sizeof input);
    bind_buffer(&test_kernel, OUTPUT, memset(output, 0, sizeof output), sizeof output);
    bind_buffer(&test_kernel, COUNTER, &counter, sizeof counter);
    const struct device *const device = get_test_device(&test_kernel, mode);
    struct binary binary = {0};
    struct module *module = nullptr;
    assert_int_equal(device->backend->compile(device, &kernel, &binary), TREEFFT_SUCCESS);

    fesetenv(FE_DFL_ENV);
    set_environment();
    const struct fp_state before = read_fp_state();
    treefft_status status = device->backend->load(device, &kernel.config, &binary, &module);
    if (status == TREEFFT_SUCCESS)
      status = launch_test_kernel(&test_kernel, mode, module);
    const struct fp_state after = read_fp_state();
    fesetenv(FE_DFL_ENV);

    device->backend->unload(device, module);
    free(binary.data);
    assert_int_equal(status, TREEFFT_SUCCESS);
    assert_memory_equal(&before, &after, sizeof before);
    for (int i = 0; i < TOTAL_THREADS; i++)
      if (isnan(expected[i]) ? !isnan(output[i]) : output[i] != expected[i])
        fail_msg("mode %d, element %d: got %a, expected %a", mode, i, output[i], expected[i]);
  }
  arena_free(&arena);
}

static void enable_traps(void) { feenableexcept(FE_ALL_EXCEPT); }
static void round_upward(void) { fesetround(FE_UPWARD); }
static void raise_division_flag(void) { feraiseexcept(FE_DIVBYZERO); }

static void test_fp_environment_masks_traps(void **) { check_environment(enable_traps); }
static void test_fp_environment_ignores_rounding_mode(void **) { check_environment(round_upward); }
static void test_fp_environment_preserves_exception_flags(void **) { check_environment(raise_division_flag); }

#ifdef __x86_64__
static void enable_flush_to_zero(void) { _mm_setcsr(_mm_getcsr() | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON); }
static void test_fp_environment_ignores_flush_to_zero(void **) { check_environment(enable_flush_to_zero); }
#endif

int main(void) {
  if (setenv("TREEFFT_THREADS", "4", 1) != 0)
    return EXIT_FAILURE;
  for (int i = 0; i < TOTAL_THREADS; i++) {
    input[i] = special_values[i % COUNT(special_values)];
    expected[i] = fmaf(input[i], FACTOR, SUBNORMAL);
  }
  /* The first test starts the workers, which inherit its enabled traps. */
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_fp_environment_masks_traps),
      cmocka_unit_test(test_fp_environment_ignores_rounding_mode),
      cmocka_unit_test(test_fp_environment_preserves_exception_flags),
#ifdef __x86_64__
      cmocka_unit_test(test_fp_environment_ignores_flush_to_zero),
#endif
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
