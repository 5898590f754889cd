/* A rocFFT plan: one treefft plan for each combination of pointer callbacks that it has been run with. */
#pragma once

#include <stdatomic.h>

#include "library/compat/rocfft/plan_arguments.h"
#include "library/compat/work_area.h"

/* A variant is a set of these bits. */
enum { VARIANT_LOAD_CALLBACK = 1, VARIANT_STORE_CALLBACK = 2, VARIANT_COUNT = 4 };

struct rocfft_plan_t {
  struct rocfft_plan_arguments arguments;
  treefft_problem problem;
  treefft_linked_callback *jit_callbacks[2]; /* the copies that `problem` points to */
  int device;
  treefft_distributed_plan *distributed;         /* with fields or a communicator, instead of the variants */
  size_t work_bytes;                             /* of the variant with no callback */
  atomic_size_t reported_work_bytes;             /* the maximum over the variants; SIZE_MAX until first queried */
  treefft_plan *_Atomic variants[VARIANT_COUNT]; /* each is set once, under the mutex */
  pthread_mutex_t mutex;
  struct graph_buffer_pool graph_buffers;
};

/* Sets plan->variants[variant], unless another thread has done so. */
rocfft_status plan_create_variant(rocfft_plan plan, int variant);

/* logged_execution.c. `execution->plan` is one of the variants of `plan`. */
rocfft_status execute_with_logging(rocfft_plan plan, struct drop_in_execution *execution);

/* cache.c: applies rocFFT's cache variables on the first call, and on any call with `reread`. The cache is reconfigured
 * only if a variable has changed, so the program's own treefft_cache_configure() stays in effect while none is set. */
void cache_apply_environment(bool reread);

/* distributed.c. Collective. `status` is the result of validation: a rank that has failed must still take part, to fail
 * the others. */
rocfft_status plan_create_distributed(rocfft_plan plan, rocfft_status status);
