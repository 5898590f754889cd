/* Occupancy, from the profile's limits on threads, registers and local memory. */
#include "library/planner/cost/occupancy.h"

#include "shared/support/integer_math.h"

static int64_t get_barrier_bytes(bool is_clustered) { return is_clustered ? IR_CLUSTER_BARRIER_BYTES : 0; }

static int64_t count_waves_by_registers(const struct profile *profile, int64_t register_count) {
  const struct allocation_rules *const rules = &profile->allocation;
  const int64_t wave_registers = round_up(register_count, rules->register_granule) * profile->wave_size;
  return profile->unit_registers / rules->scheduler_count / wave_registers * rules->scheduler_count;
}

int32_t count_resident_workgroups(const struct profile *profile, const struct tiled_pass *pass, int32_t thread_count) {
  const struct workgroup_counts *const counts = &pass->counts;
  const struct allocation_rules *const rules = &profile->allocation;
  const bool loads_from_cluster = counts->traffic[LOAD].space == SPACE_CLUSTER;
  const int64_t exchange_bytes =
      counts->exchange_elements * counts->scalar_bytes * (pass->tiling->splits_exchange ? 1 : 2);
  const int64_t reserved_bytes = counts->reserved_elements * 2 * counts->scalar_bytes;
  const int64_t received_bytes = loads_from_cluster ? (int64_t)counts->traffic[LOAD].bytes : 0;
  const int64_t min_bytes = maximum(exchange_bytes + reserved_bytes, received_bytes) +
                            get_barrier_bytes(loads_from_cluster || counts->traffic[STORE].space == SPACE_CLUSTER);
  if (min_bytes > profile->workgroup_local_bytes || counts->register_count > profile->thread_registers)
    return 0;
  const int64_t max_callback_threads = profile->policy.tiling.max_callback_threads;
  if (counts->calls_pointer && max_callback_threads && thread_count > max_callback_threads)
    return 0;
  /* Padding against bank conflicts is allowed a sixteenth of the exchange. */
  const int64_t padded_bytes = minimum(round_up(min_bytes + exchange_bytes / 16 + 1, rules->local_granule_bytes),
                                       profile->workgroup_local_bytes);
  const int64_t wave_count = divide_up(thread_count, profile->wave_size);
  int64_t count = minimum(profile->unit_workgroups, profile->unit_threads / (wave_count * profile->wave_size));
  const int64_t safe_register_count = (int64_t)(counts->register_count * (1 + profile->policy.tiling.register_margin));
  count = minimum(count, count_waves_by_registers(profile, counts->register_count) / wave_count);
  count = minimum(count, maximum(count_waves_by_registers(profile, safe_register_count) / wave_count, 1));
  count = minimum(count, profile->unit_local_bytes / (padded_bytes + rules->reserved_local_bytes));
  if (!counts->iteration_count || !count)
    return (int32_t)count;
  /* The iterations of a workgroup cannot run side by side, and a last round of few workgroups takes as long as any. */
  const int64_t unit_workgroups = divide_up(pass->workgroup_count / counts->iteration_count, profile->compute_units);
  return (int32_t)divide_up(unit_workgroups, divide_up(unit_workgroups, count));
}

int32_t get_local_limit_bytes(const struct profile *profile, int32_t resident_workgroups, bool is_clustered) {
  const struct allocation_rules *const rules = &profile->allocation;
  const int64_t granule_count = profile->unit_local_bytes / resident_workgroups / rules->local_granule_bytes;
  const int64_t bytes = granule_count * rules->local_granule_bytes - rules->reserved_local_bytes;
  return (int32_t)(minimum(bytes, profile->workgroup_local_bytes) - get_barrier_bytes(is_clustered));
}

int64_t get_launch_capacity(const struct profile *profile, int32_t thread_count) {
  return minimum(profile->launch_workgroups, profile->launch_threads / thread_count);
}
