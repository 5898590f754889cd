/* The system cache beside the library. The program re-executes itself with a copy of the library. */
#include <sys/stat.h>
#include <unistd.h>

#include "clients/tests/store/support.h"

#define SYSTEM_CACHE "treefft/cache-1.db"

static bool run_with_library_copy(int hits) {
  return !setenv("LD_LIBRARY_PATH", ".", 1) && !setenv("TREEFFT_CACHE_PATH", ":memory:", 1) &&
         !execl("/proc/self/exe", "system", hits ? "hits" : "misses", nullptr);
}

static void test_system_cache_is_ignored_if_others_can_write(void **) {
  const struct file_contents library = file_read(LIBRARY);
  file_write(SONAME, library.data, library.bytes);
  free(library.data);
  assert_int_equal(mkdir("treefft", S_IRWXU), 0);
  use_cache(SYSTEM_CACHE);
  assert_int_equal(transform_and_count_kernels(60), 1);
  assert_child_succeeds(start_child(run_with_library_copy, true));
  assert_int_equal(chmod(SYSTEM_CACHE, 0664), 0);
  assert_child_succeeds(start_child(run_with_library_copy, false));
  assert_int_equal(chmod(SYSTEM_CACHE, 0444) || chmod("treefft", ACCESSPERMS), 0);
  assert_child_succeeds(start_child(run_with_library_copy, false));
}

int main(int argc, char **argv) {
  if (argc > 1)
    return chdir("/") == 0 && transform_and_count_kernels(60) == (strcmp(argv[1], "hits") != 0) ? EXIT_SUCCESS
                                                                                                : EXIT_FAILURE;
  const struct CMUnitTest tests[] = {STORE_TEST(test_system_cache_is_ignored_if_others_can_write)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
