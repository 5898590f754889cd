// Conversions between float and the bits of a bfloat16, with rounding to nearest even.
#ifdef __HIP__
#define FLOAT_TO_BITS(f) __builtin_bit_cast(unsigned, f)
#define BITS_TO_FLOAT(u) __builtin_bit_cast(float, u)
#else
#define FLOAT_TO_BITS __float_as_uint
#define BITS_TO_FLOAT __uint_as_float
#endif

INLINE float from_bfloat16(unsigned short h) { return BITS_TO_FLOAT((unsigned)h << 16); }

INLINE unsigned short to_bfloat16(float f) {
#if __CUDA_ARCH__ >= 800
  unsigned short h;
  asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(h) : "f"(f));
  return h;
#else
  // A NaN gets its quiet bit set, so that truncation cannot turn it into an infinity.
  unsigned u = FLOAT_TO_BITS(f);
  return (f != f ? u | 0x400000 : u + 0x7fff + (u >> 16 & 1)) >> 16;
#endif
}
