/* Roots of unity and DFTs computed directly from their definitions, in extended precision. */
#pragma once

#include <complex.h>
#include <math.h>
#include <stdint.h>

/* exp(-2 pi i k / n) */
static inline long double complex direct_root(int64_t k, int64_t n) {
  return cexpl(-2 * I * M_PIl * (long double)(k % n) / (long double)n);
}

/* Element k of the DFT. */
static inline long double complex direct_dft(const long double complex *x, int64_t n, int64_t k) {
  long double complex sum = 0;
  for (int64_t j = 0; j < n; j++)
    sum += x[j] * direct_root(j * k, n);
  return sum;
}
