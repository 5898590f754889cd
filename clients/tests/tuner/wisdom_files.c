/* Wisdom as JSON, and errors in its database. */
#include <math.h>
#include <sqlite3.h>
#include <stdio.h>
#include <unistd.h>

#include "clients/common/random.h"
#include "clients/tests/tuner/support.h"
#include "shared/layout/layout.h"

#define WISDOM CACHE ".wisdom"
#define HEAD "{\"format\":\"treefft wisdom\",\"version\":1,\"entries\":["
#define ENTRY(problem, effort, choice)                                                                                 \
  "{\"device\":\"d\",\"problem\":\"" problem "\",\"effort\":\"" effort "\",\"choice\":\"" choice "\"}"
#define SAMPLE HEAD "\n" ENTRY("a'); DROP TABLE wisdom; --", "measure", "\\\"x") "\n]}\n"

static const treefft_problem rows = {.rank = 1, .shape = {256}, .batch = 40};

static void assert_wisdom_is(const char *expected) {
  char *const json = export_wisdom();
  assert_string_equal(json, expected);
  free(json);
}

/* The problem is of single precision and packed. Its input and its filter are both the same random numbers. */
static void assert_result_matches_default(const treefft_problem *problem) {
  enum { SCALARS = 1 << 18 };
  static alignas(16) float input[SCALARS], output[2][SCALARS];
  memset(output, 0, sizeof output);
  for (int i = 0; i < SCALARS; i++)
    input[i] = (float)(random_bits(1, i) % 2001) - 1000;
  const treefft_execution execution = {.filter = layout_is_convolution(problem->kind) ? input : nullptr};
  for (int no_wisdom = 0; no_wisdom < 2; no_wisdom++) {
    treefft_plan *plan = nullptr;
    ASSERT_SUCCESS(treefft_plan_create(&plan, problem, &(treefft_options){.no_wisdom = no_wisdom}));
    ASSERT_SUCCESS(treefft_execute(plan, input, output[no_wisdom], &execution));
    treefft_plan_destroy(plan);
  }
  double error = 0, norm = 0;
  for (int i = 0; i < SCALARS; i++) {
    error += pow(output[0][i] - output[1][i], 2);
    norm += pow(output[1][i], 2);
  }
  assert_true(sqrt(error / norm) <= 1e-6);
}

/* The tuned plan has the scheme, and a new cache gets that plan back from the exported text alone. */
static void assert_round_trip(const treefft_problem *problem, const char *scheme) {
  const struct plan_text tuned = get_tuned_plan_text(problem);
  assert_non_null(strstr(tuned.text, scheme));
  assert_string_not_equal(tuned.text, default_text);
  char *const json = export_wisdom();
  use_cache(":memory:");
  assert_true(has_default_plan(problem));
  ASSERT_SUCCESS(import_wisdom(json));
  assert_plan_text_equals(problem, tuned.text);
  assert_result_matches_default(problem);
  assert_wisdom_is(json);
  free(json);
}

static void test_wisdom_round_trips(void **) {
  assert_wisdom_is(HEAD "\n]}\n");
  assert_round_trip(&rows, "STOCKHAM");
  const struct plan_text imported = get_plan_text(&rows, (treefft_options){0});
  ASSERT_SUCCESS(treefft_cache_configure(&(treefft_cache_settings){.path = ":memory:", .system_path = CACHE}));
  assert_plan_text_equals(&rows, imported.text);
}

static void test_wisdom_round_trips_convolution(void **) {
  assert_round_trip(&(treefft_problem){.kind = TREEFFT_CONVOLVE, .rank = 1, .shape = {256}, .batch = 40}, "FILTER");
  assert_round_trip(&(treefft_problem){.kind = TREEFFT_CONVOLVE_REAL,
                                       .rank = 2,
                                       .shape = {30, 44},
                                       .batch = 3,
                                       .linear = true,
                                       .filter.shape = {3, 5}},
                    "FILTER");
}

static void test_wisdom_round_trips_cosine_transform(void **) {
  assert_round_trip(
      &(treefft_problem){
          .kind = TREEFFT_R2R, .rank = 2, .shape = {48, 40}, .batch = 3, .types = {TREEFFT_DCT2, TREEFFT_DST4}},
      "r2r");
  assert_round_trip(&(treefft_problem){.kind = TREEFFT_R2R, .rank = 1, .shape = {1 << 17}}, "COSINE_USING_DFT");
}

static void test_import_accepts_edited_json(void **) {
  ASSERT_SUCCESS(import_wisdom("\xef\xbb\xbf{\r\n\t\"entries\" : [\r\n" ENTRY(
      "a'); DROP TABLE wisdom; --", "measure",
      "\\u0022x") "\r\n],\r\n  \"note\": 1, \"version\": 1,\r\n  \"format\": \"treefft wisdom\"\r\n}\r\n"));
  assert_wisdom_is(SAMPLE);
}

