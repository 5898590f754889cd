/* Fixtures for the tests that run on a mock GPU runtime. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "clients/tests/backend/hip/mock/mock.h"
#include "treefft/treefft.h"

#define ASSERT_SUCCESS(call)                                                                                           \
  do {                                                                                                                 \
    if (call)                                                                                                          \
      fail_msg("%s", treefft_last_error());                                                                            \
  } while (0)

/* Restores the mock's defaults, and makes the library select the mock that the test is linked with. */
int set_up_mock(void **state);
/* Fails a test that violated the API's rules or leaked an object. */
int verify_mock(void **state);

#define MOCK_TEST(test) cmocka_unit_test_setup_teardown(test, set_up_mock, verify_mock)

/* Runs a plan in place, on a copy of `data` on the device. */
static inline void execute_on_copy(const treefft_plan *plan, void *data, size_t bytes, treefft_execution execution) {
  void *memory = nullptr;
  ASSERT_SUCCESS(treefft_allocate(&memory, bytes));
  ASSERT_SUCCESS(treefft_copy(memory, data, bytes));
  ASSERT_SUCCESS(treefft_execute(plan, memory, memory, &execution));
  ASSERT_SUCCESS(treefft_copy(data, memory, bytes));
  treefft_free(memory);
}
