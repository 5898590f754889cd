/* rocFFT as a baseline library. It lists lengths and strides with the fastest axis first. */
#include <rocfft/rocfft.h>
#include <stdio.h>

#include "clients/common/vendor_plugin/plugin_internal.h"

namespace {

struct baseline_plan {
  rocfft_plan_description description = nullptr;
  rocfft_plan plan = nullptr;
  rocfft_execution_info execution = nullptr;
  size_t work_bytes = 0;
  void *work = nullptr;
};

const char *get_error_message(rocfft_status status) {
  static char text[32];
  if (status == rocfft_status_success)
    return nullptr;
  snprintf(text, sizeof text, "rocFFT gave status %d", int(status));
  return text;
}

rocfft_array_type get_array_type(treefft_kind kind, treefft_kind real_kind) {
  if (kind == TREEFFT_C2C_FORWARD || kind == TREEFFT_C2C_INVERSE)
    return rocfft_array_type_complex_interleaved;
  return kind == real_kind ? rocfft_array_type_real : rocfft_array_type_hermitian_interleaved;
}

const char *configure_plan(baseline_plan *state, const treefft_problem *problem) {
  static const rocfft_status setup = rocfft_setup();
  PLUGIN_TRY(get_error_message(setup));
  const size_t rank = size_t(problem->rank);
  size_t lengths[TREEFFT_MAX_RANK], input_strides[TREEFFT_MAX_RANK], output_strides[TREEFFT_MAX_RANK];
  for (size_t axis = 0; axis < rank; axis++) {
    if (problem->input.strides[axis] < 0 || problem->output.strides[axis] < 0)
      return "rocFFT cannot express these strides";
    lengths[rank - 1 - axis] = problem->shape[axis];
    input_strides[rank - 1 - axis] = size_t(problem->input.strides[axis]);
    output_strides[rank - 1 - axis] = size_t(problem->output.strides[axis]);
  }
  PLUGIN_TRY(get_error_message(rocfft_plan_description_create(&state->description)));
  PLUGIN_TRY(get_error_message(rocfft_plan_description_set_data_layout(
      state->description, get_array_type(problem->kind, TREEFFT_R2C), get_array_type(problem->kind, TREEFFT_C2R),
      nullptr, nullptr, rank, input_strides, size_t(problem->input.batch_stride), rank, output_strides,
      size_t(problem->output.batch_stride))));
  /* The two libraries number kinds and precisions alike. */
  PLUGIN_TRY(get_error_message(
      rocfft_plan_create(&state->plan, problem->in_place ? rocfft_placement_inplace : rocfft_placement_notinplace,
                         rocfft_transform_type(problem->kind), rocfft_precision(problem->precision), rank, lengths,
                         problem->batch, state->description)));
  PLUGIN_TRY(get_error_message(rocfft_plan_get_work_buffer_size(state->plan, &state->work_bytes)));
  return get_error_message(rocfft_execution_info_create(&state->execution));
}

void destroy_plan(void *plan) {
  baseline_plan *state = static_cast<baseline_plan *>(plan);
  rocfft_execution_info_destroy(state->execution);
  rocfft_plan_destroy(state->plan);
  rocfft_plan_description_destroy(state->description);
  delete state;
}

const char *create_plan(void **plan, const treefft_problem *problem, void *, void *, bool, size_t *work_bytes) {
  baseline_plan *state = new baseline_plan;
  const char *error = configure_plan(state, problem);
  *work_bytes = state->work_bytes;
  if (error)
    destroy_plan(state);
  else
    *plan = state;
  return error;
}

const char *execute_plan(void *plan, void *input, void *output, void *work) {
  baseline_plan *state = static_cast<baseline_plan *>(plan);
  if (state->work_bytes && work != state->work)
    PLUGIN_TRY(get_error_message(
        rocfft_execution_info_set_work_buffer(state->execution, state->work = work, state->work_bytes)));
  return get_error_message(rocfft_execute(state->plan, &input, &output, state->execution));
}

} // namespace

baseline_library plugin_baseline = {"rocfft", create_plan, execute_plan, destroy_plan};
