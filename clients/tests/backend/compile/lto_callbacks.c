/* Linked callbacks with the real NVRTC and nvJitLink, which need no GPU. */
#include <stdio.h>
#include <stdlib.h>

#include "clients/tests/assertions.h"
#include "library/backend/gpu/compiler/compiler.h"

static treefft_kernel_info last_kernel;

static void record_kernel(void *, const treefft_kernel_info *kernel) { last_kernel = *kernel; }

static const treefft_target target = {.name = "sm_90", .on_kernel = record_kernel};

/* One module with a load and a store callback, whose signatures are cuFFT's. The caller frees the data. */
static struct binary compile_callbacks(const char *load_type, const char *store_type, int offset_mask) {
  char source[512];
  snprintf(source, sizeof source,
           "__device__ %s load(void *base, unsigned long long offset, void *, void *) {\n"
           "  return ((%s *)base)[offset ^ %d];\n}\n"
           "__device__ void bytes(void *, unsigned long long offset, %s value, void *data, void *) {\n"
           "  ((%s *)data)[offset] = value;\n}\n",
           load_type, load_type, offset_mask, store_type, store_type);
  struct binary code = {};
  assert_int_equal(compile_for_linker(profile_find(target.name), source, &code, &(struct compiler_identity){}),
                   TREEFFT_SUCCESS);
  return code;
}

static treefft_status precompile_with_callbacks(treefft_problem problem, const struct binary *code,
                                                const char *load_symbol) {
  problem.rank = 1;
  problem.shape[0] = 16;
  problem.input.linked = &(treefft_linked_callback){load_symbol, code->data, code->bytes};
  problem.output.linked = &(treefft_linked_callback){"bytes", code->data, code->bytes};
  return treefft_precompile(&problem, nullptr, &target);
}

/* A callback that was not inlined would need a stack. */
static void test_every_element_type_links(void **) {
  static const char *const types[2][2] = {{"float", "float2"}, {"double", "double2"}};
  for (treefft_precision precision = TREEFFT_SINGLE; precision <= TREEFFT_DOUBLE; precision++)
    for (treefft_kind kind = TREEFFT_R2C; kind <= TREEFFT_C2R; kind++) {
      const struct binary code =
          compile_callbacks(types[precision][kind == TREEFFT_C2R], types[precision][kind == TREEFFT_R2C], 0);
      if (precompile_with_callbacks((treefft_problem){.kind = kind, .precision = precision}, &code, "load"))
        fail_msg("%s", treefft_last_error());
      assert_true(last_kernel.registers > 0 && last_kernel.scratch_bytes == 0);
      free(code.data);
    }
}

static void test_cache_key_covers_code(void **) {
  static const int offset_masks[] = {1, 2, 1};
  for (int i = 0; i < 3; i++) {
    const struct binary code = compile_callbacks("float2", "float2", offset_masks[i]);
    assert_int_equal(precompile_with_callbacks((treefft_problem){}, &code, "load"), TREEFFT_SUCCESS);
    assert_int_equal(last_kernel.compiled, i < 2);
    free(code.data);
  }
}

static void test_link_errors_include_linker_log(void **) {
  const struct binary code = compile_callbacks("float2", "float2", 0);
  assert_invalid(precompile_with_callbacks((treefft_problem){}, &code, "missing"), "_Z7missingPvyS_S_");
  assert_invalid(precompile_with_callbacks((treefft_problem){}, &(struct binary){(char[64]){"text"}, 64}, "load"),
                 "nvJitLink cannot link a kernel with load and bytes");
  assert_refused(precompile_with_callbacks((treefft_problem){.precision = TREEFFT_HALF}, &code, "load"),
                 TREEFFT_UNSUPPORTED, "single or double");
  free(code.data);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_every_element_type_links),
                                     cmocka_unit_test(test_cache_key_covers_code),
                                     cmocka_unit_test(test_link_errors_include_linker_log)};
  if (treefft_cache_configure(&(treefft_cache_settings){.path = ":memory:"}))
    return EXIT_FAILURE;
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
