/* Refused arguments, flags, error reports and the utility functions, through the drop-in's own header. */
#include <hipfft/hipfftw.h>
#include <limits.h>
#include <unistd.h>

#include "clients/tests/assertions.h"
#include "treefft/treefft.h"

#define assert_no_plan(call, cause) (assert_null(call), assert_contains(treefft_fftw_last_error(), cause))

static fftw_complex input[64], output[64];
static double reals[64];
static treefft_options last_options;
static treefft_vendor last_vendor;

/* Records how a plan is requested, and skips the tuning. */
/* NOLINTBEGIN(bugprone-reserved-identifier, misc-use-internal-linkage): the linker requires these names. */
typedef treefft_status plan_function(treefft_plan **, const treefft_problem *, const treefft_options *);
plan_function __real_treefft_plan_create, __wrap_treefft_plan_create;
treefft_status __wrap_treefft_plan_create(treefft_plan **plan, const treefft_problem *problem,
                                          const treefft_options *options) {
  last_options = *options;
  last_vendor = treefft_prefer_vendor(TREEFFT_VENDOR_ANY);
  treefft_prefer_vendor(last_vendor);
  return __real_treefft_plan_create(plan, problem, nullptr);
}
/* NOLINTEND(bugprone-reserved-identifier, misc-use-internal-linkage) */

static void test_planner_refuses_unsupported_arguments(void **) {
  const int lengths[9] = {2, 2, 2, 2, 2, 2, 2, 2, 2};
  assert_no_plan(fftw_plan_dft_1d(0, input, output, FFTW_FORWARD, 0), "length 0");
  assert_no_plan(fftw_plan_dft_c2r_2d(4, -4, input, reals, 0), "length -4");
  assert_no_plan(fftw_plan_dft(-1, lengths, input, output, FFTW_FORWARD, 0), "rank -1");
  assert_no_plan(fftw_plan_dft(INT_MAX, lengths, input, output, FFTW_FORWARD, 0), "between 0 and 32");
  assert_no_plan(fftw_plan_dft(1, nullptr, input, output, FFTW_FORWARD, 0), "n is NULL");
  assert_no_plan(fftw_plan_dft(9, lengths, input, output, FFTW_FORWARD, 0), "more than 8 axes");
  assert_no_plan(fftw_plan_dft_3d(INT_MAX, INT_MAX, INT_MAX, input, output, FFTW_FORWARD, 0), "too large");
  assert_no_plan(fftw_plan_many_dft_r2c(1, lengths, -1, reals, nullptr, 1, 2, output, nullptr, 1, 2, 0), "length -1");
  assert_no_plan(fftw_plan_guru_dft_r2c(0, nullptr, 1, nullptr, reals, output, 0), "loops is NULL");
  assert_no_plan(fftw_plan_guru_dft_r2c(1, &(fftw_iodim){4, 1, 0}, 0, nullptr, reals, output, 0), "same address");
  assert_no_plan(fftw_plan_guru64_dft_r2c(1, &(fftw_iodim64){4, PTRDIFF_MIN, 1}, 0, nullptr, reals, output, 0),
                 "too large");
  assert_no_plan(fftw_plan_r2r_1d(1, reals, reals, FFTW_REDFT00, 0), "DCT-I");
  assert_no_plan(fftw_plan_r2r(1, lengths, reals, reals, nullptr, 0), "kinds is NULL");
  for (int i = 0; i < 4; i++)
    assert_no_plan(fftw_plan_r2r_1d(4, reals, reals, (int[]){FFTW_R2HC, FFTW_HC2R, FFTW_DHT, 11}[i], 0), "r2r kind");
}

static void test_planner_accepts_empty_loop(void **) {
  fftw_plan plan = fftw_plan_many_dft_r2c(1, (int[]){4}, 0, reals, nullptr, 1, 4, output, nullptr, 1, 3, 0);
  assert_non_null(plan);
  output[0][0] = 7;
  fftw_execute(plan);
  assert_true(output[0][0] == 7 && fftw_cost(plan) == 0);
  fftw_destroy_plan(plan);
}

