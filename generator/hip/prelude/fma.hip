// IR_FMA: a * b + c with one rounding.
#ifdef __HIP__
#define FMA32 __builtin_fmaf
#define FMA64 __builtin_fma
#else
#define FMA32 __fmaf_rn
#define FMA64 __fma_rn
#endif
