/* step_thread_single() and step_thread_double(): the work of one thread of a step. */
#pragma once

#include "clients/common/vendor_plugin/steps/baseline_step.h"

#if defined(__CUDACC__) || defined(__HIPCC__)
#define STEP_INLINE __device__ static inline __attribute__((always_inline))
#define STEP_UNROLL _Pragma("unroll")
#else
#define STEP_INLINE static inline
#define STEP_UNROLL
#endif

#define REAL float
#define WITH_PRECISION(name) name##_single
#include "clients/common/vendor_plugin/steps/step_thread.inc"
#undef REAL
#undef WITH_PRECISION

#define REAL double
#define WITH_PRECISION(name) name##_double
#include "clients/common/vendor_plugin/steps/step_thread.inc"
#undef REAL
#undef WITH_PRECISION
