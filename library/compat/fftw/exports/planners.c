/* The basic, advanced and guru planners, which all reduce to struct guru_arguments, and the execute functions. */
#include "library/compat/fftw/exports/precision.h"
#include "shared/support/error.h"
#include "shared/support/integer_math.h"

static _Atomic double time_limit = FFTW_NO_TIMELIMIT;

void API(set_timelimit)(double seconds) { time_limit = seconds; }

static bool check_dimension_list(const char *name, int rank, const void *list) {
  if (rank < 0 || rank > MAX_DIMENSIONS)
    return !FAIL(TREEFFT_INVALID_ARGUMENT, "%s has rank %d; it must be between 0 and %d", name, rank, MAX_DIMENSIONS);
  return !rank || list || !FAIL(TREEFFT_INVALID_ARGUMENT, "%s is NULL", name);
}

/* Without `embed`, rows are packed, except that a real transform in place pads its real rows to the complex ones. */
static ptrdiff_t get_outer_stride(const struct guru_arguments *arguments, enum array_role role, const int *embed,
                                  int axis, ptrdiff_t stride) {
  int64_t extent = embed ? embed[axis] : arguments->dimensions[axis].n;
  if (!embed && axis == arguments->rank - 1 && (arguments->kind == TREEFFT_R2C || arguments->kind == TREEFFT_C2R))
    extent = !layout_is_real(arguments->kind, role)  ? extent / 2 + 1
             : arguments->input == arguments->output ? 2 * (extent / 2 + 1)
                                                     : extent;
  const int64_t product = multiply_saturating(magnitude(stride), magnitude(extent));
  return (stride < 0) != (extent < 0) ? -product : product;
}

static plan_handle plan_advanced(struct guru_arguments *arguments, const int *n, fftw_iodim64 loop, const int *inembed,
                                 ptrdiff_t istride, const int *onembed, ptrdiff_t ostride) {
  if (!check_dimension_list("n", arguments->rank, n))
    return nullptr;
  arguments->loops[arguments->loop_rank++] = loop;
  for (int axis = arguments->rank - 1; axis >= 0; axis--) {
    arguments->dimensions[axis] = (fftw_iodim64){n[axis], istride, ostride};
    istride = get_outer_stride(arguments, ARRAY_INPUT, inembed, axis, istride);
    ostride = get_outer_stride(arguments, ARRAY_OUTPUT, onembed, axis, ostride);
  }
  return guru_plan_create(arguments);
}

/* NOLINTBEGIN(bugprone-macro-parentheses, readability-non-const-parameter): the types are FFTW's. */

#define GURU_ARGUMENTS(...)                                                                                            \
  (struct guru_arguments) {                                                                                            \
    .precision = IS_SINGLE_PRECISION ? TREEFFT_SINGLE : TREEFFT_DOUBLE, .input = in, .output = out, .flags = flags,    \
    .time_limit = time_limit, __VA_ARGS__                                                                              \
  }

/* In these macros, `members` names a macro with the initializers that select the kind of transform. The variable
 * arguments are the planner's last parameters. */
#define DEFINE_GURU(name, Dimension, Input, Output, members, ...)                                                      \
  plan_handle API(name)(int rank, const Dimension *dims, int loop_rank, const Dimension *loops, Input *in,             \
                        Output *out, __VA_ARGS__) {                                                                    \
    if (!check_dimension_list("dims", rank, dims) || !check_dimension_list("loops", loop_rank, loops))                 \
      return nullptr;                                                                                                  \
    struct guru_arguments arguments = GURU_ARGUMENTS(.rank = rank, .loop_rank = loop_rank, members());                 \
    for (int i = 0; i < rank; i++)                                                                                     \
      arguments.dimensions[i] = (fftw_iodim64){dims[i].n, dims[i].is, dims[i].os};                                     \
    for (int i = 0; i < loop_rank; i++)                                                                                \
      arguments.loops[i] = (fftw_iodim64){loops[i].n, loops[i].is, loops[i].os};                                       \
    return guru_plan_create(&arguments);                                                                               \
  }

#define PLAN_BASIC(members, length_count, lengths)                                                                     \
  plan_advanced(&GURU_ARGUMENTS(.rank = length_count, members()), lengths, (fftw_iodim64){.n = 1}, nullptr, 1,         \
                nullptr, 1)

