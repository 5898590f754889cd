/* Runs an executor's schedules. All the passes of a stage are enqueued at once. The host then sends each chunk when it
 * is complete, while the devices compute the next. A rank whose device fails still sends and receives, so that no other
 * rank blocks. */
#include "library/distributed/executor/executor.h"

#include <stdio.h>

#include "shared/support/error.h"
#include "shared/support/integer_math.h"

constexpr int ANY_CHUNK = -1;

struct run_state {
  const struct executor *executor;
  void *const *const *pointers; /* as in executor_run() */
  const struct rank_schedule *schedule;
  treefft_status status; /* of the first failure */
  char message[ERROR_MESSAGE_BYTES];
};

static void record_status(struct run_state *run, treefft_status status) {
  if (status == TREEFFT_SUCCESS || run->status != TREEFFT_SUCCESS)
    return;
  run->status = status;
  snprintf(run->message, sizeof run->message, "%s", error_get_message());
}

/* Calls a function of a context's back end, and records its status. */
#define CALL_BACKEND(run, context, function, ...)                                                                      \
  record_status(run, (context)->device->backend->function((context)->device, __VA_ARGS__))

static const struct partition_context *get_context(const struct run_state *run, int partition) {
  return &run->executor->context[partition - run->schedule->partition_schedule->partition];
}

/* `component` is 1 for the imaginary parts of a planar brick. */
static char *resolve_address(const struct run_state *run, int partition, struct block_address address, int component) {
  const struct field *const field = run->schedule->plan.field;
  const struct partition_schedule *const partition_schedule = rank_schedule_find_partition(run->schedule, partition);
  const int block = partition_schedule->block[address.block].in_output ? ARRAY_OUTPUT : address.block;
  const int64_t offset = partition_schedule->block[block].offset + address.offset;
  if (block < FIRST_SCRATCH && !field->round.is_intermediate[block]) {
    const int64_t first_pointer = field->partition[partition].brick[block].index * (field->spec.planar[block] ? 2 : 1);
    return (char *)run->pointers[block][first_pointer + component] + offset;
  }
  char *const work = get_context(run, partition)->work;
  return work ? work + (block < FIRST_SCRATCH ? 0 : partition_schedule->work_offset) + offset : nullptr;
}

static void launch_pass(struct run_state *run, const struct partition_schedule *partition_schedule,
                        const struct local_pass *pass) {
  const int partition = partition_schedule->partition;
  const struct block_address input = pass->side[ARRAY_INPUT].address, output = pass->side[ARRAY_OUTPUT].address;
  treefft_execution execution = {
      .stream = get_context(run, partition)->compute_stream,
      .work = resolve_address(run, partition, (struct block_address){.block = pass->work_block}, 0),
      .work_bytes = (size_t)partition_schedule->block[pass->work_block].bytes};
  if (pass->problem.input.planar)
    execution.input_imaginary = resolve_address(run, partition, input, !pass->copies_reals);
  if (pass->problem.output.planar)
    execution.output_imaginary = resolve_address(run, partition, output, !pass->copies_reals);
  const bool has_tables = pass->table[ARRAY_INPUT].entries || pass->table[ARRAY_OUTPUT].entries;
  record_status(run, executable_run(pass->executable, resolve_address(run, partition, input, 0),
                                    resolve_address(run, partition, output, 0), &execution,
                                    has_tables ? pass->table : nullptr));
}

static void launch_stage(struct run_state *run, int stage) {
  const struct rank_schedule *const schedule = run->schedule;
  for (int chunk = 0; chunk < schedule->plan.stage[stage].chunk_count; chunk++)
    for (int p = 0; p < schedule->partition_count; p++) {
      const struct partition_context *const context = &run->executor->context[p];
      for (const struct local_pass *pass = schedule->partition_schedule[p].passes; pass; pass = pass->next)
        if (pass->stage == stage && pass->chunk == chunk && run->status == TREEFFT_SUCCESS)
          launch_pass(run, &schedule->partition_schedule[p], pass);
      if (stage + 1 < schedule->plan.count)
        CALL_BACKEND(run, context, event_record, context->chunk_event[chunk], context->compute_stream);
    }
}

static void wait_for_copies(struct run_state *run) {
  for (int p = 0; p < run->schedule->partition_count; p++)
    CALL_BACKEND(run, &run->executor->context[p], synchronize, run->executor->context[p].copy_stream);
}

/* An end on another rank is represented by the pinned memory in which the message is staged. */
static char *resolve_end(const struct run_state *run, const struct transfer *transfer, int end) {
  return rank_schedule_find_partition(run->schedule, transfer->partition[end])
             ? resolve_address(run, transfer->partition[end], transfer->address[end], 0)
             : (char *)run->executor->pinned + transfer->pinned_offset;
}

