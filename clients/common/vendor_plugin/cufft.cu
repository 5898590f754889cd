/* cuFFT as a baseline library. */
#include <cufftXt.h>
#include <stdio.h>

#include "clients/common/vendor_plugin/plugin_internal.h"

namespace {

struct baseline_plan {
  cufftHandle handle;
  int direction;
  void *work;
};

const char *get_error_message(cufftResult result) {
  static char text[32];
  snprintf(text, sizeof text, "cuFFT gave error %d", int(result));
  return text;
}

#define CUFFT_TRY(call)                                                                                                \
  do {                                                                                                                 \
    if (const cufftResult result = (call))                                                                             \
      return get_error_message(result);                                                                                \
  } while (0)

/* cuFFT describes strides by the extents of an enclosing array. */
const char *get_embedding(const treefft_problem *problem, const treefft_layout *layout, long long *extents) {
  extents[0] = (long long)problem->shape[0];
  for (int axis = 0; axis < problem->rank; axis++) {
    if (layout->strides[axis] < 1 || (axis && layout->strides[axis - 1] % layout->strides[axis]))
      return "cuFFT cannot express these strides";
    if (axis)
      extents[axis] = layout->strides[axis - 1] / layout->strides[axis];
  }
  return nullptr;
}

/* Applications with packed data pass no embedding to cuFFT, so the benchmark passes none either. */
bool has_default_layout(const treefft_problem *problem, const treefft_layout *layout, bool real) {
  const bool complex_kind = problem->kind == TREEFFT_C2C_FORWARD || problem->kind == TREEFFT_C2C_INVERSE;
  int64_t stride = 1;
  for (int axis = problem->rank - 1; axis >= 0; axis--) {
    if (layout->strides[axis] != stride)
      return false;
    const int64_t length = int64_t(problem->shape[axis]), half = length / 2 + 1;
    const bool is_unpadded = complex_kind || axis < problem->rank - 1 || (real && !problem->in_place);
    stride *= is_unpadded ? length : real ? 2 * half : half;
  }
  return layout->batch_stride == stride;
}

const char *configure_plan(baseline_plan *state, const treefft_problem *problem, size_t *work_bytes) {
  static const cudaDataType real_types[] = {CUDA_R_32F, CUDA_R_64F, CUDA_R_16F};
  static const cudaDataType complex_types[] = {CUDA_C_32F, CUDA_C_64F, CUDA_C_16F};
  const cudaDataType real = real_types[problem->precision], complex = complex_types[problem->precision];
  const bool real_input = problem->kind == TREEFFT_R2C, real_output = problem->kind == TREEFFT_C2R;
  const treefft_layout *input = &problem->input, *output = &problem->output;
  long long lengths[TREEFFT_MAX_RANK], input_extents[TREEFFT_MAX_RANK], output_extents[TREEFFT_MAX_RANK];
  for (int axis = 0; axis < problem->rank; axis++)
    lengths[axis] = (long long)problem->shape[axis];
  PLUGIN_TRY(get_embedding(problem, input, input_extents));
  PLUGIN_TRY(get_embedding(problem, output, output_extents));
  const bool packed =
      has_default_layout(problem, input, real_input) && has_default_layout(problem, output, real_output);
  const int last = problem->rank - 1;
  CUFFT_TRY(cufftSetAutoAllocation(state->handle, 0));
  CUFFT_TRY(cufftXtMakePlanMany(state->handle, problem->rank, lengths, packed ? nullptr : input_extents,
                                input->strides[last], input->batch_stride, real_input ? real : complex,
                                packed ? nullptr : output_extents, output->strides[last], output->batch_stride,
                                real_output ? real : complex, (long long)problem->batch, work_bytes, complex));
  return nullptr;
}

void destroy_plan(void *plan) {
  cufftDestroy(static_cast<baseline_plan *>(plan)->handle);
  delete static_cast<baseline_plan *>(plan);
}

const char *create_plan(void **plan, const treefft_problem *problem, void *, void *, bool, size_t *work_bytes) {
  const bool inverse = problem->kind == TREEFFT_C2C_INVERSE || problem->kind == TREEFFT_C2R;
  cufftHandle handle;
  CUFFT_TRY(cufftCreate(&handle));
  baseline_plan *state = new baseline_plan{handle, inverse ? CUFFT_INVERSE : CUFFT_FORWARD, nullptr};
  const char *error = configure_plan(state, problem, work_bytes);
  if (error)
    destroy_plan(state);
  else
    *plan = state;
  return error;
}

const char *execute_plan(void *plan, void *input, void *output, void *work) {
  baseline_plan *state = static_cast<baseline_plan *>(plan);
  if (work != state->work)
    CUFFT_TRY(cufftSetWorkArea(state->handle, state->work = work));
  CUFFT_TRY(cufftXtExec(state->handle, input, output, state->direction));
  return nullptr;
}

} // namespace

baseline_library plugin_baseline = {"cufft", create_plan, execute_plan, destroy_plan};
