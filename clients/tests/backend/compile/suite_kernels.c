/* Judges the kernels of the speed suite by their machine code for an AMD GPU: test_suite_kernels TARGET. Clang compiles
 * them with the remedies against spills that a plan uses. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "clients/common/cli/suite.h"
#include "clients/tests/backend/compile/sources.h"
#include "generator/hip/emit.h"
#include "kernels/launch/kernel.h"
#include "library/backend/gpu/compiler/compiler.h"
#include "library/runtime/planning.h"
#include "shared/support/error.h"
#include "shared/support/integer_math.h"

constexpr int MAX_KERNELS = 1024;
constexpr int MAX_STORE_WORDS = 4;

static const struct profile *target;

/* Counts of instructions, and figures, in a kernel's assembly. */
struct assembly_statistics {
  int64_t packed_count, scalar_count;       /* single-precision arithmetic */
  int64_t store_count[MAX_STORE_WORDS + 1]; /* of global stores, by their 32-bit words */
  int64_t waves_per_simd;                   /* that the kernel's registers and local memory allow */
};

static struct assembly_statistics latest_assembly;
static int compilation_count;

/* Each distinct kernel of the suite. */
static struct compiled_kernel {
  char title[2 * SHAPE_BYTES];
  uint64_t source_hash;
  struct launch_config config;
  struct kernel_report report;
  struct assembly_statistics assembly;
} kernels[MAX_KERNELS];
static int kernel_count;

static FILE *open_target_file(const char *extension, const char *mode) {
  char path[64];
  snprintf(path, sizeof path, "suite_%s.%s", target->name, extension);
  FILE *const file = fopen(path, mode);
  assert_non_null(file);
  return file;
}

static bool has_prefix(const char *text, const char *prefix) { return strncmp(text, prefix, strlen(prefix)) == 0; }

static struct assembly_statistics read_assembly(void) {
  static const char occupancy_label[] = "; Occupancy:", store_prefix[] = "\tglobal_store_dword";
  static const char *const operations[] = {"add", "sub", "mul", "fma", "mac", "mad"};
  struct assembly_statistics statistics = {};
  FILE *const file = open_target_file("s", "r");
  for (char line[1024]; fgets(line, sizeof line, file);) {
    if (has_prefix(line, occupancy_label))
      statistics.waves_per_simd = strtol(line + strlen(occupancy_label), nullptr, 10);
    if (has_prefix(line, store_prefix))
      statistics.store_count[line[strlen(store_prefix)] == 'x' ? line[strlen(store_prefix) + 1] - '0' : 1]++;
    if (!has_prefix(line, "\tv_") || !strstr(line, "_f32"))
      continue;
    const bool is_packed = has_prefix(line, "\tv_pk_");
    for (size_t i = 0; i < sizeof operations / sizeof *operations; i++)
      *(is_packed ? &statistics.packed_count : &statistics.scalar_count) +=
          has_prefix(line + strlen(is_packed ? "\tv_pk_" : "\tv_"), operations[i]);
  }
  fclose(file);
  return statistics;
}

/* The binary is not linked, which its metadata does not need. */
static treefft_status compile_with_clang(const struct profile *profile, const char *source, struct binary *binary) {
  FILE *file = open_target_file("hip", "w");
  assert_true(fputs(source, file) >= 0 && fclose(file) == 0);
  char command[1024];
  snprintf(command, sizeof command,
           "target=%s && " CLANG " -x hip --cuda-device-only -nogpulib -nogpuinc --offload-arch=$target -std=c++17 -O3 "
           "-S suite_$target.hip -o suite_$target.s && " CLANG
           " -target amdgcn-amd-amdhsa -mcpu=$target -c suite_$target.s -o suite_$target.o",
           profile->name);
  assert_int_equal(system(command), 0); /* NOLINT(bugprone-command-processor,cert-env33-c) */
  compilation_count++;
  latest_assembly = read_assembly();

  constexpr size_t MAX_BINARY_BYTES = 1 << 22;
  binary->data = malloc(MAX_BINARY_BYTES);
  assert_non_null(binary->data);
  file = open_target_file("o", "r");
  binary->bytes = fread(binary->data, 1, MAX_BINARY_BYTES, file);
  fclose(file);
  return TREEFFT_SUCCESS;
}