static void test_planner_accepts_null_arrays_and_unit_lengths(void **) {
  fftw_plan plan = fftw_plan_dft(12, (int[]){1, 1, 1, 1, 1, 2, 1, 1, 1, 1, 1, 1}, nullptr, nullptr, FFTW_BACKWARD, 0);
  assert_non_null(plan);
  fftw_execute_dft(plan, (fftw_complex[]){{5, 0}, {3, 0}}, output);
  assert_true(output[0][0] == 8 && output[1][0] == 2);
  fftw_destroy_plan(plan);
}

static void test_planner_maps_flags_to_effort(void **) {
  static const struct {
    unsigned flags;
    double time_limit;
    treefft_effort effort;
  } cases[] = {{FFTW_PATIENT, 0, TREEFFT_ESTIMATE},
               {FFTW_PATIENT, 2, TREEFFT_MEASURE},
               {FFTW_EXHAUSTIVE, FFTW_NO_TIMELIMIT, TREEFFT_EXHAUSTIVE},
               {FFTW_MEASURE, FFTW_NO_TIMELIMIT, TREEFFT_ESTIMATE},
               {FFTW_PATIENT | FFTW_ESTIMATE, FFTW_NO_TIMELIMIT, TREEFFT_ESTIMATE},
               {FFTW_PATIENT | FFTW_WISDOM_ONLY, FFTW_NO_TIMELIMIT, TREEFFT_ESTIMATE}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    fftw_set_timelimit(cases[i].time_limit);
    fftw_plan plan = fftw_plan_dft_1d(8, input, output, FFTW_FORWARD, cases[i].flags);
    assert_non_null(plan);
    assert_int_equal(last_vendor, DROP_IN_VENDOR);
    assert_int_equal(last_options.effort, DROP_IN_VENDOR == TREEFFT_VENDOR_AMD ? cases[i].effort : TREEFFT_ESTIMATE);
    assert_true(last_options.time_limit == (cases[i].time_limit > 0 ? cases[i].time_limit : 0));
    fftw_execute_dft(plan, input, input);
    assert_int_equal(last_options.effort, TREEFFT_ESTIMATE);
    fftw_destroy_plan(plan);
  }
}

static void read_and_close(FILE *file, char *text, size_t capacity) {
  assert_int_equal(fseek(file, 0, SEEK_SET), 0);
  text[fread(text, 1, capacity - 1, file)] = '\0';
  fclose(file);
}

static void test_execute_reports_failure_on_standard_error(void **) {
  FILE *const file = tmpfile();
  const int standard_error = dup(STDERR_FILENO);
  if (!file || standard_error < 0)
    abort();
  dup2(fileno(file), STDERR_FILENO);
  fftw_execute(fftw_plan_dft_1d(0, input, output, FFTW_FORWARD, 0));
  fftw_plan plan = fftw_plan_dft_1d(8, input, output, FFTW_FORWARD, 0);
  fftw_execute_dft(plan, input, nullptr);
  fftw_execute_dft(plan, input, input + 1);
  fftw_destroy_plan(plan);
  dup2(standard_error, STDERR_FILENO);
  close(standard_error);
  char text[1024];
  read_and_close(file, text, sizeof text);
  assert_contains(text, "plan is NULL");
  assert_contains(text, "length 0");
  assert_contains(text, "out is NULL");
  assert_contains(text, "overlaps");
}

static void test_allocation_aligns_and_detects_overflow(void **) {
  fftwf_complex *const memory = fftwf_alloc_complex(3);
  assert_non_null(memory);
  assert_int_equal((uintptr_t)memory % 64, 0);
  assert_int_equal(fftwf_alignment_of(&memory[2][1]), 4);
  fftwf_free(memory);
  assert_null(fftw_alloc_complex(SIZE_MAX / 16 + 2));
}

