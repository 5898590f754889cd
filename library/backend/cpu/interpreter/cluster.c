/* Interleaves the workgroups of a cluster. Their frames are contiguous, so the address of another workgroup's local
 * memory is a multiple of the frame size away. */
#include <stdlib.h>
#include <string.h>

#include "library/backend/cpu/sanitizer/sanitizer.h"

/* A launch that moves fewer bytes finds its data in cache, so prefetching would only slow it. */
enum { PREFETCH_THRESHOLD_BYTES = 6 << 20 };

bool cluster_create(struct cluster_state *cluster, const struct module *module, const struct launch *launch) {
  const struct launch_config *const config = &module->kernel.config;
  const size_t size = (size_t)config->cluster;
  *cluster = (struct cluster_state){malloc(size * (sizeof(struct workgroup_state) + module->frame_bytes) + CHUNK_BYTES),
                                    config->cluster};
  if (!cluster->workgroups)
    return false;
  char *frames = (char *)(cluster->workgroups + size);
  frames += -(uintptr_t)frames % CHUNK_BYTES;
  for (size_t rank = 0; rank < size; rank++) {
    struct workgroup_state *const workgroup = &cluster->workgroups[rank];
    *workgroup = (struct workgroup_state){.module = module, .frame = frames + rank * module->frame_bytes};
    memcpy(workgroup->frame, module->scalars, module->scalar_count * sizeof *module->scalars);
    for (int i = 0; i < config->argument_count; i++)
      get_fixed_scalar(workgroup, SCALAR_ARGUMENTS)[i] = launch->arguments[i];
    get_fixed_scalar(workgroup, SCALAR_PREFETCH_ENABLED)->integer =
        module->global_bytes > PREFETCH_THRESHOLD_BYTES / launch->workgroup_count;
    get_fixed_scalar(workgroup, SCALAR_LOCAL_MEMORY)->pointer = workgroup->frame + module->local_memory_offset;
    get_fixed_scalar(workgroup, SCALAR_CLUSTER_LOCAL_MEMORY)->pointer = frames + module->local_memory_offset;
  }
  return true;
}

void cluster_destroy(const struct cluster_state *cluster) { free(cluster->workgroups); }

void cluster_start(const struct cluster_state *cluster, int64_t index) {
  for (int32_t rank = 0; rank < cluster->size; rank++) {
    struct workgroup_state *const workgroup = &cluster->workgroups[rank];
    get_fixed_scalar(workgroup, SCALAR_WORKGROUP_INDEX)->integer = index * cluster->size + rank;
    workgroup->next = workgroup->module->code;
    workgroup->status = WORKGROUP_READY;
  }
}

enum workgroup_status cluster_advance(const struct cluster_state *cluster) {
  int32_t counts[WORKGROUP_FAULTED] = {0};
  for (int32_t rank = 0; rank < cluster->size; rank++) {
    struct workgroup_state *const workgroup = &cluster->workgroups[rank];
    if (workgroup->status == WORKGROUP_READY || workgroup->status == WORKGROUP_WAITING)
      workgroup->status = workgroup->module->run(workgroup);
    if (workgroup->status == WORKGROUP_FAULTED)
      return WORKGROUP_FAULTED;
    counts[workgroup->status]++;
  }
  if (counts[WORKGROUP_DONE] == cluster->size)
    return WORKGROUP_DONE;
  if (counts[WORKGROUP_READY] || counts[WORKGROUP_WAITING])
    return counts[WORKGROUP_READY] ? WORKGROUP_READY : WORKGROUP_WAITING;
  for (int32_t rank = 0; rank < cluster->size; rank++) {
    struct workgroup_state *const workgroup = &cluster->workgroups[rank];
    if (workgroup->status == WORKGROUP_AT_CLUSTER_BARRIER) {
      workgroup->status = WORKGROUP_READY;
    } else if (workgroup->sanitizer) {
      report_fault(workgroup, 0, "the workgroup exits while others in its cluster wait at a cluster barrier");
      return WORKGROUP_FAULTED;
    }
  }
  return WORKGROUP_READY;
}
