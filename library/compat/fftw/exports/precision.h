/* The files in this directory define the exported functions, and are compiled once for each precision. */
#pragma once

#include "library/compat/fftw/plan.h"

#if IS_SINGLE_PRECISION
#define API(name) fftwf_##name
typedef float real_number;
#else
#define API(name) fftw_##name
typedef double real_number;
#endif
typedef API(complex) complex_number;
typedef API(plan) plan_handle;
