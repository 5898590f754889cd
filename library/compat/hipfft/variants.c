/* Creates the variants of a transform in parallel at planning time, so that no execution has to plan. */
#include "library/compat/hipfft/variants.h"

#include <pthread.h>

#include "library/compat/device.h"
#include "shared/layout/layout.h"
#include "shared/support/error.h"
#include "shared/support/parallel.h"

/* Frameworks plan each new shape just before they execute it. */
const treefft_options variant_options = {.compilation = TREEFFT_COMPILE_ADAPTIVE};

treefft_problem variant_get_problem(const treefft_problem *problem, int variant) {
  treefft_problem result = *problem;
  result.in_place = variant & VARIANT_IN_PLACE;
  if (variant & VARIANT_INVERSE)
    result.kind = TREEFFT_C2C_INVERSE;
  return result;
}

/* In place, each row must have the same address and stride in the input and the output. Other layouts would need work
 * memory for all of the data, which callers who use them only out of place must not have to allocate. */
static bool do_layouts_coincide(treefft_problem problem) {
  if (layout_resolve(&problem) != TREEFFT_SUCCESS)
    return false;
  const struct strided_array input = layout_get_array(&problem, ARRAY_INPUT),
                             output = layout_get_array(&problem, ARRAY_OUTPUT);
  const int last = input.rank - 1;
  for (int axis = 0; axis < last; axis++)
    if (input.extents[axis] > 1 &&
        input.strides[axis] * (int64_t)input.element_bytes != output.strides[axis] * (int64_t)output.element_bytes)
      return false;
  return problem.shape[problem.rank - 1] == 1 || input.strides[last] == output.strides[last];
}

static bool is_variant_allowed(const treefft_problem *problem, int variant) {
  if (variant & VARIANT_INVERSE && problem->kind != TREEFFT_C2C_FORWARD)
    return false;
  return !(variant & VARIANT_IN_PLACE) || do_layouts_coincide(variant_get_problem(problem, variant));
}

/* treefft's interface cannot pass the caller's CUDA context to another thread, so only plans that the calling thread
 * creates are kept. Another thread's plan prefetches the kernels and tables, which equal plans share. */
struct prefetch_plan_job {
  const treefft_problem *problem;
  int device;
  pthread_t caller;
  int variants[VARIANT_COUNT];
  treefft_plan **kept_plans, *prefetched_plans[VARIANT_COUNT]; /* by variant */
};

/* A failure is ignored here: create_missing_plans() repeats it and reports the cause. */
static void prefetch_plan(void *context, int64_t index, int) {
  PREFER_OWN_VENDOR();
  struct prefetch_plan_job *const job = context;
  const int variant = job->variants[index];
  const treefft_problem problem = variant_get_problem(job->problem, variant);
  if (pthread_equal(pthread_self(), job->caller))
    treefft_plan_create(&job->kept_plans[variant], &problem, &variant_options);
  else if (treefft_device_set(job->device) == TREEFFT_SUCCESS)
    treefft_plan_create(&job->prefetched_plans[variant], &problem, &variant_options);
}

static treefft_status create_missing_plans(struct plan_variants *variants, const treefft_problem *problem) {
  for (int variant = 0; variant < VARIANT_COUNT; variant++) {
    const treefft_problem variant_problem = variant_get_problem(problem, variant);
    if (!variants->plans[variant] && is_variant_allowed(problem, variant))
      TRY(drop_in_forward_error(treefft_plan_create(&variants->plans[variant], &variant_problem, &variant_options)));
    const size_t bytes = treefft_plan_work_bytes(variants->plans[variant]);
    variants->work_bytes = bytes > variants->work_bytes ? bytes : variants->work_bytes;
  }
  return TREEFFT_SUCCESS;
}

treefft_status variants_create(struct plan_variants *variants, const treefft_problem *problem, int device) {
  *variants = (struct plan_variants){0};
  struct prefetch_plan_job job = {problem, device, pthread_self(), .kept_plans = variants->plans};
  int count = 0;
  for (int variant = 0; variant < VARIANT_COUNT; variant++)
    if (is_variant_allowed(problem, variant))
      job.variants[count++] = variant;
  parallel_for(count, count, prefetch_plan, &job);
  const treefft_status status = create_missing_plans(variants, problem);
  for (int variant = 0; variant < VARIANT_COUNT; variant++)
    treefft_plan_destroy(job.prefetched_plans[variant]);
  if (status != TREEFFT_SUCCESS)
    variants_destroy(variants);
  return status;
}

treefft_status variants_get_work_bytes(const treefft_problem *problem, size_t *bytes) {
  *bytes = 0;
  for (int variant = 0; variant < VARIANT_COUNT; variant++) {
    const treefft_problem variant_problem = variant_get_problem(problem, variant);
    size_t variant_bytes = 0;
    if (is_variant_allowed(problem, variant))
      TRY(drop_in_forward_error(treefft_work_bytes(&variant_problem, nullptr, &variant_bytes)));
    *bytes = variant_bytes > *bytes ? variant_bytes : *bytes;
  }
  return TREEFFT_SUCCESS;
}

void variants_destroy(const struct plan_variants *variants) {
  for (int variant = 0; variant < VARIANT_COUNT; variant++)
    treefft_plan_destroy(variants->plans[variant]);
}
