// The exactly rounded operations from which elementary functions are built.
#ifdef __HIP__
INLINE float real_sqrt(float x) { return __builtin_sqrtf(x); }
INLINE double real_sqrt(double x) { return __builtin_sqrt(x); }
INLINE float real_floor(float x) { return __builtin_floorf(x); }
INLINE double real_floor(double x) { return __builtin_floor(x); }
INLINE float real_power_of_two(float x) { return __builtin_bit_cast(float, ((int)x + 127) << 23); }
INLINE double real_power_of_two(double x) { return __builtin_bit_cast(double, (long long)((int)x + 1023) << 52); }
INLINE float real_exponent(float x) { return (__builtin_bit_cast(int, x) >> 23 & 255) - 127; }
INLINE double real_exponent(double x) { return (int)(__builtin_bit_cast(long long, x) >> 52 & 2047) - 1023; }
#else
INLINE float real_sqrt(float x) { return __fsqrt_rn(x); }
INLINE double real_sqrt(double x) { return __dsqrt_rn(x); }
INLINE float real_floor(float x) { return floorf(x); }
INLINE double real_floor(double x) { return floor(x); }
INLINE float real_power_of_two(float x) { return __int_as_float(((int)x + 127) << 23); }
INLINE double real_power_of_two(double x) { return __hiloint2double(((int)x + 1023) << 20, 0); }
INLINE float real_exponent(float x) { return (__float_as_int(x) >> 23 & 255) - 127; }
INLINE double real_exponent(double x) { return (__double2hiint(x) >> 20 & 2047) - 1023; }
#endif
