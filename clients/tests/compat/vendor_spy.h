/* Wraps the treefft functions that select a back end, and counts the calls that do not prefer expected_vendor. Include
 * it in one file of a test that links a drop-in's objects with the options of the CMake target vendor_spy. */
#pragma once

#include <stdatomic.h>

#include "clients/tests/assertions.h"
#include "clients/tests/fault_injection/allocator.h"
#include "treefft/treefft.h"

static treefft_vendor expected_vendor, caller_vendor;
static atomic_int call_count, violation_count;

static void check_vendor(void) {
  const treefft_vendor vendor = treefft_prefer_vendor(TREEFFT_VENDOR_ANY);
  treefft_prefer_vendor(vendor);
  call_count++;
  violation_count += vendor != expected_vendor;
}

#define SPY(name, parameters, ...)                                                                                     \
  WRAP(treefft_status, name, parameters) {                                                                             \
    check_vendor();                                                                                                    \
    return real_##name(__VA_ARGS__);                                                                                   \
  }

SPY(treefft_device_get, (treefft_device_info * info), info)
SPY(treefft_device_set, (int index), index)
SPY(treefft_allocate, (void **memory, size_t bytes), memory, bytes)
SPY(treefft_plan_create, (treefft_plan * *plan, const treefft_problem *problem, const treefft_options *options), plan,
    problem, options)
SPY(treefft_work_bytes, (const treefft_problem *problem, const treefft_options *options, size_t *bytes), problem,
    options, bytes)
SPY(treefft_execute, (const treefft_plan *plan, const void *input, void *output, const treefft_execution *execution),
    plan, input, output, execution)

WRAP(void, treefft_free, (void *memory)) {
  check_vendor();
  real_treefft_free(memory);
}

/* Makes the calling thread prefer the other vendor, as the other drop-in's caller might. */
static void start_vendor_spy(treefft_vendor vendor) {
  expected_vendor = vendor;
  caller_vendor = vendor == TREEFFT_VENDOR_AMD ? TREEFFT_VENDOR_NVIDIA : TREEFFT_VENDOR_AMD;
  treefft_prefer_vendor(caller_vendor);
}

/* The call succeeds, reaches treefft only with the drop-in's vendor preferred, and restores the caller's preference. */
#define assert_prefers_vendor(call)                                                                                    \
  do {                                                                                                                 \
    call_count = 0;                                                                                                    \
    assert_int_equal(call, 0);                                                                                         \
    assert_int_not_equal(call_count, 0);                                                                               \
    assert_int_equal(violation_count, 0);                                                                              \
    assert_int_equal(treefft_prefer_vendor(caller_vendor), caller_vendor);                                             \
  } while (0)
