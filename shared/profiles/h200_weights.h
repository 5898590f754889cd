/* The cost weights that treefft-calibrate's fit gave for timings on an H200 (see docs/internals/cost-model.md), as
 * initialisers of a struct profile. */
#pragma once

#define H200_WEIGHTS                                                                                                   \
  .weights.gigabytes_per_second = 4839, .weights.launch_microseconds = 3.949, .weights.gap_microseconds = 0.7128,      \
  .weights.clear_microseconds = 2.957, .weights.task_nanoseconds = 4.795, .weights.memory.dram[0].run = 3.006,         \
  .weights.memory.dram[0].far_run = 0.2633, .weights.memory.dram[0].paged_run = 70.93,                                 \
  .weights.memory.dram[0].sector = 0.1519, .weights.memory.dram[0].burst = 0.01254,                                    \
  .weights.memory.dram[0].request = 0.002764, .weights.memory.dram[1].run = 0.07821,                                   \
  .weights.memory.dram[1].far_run = 0.996, .weights.memory.dram[1].paged_run = 3.91,                                   \
  .weights.memory.dram[1].sector = 3.602, .weights.memory.dram[1].burst = 0.001973,                                    \
  .weights.memory.dram[1].request = 0.009404, .weights.memory.cache[0].run = 9.679,                                    \
  .weights.memory.cache[0].far_run = 0.5264, .weights.memory.cache[0].paged_run = 0.6088,                              \
  .weights.memory.cache[0].sector = 0.02262, .weights.memory.cache[0].burst = 0.501,                                   \
  .weights.memory.cache[0].request = 0.06718, .weights.memory.cache[1].run = 3.403,                                    \
  .weights.memory.cache[1].far_run = 6.631, .weights.memory.cache[1].paged_run = 12.92,                                \
  .weights.memory.cache[1].sector = 1.428, .weights.memory.cache[1].burst = 0.01688,                                   \
  .weights.memory.cache[1].request = 1.614, .weights.memory.far_stride_bytes = 8.152e+05,                              \
  .weights.memory.many_pages = 42, .weights.memory.dram_time = 0.97, .weights.memory.cache_time = 1.136,               \
  .weights.memory.saturation_bytes = 2721, .weights.memory.intermediate_time = 0.7009,                                 \
  .weights.memory.second_read_time = 0.515, .weights.memory.table_time = 0.1678,                                       \
  .weights.memory.lookup_run_bytes = 26.87, .weights.memory.strided_lookup_loads = 12,                                 \
  .weights.memory.cached_fraction = 0.04154, .weights.memory.intermediate_cached_fraction = 0.08434,                   \
  .weights.memory.intermediate_miss_slope = 1.709, .weights.throughput.issue = 0.6306,                                 \
  .weights.throughput.double_issue = 1.073, .weights.throughput.local_access = 1.099,                                  \
  .weights.throughput.bank_conflict = 0.04847, .weights.throughput.split_exchange = 0.1,                               \
  .weights.throughput.cache_line = 2.18, .weights.throughput.min_local_bytes_per_cycle = 64,                           \
  .weights.latency.start = 3359, .weights.latency.cached_start = 40.9, .weights.latency.prefetched_start = 2672,       \
  .weights.latency.exchange = 287.6, .weights.latency.exchange_per_wave = 0.1855,                                      \
  .weights.latency.per_byte = 0.0003801, .weights.latency.per_issue_cycle = 0.8673,                                    \
  .weights.latency.per_local_cycle = 0.4862, .weights.latency.per_instruction = 0.2804,                                \
  .weights.latency.per_uncached_instruction = 1.325, .weights.latency.cached_instruction_count = 506.6,                \
  .weights.latency.per_interpreted_instruction = 0, .weights.latency.task_fetch = 983.3,                               \
  .weights.latency.ring_buffer = 1241, .weights.latency.cluster_start = 344.4,                                         \
  .weights.latency.cluster_member = 642.3, .weights.latency.cluster_byte = 0.0522,                                     \
  .weights.latency.cluster_line = 3.51, .weights.latency.cluster_request = 5.725,                                      \
  .weights.latency.cluster_contention = 0.0005126, .weights.latency.full_local_memory = 0.1487,                        \
  .weights.latency.full_registers = 0.3199, .weights.latency.tail_rounds = 1.095
