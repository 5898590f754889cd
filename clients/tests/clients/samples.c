/* The samples run and give correct results. */
#include "clients/tests/clients/command.h"

static void test_demo_solves_poisson_equation(void **) {
  const char *output = run_command(0, "treefft-demo");
  assert_matches(output, "^Back end: cpu");
  assert_matches(output, "^CS_.*96x96x96");
  assert_matches(output, "^Error: .*\\(right\\)$");
  assert_matches(output, "^Time: [0-9.]+ ms forward");
}

static void test_minimal_sample_prints_spectrum(void **) {
  assert_string_equal(run_command(0, "treefft-minimal"), "1+0i\n0-1i\n-1+0i\n0+1i\n");
}

static void test_fused_step_samples_match_references(void **) {
  assert_matches(run_command(0, "treefft-walls"), "^Error: .* of the exact solution \\(right\\)$");
  assert_matches(run_command(0, "treefft-blur"), "^Error: .* of the direct sums \\(right\\)$");
  const char *output = run_command(0, "treefft-spectrogram");
  assert_matches(output, "tone is at 3455 Hz, and the loudest bin at 3468 Hz");
  assert_matches(output, "^Error: .* of the direct sums \\(right\\)$");
}

static void test_operator_samples_match_references(void **) {
  assert_matches(run_command(0, "treefft-plane-wave"), "^Error: .* of the direct sums \\(right\\)$");
  const char *const turbulence = run_command(0, "treefft-turbulence");
  assert_matches(turbulence, "^Error: .* of the energy balance \\(right\\)$");
  assert_matches(turbulence, "^Error: .* of Taylor and Green's series \\(right\\)$");
  assert_matches(run_command(0, "treefft-ewald"), "^Error: .* of the direct Ewald sums \\(right\\)$");
  assert_matches(run_command(0, "treefft-stft"), "^Error: .* of the signal \\(right\\)$");
  const char *output = run_command(0, "treefft-fir-filter");
  assert_matches(output, "OVERLAP_SAVE");
  assert_matches(output, "^Error: .* of the direct sums \\(right\\)$");
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_demo_solves_poisson_equation),
                                     cmocka_unit_test(test_minimal_sample_prints_spectrum),
                                     cmocka_unit_test(test_fused_step_samples_match_references),
                                     cmocka_unit_test(test_operator_samples_match_references)};
  return cmocka_run_group_tests(tests, enter_temporary_directory, remove_temporary_directory);
}
