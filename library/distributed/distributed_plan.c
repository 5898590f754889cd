/* Chooses a schedule and creates its executor. Whether a schedule is within the bound on work memory depends on its
 * local plans, so each candidate goes through both the planner and the executor, and the ranks decide together. */
#include "library/distributed/distributed_plan.h"

#include <string.h>

#include "shared/support/error.h"

constexpr int MIN_ROUNDS = 3;
constexpr int MAX_ROUNDS = 48;

struct schedule_search {
  struct distributed_plan *plan;
  const struct distributed_request *request;
  struct redistribution_plan redistribution; /* that the candidates implement */
  struct executor *executor;                 /* of the current candidate */
  int round_count;                           /* of the current candidate */
  bool fits;                                 /* the last candidate is within the bound on every device */
};

static void find_best_redistribution(struct arena *arena, void *context) {
  struct schedule_search *const search = context;
  struct field *const field = &search->plan->field;
  field_check_coverage(arena, field);
  field_set_work_limits(field);
  search->redistribution = redistribution_search(arena, field);
}

/* The most nearly square split of a 1D length has the shortest lines, so it allows the smallest rounds. The result has
 * no stages if there is no such split, or if the best redistribution already uses it. */
static void find_square_redistribution(struct arena *arena, void *context) {
  struct schedule_search *const search = context;
  const struct field *const split = field_split(arena, &search->plan->field, 1);
  if (split && split->spec.shape[1] != search->redistribution.field->spec.shape[1])
    search->redistribution = redistribution_search(arena, split);
  else
    search->redistribution.count = 0;
}

static void build_schedules(struct arena *arena, void *context) {
  const struct schedule_search *const search = context;
  struct executor *const executor = search->executor;
  executor->schedules =
      schedule_list_build(arena, &search->redistribution, executor->communicator.member.rank, search->round_count);
  const int partition_count = executor->schedules.schedule->partition_count;
  executor->context = ARENA_NEW(arena, struct partition_context, (size_t)partition_count + 1);
  executor->context_count = partition_count;
}

static treefft_status create_executables(const struct distributed_request *request, struct executor *executor) {
  for (int p = 0; p < executor->context_count; p++)
    TRY(request->find_device(request, executor_get_partition(executor, p)->device, &executor->context[p].device));
  return executor_create_executables(executor, request->options);
}

/* Collective. Sets search->fits. Rounds that exceed the bound even without local work buffers get no executables. */
static treefft_status evaluate_candidate(struct schedule_search *search, struct executor *executor, int round_count) {
  const struct communicator *const communicator = &executor->communicator;
  search->executor = executor;
  search->round_count = round_count;
  TRY(communicator_reduce_status(communicator, arena_run(&executor->arena, build_schedules, search)));
  search->fits = round_count == 1 || (executor->schedules.count && schedule_list_assign_memory(&executor->schedules));
  TRY(communicator_reduce_and(communicator, &search->fits));
  if (!search->fits)
    return TREEFFT_SUCCESS;
  TRY(communicator_reduce_status(communicator, create_executables(search->request, executor)));
  search->fits = schedule_list_assign_memory(&executor->schedules);
  return communicator_reduce_and(communicator, &search->fits);
}

/* Collective. Replaces the plan's executor by the one with the fewest rounds that is within the bound, if any is. */
static treefft_status search_round_counts(struct schedule_search *search) {
  struct executor *const selected = &search->plan->executor;
  for (int round_count = MIN_ROUNDS; !search->fits && round_count <= MAX_ROUNDS; round_count *= 2) {
    struct executor executor = {.communicator = selected->communicator,
                                .uses_external_memory = selected->uses_external_memory};
    const treefft_status status = evaluate_candidate(search, &executor, round_count);
    search->fits = search->fits && status == TREEFFT_SUCCESS;
    executor_destroy(search->fits ? selected : &executor);
    if (search->fits)
      *selected = executor;
    /* options->scheme may not apply to a round's local plans, which only rules this candidate out. */
    if (status != TREEFFT_UNSUPPORTED)
      TRY(status);
  }
  return TREEFFT_SUCCESS;
}

/* Collective. If no number of rounds is within the bound, the executor without rounds remains. */
static treefft_status select_executor(struct distributed_plan *plan, const struct distributed_request *request) {
  const struct communicator *const communicator = &plan->executor.communicator;
  struct schedule_search search = {.plan = plan, .request = request};
  TRY(communicator_reduce_status(communicator, arena_run(&plan->arena, find_best_redistribution, &search)));
  TRY(evaluate_candidate(&search, &plan->executor, 1));
  /* One partition runs exactly the single-device plan, whatever its work memory. */
  if (plan->field.partition_count == 1)
    return TREEFFT_SUCCESS;
  TRY(search_round_counts(&search));
  if (search.fits)
    return TREEFFT_SUCCESS;
  TRY(communicator_reduce_status(communicator, arena_run(&plan->arena, find_square_redistribution, &search)));
  return search.redistribution.count ? search_round_counts(&search) : TREEFFT_SUCCESS;
}

static void print_plan(struct arena *arena, void *context) {
  struct distributed_plan *const plan = context;
  plan->text = schedule_list_print(arena, &plan->executor.schedules);
}

static treefft_status finish_plan(struct distributed_plan *plan, bool force_staging) {
  struct executor *const executor = &plan->executor;
  const treefft_member *const member = &executor->communicator.member;
  const char *const backend = executor->context->device->backend->name;
  executor->staged = force_staging || (strcmp(backend, "cuda") == 0 && !member->cuda_memory) ||
                     (strcmp(backend, "hip") == 0 && !member->hip_memory);
  TRY(executor_allocate(executor));
  return arena_run(&plan->arena, print_plan, plan);
}

void distributed_plan_add_info(const struct distributed_plan *plan, treefft_distributed_info *info) {
  const struct schedule_list *const schedules = &plan->executor.schedules;
  info->exchanges += schedules->plan.count - 1;
  info->total_bytes += (size_t)schedules->plan.bytes;
  for (int s = 0; s < schedules->count; s++)
    for (int stage = 0; stage + 1 < schedules->plan.count; stage++)
      info->sent_bytes += (size_t)schedules->schedule[s].exchange[stage].sent_bytes;
}

void distributed_plan_destroy(struct distributed_plan *plan) {
  executor_destroy(&plan->executor);
  arena_free(&plan->arena);
}

treefft_status distributed_plan_build(struct distributed_plan *plan, const struct distributed_request *request) {
  const struct communicator *const communicator = &plan->executor.communicator;
  TRY(communicator_gather_field(communicator, &plan->arena, &plan->field));
  TRY(select_executor(plan, request));
  return communicator_reduce_status(communicator, finish_plan(plan, request->distribution->staged));
}
