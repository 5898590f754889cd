/* A program that uses only rocFFT's interface. It passes host memory, so it is for the CPU back end. */
#include <rocfft/rocfft.h>

int main(void) {
  _Alignas(16) float data[4][2] = {{1, 0}, {2, 0}, {3, 0}, {4, 0}};
  void *buffers[] = {data};
  const size_t length = 4;
  rocfft_plan plan = NULL;
  if (rocfft_setup() ||
      rocfft_plan_create(&plan, rocfft_placement_inplace, rocfft_transform_type_complex_forward,
                         rocfft_precision_single, 1, &length, 1, NULL) ||
      rocfft_execute(plan, buffers, NULL, NULL) || rocfft_plan_destroy(plan) || rocfft_cleanup())
    return 1;
  return data[0][0] == 10 && data[1][0] == -2 && data[1][1] == 2 ? 0 : 2;
}
