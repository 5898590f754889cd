/* treefft-bench's sweeps: their rows, metrics, devices and argument errors. */
#include <math.h>

#include "clients/tests/clients/command.h"

#define SWEEP "treefft-bench --sweep -N 1 --calls 1 "
#define FIGURES "( +[0-9.]+| +-){3} +[0-9.]+e-"

static void test_sweep_covers_ranks_and_sizes(void **) {
  assert_matches(run_command(0, SWEEP "--max-points 64 --max-elements 32 --tsv out.tsv --svg out.svg"),
                 "^2d +c2c +single +4x4 +2" FIGURES "0[78]" FIGURES "0[78] +[0-9.]+$");
  assert_string_equal(run_command(0, "awk '$6 == \"treefft\" {printf \"%%s %%s %%s, \", $1, $4, $5}' out.tsv"),
                      "1d 16 2, 1d 32 1, 1d 64 1, 2d 4x4 2, 2d 8x8 1, 3d 4x4x4 1, ");
  /* Two libraries in three panels, and the copy in two. */
  assert_string_equal(run_command(0, "grep -c '<circle' out.svg"), "48\n");
  assert_matches(run_command(0, "cat out.svg"), ">GB/s</text>");
  run_command(1, "grep -i 'nan\\|inf' out.svg");
}

static double read_tsv_cell(const char *library, int number) {
  return parse_number_after(run_command(0, "awk '$6 == \"%s\" {print \"=\" $%d}' out.tsv", library, number), "=");
}

static void test_sweep_derives_rates_from_time(void **) {
  run_command(0, SWEEP "--ranks 1 --min-points 64 --max-points 64 -b 256 -t 2 --tsv out.tsv --svg out.svg --gflops");
  static const char *const libraries[] = {"treefft", "fftw"};
  for (size_t i = 0; i < sizeof libraries / sizeof *libraries; i++) {
    const double nanoseconds = 1e3 * read_tsv_cell(libraries[i], 7);
    const double gigabytes = 256 * (64 * 4 + 33 * 8) / nanoseconds, gigaflops = 256 * 2.5 * 64 * 6 / nanoseconds;
    assert_true(fabs(read_tsv_cell(libraries[i], 8) - gigabytes) < 0.001 + 0.001 * gigabytes);
    assert_true(fabs(read_tsv_cell(libraries[i], 9) - gigaflops) < 0.001 + 0.001 * gigaflops);
  }
  assert_matches(run_command(0, "cat out.svg"), ">GFLOP/s</text>");
}

static void test_sweep_round_trips_every_kind(void **) {
  for (int kind = 0; kind < 4; kind++)
    for (int in_place = 0; in_place < 2; in_place++)
      assert_matches(run_command(0, SWEEP "--ranks 2 --min-points 64 --max-points 64 -b 3 --double -t %d %s", kind,
                                 in_place ? "--in-place" : ""),
                     "^2d .* 8x8 +3" FIGURES "1[67]" FIGURES "1[67] ");
  assert_matches(run_command(0, SWEEP "--ranks 1 --max-points 16 -b 3 --precision half"),
                 "^1d .* 16 +3" FIGURES "04( +-){5} +\\(FFTW has no half precision\\)$");
}

static void test_sweep_selects_devices(void **) {
#define ON_THREE "TREEFFT_CPU_DEVICES=3 " SWEEP "--ranks 1 --max-points 16 -b 1 --tsv out.tsv "
  static const char devices[] = "awk '$6 == \"fftw\" {printf \"%s %s, \", $12, $13}' out.tsv";
  run_command(0, ON_THREE);
  assert_string_equal(run_command(0, "%s", devices), "cpu 0, cpu 1, cpu 2, ");
  run_command(0, "TREEFFT_BACKEND= " ON_THREE "--against fftw --device 1");
  assert_string_equal(run_command(0, "%s", devices), "cpu 1, ");
  assert_matches(run_command(1, ON_THREE "--device 3"), "there is no device 3");
  assert_matches(run_command(1, ON_THREE "--against cufft"), "cufft is not available on the cpu");
}

static void test_sweep_reports_invalid_arguments(void **) {
  static const char *const cases[][2] = {{"--length 8", "give one of"},
                                         {"--ranks 4", "--ranks takes 1, 2 and 3, not 4"},
                                         {"--kind dct2", "kind is c2c, .*not 'dct2'"},
                                         {"--min-points 64", "needs --max-points"},
                                         {"--min-points 65 --max-points 127", "no shape"},
                                         {"-b 2 --max-elements 64", "not both"},
                                         {"-b 9000000000000000000", "too large"},
                                         {"--family 1d", "need --suite"},
                                         {"--svg absent/out.svg", "absent/out.svg: No such file"}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
    assert_matches(run_command(2, SWEEP "%s", cases[i][0]), cases[i][1]);
  assert_matches(run_command(2, "treefft-bench --length 8 --gflops"), "need --sweep");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_sweep_covers_ranks_and_sizes), cmocka_unit_test(test_sweep_derives_rates_from_time),
      cmocka_unit_test(test_sweep_round_trips_every_kind), cmocka_unit_test(test_sweep_selects_devices),
      cmocka_unit_test(test_sweep_reports_invalid_arguments)};
  return cmocka_run_group_tests(tests, enter_temporary_directory, remove_temporary_directory);
}
