/* A client that fails, or cannot start, exits with a non-zero status and loses no file. */
#include "clients/tests/clients/command.h"

#define SUITE "a c2c single 16 2\n"
#define OUTPUTS " --tsv old.tsv --svg old.svg"

static void test_bench_keeps_outputs_after_failure(void **) {
  static const struct {
    int status;
    const char *flags;
  } cases[] = {{1, "--suite suite.tsv --against cufft" OUTPUTS},
               {1, "--suite suite.tsv --against fftw --device 1000" OUTPUTS},
               {1, "--suite suite.tsv --against fftw --scheme TYPO" OUTPUTS},
               {1, "--sweep --device 1000" OUTPUTS},
               {1, "--sweep --max-points 16 --against fftw --scheme TYPO" OUTPUTS},
               {2, "--suite suite.tsv --against fftw --tsv old.tsv --svg missing/new.svg"}};
  write_file("suite.tsv", SUITE);
  write_file("old.tsv", "table\n");
  write_file("old.svg", "plot\n");
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    run_command(cases[i].status, "treefft-bench %s", cases[i].flags);
    assert_string_equal(run_command(0, "cat old.*"), "plot\ntable\n");
  }
  /* The file size limit makes the write itself fail. */
  assert_matches(run_command(1, "trap '' XFSZ; ulimit -f 0; treefft-bench --suite suite.tsv --tsv old.tsv"),
                 "old.tsv: File too large");
  assert_string_equal(run_command(0, "cat old.*"), "plot\ntable\n");
  run_command(0, "treefft-bench --suite suite.tsv --against cufft --tsv new.tsv; test ! -e new.tsv");
}

static void test_bench_replaces_outputs_through_links(void **) {
  write_file("suite.tsv", SUITE);
  write_file("target.tsv", "table\n");
  run_command(0, "chmod 640 target.tsv && ln -s target.tsv link.tsv && treefft-bench --suite suite.tsv --tsv link.tsv");
  assert_matches(run_command(0, "cat target.tsv"), "^a\tc2c\t.*\tok\t");
  assert_string_equal(run_command(0, "stat -c %%a target.tsv"), "640\n");
  const char *log = run_command(0, "treefft-bench --suite suite.tsv --tsv /dev/stdout >log && cat log");
  assert_matches(log, "^Geometric means");
  assert_matches(log, "^a\tc2c\t.*\tok\t");
}

static void test_clients_refuse_input_as_output(void **) {
  static const char *const commands[] = {"treefft-bench --suite input --tsv input",
                                         "treefft-bench --suite input --tsv ./symbolic",
                                         "treefft-bench --suite symbolic --against fftw --svg hard",
                                         "treefft-bench --suite - --tsv hard <input",
                                         "treefft-bench --plot input --svg ./input",
                                         "treefft-bench --suite input --against fftw --tsv absent --svg ./absent",
                                         "treefft-bench --suite input --against fftw --tsv absent --svg dangling",
                                         "treefft-tune --suite input --export hard",
                                         "treefft-precompile --target gfx90a --length 8 --wisdom input --output hard"};
  write_file("input", SUITE);
  run_command(0, "ln input hard && ln -s input symbolic && ln -s absent dangling");
  for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
    assert_matches(run_command(2, "%s", commands[i]), "would overwrite the file of");
    assert_string_equal(run_command(0, "cat input && test ! -e absent"), SUITE);
  }
}

static void test_clients_refuse_mistyped_environment(void **) {
  static const char *const variables[] = {"TREEFFT_BACKEND=typo", "TREEFFT_PROFILE=typo"};
  static const char *const commands[] = {
      "treefft-bench --length 8",        "treefft-bench --sweep --max-points 16",
      "treefft-test --length 8",         "treefft-tune --export wisdom.json",
      "treefft-bench-plans --lengths 1", "treefft-precompile --target gfx90a --length 8 --report"};
  for (size_t v = 0; v < sizeof variables / sizeof *variables; v++) {
    for (size_t c = 0; c < sizeof commands / sizeof *commands; c++)
      assert_matches(run_command(2, "%s %s", variables[v], commands[c]), "typo");
    assert_matches(run_command(1, "%s treefft-demo", variables[v]), "typo");
    assert_matches(run_command(1, "%s treefft-minimal", variables[v]), "typo");
  }
}

static void test_clients_report_unwritable_stdout(void **) {
  assert_matches(run_command(1, "treefft-bench --length 8 >/dev/full"), "cannot write to standard output");
  assert_matches(run_command(1, "treefft-test --length 8 >/dev/full"), "cannot write to standard output");
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_bench_keeps_outputs_after_failure),
                                     cmocka_unit_test(test_bench_replaces_outputs_through_links),
                                     cmocka_unit_test(test_clients_refuse_input_as_output),
                                     cmocka_unit_test(test_clients_refuse_mistyped_environment),
                                     cmocka_unit_test(test_clients_report_unwritable_stdout)};
  return cmocka_run_group_tests(tests, enter_temporary_directory, remove_temporary_directory);
}
