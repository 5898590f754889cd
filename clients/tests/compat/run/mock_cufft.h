/* The part of cuFFT's interface that the mock library has. */
#pragma once

[[gnu::visibility("default")]] int cufftGetVersion(int *version);
[[gnu::visibility("default")]] int cufftPlan1d(int *plan, int length, int type, int batch);
