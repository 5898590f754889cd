/* Runs a checked launch on the calling thread. Clusters start in a shuffled but reproducible order. If the kernel uses
 * counters, several are resident at once and are scheduled at random. Half of them stall until they are the oldest,
 * which exposes a missing wait. */
#include <stdlib.h>
#include <string.h>

#include "library/backend/cpu/sanitizer/sanitizer.h"
#include "shared/support/error.h"

enum { MAX_RESIDENT_CLUSTERS = 32 };

struct resident_cluster {
  struct cluster_state cluster;
  struct cluster_sanitizer sanitizer;
  bool is_running, should_stall;
  int wait_rounds; /* consecutive rounds that it has waited as the oldest */
};

struct checked_launch {
  struct launch_sanitizer sanitizer;
  const struct module *module;
  struct resident_cluster residents[MAX_RESIDENT_CLUSTERS];
  int resident_count;
  size_t local_units; /* of one cluster */
  uint32_t *start_order;
  int64_t cluster_count, started_count;
  uint64_t random_state;
};

/* Returns a number in [0, limit), from the high bits of a linear congruential generator. */
static uint32_t draw_random(struct checked_launch *checked, uint64_t limit) {
  checked->random_state = checked->random_state * UINT64_C(6364136223846793005) + 1;
  return (uint32_t)((checked->random_state >> 32) * limit >> 32);
}

static void analyze_kernel(struct checked_launch *checked) {
  const struct ir_kernel *const kernel = &checked->module->kernel;
  int unit = MAX_ELEMENT_BYTES;
  checked->resident_count = 1;
  for (uint32_t index = 1; index < kernel->count; index++) {
    const struct ir_node *const node = &kernel->nodes[index];
    const int bytes = ir_storage_bytes(node->storage) * node->width;
    if (ir_is_local_access(node) && bytes < unit)
      unit = bytes;
    if (node->op == IR_FETCH_INCREMENT || node->op == IR_WAIT)
      checked->resident_count = MAX_RESIDENT_CLUSTERS;
    checked->sanitizer.has_cluster_exchange |= node->op == IR_CLUSTER_BARRIER;
  }
  checked->sanitizer.local_shift = __builtin_ctz((unsigned)unit);
  checked->local_units = (size_t)kernel->config.cluster * (size_t)(kernel->config.local_bytes / unit);
}

static bool allocate_launch_state(struct checked_launch *checked) {
  const struct module *const module = checked->module;
  checked->start_order = calloc((size_t)checked->cluster_count, sizeof *checked->start_order);
  if (!checked->start_order || !track_read_only_arguments(&checked->sanitizer, &module->kernel))
    return false;
  for (uint32_t i = 0; i < checked->cluster_count; i++) {
    const uint32_t other = draw_random(checked, i + 1);
    checked->start_order[i] = checked->start_order[other];
    checked->start_order[other] = i;
  }
  for (int i = 0; i < checked->resident_count; i++) {
    struct resident_cluster *const resident = &checked->residents[i];
    resident->sanitizer.local = malloc((checked->local_units + 1) * sizeof *resident->sanitizer.local);
    resident->sanitizer.workgroups =
        malloc((size_t)module->kernel.config.cluster * sizeof *resident->sanitizer.workgroups);
    if (!resident->sanitizer.local || !resident->sanitizer.workgroups ||
        !cluster_create(&resident->cluster, module, checked->sanitizer.launch))
      return false;
  }
  return true;
}

static void start_next_cluster(struct checked_launch *checked, struct resident_cluster *resident) {
  cluster_start(&resident->cluster, checked->start_order[checked->started_count++]);
  memset(resident->sanitizer.local, 0, checked->local_units * sizeof *resident->sanitizer.local);
  resident->sanitizer.timestamp = checked->sanitizer.clock++;
  resident->is_running = true;
  resident->should_stall = draw_random(checked, 2);
  for (int32_t rank = 0; rank < resident->cluster.size; rank++) {
    resident->sanitizer.workgroups[rank] = (struct workgroup_sanitizer){
        &checked->sanitizer, &resident->sanitizer, .current = {.rank = (uint16_t)rank, .barrier_epoch = 1}};
    resident->cluster.workgroups[rank].sanitizer = &resident->sanitizer.workgroups[rank];
  }
}

static bool has_lowest_timestamp(const struct checked_launch *checked, const struct resident_cluster *resident) {
  for (int i = 0; i < checked->resident_count; i++)
    if (checked->residents[i].is_running && checked->residents[i].sanitizer.timestamp < resident->sanitizer.timestamp)
      return false;
  return true;
}

static bool run_clusters(struct checked_launch *checked) {
  for (int64_t finished = 0; finished < checked->cluster_count;) {
    struct resident_cluster *const resident =
        &checked->residents[draw_random(checked, (uint64_t)checked->resident_count)];
    if (!resident->is_running && checked->started_count < checked->cluster_count)
      start_next_cluster(checked, resident);
    if (!resident->is_running)
      continue;
    resident->sanitizer.is_oldest = has_lowest_timestamp(checked, resident);
    if (resident->should_stall && !resident->sanitizer.is_oldest)
      continue;
    const enum workgroup_status status = cluster_advance(&resident->cluster);
    if (status == WORKGROUP_FAULTED)
      return false;
    resident->is_running = status != WORKGROUP_DONE;
    finished += status == WORKGROUP_DONE;
    /* A GPU guarantees progress only to workgroups that have started, so a wait may depend only on earlier ones. The
     * oldest cluster can therefore be unblocked only by its own workgroups. */
    resident->wait_rounds =
        status == WORKGROUP_WAITING && resident->sanitizer.is_oldest ? resident->wait_rounds + 1 : 0;
    if (resident->wait_rounds > (resident->cluster.size > 1 ? DEADLOCK_ROUND_LIMIT : 0)) {
      const struct workgroup_state *waiting = resident->cluster.workgroups;
      while (waiting->status != WORKGROUP_WAITING)
        waiting++;
      return report_fault(waiting, 0, "deadlock: no earlier workgroup is left to signal the awaited counter");
    }
  }
  return true;
}

treefft_status run_checked_launch(const struct profile *profile, const struct module *module,
                                  const struct launch *launch) {
  const struct launch_config *const config = &module->kernel.config;
  if (!launch->bounds)
    return FAIL(TREEFFT_INTERNAL_ERROR, "kernel %s: launch.bounds is NULL in the checked mode", config->name);
  struct checked_launch checked = {.sanitizer = {.profile = profile, .launch = launch},
                                   .module = module,
                                   .cluster_count = launch->workgroup_count / config->cluster,
                                   .random_state = module->kernel.count};
  analyze_kernel(&checked);
  treefft_status status = TREEFFT_SUCCESS;
  if (!allocate_launch_state(&checked))
    status = FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory for checking kernel %s", config->name);
  else if (!run_clusters(&checked))
    status = TREEFFT_DEVICE_ERROR;

  for (int i = 0; i < checked.resident_count; i++) {
    cluster_destroy(&checked.residents[i].cluster);
    free(checked.residents[i].sanitizer.workgroups);
    free(checked.residents[i].sanitizer.local);
  }
  for (int i = 0; i < IR_MAX_ARGUMENTS; i++)
    free(checked.sanitizer.usage[i]);
  free(checked.start_order);
  return status;
}
