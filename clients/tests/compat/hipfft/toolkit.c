/* A program built with NVIDIA's own headers and library. It passes host memory, so it is for the CPU back end. */
#include <cufftXt.h>

/* The factors must give each element of a result on two devices its index in the whole array. */
static bool are_factors_consistent(void) {
  enum { LENGTH = 64, SHARE = LENGTH / 2 };
  cufftHandle plan = 0;
  cufftXt1dFactors factors;
  if (cufftCreate(&plan) || cufftXtSetGPUs(plan, 2, (int[]){0, 1}) ||
      cufftXtQueryPlan(plan, &factors, CUFFT_QUERY_1D_FACTORS) != CUFFT_INVALID_PLAN ||
      cufftMakePlan1d(plan, LENGTH, CUFFT_C2C, 1, (size_t[2]){}) ||
      cufftXtQueryPlan(plan, &factors, CUFFT_QUERY_UNDEFINED) != CUFFT_INVALID_VALUE ||
      cufftXtQueryPlan(plan, &factors, CUFFT_QUERY_1D_FACTORS) ||
      cufftMakePlan1d(plan, 48, CUFFT_C2C, 1, (size_t[2]){}) ||
      cufftXtQueryPlan(plan, &(cufftXt1dFactors){}, CUFFT_QUERY_1D_FACTORS) != CUFFT_NOT_SUPPORTED ||
      cufftDestroy(plan))
    return false;
  for (long long index = 0; index < LENGTH; index++) {
    const long long offset = index % SHARE;
    const long long string = (offset >> factors.stringShift) + index / SHARE * factors.stringCount / 2;
    const long long substring = offset >> factors.substringShift & factors.factor2Mask;
    if ((offset & factors.substringMask) + (string << factors.substringShift) + (substring << factors.factor1Shift) !=
        index)
      return false;
  }
  return factors.size == LENGTH && factors.factor1 * factors.factor2 == LENGTH;
}

int main(void) {
  float input[4] = {1, 2, 3, 4};
  cufftComplex output[3];
  long long length = 4;
  size_t work_bytes = 0;
  int version = 0;
  cufftHandle plan = 0;
  if (cufftGetVersion(&version) || version / 1000 != EXPECTED_MAJOR || cufftCreate(&plan) ||
      cufftXtMakePlanMany(plan, 1, &length, nullptr, 1, 1, CUDA_R_32F, nullptr, 1, 1, CUDA_C_32F, 1, &work_bytes,
                          CUDA_C_32F) ||
      cufftSetStream(plan, nullptr) || cufftExecR2C(plan, input, output) ||
      cufftXtSetWorkAreaPolicy(plan, CUFFT_WORKAREA_MINIMAL, &work_bytes) != CUFFT_NOT_SUPPORTED || cufftDestroy(plan))
    return 1;
  if (!are_factors_consistent())
    return 3;
  return output[0].x == 10 && output[1].x == -2 && output[1].y == 2 ? 0 : 2;
}