static struct schedule plan_problem(struct arena *arena, treefft_problem *problem) {
  arena_require(arena, layout_resolve(problem));
  return plan_request(arena, &(struct planning_target){target, target->name, false}, problem,
                      &(treefft_options){.no_wisdom = true}, nullptr);
}

static void add_kernel(struct arena *arena, const struct problem_cells *cells, const struct kernel_program *program) {
  struct table_list tables = {};
  const struct ir_kernel ir = kernel_generate(arena, program, "fft", &tables);
  const char *const source = emit_hip(arena, &ir);
  const uint64_t source_hash = XXH3_64bits(source, strlen(source));
  for (int i = 0; i < kernel_count; i++)
    if (kernels[i].source_hash == source_hash)
      return;
  assert_true(kernel_count < MAX_KERNELS);
  struct compiled_kernel *const kernel = &kernels[kernel_count++];
  struct binary binary = {};
  arena_require(arena, compile_within_spill_limit(arena, compile_with_clang, target, &ir, &binary));
  *kernel = (struct compiled_kernel){.source_hash = source_hash, .config = ir.config, .assembly = latest_assembly};
  snprintf(kernel->title, sizeof kernel->title, "%s %s %s", cells->kind, cells->precision, cells->shape);
  arena_require(arena, binary_get_report(VENDOR_AMD, &binary, &kernel->report));
  free(binary.data);
}

static void compile_problem(struct arena *arena, void *problem) {
  const struct schedule schedule = plan_problem(arena, problem);
  const struct problem_cells cells = format_problem_cells(problem);
  for (int i = 0; i < schedule.launch_count; i++)
    add_kernel(arena, &cells, schedule.launch[i].kernel);
}

static int compile_suite(void **) {
  struct suite suite = {};
  assert_int_equal(suite_read(SUITE, &suite), TREEFFT_SUCCESS);
  for (size_t i = 0; i < suite.count; i++)
    if (arena_run_temporary(compile_problem, &suite.entries[i].problem))
      fail_msg("row %zu: %s", i + 1, error_get_message());
  free(suite.entries);
  printf("%d distinct kernels took %d compilations\n", kernel_count, compilation_count);
  return kernel_count ? 0 : -1;
}

static void test_kernels_do_not_spill(void **) {
  int failure_count = 0;
  for (const struct compiled_kernel *kernel = kernels; kernel < kernels + kernel_count; kernel++)
    if (kernel->report.scratch_bytes || kernel->report.spilled_registers) {
      failure_count++;
      printf("%s: %" PRId64 " registers are spilled, to %" PRId64 " bytes\n", kernel->title,
             kernel->report.spilled_registers, kernel->report.scratch_bytes);
    }
  assert_int_equal(failure_count, 0);
}

static void test_kernels_have_planned_occupancy(void **) {
  const struct allocation_rules *const rules = &target->allocation;
  int failure_count = 0;
  for (const struct compiled_kernel *kernel = kernels; kernel < kernels + kernel_count; kernel++) {
    const int64_t wave_count = divide_up(kernel->config.threads, target->wave_size);
    const int64_t local_bytes = round_up(maximum(kernel->report.local_bytes, 1), rules->local_granule_bytes);
    const int64_t workgroup_count = minimum(kernel->assembly.waves_per_simd * rules->scheduler_count / wave_count,
                                            target->unit_local_bytes / local_bytes);
    if (workgroup_count < kernel->config.resident_workgroups) {
      failure_count++;
      printf("%s: %" PRId64 " registers and %" PRId64 " local bytes allow %" PRId64
             " workgroups of %d threads, not %d\n",
             kernel->title, kernel->report.registers, local_bytes, workgroup_count, kernel->config.threads,
             kernel->config.resident_workgroups);
    }
  }
  assert_int_equal(failure_count, 0);
}