static void test_import_keeps_entry_with_greater_effort(void **) {
  ASSERT_SUCCESS(import_wisdom(HEAD ENTRY("a", "measure", "1") "," ENTRY("b", "measure", "1") "]}"));
  ASSERT_SUCCESS(import_wisdom(HEAD ENTRY("a", "part", "2") "," ENTRY("b", "exhaustive", "2") "]}"));
  assert_wisdom_is(HEAD "\n" ENTRY("a", "measure", "1") ",\n" ENTRY("b", "exhaustive", "2") "\n]}\n");
}

static void test_failed_import_changes_nothing(void **) {
  static const char *const cases[][2] = {
      {"(fftw-3.3.10 fftw_wisdom)", "not JSON"},
      {"[1]", "format"},
      {"{\"format\":\"treefft wisdom\",\"entries\":[]}", "version"},
      {"{\"format\":\"treefft wisdom\",\"version\":2,\"entries\":[]}", "version 2"},
      {"{\"format\":\"treefft wisdom\",\"version\":1,\"entries\":{}}", "entries"},
      {HEAD ENTRY("b", "measure", "x") ",\"text\"]}", "entry 2 has no valid \"device\""},
      {HEAD ENTRY("b", "measure", "x") "," ENTRY("c", "great", "x") "]}", "entry 2 has no valid \"effort\""},
      {HEAD ENTRY("b", "measure", "") "]}", "entry 1 has no valid \"choice\""},
      {HEAD "{\"device\":\"d\",\"problem\":[]}]}", "entry 1 has no valid \"problem\""}};
  ASSERT_SUCCESS(import_wisdom(SAMPLE));
  const struct file_contents before = file_read(WISDOM);
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
    assert_fails(import_wisdom(cases[i][0]), TREEFFT_INVALID_ARGUMENT, treefft_last_error(), cases[i][1]);
  for (size_t bytes = 0; bytes < strlen(SAMPLE) - 1; bytes++)
    assert_fails(treefft_wisdom_import(SAMPLE, bytes), TREEFFT_INVALID_ARGUMENT, treefft_last_error(), "cut short");
  assert_fails(treefft_wisdom_import(SAMPLE "\0x", sizeof SAMPLE + 1), TREEFFT_INVALID_ARGUMENT, treefft_last_error(),
               "zero");
  assert_file_holds(WISDOM, before.data, before.bytes);
  free(before.data);
}

static void test_import_refuses_or_tolerates_mutated_json(void **) {
  use_cache(":memory:");
  int accepted = 0;
  for (uint64_t trial = 0; trial < 1500; trial++) {
    const struct file_contents file = file_read(SOURCE_DIRECTORY "/format-1.json");
    for (uint64_t i = 0; i <= trial % 3; i++) {
      const uint64_t bits = random_bits(trial, i);
      file.data[bits % file.bytes] = (char)(bits >> 32 & 1 ? '0' + (bits >> 40) % 10 : bits >> 40);
    }
    ASSERT_SUCCESS(treefft_wisdom_forget());
    const treefft_status status = treefft_wisdom_import(file.data, file.bytes);
    free(file.data);
    char *const json = export_wisdom();
    assert_true(status ? status == TREEFFT_INVALID_ARGUMENT && !strstr(json, "device") : !import_wisdom(json));
    free(json);
    if (!status && accepted++ % 8 == 0)
      assert_true(transform_and_count_kernels(256) >= 0);
  }
  assert_in_range(accepted, 100, 1400);
}

static void assert_format_1_applies(void) {
  static const struct {
    treefft_problem problem;
    const char *words;
  } cases[] = {
      {{.rank = 1, .shape = {256}, .in_place = true}, "threads 64 steps 4 4 4 4"},
      {{.kind = TREEFFT_R2C, .precision = TREEFFT_DOUBLE, .rank = 2, .shape = {256, 512}, .batch = 8}, "CS_2D_RTRT"}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    const struct plan_text plan = get_plan_text(&cases[i].problem, (treefft_options){0});
    assert_non_null(strstr(plan.text, cases[i].words));
    assert_false(has_default_plan(&cases[i].problem));
  }
}

