/* Converts arrays between the 8-bit and 16-bit memory formats and the floating-point values in slots. */
#pragma once

#include "library/backend/cpu/interpreter/simd/vector.h"
#include "shared/support/half.h"

#ifdef __F16C__
#include <immintrin.h>
#endif

/* `count` is a multiple of 16. */
ALWAYS_INLINE void convert_halves(bool is_load, size_t count, uint16_t *restrict halves, float *restrict reals) {
#ifdef __AVX512F__
  for (size_t i = 0; i < count; i += VECTOR_WORDS)
    if (is_load)
      _mm512_storeu_ps(reals + i, _mm512_cvtph_ps(_mm256_loadu_si256((const __m256i *)(halves + i))));
    else
      _mm256_storeu_si256((__m256i *)(halves + i),
                          _mm512_maskz_cvtps_ph(0xffff, _mm512_loadu_ps(reals + i), _MM_FROUND_TO_NEAREST_INT));
#elifdef __F16C__
  for (size_t i = 0; i < count; i += VECTOR_WORDS)
    if (is_load)
      _mm256_storeu_ps(reals + i, _mm256_cvtph_ps(_mm_loadu_si128((const __m128i *)(halves + i))));
    else
      _mm_storeu_si128((__m128i *)(halves + i), _mm256_cvtps_ph(_mm256_loadu_ps(reals + i), _MM_FROUND_TO_NEAREST_INT));
#else
  for (size_t i = 0; i < count; i++)
    if (is_load)
      reals[i] = half_to_float(halves[i]);
    else
      halves[i] = half_from_float(reals[i]);
#endif
}

ALWAYS_INLINE void convert_bfloat16s(bool is_load, size_t count, uint16_t *restrict narrow, float *restrict reals) {
  for (size_t i = 0; i < count; i++)
    if (is_load)
      reals[i] = bfloat16_to_float(narrow[i]);
    else
      narrow[i] = bfloat16_from_float(reals[i]);
}

ALWAYS_INLINE void widen_samples(enum ir_storage storage, bool is_64_bit, size_t count, const void *restrict samples,
                                 void *restrict reals) {
  switch (storage) {
#define WIDEN(type)                                                                                                    \
  for (size_t i = 0; i < count; i++)                                                                                   \
    if (is_64_bit)                                                                                                     \
      ((double *)reals)[i] = ((const type *)samples)[i];                                                               \
    else                                                                                                               \
      ((float *)reals)[i] = ((const type *)samples)[i]
  case IR_SAMPLE_I8:
    WIDEN(int8_t);
    break;
  case IR_SAMPLE_U8:
    WIDEN(uint8_t);
    break;
  case IR_SAMPLE_I16:
    WIDEN(int16_t);
    break;
  default:
    WIDEN(uint16_t);
#undef WIDEN
  }
}

/* The floating-point values are doubles if `is_64_bit`, which occurs only for integer samples. */
ALWAYS_INLINE void convert_scalars(enum ir_storage storage, bool is_load, bool is_64_bit, size_t count, char *narrow,
                                   char *reals) {
  if (storage == IR_STORAGE_F16)
    convert_halves(is_load, count, (uint16_t *)narrow, (float *)reals);
  else if (storage == IR_STORAGE_BF16)
    convert_bfloat16s(is_load, count, (uint16_t *)narrow, (float *)reals);
  else if (is_load)
    widen_samples(storage, is_64_bit, count, narrow, reals);
}
