/* Builds a rank's schedule: the passes of its partitions, and the transfers that they send or receive. */
#include "library/distributed/planner/rank_schedule.h"

#include <stdlib.h>

static int compare_transfers(const void *first, const void *second) {
  const struct transfer *const a = first, *const b = second;
  if (a->chunk != b->chunk)
    return a->chunk - b->chunk;
  const int end = a->partition[SENDER] != b->partition[SENDER] ? SENDER : RECEIVER;
  return a->partition[end] - b->partition[end];
}

static int compare_overlap_partition(const void *partition, const void *overlap) {
  return *(const int *)partition - ((const struct box_overlap *)overlap)->partition;
}

/* Adds a transfer for each chunk of the overlap between the sender's and the receiver's boxes. */
static void add_transfers(struct rank_schedule *schedule, int stage_index, int sender, int receiver,
                          const struct box *overlap) {
  const struct redistribution_stage *const stage = &schedule->plan.stage[stage_index];
  const struct partition_schedule *const ends[2] = {rank_schedule_find_partition(schedule, sender),
                                                    rank_schedule_find_partition(schedule, receiver)};
  const enum transfer_kind kind = !ends[SENDER] ? TRANSFER_RECEIVE : ends[RECEIVER] ? TRANSFER_LOCAL : TRANSFER_SEND;
  const struct box sender_box = redistribution_get_box(&schedule->plan, stage_index, sender, ARRAY_OUTPUT);
  const int64_t element_bytes = spec_get_element_bytes(&schedule->plan.field->spec, stage->real[ARRAY_OUTPUT]);
  struct exchange *const exchange = &schedule->exchange[stage_index];
  int64_t strides[BOX_AXES];
  box_get_packed_strides(overlap, stage->leading_axis, strides);
  for (int chunk = 0; chunk < stage->chunk_count; chunk++) {
    const struct box chunk_box = box_get_part(&sender_box, stage->leading_axis, chunk, stage->chunk_count);
    const struct box slice = box_intersect(&chunk_box, overlap);
    if (box_is_empty(&slice))
      continue;
    struct transfer *const transfer = &exchange->transfer[exchange->count++];
    *transfer = (struct transfer){kind, chunk, {sender, receiver}, .bytes = box_get_volume(&slice) * element_bytes};
    for (int end = SENDER; end <= RECEIVER; end++) {
      if (!ends[end])
        continue;
      const struct overlap_list *const overlaps = &ends[end]->overlaps[stage_index + end][!end];
      const struct box_overlap *const entry =
          bsearch(&transfer->partition[!end], overlaps->overlap, (size_t)overlaps->count, sizeof *entry,
                  compare_overlap_partition);
      transfer->address[end].block = overlaps->block;
      transfer->address[end].offset = (entry->start + box_get_offset(&slice, overlap, strides)) * element_bytes;
    }
    exchange->sent_bytes += sender != receiver && ends[SENDER] ? transfer->bytes : 0;
  }
}

static void build_exchange(struct arena *arena, struct rank_schedule *schedule, int stage) {
  struct exchange *const exchange = &schedule->exchange[stage];
  const struct partition_schedule *const partitions = schedule->partition_schedule;
  size_t overlap_count = 1;
  for (int p = 0; p < schedule->partition_count; p++)
    overlap_count += (size_t)partitions[p].overlaps[stage][ARRAY_OUTPUT].count +
                     (size_t)partitions[p].overlaps[stage + 1][ARRAY_INPUT].count;
  exchange->transfer =
      ARENA_NEW(arena, struct transfer, overlap_count * (size_t)schedule->plan.stage[stage].chunk_count);
  for (int p = 0; p < schedule->partition_count; p++) {
    const struct overlap_list *const sent = &partitions[p].overlaps[stage][ARRAY_OUTPUT];
    const struct overlap_list *const received = &partitions[p].overlaps[stage + 1][ARRAY_INPUT];
    for (int i = 0; i < sent->count; i++)
      add_transfers(schedule, stage, partitions[p].partition, sent->overlap[i].partition, &sent->overlap[i].box);
    for (int i = 0; i < received->count; i++)
      if (!rank_schedule_find_partition(schedule, received->overlap[i].partition))
        add_transfers(schedule, stage, received->overlap[i].partition, partitions[p].partition,
                      &received->overlap[i].box);
  }
  qsort(exchange->transfer, (size_t)exchange->count, sizeof *exchange->transfer, compare_transfers);
}

struct rank_schedule rank_schedule_build(struct arena *arena, const struct redistribution_plan *plan, int rank) {
  const struct field *const field = plan->field;
  struct rank_schedule schedule = {.plan = *plan};
  int first = 0;
  for (int p = 0; p < field->partition_count; p++) {
    first += field->partition[p].rank < rank;
    schedule.partition_count += field->partition[p].rank == rank;
  }
  schedule.partition_schedule = ARENA_NEW(arena, struct partition_schedule, (size_t)schedule.partition_count);
  for (int p = 0; p < schedule.partition_count; p++)
    partition_schedule_build(arena, plan, first + p, &schedule.partition_schedule[p]);
  for (int stage = 0; stage + 1 < plan->count; stage++)
    build_exchange(arena, &schedule, stage);
  return schedule;
}
