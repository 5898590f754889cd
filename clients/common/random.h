/* Seeded random numbers that depend only on their index (SplitMix64), the same on the host and on a device. */
#pragma once

#include <stdint.h>

#if defined(__CUDACC__) || defined(__HIPCC__)
#define HOST_DEVICE_INLINE __host__ __device__ static inline
#else
#define HOST_DEVICE_INLINE static inline
#endif

HOST_DEVICE_INLINE uint64_t random_bits(uint64_t seed, uint64_t index) {
  uint64_t bits = seed + (index + 1) * UINT64_C(0x9e3779b97f4a7c15);
  bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
  bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
  return bits ^ bits >> 31;
}

/* Uniform in [0, 1). */
HOST_DEVICE_INLINE double random_unit(uint64_t seed, uint64_t index) {
  return (double)(int64_t)(random_bits(seed, index) >> 11) / 9007199254740992.0;
}

/* Returns value number `index` of `count` input values in [-0.5, 0.5): random, or a linear ramp. */
HOST_DEVICE_INLINE double random_input(uint64_t seed, bool ramp, int64_t index, int64_t count) {
  return (ramp ? (double)(index + 1) / (double)(count + 1) : random_unit(seed, (uint64_t)index)) - 0.5;
}
