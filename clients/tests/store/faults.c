/* Damaged, foreign, locked, read-only and full caches cause only a recompilation. */
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "clients/common/random.h"
#include "clients/tests/store/sql.h"

enum { HEADER_BYTES = 100, PAGE_BYTES = 4096, NOBODY = 65534 };

static const size_t lengths[] = {6, 20, 35};

/* Returns the number of kernels that had to be generated. */
static int transform_all(void) {
  int total = 0;
  for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
    const int generated = transform_and_count_kernels(lengths[i]);
    assert_true(generated >= 0);
    total += generated;
  }
  return total;
}

static struct file_contents fill_cache(void) {
  assert_int_equal(transform_all(), 3);
  return file_read(CACHE);
}

static void replace_cache_file(const void *data, size_t bytes) {
  use_cache(CACHE);
  file_write(CACHE, data, bytes);
}

/* Two runs are needed, because replacing the file in the first one discards the entries that it had already hit. */
static void assert_cache_recovers(void) {
  for (int run = 0; run < 2; run++) {
    transform_all();
    use_cache(CACHE);
  }
  assert_int_equal(transform_all(), 0);
}

static void test_cache_recovers_from_truncation(void **) {
  const struct file_contents intact = fill_cache();
  for (size_t bytes = 0; bytes < intact.bytes; bytes += bytes ? 1777 : HEADER_BYTES) {
    replace_cache_file(intact.data, bytes);
    assert_cache_recovers();
  }
  free(intact.data);
}

static void test_cache_recovers_from_random_pages(void **) {
  const struct file_contents file = fill_cache();
  for (size_t from = file.bytes - PAGE_BYTES; from > 0; from -= PAGE_BYTES) {
    for (size_t i = from == PAGE_BYTES ? HEADER_BYTES : from; i < file.bytes; i++)
      file.data[i] = (char)random_bits(from, i);
    replace_cache_file(file.data, file.bytes);
    assert_cache_recovers();
  }
  free(file.data);
}

static void test_cache_detects_bit_flips(void **) {
  const struct file_contents file = fill_cache();
  int detected_count = 0;
  for (uint64_t trial = 0; trial < 400; trial++) {
    /* Most of a page is empty, so only nonzero bytes are flipped. */
    size_t position = random_bits(1, trial) % (trial % 4 ? file.bytes : PAGE_BYTES);
    while (!file.data[position])
      position = (position + 1) % file.bytes;
    const char bit = (char)(1U << random_bits(2, trial) % 8);
    file.data[position] ^= bit;
    replace_cache_file(file.data, file.bytes);
    detected_count += transform_all() > 0;
    file.data[position] ^= bit;
  }
  assert_true(detected_count > 100);
  free(file.data);
}

static void assert_file_is_not_modified(const char *path) {
  const struct file_contents before = file_read(path);
  use_cache(path);
  assert_int_equal(transform_all(), 3);
  assert_int_equal(transform_all(), 0);
  assert_file_holds(path, before.data, before.bytes);
  free(before.data);
}

static void test_cache_preserves_foreign_files(void **) {
  file_write("notes.txt", "results of three years\n", 23);
  assert_file_is_not_modified("notes.txt");
  /* SQLite takes a file of one byte for an empty database. */
  file_write("byte", "\n", 1);
  assert_file_is_not_modified("byte");
  run_query("rocfft.db", "CREATE TABLE cache_v1(kernel_name TEXT, code BLOB)");
  assert_file_is_not_modified("rocfft.db");
  use_cache(CACHE);
  transform_all();
  run_query(CACHE, "PRAGMA user_version = 2");
  assert_file_is_not_modified(CACHE);
}

static void test_cache_preserves_file_claimed_by_other_program(void **) {
  struct cache_entry entry = make_dummy_entry(0);
  file_write(CACHE, "", 0);
  assert_false(cache_find(&entry));
  run_query(CACHE, "CREATE TABLE theirs(value)");
  const struct file_contents before = file_read(CACHE);
  assert_int_equal(transform_all(), 3);
  assert_file_holds(CACHE, before.data, before.bytes);
  free(before.data);
}

