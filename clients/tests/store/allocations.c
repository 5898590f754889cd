/* Each allocation fails in turn, SQLite's included. Each call either succeeds or reports the lack of memory, and the
 * cache loses nothing. A sanitizer finds any leak. */
#include "clients/tests/fault_injection/allocator.h"
#include "clients/tests/store/sql.h"

static treefft_status plan_length(size_t length) {
  treefft_plan *plan = nullptr;
  const treefft_status status =
      treefft_plan_create(&plan, &(treefft_problem){.rank = 1, .shape = {length}, .in_place = true}, nullptr);
  treefft_plan_destroy(plan);
  return status;
}

static treefft_status plan_cached_length(void) { return plan_length(6); }
static treefft_status plan_uncached_length(void) { return plan_length(4); }

static treefft_status run_round_trip(void) {
  void *buffer = nullptr;
  size_t bytes = 0;
  treefft_status status = treefft_cache_serialize(&buffer, &bytes);
  if (!status)
    status = treefft_cache_deserialize(buffer, bytes);
  free(buffer);
  return status;
}

static void fail_each_allocation(treefft_status (*scenario)(void)) {
  assert_true(transform_and_count_kernels(6) >= 0);
  const struct file_contents start = file_read(CACHE);
  long failing = 0;
  for (bool injected = true; injected; failing++) {
    use_cache(CACHE);
    file_write(CACHE, start.data, start.bytes);
    allocator_fail_after(failing);
    const treefft_status status = scenario();
    injected = allocator_cancel_failure();
    if (status)
      assert_fails(status, TREEFFT_OUT_OF_MEMORY, treefft_last_error(), "memory");
    assert_true(injected || !status);
    use_cache(CACHE);
    assert_int_equal(transform_and_count_kernels(6), 0);
  }
  assert_true(failing > 20);
  use_cache(CACHE);
  assert_int_equal(sqlite3_memory_used(), 0);
  free(start.data);
}

static void test_cache_survives_allocation_failures(void **) {
  fail_each_allocation(plan_cached_length);
  fail_each_allocation(plan_uncached_length);
  fail_each_allocation(run_round_trip);
}

int main(void) {
  if (!allocator_include_sqlite())
    return EXIT_FAILURE;
  const struct CMUnitTest tests[] = {STORE_TEST(test_cache_survives_allocation_failures)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