static void test_queries_describe_plan(void **) {
  fftw_plan plan = fftw_plan_many_dft(1, (int[]){8}, 2, input, nullptr, 1, 8, output, nullptr, 1, 8, FFTW_FORWARD, 0);
  double additions = 0, multiplications = 0, fused_operations = 1;
  fftw_flops(plan, &additions, &multiplications, &fused_operations);
  assert_true(additions == 144 && multiplications == 96 && fused_operations == 0 && fftw_estimate_cost(plan) == 240);
  char *const text = fftw_sprint_plan(plan), printed[1024];
  FILE *const file = tmpfile();
  if (!file)
    abort();
  fftw_fprint_plan(plan, file);
  read_and_close(file, printed, sizeof printed);
  assert_contains(text, "KERNEL");
  assert_string_equal(printed, text);
  free(text);
  fftw_destroy_plan(plan);
}

static void assert_wisdom_equal(const char *expected) {
  char *const text = fftwf_export_wisdom_to_string();
  assert_string_equal(text, expected);
  free(text);
}

static void test_wisdom_survives_export_and_import(void **) {
  assert_int_equal(treefft_cache_configure(&(treefft_cache_settings){.path = ":memory:"}), TREEFFT_SUCCESS);
  treefft_plan *plan = nullptr;
  const treefft_options options = {.effort = TREEFFT_MEASURE, .iterations = 1, .dispatches = 1};
  assert_int_equal(__real_treefft_plan_create(&plan, &(treefft_problem){.rank = 1, .shape = {16}}, &options), 0);
  treefft_plan_destroy(plan);
  char *const wisdom = fftw_export_wisdom_to_string();
  assert_contains(wisdom, "dft 16");
  fftw_forget_wisdom();
  fftw_cleanup();
  assert_wisdom_equal(wisdom);

  char path[] = "wisdom-XXXXXX";
  FILE *const file = tmpfile();
  const int descriptor = mkstemp(path);
  if (!file || descriptor < 0)
    abort();
  close(descriptor);
  assert_true(fftw_export_wisdom_to_filename(path));
  fftw_export_wisdom_to_file(file);
  assert_int_equal(fseek(file, 0, SEEK_SET), 0);
  for (int source = 0; source < 3; source++) {
    assert_int_equal(treefft_wisdom_forget(), TREEFFT_SUCCESS);
    assert_true(source == 0   ? fftw_import_wisdom_from_filename(path)
                : source == 1 ? fftw_import_wisdom_from_file(file)
                              : fftw_import_wisdom_from_string(wisdom));
    assert_wisdom_equal(wisdom);
  }
  fclose(file);
  unlink(path);
  assert_false(fftw_import_wisdom_from_filename(path));
  assert_false(fftw_export_wisdom_to_filename("."));
  assert_false(fftw_import_wisdom_from_string("(fftw-3.3.10 fftw_wisdom)"));
  assert_wisdom_equal(wisdom);
  free(wisdom);
}

static void test_threads_keep_count_per_precision(void **) {
  assert_true(fftw_init_threads());
  fftw_plan_with_nthreads(4);
  assert_int_equal(fftw_planner_nthreads(), 4);
  assert_int_equal(fftwf_planner_nthreads(), 1);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_planner_refuses_unsupported_arguments),
                                     cmocka_unit_test(test_planner_accepts_empty_loop),
                                     cmocka_unit_test(test_planner_accepts_null_arrays_and_unit_lengths),
                                     cmocka_unit_test(test_planner_maps_flags_to_effort),
                                     cmocka_unit_test(test_execute_reports_failure_on_standard_error),
                                     cmocka_unit_test(test_allocation_aligns_and_detects_overflow),
                                     cmocka_unit_test(test_queries_describe_plan),
                                     cmocka_unit_test(test_wisdom_survives_export_and_import),
                                     cmocka_unit_test(test_threads_keep_count_per_precision)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
