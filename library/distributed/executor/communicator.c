/* Collective operations over the transport. Any step that can fail on one rank alone is followed by
 * communicator_reduce_status() before the next collective call, so that no rank waits for one that has returned. */
#include "library/distributed/executor/communicator.h"

#include <stdio.h>
#include <string.h>

#include "shared/support/error.h"

treefft_status check_transport_error(const char *error_message) {
  return error_message ? FAIL(TREEFFT_DEVICE_ERROR, "the transport failed: %s", error_message) : TREEFFT_SUCCESS;
}

static treefft_status check_transport_functions(const treefft_transport *transport) {
  static const char *const names[] = {"open",    "close", "minimum", "broadcast", "gather",
                                      "reserve", "send",  "receive", "progress"};
  const bool is_null[] = {!transport->open,      !transport->close,   !transport->minimum,
                          !transport->broadcast, !transport->gather,  !transport->reserve,
                          !transport->send,      !transport->receive, !transport->progress};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++)
    if (is_null[i])
      return FAIL(TREEFFT_INVALID_ARGUMENT, "distribution.transport->%s is NULL", names[i]);
  return TREEFFT_SUCCESS;
}

treefft_status communicator_open(struct communicator *communicator, const treefft_distribution *distribution) {
  *communicator = (struct communicator){.member = {.size = 1}};
  const treefft_transport *const transport = distribution->transport;
  if (!transport)
    return TREEFFT_SUCCESS;
  TRY(check_transport_functions(transport));
  communicator->transport = *transport;
  return check_transport_error(transport->open(distribution->group, &communicator->channel, &communicator->member));
}

void communicator_close(const struct communicator *communicator) {
  if (communicator->channel)
    communicator->transport.close(communicator->channel);
}

treefft_status communicator_reduce_status(const struct communicator *communicator, treefft_status status) {
  if (communicator->member.size == 1)
    return status;
  int64_t failed_rank = status != TREEFFT_SUCCESS ? communicator->member.rank : communicator->member.size;
  TRY(CALL_TRANSPORT(communicator, minimum, &failed_rank));
  if (failed_rank == communicator->member.size)
    return status;
  struct {
    treefft_status status;
    char message[ERROR_MESSAGE_BYTES];
  } failure = {.status = status};
  snprintf(failure.message, sizeof failure.message, "%s", error_get_message());
  TRY(CALL_TRANSPORT(communicator, broadcast, &failure, sizeof failure, (int)failed_rank));
  return FAIL(failure.status, "rank %d: %s", (int)failed_rank, failure.message);
}

treefft_status communicator_reduce_and(const struct communicator *communicator, bool *flag) {
  int64_t min_value = *flag;
  if (communicator->member.size > 1)
    TRY(CALL_TRANSPORT(communicator, minimum, &min_value));
  *flag = min_value;
  return TREEFFT_SUCCESS;
}

/* The transport gathers equal sizes, so each rank pads its partitions to the largest count with entries of rank -1. */
struct gather_buffers {
  const struct field *field;
  size_t partitions_per_rank, rank_count;
  struct partition *send, *receive;
};

static void allocate_gather_buffers(struct arena *arena, void *context) {
  struct gather_buffers *const buffers = context;
  buffers->receive = ARENA_NEW(arena, struct partition, buffers->partitions_per_rank * buffers->rank_count);
  buffers->send = ARENA_NEW(arena, struct partition, buffers->partitions_per_rank);
  for (size_t p = 0; p < buffers->partitions_per_rank; p++)
    buffers->send[p] =
        p < (size_t)buffers->field->partition_count ? buffers->field->partition[p] : (struct partition){.rank = -1};
}

treefft_status communicator_gather_field(const struct communicator *communicator, struct arena *arena,
                                         struct field *field) {
  if (communicator->member.size == 1)
    return TREEFFT_SUCCESS;
  unsigned char root_spec[sizeof field->spec];
  memcpy(root_spec, &field->spec, sizeof root_spec);
  TRY(CALL_TRANSPORT(communicator, broadcast, root_spec, sizeof root_spec, 0));
  const bool is_same = memcmp(root_spec, (const unsigned char *)&field->spec, sizeof root_spec) == 0;
  TRY(communicator_reduce_status(
      communicator,
      is_same ? TREEFFT_SUCCESS
              : FAIL(TREEFFT_INVALID_ARGUMENT,
                     "problem, distribution.chunk_bytes or distribution.message_bytes differs from rank 0's")));

  int64_t negated_count = -field->partition_count;
  TRY(CALL_TRANSPORT(communicator, minimum, &negated_count));
  struct gather_buffers buffers = {field, (size_t)-negated_count, (size_t)communicator->member.size, nullptr, nullptr};
  TRY(communicator_reduce_status(communicator, arena_run(arena, allocate_gather_buffers, &buffers)));
  TRY(CALL_TRANSPORT(communicator, gather, buffers.send, (int)(buffers.partitions_per_rank * sizeof(struct partition)),
                     buffers.receive));
  field->partition = buffers.receive;
  field->partition_count = 0;
  for (size_t p = 0; p < buffers.partitions_per_rank * buffers.rank_count; p++)
    if (buffers.receive[p].rank >= 0)
      buffers.receive[field->partition_count++] = buffers.receive[p];
  return TREEFFT_SUCCESS;
}
