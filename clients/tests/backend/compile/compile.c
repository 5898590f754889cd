/* Compiles a representative set of kernels with one toolchain for one target, with no GPU: test_compile TOOLCHAIN
 * TARGET. On AMD none may spill. On NVIDIA the planner's cap on registers may trade a few spills for occupancy. */
#include <elf.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xxhash.h>

#include "clients/tests/backend/compile/sources.h"
#include "generator/hip/emit.h"
#include "library/backend/gpu/compiler/compiler.h"
#include "library/runtime/compile/compile_queue.h"
#include "shared/support/error.h"

static const struct profile *target;
static treefft_status (*compile)(const struct profile *profile, const char *source, struct binary *binary);
static atomic_int kernel_count, failure_count;

/* Frees the binary. */
static void check_binary(const char *origin, const char *name, treefft_status status, struct binary *binary,
                         bool has_stack) {
  struct kernel_report report = {0};
  const bool compiled = !status && !binary_get_report(target->vendor, binary, &report);
  free(binary->data);
  /* A kernel that calls a function has a stack. */
  const bool spills = report.spilled_registers > 0 || (report.scratch_bytes > 0 && !has_stack);
  const bool passes = compiled && report.registers > 0 && report.local_bytes <= target->workgroup_local_bytes &&
                      !(spills && target->vendor == VENDOR_AMD);
  printf("%s %s, %s: %" PRId64 " registers, %" PRId64 " spilled, %" PRId64 " bytes of scratch %s\n",
         passes ? "ok    " : "FAILED", origin, name, report.registers, report.spilled_registers, report.scratch_bytes,
         compiled ? "" : error_get_message());
  kernel_count++;
  failure_count += !passes;
}

static void check_source(const char *origin, const char *name, const char *source, bool has_stack) {
  struct binary binary = {};
  check_binary(origin, name, compile(target, source, &binary), &binary, has_stack);
}

static void check_kernel(struct arena *arena, const char *origin, const struct ir_kernel *kernel, bool has_stack) {
  struct binary binary = {};
  check_binary(origin, kernel->config.name, compile_within_spill_limit(arena, compile, target, kernel, &binary),
               &binary, has_stack);
}

static void check_sources(void (*generate_sources)(const struct profile *profile, source_sink *sink)) {
  kernel_count = failure_count = 0;
  generate_sources(target, check_source);
  assert_true(kernel_count > 0);
  assert_int_equal(failure_count, 0);
}

static void test_every_ir_construct_compiles(void **) { check_sources(generate_construct_sources); }

static void check_plan_kernels(struct arena *arena, void *) { generate_plan_kernels(arena, target, check_kernel); }

static void test_every_plan_kind_compiles(void **) {
  kernel_count = failure_count = 0;
  if (arena_run_temporary(check_plan_kernels, nullptr))
    fail_msg("%s", error_get_message());
  assert_true(kernel_count > 0);
  assert_int_equal(failure_count, 0);
}

static void compile_interpreter(struct arena *arena, void *binary) {
  arena_require(arena, compile(target, emit_hip(arena, &interpreter_kernel), binary));
}

/* Its private memory is the registers of the interpreted kernel, and a copy of the parameter would add to it. */
static void test_interpreter_compiles_with_small_frame(void **) {
  struct binary binary = {};
  struct kernel_report report;
  if (arena_run_temporary(compile_interpreter, &binary))
    fail_msg("%s", error_get_message());
  assert_int_equal(binary_get_report(target->vendor, &binary, &report), TREEFFT_SUCCESS);
  assert_in_range(report.scratch_bytes, 4 * BYTECODE_PRIVATE_WORDS, 1024);
  free(binary.data);
}

static atomic_bool is_compiling, has_compiled;

static treefft_status compile_in_background(const struct device *, const struct ir_kernel *, struct binary *binary) {
  is_compiling = true;
  const treefft_status status = arena_run_temporary(compile_interpreter, binary);
  has_compiled = status == TREEFFT_SUCCESS;
  return status;
}

static void exit_with_compilation_result(void) { _exit(has_compiled ? EXIT_SUCCESS : EXIT_FAILURE); }

/* It runs first, so that the background thread loads the compiler. The last handler that is registered runs first,
 * like those of the compiler's static objects. */
