/* Allocations fail at regular intervals, SQLite's included. Each call fails cleanly or succeeds, and a sanitizer finds
 * any leak. */
#include <sqlite3.h>

#include "clients/tests/fault_injection/allocator.h"
#include "clients/tests/tuner/support.h"

static struct file_contents fixture;

static treefft_status create_and_destroy_plan(size_t length, treefft_effort effort) {
  treefft_plan *plan = nullptr;
  const treefft_status status = treefft_plan_create(
      &plan, &(treefft_problem){.rank = 1, .shape = {length}, .in_place = true}, &(treefft_options){.effort = effort});
  treefft_plan_destroy(plan);
  return status;
}

static treefft_status tune_small_problem(void) { return create_and_destroy_plan(4, TREEFFT_MEASURE); }

/* If all calls succeed, the export is complete. */
static treefft_status import_plan_and_export(void) {
  char *json = nullptr;
  treefft_status status = import_wisdom(fixture.data);
  if (!status)
    status = create_and_destroy_plan(256, TREEFFT_ESTIMATE);
  if (!status)
    status = treefft_wisdom_export(&json);
  if (!status)
    assert_string_equal(json, fixture.data);
  free(json);
  return status;
}

static void inject_allocation_failures(treefft_status (*scenario)(void), long stride) {
  long failures = 0;
  for (long failing = 0, injected = true; injected; failing += stride) {
    use_cache(":memory:");
    allocator_fail_after(failing);
    const treefft_status status = scenario();
    injected = allocator_cancel_failure();
    if (status)
      assert_fails(status, TREEFFT_OUT_OF_MEMORY, treefft_last_error(), "memory");
    assert_true(injected || !status);
    failures += status != TREEFFT_SUCCESS;
  }
  assert_true(failures > 10);
  use_cache(":memory:");
  assert_int_equal(sqlite3_memory_used(), 0);
}

static void test_wisdom_handles_allocation_failure(void **) {
  fixture = file_read(SOURCE_DIRECTORY "/format-1.json");
  inject_allocation_failures(import_plan_and_export, 5);
  free(fixture.data);
}

static void test_tuner_handles_allocation_failure(void **) { inject_allocation_failures(tune_small_problem, 7); }

int main(void) {
  if (!allocator_include_sqlite())
    return EXIT_FAILURE;
  const struct CMUnitTest tests[] = {TUNER_TEST(test_wisdom_handles_allocation_failure),
                                     TUNER_TEST(test_tuner_handles_allocation_failure)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
