/* Integer arithmetic. */
#include "shared/support/integer_math.h"

#include <math.h>

int64_t greatest_common_divisor(int64_t a, int64_t b) { return b ? greatest_common_divisor(b, a % b) : magnitude(a); }

int64_t multiply_modulo(int64_t a, int64_t b, int64_t modulus) { return (int64_t)((__int128)a * b % modulus); }

int64_t power_modulo(int64_t base, int64_t exponent, int64_t modulus) {
  int64_t power = 1;
  for (; exponent; exponent /= 2) {
    if (exponent % 2)
      power = multiply_modulo(power, base, modulus);
    base = multiply_modulo(base, base, modulus);
  }
  return power;
}

int64_t ceil_sqrt(int64_t n) {
  int64_t root = (int64_t)sqrt((double)n);
  while (root * root < n)
    root++;
  return root;
}

int64_t find_smallest_prime_factor(int64_t n) {
  for (int64_t factor = 2; factor * factor <= n; factor += 1 + factor % 2)
    if (n % factor == 0)
      return factor;
  return n;
}

int64_t remove_small_factors(int64_t n, int64_t limit) {
  n >>= limit >= 2 ? __builtin_ctzll((uint64_t)n) : 0;
  for (int64_t factor = 3; factor <= limit && factor * factor <= n; factor += 2)
    while (n % factor == 0)
      n /= factor;
  return n <= limit ? 1 : n;
}

static bool generates(int64_t candidate, int64_t prime) {
  for (int64_t rest = prime - 1; rest > 1; rest /= find_smallest_prime_factor(rest))
    if (power_modulo(candidate, (prime - 1) / find_smallest_prime_factor(rest), prime) == 1)
      return false;
  return true;
}

int64_t find_primitive_root(int64_t prime) {
  int64_t candidate = 1;
  while (!generates(candidate, prime))
    candidate++;
  return candidate;
}
