/* treefft-bench's lines, flags and exit statuses. */
#include <math.h>

#include "clients/tests/clients/command.h"

#define NUMBER " +[0-9.]+"

static const char suite[] = "small\tc2c\tsingle\t16\t64\n"
                            "small\tr2c\tdouble\t6x10\t3\n"
                            "odd\tc2r\tsingle\t4x6x9\t2\n"
                            "odd\tc2c\thalf\t17\t2\n";

static void test_bench_prints_rocfft_bench_lines(void **) {
  const char *output = run_command(0, "treefft-bench --length 4 6 -t 2 --double -b 2 -N 3");
  assert_matches(output, "^Token: real_forward_len_4_6_double_ip_batch_2_istride_8_1_R_ostride_4_1_HI"
                         "_idist_32_odist_16_ioffset_0_0_ooffset_0_0$");
  assert_matches(output, "^Execution gpu time:( [0-9]+\\.[0-9]+){3} ms$");
  assert_matches(output, "^Execution gflops:  ( [0-9]+\\.[0-9]+){3}$");
}

static void test_bench_counts_five_n_log_n_operations(void **) {
  const char *output = run_command(0, "treefft-bench --length 1024 -b 64");
  const double milliseconds = parse_number_after(output, "gpu time:");
  const double rate = parse_number_after(output, "gflops:");
  assert_true(fabs(rate - 64 * 5 * 1024 * 10 / (1e6 * milliseconds)) < 0.001 + 0.001 * rate);
}

static void test_bench_parses_layout_flags(void **) {
  const char *output = run_command(0, "treefft-bench --length 5 8 -t 3 -o --precision half --batchSize 3 --itype 4"
                                      " --istride 2 --ostride -9 1 --idist 70 --odist 50 --ioffset 3 3 --ooffset 36"
                                      " --scalefactor 0.5 --isize 400 -g 2 --verify");
  assert_matches(output, "^Token: real_inverse_len_5_8_half_op_batch_3_istride_10_2_HP_ostride_-9_1_R"
                         "_idist_70_odist_50_ioffset_3_3_ooffset_36_0_scale_1p-1$");
  assert_matches(output, "^Verified: ");
}

static void test_bench_divides_problem_among_devices(void **) {
#define FOUR_DEVICES "TREEFFT_CPU_DEVICES=4 treefft-bench "
  assert_matches(run_command(0, FOUR_DEVICES "--length 8 12 10 -o --ngpus 3 --verify --print-plan"), "on device 2");
  const char *output = run_command(
      0, FOUR_DEVICES "--length 8 12 10 -t 2 --ngpus 4 --ingrid 2 2 1 --outgrid 1 2 2 --verify --print-plan");
  assert_matches(output, "PENCILS cut along 0 1");
  assert_matches(output, "^Verified: ");
  assert_matches(run_command(0, FOUR_DEVICES
                             "--verify --print-plan --token "
                             "complex_forward_len_8_8_single_op_batch_1_scale_multigpu_2_autoallocation_off"),
                 "on device 1");
  assert_matches(run_command(0, FOUR_DEVICES "--length 8 8 --ngpus 5"), "^SKIPPED: --ngpus is 5");
  assert_matches(run_command(2, FOUR_DEVICES "--length 8 8 --ngpus 4 --outgrid 2 1"), "--outgrid needs");
  assert_matches(run_command(2, FOUR_DEVICES "--length 8 8 --ngpus 2 --ingrid 2"), "--ingrid needs");
  assert_matches(run_command(2, FOUR_DEVICES "--sweep --ngpus 2"), "need one problem");
}

static void test_bench_runs_without_work_buffer(void **) {
  assert_matches(run_command(0, "treefft-bench --length 8 12 10 --scheme 3D_TRTRTR --auto_allocation on --verify"),
                 "^Verified: ");
  assert_matches(run_command(2, "treefft-bench --token complex_forward_len_8_single_op_batch_1_autoallocation_yes"),
                 "auto_allocation");
}

static void test_bench_forces_scheme(void **) {
  assert_matches(run_command(0, "treefft-bench --length 8 12 10 --scheme 3D_TRTRTR --print-plan --verify"),
                 "^CS_3D_TRTRTR");
  assert_matches(run_command(1, "treefft-bench --length 8 --scheme 3D_TRTRTR"), "^treefft-bench: .*3D_TRTRTR");
}

static void test_bench_skips_missing_device_by_default(void **) {
  assert_matches(run_command(0, "treefft-bench --length 8 --device 1000"), "^SKIPPED: ");
  run_command(1, "treefft-bench --length 8 --device 1000 --no-ignore_runtime_failures");
  run_command(1, "treefft-bench --length 8 --device 1000 --verify");
  assert_matches(run_command(1, "treefft-bench --length 8 --against cufft"), "cufft is not available on the cpu");
}

