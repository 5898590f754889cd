/* hipFFT's extended interface, provided by treefft: 16-bit precision, callbacks and several GPUs. */
#ifndef HIPFFTXT_H_
#define HIPFFTXT_H_

#include "hipfft.h"
#include "hiplibxt.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum hipfftXtCallbackType_t {
  HIPFFT_CB_LD_COMPLEX = 0,
  HIPFFT_CB_LD_COMPLEX_DOUBLE = 1,
  HIPFFT_CB_LD_REAL = 2,
  HIPFFT_CB_LD_REAL_DOUBLE = 3,
  HIPFFT_CB_ST_COMPLEX = 4,
  HIPFFT_CB_ST_COMPLEX_DOUBLE = 5,
  HIPFFT_CB_ST_REAL = 6,
  HIPFFT_CB_ST_REAL_DOUBLE = 7,
  HIPFFT_CB_UNDEFINED = 8
} hipfftXtCallbackType;

typedef enum hipfftXtSubFormat_t {
  HIPFFT_XT_FORMAT_INPUT = 0,
  HIPFFT_XT_FORMAT_OUTPUT = 1,
  HIPFFT_XT_FORMAT_INPLACE = 2,
  HIPFFT_XT_FORMAT_INPLACE_SHUFFLED = 3,
  HIPFFT_XT_FORMAT_1D_INPUT_SHUFFLED = 4,
  HIPFFT_FORMAT_UNDEFINED = 5
} hipfftXtSubFormat;

typedef enum hipfftXtCopyType_t {
  HIPFFT_COPY_HOST_TO_DEVICE = 0,
  HIPFFT_COPY_DEVICE_TO_HOST = 1,
  HIPFFT_COPY_DEVICE_TO_DEVICE = 2,
  HIPFFT_COPY_UNDEFINED = 3
} hipfftXtCopyType;

typedef hipfftComplex (*hipfftCallbackLoadC)(void *base, size_t offset, void *data, void *unused);
typedef hipfftReal (*hipfftCallbackLoadR)(void *base, size_t offset, void *data, void *unused);
typedef hipfftDoubleComplex (*hipfftCallbackLoadZ)(void *base, size_t offset, void *data, void *unused);
typedef hipfftDoubleReal (*hipfftCallbackLoadD)(void *base, size_t offset, void *data, void *unused);
typedef void (*hipfftCallbackStoreC)(void *base, size_t offset, hipfftComplex value, void *data, void *unused);
typedef void (*hipfftCallbackStoreR)(void *base, size_t offset, hipfftReal value, void *data, void *unused);
typedef void (*hipfftCallbackStoreZ)(void *base, size_t offset, hipfftDoubleComplex value, void *data, void *unused);
typedef void (*hipfftCallbackStoreD)(void *base, size_t offset, hipfftDoubleReal value, void *data, void *unused);

HIPFFT_EXPORT hipfftResult hipfftXtMakePlanMany(hipfftHandle plan, int rank, long long *n, long long *inembed,
                                                long long istride, long long idist, hipDataType input_type,
                                                long long *onembed, long long ostride, long long odist,
                                                hipDataType output_type, long long batch, size_t *work_bytes,
                                                hipDataType execution_type);
HIPFFT_EXPORT hipfftResult hipfftXtGetSizeMany(hipfftHandle plan, int rank, long long *n, long long *inembed,
                                               long long istride, long long idist, hipDataType input_type,
                                               long long *onembed, long long ostride, long long odist,
                                               hipDataType output_type, long long batch, size_t *work_bytes,
                                               hipDataType execution_type);
/* A real plan ignores the direction. */
HIPFFT_EXPORT hipfftResult hipfftXtExec(hipfftHandle plan, void *input, void *output, int direction);

/* These come after the plan is made. Setting or clearing a callback compiles. */
HIPFFT_EXPORT hipfftResult hipfftXtSetCallback(hipfftHandle plan, void **functions, hipfftXtCallbackType type,
                                               void **data);
HIPFFT_EXPORT hipfftResult hipfftXtClearCallback(hipfftHandle plan, hipfftXtCallbackType type);
/* Only zero is accepted. */
HIPFFT_EXPORT hipfftResult hipfftXtSetCallbackSharedSize(hipfftHandle plan, hipfftXtCallbackType type, size_t bytes);

/* Comes before the plan is made. `code` is SPIR-V for amdgcnspirv that defines the callback with C linkage. The name
 * and the code are copied; with both null and `code_bytes` zero, the callback is removed. Each execution reads data[0].
 */
HIPFFT_EXPORT hipfftResult hipfftXtSetJITCallback(hipfftHandle plan, const char *symbol_name, const void *code,
                                                  size_t code_bytes, hipfftXtCallbackType type, void **data);

/* Comes before the plan is made. Every `work_bytes` is then an array with a size for each device. */
HIPFFT_EXPORT hipfftResult hipfftXtSetGPUs(hipfftHandle plan, int count, int *devices);
/* Takes a pointer for each device. */
HIPFFT_EXPORT hipfftResult hipfftXtSetWorkArea(hipfftHandle plan, void **work_areas);
HIPFFT_EXPORT hipfftResult hipfftXtMalloc(hipfftHandle plan, hipLibXtDesc **descriptor, hipfftXtSubFormat format);
HIPFFT_EXPORT hipfftResult hipfftXtFree(hipLibXtDesc *descriptor);
/* A device end is a hipLibXtDesc, and a host end is the whole array in natural order. */
HIPFFT_EXPORT hipfftResult hipfftXtMemcpy(hipfftHandle plan, void *to, void *from, hipfftXtCopyType type);
/* These return when the output is complete. Without a batch they work in place, and change the subFormat. */
HIPFFT_EXPORT hipfftResult hipfftXtExecDescriptor(hipfftHandle plan, hipLibXtDesc *input, hipLibXtDesc *output,
                                                  int direction);
HIPFFT_EXPORT hipfftResult hipfftXtExecDescriptorC2C(hipfftHandle plan, hipLibXtDesc *input, hipLibXtDesc *output,
                                                     int direction);
HIPFFT_EXPORT hipfftResult hipfftXtExecDescriptorR2C(hipfftHandle plan, hipLibXtDesc *input, hipLibXtDesc *output);
HIPFFT_EXPORT hipfftResult hipfftXtExecDescriptorC2R(hipfftHandle plan, hipLibXtDesc *input, hipLibXtDesc *output);
HIPFFT_EXPORT hipfftResult hipfftXtExecDescriptorZ2Z(hipfftHandle plan, hipLibXtDesc *input, hipLibXtDesc *output,
                                                     int direction);
HIPFFT_EXPORT hipfftResult hipfftXtExecDescriptorD2Z(hipfftHandle plan, hipLibXtDesc *input, hipLibXtDesc *output);
HIPFFT_EXPORT hipfftResult hipfftXtExecDescriptorZ2D(hipfftHandle plan, hipLibXtDesc *input, hipLibXtDesc *output);

#ifdef __cplusplus
}
#endif

#endif
