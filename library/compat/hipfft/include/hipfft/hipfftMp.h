/* hipFFT's interface for transforms over several processes, provided by treefft.
 *
 * These functions come between hipfftCreate() and the making of the plan. Planning, execution and hipfftDestroy() are
 * then collective, and the Exec functions take each process's own bricks. */
#ifndef HIPFFT_MP_H
#define HIPFFT_MP_H

#include "hipfftXt.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum hipfftMpCommType_t { HIPFFT_COMM_MPI = 0, HIPFFT_COMM_NONE = 1 } hipfftMpCommType;

/* Collective. `communicator` is the address of an MPI_Comm, which is duplicated. */
HIPFFT_EXPORT hipfftResult hipfftMpAttachComm(hipfftHandle plan, hipfftMpCommType type, void *communicator);
/* This process's input and output brick, for both directions. Each array has `rank` elements, the slowest axis first.
 * The upper bounds are exclusive. */
HIPFFT_EXPORT hipfftResult hipfftXtSetDistribution(hipfftHandle plan, int rank, const long long *input_lower,
                                                   const long long *input_upper, const long long *output_lower,
                                                   const long long *output_upper, const long long *input_strides,
                                                   const long long *output_strides);
/* Gives each process a slab instead. One format is HIPFFT_XT_FORMAT_INPLACE, and the other
 * HIPFFT_XT_FORMAT_INPLACE_SHUFFLED. Each is the input's in its direction, and the output's in the other direction. */
HIPFFT_EXPORT hipfftResult hipfftXtSetSubformatDefault(hipfftHandle plan, hipfftXtSubFormat forward_format,
                                                       hipfftXtSubFormat inverse_format);

#ifdef __cplusplus
}
#endif

#endif
