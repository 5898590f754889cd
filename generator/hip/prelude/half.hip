// Conversions between float and the bits of an IEEE half, with rounding to nearest even.
#ifdef __HIP__
INLINE float from_half(unsigned short h) { return __builtin_bit_cast(_Float16, h); }
INLINE unsigned short to_half(float f) { return __builtin_bit_cast(unsigned short, (_Float16)f); }
#else
INLINE float from_half(unsigned short h) {
  float f;
  asm("cvt.f32.f16 %0, %1;" : "=f"(f) : "h"(h));
  return f;
}
INLINE unsigned short to_half(float f) {
  unsigned short h;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(h) : "f"(f));
  return h;
}
#endif
