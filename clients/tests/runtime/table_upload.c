/* The tables of a long prime: their values across chunk boundaries, and the host memory that uploading them takes. */
#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clients/tests/assertions.h"
#include "generator/ir/ir.h"
#include "library/runtime/tables/host_dft.h"
#include "library/runtime/tables/table_values.h"

static const struct device *device;

static void *upload_table(struct table table) {
  void *memory = nullptr;
  size_t bytes = 0;
  return table_upload(device, &table, &memory, &bytes) == TREEFFT_SUCCESS ? memory : nullptr;
}

static long get_peak_resident_bytes(void) {
  struct rusage usage = {};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss * 1024;
}

/* On the CPU, the tables themselves are host memory, and take 3 times the data. */
static bool uploads_within_memory_limit(enum ir_storage storage) {
  constexpr int64_t LENGTH = 2097143;
  const long initial_bytes = get_peak_resident_bytes();
  return upload_table((struct table){TABLE_CHIRP, storage, LENGTH, .count = LENGTH}) &&
         upload_table((struct table){TABLE_BLUESTEIN, storage, LENGTH, 1 << 22, .split = {256, 128}}) &&
         get_peak_resident_bytes() - initial_bytes <= 4 * LENGTH * 2 * ir_storage_bytes(storage);
}

static void test_upload_peaks_below_four_times_the_data(void **) {
  for (enum ir_storage storage = IR_STORAGE_F32; storage <= IR_STORAGE_F64; storage++) {
    const pid_t child = fork();
    if (child == 0)
      _exit(uploads_within_memory_limit(storage) ? EXIT_SUCCESS : EXIT_FAILURE);
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
  }
}

static void compare_with_full_transform(struct arena *arena, void *context) {
  const struct table *const table = context;
  double complex *const chirp =
      upload_table((struct table){TABLE_CHIRP, IR_STORAGE_F64, table->length, .count = table->length});
  double complex *const actual = upload_table(*table);
  double complex *const expected = ARENA_NEW(arena, double complex, table->count);
  for (int64_t n = 0; n < table->length; n++)
    expected[n] = expected[(table->count - n) % table->count] = conj(chirp[n]);
  host_dft_transform(arena, expected, table);
  double max_magnitude = 0;
  for (int64_t k = 0; k < table->count; k++)
    max_magnitude = fmax(max_magnitude, cabs(expected[k]));
  for (int64_t k = 0; k < table->count; k++)
    assert_true(cabs(actual[k] - expected[k]) <= 8 * DBL_EPSILON * max_magnitude);
  device->backend->release(device, chirp);
  device->backend->release(device, actual);
}

static void test_upload_mirrors_bluestein_spectrum(void **) {
  struct table tables[] = {{.length = 131071, .count = 262144, .split = {64, 32}},
                           {.length = 100003, .count = 253125, .split = {125}},
                           {.length = 131071, .count = 294912, .split = {3}},
                           {.length = 65537, .count = 131072, .split = {2}},
                           {.length = 100003, .count = 204800}};
  for (struct table *table = tables; table < tables + sizeof tables / sizeof *tables; table++) {
    table->kind = TABLE_BLUESTEIN;
    table->storage = IR_STORAGE_F64;
    struct arena arena = {};
    assert_int_equal(arena_run(&arena, compare_with_full_transform, table), TREEFFT_SUCCESS);
    arena_free(&arena);
  }
}

int main(void) {
  if (device_get_current(&device))
    return EXIT_FAILURE;
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_upload_peaks_below_four_times_the_data),
                                     cmocka_unit_test(test_upload_mirrors_bluestein_spectrum)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
