/* A handle's callbacks. Function pointers are set after planning, and JIT callbacks before it. */
#include "library/compat/hipfft/handle.h"
#include "library/compat/linked_callback.h"

static enum array_role get_callback_role(hipfftXtCallbackType type) {
  return type >= HIPFFT_CB_ST_COMPLEX ? ARRAY_OUTPUT : ARRAY_INPUT;
}

static hipfftResult check_callback_type(const treefft_problem *problem, hipfftXtCallbackType type) {
  const enum array_role role = get_callback_role(type);
  const bool is_double = problem->precision == TREEFFT_DOUBLE;
  if ((int)type != 4 * (role == ARRAY_OUTPUT) + 2 * layout_is_real(problem->kind, role) + is_double ||
      !(is_double || problem->precision == TREEFFT_SINGLE))
    return HIPFFT_FAIL(HIPFFT_INVALID_VALUE, "callback type %d does not match the plan's element type", (int)type);
  return HIPFFT_SUCCESS;
}

hipfftResult handle_set_callback(hipfftHandle handle, hipfftXtCallbackType type, treefft_callback callback) {
  REQUIRE_PLAN(handle);
  if (handle->group.count > 1)
    return HIPFFT_FAIL(HIPFFT_NOT_SUPPORTED, "a plan on %d devices cannot have a callback", handle->group.count);
  if (process_group_is_set(&handle->processes))
    return HIPFFT_FAIL(HIPFFT_NOT_SUPPORTED, "a plan over several processes cannot have a callback");
  treefft_problem problem = handle->problem;
  HIPFFT_TRY(check_callback_type(&problem, type));
  const bool is_store = get_callback_role(type) == ARRAY_OUTPUT;
  treefft_layout *const layout = is_store ? &problem.output : &problem.input;
  if (layout->linked)
    return HIPFFT_FAIL(HIPFFT_NOT_SUPPORTED, "the plan has the JIT callback %.64s, which cannot be replaced or cleared",
                       layout->linked->symbol);
  if (layout->callback != (callback.function != nullptr)) {
    layout->callback = !layout->callback;
    HIPFFT_TRY(handle_plan_again(handle, &problem));
  }
  *(is_store ? &handle->store_callback : &handle->load_callback) = callback;
  return HIPFFT_SUCCESS;
}

hipfftResult handle_set_jit_callback(hipfftHandle handle, hipfftXtCallbackType type,
                                     const treefft_linked_callback *code, void *const *data) {
  REQUIRE_NO_PLAN(handle, "XtSetJITCallback");
  if ((unsigned)type >= HIPFFT_CB_UNDEFINED)
    return HIPFFT_FAIL(HIPFFT_INVALID_VALUE, "type is %d, which is not a callback type", (int)type);
  struct jit_callback *const callback = &handle->jit_callbacks[get_callback_role(type)];
  const treefft_status status = linked_callback_replace(&callback->code, code);
  if (status == TREEFFT_INVALID_ARGUMENT)
    return HIPFFT_FAIL(HIPFFT_INVALID_VALUE, "%s", error_get_message());
  HIPFFT_TRY(status_convert(status));
  callback->type = type;
  callback->copied_data = data && vendor_traits.copies_callback_data ? *data : nullptr;
  callback->data = data && !vendor_traits.copies_callback_data ? data : &callback->copied_data;
  return HIPFFT_SUCCESS;
}

hipfftResult handle_apply_jit_callbacks(hipfftHandle handle, treefft_problem *problem) {
  for (enum array_role role = ARRAY_INPUT; role <= ARRAY_OUTPUT; role++)
    if (handle->jit_callbacks[role].code)
      HIPFFT_TRY(check_callback_type(problem, handle->jit_callbacks[role].type));
  problem->input.linked = handle->jit_callbacks[ARRAY_INPUT].code;
  problem->output.linked = handle->jit_callbacks[ARRAY_OUTPUT].code;
  return HIPFFT_SUCCESS;
}
