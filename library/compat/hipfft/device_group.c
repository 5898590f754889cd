/* Translates descriptor formats into the bricks of a distributed plan. */
#include "library/compat/hipfft/device_group.h"

#include "library/compat/device.h"
#include "library/compat/hipfft/variants.h"
#include "shared/support/error.h"

static treefft_problem get_packed_problem(const treefft_problem *problem, int variant) {
  treefft_problem packed = variant_get_problem(problem, variant);
  packed.input = packed.output = (treefft_layout){};
  return packed;
}

/* Resolves the problem for a placement. Fails unless its embeds describe that placement's default layout. */
static treefft_status resolve_packed_problem(const treefft_problem *problem, int variant, treefft_problem *packed) {
  treefft_problem stated = variant_get_problem(problem, variant);
  *packed = get_packed_problem(problem, variant);
  TRY(layout_resolve(&stated));
  TRY(layout_resolve(packed));
  if (stated.input.callback || stated.output.callback)
    return FAIL(TREEFFT_UNSUPPORTED, "a plan with a callback cannot use descriptors");
  for (enum array_role role = ARRAY_INPUT; role <= ARRAY_OUTPUT; role++) {
    const struct strided_array actual = layout_get_array(&stated, role), expected = layout_get_array(packed, role);
    for (int axis = 0; axis < actual.rank; axis++)
      if (actual.extents[axis] > 1 && actual.strides[axis] != expected.strides[axis])
        return FAIL(TREEFFT_UNSUPPORTED, "the %s has a stride of %lld, but %s descriptor needs the default of %lld",
                    layout_get_role_name(role), (long long)actual.strides[axis],
                    variant & VARIANT_IN_PLACE ? "an in-place" : "an out-of-place", (long long)expected.strides[axis]);
  }
  return TREEFFT_SUCCESS;
}

/* A 1D transform has no second axis, and its result is in natural order, so its formats differ only in name. */
static enum split_axis get_split_axis(const treefft_problem *problem, int format) {
  if (problem->batch > 1)
    return SPLIT_BATCH;
  return format == HIPFFT_XT_FORMAT_INPLACE_SHUFFLED && problem->rank > 1 ? SPLIT_SECOND_SLOWEST : SPLIT_SLOWEST;
}

treefft_status format_get_split(const treefft_problem *problem, int format, enum array_role role,
                                struct array_split *split) {
  const bool is_batched = problem->batch > 1;
  const int min_format = is_batched ? HIPFFT_XT_FORMAT_INPUT : HIPFFT_XT_FORMAT_INPLACE;
  const int max_format = is_batched          ? HIPFFT_XT_FORMAT_INPLACE
                         : problem->rank > 1 ? HIPFFT_XT_FORMAT_INPLACE_SHUFFLED
                                             : HIPFFT_XT_FORMAT_1D_INPUT_SHUFFLED;
  if (format < min_format || format > max_format)
    return FAIL(TREEFFT_UNSUPPORTED, "the format is %d; with rank %d and batch %zu it must be %d to %d", format,
                problem->rank, problem->batch, min_format, max_format);
  if (!is_batched && problem->rank == 1 && problem->kind != TREEFFT_C2C_FORWARD)
    return FAIL(TREEFFT_UNSUPPORTED, "a single real 1D transform cannot be divided among devices");
  const bool in_place = format >= HIPFFT_XT_FORMAT_INPLACE;
  treefft_problem packed;
  TRY(resolve_packed_problem(problem, in_place ? VARIANT_IN_PLACE : 0, &packed));
  /* In place, a padded real array occupies the same bytes as its spectrum. */
  if (in_place)
    role = problem->kind == TREEFFT_R2C ? ARRAY_OUTPUT : ARRAY_INPUT;
  const struct strided_array array = layout_get_array(&packed, role);
  const enum split_axis axis = get_split_axis(problem, format);
  *split = (struct array_split){.axis = axis,
                                .row_count = axis == SPLIT_SECOND_SLOWEST ? (size_t)array.extents[SPLIT_SLOWEST] : 1,
                                .extent = (size_t)array.extents[axis],
                                .slice_bytes = (size_t)array.strides[axis] * array.element_bytes};
  return TREEFFT_SUCCESS;
}

int format_get_result(const treefft_problem *problem, int format) {
  if (problem->batch > 1)
    return format;
  return format == HIPFFT_XT_FORMAT_INPLACE ? HIPFFT_XT_FORMAT_INPLACE_SHUFFLED : HIPFFT_XT_FORMAT_INPLACE;
}

int format_get_default(const treefft_problem *problem) {
  if (problem->batch == 1)
    return problem->kind == TREEFFT_C2R ? HIPFFT_XT_FORMAT_INPLACE_SHUFFLED : HIPFFT_XT_FORMAT_INPLACE;
  return resolve_packed_problem(problem, VARIANT_IN_PLACE, &(treefft_problem){}) == TREEFFT_SUCCESS
             ? HIPFFT_XT_FORMAT_INPLACE
             : HIPFFT_XT_FORMAT_INPUT;
}

static void fill_bricks(const struct device_group *group, const struct strided_array *array, enum split_axis split_axis,
                        treefft_brick *bricks) {
  for (int member = 0; member < group->count; member++) {
    treefft_brick *const brick = &bricks[member];
    *brick = (treefft_brick){.device = group->devices[member]};
    for (int axis = 1; axis < array->rank; axis++)
      brick->upper[axis - 1] = (size_t)array->extents[axis];
    const size_t extent = (size_t)array->extents[split_axis];
    *(split_axis == SPLIT_BATCH ? &brick->batch_lower : &brick->lower[split_axis - 1]) =
        get_share_lower_bound(extent, group->count, member);
    *(split_axis == SPLIT_BATCH ? &brick->batch_upper : &brick->upper[split_axis - 1]) =
        get_share_lower_bound(extent, group->count, member + 1);
  }
}

treefft_status group_create_plan(const struct device_group *group, const treefft_problem *problem, int variant,
                                 int format, treefft_distributed_plan **plan) {
  if (problem->rank > TREEFFT_MAX_DISTRIBUTED_RANK)
    return FAIL(TREEFFT_UNSUPPORTED, "rank is %d; on several devices it must be at most %d", problem->rank,
                TREEFFT_MAX_DISTRIBUTED_RANK);
  treefft_problem resolved;
  TRY(resolve_packed_problem(problem, variant, &resolved));
  treefft_brick bricks[2][MAX_HIP_DESCRIPTOR_GPUS];
  for (enum array_role role = ARRAY_INPUT; role <= ARRAY_OUTPUT; role++) {
    const struct strided_array array = layout_get_array(&resolved, role);
    const enum split_axis axis =
        get_split_axis(problem, role == ARRAY_INPUT ? format : format_get_result(problem, format));
    if (array.real && (int)axis == problem->rank)
      return FAIL(TREEFFT_UNSUPPORTED, "the input has format %d, which would divide the rows of the real %s", format,
                  layout_get_role_name(role));
    fill_bricks(group, &array, axis, bricks[role]);
  }
  const treefft_problem packed = get_packed_problem(problem, variant);
  const treefft_distribution distribution = {.inputs = bricks[ARRAY_INPUT],
                                             .outputs = bricks[ARRAY_OUTPUT],
                                             .input_count = (size_t)group->count,
                                             .output_count = (size_t)group->count};
  return drop_in_forward_error(treefft_distributed_create(plan, &packed, &distribution, nullptr));
}
