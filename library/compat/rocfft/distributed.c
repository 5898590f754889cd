/* Translates rocFFT's fields, which list the fastest dimension first and the batch last, into a distributed plan. */
#include <stdio.h>
#include <stdlib.h>

#include "library/compat/rocfft/plan.h"

struct translated_field {
  size_t count;
  treefft_brick *bricks;
};

static rocfft_status translate_brick(const struct rocfft_brick_t *source, const treefft_problem *problem,
                                     treefft_brick *brick) {
  const int rank = problem->rank;
  const bool has_batch = source->dimensions == (size_t)rank + 1;
  if (!has_batch && (source->dimensions != (size_t)rank || problem->batch != 1))
    return ROCFFT_FAIL(failure, "a brick has %zu dimensions; it needs %d for the transform and 1 for the batch of %zu",
                       source->dimensions, rank, problem->batch);
  *brick = (treefft_brick){.batch_lower = has_batch ? source->lower[rank] : 0,
                           .batch_upper = has_batch ? source->upper[rank] : 1,
                           .batch_stride = has_batch ? saturate_to_int64(source->strides[rank]) : 0,
                           .device = source->device};
  /* treefft reads a batch_upper of zero as the whole batch, so such a brick stays empty along the other axes. */
  for (int axis = 0; axis < rank && brick->batch_upper; axis++) {
    brick->lower[axis] = source->lower[rank - 1 - axis];
    brick->upper[axis] = source->upper[rank - 1 - axis];
    brick->strides[axis] = saturate_to_int64(source->strides[rank - 1 - axis]);
  }
  return rocfft_status_success;
}

/* A side without a field is one brick on the plan's device. */
static treefft_brick make_full_brick(rocfft_plan plan, enum array_role role) {
  const struct strided_array side = layout_get_array(&plan->problem, role);
  treefft_brick brick = {.batch_stride = side.strides[0], .offset = side.offset, .device = plan->device};
  for (int axis = 0; axis < plan->problem.rank; axis++) {
    brick.upper[axis] = (size_t)side.extents[axis + 1];
    brick.strides[axis] = side.strides[axis + 1];
  }
  return brick;
}

static rocfft_status translate_field(rocfft_plan plan, enum array_role role, struct translated_field *list) {
  const struct rocfft_plan_description_t *const description = &plan->arguments.description;
  const struct side_description *const side = &description->sides[role];
  if (side->field_count > 1)
    return ROCFFT_FAIL(failure, "the %s has %zu fields; only one is supported", layout_get_role_name(role),
                       side->field_count);
  if (plan->jit_callbacks[role])
    return ROCFFT_FAIL(failure, "the %s has a JIT callback, but a plan with fields cannot have one",
                       layout_get_role_name(role));
  list->bricks =
      calloc(description->sides[ARRAY_INPUT].field.brick_count + description->sides[ARRAY_OUTPUT].field.brick_count + 1,
             sizeof *list->bricks);
  if (!list->bricks)
    return ROCFFT_FAIL(failure, "out of host memory for bricks");
  for (; list->count < side->field.brick_count; list->count++)
    ROCFFT_TRY(translate_brick(&side->field.bricks[list->count], &plan->problem, &list->bricks[list->count]));
  if (!side->field_count && !description->communicator.channel)
    list->bricks[list->count++] = make_full_brick(plan, role);
  return rocfft_status_success;
}

static rocfft_status translate_fields(rocfft_plan plan, struct translated_field *inputs,
                                      struct translated_field *outputs) {
  ROCFFT_TRY(translate_field(plan, ARRAY_INPUT, inputs));
  ROCFFT_TRY(translate_field(plan, ARRAY_OUTPUT, outputs));
  /* In place, one list of pointers serves both sides, however many bricks each has. */
  for (; plan->problem.in_place && inputs->count < outputs->count; inputs->count++)
    inputs->bricks[inputs->count].device = outputs->bricks[inputs->count].device;
  return rocfft_status_success;
}

rocfft_status plan_create_distributed(rocfft_plan plan, rocfft_status status) {
  struct translated_field inputs = {0}, outputs = {0};
  if (status == rocfft_status_success)
    status = translate_fields(plan, &inputs, &outputs);
  char cause[ERROR_MESSAGE_BYTES];
  snprintf(cause, sizeof cause, "%s", error_get_message());
  treefft_problem problem = plan->problem;
  problem.input = (treefft_layout){.planar = problem.input.planar};
  problem.output = (treefft_layout){.planar = problem.output.planar};
  const treefft_distribution distribution = {inputs.bricks,
                                             outputs.bricks,
                                             inputs.count,
                                             outputs.count,
                                             .transport = plan->arguments.description.communicator.transport,
                                             .group = plan->arguments.description.communicator.channel};
  const treefft_status create_status = treefft_distributed_create(
      &plan->distributed, status == rocfft_status_success ? &problem : nullptr, &distribution, nullptr);
  free(inputs.bricks);
  free(outputs.bricks);
  plan->reported_work_bytes = 0;
  if (status != rocfft_status_success) {
    error_record("%s", cause);
    return status;
  }
  return create_status == TREEFFT_SUCCESS ? rocfft_status_success : ROCFFT_FAIL(failure, "%s", treefft_last_error());
}