static void test_exit_handlers_run_after_background_compiler(void **) {
  fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    static const struct backend backend = {.compile = compile_in_background};
    static struct device device = {.backend = &backend};
    device.profile = *target;
    struct compile_job *job = nullptr;
    if (store_configure(&(treefft_cache_settings){.no_read = true, .no_write = true}) ||
        compile_job_acquire(&device, &interpreter_program, &job) || compile_job_schedule(job, 0))
      _exit(EXIT_FAILURE);
    while (!is_compiling)
      usleep(1000);
    exit(atexit(exit_with_compilation_result) ? EXIT_FAILURE : EXIT_SUCCESS);
  }
  int status = -1;
  assert_int_equal(waitpid(child, &status, 0), child);
  assert_int_equal(status, 0);
}

static void test_error_message_includes_compiler_log(void **) {
  struct binary binary = {0};
  assert_int_equal(compile(target, "#error a deliberate error\n", &binary), TREEFFT_DEVICE_ERROR);
  assert_non_null(strstr(error_get_message(), "a deliberate error"));
}

static void test_source_callbacks_compile(void **) { check_sources(generate_callback_sources); }

static void test_source_errors_are_invalid_arguments(void **) {
  static const struct {
    const char *load, *store, *file;
    int line;
  } cases[] = {{"T value = base[offset];\n\nreturn value * gain;", "base[offset] = value", "input.source", 3},
               {"base[offset]", "\nvalue * 2;", "output.source", 2},
               {"T value = base[offset];", "base[offset] = value", "input.source", 2}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    char *const source = generate_callback_kernel(IR_STORAGE_F32, 2, cases[i].load, cases[i].store);
    struct binary binary = {0};
    const treefft_status status = compile(target, source, &binary);
    free(source);
    assert_int_equal(status, TREEFFT_INVALID_ARGUMENT);
    char location[64];
    snprintf(location, sizeof location, "%s%c%d", cases[i].file, target->vendor == VENDOR_AMD ? ':' : '(',
             cases[i].line);
    if (!strstr(error_get_message(), location))
      fail_msg("no %s in: %s", location, error_get_message());
  }
}

static void count_kernel(void *, const treefft_kernel_info *kernel) {
  kernel_count++;
  failure_count += kernel->scratch_bytes > 0 && target->vendor == VENDOR_AMD;
}

static void test_precompile_accepts_source_callbacks(void **) {
  const treefft_target gpu = {.name = target->name, .hipcc = compile == compile_with_hipcc, .on_kernel = count_kernel};
  treefft_problem problem = {.rank = 1,
                             .shape = {1024},
                             .batch = 10000,
                             .input.source = "base[offset] * ((const complex *)data)[offset % 1024]",
                             .output.source = "if (offset % 1024 >= 100) value *= 0.5; base[offset] = value;"};
  kernel_count = failure_count = 0;
  assert_int_equal(treefft_cache_configure(&(treefft_cache_settings){.no_read = true}), TREEFFT_SUCCESS);
  assert_int_equal(treefft_precompile(&problem, nullptr, &gpu), TREEFFT_SUCCESS);
  assert_true(kernel_count > 0 && failure_count == 0);
  problem.output.source = "base[offset] = value * gain";
  assert_int_equal(treefft_precompile(&problem, nullptr, &gpu), TREEFFT_INVALID_ARGUMENT);
  assert_non_null(strstr(treefft_last_error(), "gain"));
}

/* An array with a variable index cannot live in registers. */
static void test_report_counts_scratch_bytes(void **) {
  static const char source[] = "extern \"C\" __attribute__((global)) void indexed(int *data) {\n"
                               "  volatile int array[300];\n"
                               "  array[data[0]] = 1;\n"
                               "  data[1] = array[data[2]];\n"
                               "}\n";
  struct binary binary = {0};
  struct kernel_report report;
  assert_int_equal(compile(target, source, &binary), TREEFFT_SUCCESS);
  assert_int_equal(binary_get_report(target->vendor, &binary, &report), TREEFFT_SUCCESS);
  assert_in_range(report.scratch_bytes, 1200, 1300);
  binary.bytes = 40;
  assert_int_equal(binary_get_report(target->vendor, &binary, &report), TREEFFT_UNSUPPORTED);
  free(binary.data);
}

