/* Evaluates a step's traits. */
#include "kernels/description/step.h"

int64_t step_get_unit_distance(const struct step *) { return 1; }

int32_t step_get_output_extent(const struct step *step, int32_t input_extent) {
  switch (step_get_traits(step)->extent_rule) {
  case EXTENT_FROM_SIZE:
    return step->size * step->inner_size;
  case EXTENT_SIZE_ONLY:
    return step->size ? step->size : input_extent;
  case EXTENT_ONE_INDEX_MORE:
    return input_extent + step->inner_size;
  case EXTENT_ONE_INDEX_LESS:
    return input_extent - step->inner_size;
  default:
    return input_extent;
  }
}

struct step_dataflow step_get_dataflow(const struct step *step, int32_t input_extent) {
  const struct step_traits *const traits = step_get_traits(step);
  struct step_dataflow dataflow = traits->dataflow;
  if (traits->refine_dataflow)
    traits->refine_dataflow(step, input_extent, &dataflow);
  return dataflow;
}
