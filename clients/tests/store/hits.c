/* Cache hits and misses, the settings, and eviction. */
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "clients/tests/store/sql.h"
#include "library/planner/problem/request.h"
#include "library/planner/wisdom/serialized_plan.h"
#include "library/runtime/search_cache.h"
#include "shared/layout/layout.h"

#define COUNT "SELECT count(*) FROM kernels"

static void test_cache_hit_generates_and_writes_nothing(void **) {
  static const size_t lengths[] = {2, 60, 67, 257, 512};
  for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++)
    assert_true(transform_and_count_kernels(lengths[i]) > 0);
  const struct file_contents before = file_read(CACHE);
  use_cache(CACHE);
  for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++)
    assert_int_equal(transform_and_count_kernels(lengths[i]), 0);
  assert_file_holds(CACHE, before.data, before.bytes);
  free(before.data);
}

static bool run_other_build(int) {
  return setenv("TREEFFT_CACHE_PATH", CACHE, 1) == 0 && execl(OTHER_BUILD, OTHER_BUILD, nullptr) == 0;
}

static void test_cache_separates_entries_of_different_builds(void **) {
  assert_int_equal(transform_and_count_kernels(60), 1);
  assert_child_succeeds(start_child(run_other_build, 0));
  assert_int_equal(run_query(CACHE, COUNT), 2);
  assert_int_equal(transform_and_count_kernels(60), 0);
}

static void test_cpu_uses_cache_only_with_explicit_path(void **) {
  ASSERT_SUCCESS(treefft_cache_configure(nullptr));
  assert_int_equal(transform_and_count_kernels(60), 1);
  assert_int_equal(transform_and_count_kernels(60), 1);
  assert_int_not_equal(access(".cache", F_OK), 0);
}

static void test_memory_cache_creates_no_file(void **) {
  static const char *const names[] = {":memory:", "/dev/null"};
  for (size_t i = 0; i < 2; i++) {
    use_cache(names[i]);
    assert_int_equal(transform_and_count_kernels(60), 1);
    assert_int_equal(transform_and_count_kernels(60), 0);
  }
  assert_true(access(":memory:", F_OK) != 0 && access(".cache", F_OK) != 0);
}

static void test_cache_path_is_not_parsed_as_uri(void **) {
  static const char odd[] = "file:it's; a \"cache\"?mode=memory";
  use_cache(odd);
  assert_int_equal(mkdir("elsewhere", S_IRWXU) || chdir("elsewhere"), 0);
  assert_int_equal(transform_and_count_kernels(60), 1);
  assert_int_equal(chdir(".."), 0);
  assert_int_equal(access(odd, F_OK), 0);
  use_cache("elsewhere");
  assert_int_equal(transform_and_count_kernels(60), 1);
  assert_int_equal(run_query("elsewhere/cache-1.db", COUNT), 1);
}

static void test_cache_honours_no_read_and_no_write(void **) {
  assert_int_equal(transform_and_count_kernels(60), 1);
  ASSERT_SUCCESS(treefft_cache_configure(&(treefft_cache_settings){.path = CACHE, .no_read = true}));
  assert_int_equal(transform_and_count_kernels(60), 1);
  ASSERT_SUCCESS(treefft_cache_configure(&(treefft_cache_settings){.path = CACHE, .no_write = true}));
  assert_int_equal(transform_and_count_kernels(60), 0);
  assert_int_equal(transform_and_count_kernels(30), 1);
  assert_int_equal(transform_and_count_kernels(30), 1);
  assert_fails(treefft_cache_configure(&(treefft_cache_settings){.reserved = {1}}), TREEFFT_INVALID_ARGUMENT,
               treefft_last_error(), "reserved");
}

static void test_system_cache_is_read_only(void **) {
  assert_int_equal(transform_and_count_kernels(60), 1);
  run_query(CACHE, "UPDATE kernels SET used = 0");
  const struct file_contents before = file_read(CACHE);
  setenv("TREEFFT_SYSTEM_CACHE_PATH", CACHE, 1);
  use_cache("own.db");
  assert_int_equal(transform_and_count_kernels(60), 0);
  assert_int_equal(transform_and_count_kernels(30), 1);
  assert_int_equal(run_query("own.db", COUNT), 1);
  assert_file_holds(CACHE, before.data, before.bytes);
  free(before.data);
}

static bool copy_entry(const struct cache_entry *entry, void *context) {
  struct cache_entry *const kept = context;
  *kept = (struct cache_entry){entry->key, memcpy(test_malloc(entry->bytes), entry->data, entry->bytes), entry->bytes};
  return true;
}

static void test_cache_replaces_unloadable_entry(void **) {
  assert_int_equal(transform_and_count_kernels(60), 1);
  struct cache_entry entry = {0};
  ASSERT_SUCCESS(cache_visit_entries(copy_entry, &entry));
  const size_t sizes[] = {entry.bytes - 1, 100, 1};
  for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
    entry.bytes = sizes[i];
    ASSERT_SUCCESS(cache_add(STORE_DURABLY, &entry, 1));
    assert_int_equal(transform_and_count_kernels(60), 1);
    assert_int_equal(transform_and_count_kernels(60), 0);
  }
  test_free((void *)entry.data);
}

struct search_result {
  const char *serialized_plan;
  int64_t effort;
};

static void find_tree(struct arena *arena, void *context) {
  treefft_problem request = {.rank = 1, .shape = {1 << 24}, .batch = 4};
  assert_int_equal(layout_resolve(&request), TREEFFT_SUCCESS);
  struct problem problem;
  problem_init_from_request(&problem, &request, nullptr, false);
  struct planner *const planner = planner_create(arena, profile_find("sm_90"), nullptr);
  const char *const serialized_plan = plan_serialize(arena, search_cache_find_tree(planner, &problem));
  *(struct search_result *)context = (struct search_result){serialized_plan, planner->effort};
}

