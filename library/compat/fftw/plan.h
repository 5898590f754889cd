/* The plan behind FFTW's interface, for both precisions. A failure leaves its cause in error_get_message(). */
#pragma once

#include "hipfft/hipfftw.h"
#include "library/compat/fftw/staging.h"

/* Of the transform, and separately of its loops. It includes dimensions of length 1, which need no treefft axis. */
constexpr int MAX_DIMENSIONS = 32;

/* The arguments of a planner in the guru interface's form. Dimension lists are row-major. */
struct guru_arguments {
  treefft_kind kind;
  treefft_precision precision;
  const fftw_r2r_kind *r2r_kinds;
  void *input, *output;
  unsigned flags;
  double time_limit; /* seconds; negative means none */
  int rank, loop_rank;
  fftw_iodim64 dimensions[MAX_DIMENSIONS], loops[MAX_DIMENSIONS];
};

/* New-array execution may change the placement and the kind of memory, so a treefft plan exists for each combination.
 */
enum { VARIANT_STAGED_INPUT = 1, VARIANT_STAGED_OUTPUT = 2, VARIANT_IN_PLACE = 4, VARIANT_COUNT = 8 };

struct guru_plan {
  treefft_problem problem; /* resolved, with the caller's layouts */
  treefft_options options;
  void *input, *output;
  bool is_empty; /* a loop has length 0 */
  bool is_on_gpu;
  int device;
  const char *text;
  pthread_mutex_t mutex; /* guards the creation of variants, and `staging` */
  treefft_plan *_Atomic variants[VARIANT_COUNT];
  struct staging staging;
};

/* Sets *problem to a resolved problem, and *is_empty if it must not be executed because a loop has length 0. */
treefft_status translate_arguments(const struct guru_arguments *arguments, treefft_problem *problem, bool *is_empty);

/* Returns a struct guru_plan, or null. */
void *guru_plan_create(const struct guru_arguments *arguments);
void guru_plan_execute(struct guru_plan *plan, void *input, void *output);
void guru_plan_destroy(struct guru_plan *plan);
