/* Checks that a problem's members are in range and compatible with each other. A nonzero member that the kind does not
 * use is an error, because the caller expects it to have an effect. */
#include "shared/layout/layout.h"
#include "shared/support/error.h"

treefft_status check_member_range(const char *name, int value, int max_value) {
  if (value < 0 || value > max_value)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "%s is %d; it must be between 0 and %d", name, value, max_value);
  return TREEFFT_SUCCESS;
}

static treefft_status check_r2r_types(const treefft_problem *problem) {
  for (int axis = 0; axis < problem->rank; axis++) {
    const treefft_r2r_type type = problem->types[axis];
    if ((unsigned)type > TREEFFT_DST4)
      return FAIL(TREEFFT_INVALID_ARGUMENT, "types[%d] is %d; it must be between 0 and %d", axis, (int)type,
                  TREEFFT_DST4);
    if (type && problem->kind != TREEFFT_R2R)
      return FAIL(TREEFFT_INVALID_ARGUMENT, "types[%d] is %d, but kind %d is not TREEFFT_R2R", axis, (int)type,
                  (int)problem->kind);
    if (type == TREEFFT_DCT1 && layout_is_transformed(problem, axis) && problem->shape[axis] < 2)
      return FAIL(TREEFFT_INVALID_ARGUMENT, "shape[%d] is %zu; a DCT-I needs at least 2", axis, problem->shape[axis]);
  }
  return TREEFFT_SUCCESS;
}

/* Returns the name of a nonzero member that only convolutions use, or null. */
static const char *find_convolution_member(const treefft_problem *problem) {
  const treefft_layout *const filter = &problem->filter;
  for (int axis = 0; axis < problem->rank; axis++)
    if (filter->shape[axis] || filter->strides[axis])
      return filter->shape[axis] ? "filter.shape" : "filter.strides";
  return problem->linear            ? "linear"
         : problem->correlate       ? "correlate"
         : problem->filter_form     ? "filter_form"
         : problem->filter_per_item ? "filter_per_item"
         : filter->batch_stride     ? "filter.batch_stride"
         : filter->offset           ? "filter.offset"
         : filter->explicit_strides ? "filter.explicit_strides"
                                    : nullptr;
}

static treefft_status check_convolution(const treefft_problem *problem) {
  const treefft_layout *const filter = &problem->filter;
  if (filter->planar || filter->callback || filter->source || filter->linked || filter->expression || filter->range)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "filter.%s is set, but only the input and the output support it",
                filter->planar       ? "planar"
                : filter->source     ? "source"
                : filter->linked     ? "linked"
                : filter->expression ? "expression"
                : filter->range      ? "range"
                                     : "callback");
  if (!layout_is_convolution(problem->kind)) {
    const char *const member = find_convolution_member(problem);
    return member ? FAIL(TREEFFT_INVALID_ARGUMENT, "%s needs a convolution, but kind is %d", member, (int)problem->kind)
                  : TREEFFT_SUCCESS;
  }
  if (problem->norm)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "norm is %d; it must be 0, because a convolution is always normalised",
                (int)problem->norm);
  if (problem->linear && problem->filter_form != TREEFFT_FILTER_DATA)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "filter_form is %d; a linear convolution needs TREEFFT_FILTER_DATA",
                (int)problem->filter_form);
  return TREEFFT_SUCCESS;
}

static treefft_status check_built_in_steps(const treefft_problem *problem) {
  const bool has_real_result = layout_is_real(problem->kind, ARRAY_OUTPUT);
  if (problem->centred && (has_real_result || layout_is_convolution(problem->kind)))
    return FAIL(TREEFFT_INVALID_ARGUMENT, "centred is set, but the result of kind %d is not a complex spectrum",
                (int)problem->kind);
  if (problem->power && has_real_result)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "power is set, but the result of kind %d is not complex", (int)problem->kind);
  if (problem->power && problem->output.planar)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "output.planar is set, but power makes the output real");
  if (problem->sample && (problem->input.callback || layout_has_compiled_callback(&problem->input)))
    return FAIL(TREEFFT_INVALID_ARGUMENT,
                "sample is %d; integer samples cannot have input.callback, input.source or input.linked",
                (int)problem->sample);
  return TREEFFT_SUCCESS;
}

static treefft_status check_range_and_expression(const treefft_problem *problem, enum array_role role) {
  const treefft_layout *const layout = layout_get(problem, role);
  const char *const name = layout_get_role_name(role);
  if (layout->linked && (layout->expression || layout->source))
    return FAIL(TREEFFT_INVALID_ARGUMENT, "%s.linked is set, so %s.expression and %s.source must not be", name, name,
                name);
  if (layout->expression && (layout->callback || layout->source))
    return FAIL(TREEFFT_INVALID_ARGUMENT, "%s.expression is set, so %s.callback and %s.source must not be", name, name,
                name);
  TRY(check_member_range(role == ARRAY_INPUT ? "input.range" : "output.range", layout->range, TREEFFT_CENTRED_MODES));
  if (layout->range && (layout_is_convolution(problem->kind) || layout_is_real(problem->kind, role)))
    return FAIL(TREEFFT_INVALID_ARGUMENT, "%s.range is %d, but the %s of kind %d is real or a convolution's", name,
                (int)layout->range, name, (int)problem->kind);
  for (int axis = 0; role == ARRAY_OUTPUT && layout->range && axis < problem->rank; axis++)
    if (problem->centred || problem->start[axis])
      return FAIL(TREEFFT_INVALID_ARGUMENT, "output.range is %d, so centred and start must be zero",
                  (int)layout->range);
  return TREEFFT_SUCCESS;
}

treefft_status check_problem_members(const treefft_problem *problem) {
  TRY(check_member_range("kind", problem->kind, TREEFFT_CONVOLVE_REAL));
  TRY(check_member_range("precision", problem->precision, TREEFFT_BFLOAT16));
  TRY(check_member_range("norm", problem->norm, TREEFFT_NORM_FORWARD));
  TRY(check_member_range("sample", problem->sample, TREEFFT_SAMPLE_UINT16));
  TRY(check_member_range("filter_form", problem->filter_form, TREEFFT_FILTER_REAL_SPECTRUM));
  TRY(check_r2r_types(problem));
  TRY(check_convolution(problem));
  TRY(check_range_and_expression(problem, ARRAY_INPUT));
  TRY(check_range_and_expression(problem, ARRAY_OUTPUT));
  return check_built_in_steps(problem);
}
