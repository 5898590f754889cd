/* A program that knows only a vendor's header, and uses C's complex type. */
#include <complex.h>

#ifdef USE_CUFFTW
#include <cufftw.h>
#else
#include <hipfft/hipfftw.h>
#endif

int main(void) {
  fftw_complex data[4] = {1, 2, 3, 4};
  fftw_plan plan = fftw_plan_dft_1d(4, data, data, FFTW_FORWARD, FFTW_ESTIMATE);
  if (!plan)
    return 1;
  fftw_execute(plan);
  fftw_destroy_plan(plan);
  return creal(data[1]) == -2 && cimag(data[1]) == 2 ? 0 : 2;
}
