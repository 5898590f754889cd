/* The parallel loops, the hash table and the keyword lookup. */
#include <stdatomic.h>

#include "clients/tests/assertions.h"
#include "shared/support/error.h"
#include "shared/support/hash_table.h"
#include "shared/support/keyword.h"
#include "shared/support/parallel.h"

constexpr int INDEX_COUNT = 200;

struct call_log {
  atomic_int call_counts[INDEX_COUNT];
  int64_t first_failing_index;
};

static treefft_status log_call(void *context, int64_t index) {
  struct call_log *const log = context;
  log->call_counts[index]++;
  if (index < log->first_failing_index)
    return TREEFFT_SUCCESS;
  return FAIL(index == log->first_failing_index ? TREEFFT_UNSUPPORTED : TREEFFT_DEVICE_ERROR, "index %d", (int)index);
}

static void test_parallel_try_runs_every_index_and_reports_lowest_failure(void **) {
  for (int thread_count = 1; thread_count <= 8; thread_count++) {
    struct call_log log = {.first_failing_index = 37};
    assert_int_equal(parallel_try(INDEX_COUNT, thread_count, log_call, &log), TREEFFT_UNSUPPORTED);
    assert_string_equal(error_get_message(), "index 37");
    log.first_failing_index = INDEX_COUNT;
    assert_int_equal(parallel_try(INDEX_COUNT, thread_count, log_call, &log), TREEFFT_SUCCESS);
    assert_int_equal(parallel_try(0, thread_count, log_call, &log), TREEFFT_SUCCESS);
    for (int index = 0; index < INDEX_COUNT; index++)
      assert_int_equal(log.call_counts[index], 2);
  }
}

static void add_range(void *sum, int64_t begin, int64_t end) {
  *(_Atomic int64_t *)sum += (begin + end - 1) * (end - begin) / 2;
}

static void test_parallel_for_ranges_covers_each_index_once(void **) {
  static const int64_t counts[] = {0, 1, 1 << 18, (1 << 20) + 1};
  for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
    _Atomic int64_t sum = 0;
    parallel_for_ranges(counts[i], 3, add_range, (void *)&sum);
    assert_int_equal(sum, counts[i] * (counts[i] - 1) / 2);
  }
}

/* All hashes fall into two buckets, and half of the pairs differ only in the high word. */
static XXH128_hash_t make_colliding_hash(uint64_t index) {
  return (XXH128_hash_t){.low64 = index % 4 * HASH_TABLE_BUCKETS / 2, .high64 = index / 4};
}

static void test_hash_table_separates_colliding_entries(void **) {
  static struct hash_table table;
  struct hash_entry entries[INDEX_COUNT];
  for (uint64_t i = 0; i < INDEX_COUNT; i++) {
    assert_null(hash_table_find(&table, make_colliding_hash(i)));
    hash_table_insert(&table, &entries[i], make_colliding_hash(i));
  }
  for (int repetition = 0; repetition < 2; repetition++)
    for (uint64_t i = 0; i < INDEX_COUNT; i += 3)
      hash_table_remove(&table, &entries[i]);
  for (uint64_t i = 0; i < INDEX_COUNT; i++)
    assert_ptr_equal(hash_table_find(&table, make_colliding_hash(i)), i % 3 ? &entries[i] : nullptr);
}

static void test_find_keyword_matches_whole_words_in_any_case(void **) {
  static const char *const keywords[] = {"c2c-inverse", "", "c2c", "CB", nullptr};
  assert_int_equal(find_keyword(keywords, "c2c-inverse", 3), 2);
  assert_int_equal(find_keyword(keywords, "C2C-Inverse", 11), 0);
  assert_int_equal(find_keyword(keywords, "cb", 2), 3);
  assert_int_equal(find_keyword(keywords, "c2", 2), -1);
  assert_int_equal(find_keyword(keywords, "c2cx", 4), -1);
  assert_int_equal(find_keyword(keywords, "", 0), -1);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_parallel_try_runs_every_index_and_reports_lowest_failure),
                                     cmocka_unit_test(test_parallel_for_ranges_covers_each_index_once),
                                     cmocka_unit_test(test_hash_table_separates_colliding_entries),
                                     cmocka_unit_test(test_find_keyword_matches_whole_words_in_any_case)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
