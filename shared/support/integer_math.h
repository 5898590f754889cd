/* Integer arithmetic: rounding, factors, and the multiplicative group of a prime. Arguments are positive. */
#pragma once

#include <stdint.h>

/* A length is smooth if it has no greater prime factor. */
enum { MAX_SMOOTH_PRIME = 13 };

static inline int64_t minimum(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t maximum(int64_t a, int64_t b) { return a > b ? a : b; }
static inline int64_t magnitude(int64_t a) { return a < 0 ? -a : a; }
static inline int64_t divide_up(int64_t a, int64_t b) { return (a + b - 1) / b; }
static inline int64_t round_up(int64_t a, int64_t b) { return divide_up(a, b) * b; }

/* Takes any signs, and zero. */
int64_t greatest_common_divisor(int64_t a, int64_t b);
int64_t multiply_modulo(int64_t a, int64_t b, int64_t modulus);
int64_t power_modulo(int64_t base, int64_t exponent, int64_t modulus);
/* The least r with r * r >= n. */
int64_t ceil_sqrt(int64_t n);
/* The least prime factor of n >= 2. */
int64_t find_smallest_prime_factor(int64_t n);
/* What is left of n without its prime factors up to the limit. */
int64_t remove_small_factors(int64_t n, int64_t limit);
/* The least generator of the multiplicative group of a prime. */
int64_t find_primitive_root(int64_t prime);
