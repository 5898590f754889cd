/* Translates rocFFT's plan arguments, which list the fastest dimension first, into a row-major treefft_problem. */
#include "library/compat/rocfft/plan_arguments.h"

#include <float.h>

/* The casts keep GCC from warning about a comparison of different enums. */
/* NOLINTBEGIN(readability-redundant-casting) */
static_assert((int)rocfft_transform_type_complex_forward == TREEFFT_C2C_FORWARD &&
                  (int)rocfft_transform_type_complex_inverse == TREEFFT_C2C_INVERSE &&
                  (int)rocfft_transform_type_real_forward == TREEFFT_R2C &&
                  (int)rocfft_transform_type_real_inverse == TREEFFT_C2R,
              "kinds convert by a cast");
static_assert((int)rocfft_precision_single == TREEFFT_SINGLE && (int)rocfft_precision_double == TREEFFT_DOUBLE &&
                  (int)rocfft_precision_half == TREEFFT_HALF,
              "precisions convert by a cast");
/* NOLINTEND(readability-redundant-casting) */

static rocfft_status translate_shape(const struct rocfft_plan_arguments *arguments, treefft_problem *problem) {
  if (arguments->dimensions < 1 || arguments->dimensions > MAX_DIMENSIONS)
    return ROCFFT_FAIL(invalid_dimensions, "dimensions is %zu; it must be 1 to %d", arguments->dimensions,
                       MAX_DIMENSIONS);
  if ((unsigned)arguments->placement > rocfft_placement_notinplace)
    return ROCFFT_FAIL(invalid_arg_value, "placement is %d, which is not a rocfft_result_placement",
                       (int)arguments->placement);
  if ((unsigned)arguments->transform_type > rocfft_transform_type_real_inverse)
    return ROCFFT_FAIL(invalid_arg_value, "transform_type is %d, which is not a rocfft_transform_type",
                       (int)arguments->transform_type);
  if ((unsigned)arguments->precision > rocfft_precision_half)
    return ROCFFT_FAIL(invalid_arg_value, "precision is %d, which is not a rocfft_precision",
                       (int)arguments->precision);
  if (!arguments->batch)
    return ROCFFT_FAIL(invalid_arg_value, "batch is 0; it must be at least 1");
  const double scale = arguments->description.scale;
  *problem = (treefft_problem){.kind = (treefft_kind)arguments->transform_type,
                               .precision = (treefft_precision)arguments->precision,
                               .rank = (int)arguments->dimensions,
                               .batch = arguments->batch,
                               .in_place = arguments->placement == rocfft_placement_inplace,
                               .scale = scale == 0 ? DBL_TRUE_MIN : scale}; /* treefft reads zero as one */
  for (int dimension = 0; dimension < problem->rank; dimension++) {
    if (!arguments->lengths[dimension])
      return ROCFFT_FAIL(invalid_arg_value, "lengths[%d] is 0; it must be at least 1", dimension);
    problem->shape[problem->rank - 1 - dimension] = arguments->lengths[dimension];
  }
  return rocfft_status_success;
}

static rocfft_array_type get_array_type(treefft_kind kind, enum array_role role, bool planar) {
  if (layout_is_real(kind, role))
    return rocfft_array_type_real;
  if (kind == TREEFFT_R2C || kind == TREEFFT_C2R)
    return planar ? rocfft_array_type_hermitian_planar : rocfft_array_type_hermitian_interleaved;
  return planar ? rocfft_array_type_complex_planar : rocfft_array_type_complex_interleaved;
}

/* The slowest dimension's length times its stride, for strides that the caller has set. */
static size_t get_default_distance(const struct rocfft_plan_arguments *arguments, const struct side_description *side) {
  const size_t slowest = arguments->dimensions - 1;
  size_t length = arguments->lengths[slowest];
  size_t distance = 0;
  if (slowest == 0 && side->type == rocfft_array_type_real)
    length = arguments->placement == rocfft_placement_inplace ? 2 * (length / 2 + 1) : length;
  else if (slowest == 0 && arguments->transform_type >= rocfft_transform_type_real_forward)
    length = length / 2 + 1;
  return __builtin_mul_overflow(length, side->strides[slowest], &distance) ? SIZE_MAX : distance;
}

