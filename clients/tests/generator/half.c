/* Conversions between float and the 16-bit formats, compared with their definitions. */
#include "shared/support/half.h"

#include <math.h>

#include "clients/tests/backend/cpu/test_kernel.h"

enum { INFINITE = 0x7c00, SIGN = 0x8000 };

static float decode_half(int half) {
  const int exponent = half >> 10;
  return exponent ? ldexpf((float)(1024 + half % 1024), exponent - 25) : ldexpf((float)half, -24);
}

static void test_half_rounds_to_nearest_even(void **) {
  for (int half = 0; half < INFINITE; half++) {
    const float value = decode_half(half);
    const float tie = (value + decode_half(half + 1)) / 2;
    assert_true(half_to_float((uint16_t)half) == value);
    assert_true(half_to_float((uint16_t)(half | SIGN)) == -value);
    assert_int_equal(half_from_float(value), half);
    assert_int_equal(half_from_float(-value), half | SIGN);
    assert_int_equal(half_from_float(nextafterf(tie, 0)), half);
    assert_int_equal(half_from_float(tie), half + half % 2);
    assert_int_equal(half_from_float(nextafterf(tie, INFINITY)), half + 1);
  }
}

static void test_half_preserves_infinity_and_nan(void **) {
  assert_true(half_to_float(INFINITE) == INFINITY);
  assert_int_equal(half_from_float(-INFINITY), INFINITE | SIGN);
  assert_int_equal(half_from_float(1e30F), INFINITE);
  assert_true(isnan(half_to_float(INFINITE + 1)));
  assert_true(isnan(half_to_float(half_from_float(NAN))));
}

static void test_bfloat16_rounds_to_nearest_even(void **) {
  enum { BFLOAT16_INFINITE = 0x7f80 };
  for (int bits = 0; bits < BFLOAT16_INFINITE; bits++) {
    const int exponent = bits >> 7 ? (bits >> 7) - 134 : -133;
    const int significand = bits >> 7 ? 128 + bits % 128 : bits;
    const float value = ldexpf((float)significand, exponent);
    const float tie = ldexpf((float)significand + 0.5F, exponent);
    assert_true(bfloat16_to_float((uint16_t)bits) == value);
    assert_int_equal(bfloat16_from_float(-value), bits | SIGN);
    assert_int_equal(bfloat16_from_float(nextafterf(tie, 0)), bits);
    assert_int_equal(bfloat16_from_float(tie), bits + bits % 2);
    assert_int_equal(bfloat16_from_float(nextafterf(tie, INFINITY)), bits + 1);
  }
  assert_int_equal(bfloat16_from_float(INFINITY), BFLOAT16_INFINITE);
  static const union half_single nans[] = {{.bits = 0x7f800001}, {.bits = 0x7fffffff}, {.bits = 0xffffffff}};
  for (int i = 0; i < COUNT(nans); i++)
    assert_true(isnan(bfloat16_to_float(bfloat16_from_float(nans[i].value))));
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_half_rounds_to_nearest_even),
                                     cmocka_unit_test(test_half_preserves_infinity_and_nan),
                                     cmocka_unit_test(test_bfloat16_rounds_to_nearest_even)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
