/* Creates one plan, and prints the version of the cuFFT that served it. */
#include <stdio.h>

#include "clients/tests/compat/run/mock_cufft.h"

int main(void) {
  constexpr int CUFFT_C2C = 0x29;
  int version = -1, plan = 0;
  return cufftGetVersion(&version) || cufftPlan1d(&plan, 8, CUFFT_C2C, 1) || printf("version %d\n", version) < 0;
}
