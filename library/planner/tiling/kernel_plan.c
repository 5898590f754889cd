/* Derives a kernel's configuration and tile programs from its tilings and its tuning parameters. */
#include "library/planner/tiling/kernel_plan.h"

#include "kernels/launch/pipeline.h"
#include "library/planner/cost/cost_model.h"
#include "library/planner/cost/occupancy.h"
#include "library/planner/tiling/tile_setup.h"
#include "shared/support/integer_math.h"

static bool has_task_queue(const struct kernel_plan *kernel) {
  return fusion_get_traits(kernel->config.mode)->has_task_queue;
}

static void configure_pipeline(struct kernel_plan *kernel, const struct profile *profile) {
  struct kernel_config *const config = &kernel->config;
  const struct fused_intermediate *const intermediate = &kernel->intermediate;
  int64_t *const margin = &kernel->parameters.value[PARAMETER_DISTANCE_MARGIN];
  pipeline_set_distance(config, intermediate->item_count, *margin, intermediate->is_in_work_memory);
  *margin = config->pipeline_distance - pipeline_count_item_tasks(config);
  config->ring_stride = config->ring_slot_count ? intermediate->item_bytes / intermediate->element_bytes : 0;
  config->discards_ring = (double)(config->ring_slot_count * intermediate->item_bytes) >
                          profile->policy.pipeline.discard_cache_fraction * (double)profile->cache_bytes;
}

/* Whether the tile has short runs that end within a cache line, of which a neighbouring tile has the rest. */
static bool shares_cache_lines(const struct tiled_pass *pass) {
  constexpr double MAX_SHORT_RUN_BYTES = 8 * LINE_BYTES;
  bool is_shared = false;
  for (const struct traffic *traffic = pass->counts.traffic; traffic <= &pass->counts.traffic[STORE]; traffic++)
    is_shared |= traffic->run_bytes <= MAX_SHORT_RUN_BYTES &&
                 ((int64_t)traffic->run_bytes | (int64_t)traffic->stride_bytes) % LINE_BYTES != 0;
  return is_shared;
}

static void apply_parameters(struct kernel_plan *kernel, const struct profile *profile) {
  int64_t *const value = kernel->parameters.value;
  kernel->config.resident_workgroups = (int32_t)value[PARAMETER_RESIDENT_WORKGROUPS];
  const bool groups_tiles = kernel->config.mode == FUSION_NONE && shares_cache_lines(kernel->pass[0]);
  kernel->config.die_count = (int8_t)(groups_tiles ? profile->die_count : 0);
  if (kernel->config.pass_count > 1 || !kernel->pass[0]->can_be_diagonal)
    value[PARAMETER_IS_DIAGONAL] = 0;
  if (!kernel->pass[0]->prefetch_distance)
    value[PARAMETER_PREFETCH_DISTANCE] = 0;
  if (has_task_queue(kernel))
    configure_pipeline(kernel, profile);
  else
    value[PARAMETER_DISTANCE_MARGIN] = 0;
}

/* A pipeline's task has probably finished once as many more have started as the device holds at a time. */
bool kernel_plan_set_defaults(struct kernel_plan *kernel, const struct profile *profile) {
  struct kernel_config *const config = &kernel->config;
  config->thread_count = 0;
  for (int p = 0; p < config->pass_count; p++)
    config->thread_count = (int32_t)maximum(config->thread_count, kernel->pass[p]->tiling->thread_count);
  int64_t resident_workgroups = INT32_MAX;
  for (int p = 0; p < config->pass_count; p++) {
    resident_workgroups =
        minimum(resident_workgroups, count_resident_workgroups(profile, kernel->pass[p], config->thread_count));
    if (config->mode != FUSION_NONE)
      config->workgroups_per_item[p] = (int32_t)(kernel->pass[p]->workgroup_count / kernel->intermediate.item_count);
  }
  if (!resident_workgroups)
    return false;
  kernel->parameters = (struct tuning_parameters){{
      [PARAMETER_RESIDENT_WORKGROUPS] = resident_workgroups,
      [PARAMETER_PADS_LOCAL_MEMORY] = true,
      [PARAMETER_DIRECT_TWIDDLE_RADIX] = profile->policy.tiling.direct_twiddle_radix,
      [PARAMETER_STREAMS_LOADS] = has_task_queue(kernel),
      [PARAMETER_STREAMS_STORES] = has_task_queue(kernel),
      [PARAMETER_DISTANCE_MARGIN] = profile->compute_units * resident_workgroups,
      [PARAMETER_PREFETCH_DISTANCE] = kernel->pass[0]->prefetch_distance,
  }};
  apply_parameters(kernel, profile);
  return true;
}

