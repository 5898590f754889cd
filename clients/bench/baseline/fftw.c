/* FFTW as the baseline of the CPU back end, with FFTW_MEASURE plans and the same number of threads. */
#include <fftw3.h>
#include <stdlib.h>

#include "clients/bench/baseline/host_plugin.h"

constexpr double planning_seconds = 1;

struct baseline_plan {
  fftwf_plan single_plan;
  fftw_plan double_plan;
};

/* FFTW has the same functions for each precision, under the prefix X. */
#define DEFINE_PLANNER(X)                                                                                              \
  static X##_plan plan_with_##X(const treefft_problem *problem, const fftw_iodim64 *axes, const fftw_iodim64 *batch,   \
                                void *input, void *output, unsigned effort) {                                          \
    if (!X##_init_threads())                                                                                           \
      return nullptr;                                                                                                  \
    X##_plan_with_nthreads(get_cpu_thread_count());                                                                    \
    X##_set_timelimit(planning_seconds);                                                                               \
    if (problem->kind == TREEFFT_R2C)                                                                                  \
      return X##_plan_guru64_dft_r2c(problem->rank, axes, 1, batch, input, output, effort);                            \
    if (problem->kind == TREEFFT_C2R)                                                                                  \
      return X##_plan_guru64_dft_c2r(problem->rank, axes, 1, batch, input, output, effort);                            \
    const int sign = problem->kind == TREEFFT_C2C_FORWARD ? FFTW_FORWARD : FFTW_BACKWARD;                              \
    return X##_plan_guru64_dft(problem->rank, axes, 1, batch, input, output, sign, effort);                            \
  }
DEFINE_PLANNER(fftwf)
DEFINE_PLANNER(fftw)

static const char *create_plan(void **plan, const treefft_problem *problem, void *input, void *output,
                               bool estimate_only, size_t *work_bytes) {
  if (problem->precision == TREEFFT_HALF)
    return "FFTW has no half precision";
  fftw_iodim64 axes[TREEFFT_MAX_RANK];
  for (int axis = 0; axis < problem->rank; axis++)
    axes[axis] =
        (fftw_iodim64){(ptrdiff_t)problem->shape[axis], problem->input.strides[axis], problem->output.strides[axis]};
  const fftw_iodim64 batch = {(ptrdiff_t)problem->batch, problem->input.batch_stride, problem->output.batch_stride};
  const unsigned effort = estimate_only ? FFTW_ESTIMATE : FFTW_MEASURE;
  struct baseline_plan *state = calloc(1, sizeof *state);
  if (!state)
    return "out of memory";
  if (problem->precision == TREEFFT_SINGLE)
    state->single_plan = plan_with_fftwf(problem, axes, &batch, input, output, effort);
  else
    state->double_plan = plan_with_fftw(problem, axes, &batch, input, output, effort);
  if (!state->single_plan && !state->double_plan) {
    free(state);
    return "FFTW cannot plan this problem";
  }
  *plan = state;
  *work_bytes = 0;
  return nullptr;
}

/* An FFTW plan stores its array pointers. */
static const char *execute_plan(void *plan, void *, void *, void *) {
  const struct baseline_plan *state = plan;
  if (state->single_plan)
    fftwf_execute(state->single_plan);
  else
    fftw_execute(state->double_plan);
  return nullptr;
}

static void destroy_plan(void *plan) {
  struct baseline_plan *state = plan;
  fftwf_destroy_plan(state->single_plan);
  fftw_destroy_plan(state->double_plan);
  free(state);
}

const struct baseline_library fftw_baseline = {"fftw", create_plan, execute_plan, destroy_plan};
