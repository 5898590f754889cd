/* Plan descriptions. The setters only store their arguments, as validation needs the plan's lengths. */
#include "library/compat/rocfft/description.h"

#include <math.h>
#include <stdlib.h>

#include "library/compat/linked_callback.h"
#include "library/compat/rocfft/log.h"

const struct rocfft_plan_description_t default_description = {
    .sides = {{.type = rocfft_array_type_unset}, {.type = rocfft_array_type_unset}}, .scale = 1};

rocfft_status rocfft_plan_description_create(rocfft_plan_description *description) {
  REQUIRE_NOT_NULL(description);
  ALLOCATE_HANDLE(description);
  **description = default_description;
  TRACE_CALL("description,%p", (void *)*description);
  return rocfft_status_success;
}

rocfft_status rocfft_plan_description_destroy(rocfft_plan_description description) {
  TRACE_CALL("description,%p", (void *)description);
  if (!description)
    return rocfft_status_success;
  mpi_communicator_close(&description->communicator);
  for (enum array_role role = ARRAY_INPUT; role <= ARRAY_OUTPUT; role++) {
    free(description->sides[role].field.bricks);
    free(description->jit_callbacks[role]);
  }
  free(description);
  return rocfft_status_success;
}

rocfft_status rocfft_plan_description_set_scale_factor(rocfft_plan_description description, double scale) {
  TRACE_CALL("description,%p,scale,%.17g", (void *)description, scale);
  REQUIRE_NOT_NULL(description);
  if (!isfinite(scale))
    return ROCFFT_FAIL(invalid_arg_value, "scale is %s; it must be finite", isnan(scale) ? "NaN" : "infinite");
  description->scale = scale;
  return rocfft_status_success;
}

rocfft_status rocfft_plan_description_set_comm(rocfft_plan_description description, rocfft_comm_type type,
                                               void *communicator) {
  TRACE_CALL("description,%p,comm_type,%d,comm_handle,%p", (void *)description, (int)type, communicator);
  REQUIRE_NOT_NULL(description);
  if (type == rocfft_comm_none) {
    mpi_communicator_close(&description->communicator);
    return rocfft_status_success;
  }
  REQUIRE_NOT_NULL(communicator);
  if (type != rocfft_comm_mpi)
    return ROCFFT_FAIL(failure, "type is %d, which is not a rocfft_comm_type", (int)type);
  return status_convert_forwarded(mpi_communicator_replace(&description->communicator, communicator));
}

static rocfft_status set_jit_callback(treefft_linked_callback **copy, treefft_linked_callback callback,
                                      size_t shared_bytes) {
  if (shared_bytes)
    return ROCFFT_FAIL(invalid_arg_value, "shared_bytes is %zu; callbacks cannot use shared memory", shared_bytes);
  const bool is_given = callback.symbol && callback.code && callback.code_bytes;
  return status_convert_forwarded(linked_callback_replace(copy, is_given ? &callback : nullptr));
}

rocfft_status rocfft_plan_description_set_load_callback(rocfft_plan_description description, const char *symbol_name,
                                                        const void *code, size_t code_bytes, size_t shared_bytes) {
  TRACE_CALL("description,%p,code,%p,code_bytes,%zu", (void *)description, code, code_bytes);
  REQUIRE_NOT_NULL(description);
  return set_jit_callback(&description->jit_callbacks[ARRAY_INPUT],
                          (treefft_linked_callback){symbol_name, code, code_bytes}, shared_bytes);
}

rocfft_status rocfft_plan_description_set_store_callback(rocfft_plan_description description, const char *symbol_name,
                                                         const void *code, size_t code_bytes, size_t shared_bytes) {
  TRACE_CALL("description,%p,code,%p,code_bytes,%zu", (void *)description, code, code_bytes);
  REQUIRE_NOT_NULL(description);
  return set_jit_callback(&description->jit_callbacks[ARRAY_OUTPUT],
                          (treefft_linked_callback){symbol_name, code, code_bytes}, shared_bytes);
}

static void set_side(struct side_description *side, rocfft_array_type type, const size_t *offsets, size_t stride_count,
                     const size_t *strides, size_t distance) {
  side->type = type;
  if (offsets) {
    side->offsets[0] = offsets[0];
    side->offsets[1] = is_planar(type) ? offsets[1] : 0;
  }
  if (strides && stride_count) {
    side->stride_count = stride_count;
    for (size_t dimension = 0; dimension < stride_count && dimension < MAX_DIMENSIONS; dimension++)
      side->strides[dimension] = strides[dimension];
  }
  if (distance)
    side->distance = distance;
}

rocfft_status rocfft_plan_description_set_data_layout(rocfft_plan_description description, rocfft_array_type input_type,
                                                      rocfft_array_type output_type, const size_t *input_offsets,
                                                      const size_t *output_offsets, size_t input_stride_count,
                                                      const size_t *input_strides, size_t input_distance,
                                                      size_t output_stride_count, const size_t *output_strides,
                                                      size_t output_distance) {
  REQUIRE_NOT_NULL(description);
  struct side_description *const sides = description->sides;
  set_side(&sides[ARRAY_INPUT], input_type, input_offsets, input_stride_count, input_strides, input_distance);
  set_side(&sides[ARRAY_OUTPUT], output_type, output_offsets, output_stride_count, output_strides, output_distance);
  trace_data_layout(description);
  return rocfft_status_success;
}