static void test_cache_falls_back_to_memory_for_unusable_paths(void **) {
  assert_int_equal(mkfifo("pipe", S_IRWXU) || symlink("loop", "loop"), 0);
  static const char *const paths[] = {"pipe", "loop", "missing/cache.db", "pipe/cache.db"};
  for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
    use_cache(paths[i]);
    assert_int_equal(transform_all(), 3);
    assert_int_equal(transform_all(), 0);
  }
}

static void test_cache_recreates_deleted_file(void **) {
  transform_all();
  assert_int_equal(unlink(CACHE), 0);
  assert_int_equal(transform_all(), 3);
  assert_int_equal(run_query(CACHE, "SELECT count(*) FROM kernels"), 3);
}

static void test_cache_falls_back_when_locked(void **) {
  static const struct {
    const char *lock;
    int generated;
  } cases[] = {{"BEGIN EXCLUSIVE", 3}, {"BEGIN IMMEDIATE", 0}, {"BEGIN; SELECT count(*) FROM kernels", 0}};
  transform_all();
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    sqlite3 *holder = nullptr;
    assert_int_equal(sqlite3_open(CACHE, &holder) || sqlite3_exec(holder, cases[i].lock, nullptr, nullptr, nullptr), 0);
    use_cache(CACHE);
    assert_int_equal(transform_all(), cases[i].generated);
    /* If each of these waited for the lock, the test would time out. */
    for (int number = 0; number < 2000; number++)
      assert_true(add_dummy_entry(32 * number));
    sqlite3_close(holder);
    use_cache(CACHE);
    assert_int_equal(transform_all(), 0);
  }
}

static bool transform_unprivileged(int) {
  return (geteuid() != 0 || setuid(NOBODY) == 0) && transform_and_count_kernels(lengths[0]) == 0 &&
         transform_and_count_kernels(64) == 1 && transform_and_count_kernels(64) == 0;
}

static void test_cache_reads_read_only_file(void **) {
  transform_all();
  run_query(CACHE, "UPDATE kernels SET used = 0");
  const struct file_contents before = file_read(CACHE);
  static const mode_t modes[] = {0444, 0666};
  for (size_t i = 0; i < 2; i++) {
    assert_int_equal(chmod(CACHE, modes[i]) || chmod(".", 0555), 0);
    assert_child_succeeds(start_child(transform_unprivileged, 0));
    assert_int_equal(chmod(".", S_IRWXU), 0);
    assert_file_holds(CACHE, before.data, before.bytes);
  }
  free(before.data);
}

static bool transform_with_file_size_limit(int bytes) {
  return setrlimit(RLIMIT_FSIZE, &(struct rlimit){(rlim_t)bytes, (rlim_t)bytes}) == 0 &&
         transform_and_count_kernels(lengths[0]) >= 0 && transform_and_count_kernels(64) == 1 &&
         transform_and_count_kernels(64) == 0;
}

static void test_cache_keeps_entries_on_full_disk(void **) {
  const struct file_contents intact = fill_cache();
  for (size_t limit = 0; limit < intact.bytes + PAGE_BYTES; limit += 1500) {
    replace_cache_file(intact.data, intact.bytes);
    assert_child_succeeds(start_child(transform_with_file_size_limit, (int)limit));
    assert_int_equal(transform_all(), 0);
    replace_cache_file("", 0);
    assert_child_succeeds(start_child(transform_with_file_size_limit, (int)limit));
    assert_cache_recovers();
  }
  free(intact.data);
}

int main(void) {
  const struct CMUnitTest tests[] = {STORE_TEST(test_cache_recovers_from_truncation),
                                     STORE_TEST(test_cache_recovers_from_random_pages),
                                     STORE_TEST(test_cache_detects_bit_flips),
                                     STORE_TEST(test_cache_preserves_foreign_files),
                                     STORE_TEST(test_cache_preserves_file_claimed_by_other_program),
                                     STORE_TEST(test_cache_falls_back_to_memory_for_unusable_paths),
                                     STORE_TEST(test_cache_recreates_deleted_file),
                                     STORE_TEST(test_cache_falls_back_when_locked),
                                     STORE_TEST(test_cache_reads_read_only_file),
                                     STORE_TEST(test_cache_keeps_entries_on_full_disk)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
