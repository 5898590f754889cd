/* The names of the cost weights. */
#include "shared/profiles/cost_weights.h"

#define FITTED(member) {#member, offsetof(struct cost_weights, member), true}
/* It is a threshold, or only scales another weight, or it affects the counts, which a fit does not compute again. */
#define FIXED(member) {#member, offsetof(struct cost_weights, member), false}
/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a designator. */
#define PENALTY(member)                                                                                                \
  FITTED(member.run), FITTED(member.far_run), FITTED(member.paged_run), FITTED(member.sector), FITTED(member.burst),   \
      FITTED(member.request)
/* NOLINTEND(bugprone-macro-parentheses) */

const struct cost_weight_info cost_weight_infos[] = {FITTED(gigabytes_per_second),
                                                     FITTED(launch_microseconds),
                                                     FITTED(gap_microseconds),
                                                     FITTED(clear_microseconds),
                                                     FITTED(task_nanoseconds),
                                                     PENALTY(memory.dram[0]),
                                                     PENALTY(memory.dram[1]),
                                                     PENALTY(memory.cache[0]),
                                                     PENALTY(memory.cache[1]),
                                                     FITTED(memory.far_stride_bytes),
                                                     FITTED(memory.many_pages),
                                                     FIXED(memory.dram_time),
                                                     FITTED(memory.cache_time),
                                                     FITTED(memory.saturation_bytes),
                                                     FITTED(memory.intermediate_time),
                                                     FITTED(memory.second_read_time),
                                                     FITTED(memory.table_time),
                                                     FITTED(memory.lookup_run_bytes),
                                                     FIXED(memory.strided_lookup_loads),
                                                     FITTED(memory.cached_fraction),
                                                     FITTED(memory.intermediate_cached_fraction),
                                                     FITTED(memory.intermediate_miss_slope),
                                                     FITTED(throughput.issue),
                                                     FITTED(throughput.double_issue),
                                                     FITTED(throughput.local_access),
                                                     FITTED(throughput.bank_conflict),
                                                     FITTED(throughput.split_exchange),
                                                     FITTED(throughput.cache_line),
                                                     FIXED(throughput.min_local_bytes_per_cycle),
                                                     FITTED(latency.start),
                                                     FITTED(latency.cached_start),
                                                     FITTED(latency.prefetched_start),
                                                     FITTED(latency.exchange),
                                                     FITTED(latency.exchange_per_wave),
                                                     FITTED(latency.per_byte),
                                                     FITTED(latency.per_issue_cycle),
                                                     FITTED(latency.per_local_cycle),
                                                     FITTED(latency.per_instruction),
                                                     FITTED(latency.per_uncached_instruction),
                                                     FITTED(latency.cached_instruction_count),
                                                     FITTED(latency.per_interpreted_instruction),
                                                     FITTED(latency.task_fetch),
                                                     FITTED(latency.ring_buffer),
                                                     FITTED(latency.cluster_start),
                                                     FITTED(latency.cluster_member),
                                                     FITTED(latency.cluster_byte),
                                                     FITTED(latency.cluster_line),
                                                     FITTED(latency.cluster_request),
                                                     FITTED(latency.cluster_contention),
                                                     FITTED(latency.full_local_memory),
                                                     FITTED(latency.full_registers),
                                                     FITTED(latency.tail_rounds)};
static_assert(sizeof cost_weight_infos / sizeof *cost_weight_infos == COST_WEIGHT_COUNT, "each weight needs a name");