static void test_bench_reports_invalid_arguments(void **) {
  static const char *const cases[][2] = {{"", "give one of"},
                                         {"--length", "--length needs a value"},
                                         {"--length 0", "at least 1"},
                                         {"--length 8 --frobnicate", "unknown flag '--frobnicate'"},
                                         {"--length 8 stray", "unexpected argument 'stray'"},
                                         {"--length 8 -b -1", "--batchSize takes a whole number"},
                                         {"--length 8 --precision quad", "not 'quad'"},
                                         {"--length 8 --itype 2", "cannot have type R"},
                                         {"--length 8 --isize 7", "--isize 7 is too small"},
                                         {"--length 8 --in-place", "need --suite"},
                                         {"--token complex", "bad token"},
                                         {"--suite absent.tsv", "absent.tsv: No such file"}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
    assert_matches(run_command(2, "treefft-bench %s", cases[i][0]), cases[i][1]);
  assert_matches(run_command(0, "treefft-bench --help"), "--against cufft\\|rocfft\\|fftw");
  assert_matches(run_command(0, "treefft-bench --version"), "^treefft [0-9]+\\.[0-9]+\\.[0-9]+$");
}

static void test_bench_compares_suite_with_fftw(void **) {
  write_file("suite.tsv", suite);
  for (int in_place = 0; in_place < 2; in_place++) {
    const char *output =
        run_command(0, "treefft-bench --suite suite.tsv --against fftw --tsv out.tsv %s", in_place ? "--in-place" : "");
    assert_matches(output, "^small +r2c +double +6x10 +3(" NUMBER "| +-){5} +[0-9.]+e-1[67]" NUMBER "$");
    assert_matches(output, "^odd +c2c +half .*FFTW has no half precision");
    assert_matches(output, "^small +2 +0(" NUMBER "){4}$");
    assert_matches(output, "^all +4 +0(" NUMBER "){4}$");
    assert_matches(run_command(0, "cat out.tsv"), "^odd\tc2r\tsingle\t4x6x9\t2(\t[0-9.e-]+){7}\tok\tCPU\tfftw$");
  }
}

static void test_bench_compares_fused_steps_with_pipeline(void **) {
  write_file("suite.tsv", "family kind precision shape batch calls options\n"
                          "a convolve-real single 12x16 3 2 spectrum_ishape_7_8_oshape_11_15\n"
                          "a dct3 double 6x8 2 1\n"
                          "a r2c single 32 9 1 int16_window_power_idist_8\n"
                          "b\tdst4,dct1\tsingle\t5x6\t2\n"
                          "c c2c single 8 1 1 loadSource\n");
  const char *output = run_command(0, "treefft-bench --suite suite.tsv --against fftw");
  assert_matches(output, "^a +3 +0(" NUMBER "){4}$");
  assert_matches(output, "^b +dst4,dct1 .*no kernels for these steps");
  assert_matches(output, "^c .*SKIPPED: source callbacks need a GPU");
  assert_matches(
      run_command(0, "treefft-bench --length 9 7 -b 2 --kind convolve --linear --filter-per-item -o --verify"),
      "^Verified: ");
}

static void test_bench_selects_suite_rows(void **) {
  write_file("suite.tsv", suite);
  assert_matches(run_command(0, "treefft-bench --suite suite.tsv --family none,odd"), "^all +2 +0");
  assert_matches(run_command(0, "treefft-bench --suite suite.tsv --filter 'c2c single'"), "^all +1 +0");
  assert_matches(run_command(0, "treefft-bench --suite suite.tsv --max-points 60"), "^all +3 +0");
  assert_matches(run_command(0, "treefft-bench --suite suite.tsv --max-elements 100"), "^small +c2c +single +16 +6 ");
  assert_matches(run_command(2, "treefft-bench --suite suite.tsv --family none"), "no row");
}

static void test_bench_continues_after_failed_plan(void **) {
  write_file("suite.tsv", "a c2c single 16 2\nb c2c single 8x12x10 2\n");
  const char *output = run_command(1, "treefft-bench --suite suite.tsv --scheme 3D_TRTRTR");
  assert_matches(output, "^a .*FAILED: planning: ");
  assert_matches(output, "^all +1 +1");
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_bench_prints_rocfft_bench_lines),
                                     cmocka_unit_test(test_bench_counts_five_n_log_n_operations),
                                     cmocka_unit_test(test_bench_parses_layout_flags),
                                     cmocka_unit_test(test_bench_divides_problem_among_devices),
                                     cmocka_unit_test(test_bench_runs_without_work_buffer),
                                     cmocka_unit_test(test_bench_forces_scheme),
                                     cmocka_unit_test(test_bench_skips_missing_device_by_default),
                                     cmocka_unit_test(test_bench_reports_invalid_arguments),
                                     cmocka_unit_test(test_bench_compares_suite_with_fftw),
                                     cmocka_unit_test(test_bench_compares_fused_steps_with_pipeline),
                                     cmocka_unit_test(test_bench_selects_suite_rows),
                                     cmocka_unit_test(test_bench_continues_after_failed_plan)};
  return cmocka_run_group_tests(tests, enter_temporary_directory, remove_temporary_directory);
}