static void test_cache_stores_long_search_result(void **) {
  struct arena arena = {0};
  struct search_result first, second, truncated;
  ASSERT_SUCCESS(arena_run(&arena, find_tree, &first));
  ASSERT_SUCCESS(arena_run(&arena, find_tree, &second));
  assert_string_equal(first.serialized_plan, second.serialized_plan);
  assert_in_range(second.effort, 1, first.effort / 10);

  struct cache_entry entry = {0};
  ASSERT_SUCCESS(cache_visit_entries(copy_entry, &entry));
  entry.bytes /= 2;
  ASSERT_SUCCESS(cache_add(STORE_DURABLY, &entry, 1));
  ASSERT_SUCCESS(arena_run(&arena, find_tree, &truncated));
  assert_string_equal(first.serialized_plan, truncated.serialized_plan);
  test_free((void *)entry.data);
  arena_free(&arena);
}

static void test_cache_evicts_least_recently_used(void **) {
  enum { OLD = 20, NEW = 70, MEBIBYTE = 1 << 20 };
  setenv("TREEFFT_CACHE_MEGABYTES", "1", 1);
  use_cache(CACHE);
  for (int number = 0; number < OLD; number++)
    assert_true(add_dummy_entry(number));
  run_query(CACHE, "UPDATE kernels SET used = used - 86400");
  assert_true(has_dummy_entry(3));
  for (int number = OLD; number < NEW; number++)
    assert_true(add_dummy_entry(number));
  assert_true(has_dummy_entry(3) && !has_dummy_entry(2) && !has_dummy_entry(4) && has_dummy_entry(OLD) &&
              has_dummy_entry(NEW - 1));

  for (int number = NEW; number < 10 * NEW; number++)
    assert_true(add_dummy_entry(number));
  struct stat file_info;
  assert_int_equal(stat(CACHE, &file_info), 0);
  assert_in_range(file_info.st_size, MEBIBYTE / 2, MEBIBYTE + MEBIBYTE / 64);
}

static void test_memory_cache_has_size_limit(void **) {
  ASSERT_SUCCESS(treefft_cache_configure(&(treefft_cache_settings){.path = ":memory:", .limit_bytes = 200000}));
  for (int number = 0; number < 64; number++)
    assert_true(add_dummy_entry(number));
  assert_true(!has_dummy_entry(0) && !has_dummy_entry(48) && has_dummy_entry(63));
}

static void test_cache_creates_directory_for_trailing_slash(void **) {
  use_cache("from_settings/nested/");
  assert_int_equal(transform_and_count_kernels(60), 1);
  assert_int_equal(run_query("from_settings/nested/cache-1.db", COUNT), 1);
  setenv("TREEFFT_CACHE_PATH", "from_variable/", 1);
  setenv("TREEFFT_SYSTEM_CACHE_PATH", "system/", 1);
  use_cache(nullptr);
  ASSERT_SUCCESS(treefft_wisdom_forget());
  assert_int_equal(access("from_variable/cache-1.db.wisdom", F_OK), 0);
  assert_int_equal(transform_and_count_kernels(60), 1);
  assert_int_equal(run_query("from_variable/cache-1.db", COUNT), 1);
  assert_int_not_equal(access("system", F_OK), 0);
}

static bool plans_with_invalid_size_limit(int) {
  return !setenv("TREEFFT_CACHE_MEGABYTES", "2G", 1) &&
         !execl(OTHER_BUILD, OTHER_BUILD, "TREEFFT_CACHE_MEGABYTES", nullptr);
}

static void test_cache_refuses_invalid_size_limit(void **) {
  static const char *const texts[] = {"2G", "1.5", "-1", "1e3", "large", " "};
  assert_int_equal(transform_and_count_kernels(60), 1);
  for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
    setenv("TREEFFT_CACHE_MEGABYTES", texts[i], 1);
    assert_invalid(treefft_cache_configure(nullptr), "TREEFFT_CACHE_MEGABYTES");
    assert_contains(treefft_last_error(), texts[i]);
  }
  assert_int_equal(transform_and_count_kernels(60), 0);
  ASSERT_SUCCESS(treefft_cache_configure(&(treefft_cache_settings){.path = CACHE, .limit_bytes = 1 << 20}));
  unsetenv("TREEFFT_CACHE_MEGABYTES");
  assert_child_succeeds(start_child(plans_with_invalid_size_limit, 0));
}

int main(void) {
  const struct CMUnitTest tests[] = {STORE_TEST(test_cache_creates_directory_for_trailing_slash),
                                     STORE_TEST(test_cache_refuses_invalid_size_limit),
                                     STORE_TEST(test_cache_hit_generates_and_writes_nothing),
                                     STORE_TEST(test_cache_separates_entries_of_different_builds),
                                     STORE_TEST(test_cpu_uses_cache_only_with_explicit_path),
                                     STORE_TEST(test_memory_cache_creates_no_file),
                                     STORE_TEST(test_cache_path_is_not_parsed_as_uri),
                                     STORE_TEST(test_cache_honours_no_read_and_no_write),
                                     STORE_TEST(test_system_cache_is_read_only),
                                     STORE_TEST(test_cache_replaces_unloadable_entry),
                                     STORE_TEST(test_cache_stores_long_search_result),
                                     STORE_TEST(test_cache_evicts_least_recently_used),
                                     STORE_TEST(test_memory_cache_has_size_limit)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
