/* The default cache is private and local. The linker's --wrap makes directories named "network" look like NFS. */
#include <linux/magic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "clients/tests/store/sql.h"
#include "library/store/location.h"

enum { NOBODY = 65534 };

int real_statfs(const char *path, struct statfs *file_info) __asm__("__real_statfs");
/* NOLINTNEXTLINE(misc-use-internal-linkage): the linker calls it. */
int wrap_statfs(const char *path, struct statfs *file_info) __asm__("__wrap_statfs");

int wrap_statfs(const char *path, struct statfs *file_info) {
  const int result = real_statfs(path, file_info);
  file_info->f_type = strstr(path, "/network") ? NFS_SUPER_MAGIC : EXT4_SUPER_MAGIC;
  return result;
}

/* Valid until the next call. */
static const char *get_absolute_path(const char *name) {
  static char path[2 * PATH_MAX];
  snprintf(path, sizeof path, "%s/%s", test_directory, name);
  return path;
}

static void make_directory(const char *name, mode_t mode) {
  assert_int_equal(mkdir(name, mode) || chmod(name, mode), 0);
}

static bool is_accepted_parent(const char *parent) {
  char path[PATH_MAX];
  return location_find_private(get_absolute_path(parent), "treefft", false, true, path);
}

static void assert_default_directory(const char *parent) {
  ASSERT_SUCCESS(treefft_cache_configure(nullptr));
  assert_true(add_dummy_entry(0));
  struct stat file_info;
  assert_int_equal(stat(parent, &file_info), 0);
  assert_int_equal(file_info.st_mode & ALLPERMS, S_IRWXU);
  assert_int_equal(chdir(parent), 0);
  assert_int_equal(run_query(LOCATION_FILE, "SELECT count(*) FROM kernels"), 1);
  assert_int_equal(unlink(LOCATION_FILE) || chdir(test_directory), 0);
}

static void test_default_location_follows_environment(void **) {
  assert_default_directory(".cache/treefft");
  setenv("XDG_CACHE_HOME", "relative", 1);
  assert_default_directory(".cache/treefft");
  setenv("XDG_CACHE_HOME", get_absolute_path("caches"), 1);
  assert_default_directory("caches/treefft");
}

static void test_default_location_skips_unsafe_home(void **) {
  char temporary[32];
  snprintf(temporary, sizeof temporary, "treefft-%u", (unsigned)geteuid());
  make_directory("network", S_IRWXU);
  make_directory("open", ACCESSPERMS);
  static const char *const homes[] = {"network", "open"};
  for (size_t i = 0; i < 2; i++) {
    setenv("HOME", get_absolute_path(homes[i]), 1);
    assert_default_directory(temporary);
    assert_int_equal(rmdir(homes[i]), 0);
  }
  assert_default_directory(temporary);
  unsetenv("HOME");
  assert_default_directory(temporary);
}

static void test_default_location_refuses_foreign_writers(void **) {
  make_directory("sticky", ACCESSPERMS | S_ISVTX);
  assert_true(is_accepted_parent("sticky"));
  make_directory("group", 0770);
  make_directory("group/below", S_IRWXU);
  assert_int_equal(symlink("group/below", "link"), 0);
  assert_false(is_accepted_parent("group") || is_accepted_parent("group/below") || is_accepted_parent("link") ||
               is_accepted_parent("missing"));

  assert_int_equal(chmod("sticky/treefft", 0770), 0);
  assert_false(is_accepted_parent("sticky"));
  assert_int_equal(rmdir("sticky/treefft") || symlink(test_directory, "sticky/treefft"), 0);
  assert_false(is_accepted_parent("sticky"));

  assert_true(is_accepted_parent("."));
  file_write("treefft/" LOCATION_FILE, "", 0);
  assert_int_equal(chmod("treefft/" LOCATION_FILE, 0666), 0);
  assert_false(is_accepted_parent("."));
}

static void test_default_location_refuses_foreign_owners(void **) {
  if (geteuid() != 0)
    skip();
  make_directory("home", S_IRWXU);
  assert_true(is_accepted_parent("home"));
  file_write("home/treefft/" LOCATION_FILE, "", 0);
  assert_int_equal(chmod("home/treefft/" LOCATION_FILE, S_IRUSR | S_IWUSR), 0);
  static const char *const paths[] = {"home", "home/treefft", ("home/treefft/" LOCATION_FILE)};
  for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
    assert_int_equal(chown(paths[i], NOBODY, NOBODY), 0);
    assert_false(is_accepted_parent("home"));
    assert_int_equal(chown(paths[i], 0, 0), 0);
    assert_true(is_accepted_parent("home"));
  }
}

static void test_default_location_replaces_invalid_file(void **) {
  assert_default_directory(".cache/treefft");
  file_write(".cache/treefft/" LOCATION_FILE, "garbage", 7);
  assert_int_equal(chmod(".cache/treefft/" LOCATION_FILE, S_IRUSR | S_IWUSR), 0);
  assert_default_directory(".cache/treefft");
}

static void test_default_location_rechecks_replaced_directory(void **) {
  ASSERT_SUCCESS(treefft_cache_configure(nullptr));
  assert_true(add_dummy_entry(0));
  const struct file_contents cache = file_read(".cache/treefft/" LOCATION_FILE);
  assert_int_equal(rename(".cache/treefft", "cleaned"), 0);
  make_directory(".cache/treefft", ACCESSPERMS);
  file_write(".cache/treefft/" LOCATION_FILE, cache.data, cache.bytes);
  assert_false(has_dummy_entry(0));
  free(cache.data);
}

int main(void) {
  const struct CMUnitTest tests[] = {STORE_TEST(test_default_location_follows_environment),
                                     STORE_TEST(test_default_location_skips_unsafe_home),
                                     STORE_TEST(test_default_location_refuses_foreign_writers),
                                     STORE_TEST(test_default_location_refuses_foreign_owners),
                                     STORE_TEST(test_default_location_rechecks_replaced_directory),
                                     STORE_TEST(test_default_location_replaces_invalid_file)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
