/* Serialised caches, and the files that pin version 1 of both formats. Those hold dummy entries 0 and 1. */
#include <endian.h>

#include "clients/common/random.h"
#include "clients/tests/store/sql.h"

static struct file_contents serialize_cache(void) {
  void *buffer = nullptr;
  size_t bytes = 0;
  ASSERT_SUCCESS(treefft_cache_serialize(&buffer, &bytes));
  return (struct file_contents){buffer, bytes};
}

static void assert_cache_is(const struct file_contents *expected) {
  const struct file_contents actual = serialize_cache();
  assert_int_equal(actual.bytes, expected->bytes);
  assert_int_equal(memcmp(actual.data, expected->data, actual.bytes), 0);
  free(actual.data);
}

static void test_serialize_round_trip_keeps_kernels(void **) {
  const struct file_contents empty = serialize_cache();
  assert_int_equal(transform_and_count_kernels(60) + transform_and_count_kernels(67), 2);
  const struct file_contents full = serialize_cache();
  static const char *const destinations[] = {"other.db", ":memory:", "missing/cache.db"};
  for (size_t i = 0; i < sizeof destinations / sizeof *destinations; i++) {
    use_cache(destinations[i]);
    assert_int_equal(transform_and_count_kernels(30), 1);
    ASSERT_SUCCESS(treefft_cache_deserialize(empty.data, empty.bytes));
    ASSERT_SUCCESS(treefft_cache_deserialize(full.data, full.bytes));
    ASSERT_SUCCESS(treefft_cache_deserialize(full.data, full.bytes));
    assert_true(transform_and_count_kernels(60) == 0 && transform_and_count_kernels(67) == 0 &&
                transform_and_count_kernels(30) == 0);
  }
  free(empty.data);
  free(full.data);
}

/* The copy has the exact size, so that a sanitizer sees any overrun. */
static treefft_status deserialize_copy(const void *data, size_t bytes) {
  void *const copy = memcpy(malloc(bytes + !bytes), data, bytes);
  const treefft_status status = treefft_cache_deserialize(copy, bytes);
  free(copy);
  return status;
}

static void test_deserialize_refuses_damaged_buffers(void **) {
  const struct file_contents intact = file_read(SOURCE_DIRECTORY "/format-1.bin");
  assert_int_equal(transform_and_count_kernels(60), 1);
  const struct file_contents before = file_read(CACHE);
  for (size_t bytes = 0; bytes < intact.bytes; bytes++)
    assert_fails(deserialize_copy(intact.data, bytes), TREEFFT_INVALID_ARGUMENT, treefft_last_error(),
                 bytes < 24 ? "not a serialised" : "truncated");
  for (size_t position = 0; position < intact.bytes; position++) {
    const char bit = (char)(1U << random_bits(4, position) % 8);
    intact.data[position] ^= bit;
    assert_fails(deserialize_copy(intact.data, intact.bytes), TREEFFT_INVALID_ARGUMENT, treefft_last_error(),
                 position < 8    ? "not a serialised"
                 : position < 16 ? "format"
                                 : "damaged");
    intact.data[position] ^= bit;
  }
  assert_fails(deserialize_copy(before.data, before.bytes), TREEFFT_INVALID_ARGUMENT, treefft_last_error(),
               "not a serialised");
  assert_fails(treefft_cache_deserialize(nullptr, 1), TREEFFT_INVALID_ARGUMENT, treefft_last_error(), "null");
  assert_file_holds(CACHE, before.data, before.bytes);
  free(before.data);
  free(intact.data);
}

/* The checksum is recomputed, so that the mutations reach the parser of the entries. */
static void test_deserialize_is_atomic_for_fuzzed_buffers(void **) {
  enum { TRIALS = 3000, FIRST_ENTRY = 16, SECOND_ENTRY = FIRST_ENTRY + 24 + 1000 };
  const struct file_contents intact = file_read(SOURCE_DIRECTORY "/format-1.bin");
  const struct file_contents empty = serialize_cache();
  char *const data = test_malloc(intact.bytes);
  int accepted_count = 0;
  for (uint64_t trial = 0; trial < TRIALS; trial++) {
    memcpy(data, intact.data, intact.bytes);
    for (uint64_t i = 0; i <= trial % 3; i++)
      data[(random_bits(trial, i) % 2 ? FIRST_ENTRY : SECOND_ENTRY) + random_bits(trial, 3 + i) % 32] =
          (char)random_bits(trial, 6 + i);
    const size_t bytes = trial % 4 ? intact.bytes : 24 + random_bits(trial, 9) % (intact.bytes - 24);
    const uint64_t checksum = htole64(XXH3_64bits(data, bytes - sizeof checksum));
    memcpy(data + bytes - sizeof checksum, &checksum, sizeof checksum);
    use_cache(":memory:");
    const bool refused = deserialize_copy(data, bytes) != TREEFFT_SUCCESS;
    assert_cache_is(refused ? &empty : &(struct file_contents){data, bytes});
    accepted_count += !refused;
  }
  assert_in_range(accepted_count, TRIALS / 10, TRIALS - TRIALS / 10);
  test_free(data);
  free(empty.data);
  free(intact.data);
}

static void test_cache_reads_format_version_1(void **) {
  const struct file_contents database = file_read(SOURCE_DIRECTORY "/format-1.db");
  const struct file_contents buffer = file_read(SOURCE_DIRECTORY "/format-1.bin");
  file_write(CACHE, database.data, database.bytes);
  assert_cache_is(&buffer);
  assert_int_equal(transform_and_count_kernels(60), 1);
  use_cache(CACHE);
  assert_true(has_dummy_entry(0) && has_dummy_entry(1) && transform_and_count_kernels(60) == 0);

  use_cache(":memory:");
  ASSERT_SUCCESS(treefft_cache_deserialize(buffer.data, buffer.bytes));
  assert_true(has_dummy_entry(0) && has_dummy_entry(1));
  free(database.data);
  free(buffer.data);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      STORE_TEST(test_serialize_round_trip_keeps_kernels), STORE_TEST(test_deserialize_refuses_damaged_buffers),
      STORE_TEST(test_deserialize_is_atomic_for_fuzzed_buffers), STORE_TEST(test_cache_reads_format_version_1)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