/* Users keep such files, so these fixtures never change. */
static void test_format_1_opens_completely(void **) {
  const struct file_contents json = file_read(SOURCE_DIRECTORY "/format-1.json");
  const struct file_contents database = file_read(SOURCE_DIRECTORY "/format-1.wisdom");
  ASSERT_SUCCESS(import_wisdom(json.data));
  assert_wisdom_is(json.data);
  assert_format_1_applies();
  file_write("other.db.wisdom", database.data, database.bytes);
  use_cache("other.db");
  assert_wisdom_is(json.data);
  assert_format_1_applies();
  free(json.data);
  free(database.data);
}

static void test_wisdom_outlives_kernel_cache(void **) {
  ASSERT_SUCCESS(import_wisdom(SAMPLE));
  assert_int_equal(transform_and_count_kernels(6), 1);
  assert_int_equal(truncate(CACHE, 5000), 0);
  ASSERT_SUCCESS(treefft_cache_configure(&(treefft_cache_settings){.path = CACHE, .limit_bytes = 1}));
  assert_int_equal(transform_and_count_kernels(6), 1);
  assert_wisdom_is(SAMPLE);
}

static void test_damaged_wisdom_is_reported_and_renamed(void **) {
  ASSERT_SUCCESS(import_wisdom(SAMPLE));
  assert_int_equal(truncate(WISDOM, 4096), 0);
  use_cache(CACHE);
  assert_true(has_default_plan(&rows));
  char *json = nullptr;
  assert_fails(treefft_wisdom_export(&json), TREEFFT_STORAGE_ERROR, treefft_last_error(), WISDOM);
  ASSERT_SUCCESS(import_wisdom(SAMPLE));
  assert_wisdom_is(SAMPLE);
  assert_int_equal(access(WISDOM ".damaged", F_OK), 0);
}

static void test_tuner_works_without_wisdom_file(void **) {
  ASSERT_SUCCESS(import_wisdom(SAMPLE));
  sqlite3 *locking_connection = nullptr;
  assert_int_equal(sqlite3_open(WISDOM, &locking_connection), SQLITE_OK);
  assert_int_equal(sqlite3_exec(locking_connection, "BEGIN EXCLUSIVE", nullptr, nullptr, nullptr), SQLITE_OK);
  get_tuned_plan_text(&rows);
  assert_false(has_default_plan(&rows));
  sqlite3_close(locking_connection);

  file_write("other.db.wisdom", "not a db", 8);
  use_cache("other.db");
  get_tuned_plan_text(&rows);
  assert_false(has_default_plan(&rows));
  assert_fails(import_wisdom(SAMPLE), TREEFFT_STORAGE_ERROR, treefft_last_error(), "other.db.wisdom");
  assert_file_holds("other.db.wisdom", "not a db", 8);
}

static void test_default_directory_is_created_only_on_write(void **) {
  ASSERT_SUCCESS(treefft_cache_configure(nullptr));
  assert_true(has_default_plan(&rows));
  assert_int_not_equal(access(".cache", F_OK), 0);
  const struct plan_text tuned = get_tuned_plan_text(&rows);
  ASSERT_SUCCESS(treefft_cache_configure(nullptr));
  assert_plan_text_equals(&rows, tuned.text);
}

static bool add_entry(int number) {
  char json[256];
  snprintf(json, sizeof json, HEAD ENTRY("%d", "part", "x") "]}", number);
  return !import_wisdom(json) && transform_and_count_kernels(8) >= 0;
}

static void test_processes_share_wisdom_file(void **) {
  enum { CHILDREN = 32 };
  pid_t children[CHILDREN];
  for (int i = 0; i < CHILDREN; i++)
    children[i] = start_child(add_entry, i);
  for (int i = 0; i < CHILDREN; i++)
    assert_child_succeeds(children[i]);
  char *const json = export_wisdom();
  assert_int_equal(count_occurrences(json, "choice"), CHILDREN);
  free(json);
}

int main(void) {
  const struct CMUnitTest tests[] = {TUNER_TEST(test_processes_share_wisdom_file),
                                     TUNER_TEST(test_wisdom_round_trips),
                                     TUNER_TEST(test_wisdom_round_trips_convolution),
                                     TUNER_TEST(test_wisdom_round_trips_cosine_transform),
                                     TUNER_TEST(test_import_accepts_edited_json),
                                     TUNER_TEST(test_import_keeps_entry_with_greater_effort),
                                     TUNER_TEST(test_failed_import_changes_nothing),
                                     TUNER_TEST(test_import_refuses_or_tolerates_mutated_json),
                                     TUNER_TEST(test_format_1_opens_completely),
                                     TUNER_TEST(test_wisdom_outlives_kernel_cache),
                                     TUNER_TEST(test_damaged_wisdom_is_reported_and_renamed),
                                     TUNER_TEST(test_tuner_works_without_wisdom_file),
                                     TUNER_TEST(test_default_directory_is_created_only_on_write)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
