/* The built-in device profiles. A GPU back end starts from the nearest one and overwrites what its driver reports. */
#include "shared/profiles/profile.h"

#include <string.h>

#include "shared/profiles/h100_weights.h"
#include "shared/profiles/h200_weights.h"
#include "shared/support/integer_math.h"

/* A row starts from the defaults of its family, and overrides some of them. */
#pragma GCC diagnostic ignored "-Woverride-init"

#define KIB 1024
#define MIB (INT64_C(1) << 20)

#define COMMON_DEFAULTS                                                                                                \
  .allocation.scheduler_count = 4, .allocation.register_granule = 8, .allocation.local_granule_bytes = 128,            \
  .burst_bytes = 64, .page_bytes = 2 * MIB, .policy.tiling.direct_twiddle_radix = 4,                                   \
  .policy.tiling.tile_bytes_per_register = 1.5, .policy.tiling.cache_bytes_per_lookup_entry = 256,                     \
  .policy.pipeline.min_time_ratio = 1.35, .policy.pipeline.min_item_count = 3,                                         \
  .policy.pipeline.min_items_in_cache = 3, .policy.pipeline.discard_cache_fraction = 0.5,                              \
  .policy.work_memory = {.fraction = 0.02, .large_fraction = 0.5, .large_bytes = 4e9, .ramp_bytes = 16e9},             \
  .policy.interpreter = {.latency_cycles = 600, .occupancy_cycles = 48, .fma_pair_weight = 0.5}, H100_WEIGHTS

/* In GB/s: the published peak of device memory, and the rates of a copy in it and in the last-level cache. */
#define BANDWIDTHS(peak, dram, cache)                                                                                  \
  .peak_gigabytes_per_second = (peak), .weights.gigabytes_per_second = (dram),                                         \
  .weights.memory.cache_time = (double)(dram) / (cache), .weights.memory.intermediate_time = 0.9 * (dram) / (cache)

/* No pipeline has been checked on AMD hardware, so only a forced or a tuned plan has one. */
#define AMD_DEFAULTS                                                                                                   \
  COMMON_DEFAULTS, .policy.tiling.tries_staging = true, .policy.tiling.register_margin = 0.2,                          \
                   .policy.tiling.merged_access_bytes = 16, .policy.pipeline.availability = AVAILABLE_IF_MEASURED,     \
                   .vendor = VENDOR_AMD, .workgroup_threads = 1024, .workgroup_local_bytes = 64 * KIB,                 \
                   .thread_registers = 128, .unit_threads = 2048, .unit_workgroups = 16, .bank_count = 32,             \
                   .cluster_workgroups = 1, .launch_workgroups = INT32_MAX, .launch_threads = UINT32_MAX
#define CDNA                                                                                                           \
  AMD_DEFAULTS, .policy.tiling.max_callback_threads = 512, .wave_size = 64, .unit_registers = 128 * KIB,               \
                .unit_local_bytes = 64 * KIB, .allocation.local_granule_bytes = 512, .single_lanes = 64,               \
                .double_lanes = 64, .memory_transfers_per_clock = 2
/* The generations before CDNA 2 have half of its registers. */
#define GCN                                                                                                            \
  CDNA, .unit_registers = 64 * KIB, .allocation.register_granule = 4, .double_lanes = 32,                              \
                                    .policy.tiling.max_callback_threads = 256
/* Each die has a private L2 cache, in front of the shared Infinity Cache. The L2 combines the short runs of
 * neighbouring tiles, at 2.4 times the bandwidth of the Infinity Cache, so their penalties are the H100's divided by
 * that. */
#define CDNA3                                                                                                          \
  CDNA, .die_count = 8, .cache_bytes = 256 * MIB, .memory_transfers_per_clock = 4,                                     \
      .weights.memory.saturation_bytes = 5000, .weights.memory.cache[0].run = 2.8, .weights.memory.cache[1].run = 5.4, \
      .weights.memory.cache[1].far_run = 5.5, .weights.memory.cache[1].paged_run = 11
/* A unit is a workgroup processor: two of RDNA's compute units. */
#define RDNA                                                                                                           \
  AMD_DEFAULTS, .wave_size = 32, .unit_local_bytes = 128 * KIB, .unit_registers = 128 * KIB, .single_lanes = 128,      \
      .allocation.local_granule_bytes = KIB, .allocation.register_granule = 16, .memory_transfers_per_clock = 16
