/* With each host allocation failing in turn, planning and executing through either interface return an error and leak
 * nothing. */
#include <math.h>
#include <stdlib.h>

#include "clients/tests/compat/rocfft/support.h"
#include "clients/tests/fault_injection/allocator.h"
#include "treefft/treefft.h"

enum { SCALAR_COUNT = 1 << 16 };

static alignas(16) float data[SCALAR_COUNT];

/* A scenario transforms an impulse in `data`, frees what it created, and returns whether every call succeeded. */
static void fail_each_allocation(bool (*scenario)(const void *context), const void *context, bool count_leaks) {
  for (long failing_index = 0;; failing_index++) {
    memset(data, 0, sizeof data);
    data[0] = 1;
    const long before = allocator_get_live_block_count();
    allocator_fail_after(failing_index);
    const bool succeeded = scenario(context);
    const bool injected = allocator_cancel_failure();
    if (count_leaks && allocator_get_live_block_count() != before)
      fail_msg("with allocation %ld failing, %ld blocks leak", failing_index,
               allocator_get_live_block_count() - before);
    /* Some allocations are only optimisations, so a call may succeed without them. */
    assert_true(succeeded ? fabsf(data[4] - 1) < 1e-5F : injected);
    assert_false(succeeded && failing_index == 0);
    if (!injected)
      return;
  }
}

/* The first sweep also makes the allocations that last until the process exits. */
static void fail_each_allocation_twice(bool (*scenario)(const void *context), const void *context) {
  fail_each_allocation(scenario, context, false);
  fail_each_allocation(scenario, context, true);
}

static void ignore_source(void *, const char *, const char *) {}

static bool run_treefft_scenario(const void *context) {
  treefft_plan *plan = nullptr;
  treefft_timer *timer = nullptr;
  void *stream = nullptr;
  treefft_status status = treefft_plan_create(&plan, context, &(treefft_options){.on_source = ignore_source});
  assert_int_equal(plan != nullptr, status == TREEFFT_SUCCESS);
  if (!status)
    status = treefft_timer_create(&timer);
  if (!status)
    status = treefft_stream_create(&stream);
  if (!status)
    status = treefft_execute(plan, data, nullptr, &(treefft_execution){.stream = stream});
  if (!status)
    status = treefft_synchronize(stream);
  if (status)
    assert_fails(status, TREEFFT_OUT_OF_MEMORY, treefft_last_error(), "memory");
  treefft_stream_destroy(stream);
  treefft_timer_destroy(timer);
  treefft_plan_destroy(plan);
  return !status;
}

static float load_real(const float *base, size_t offset, void *, void *) { return base[offset]; }

static bool run_rocfft_scenario(const void *context) {
  rocfft_plan plan = nullptr;
  rocfft_execution_info info = nullptr;
  rocfft_field field = nullptr;
  rocfft_brick brick = nullptr;
  rocfft_status status = try_create_plan(&plan, context);
  if (!status)
    status = rocfft_field_create(&field);
  if (!status)
    status = rocfft_brick_create(&brick, SIZES(0), SIZES(1), SIZES(1), 1, 0);
  if (!status)
    status = rocfft_execution_info_create(&info);
  if (!status)
    status = rocfft_execution_info_set_load_callback(info, BUFFERS((void *)load_real), nullptr, 0);
  if (!status)
    status = rocfft_execute(plan, BUFFERS(data), nullptr, info);
  if (status)
    assert_refused(status, failure, "memory");
  rocfft_execution_info_destroy(info);
  rocfft_brick_destroy(brick);
  rocfft_field_destroy(field);
  rocfft_plan_destroy(plan);
  return !status;
}

static void test_treefft_handles_allocation_failures(void **) {
  fail_each_allocation_twice(run_treefft_scenario, &(treefft_problem){.rank = 1, .shape = {67}, .in_place = true});
  fail_each_allocation_twice(
      run_treefft_scenario,
      &(treefft_problem){.rank = 2, .shape = {6, 8}, .in_place = true, .output = {.strides = {16, 2}}});
}

static void test_cpu_launches_handle_allocation_failures(void **) {
  fail_each_allocation_twice(
      run_treefft_scenario,
      &(treefft_problem){
          .rank = 1, .shape = {4}, .batch = SCALAR_COUNT / 16, .in_place = true, .output = {.strides = {2}}});
  setenv("TREEFFT_CHECKED", "1", 1);
  fail_each_allocation_twice(run_treefft_scenario, &(treefft_problem){.rank = 1, .shape = {16}, .in_place = true});
  unsetenv("TREEFFT_CHECKED");
}

static void test_rocfft_handles_allocation_failures(void **) {
  fail_each_allocation_twice(
      run_rocfft_scenario,
      &(struct test_plan_arguments){
          .in_place = true, .type = rocfft_transform_type_real_forward, .lengths = {30}, .output = {.strides = {2}}});
}

static bool run_field_scenario(const void *context) {
  rocfft_plan plan = nullptr;
  rocfft_status status = try_create_plan(&plan, context);
  if (!status)
    status = rocfft_execute(plan, BUFFERS(data, &data[32]), nullptr, nullptr);
  if (status)
    assert_refused(status, failure, "memory");
  rocfft_plan_destroy(plan);
  return !status;
}

static void test_fields_handle_allocation_failures(void **) {
  static const struct test_brick_arguments rows[] = {
      {{0, 0}, {4, 2, 1}, {1, 4, 8}, 0}, {{0, 2}, {4, 4, 1}, {1, 4, 8}, 0}, {.device = 0}};
  static const struct test_brick_arguments columns[] = {
      {{0, 0}, {2, 4, 1}, {1, 2, 8}, 0}, {{2, 0}, {4, 4, 1}, {1, 2, 8}, 0}, {.device = 0}};
  fail_each_allocation_twice(run_field_scenario,
                             &(struct test_plan_arguments){
                                 .in_place = true, .lengths = {4, 4}, .input.bricks = rows, .output.bricks = columns});
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_treefft_handles_allocation_failures),
      cmocka_unit_test(test_cpu_launches_handle_allocation_failures),
      cmocka_unit_test(test_rocfft_handles_allocation_failures),
      cmocka_unit_test(test_fields_handle_allocation_failures),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