static void test_gfx942_arithmetic_is_packed(void **) {
  int64_t packed_count = 0, total_count = 0;
  for (const struct compiled_kernel *kernel = kernels; kernel < kernels + kernel_count; kernel++) {
    packed_count += 2 * kernel->assembly.packed_count;
    total_count += 2 * kernel->assembly.packed_count + kernel->assembly.scalar_count;
  }
  printf("%" PRId64 " of %" PRId64 " single-precision operations are packed\n", packed_count, total_count);
  assert_true(total_count > 0 && 100 * packed_count >= 80 * total_count);
}

/* Whether a kernel of a complex transform in that precision has only stores that are wider than an element. */
static bool has_merged_stores(const char *title_prefix, int element_words) {
  for (const struct compiled_kernel *kernel = kernels; kernel < kernels + kernel_count; kernel++) {
    const int64_t *const store_count = kernel->assembly.store_count;
    if (has_prefix(kernel->title, title_prefix) && !store_count[element_words] &&
        store_count[2 * element_words] + store_count[MAX_STORE_WORDS] > 0)
      return true;
  }
  return false;
}

static void test_gfx942_stores_are_merged(void **) {
  assert_true(has_merged_stores("c2c single", 2));
  assert_true(has_merged_stores("c2c half", 1));
}

struct kernel_limits {
  int max_count[MAX_KERNELS], row_count;
};

/* The limit is in the last column. */
static treefft_status parse_kernel_limit(void *context, bool is_header, const struct cells *cells) {
  struct kernel_limits *const limits = context;
  if (!is_header)
    limits->max_count[limits->row_count++] = (int)strtol(cells->texts[cells->count - 1], nullptr, 10);
  return TREEFFT_SUCCESS;
}

struct counted_problem {
  treefft_problem problem;
  int launch_count;
};

static void count_launches(struct arena *arena, void *context) {
  struct counted_problem *const counted = context;
  counted->launch_count = plan_problem(arena, &counted->problem).launch_count;
}

static void test_gfx942_plans_keep_kernel_counts(void **) {
  struct kernel_limits limits = {};
  struct suite suite = {};
  assert_int_equal(suite_read_with_parser(KERNEL_COUNTS, &suite, (struct column_parser){parse_kernel_limit, &limits}),
                   TREEFFT_SUCCESS);
  assert_true(suite.count > 0);
  int failure_count = 0;
  for (size_t i = 0; i < suite.count; i++) {
    struct counted_problem counted = {.problem = suite.entries[i].problem};
    assert_int_equal(arena_run_temporary(count_launches, &counted), TREEFFT_SUCCESS);
    if (counted.launch_count > limits.max_count[i]) {
      failure_count++;
      const struct problem_cells cells = format_problem_cells(&counted.problem);
      printf("%s %s %s has %d kernels; the limit is %d\n", cells.kind, cells.precision, cells.shape,
             counted.launch_count, limits.max_count[i]);
    }
  }
  free(suite.entries);
  assert_int_equal(failure_count, 0);
}

int main(int argument_count, char **arguments) {
  target = argument_count == 2 ? profile_find(arguments[1]) : nullptr;
  if (!target || target->vendor != VENDOR_AMD) {
    fprintf(stderr, "usage: test_suite_kernels AMD_TARGET\n");
    return EXIT_FAILURE;
  }
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_kernels_do_not_spill),
      cmocka_unit_test(test_kernels_have_planned_occupancy),
      cmocka_unit_test(test_gfx942_arithmetic_is_packed),
      cmocka_unit_test(test_gfx942_stores_are_merged),
      cmocka_unit_test(test_gfx942_plans_keep_kernel_counts),
  };
  if (strcmp(target->name, "gfx942") != 0)
    cmocka_set_skip_filter("*gfx942*");
  return cmocka_run_group_tests(tests, compile_suite, nullptr);
}
