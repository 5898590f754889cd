/* Conversion between float and IEEE binary16 or bfloat16, in portable C that a compiler can vectorise. */
#pragma once

#include <stdint.h>

union half_single {
  float value;
  uint32_t bits;
};

enum {
  HALF_DROPPED_BITS = 13,            /* a float's fraction is this much longer */
  HALF_REBIAS = (127 - 15) << 23,    /* the difference of the exponent biases, in a float's exponent field */
  HALF_SMALLEST_NORMAL = 0x38800000, /* 2^-14, as a float */
  HALF_OVERFLOW = 0x477ff000,        /* 65520, the least float that rounds to infinity */
  HALF_SINGLE_INFINITY = 0x7f800000
};

/* Exact. A NaN keeps its sign and leading payload and becomes quiet, here and below, as processors have it. */
static inline float half_to_float(uint16_t half) {
  const uint32_t magnitude = half & 0x7fffU;
  const union half_single subnormal = {.value = (float)(int32_t)magnitude * 0x1p-24F};
  const uint32_t normal = (magnitude << HALF_DROPPED_BITS) + (magnitude < 0x7c00U ? HALF_REBIAS : 2 * HALF_REBIAS);
  const uint32_t quiet = magnitude > 0x7c00U ? 0x400000U : 0;
  const union half_single result = {.bits = (half & 0x8000U) << 16 | quiet |
                                            (magnitude < 0x400U ? subnormal.bits : normal)};
  return result.value;
}

/* Rounds to nearest, ties to even. */
static inline uint16_t half_from_float(float value) {
  const union half_single single = {.value = value};
  const union half_single magnitude = {.bits = single.bits & 0x7fffffffU};
  /* Floats next to 0.5 are 2^-24 apart, as subnormal halves are, so this addition does the rounding. */
  const union half_single shifted = {.value = magnitude.value + 0.5F};
  const uint32_t odd = magnitude.bits >> HALF_DROPPED_BITS & 1U;
  uint32_t half = (magnitude.bits - HALF_REBIAS + 0xfffU + odd) >> HALF_DROPPED_BITS;
  half = magnitude.bits < HALF_SMALLEST_NORMAL ? shifted.bits & 0x7ffU : half;
  half = magnitude.bits >= HALF_OVERFLOW ? 0x7c00U : half;
  half = magnitude.bits > HALF_SINGLE_INFINITY ? 0x7e00U | (magnitude.bits >> HALF_DROPPED_BITS & 0x3ffU) : half;
  return (uint16_t)(half | (single.bits >> 16 & 0x8000U));
}

/* Exact. */
static inline float bfloat16_to_float(uint16_t bits) {
  const union half_single result = {.bits = (uint32_t)bits << 16};
  return result.value;
}

/* Rounds to nearest, ties to even. A NaN becomes quiet, as its payload may lie wholly in the bits that are dropped. */
static inline uint16_t bfloat16_from_float(float value) {
  const union half_single single = {.value = value};
  const uint32_t kept = single.bits >> 16;
  const bool is_nan = (single.bits & 0x7fffffffU) > HALF_SINGLE_INFINITY;
  return (uint16_t)(is_nan ? kept | 0x40U : (single.bits + 0x7fffU + (kept & 1U)) >> 16);
}