static bool is_selected(const struct transfer *transfer, enum transfer_kind kind, int chunk) {
  return transfer->kind == kind && (chunk == ANY_CHUNK || transfer->chunk == chunk);
}

static void start_messages(struct run_state *run, const struct exchange *exchange, enum transfer_kind kind, int chunk) {
  const struct communicator *const communicator = &run->executor->communicator;
  const struct field *const field = run->schedule->plan.field;
  const int remote_end = kind == TRANSFER_SEND ? RECEIVER : SENDER;
  for (int64_t t = 0; t < exchange->count; t++) {
    const struct transfer *const transfer = &exchange->transfer[t];
    if (!is_selected(transfer, kind, chunk))
      continue;
    char *const memory = resolve_end(run, transfer, run->executor->staged ? remote_end : !remote_end);
    const int rank = field->partition[transfer->partition[remote_end]].rank;
    for (int64_t offset = 0; offset < transfer->bytes; offset += field->spec.message_bytes) {
      const int bytes = (int)minimum(transfer->bytes - offset, field->spec.message_bytes);
      record_status(run, kind == TRANSFER_SEND ? CALL_TRANSPORT(communicator, send, memory + offset, bytes, rank)
                                               : CALL_TRANSPORT(communicator, receive, memory + offset, bytes, rank));
    }
  }
}

/* Copies local transfers between their partitions, and messages between their partition and pinned memory. */
static void start_copies(struct run_state *run, const struct exchange *exchange, enum transfer_kind kind, int chunk) {
  const int local_end = kind == TRANSFER_RECEIVE ? RECEIVER : SENDER;
  for (int64_t t = 0; t < exchange->count; t++) {
    const struct transfer *const transfer = &exchange->transfer[t];
    if (!is_selected(transfer, kind, chunk))
      continue;
    const struct partition_context *const context = get_context(run, transfer->partition[local_end]);
    CALL_BACKEND(run, context, copy_on_stream, resolve_end(run, transfer, RECEIVER), resolve_end(run, transfer, SENDER),
                 (size_t)transfer->bytes, context->copy_stream);
  }
}

static void run_exchange(struct run_state *run, int stage) {
  const struct executor *const executor = run->executor;
  const struct exchange *const exchange = &run->schedule->exchange[stage];
  const int chunk_count = run->schedule->plan.stage[stage].chunk_count;
  for (int chunk = 0; chunk < chunk_count; chunk++) {
    const int awaited_chunk = rank_schedule_is_pipelined(run->schedule, stage) ? chunk : chunk_count - 1;
    for (int p = 0; p < run->schedule->partition_count; p++)
      CALL_BACKEND(run, &executor->context[p], event_synchronize, executor->context[p].chunk_event[awaited_chunk]);
    /* Until the first wait, a pass may still be reading the memory of the receive buffers. */
    if (chunk == 0)
      start_messages(run, exchange, TRANSFER_RECEIVE, ANY_CHUNK);
    if (executor->staged) {
      start_copies(run, exchange, TRANSFER_SEND, chunk);
      wait_for_copies(run);
    }
    start_messages(run, exchange, TRANSFER_SEND, chunk);
    start_copies(run, exchange, TRANSFER_LOCAL, chunk);
    if (executor->communicator.channel)
      record_status(run, CALL_TRANSPORT(&executor->communicator, progress, chunk + 1 == chunk_count));
  }
  if (executor->staged)
    start_copies(run, exchange, TRANSFER_RECEIVE, ANY_CHUNK);
  wait_for_copies(run);
}

/* Every stream is idle and no message is pending before and after a schedule, so schedules can share memory. */
static void run_schedule(struct run_state *run) {
  const struct rank_schedule *const schedule = run->schedule;
  for (int stage = 0; stage < schedule->plan.count; stage++) {
    launch_stage(run, stage);
    if (stage + 1 < schedule->plan.count)
      run_exchange(run, stage);
  }
  for (int p = 0; p < schedule->partition_count; p++)
    CALL_BACKEND(run, &run->executor->context[p], synchronize, run->executor->context[p].compute_stream);
}

treefft_status executor_run(const struct executor *executor, void *const *const pointers[2]) {
  struct run_state run = {.executor = executor, .pointers = pointers, .schedule = executor->schedules.schedule};
  for (int s = 0; s < executor->schedules.count; s++, run.schedule++)
    run_schedule(&run);
  return communicator_reduce_status(&executor->communicator,
                                    run.status == TREEFFT_SUCCESS ? run.status : FAIL(run.status, "%s", run.message));
}
