/* Plans for a target's profile as its device would, and compiles the kernels that the cache lacks. */
#include "library/runtime/compile/precompile.h"

#include <stdlib.h>

#include "library/backend/gpu/compiler/compiler.h"
#include "library/runtime/compile/kernel_binary.h"
#include "library/runtime/planning.h"
#include "library/runtime/wisdom_access.h"
#include "shared/layout/layout.h"
#include "shared/support/error.h"

constexpr int MAX_RATE = 1000000;

struct precompile_job {
  const treefft_problem *problem;
  const treefft_options *options;
  const treefft_target *target;
  struct profile profile;
};

static treefft_status get_profile(const treefft_target *target, struct profile *profile) {
  TRY(target_get_profile(target->name, profile));
  if (target->units < 0)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "target.units is %d; it must not be negative", target->units);
  if (target->cache_bytes > INT64_MAX)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "target.cache_bytes is %zu; it must be less than 2^63", target->cache_bytes);
  if (target->megahertz < 0 || target->gigabytes_per_second < 0 || target->megahertz > MAX_RATE ||
      target->gigabytes_per_second > MAX_RATE)
    return FAIL(TREEFFT_INVALID_ARGUMENT,
                "target.megahertz is %d and target.gigabytes_per_second is %d; each must be from 0 to %d",
                target->megahertz, target->gigabytes_per_second, MAX_RATE);
  if (target->units)
    profile_set_units(profile, target->units);
  profile_set_rates(profile, target->megahertz, target->gigabytes_per_second);
  if (target->cache_bytes)
    profile->cache_bytes = (int64_t)target->cache_bytes;
  return TREEFFT_SUCCESS;
}

static treefft_status compile_for_job(struct arena *arena, const void *context, const struct ir_kernel *ir,
                                      struct binary *binary) {
  const struct precompile_job *const job = context;
  return compile_within_spill_limit(arena, job->target->hipcc ? compile_with_hipcc : compile_for_target, &job->profile,
                                    ir, binary);
}

static treefft_status report_kernel(const struct precompile_job *job, const struct kernel_binary *binary,
                                    bool is_compiled) {
  struct kernel_report report;
  TRY(binary_get_report(job->profile.vendor, &binary->binary, &report));
  const treefft_kernel_info info = {.name = binary->config.name,
                                    .compiled = is_compiled,
                                    .threads = binary->config.threads,
                                    .registers = (int)report.registers,
                                    .spilled_registers = (int)report.spilled_registers,
                                    .local_bytes = (size_t)binary->config.local_bytes,
                                    .scratch_bytes = (size_t)report.scratch_bytes,
                                    .code_bytes = binary->binary.bytes};
  job->target->on_kernel(job->target->context, &info);
  return TREEFFT_SUCCESS;
}

/* The caller frees the binary, even after a failure. */
static treefft_status precompile_kernel(const struct precompile_job *job, const struct kernel_program *program,
                                        struct kernel_binary *binary) {
  const bool is_cached = kernel_binary_find(program, job->profile.name, binary);
  if (!is_cached) {
    TRY(kernel_binary_build(program, job->options, &(struct kernel_compiler){compile_for_job, job}, binary));
    TRY(kernel_binary_save(program, job->profile.name, binary, STORE_DURABLY));
  } else if (job->options->on_source) {
    TRY(kernel_binary_build(program, job->options, nullptr, binary));
  }
  return job->target->on_kernel ? report_kernel(job, binary, !is_cached) : TREEFFT_SUCCESS;
}

static void precompile_plan(struct arena *arena, void *context) {
  const struct precompile_job *const job = context;
  const struct planning_target target = {&job->profile, wisdom_format_target_prefix(arena, &job->profile), true};
  const struct schedule schedule = plan_request(arena, &target, job->problem, job->options, nullptr);
  for (int i = 0; i < schedule.launch_count; i++) {
    struct kernel_binary binary = {};
    const treefft_status status = precompile_kernel(job, schedule.launch[i].kernel, &binary);
    free(binary.binary.data);
    arena_require(arena, status);
  }
}

treefft_status precompile_problem(const treefft_problem *problem, const treefft_options *options,
                                  const treefft_target *target) {
  struct precompile_job job = {.problem = problem, .options = options, .target = target};
  TRY(get_profile(target, &job.profile));
  if (!target_supports_function_pointers(&job.profile) && layout_has_function_callback(problem))
    return FAIL(TREEFFT_UNSUPPORTED, "%s cannot call a callback through a function pointer: give it as source",
                job.profile.name);
  if (job.profile.vendor == VENDOR_AMD && layout_has_linked_callback(problem))
    return FAIL(TREEFFT_UNSUPPORTED, "a linked callback cannot be precompiled for %s: HIP's linker needs the device",
                job.profile.name);
  TRY(target_check_linked_callbacks(&job.profile, problem));
  return arena_run_temporary(precompile_plan, &job);
}