#define RDNA3 RDNA, .unit_registers = 192 * KIB, .allocation.register_granule = 24, .double_lanes = 4
/* Prefetching, streaming, and splitting a few rows over clusters, have been measured only on NVIDIA GPUs. */
#define NVIDIA_POLICY                                                                                                  \
  .policy.tiling.tries_staging = true, .policy.tiling.row_split_occupancy = 0.25,                                      \
  .policy.tiling.max_spilled_registers = 10, .policy.pipeline.availability = AVAILABLE_BY_DEFAULT,                     \
  .policy.prefetch = {.cache_divisor = 7,                                                                              \
                      .min_grid_distances = 4,                                                                         \
                      .min_run_bytes = 1024,                                                                           \
                      .max_stride_alignment = 2048},                                                                   \
  .policy.streaming = {.min_store_ratio = 5, .min_retained_ratio = 0.64, .max_retained_ratio = 2.7},                   \
  .policy.cluster = {.min_time_ratio = 1.1,                                                                            \
                     .max_partition_count = 8,                                                                         \
                     .min_tile_bytes = 14 * KIB,                                                                       \
                     .min_idle_tile_bytes = 9 * KIB,                                                                   \
                     .max_tile_bytes = 136 * KIB,                                                                      \
                     .max_pass_bytes = 640 * KIB}
#define NVIDIA                                                                                                         \
  COMMON_DEFAULTS, NVIDIA_POLICY, .allocation.reserved_local_bytes = KIB, .vendor = VENDOR_NVIDIA, .wave_size = 32,    \
                                  .workgroup_threads = 1024, .thread_registers = 255, .unit_threads = 2048,            \
                                  .unit_workgroups = 32, .unit_registers = 64 * KIB, .bank_count = 32,                 \
                                  .launch_workgroups = INT32_MAX, .launch_threads = INT64_MAX, .single_lanes = 128,    \
                                  .cluster_workgroups = 1, .memory_transfers_per_clock = 2
/* The graphics chips. */
#define NVIDIA_GRAPHICS                                                                                                \
  NVIDIA, .workgroup_local_bytes = 99 * KIB, .unit_local_bytes = 100 * KIB, .unit_threads = 1536,                      \
      .unit_workgroups = 24, .double_lanes = 2
#define HOPPER                                                                                                         \
  NVIDIA, .workgroup_local_bytes = 227 * KIB, .compute_units = 132, .unit_local_bytes = 228 * KIB, .double_lanes = 64, \
      .cluster_workgroups = 16, .megahertz = 1980, .cache_bytes = 50 * MIB

static const struct profile profiles[] = {
    {"cpu",
     VENDOR_CPU,
     COMMON_DEFAULTS,
     .policy.tiling.max_unsplit_column_length = 1024,
     .policy.pipeline.availability = AVAILABLE_IF_FORCED,
     .weights.latency.per_interpreted_instruction = 6,
     .wave_size = 16,
     .workgroup_threads = 256,
     .workgroup_local_bytes = 256 * KIB,
     .thread_registers = 256,
     .compute_units = 1,
     .unit_threads = 256,
     .unit_workgroups = 1,
     .unit_local_bytes = 256 * KIB,
     .unit_registers = 64 * KIB,
     .bank_count = 1,
     .single_lanes = 8,
     .double_lanes = 4,
     .cluster_workgroups = 1,
     .megahertz = 3000,
     .weights.gigabytes_per_second = 20,
     .cache_bytes = 16 * MIB,
     .launch_workgroups = INT32_MAX,
     .launch_threads = INT64_MAX},
    {"gfx906", GCN, .compute_units = 60, .megahertz = 1725, .cache_bytes = 4 * MIB, BANDWIDTHS(1024, 800, 1700)},
    {"gfx908", GCN, .compute_units = 120, .megahertz = 1500, .cache_bytes = 8 * MIB, BANDWIDTHS(1229, 1000, 3000)},
    {"gfx90a", CDNA, .compute_units = 104, .megahertz = 1700, .cache_bytes = 8 * MIB, BANDWIDTHS(1638, 1300, 3500)},
    {"gfx942", CDNA3, .compute_units = 304, .megahertz = 2100, BANDWIDTHS(5325, 4000, 4800)},
    {"gfx942", CDNA3, .compute_units = 228, .die_count = 6, .megahertz = 2100,
     BANDWIDTHS(5325, 2900, 3500)}, /* MI300A */
    {"gfx950", CDNA3, .workgroup_local_bytes = 160 * KIB, .unit_local_bytes = 160 * KIB, .bank_count = 64,
     .allocation.local_granule_bytes = 1280, .compute_units = 256, .megahertz = 2400, BANDWIDTHS(8000, 5600, 6700)},
    {"gfx1030", RDNA, .compute_units = 40, .double_lanes = 8, .megahertz = 2200, .cache_bytes = 128 * MIB,
     BANDWIDTHS(512, 450, 1400)},
    {"gfx1100", RDNA3, .compute_units = 48, .megahertz = 2400, .cache_bytes = 96 * MIB, BANDWIDTHS(960, 850, 2200)},
    {"gfx1151", RDNA3, .compute_units = 20, .megahertz = 2900, .cache_bytes = 32 * MIB, .memory_transfers_per_clock = 8,
     BANDWIDTHS(256, 210, 900)},
    {"gfx1201", RDNA3, .compute_units = 32, .megahertz = 2900, .cache_bytes = 64 * MIB, BANDWIDTHS(640, 580, 1700)},
    /* The limits are the compiler's. The rates are estimates, which a calibration should replace. */
    {"gfx1250", RDNA, .workgroup_local_bytes = 320 * KIB, .unit_local_bytes = 320 * KIB,
     .allocation.local_granule_bytes = 2 * KIB, .compute_units = 256, .double_lanes = 4, .megahertz = 2400,
     .cache_bytes = 192 * MIB, .memory_transfers_per_clock = 0, BANDWIDTHS(19600, 14000, 20000)},
    {"sm_80", NVIDIA, .workgroup_local_bytes = 163 * KIB, .compute_units = 108, .unit_local_bytes = 164 * KIB,
     .single_lanes = 64, .double_lanes = 32, .megahertz = 1410, .cache_bytes = 40 * MIB, BANDWIDTHS(1935, 1700, 2500)},
    {"sm_86", NVIDIA_GRAPHICS, .unit_workgroups = 16, .compute_units = 82, .megahertz = 1695, .cache_bytes = 6 * MIB,
     BANDWIDTHS(936, 840, 2300)},
    {"sm_89", NVIDIA_GRAPHICS, .compute_units = 128, .megahertz = 2520, .cache_bytes = 72 * MIB,
     BANDWIDTHS(1008, 910, 4500)},
    {"sm_90", HOPPER, .peak_gigabytes_per_second = 3352},
    {"sm_90", HOPPER, .peak_gigabytes_per_second = 4800, H200_WEIGHTS},
    {"sm_100", NVIDIA, .workgroup_local_bytes = 227 * KIB, .compute_units = 148, .unit_local_bytes = 228 * KIB,
     .double_lanes = 64, .cluster_workgroups = PORTABLE_CLUSTER_SIZE, .megahertz = 1965, .cache_bytes = 253 * MIB / 2,
     BANDWIDTHS(7672, 6500, 9000)},
    {"sm_120", NVIDIA_GRAPHICS, .compute_units = 170, .cluster_workgroups = PORTABLE_CLUSTER_SIZE, .megahertz = 2407,
     .cache_bytes = 96 * MIB, BANDWIDTHS(1792, 1550, 5500)},
};

