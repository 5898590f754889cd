/* Integer arithmetic compared with brute force, and the roots of unity compared with their definition. */
#include "shared/support/integer_math.h"

#include <float.h>

#include "clients/tests/backend/cpu/test_kernel.h"
#include "clients/tests/generator/direct_dft.h"
#include "shared/support/roots.h"

enum { SMALL = 2000 };
#define MERSENNE_PRIME ((INT64_C(1) << 61) - 1)

static void test_factors_match_trial_division(void **) {
  for (int64_t n = 2; n < SMALL; n++) {
    int64_t factor = 2;
    while (n % factor)
      factor++;
    assert_int_equal(find_smallest_prime_factor(n), factor);
    for (int64_t limit = 1, rest = n; limit < 70; limit++) {
      while (limit > 1 && rest % limit == 0)
        rest /= limit;
      assert_int_equal(remove_small_factors(n, limit), rest);
    }
  }
  assert_int_equal(remove_small_factors(1, MAX_SMOOTH_PRIME), 1);
  assert_int_equal(find_smallest_prime_factor(INT64_C(1000003) * 1000033), 1000003);
}

static void test_gcd_accepts_any_sign(void **) {
  for (int64_t a = -40; a <= 40; a++)
    for (int64_t b = -40; b <= 40; b++) {
      int64_t greatest = maximum(magnitude(a), magnitude(b));
      while (greatest && (a % greatest || b % greatest))
        greatest--;
      assert_int_equal(greatest_common_divisor(a, b), greatest);
    }
}

static void test_ceil_sqrt_rounds_up(void **) {
  for (uint64_t i = 0; i < SMALL; i++) {
    const int64_t root = 2 + (int64_t)(random_bits(1, i) >> (33 + i % 30));
    assert_int_equal(ceil_sqrt(root * root - 1), root);
    assert_int_equal(ceil_sqrt(root * root), root);
    assert_int_equal(ceil_sqrt(root * root + 1), root + 1);
  }
}

static void test_modular_products_do_not_overflow(void **) {
  for (uint64_t i = 0; i < 100; i++) {
    const int64_t a = 1 + (int64_t)(random_bits(2, i) >> 4);
    assert_int_equal(multiply_modulo(a, MERSENNE_PRIME - 1, MERSENNE_PRIME), MERSENNE_PRIME - a);
    assert_int_equal(power_modulo(a, MERSENNE_PRIME, MERSENNE_PRIME), a);
  }
}

static int64_t find_multiplicative_order(int64_t element, int64_t prime) {
  int64_t order = 1;
  for (int64_t power = element; power != 1; power = power * element % prime)
    order++;
  return order;
}

static void test_primitive_root_is_smallest_generator(void **) {
  for (int64_t prime = 2; prime < SMALL; prime++) {
    if (find_smallest_prime_factor(prime) < prime)
      continue;
    int64_t least = 1;
    while (find_multiplicative_order(least, prime) < prime - 1)
      least++;
    assert_int_equal(find_primitive_root(prime), least);
  }
}

static void test_unit_roots_are_accurate_and_symmetric(void **) {
  for (uint64_t i = 0; i < 10 * SMALL; i++) {
    const int64_t n = 1 + (int64_t)(random_bits(3, i) >> (16 + i % 48)), k = (int64_t)(random_bits(4, i) % (uint64_t)n);
    const struct root root = compute_unit_root(k, n), conjugate = compute_unit_root(-k, n),
                      periodic = compute_unit_root(k + 5 * n, n);
    /* The reference's angle is up to 2 pi, and is rounded three times. */
    assert_true(cabsl(root.re + I * root.im - direct_root(k, n)) < 16 * LDBL_EPSILON);
    assert_true(conjugate.re == root.re && conjugate.im == -root.im);
    assert_true(periodic.re == root.re && periodic.im == root.im);
    const struct root quarter = compute_unit_root((int64_t)i * n, 4 * n);
    assert_true(quarter.re == (i % 4 == 0) - (i % 4 == 2) && quarter.im == (i % 4 == 3) - (i % 4 == 1));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_factors_match_trial_division),
                                     cmocka_unit_test(test_gcd_accepts_any_sign),
                                     cmocka_unit_test(test_ceil_sqrt_rounds_up),
                                     cmocka_unit_test(test_modular_products_do_not_overflow),
                                     cmocka_unit_test(test_primitive_root_is_smallest_generator),
                                     cmocka_unit_test(test_unit_roots_are_accurate_and_symmetric)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
