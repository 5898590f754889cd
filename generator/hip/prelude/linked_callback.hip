// The wrappers of linked callbacks. T is the callback's element type, and S the kernel's type of the same size.
//
// rocFFT's callbacks have C linkage, and pass complex elements as structs. cuFFT's have C++ linkage, and use CUDA's
// vector types, which are also the kernel's.
#ifdef __HIP__
template <class Scalar> struct linked_complex { Scalar x, y; };
#define LINKED_COMPLEX(scalar) linked_complex<scalar>
#define DECLARE_LINKED(result, name, symbol, parameters) __attribute__((device)) result name parameters __asm__(symbol);
#define CONVERT_LINKED __builtin_bit_cast
#else
#define LINKED_COMPLEX(scalar) scalar##2
#define DECLARE_LINKED(result, name, symbol, parameters) extern "C" __device__ result name parameters;
#define CONVERT_LINKED(type, value) value
#endif

#define LINKED_LOAD(T, symbol, mangled_name, S) \
  DECLARE_LINKED(T, mangled_name, symbol, (void *, unsigned long long, void *, void *)) \
  INLINE S load_source(bytes base, unsigned long offset, bytes data) { \
    return CONVERT_LINKED(S, mangled_name(base, offset, data, 0)); \
  }
#define LINKED_STORE(T, symbol, mangled_name, S) \
  DECLARE_LINKED(void, mangled_name, symbol, (void *, unsigned long long, T, void *, void *)) \
  INLINE void store_source(bytes base, unsigned long offset, S value, bytes data) { \
    mangled_name(base, offset, CONVERT_LINKED(T, value), data, 0); \
  }