static rocfft_status translate_strides(const struct rocfft_plan_arguments *arguments, enum array_role role,
                                       treefft_layout *layout) {
  const struct side_description *side = &arguments->description.sides[role];
  if (side->stride_count != arguments->dimensions)
    return ROCFFT_FAIL(invalid_arg_value, "%s_stride_count is %zu; it must equal dimensions, which is %zu",
                       layout_get_role_name(role), side->stride_count, arguments->dimensions);
  bool has_nonzero_stride = false, has_non_unit_length = false;
  for (size_t dimension = 0; dimension < arguments->dimensions; dimension++) {
    layout->strides[arguments->dimensions - 1 - dimension] = saturate_to_int64(side->strides[dimension]);
    has_nonzero_stride = has_nonzero_stride || side->strides[dimension];
    has_non_unit_length = has_non_unit_length || arguments->lengths[dimension] > 1;
  }
  if (!layout->batch_stride)
    layout->batch_stride = saturate_to_int64(get_default_distance(arguments, side));
  /* treefft would read these zeros as "packed". */
  if (!has_nonzero_stride && has_non_unit_length)
    return ROCFFT_FAIL(invalid_arg_value, "%s_strides are all zero", layout_get_role_name(role));
  if (!layout->batch_stride && arguments->batch > 1)
    return ROCFFT_FAIL(invalid_arg_value, "%s_distance is 0; it has no default when the slowest stride is 0",
                       layout_get_role_name(role));
  return rocfft_status_success;
}

static rocfft_status translate_side(struct rocfft_plan_arguments *arguments, enum array_role role,
                                    treefft_layout *layout) {
  struct side_description *side = &arguments->description.sides[role];
  if (side->field_count) /* a field replaces the strides, the distance and the offsets */
    *side = (struct side_description){.type = side->type, .field_count = side->field_count, .field = side->field};
  const rocfft_array_type type = get_array_type((treefft_kind)arguments->transform_type, role, is_planar(side->type));
  if (side->type != type && side->type != rocfft_array_type_unset)
    return ROCFFT_FAIL(invalid_array_type, "%s_type is %d, which is not valid for transform_type %d",
                       layout_get_role_name(role), (int)side->type, (int)arguments->transform_type);
  side->type = type;
  if (is_planar(type) && side->offsets[1] >= (size_t)LAYOUT_LIMIT)
    return ROCFFT_FAIL(invalid_arg_value, "%s_offsets[1] is %zu; it must be less than 2^48", layout_get_role_name(role),
                       side->offsets[1]);
  *layout = (treefft_layout){.batch_stride = saturate_to_int64(side->distance),
                             .offset = saturate_to_int64(side->offsets[0]),
                             .planar = is_planar(type)};
  return side->stride_count ? translate_strides(arguments, role, layout) : rocfft_status_success;
}

static rocfft_status check_in_place(const struct side_description *input, const struct side_description *output) {
  if (is_planar(input->type) != is_planar(output->type))
    return ROCFFT_FAIL(invalid_array_type,
                       "input_type is %d and output_type is %d; in place, both must be planar, or neither",
                       (int)input->type, (int)output->type);
  /* The second offset moves the imaginary pointer, and in place there is only one. */
  if (is_planar(input->type) && input->offsets[1] - input->offsets[0] != output->offsets[1] - output->offsets[0])
    return ROCFFT_FAIL(
        invalid_arg_value,
        "input_offsets are {%zu, %zu} and output_offsets {%zu, %zu}; in place, their differences must be equal",
        input->offsets[0], input->offsets[1], output->offsets[0], output->offsets[1]);
  return rocfft_status_success;
}

static void store_resolved_layout(struct side_description *side, const treefft_layout *layout, int rank) {
  side->stride_count = (size_t)rank;
  for (int axis = 0; axis < rank; axis++)
    side->strides[rank - 1 - axis] = (size_t)layout->strides[axis];
  side->distance = (size_t)layout->batch_stride;
}

rocfft_status plan_arguments_translate(struct rocfft_plan_arguments *arguments, treefft_problem *problem) {
  struct side_description *sides = arguments->description.sides;
  ROCFFT_TRY(translate_shape(arguments, problem));
  ROCFFT_TRY(translate_side(arguments, ARRAY_INPUT, &problem->input));
  ROCFFT_TRY(translate_side(arguments, ARRAY_OUTPUT, &problem->output));
  if (problem->in_place)
    ROCFFT_TRY(check_in_place(&sides[ARRAY_INPUT], &sides[ARRAY_OUTPUT]));
  if (layout_resolve(problem) != TREEFFT_SUCCESS)
    return ROCFFT_FAIL(invalid_arg_value, "%s", error_get_message());
  store_resolved_layout(&sides[ARRAY_INPUT], &problem->input, problem->rank);
  store_resolved_layout(&sides[ARRAY_OUTPUT], &problem->output, problem->rank);
  return rocfft_status_success;
}
