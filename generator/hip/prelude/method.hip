// The qualifiers of an inline member function, for the types that source callbacks use.
#ifdef __HIP__
#define METHOD __attribute__((device, always_inline))
#else
#define METHOD __device__ __forceinline__
#endif
