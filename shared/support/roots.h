/* Roots of unity in extended precision. */
#pragma once

#include <stdint.h>

struct root {
  long double re, im;
};

/* exp(-2 pi i k / n), for any k. Symmetric angles give the same magnitudes, and multiples of pi / 2 are exact. */
struct root compute_unit_root(int64_t k, int64_t n);

static inline struct root multiply_roots(struct root a, struct root b) {
  return (struct root){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
