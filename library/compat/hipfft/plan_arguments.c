/* Translates lengths, embeds, strides, distances and types into a treefft_problem. */
#include "library/compat/hipfft/plan_arguments.h"

static bool is_non_null(struct size_array sizes) { return sizes.ints || sizes.longs; }

static long long get_size(struct size_array sizes, int index) {
  return sizes.longs ? sizes.longs[index] : sizes.ints[index];
}

static hipfftResult translate_type(hipfftType type, treefft_problem *problem) {
  problem->precision = type == HIPFFT_Z2Z || type == HIPFFT_D2Z || type == HIPFFT_Z2D ? TREEFFT_DOUBLE : TREEFFT_SINGLE;
  if (type == HIPFFT_R2C || type == HIPFFT_D2Z)
    problem->kind = TREEFFT_R2C;
  else if (type == HIPFFT_C2R || type == HIPFFT_Z2D)
    problem->kind = TREEFFT_C2R;
  else if (type != HIPFFT_C2C && type != HIPFFT_Z2Z)
    return HIPFFT_FAIL(vendor_traits.unknown_type, "type is 0x%x, which is not a transform type", (unsigned)type);
  return HIPFFT_SUCCESS;
}

static hipfftResult translate_data_types(const hipDataType *types, treefft_problem *problem) {
  static const struct {
    hipDataType real, complex;
  } precisions[] = {[TREEFFT_SINGLE] = {HIP_R_32F, HIP_C_32F},
                    [TREEFFT_DOUBLE] = {HIP_R_64F, HIP_C_64F},
                    [TREEFFT_HALF] = {HIP_R_16F, HIP_C_16F},
                    [TREEFFT_BFLOAT16] = {HIP_R_16BF, HIP_C_16BF}};
  const hipDataType input = types[0], output = types[1], execution = types[2];
  for (size_t i = 0; i < sizeof precisions / sizeof *precisions; i++) {
    const hipDataType real = precisions[i].real, complex = precisions[i].complex;
    if (input != real && input != complex)
      continue;
    if (execution != complex || !(output == complex || (output == real && input == complex)))
      return HIPFFT_FAIL(vendor_traits.mixed_types,
                         "input_type, output_type and execution_type are %d, %d and %d; they must have one precision, "
                         "and only the input or the output may be real",
                         (int)input, (int)output, (int)execution);
    problem->precision = (treefft_precision)i;
    if (input != output)
      problem->kind = input == real ? TREEFFT_R2C : TREEFFT_C2R;
    return HIPFFT_SUCCESS;
  }
  return HIPFFT_FAIL(vendor_traits.unknown_type, "input_type is %d, which is not a supported data type", (int)input);
}

/* `prefix` is "i" or "o", as in the parameters' names. An embed may be less than its length: frameworks describe
 * overlapping windows and unit axes that way. */
static hipfftResult translate_layout(const struct hipfft_plan_arguments *arguments, const char *prefix,
                                     const struct embedded_layout *embedded, treefft_layout *layout) {
  /* Callers pass arbitrary values as the distance of a single transform. */
  const long long distance = arguments->batch > 1 ? embedded->distance : 0;
  if (embedded->stride <= 0)
    return HIPFFT_FAIL(HIPFFT_INVALID_VALUE, "%sstride is %lld; it must be positive", prefix, embedded->stride);
  if (distance < 0)
    return HIPFFT_FAIL(HIPFFT_INVALID_VALUE, "%sdist is %lld; it must not be negative", prefix, distance);
  layout->batch_stride = distance;
  layout->strides[arguments->rank - 1] = embedded->stride;
  for (int axis = arguments->rank - 1; axis > 0; axis--) {
    const long long embed = get_size(embedded->embed, axis);
    if (embed < 0 || __builtin_mul_overflow(layout->strides[axis], embed, &layout->strides[axis - 1]))
      return HIPFFT_FAIL(HIPFFT_INVALID_SIZE, "%snembed[%d] is %lld, which is negative or overflows the strides",
                         prefix, axis, embed);
  }
  return HIPFFT_SUCCESS;
}

hipfftResult plan_arguments_translate(const struct hipfft_plan_arguments *arguments, treefft_problem *problem) {
  *problem = (treefft_problem){.rank = arguments->rank, .batch = (size_t)arguments->batch};
  HIPFFT_TRY(arguments->data_types ? translate_data_types(arguments->data_types, problem)
                                   : translate_type(arguments->type, problem));
  if (arguments->rank < 1 || arguments->rank > TREEFFT_MAX_RANK)
    return HIPFFT_FAIL(HIPFFT_INVALID_VALUE, "rank is %d; it must be 1 to %d", arguments->rank, TREEFFT_MAX_RANK);
  if (!is_non_null(arguments->lengths))
    return HIPFFT_FAIL(HIPFFT_INVALID_VALUE, "n, the array of lengths, is NULL");
  if (arguments->batch < 1)
    return HIPFFT_FAIL(HIPFFT_INVALID_SIZE, "batch is %lld; it must be at least 1", arguments->batch);
  for (int axis = 0; axis < arguments->rank; axis++) {
    const long long length = get_size(arguments->lengths, axis);
    if (length < 1)
      return HIPFFT_FAIL(length < 0 ? vendor_traits.negative_length : HIPFFT_INVALID_SIZE,
                         "n[%d] is %lld; a length must be at least 1", axis, length);
    problem->shape[axis] = (size_t)length;
  }

  const int embed_count = is_non_null(arguments->input.embed) + is_non_null(arguments->output.embed);
  if (embed_count == 1 && !vendor_traits.ignores_single_embed)
    return HIPFFT_FAIL(HIPFFT_INVALID_VALUE, "%snembed is NULL; both embeds must be NULL, or neither",
                       is_non_null(arguments->input.embed) ? "o" : "i");
  if (embed_count < 2)
    return HIPFFT_SUCCESS;
  HIPFFT_TRY(translate_layout(arguments, "i", &arguments->input, &problem->input));
  return translate_layout(arguments, "o", &arguments->output, &problem->output);
}
