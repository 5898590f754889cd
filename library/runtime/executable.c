/* Shares executables between equal plans, including plans that were destroyed recently. */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "library/runtime/assemble.h"
#include "library/runtime/planning.h"
#include "library/runtime/resources/recent.h"
#include "library/runtime/resources/registry.h"
#include "library/runtime/wisdom_access.h"
#include "shared/support/error.h"

/* Part of every key, so that incrementing it invalidates the shared executables. */
static _Atomic uint64_t generation;

/* The registry's resource is a pointer to this. */
struct shared_executable {
  struct resource_reference reference; /* each plan that uses the executable owns one such reference */
  max_align_t executable[];
};

/* Hashed as bytes. It embeds whole structs, so that no member can be omitted. The public structs have padding, which
 * build_key() clears where the compiler can; elsewhere, uncleared padding can only prevent sharing. */
struct executable_key {
  treefft_problem problem; /* the pointers in `problem` and `options` are null */
  treefft_options options;
  struct distributed_part part;
  XXH128_hash_t scheme, input_source, output_source, input_expression, output_expression, input_linked, output_linked;
  uint64_t generation;
};

static XXH128_hash_t hash_text(const char *text) {
  return text ? XXH3_128bits(text, strlen(text)) : (XXH128_hash_t){0};
}

static XXH128_hash_t hash_linked_callback(const treefft_linked_callback *callback) {
  return callback ? XXH3_128bits_withSeed(callback->code, callback->code_bytes, hash_text(callback->symbol).low64)
                  : (XXH128_hash_t){0};
}

static void build_key(const treefft_problem *problem, const treefft_options *options,
                      const struct distributed_part *part, struct executable_key *key) {
  memset(key, 0, sizeof *key);
  if (part)
    key->part = *part;
  key->problem = *problem;
  key->problem.input.source = key->problem.output.source = nullptr;
  key->problem.input.expression = key->problem.output.expression = nullptr;
  key->problem.input.linked = key->problem.output.linked = nullptr;
  key->options = *options;
  key->options.scheme = key->options.profile = key->options.context = nullptr;
  key->options.on_source = nullptr;
  /* Tuning has already finished and stored its result in the wisdom. */
  key->options.effort = TREEFFT_ESTIMATE;
  key->options.warmup = key->options.iterations = key->options.dispatches = 0;
  key->options.time_limit = 0;
  key->scheme = hash_text(options->scheme);
  key->input_source = hash_text(problem->input.source);
  key->output_source = hash_text(problem->output.source);
  key->input_expression = hash_text(problem->input.expression);
  key->output_expression = hash_text(problem->output.expression);
  key->input_linked = hash_linked_callback(problem->input.linked);
  key->output_linked = hash_linked_callback(problem->output.linked);
  key->generation = generation;
#if __has_builtin(__builtin_clear_padding)
  __builtin_clear_padding(key);
#endif
}

struct planning_job {
  const struct device *device;
  const treefft_problem *request;
  const treefft_options *options;
  const struct distributed_part *part;
  struct schedule schedule;
  /* Only to build an executable: */
  const struct epoch *epoch;
  struct shared_executable **resource;
};

static void run_planner(struct arena *arena, void *context) {
  struct planning_job *const job = context;
  const struct planning_target target = {&job->device->profile, wisdom_format_device(arena, job->device),
                                         device_uses_cache(job->device)};
  job->schedule = plan_request(arena, &target, job->request, job->options, job->part);
}

static void plan_and_assemble(struct arena *arena, void *context) {
  struct planning_job *const job = context;
  run_planner(arena, job);
  struct shared_executable *const shared = calloc(1, sizeof *shared + executable_get_bytes(&job->schedule));
  if (!shared)
    arena_fail(arena, TREEFFT_OUT_OF_MEMORY, "out of host memory (a plan)");
  *job->resource = shared;
  struct executable *const executable = (struct executable *)shared->executable;
  arena_require(arena, executable_assemble(executable, job->epoch, &job->schedule, job->request,
                                           &(struct compile_request){.options = job->options,
                                                                     .compilation = job->options->compilation}));
  shared->reference = (struct resource_reference){.epoch = job->epoch, .resource = job->resource};
  for (int i = 0; i < executable->launch_count; i++)
    shared->reference.device_bytes += executable->launch[i].kernel->device_bytes;
}

static treefft_status create_shared_executable(const struct epoch *epoch, const void *, const void *context,
                                               void *resource) {
  struct planning_job job = *(const struct planning_job *)context;
  job.epoch = epoch;
  job.resource = resource;
  return arena_run_temporary(plan_and_assemble, &job);
}

static void destroy_shared_executable(const struct epoch *, void *resource) {
  struct shared_executable *const shared = *(struct shared_executable **)resource;
  if (shared)
    executable_clear((struct executable *)shared->executable);
  free(shared);
}

treefft_status executable_create(struct executable **executable, const struct device *device,
                                 const treefft_problem *problem, const treefft_options *options,
                                 const struct distributed_part *part) {
  static const struct resource_type type = {sizeof(struct shared_executable *), create_shared_executable,
                                            destroy_shared_executable};
  static const treefft_options defaults;
  options = options ? options : &defaults;
  struct executable_key key;
  build_key(problem, options, part, &key);
  *executable = nullptr;
  const struct epoch *epoch = nullptr;
  TRY(epoch_acquire(device, &epoch));
  const struct planning_job job = {.device = epoch->device, .request = problem, .options = options, .part = part};
  const void *resource = nullptr;
  treefft_status status = registry_acquire(epoch, &type, &key, sizeof key, &job, &resource);
  if (status == TREEFFT_OUT_OF_MEMORY && recent_release_all())
    status = registry_acquire(epoch, &type, &key, sizeof key, &job, &resource);
  if (status == TREEFFT_SUCCESS)
    *executable = (struct executable *)(*(struct shared_executable *const *)resource)->executable;
  else
    registry_release(epoch);
  return status;
}

void executable_destroy(struct executable *executable) {
  if (!executable)
    return;
  const struct resource_reference reference =
      ((const struct shared_executable *)((char *)executable - offsetof(struct shared_executable, executable)))
          ->reference;
  /* The kernels may be retained for an equal plan, but the work memory must not be. */
  if (executable->work_bytes)
    epoch_trim_work_memory(reference.epoch);
  if (reference.epoch->detects_every_reset && device_uses_cache(executable->device))
    recent_retain(&reference);
  else
    resource_reference_release(&reference);
}

void executable_invalidate_all(void) {
  generation++;
  recent_release_all();
}

treefft_status executable_predict_work_bytes(const struct device *device, const treefft_problem *problem,
                                             const treefft_options *options, size_t *bytes) {
  struct planning_job job = {.device = device, .request = problem, .options = options};
  const treefft_status status = arena_run_temporary(run_planner, &job);
  *bytes = (size_t)job.schedule.work_bytes;
  return status;
}

size_t executable_get_work_bytes(const struct executable *executable) { return executable->work_bytes; }
const char *executable_get_text(const struct executable *executable) {
  return executable->is_interpreted ? executable->interpreted_text : executable->text;
}