/* Hashes only the .text section, because the symbol table depends on the source text. hipcc wraps the ELF in a bundle.
 */
static uint64_t hash_machine_code(const struct binary *binary) {
  const char *const elf = memmem(binary->data, binary->bytes, ELFMAG, SELFMAG);
  assert_non_null(elf);
  Elf64_Ehdr header;
  memcpy(&header, elf, sizeof header);
  for (size_t i = 0; i < header.e_shnum; i++) {
    Elf64_Shdr section;
    memcpy(&section, elf + header.e_shoff + i * sizeof section, sizeof section);
    if (section.sh_flags & SHF_EXECINSTR)
      return XXH3_64bits(elf + section.sh_offset, section.sh_size);
  }
  fail_msg("the binary has no executable section");
  return 0;
}

static uint64_t compile_and_hash(const char *expression) {
  char source[256];
  snprintf(source, sizeof source, "extern \"C\" __attribute__((global)) void evaluate(float *x) { x[0] = %s; }\n",
           expression);
  struct binary binary = {};
  assert_int_equal(compile(target, source, &binary), TREEFFT_SUCCESS);
  const uint64_t hash = hash_machine_code(&binary);
  free(binary.data);
  return hash;
}

/* A compiler that contracts gives the same machine code for the separate and the fused expression. */
static void test_compiler_does_not_contract(void **) {
  const uint64_t separate = compile_and_hash("x[1] * x[2] + x[3]");
  assert_int_equal(separate, compile_and_hash("(x[1] * x[2]) + x[3]"));
  assert_int_not_equal(separate, compile_and_hash(target->vendor == VENDOR_AMD ? "__builtin_fmaf(x[1], x[2], x[3])"
                                                                               : "__fmaf_rn(x[1], x[2], x[3])"));
}

static void check_reserved_registers(void *, const char *, const char *source) {
  /* 128 vector registers, and on CDNA (wave 64) also 64 accumulation registers. */
  const int64_t expected = target->wave_size == 64 ? 192 : 128;
  struct binary binary = {};
  struct kernel_report report = {};
  kernel_count++;
  failure_count += compile(target, source, &binary) || binary_get_report(target->vendor, &binary, &report) ||
                   report.registers < expected;
  free(binary.data);
}

static void test_pointer_callbacks_reserve_callee_registers(void **) {
  if (target->vendor != VENDOR_AMD)
    skip();
  const treefft_problem problem = {.rank = 1, .shape = {64}, .batch = 10000, .output.callback = true};
  const treefft_options options = {.profile = target->name, .on_source = check_reserved_registers};
  treefft_plan *plan = nullptr;
  kernel_count = failure_count = 0;
  assert_int_equal(treefft_plan_create(&plan, &problem, &options), TREEFFT_SUCCESS);
  treefft_plan_destroy(plan);
  assert_true(kernel_count > 0);
  assert_int_equal(failure_count, 0);
}

int main(int argument_count, char **arguments) {
  target = argument_count == 3 ? profile_find(arguments[2]) : nullptr;
  if (!target) {
    fprintf(stderr, "usage: test_compile hipcc|hiprtc|nvrtc TARGET\n");
    return EXIT_FAILURE;
  }
  compile = strcmp(arguments[1], "hipcc") == 0 ? compile_with_hipcc : compile_for_target;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_exit_handlers_run_after_background_compiler),
      cmocka_unit_test(test_interpreter_compiles_with_small_frame),
      cmocka_unit_test(test_every_ir_construct_compiles),
      cmocka_unit_test(test_every_plan_kind_compiles),
      cmocka_unit_test(test_error_message_includes_compiler_log),
      cmocka_unit_test(test_source_callbacks_compile),
      cmocka_unit_test(test_source_errors_are_invalid_arguments),
      cmocka_unit_test(test_precompile_accepts_source_callbacks),
      cmocka_unit_test(test_report_counts_scratch_bytes),
      cmocka_unit_test(test_compiler_does_not_contract),
      cmocka_unit_test(test_pointer_callbacks_reserve_callee_registers),
  };
  /* The language of source callbacks depends on the compiler and not on the target, so each compiler's CDNA target is
   * enough. */
  if (strncmp(target->name, "gfx1", 4) == 0)
    cmocka_set_skip_filter("*source*");
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
