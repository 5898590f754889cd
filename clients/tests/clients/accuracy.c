/* treefft-test's flags, summary line and reproducibility database. */
#include <sqlite3.h>

#include "clients/tests/clients/command.h"

static void test_accuracy_client_counts_cases(void **) {
  assert_matches(run_command(0, "treefft-test --length 6 10 -t 3 -o -b 2 --callback --streams"),
                 "^1 passed, 0 failed$");
  assert_matches(run_command(0, "treefft-test --lengths 3-6"), "^24 passed, 0 failed$");
  assert_matches(run_command(0, "treefft-test --lengths 5 --double --nrand 4 --max-elements 64"),
                 "^7 passed, 0 failed$");
  assert_matches(run_command(0, "treefft-test --huge --huge-length 12 10 14"), "^1 passed, 0 failed$");
  assert_matches(run_command(0, "treefft-test --huge --huge-length 20000 20000 20000"),
                 "^0 passed, 0 failed, 1 skipped$");
}

static void test_length_sweep_covers_each_precision(void **) {
  assert_matches(
      run_command(
          0, "treefft-test --lengths 3-10 --verbose 1 | grep -o '[a-z]*_[a-z]*_len_[0-9]*_[a-z]*' | sort -u | wc -l"),
      "^48$");
}

static void test_accuracy_client_parses_step_flags(void **) {
  assert_matches(
      run_command(0, "treefft-test --verbose 1 --length 6 5 -o --kind convolve --correlate --linear --fshape 2 3"
                     " --filter-per-item --start 1 2 --oshape 6 5 --sample uint8 --window --power"),
      "complex_convolve_len_6_5_.*_uint8_window_power_peritem_correlate_linear_oshape_6_5_start_1_2_fshape_2_3_");
  assert_matches(
      run_command(0, "treefft-test --verbose 1 --length 6 5 --kind dct2,dst1 --norm ortho --precision bfloat16"),
      "real_r2r_dct2_dst1_len_6_5_bfloat16_.*_norm_ortho$");
  assert_matches(run_command(0, "treefft-test --kind dct1 --lengths 1-4"), "^6 passed, 0 failed$");
  assert_matches(run_command(0, "treefft-test --length 8 --source"), "^0 passed, 0 failed, 1 skipped$");
  assert_matches(run_command(2, "treefft-test --kind dct5 --nrand 1"), "kind 'dct5'");
  assert_matches(run_command(2, "treefft-test --length 8 --ishape 9"), "at most 8");
}

static void test_forced_scheme_skips_only_generated_problems(void **) {
  assert_matches(run_command(0, "treefft-test --lengths 8 --scheme 3D_TRTRTR"), "^0 passed, 0 failed, 6 skipped$");
  assert_matches(run_command(1, "treefft-test --length 8 --scheme 3D_TRTRTR"), "^0 passed, 1 failed$");
}

static void test_stress_skips_unsupported_schemes(void **) {
  const char *output = run_command(0, "treefft-test --stress 2 --stress-elements 4096 --profile gfx90a");
  assert_matches(output, "^stress: CS_PIPELINE ");
  assert_matches(output, "^8 passed, 0 failed, 3 skipped$");
  assert_matches(run_command(0, "treefft-test --stress 2 --length 20 30 -b 3 -o --profile sm_90 --scheme CLUSTER"),
                 "^2 passed, 0 failed$");
}

static void test_seed_determines_problems(void **) {
  run_command(0, "draw() { treefft-test --nrand 6 --max-elements 64 --verbose 1 \"$@\" | grep -o 'token.*' | sort; };"
                 "draw --seed 5 -j 1 >a && draw --seed 5 -j 3 >b && draw --seed 6 >c && cmp a b && ! cmp a c");
}

static void test_accuracy_client_reports_invalid_arguments(void **) {
  assert_matches(run_command(2, "treefft-test --lengths 9-3"), "--lengths takes a range");
  assert_matches(run_command(2, "treefft-test --test_prob 2"), "--test_prob");
  assert_matches(run_command(2, "treefft-test --min-elements 9 --max-elements 8"), "--min-elements");
  assert_matches(run_command(2, "treefft-test --stress 1 --length 8 --callback"), "callbacks");
  assert_matches(run_command(2, "treefft-test --huge-length 4 4 5"), "three even lengths");
  assert_matches(run_command(1, "treefft-test --length 8 --graph"), "needs a GPU");
  write_file("text", "This is not a database, although it is long enough to have the header of one.");
  assert_matches(run_command(1, "treefft-test --length 8 --repro-db text"), "text: file is not a database");
}

static int query_integer(const char *query) {
  sqlite3 *database = nullptr;
  sqlite3_stmt *statement = nullptr;
  assert_int_equal(sqlite3_open("repro.db", &database), SQLITE_OK);
  assert_int_equal(sqlite3_prepare_v2(database, query, -1, &statement, nullptr), SQLITE_OK);
  assert_int_equal(sqlite3_step(statement), SQLITE_ROW);
  const int result = sqlite3_column_int(statement, 0);
  sqlite3_finalize(statement);
  sqlite3_close(database);
  return result;
}

static void test_repro_hashes_ignore_layout(void **) {
  for (int repeat = 0; repeat < 2; repeat++) {
    run_command(0, "treefft-test --length 2 -b 5 -o --repro-db repro.db");
    run_command(0, "treefft-test --length 2 -b 5 -o --istride 3 --odist 7 --otype 1 --repro-db repro.db");
  }
  assert_int_equal(query_integer("SELECT count(*) FROM results"), 2);
  assert_int_equal(query_integer("SELECT count(DISTINCT input_hash || output_hash) FROM results"), 1);
  run_command(0, "treefft-test --length 2 -b 5 -o --seed 2 --repro-db repro.db");
  assert_int_equal(query_integer("SELECT count(DISTINCT output_hash) FROM results"), 2);
}

static void test_orthogonal_r2r_matches_reference(void **) {
  static const char *const kinds[] = {"dct1,dst2", "dct2,dst3", "dct3,dst4", "dct4,dst1"};
  for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
    run_command(0, "treefft-test --kind %s --norm ortho --length 6 10 -b 2 --precision half", kinds[i]);
    run_command(0, "treefft-test --kind %s --norm ortho --length 6 10 -o --ishape 6 7 --oshape 4 10 --start 3 0",
                kinds[i]);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_accuracy_client_counts_cases),
                                     cmocka_unit_test(test_length_sweep_covers_each_precision),
                                     cmocka_unit_test(test_accuracy_client_parses_step_flags),
                                     cmocka_unit_test(test_forced_scheme_skips_only_generated_problems),
                                     cmocka_unit_test(test_stress_skips_unsupported_schemes),
                                     cmocka_unit_test(test_seed_determines_problems),
                                     cmocka_unit_test(test_accuracy_client_reports_invalid_arguments),
                                     cmocka_unit_test(test_orthogonal_r2r_matches_reference),
                                     cmocka_unit_test(test_repro_hashes_ignore_layout)};
  return cmocka_run_group_tests(tests, enter_temporary_directory, remove_temporary_directory);
}