/* The register count is only an estimate, and the compiler can manage with fewer, so half of it has to fit. The size of
 * local memory is exact. */
bool kernel_plan_set_parameters(struct kernel_plan *kernel, const struct profile *profile,
                                const struct tuning_parameters *parameters) {
#define X(parameter, name, max_value) max_value,
  static const int64_t max_values[PARAMETER_COUNT] = {TUNING_PARAMETERS(X)};
#undef X
  for (int i = 0; i < PARAMETER_COUNT; i++)
    if (parameters->value[i] > max_values[i])
      return false;
  const int64_t resident_workgroups = parameters->value[PARAMETER_RESIDENT_WORKGROUPS];
  for (int p = 0; p < kernel->config.pass_count; p++) {
    struct tiled_pass pass = *kernel->pass[p];
    pass.counts.register_count = (pass.counts.register_count + 1) / 2;
    if (resident_workgroups < 1 ||
        resident_workgroups > count_resident_workgroups(profile, &pass, kernel->config.thread_count))
      return false;
  }
  kernel->parameters = *parameters;
  apply_parameters(kernel, profile);
  return true;
}

/* How much of a pipeline's intermediate is live at one time. */
static int64_t get_live_intermediate_bytes(const struct kernel_plan *kernel) {
  const struct kernel_config *const config = &kernel->config;
  const int64_t item_bytes = kernel->intermediate.item_bytes;
  return config->ring_slot_count
             ? config->ring_slot_count * item_bytes
             : (config->pass_count - 1) * config->pipeline_distance * item_bytes / pipeline_count_item_tasks(config);
}

double kernel_plan_estimate_seconds(const struct kernel_plan *kernel, const struct profile *profile) {
  return cost_estimate_kernel(profile, &kernel->config, kernel->pass,
                              has_task_queue(kernel) ? get_live_intermediate_bytes(kernel) : 0);
}

int64_t kernel_plan_count_workgroups(const struct kernel_plan *kernel) {
  const struct fusion_traits *const traits = fusion_get_traits(kernel->config.mode);
  return traits->count_workgroups ? traits->count_workgroups(&kernel->config, kernel->intermediate.item_count)
                                  : kernel->pass[0]->workgroup_count;
}

void kernel_plan_write_tile(const struct kernel_plan *kernel, const struct profile *profile, int pass,
                            const struct problem *problem, struct tile_program *tile) {
  const int64_t *const value = kernel->parameters.value;
  tile_program_init(tile, problem);
  tile->tiling = *kernel->pass[pass]->tiling;
  if (tile->tiling.has_dynamic_length)
    tile->axis[tile->rank - 1].length = 0;
  tile->local_limit_bytes = get_local_limit_bytes(profile, kernel->config.resident_workgroups, tile_is_clustered(tile));
  tile->bank_count = (int16_t)(value[PARAMETER_PADS_LOCAL_MEMORY] ? profile->bank_count : 0);
  tile->prefetch_distance = (int16_t)(pass == 0 ? value[PARAMETER_PREFETCH_DISTANCE] : 0);
  tile->direct_twiddle_radix = (int16_t)value[PARAMETER_DIRECT_TWIDDLE_RADIX];
  tile->is_diagonal = value[PARAMETER_IS_DIAGONAL];
  for (int side = LOAD; side <= STORE; side++) {
    struct operand *const operand = &tile->operand[side];
    operand->merged_access_bytes = (int8_t)profile->policy.tiling.merged_access_bytes;
    if (operand->space == SPACE_INTERMEDIATE)
      operand->caching = IR_COHERENT;
    else if (operand->space == SPACE_EXTERNAL && value[PARAMETER_STREAMS_LOADS + side])
      operand->caching = IR_STREAMING;
  }
}
