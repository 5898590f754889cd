/* The exported functions of hipfftMp.h. Only libhipfft has them. */
#include "hipfft/hipfftMp.h"
#include "library/compat/hipfft/frontends/frontend.h"

hipfftResult hipfftMpAttachComm(hipfftHandle plan, hipfftMpCommType type, void *communicator) {
  FIND_HANDLE(state, plan);
  REQUIRE_NO_PLAN(state, "MpAttachComm");
  if (type == HIPFFT_COMM_NONE) {
    mpi_communicator_close(&state->processes.communicator);
    return HIPFFT_SUCCESS;
  }
  if (type != HIPFFT_COMM_MPI)
    return HIPFFT_FAIL(HIPFFT_INVALID_VALUE, "type is %d, which is not a hipfftMpCommType", (int)type);
  REQUIRE_NOT_NULL(communicator);
  return status_convert(mpi_communicator_replace(&state->processes.communicator, communicator));
}

/* Planning checks the bounds against the problem, and fails on all ranks. */
static hipfftResult translate_brick(const char *side_name, int rank, const long long *lower, const long long *upper,
                                    const long long *strides, treefft_brick *brick) {
  if (!lower || !upper || !strides)
    return HIPFFT_FAIL(HIPFFT_INVALID_VALUE, "%s_%s is NULL", side_name,
                       !lower   ? "lower"
                       : !upper ? "upper"
                                : "strides");
  *brick = (treefft_brick){};
  for (int axis = 0; axis < rank; axis++) {
    if (lower[axis] < 0 || upper[axis] < lower[axis])
      return HIPFFT_FAIL(HIPFFT_INVALID_VALUE, "%s_lower[%d] is %lld; it must be 0 to %s_upper[%d], which is %lld",
                         side_name, axis, lower[axis], side_name, axis, upper[axis]);
    brick->lower[axis] = (size_t)lower[axis];
    brick->upper[axis] = (size_t)upper[axis];
    brick->strides[axis] = strides[axis];
  }
  return HIPFFT_SUCCESS;
}

hipfftResult hipfftXtSetDistribution(hipfftHandle plan, int rank, const long long *input_lower,
                                     const long long *input_upper, const long long *output_lower,
                                     const long long *output_upper, const long long *input_strides,
                                     const long long *output_strides) {
  FIND_HANDLE(state, plan);
  REQUIRE_NO_PLAN(state, "XtSetDistribution");
  if (rank < 1 || rank > TREEFFT_MAX_DISTRIBUTED_RANK)
    return HIPFFT_FAIL(HIPFFT_INVALID_VALUE, "rank is %d; it must be 1 to %d", rank, TREEFFT_MAX_DISTRIBUTED_RANK);
  struct process_group processes = {state->processes.communicator, BRICKS_FROM_DISTRIBUTION, .brick_rank = rank};
  HIPFFT_TRY(translate_brick("input", rank, input_lower, input_upper, input_strides, &processes.bricks[ARRAY_INPUT]));
  HIPFFT_TRY(
      translate_brick("output", rank, output_lower, output_upper, output_strides, &processes.bricks[ARRAY_OUTPUT]));
  state->processes = processes;
  return HIPFFT_SUCCESS;
}

hipfftResult hipfftXtSetSubformatDefault(hipfftHandle plan, hipfftXtSubFormat forward_format,
                                         hipfftXtSubFormat inverse_format) {
  FIND_HANDLE(state, plan);
  REQUIRE_NO_PLAN(state, "XtSetSubformatDefault");
  if (!(forward_format == HIPFFT_XT_FORMAT_INPLACE && inverse_format == HIPFFT_XT_FORMAT_INPLACE_SHUFFLED) &&
      !(forward_format == HIPFFT_XT_FORMAT_INPLACE_SHUFFLED && inverse_format == HIPFFT_XT_FORMAT_INPLACE))
    return HIPFFT_FAIL(HIPFFT_INVALID_VALUE,
                       "forward_format is %d and inverse_format is %d; they must be 2 and 3, or 3 and 2",
                       (int)forward_format, (int)inverse_format);
  state->processes.brick_source = BRICKS_FROM_FORMATS;
  state->processes.forward_format = (int)forward_format;
  return HIPFFT_SUCCESS;
}