const struct profile *profile_get_builtin(size_t index) {
  return index < sizeof profiles / sizeof *profiles ? &profiles[index] : nullptr;
}

const struct profile *profile_find(const char *name) {
  for (size_t i = 0; profile_get_builtin(i); i++)
    if (strcmp(profiles[i].name, name) == 0)
      return &profiles[i];
  return nullptr;
}

void profile_set_units(struct profile *profile, int32_t unit_count) {
  for (size_t i = 0; profile_get_builtin(i) && profile->compute_units != unit_count; i++)
    if (strcmp(profiles[i].name, profile->name) == 0 && profiles[i].compute_units == unit_count)
      *profile = profiles[i];
  profile->compute_units = unit_count;
}

/* The products of one chip differ by less. They keep the same plans, and so can share precompiled kernels. */
static bool is_other_rate(double reported, double expected) {
  constexpr double MAX_SIMILAR_RATIO = 1.2;
  return reported > 0 && (reported > MAX_SIMILAR_RATIO * expected || MAX_SIMILAR_RATIO * reported < expected);
}

static int32_t round_rate(int32_t rate) { return (int32_t)maximum((rate + 50) / 100 * 100, 100); }

/* Takes the weights of the target's built-in profile whose bandwidth is nearest. */
static void adopt_nearest_weights(struct profile *profile, int32_t peak_gigabytes_per_second) {
  for (const struct profile *other = profiles; other < profiles + sizeof profiles / sizeof *profiles; other++)
    if (strcmp(other->name, profile->name) == 0 &&
        magnitude(other->peak_gigabytes_per_second - peak_gigabytes_per_second) <
            magnitude(profile->peak_gigabytes_per_second - peak_gigabytes_per_second)) {
      profile->peak_gigabytes_per_second = other->peak_gigabytes_per_second;
      profile->weights = other->weights;
    }
}

/* The cache's bandwidth does not change with that of device memory. */
void profile_set_rates(struct profile *profile, int32_t megahertz, int32_t peak_gigabytes_per_second) {
  if (is_other_rate(megahertz, profile->megahertz))
    profile->megahertz = round_rate(megahertz);
  if (peak_gigabytes_per_second > 0)
    adopt_nearest_weights(profile, peak_gigabytes_per_second);
  if (!is_other_rate(peak_gigabytes_per_second, profile->peak_gigabytes_per_second))
    return;
  const int32_t rounded_peak = round_rate(peak_gigabytes_per_second);
  const double ratio = (double)rounded_peak / profile->peak_gigabytes_per_second;
  profile->peak_gigabytes_per_second = rounded_peak;
  profile->weights.gigabytes_per_second *= ratio;
  profile->weights.memory.cache_time *= ratio;
  profile->weights.memory.intermediate_time *= ratio;
  profile->weights.memory.table_time *= ratio;
}
