/* treefft-run: the libraries that it selects, its report, and its exit status. */
#include "clients/tests/clients/command.h"

#define CUFFT_11_PROGRAM "'" PROGRAM_DIRECTORY "cufft11_program'"
#define CUFFT_12_PROGRAM "'" PROGRAM_DIRECTORY "cufft12_program'"

static void test_run_replaces_both_cufft_sonames(void **) {
  assert_string_equal(run_command(0, CUFFT_11_PROGRAM), "version 0\n");
  assert_string_equal(run_command(0, "treefft-run " CUFFT_11_PROGRAM),
                      "version 11401\ntreefft-run: cufft served 1 plan\n");
  assert_string_equal(run_command(0, "treefft-run " CUFFT_12_PROGRAM),
                      "version 12500\ntreefft-run: cufft served 1 plan\n");
}

static void test_run_counts_plans_of_child_processes(void **) {
  assert_string_equal(
      run_command(0, "treefft-run sh -c 'cd /; \"$0\" & \"$0\"; wait' '" PROGRAM_DIRECTORY "amd_program'"),
      "treefft-run: rocfft served 2 plans\ntreefft-run: hipfft served 4 plans\n");
}

static void test_run_reports_unused_drop_ins(void **) {
  const char *const output = run_command(0, "treefft-run --only rocfft --only hipfft " CUFFT_12_PROGRAM);
  assert_matches(output, "^version 0$");
  assert_matches(output, "^treefft-run: the drop-ins served 0 plans");
}

static void test_run_preserves_arguments_and_preloads(void **) {
  assert_matches(run_command(0, "treefft-run echo --only -h"), "^--only -h$");
  assert_matches(run_command(0, "LD_PRELOAD=libm.so.6 treefft-run --only rocfft printenv LD_PRELOAD"),
                 "^libm.so.6:/[^:]*/librocfft.so.0$");
}

static void test_run_selects_fftw_drop_ins_by_library_path(void **) {
  const char *const output = run_command(0, "LD_LIBRARY_PATH=/vendor treefft-run --only cufft printenv");
  assert_matches(output, "^LD_LIBRARY_PATH=/[^:]*/treefft/cufft/lib:/vendor$");
  assert_matches(output, "^LD_PRELOAD=[^:]*/libcufft.so.12:[^:]*/libcufft.so.11$");
}

static void test_run_returns_exit_status(void **) {
  run_command(7, "treefft-run sh -c 'exit 7'");
  assert_matches(run_command(128 + 9, "treefft-run sh -c '\"$0\"; kill -KILL $$' " CUFFT_11_PROGRAM), "served 1 plan$");
  assert_matches(run_command(127, "treefft-run ./missing"), "cannot run ./missing");
  assert_matches(run_command(126, "treefft-run /dev/null"), "cannot run /dev/null");
  assert_matches(run_command(125, "treefft-run"), "give a program");
  assert_matches(run_command(125, "treefft-run --only vkfft true"), "not a drop-in");
  assert_matches(run_command(0, "treefft-run --help"), "^Usage: ");
}

static void test_run_forwards_signals_and_removes_its_file(void **) {
  assert_matches(
      run_command(128 + 15,
                  "mkdir counts; TMPDIR=$PWD/counts treefft-run sh -c 'ls counts; kill $PPID; exec sleep 60'"),
      "^treefft-run-");
  assert_string_equal(run_command(0, "ls counts"), "");
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_run_replaces_both_cufft_sonames),
                                     cmocka_unit_test(test_run_counts_plans_of_child_processes),
                                     cmocka_unit_test(test_run_reports_unused_drop_ins),
                                     cmocka_unit_test(test_run_preserves_arguments_and_preloads),
                                     cmocka_unit_test(test_run_selects_fftw_drop_ins_by_library_path),
                                     cmocka_unit_test(test_run_returns_exit_status),
                                     cmocka_unit_test(test_run_forwards_signals_and_removes_its_file)};
  return cmocka_run_group_tests(tests, enter_temporary_directory, remove_temporary_directory);
}
