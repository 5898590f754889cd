/* Runs a distributed operator. The shared sums are added on the host, in the order of the phases, the parts and the
 * ranks, so every rank gets the same bits in every execution. */
#include <string.h>

#include "library/distributed/operator/distributed_operator.h"
#include "shared/support/error.h"

/* Adds a part's shared sums to this rank's totals. */
static treefft_status download_sums(const struct shared_sums *sums, const struct operator_part *part) {
  double *total = sums->totals;
  for (uint32_t mask = sums->array_mask; mask; mask &= mask - 1) {
    const struct grid_array *const array = &part->model->array[__builtin_ctz(mask)];
    TRY(part->device->backend->copy(part->device, sums->staging, part->sources[array->data.source].pointer,
                                    (size_t)array->data.end_bytes));
    for (int64_t e = 0; e < array->elements.count; e++)
      *total++ += part->model->type == IR_F64 ? ((const double *)sums->staging)[e] : ((const float *)sums->staging)[e];
  }
  return TREEFFT_SUCCESS;
}

static treefft_status upload_sums(const struct shared_sums *sums, const struct operator_part *part) {
  const double *total = sums->totals;
  for (uint32_t mask = sums->array_mask; mask; mask &= mask - 1) {
    const struct grid_array *const array = &part->model->array[__builtin_ctz(mask)];
    for (int64_t e = 0; e < array->elements.count; e++)
      if (part->model->type == IR_F64)
        ((double *)sums->staging)[e] = *total++;
      else
        ((float *)sums->staging)[e] = (float)*total++;
    TRY(device_upload(part->device, part->sources[array->data.source].pointer, sums->staging,
                      (size_t)array->data.end_bytes));
  }
  return TREEFFT_SUCCESS;
}

/* Collective. */
static treefft_status reduce_sums(const struct distributed_operator *plan) {
  const struct shared_sums *const sums = &plan->sums;
  const int rank_count = plan->communicator->member.size;
  if (rank_count > 1) {
    TRY(CALL_TRANSPORT(plan->communicator, gather, sums->totals, (int)((size_t)sums->count * sizeof *sums->totals),
                       sums->totals + sums->count));
    for (int64_t e = 0; e < sums->count; e++) {
      sums->totals[e] = 0;
      for (int rank = 0; rank < rank_count; rank++)
        sums->totals[e] += sums->totals[(rank + 1) * sums->count + e];
    }
  }
  treefft_status status = TREEFFT_SUCCESS;
  for (int p = 0; p < plan->part_count && status == TREEFFT_SUCCESS; p++)
    status = upload_sums(sums, &plan->part[p]);
  return communicator_reduce_status(plan->communicator, status);
}

static treefft_status run_phase(const struct distributed_operator *plan, int phase) {
  for (struct operator_part *part = plan->part; part < plan->part + plan->part_count; part++) {
    part->sources[SOURCE_SENT].pointer = part_get_state(part, ARRAY_INPUT);
    part->sources[SOURCE_RECEIVED].pointer = part_get_state(part, ARRAY_OUTPUT);
    const treefft_execution execution = {.work = part_get_scratch(part), .work_bytes = (size_t)part->scratch_bytes};
    if (part->executable[phase])
      TRY(operator_executable_run(part->executable[phase], part->sources, &execution));
  }
  for (const struct operator_part *part = plan->part; part < plan->part + plan->part_count; part++) {
    TRY(part->device->backend->synchronize(part->device, nullptr));
    if (part->writes_sums[phase])
      TRY(download_sums(&plan->sums, part));
  }
  return TREEFFT_SUCCESS;
}

treefft_status distributed_operator_run(const struct distributed_operator *plan) {
  void *states[2][MAX_RANK_PARTS];
  for (enum array_role role = ARRAY_INPUT; role <= ARRAY_OUTPUT; role++)
    for (int p = 0; p < plan->part_count; p++)
      states[role][p] = part_get_state(&plan->part[p], role);
  memset(plan->sums.totals, 0, (size_t)plan->sums.count * sizeof *plan->sums.totals);
  for (int phase = 0; phase < plan->layout->phase_count; phase++) {
    TRY(communicator_reduce_status(plan->communicator, run_phase(plan, phase)));
    if (phase + 1 < plan->layout->phase_count)
      TRY(executor_run(&plan->exchange[phase].executor,
                       (void *const *const[]){states[ARRAY_INPUT], states[ARRAY_OUTPUT]}));
  }
  return plan->sums.count ? reduce_sums(plan) : TREEFFT_SUCCESS;
}
