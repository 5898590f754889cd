/* Translates a planner's dimension lists into a treefft_problem. */
#include "library/compat/fftw/plan.h"
#include "shared/support/error.h"

static treefft_status append_axis(treefft_problem *problem, fftw_iodim64 dimension) {
  if (problem->rank == TREEFFT_MAX_RANK)
    return FAIL(TREEFFT_UNSUPPORTED, "the transform and its loops need more than %d axes", TREEFFT_MAX_RANK);
  const int axis = problem->rank++;
  problem->shape[axis] = (size_t)dimension.n;
  problem->input.strides[axis] = dimension.n == 1 ? 1 : dimension.is;
  problem->output.strides[axis] = dimension.n == 1 ? 1 : dimension.os;
  return TREEFFT_SUCCESS;
}

static treefft_status append_transformed_axis(treefft_problem *problem, fftw_iodim64 dimension, fftw_r2r_kind kind) {
  static const treefft_r2r_type types[] = {TREEFFT_DCT1, TREEFFT_DCT3, TREEFFT_DCT2, TREEFFT_DCT4,
                                           TREEFFT_DST1, TREEFFT_DST3, TREEFFT_DST2, TREEFFT_DST4};
  if (kind < FFTW_REDFT00 || kind > FFTW_RODFT11)
    return FAIL(TREEFFT_UNSUPPORTED, "an r2r kind is %d; only FFTW_REDFT00 (3) to FFTW_RODFT11 (10) are supported",
                (int)kind);
  TRY(append_axis(problem, dimension));
  problem->axes |= 1U << (problem->rank - 1);
  if (problem->kind == TREEFFT_R2R)
    problem->types[problem->rank - 1] = types[kind - FFTW_REDFT00];
  return TREEFFT_SUCCESS;
}

static bool has_only_zero_strides(const treefft_layout *layout) {
  for (int axis = 0; axis < TREEFFT_MAX_RANK; axis++)
    if (layout->strides[axis])
      return false;
  return true;
}

treefft_status translate_arguments(const struct guru_arguments *arguments, treefft_problem *problem, bool *is_empty) {
  /* A DFT of length 1 is a copy, and so is this r2r kind. */
  const fftw_iodim64 unit_dimension = {.n = 1};
  const fftw_r2r_kind identity_kind = FFTW_REDFT01;
  const bool is_r2r = arguments->kind == TREEFFT_R2R;
  if (is_r2r && arguments->rank && !arguments->r2r_kinds)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "kinds is NULL");
  *problem = (treefft_problem){.kind = arguments->kind, .precision = arguments->precision};
  for (int i = 0; i < arguments->loop_rank; i++) {
    const fftw_iodim64 loop = arguments->loops[i];
    if (loop.n < 0)
      return FAIL(TREEFFT_INVALID_ARGUMENT, "loop %d has length %td; it must be at least 0", i, loop.n);
    *is_empty |= loop.n == 0;
    if (loop.n > 1)
      TRY(append_axis(problem, loop));
  }
  for (int i = 0; i < arguments->rank; i++) {
    const fftw_iodim64 dimension = arguments->dimensions[i];
    if (dimension.n < 1)
      return FAIL(TREEFFT_INVALID_ARGUMENT, "dimension %d has length %td; it must be at least 1", i, dimension.n);
    /* Length 1 matters for an r2r kind, which may scale, and in the last dimension, which a real transform halves. */
    if (dimension.n > 1 || is_r2r || i == arguments->rank - 1)
      TRY(append_transformed_axis(problem, dimension, is_r2r ? arguments->r2r_kinds[i] : identity_kind));
  }
  if (!arguments->rank)
    TRY(append_transformed_axis(problem, unit_dimension, identity_kind));
  /* treefft reads strides that are all zero as a packed layout. The unit axis has stride 1. */
  if (has_only_zero_strides(&problem->input) || has_only_zero_strides(&problem->output))
    TRY(append_axis(problem, unit_dimension));
  TRY(layout_resolve(problem));
  /* treefft cannot check this for a staged output, which it sees packed. */
  const struct strided_array output = layout_get_array(problem, ARRAY_OUTPUT);
  if (!*is_empty && array_find_self_overlap(&output) == OVERLAP_FOUND)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "the output strides give two elements the same address");
  return TREEFFT_SUCCESS;
}
