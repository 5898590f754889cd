/* hipFFT's interface, provided by treefft.
 *
 * Sizes are row-major: the last is the fastest, and the one that a real transform halves. Nothing is normalised. Equal
 * pointers mean in place. Element (b, x, y, z) lies at b * distance + ((x * embed[1] + y) * embed[2] + z) * stride;
 * without embeds the data is packed, and real rows are padded to 2 (n / 2 + 1) in place. */
#ifndef HIPFFT_H_
#define HIPFFT_H_

#include <stddef.h>

#include "hipfft-export.h"
#include "hipfft-version.h"

/* Programs put these around their own includes of HIP's headers. */
#define DISABLE_WARNING_PUSH _Pragma("GCC diagnostic push")
#define DISABLE_WARNING_POP _Pragma("GCC diagnostic pop")
#define DISABLE_WARNING_DEPRECATED_DECLARATIONS _Pragma("GCC diagnostic ignored \"-Wdeprecated-declarations\"")
#define DISABLE_WARNING_RETURN_TYPE _Pragma("GCC diagnostic ignored \"-Wreturn-type\"")

#if defined(__HIP__) || defined(__HIP_PLATFORM_AMD__) || defined(__HIP_PLATFORM_HCC__)
DISABLE_WARNING_PUSH
DISABLE_WARNING_DEPRECATED_DECLARATIONS
DISABLE_WARNING_RETURN_TYPE
#include <hip/hip_complex.h>
#include <hip/hip_runtime_api.h>
#include <hip/library_types.h>
DISABLE_WARNING_POP
#else
/* The HIP types that the interface uses, for a program that is built without HIP. */
typedef struct ihipStream_t *hipStream_t;
typedef struct __attribute__((aligned(8))) {
  float x, y;
} hipComplex;
typedef struct __attribute__((aligned(16))) {
  double x, y;
} hipDoubleComplex;
typedef enum hipDataType {
  HIP_R_32F = 0,
  HIP_R_64F = 1,
  HIP_R_16F = 2,
  HIP_C_32F = 4,
  HIP_C_64F = 5,
  HIP_C_16F = 6,
  HIP_R_16BF = 14,
  HIP_C_16BF = 15
} hipDataType;
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define HIPFFT_FORWARD (-1)
#define HIPFFT_BACKWARD 1

typedef struct hipfftHandle_t *hipfftHandle;
typedef float hipfftReal;
typedef double hipfftDoubleReal;
typedef hipComplex hipfftComplex;
typedef hipDoubleComplex hipfftDoubleComplex;

typedef enum hipfftResult_t {
  HIPFFT_SUCCESS = 0,
  HIPFFT_INVALID_PLAN = 1,
  HIPFFT_ALLOC_FAILED = 2,
  HIPFFT_INVALID_TYPE = 3,
  HIPFFT_INVALID_VALUE = 4,
  HIPFFT_INTERNAL_ERROR = 5,
  HIPFFT_EXEC_FAILED = 6,
  HIPFFT_SETUP_FAILED = 7,
  HIPFFT_INVALID_SIZE = 8,
  HIPFFT_UNALIGNED_DATA = 9,
  HIPFFT_INCOMPLETE_PARAMETER_LIST = 10,
  HIPFFT_INVALID_DEVICE = 11,
  HIPFFT_PARSE_ERROR = 12,
  HIPFFT_NO_WORKSPACE = 13,
  HIPFFT_NOT_IMPLEMENTED = 14,
  HIPFFT_NOT_SUPPORTED = 16
} hipfftResult;

typedef enum hipfftType_t {
  HIPFFT_C2C = 0x29,
  HIPFFT_R2C = 0x2a,
  HIPFFT_C2R = 0x2c,
  HIPFFT_Z2Z = 0x69,
  HIPFFT_D2Z = 0x6a,
  HIPFFT_Z2D = 0x6c
} hipfftType;

typedef enum hipfftLibraryPropertyType_t {
  HIPFFT_MAJOR_VERSION = 0,
  HIPFFT_MINOR_VERSION = 1,
  HIPFFT_PATCH_LEVEL = 2
} hipfftLibraryPropertyType;

HIPFFT_EXPORT hipfftResult hipfftCreate(hipfftHandle *plan);
/* Accepts null. */
HIPFFT_EXPORT hipfftResult hipfftDestroy(hipfftHandle plan);

/* These two come before the plan is made. */
HIPFFT_EXPORT hipfftResult hipfftExtPlanScaleFactor(hipfftHandle plan, double scale);
HIPFFT_EXPORT hipfftResult hipfftSetAutoAllocation(hipfftHandle plan, int allocate);

/* hipfftCreate and hipfftMakePlan in one call. On failure *plan is null. */
HIPFFT_EXPORT hipfftResult hipfftPlan1d(hipfftHandle *plan, int nx, hipfftType type, int batch);
HIPFFT_EXPORT hipfftResult hipfftPlan2d(hipfftHandle *plan, int nx, int ny, hipfftType type);
HIPFFT_EXPORT hipfftResult hipfftPlan3d(hipfftHandle *plan, int nx, int ny, int nz, hipfftType type);
HIPFFT_EXPORT hipfftResult hipfftPlanMany(hipfftHandle *plan, int rank, int *n, int *inembed, int istride, int idist,
                                          int *onembed, int ostride, int odist, hipfftType type, int batch);

