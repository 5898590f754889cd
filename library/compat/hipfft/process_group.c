/* Translates the bricks or the slab formats of hipfftMp.h into a distributed plan. */
#include "library/compat/hipfft/process_group.h"

#include "library/compat/device.h"
#include "library/compat/hipfft/device_group.h"
#include "library/compat/hipfft/variants.h"
#include "shared/layout/layout.h"
#include "shared/support/error.h"

static treefft_status reduce_to_minimum(const struct mpi_communicator *communicator, int64_t *value) {
  const char *const cause =
      communicator->channel ? communicator->transport->minimum(communicator->channel, value) : nullptr;
  return cause ? FAIL(TREEFFT_DEVICE_ERROR, "an MPI reduction failed: %s", cause) : TREEFFT_SUCCESS;
}

/* Variants are created on first use, so processes that disagreed would wait in different collective calls. */
treefft_status process_group_agree(const struct process_group *group, int *vote) {
  int64_t min_vote = *vote, negated_max_vote = *vote == VOTE_ABSTENTION ? 0 : -*vote;
  TRY(reduce_to_minimum(&group->communicator, &min_vote));
  if (min_vote == VOTE_FAILURE)
    return *vote == VOTE_FAILURE ? TREEFFT_DEVICE_ERROR : FAIL(TREEFFT_DEVICE_ERROR, "the call failed on another rank");
  TRY(reduce_to_minimum(&group->communicator, &negated_max_vote));
  if (min_vote < -negated_max_vote)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "the ranks differ in the placement or in the direction of the transform");
  *vote = (int)-negated_max_vote;
  return TREEFFT_SUCCESS;
}

treefft_status process_group_check_problem(const struct process_group *group, const treefft_problem *problem) {
  if (problem->batch != 1)
    return FAIL(TREEFFT_UNSUPPORTED, "batch is %zu; over several processes it must be 1", problem->batch);
  if (layout_has_linked_callback(problem))
    return FAIL(TREEFFT_UNSUPPORTED, "a plan over several processes cannot have a callback");
  if (group->brick_source == BRICKS_FROM_DISTRIBUTION && group->brick_rank != problem->rank)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "rank is %d, but XtSetDistribution was given %d", problem->rank,
                group->brick_rank);
  if (group->brick_source != BRICKS_FROM_FORMATS)
    return TREEFFT_SUCCESS;
  if (problem->rank < 2 || problem->rank > TREEFFT_MAX_DISTRIBUTED_RANK)
    return FAIL(TREEFFT_UNSUPPORTED, "rank is %d; with XtSetSubformatDefault it must be 2 or 3", problem->rank);
  if (problem->rank == 2 && problem->kind != TREEFFT_C2C_FORWARD && group->forward_format != HIPFFT_XT_FORMAT_INPLACE)
    return FAIL(TREEFFT_UNSUPPORTED, "forward_format is %d, which would divide the rows of the real array",
                group->forward_format);
  return TREEFFT_SUCCESS;
}

static treefft_brick get_slab(const struct process_group *group, const treefft_problem *problem, enum array_role role) {
  const bool is_inverse = problem->kind == TREEFFT_C2C_INVERSE || problem->kind == TREEFFT_C2R;
  const bool has_forward_format = (role == ARRAY_INPUT) != is_inverse;
  const int split_axis = has_forward_format == (group->forward_format == HIPFFT_XT_FORMAT_INPLACE) ? 0 : 1;
  treefft_brick brick = {};
  for (int axis = 0; axis < problem->rank; axis++)
    brick.upper[axis] = problem->shape[axis];
  if (layout_is_real(problem->kind, role == ARRAY_INPUT ? ARRAY_OUTPUT : ARRAY_INPUT))
    brick.upper[problem->rank - 1] = problem->shape[problem->rank - 1] / 2 + 1;
  const treefft_member *const member = &group->communicator.member;
  const int share_count = member->size ? member->size : 1;
  brick.lower[split_axis] = get_share_lower_bound(brick.upper[split_axis], share_count, member->rank);
  brick.upper[split_axis] = get_share_lower_bound(brick.upper[split_axis], share_count, member->rank + 1);
  return brick;
}

treefft_status process_group_create_plan(const struct process_group *group, const treefft_problem *problem, int variant,
                                         int device, treefft_distributed_plan **plan) {
  treefft_problem variant_problem = variant_get_problem(problem, variant);
  variant_problem.input = variant_problem.output = (treefft_layout){};
  treefft_brick bricks[2];
  for (enum array_role role = ARRAY_INPUT; role <= ARRAY_OUTPUT; role++) {
    bricks[role] =
        group->brick_source == BRICKS_FROM_FORMATS ? get_slab(group, &variant_problem, role) : group->bricks[role];
    bricks[role].device = device;
  }
  const size_t brick_count = group->brick_source != BRICKS_NONE;
  const treefft_distribution distribution = {&bricks[ARRAY_INPUT],
                                             &bricks[ARRAY_OUTPUT],
                                             brick_count,
                                             brick_count,
                                             .transport = group->communicator.transport,
                                             .group = group->communicator.channel};
  return drop_in_forward_error(treefft_distributed_create(plan, &variant_problem, &distribution, nullptr));
}
