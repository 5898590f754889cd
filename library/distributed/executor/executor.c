/* Acquires and frees an executor's executables, memory, streams and events, so that executions need not allocate. */
#include "library/distributed/executor/executor.h"

#include "shared/support/error.h"
#include "shared/support/integer_math.h"

treefft_status executor_create_executables(struct executor *executor, const treefft_options *options) {
  const struct schedule_list *const schedules = &executor->schedules;
  for (const struct rank_schedule *schedule = schedules->schedule; schedule < schedules->schedule + schedules->count;
       schedule++)
    for (int p = 0; p < schedule->partition_count; p++)
      for (struct local_pass *pass = schedule->partition_schedule[p].passes; pass; pass = pass->next) {
        TRY(local_pass_prepare(pass, schedule->plan.field, executor->context[p].device, options));
        pass->text = executable_get_text(pass->executable);
        struct memory_block *const work = &schedule->partition_schedule[p].block[pass->work_block];
        work->bytes = maximum(work->bytes, (int64_t)executable_get_work_bytes(pass->executable));
      }
  return TREEFFT_SUCCESS;
}

/* Requires that the contexts after `p` have their work memory already. */
static treefft_status allocate_work(const struct executor *executor, int p) {
  struct partition_context *const context = &executor->context[p];
  if (p + 1 < executor->context_count &&
      partitions_share_device(executor_get_partition(executor, p), executor_get_partition(executor, p + 1))) {
    context->work = context[1].work;
    return TREEFFT_SUCCESS;
  }
  for (int s = 0; s < executor->schedules.count; s++) {
    const struct partition_schedule *const partition_schedule = &executor->schedules.schedule[s].partition_schedule[p];
    context->work_bytes =
        maximum(context->work_bytes, partition_schedule->work_offset + partition_schedule->work_bytes);
  }
  return context->work_bytes && !executor->uses_external_memory
             ? context->device->backend->allocate(context->device, (size_t)context->work_bytes, &context->work)
             : TREEFFT_SUCCESS;
}

static treefft_status allocate_context(const struct executor *executor, int p) {
  struct partition_context *const context = &executor->context[p];
  const struct device *const device = context->device;
  const struct backend *const backend = device->backend;
  TRY(allocate_work(executor, p));
  if (executor->schedules.plan.count == 1)
    return TREEFFT_SUCCESS;
  TRY(backend->stream_create(device, &context->compute_stream));
  TRY(backend->stream_create(device, &context->copy_stream));
  for (int chunk = 0; chunk < MAX_CHUNKS; chunk++)
    TRY(backend->event_create(device, &context->chunk_event[chunk]));
  for (int other = 0; backend->enable_peer_access && other < executor->context_count; other++)
    if (executor->context[other].device != device)
      backend->enable_peer_access(device, executor->context[other].device);
  return TREEFFT_SUCCESS;
}

static treefft_status prepare_messages(struct executor *executor) {
  const struct schedule_list *const schedules = &executor->schedules;
  for (const struct rank_schedule *schedule = schedules->schedule; schedule < schedules->schedule + schedules->count;
       schedule++)
    for (const struct exchange *exchange = schedule->exchange; exchange < schedule->exchange + MAX_STAGES; exchange++) {
      int64_t message_count = 0, bytes = 0;
      for (struct transfer *transfer = exchange->transfer; transfer < exchange->transfer + exchange->count;
           transfer++) {
        if (transfer->kind == TRANSFER_LOCAL)
          continue;
        message_count += divide_up(transfer->bytes, schedule->plan.field->spec.message_bytes);
        transfer->pinned_offset = bytes;
        bytes += transfer->bytes;
      }
      executor->max_message_count = maximum(executor->max_message_count, message_count);
      executor->pinned_bytes = maximum(executor->pinned_bytes, executor->staged ? bytes : 0);
    }
  if (executor->uses_external_memory)
    return TREEFFT_SUCCESS;
  if (executor->max_message_count)
    TRY(CALL_TRANSPORT(&executor->communicator, reserve, (size_t)executor->max_message_count));
  const struct device *const device = executor->context->device;
  return executor->pinned_bytes
             ? device->backend->allocate_pinned(device, (size_t)executor->pinned_bytes, &executor->pinned)
             : TREEFFT_SUCCESS;
}

treefft_status executor_allocate(struct executor *executor) {
  for (int p = executor->context_count - 1; p >= 0; p--)
    TRY(allocate_context(executor, p));
  return prepare_messages(executor);
}

static void release_context(const struct executor *executor, int p) {
  const struct partition_context *const context = &executor->context[p];
  const struct device *const device = context->device;
  for (int s = 0; s < executor->schedules.count; s++)
    for (struct local_pass *pass = executor->schedules.schedule[s].partition_schedule[p].passes; pass;
         pass = pass->next) {
      executable_destroy(pass->executable);
      device->backend->release(device, (void *)pass->table[ARRAY_INPUT].entries);
      device->backend->release(device, (void *)pass->table[ARRAY_OUTPUT].entries);
    }
  for (int chunk = 0; chunk < MAX_CHUNKS; chunk++)
    device->backend->event_destroy(device, context->chunk_event[chunk]);
  device->backend->stream_destroy(device, context->compute_stream);
  device->backend->stream_destroy(device, context->copy_stream);
  if (context->work_bytes && !executor->uses_external_memory)
    device->backend->release(device, context->work);
}

void executor_destroy(struct executor *executor) {
  if (executor->pinned && !executor->uses_external_memory)
    executor->context->device->backend->release_pinned(executor->context->device, executor->pinned);
  for (int p = 0; p < executor->context_count && executor->context[p].device; p++)
    release_context(executor, p);
  arena_free(&executor->arena);
}
