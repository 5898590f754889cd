/* Checks a launch against the profile's limits, and distributes its clusters over host threads. */
#include <inttypes.h>
#include <sched.h>
#include <stdatomic.h>

#include "library/backend/cpu/fp_environment.h"
#include "library/backend/cpu/sanitizer/sanitizer.h"
#include "library/backend/cpu/settings.h"
#include "library/backend/cpu/thread_pool.h"
#include "shared/support/error.h"
#include "shared/support/integer_math.h"

enum {
  MIN_COST_PER_THREAD = 1 << 20, /* the least module->cost that justifies waking a worker */
  BATCHES_PER_THREAD = 16        /* a batch is a range of adjacent clusters, which share cache lines */
};

struct launch_job {
  const struct module *module;
  const struct launch *launch;
  int64_t cluster_count, batch_size;
  bool is_single_threaded;
  atomic_int_fast64_t next_cluster;
  bool is_deadlocked;
};

static bool run_cluster(const struct launch_job *job, const struct cluster_state *cluster, int64_t index) {
  cluster_start(cluster, index);
  for (int wait_rounds = 0;;) {
    const enum workgroup_status status = cluster_advance(cluster);
    if (status == WORKGROUP_DONE)
      return true;
    wait_rounds = status == WORKGROUP_WAITING && job->is_single_threaded ? wait_rounds + 1 : 0;
    /* On one host thread, only the cluster's own workgroups could still signal, and each of them has run. */
    if (wait_rounds > DEADLOCK_ROUND_LIMIT)
      return false;
    if (status == WORKGROUP_WAITING)
      sched_yield();
  }
}

static void run_cluster_batches(void *context) {
  struct launch_job *const job = context;
  struct cluster_state cluster;
  if (!cluster_create(&cluster, job->module, job->launch))
    return;
  const struct fp_environment saved_environment = enter_default_fp_environment();
  for (int64_t first = 0; (first = atomic_fetch_add(&job->next_cluster, job->batch_size)) < job->cluster_count;)
    for (int64_t index = first; index < first + job->batch_size && index < job->cluster_count && !job->is_deadlocked;
         index++)
      if (!run_cluster(job, &cluster, index))
        job->is_deadlocked = true;
  restore_fp_environment(&saved_environment);
  cluster_destroy(&cluster);
}

static treefft_status check_limits(const struct profile *profile, const struct launch_config *config,
                                   int64_t workgroup_count) {
  const struct {
    const char *description;
    int64_t amount, limit;
  } limits[] = {{"threads in a workgroup", config->threads, profile->workgroup_threads},
                {"bytes of local memory", config->local_bytes, profile->workgroup_local_bytes},
                {"workgroups in a cluster", config->cluster, profile->cluster_workgroups},
                {"workgroups", workgroup_count, profile->launch_workgroups},
                {"workgroups of its size", workgroup_count, profile->launch_threads / config->threads}};
  for (size_t i = 0; i < sizeof limits / sizeof *limits; i++)
    if (limits[i].amount > limits[i].limit)
      return FAIL(TREEFFT_DEVICE_ERROR, "kernel %s requires %" PRId64 " %s, but %s allows %" PRId64, config->name,
                  limits[i].amount, limits[i].description, profile->name, limits[i].limit);
  if (workgroup_count < 1 || workgroup_count % config->cluster != 0)
    return FAIL(TREEFFT_DEVICE_ERROR,
                "kernel %s requires %" PRId64 " workgroups, which is not a positive multiple of %d", config->name,
                workgroup_count, config->cluster);
  return TREEFFT_SUCCESS;
}

treefft_status module_launch(const struct device *device, const struct module *module, const struct launch *launch) {
  const struct launch_config *const config = &module->kernel.config;
  TRY(check_limits(&device->profile, config, launch->workgroup_count));
  if (module->checked) {
    const struct fp_environment saved_environment = enter_default_fp_environment();
    const treefft_status status = run_checked_launch(&device->profile, module, launch);
    restore_fp_environment(&saved_environment);
    return status;
  }

  struct launch_job job = {module, launch, .cluster_count = launch->workgroup_count / config->cluster};
  const int64_t useful_thread_count =
      minimum(module->cost, MIN_COST_PER_THREAD) * launch->workgroup_count / MIN_COST_PER_THREAD;
  const int64_t host_thread_count = useful_thread_count < 2 ? 1
                                                            : minimum(minimum(useful_thread_count, job.cluster_count),
                                                                      cpu_get_settings()->max_thread_count);
  job.is_single_threaded = host_thread_count == 1;
  job.batch_size =
      job.is_single_threaded ? job.cluster_count : 1 + job.cluster_count / (host_thread_count * BATCHES_PER_THREAD);
  thread_pool_run(run_cluster_batches, &job, (int32_t)host_thread_count - 1);
  /* A host thread that cannot allocate its frames leaves its clusters to the others. */
  if (atomic_load(&job.next_cluster) < job.cluster_count)
    return FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory (%" PRIu32 " bytes per workgroup)", module->frame_bytes);
  if (job.is_deadlocked)
    return FAIL(TREEFFT_DEVICE_ERROR, "kernel %s: deadlock: no workgroup can signal the awaited counter", config->name);
  return TREEFFT_SUCCESS;
}
