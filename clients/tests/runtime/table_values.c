/* Each kind of table against its definition in kernels/description/table.h. */
#include <float.h>
#include <inttypes.h>
#include <stdlib.h>

#include "clients/tests/backend/cpu/test_kernel.h"
#include "clients/tests/generator/direct_dft.h"
#include "library/runtime/tables/table_values.h"
#include "shared/support/integer_math.h"

enum { MAX_ENTRIES = 1024 };

static const struct device *device; /* the CPU, whose memory the test can read */

static void *upload_table(struct table table, size_t expected_bytes) {
  void *values = nullptr;
  size_t bytes = 0;
  assert_int_equal(table_upload(device, &table, &values, &bytes), TREEFFT_SUCCESS);
  assert_int_equal(bytes, expected_bytes);
  return values;
}

/* In both precisions, each entry is within `epsilons` of the largest one's magnitude. */
static void assert_entries(struct table table, const long double complex *expected, int64_t count, int epsilons) {
  long double largest = 0;
  for (int64_t i = 0; i < count; i++)
    largest = fmaxl(largest, cabsl(expected[i]));
  for (table.storage = IR_STORAGE_F32; table.storage <= IR_STORAGE_F64; table.storage++) {
    const bool single = table.storage == IR_STORAGE_F32;
    void *const values = upload_table(table, (size_t)(2 * count * ir_storage_bytes(table.storage)));
    for (int64_t i = 0; i < count; i++) {
      const long double complex actual =
          single ? ((const float complex *)values)[i] : ((const double complex *)values)[i];
      if (!(cabsl(actual - expected[i]) <= largest * (single ? FLT_EPSILON / 2 : epsilons * DBL_EPSILON / 2)))
        fail_msg("entry %" PRId64 " for length %" PRId64 " is wrong", i, table.length);
    }
    device->backend->release(device, values);
  }
}

static void test_roots_are_correctly_rounded(void **) {
  static const int64_t multipliers[] = {1, 2, 3, 4, 8, 12};
  long double complex expected[MAX_ENTRIES];
  for (uint64_t seed = 0; seed < 30; seed++) {
    const struct table table = {.kind = TABLE_ROOTS,
                                .length = 2 + (int64_t)(random_bits(seed, 0) >> (34 + seed)),
                                .count = 100,
                                .step = 1 + (int64_t)(random_bits(seed, 1) >> (44 + seed % 20)),
                                .rows = COUNT(multipliers),
                                .low_rows = 3};
    for (int64_t i = 0; i < table.rows * table.count; i++)
      expected[i] = direct_root(table.step * (i % table.count) * multipliers[i / table.count], table.length);
    assert_entries(table, expected, table.rows * table.count, 1);
  }
}

static void test_chirp_and_spectrum_match_definition(void **) {
  static const struct table spectra[] = {{.length = 17, .count = 32},
                                         {.length = 101, .count = 210},
                                         {.length = 173, .count = 360, .split = {8}},
                                         {.length = 173, .count = 360, .split = {6, 4}}};
  for (int t = 0; t < COUNT(spectra); t++) {
    struct table table = spectra[t];
    table.kind = TABLE_BLUESTEIN;
    long double complex chirp[MAX_ENTRIES], wrapped[MAX_ENTRIES] = {0}, expected[MAX_ENTRIES];
    for (int64_t n = 0; n < table.length; n++) {
      chirp[n] = direct_root(n * n, 2 * table.length);
      wrapped[n] = wrapped[(table.count - n) % table.count] = conjl(chirp[n]);
    }
    assert_entries((struct table){.kind = TABLE_CHIRP, .length = table.length, .count = table.length}, chirp,
                   table.length, 1);
    const int64_t first = maximum(table.split[0], 1), second = maximum(table.split[1], 1),
                  last = table.count / first / second;
    for (int64_t position = 0; position < table.count; position++) {
      const int64_t k = position / last / second + first * (position / last % second + second * (position % last));
      expected[position] = direct_dft(wrapped, table.count, k) / table.count;
    }
    assert_entries(table, expected, table.count, 8);
  }
}

static const int64_t primes[] = {17, 67, 257, 433};

static void test_rader_spectrum_matches_definition(void **) {
  for (int p = 0; p < COUNT(primes); p++) {
    const int64_t count = primes[p] - 1, generator = find_primitive_root(primes[p]);
    long double complex roots[MAX_ENTRIES], expected[MAX_ENTRIES];
    for (int64_t j = 0; j < count; j++)
      roots[j] = direct_root(power_modulo(generator, j, primes[p]), primes[p]);
    for (int64_t k = 0; k < count; k++)
      expected[k] = direct_dft(roots, count, count - k) / count;
    assert_entries((struct table){.kind = TABLE_RADER, .length = primes[p], .count = count}, expected, count, 8);
  }
}

static void assert_powers_and_logarithms(int64_t prime) {
  uint16_t *const power =
      upload_table((struct table){TABLE_POWERS, IR_STORAGE_U16, .length = prime, .count = prime - 1},
                   (size_t)(prime - 1) * sizeof(uint16_t));
  uint16_t *const logarithm =
      upload_table((struct table){TABLE_LOGARITHMS, IR_STORAGE_U16, .length = prime, .count = prime},
                   (size_t)prime * sizeof(uint16_t));
  const int64_t generator = find_primitive_root(prime);
  for (int64_t j = 0; j < prime - 1; j++) {
    assert_int_equal(power[j], power_modulo(generator, j, prime));
    assert_int_equal(logarithm[power[j]], j);
  }
  assert_int_equal(logarithm[0], 0);
  device->backend->release(device, power);
  device->backend->release(device, logarithm);
}

static void test_logarithms_invert_powers(void **) {
  for (int p = 0; p < COUNT(primes); p++)
    assert_powers_and_logarithms(primes[p]);
  assert_powers_and_logarithms(65521); /* the greatest prime that 16 bits hold */
}

int main(void) {
  if (cpu_device(nullptr, false, &device))
    return EXIT_FAILURE;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_roots_are_correctly_rounded), cmocka_unit_test(test_chirp_and_spectrum_match_definition),
      cmocka_unit_test(test_rader_spectrum_matches_definition), cmocka_unit_test(test_logarithms_invert_powers)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
