/* Creates one plan with each of AMD's interfaces, after a call that fails. */
#include <hipfft/hipfft.h>
#include <hipfft/hipfftw.h>
#include <rocfft/rocfft.h>

int main(void) {
  hipfftHandle handle = nullptr;
  rocfft_plan plan = nullptr;
  for (size_t length = 0; length <= 8; length += 8) {
    hipfftPlan1d(&handle, (int)length, HIPFFT_C2C, 1);
    rocfft_plan_create(&plan, rocfft_placement_inplace, rocfft_transform_type_complex_forward, rocfft_precision_single,
                       1, &length, 1, nullptr);
  }
  fftw_complex data[8];
  return !handle || !plan || !fftw_plan_dft_1d(8, data, data, FFTW_FORWARD, FFTW_ESTIMATE);
}
