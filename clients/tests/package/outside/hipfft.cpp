// A program that knows only hipFFT. It passes host memory, so it is for the CPU back end.
#include <hipfft/hipfftXt.h>

DISABLE_WARNING_PUSH
DISABLE_WARNING_DEPRECATED_DECLARATIONS
DISABLE_WARNING_RETURN_TYPE
#include <cstdio>
DISABLE_WARNING_POP

int main() {
#ifdef HAS_HIP_HOST
  std::puts("hip::host");
#endif
  hipfftComplex data[4] = {{1, 0}, {2, 0}, {3, 0}, {4, 0}};
  hipfftHandle plan = nullptr;
  if (hipfftPlan1d(&plan, 4, HIPFFT_C2C, 1) || hipfftExecC2C(plan, data, data, HIPFFT_FORWARD) || hipfftDestroy(plan))
    return 1;
  return data[1].x == -2 && data[1].y == 2 ? 0 : 2;
}