/* A handle is planned once. `work_bytes` may be null. */
HIPFFT_EXPORT hipfftResult hipfftMakePlan1d(hipfftHandle plan, int nx, hipfftType type, int batch, size_t *work_bytes);
HIPFFT_EXPORT hipfftResult hipfftMakePlan2d(hipfftHandle plan, int nx, int ny, hipfftType type, size_t *work_bytes);
HIPFFT_EXPORT hipfftResult hipfftMakePlan3d(hipfftHandle plan, int nx, int ny, int nz, hipfftType type,
                                            size_t *work_bytes);
HIPFFT_EXPORT hipfftResult hipfftMakePlanMany(hipfftHandle plan, int rank, int *n, int *inembed, int istride, int idist,
                                              int *onembed, int ostride, int odist, hipfftType type, int batch,
                                              size_t *work_bytes);
HIPFFT_EXPORT hipfftResult hipfftMakePlanMany64(hipfftHandle plan, int rank, long long *n, long long *inembed,
                                                long long istride, long long idist, long long *onembed,
                                                long long ostride, long long odist, hipfftType type, long long batch,
                                                size_t *work_bytes);

/* The exact size that such a plan would report. Nothing is compiled. */
HIPFFT_EXPORT hipfftResult hipfftEstimate1d(int nx, hipfftType type, int batch, size_t *work_bytes);
HIPFFT_EXPORT hipfftResult hipfftEstimate2d(int nx, int ny, hipfftType type, size_t *work_bytes);
HIPFFT_EXPORT hipfftResult hipfftEstimate3d(int nx, int ny, int nz, hipfftType type, size_t *work_bytes);
HIPFFT_EXPORT hipfftResult hipfftEstimateMany(int rank, int *n, int *inembed, int istride, int idist, int *onembed,
                                              int ostride, int odist, hipfftType type, int batch, size_t *work_bytes);

/* The same, with one size for each device of hipfftXtSetGPUs. `plan` may be null. */
HIPFFT_EXPORT hipfftResult hipfftGetSize1d(hipfftHandle plan, int nx, hipfftType type, int batch, size_t *work_bytes);
HIPFFT_EXPORT hipfftResult hipfftGetSize2d(hipfftHandle plan, int nx, int ny, hipfftType type, size_t *work_bytes);
HIPFFT_EXPORT hipfftResult hipfftGetSize3d(hipfftHandle plan, int nx, int ny, int nz, hipfftType type,
                                           size_t *work_bytes);
HIPFFT_EXPORT hipfftResult hipfftGetSizeMany(hipfftHandle plan, int rank, int *n, int *inembed, int istride, int idist,
                                             int *onembed, int ostride, int odist, hipfftType type, int batch,
                                             size_t *work_bytes);
HIPFFT_EXPORT hipfftResult hipfftGetSizeMany64(hipfftHandle plan, int rank, long long *n, long long *inembed,
                                               long long istride, long long idist, long long *onembed,
                                               long long ostride, long long odist, hipfftType type, long long batch,
                                               size_t *work_bytes);

HIPFFT_EXPORT hipfftResult hipfftGetSize(hipfftHandle plan, size_t *work_bytes);
/* Replaces the automatic work area, after the plan is made. `work` may be null only if the work size is zero. */
HIPFFT_EXPORT hipfftResult hipfftSetWorkArea(hipfftHandle plan, void *work);
HIPFFT_EXPORT hipfftResult hipfftSetStream(hipfftHandle plan, hipStream_t stream);

HIPFFT_EXPORT hipfftResult hipfftExecC2C(hipfftHandle plan, hipfftComplex *input, hipfftComplex *output, int direction);
HIPFFT_EXPORT hipfftResult hipfftExecR2C(hipfftHandle plan, hipfftReal *input, hipfftComplex *output);
HIPFFT_EXPORT hipfftResult hipfftExecC2R(hipfftHandle plan, hipfftComplex *input, hipfftReal *output);
HIPFFT_EXPORT hipfftResult hipfftExecZ2Z(hipfftHandle plan, hipfftDoubleComplex *input, hipfftDoubleComplex *output,
                                         int direction);
HIPFFT_EXPORT hipfftResult hipfftExecD2Z(hipfftHandle plan, hipfftDoubleReal *input, hipfftDoubleComplex *output);
HIPFFT_EXPORT hipfftResult hipfftExecZ2D(hipfftHandle plan, hipfftDoubleComplex *input, hipfftDoubleReal *output);

/* 10000 major + 100 minor + patch of the rocFFT interface, as AMD's library returns. */
HIPFFT_EXPORT hipfftResult hipfftGetVersion(int *version);
HIPFFT_EXPORT hipfftResult hipfftGetProperty(hipfftLibraryPropertyType type, int *value);

/* Not part of hipFFT: the message of the calling thread's last failed call. */
HIPFFT_EXPORT const char *treefft_hipfft_last_error(void);

#ifdef __cplusplus
}
#endif

#endif
