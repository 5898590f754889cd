/* Equal plans share a program, and a few programs outlive their plans. Sharing shows as an equal treefft_plan_text
 * pointer. */
#include <pthread.h>
#include <stdatomic.h>

#include "clients/tests/store/support.h"
#include "library/runtime/executable.h"
#include "library/runtime/resources/recent.h"

static const treefft_problem base = {.rank = 2, .shape = {12, 10}};

static bool shares_program(const treefft_plan *plan, const treefft_problem *problem, const treefft_options *options) {
  treefft_plan *other = nullptr;
  ASSERT_SUCCESS(treefft_plan_create(&other, problem, options));
  const bool same = treefft_plan_text(other) == treefft_plan_text(plan);
  treefft_plan_destroy(other);
  return same;
}

static void test_only_equal_plans_share_program(void **) {
  treefft_plan *plan = nullptr;
  ASSERT_SUCCESS(treefft_plan_create(&plan, &base, nullptr));
  assert_true(shares_program(plan, &base, &(treefft_options){.context = plan}));
  assert_true(shares_program(plan, &(treefft_problem){.rank = 2, .shape = {12, 10}, .axes = 3, .batch = 1, .scale = 1},
                             nullptr));

  treefft_problem others[] = {base, base, base, base, base, base, base, base};
  others[0].kind = TREEFFT_C2C_INVERSE;
  others[1].scale = 0.5;
  others[2].batch = 2;
  others[3].in_place = true;
  others[4].input.offset = 1;
  others[5].output.planar = true;
  others[6].axes = 1;
  others[7].output.callback = true;
  for (size_t i = 0; i < sizeof others / sizeof *others; i++)
    assert_false(shares_program(plan, &others[i], nullptr));
  const treefft_options options[] = {
      {.scheme = "2D_RTRT"}, {.may_overwrite_input = true}, {.profile = "gfx90a"}, {.checked = true}};
  for (size_t i = 0; i < sizeof options / sizeof *options; i++)
    assert_false(shares_program(plan, &base, &options[i]));

  executable_invalidate_all();
  assert_false(shares_program(plan, &base, nullptr));
  treefft_plan_destroy(plan);
}

static int plan_and_destroy(size_t length) {
  atomic_int generated = 0;
  treefft_plan *plan = nullptr;
  ASSERT_SUCCESS(treefft_plan_create(&plan, &(treefft_problem){.rank = 1, .shape = {length}},
                                     &(treefft_options){.on_source = count_kernel, .context = &generated}));
  treefft_plan_destroy(plan);
  return generated;
}

static void test_recent_programs_are_kept_until_trim(void **) {
  enum { KEPT = 32, FIRST = 2 };
  ASSERT_SUCCESS(treefft_cache_configure(&(treefft_cache_settings){.path = ":memory:", .no_read = true}));
  for (size_t length = FIRST; length < FIRST + KEPT; length++)
    assert_int_equal(plan_and_destroy(length), 1);
  for (int repeat = 0; repeat < KEPT; repeat++)
    assert_int_equal(plan_and_destroy(FIRST), 0);
  assert_int_equal(plan_and_destroy(FIRST + KEPT), 1);
  assert_int_equal(plan_and_destroy(FIRST + 2), 0);
  assert_int_equal(plan_and_destroy(FIRST + 1), 1);
  assert_int_equal(plan_and_destroy(FIRST), 0);
  treefft_trim();
  assert_int_equal(plan_and_destroy(FIRST), 1);
}

static void test_recent_programs_have_size_limit(void **) {
  enum { MAX_BYTES = 64 << 20 };
  ASSERT_SUCCESS(treefft_cache_configure(&(treefft_cache_settings){.path = ":memory:", .no_read = true}));
  assert_int_equal(plan_and_destroy(60), 1);
  recent_retain(&(struct resource_reference){.device_bytes = MAX_BYTES + 1});
  assert_int_equal(plan_and_destroy(60), 0);
  recent_retain(&(struct resource_reference){.device_bytes = MAX_BYTES});
  assert_int_equal(plan_and_destroy(60), 1);
}

enum { THREADS = 8, LENGTHS = 24 };

static void *plan_lengths(void *failures) {
  for (size_t length = 2; length < 2 + LENGTHS; length++) {
    void *buffer = nullptr;
    size_t bytes = 0;
    *(atomic_int *)failures += transform_and_count_kernels(length) < 0;
    if (length % 8 == 0)
      *(atomic_int *)failures += treefft_cache_serialize(&buffer, &bytes) || treefft_cache_deserialize(buffer, bytes) ||
                                 treefft_cache_configure(&(treefft_cache_settings){.path = CACHE});
    free(buffer);
  }
  return nullptr;
}

static void test_store_is_thread_safe(void **) {
  pthread_t threads[THREADS];
  atomic_int failures = 0;
  for (int i = 0; i < THREADS; i++)
    assert_int_equal(pthread_create(&threads[i], nullptr, plan_lengths, &failures), 0);
  for (int i = 0; i < THREADS; i++)
    pthread_join(threads[i], nullptr);
  assert_int_equal(failures, 0);
  for (size_t length = 2; length < 2 + LENGTHS; length++)
    assert_int_equal(transform_and_count_kernels(length), 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      STORE_TEST(test_only_equal_plans_share_program), STORE_TEST(test_recent_programs_are_kept_until_trim),
      STORE_TEST(test_recent_programs_have_size_limit), STORE_TEST(test_store_is_thread_safe)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
