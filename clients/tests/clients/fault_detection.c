/* The clients detect each kind of fault that faulty_execute.c injects. */
#include <string.h>

#include "clients/tests/clients/command.h"

#define WITH_FAULT "export LD_PRELOAD=" FAULTY_EXECUTE " FAULT=%s; "

static void test_accuracy_client_reports_each_fault(void **) {
  static const char *const cases[][3] = {
      {"value", "--length 16", "relative L2 error"},
      {"skip", "--length 16 -o", "relative L2 error -?nan"},
      {"gap", "--length 16 -o --ostride 2", "outside the output's elements changed, 8 bytes"},
      {"before", "--length 16", "outside the output's elements changed, -4 bytes"},
      {"input", "--length 16 -o", "the input changed"},
      {"filter", "--length 16 --kind convolve", "the filter changed"},
      {"window", "--length 16 --window", "the window changed"},
      {"value", "--length 16 --kind convolve-real --linear --fshape 3 --oshape 2 -o", "relative L2 error"},
      {"work", "--length 16", "past the work buffer"},
      {"nondeterministic", "--length 16", "second run.*bits differ"},
      {"stream", "--length 16 --streams", "two streams.*bits differ"},
      {"alignment", "--length 16", "pointers offset by one element"},
      {"mixing", "--length 2 -b 2", "NaN in one transform"},
      {"call", "--length 16 -o -t 2 --callback", "load callback.*offset 1 is off by \\+1"},
      {"value", "--huge --huge-length 4 6 8", "relative L2 error"}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    const char *output = run_command(1, WITH_FAULT "treefft-test %s", cases[i][0], cases[i][1]);
    assert_matches(output, cases[i][2]);
    assert_matches(output, "^0 passed, 1 failed$");
  }
}

static void test_stress_detects_flipped_bit(void **) {
  const char *output = run_command(1, WITH_FAULT "treefft-test --stress 3 --length 16 -b 4", "late");
  assert_matches(output, "bits differ from those of an isolated run");
  assert_matches(output, "replay: .* --stress 3 --token ");
  assert_matches(output, "^1 passed, 1 failed$");
}

static void test_replay_command_reproduces_failure(void **) {
  run_command(0,
              WITH_FAULT "treefft-test --lengths 12 --precision single --seed 9 -j 1 | grep -m 1 -A 1 FAILED >first;"
                         "sed -n 's/replay://p' first | sh | grep -A 1 FAILED >second && cmp first second",
              "value");
}

static void test_repro_database_detects_flipped_bit(void **) {
  run_command(0, "treefft-test --length 16 --repro-db \"it's.db\"");
  run_command(0, WITH_FAULT "treefft-test --length 16", "last_bit");
  const char *output = run_command(1, WITH_FAULT "treefft-test --length 16 --repro-db \"it's.db\"", "last_bit");
  assert_matches(output, "the output's bits differ");
  assert_non_null(strstr(output, "--repro-db 'it'\\''s.db'"));
}

static void test_bench_does_not_time_wrong_result(void **) {
  const char *output = run_command(1, WITH_FAULT "treefft-bench --length 16 --verify", "value");
  assert_matches(output, "wrong against FFTW");
  assert_null(strstr(output, "Execution"));
  /* For such a long transform only the last item is sampled, so only the baseline comparison covers the first. */
  write_file("suite.tsv", "a c2c single 16 2\nb c2c single 131072 2\n");
  output = run_command(1, WITH_FAULT "treefft-bench --suite suite.tsv --against fftw", "value");
  assert_matches(output, "^a .*FAILED: wrong against FFTW");
  assert_matches(output, "^b .*FAILED: differs from fftw");
  assert_matches(output, "^all +0 +2");
  output = run_command(1, WITH_FAULT "treefft-bench --length 16 --kind dct2 --against fftw", "skip_baseline");
  assert_matches(output, "FAILED: fftw: wrong against FFTW");
}

static void test_sweep_does_not_time_wrong_result(void **) {
  static const char *const cases[][2] = {{"value", "FAILED: wrong against FFTW"}, {"skip_third", "FAILED: round trip"}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    assert_matches(run_command(1,
                               "rm -f out plot; " WITH_FAULT
                               "treefft-bench --sweep --ranks 1 --max-points 16 -b 1 --tsv out --svg plot",
                               cases[i][0]),
                   cases[i][1]);
    assert_matches(run_command(0, "cat out"), "\ttreefft(\t-){4}\tfailed\t");
    assert_matches(run_command(0, "cat plot"), "; 1 failed</text>");
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_accuracy_client_reports_each_fault),
                                     cmocka_unit_test(test_replay_command_reproduces_failure),
                                     cmocka_unit_test(test_stress_detects_flipped_bit),
                                     cmocka_unit_test(test_repro_database_detects_flipped_bit),
                                     cmocka_unit_test(test_bench_does_not_time_wrong_result),
                                     cmocka_unit_test(test_sweep_does_not_time_wrong_result)};
  return cmocka_run_group_tests(tests, enter_temporary_directory, remove_temporary_directory);
}