#define DEFINE_KIND(name, Input, Output, members, ...)                                                                 \
  DEFINE_GURU(plan_guru_##name, fftw_iodim, Input, Output, members, __VA_ARGS__)                                       \
  DEFINE_GURU(plan_guru64_##name, fftw_iodim64, Input, Output, members, __VA_ARGS__)                                   \
  plan_handle API(plan_many_##name)(int rank, const int *n, int howmany, Input *in, const int *inembed, int istride,   \
                                    int idist, Output *out, const int *onembed, int ostride, int odist, __VA_ARGS__) { \
    return plan_advanced(&GURU_ARGUMENTS(.rank = rank, members()), n, (fftw_iodim64){howmany, idist, odist}, inembed,  \
                         istride, onembed, ostride);                                                                   \
  }                                                                                                                    \
  plan_handle API(plan_##name)(int rank, const int *n, Input *in, Output *out, __VA_ARGS__) {                          \
    return PLAN_BASIC(members, rank, n);                                                                               \
  }                                                                                                                    \
  void API(execute_##name)(plan_handle plan, Input * in, Output * out) { guru_plan_execute((void *)plan, in, out); }

#define DEFINE_DFT(name, Input, Output, members, ...)                                                                  \
  DEFINE_KIND(name, Input, Output, members, __VA_ARGS__)                                                               \
  plan_handle API(plan_##name##_1d)(int n0, Input *in, Output *out, __VA_ARGS__) {                                     \
    return PLAN_BASIC(members, 1, &n0);                                                                                \
  }                                                                                                                    \
  plan_handle API(plan_##name##_2d)(int n0, int n1, Input *in, Output *out, __VA_ARGS__) {                             \
    return PLAN_BASIC(members, 2, ((int[]){n0, n1}));                                                                  \
  }                                                                                                                    \
  plan_handle API(plan_##name##_3d)(int n0, int n1, int n2, Input *in, Output *out, __VA_ARGS__) {                     \
    return PLAN_BASIC(members, 3, ((int[]){n0, n1, n2}));                                                              \
  }

#define C2C_MEMBERS() .kind = sign == FFTW_FORWARD ? TREEFFT_C2C_FORWARD : TREEFFT_C2C_INVERSE
#define R2C_MEMBERS() .kind = TREEFFT_R2C
#define C2R_MEMBERS() .kind = TREEFFT_C2R
#define R2R_MEMBERS() .kind = TREEFFT_R2R, .r2r_kinds = kinds

DEFINE_DFT(dft, complex_number, complex_number, C2C_MEMBERS, int sign, unsigned flags)
DEFINE_DFT(dft_r2c, real_number, complex_number, R2C_MEMBERS, unsigned flags)
DEFINE_DFT(dft_c2r, complex_number, real_number, C2R_MEMBERS, unsigned flags)
DEFINE_KIND(r2r, real_number, real_number, R2R_MEMBERS, const fftw_r2r_kind *kinds, unsigned flags)

/* NOLINTEND(bugprone-macro-parentheses, readability-non-const-parameter) */

plan_handle API(plan_r2r_1d)(int n0, real_number *in, real_number *out, fftw_r2r_kind kind0, unsigned flags) {
  return API(plan_r2r)(1, &n0, in, out, &kind0, flags);
}

plan_handle API(plan_r2r_2d)(int n0, int n1, real_number *in, real_number *out, fftw_r2r_kind kind0,
                             fftw_r2r_kind kind1, unsigned flags) {
  return API(plan_r2r)(2, (int[]){n0, n1}, in, out, (fftw_r2r_kind[]){kind0, kind1}, flags);
}

plan_handle API(plan_r2r_3d)(int n0, int n1, int n2, real_number *in, real_number *out, fftw_r2r_kind kind0,
                             fftw_r2r_kind kind1, fftw_r2r_kind kind2, unsigned flags) {
  return API(plan_r2r)(3, (int[]){n0, n1, n2}, in, out, (fftw_r2r_kind[]){kind0, kind1, kind2}, flags);
}

void API(execute)(plan_handle plan) {
  struct guru_plan *const self = (void *)plan;
  guru_plan_execute(self, self ? self->input : nullptr, self ? self->output : nullptr);
}

void API(destroy_plan)(plan_handle plan) { guru_plan_destroy((void *)plan); }
