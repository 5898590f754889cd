/* The two tiers of execution: see docs/compilation.md. */
#include "library/runtime/tiers.h"

#include <math.h>
#include <stdatomic.h>

#include "library/runtime/compile/compile_queue.h"
#include "library/runtime/compile/interpreted_kernel.h"
#include "library/runtime/resources/registry.h"
#include "shared/support/error.h"
#include "shared/support/integer_math.h"
#include "shared/support/parallel.h"

constexpr double MAX_INTERPRETED_SECONDS = 1e-3;
/* The compilation that crosses this limit still completes, which brings the total to about a second. */
constexpr int64_t EAGER_MICROSECONDS = 700'000;

/* The wall time for which planning has waited for the compiler. Concurrent waits count once. */
static _Atomic int64_t waited_microseconds, last_wait_end;

static int64_t get_microseconds(void) { return (int64_t)(get_wall_seconds() * 1e6); }

static void record_wait(int64_t start) {
  const int64_t end = get_microseconds();
  waited_microseconds += maximum(end - maximum(start, atomic_exchange(&last_wait_end, end)), 0);
}

struct kernel_acquisition {
  struct executable *executable;
  const struct epoch *epoch;
  const struct schedule *schedule;
  const struct compile_request *request; /* null to take only the kernels that need no compiling */
  double max_interpreted_seconds;
};

static treefft_status acquire_compiled_kernel(void *context, int64_t index) {
  const struct kernel_acquisition *const acquisition = context;
  struct prepared_launch *const launch = &acquisition->executable->launch[index];
  const struct loaded_kernel *kernel = launch->kernel;
  if (!kernel)
    TRY(loaded_kernel_acquire(acquisition->epoch, acquisition->schedule->launch[index].kernel, acquisition->request,
                              &kernel));
  launch->kernel = kernel;
  return TREEFFT_SUCCESS;
}

static int count_missing_kernels(const struct executable *executable) {
  int count = 0;
  for (int i = 0; i < executable->launch_count; i++)
    count += !executable->launch[i].kernel;
  return count;
}

static treefft_status acquire_interpreted_kernel(void *context, int64_t index) {
  const struct kernel_acquisition *const acquisition = context;
  const struct kernel_launch *const scheduled = &acquisition->schedule->launch[index];
  struct prepared_launch *const launch = &acquisition->executable->launch[index];
  return launch->kernel ? TREEFFT_SUCCESS
                        : interpreted_kernel_acquire(acquisition->epoch, scheduled->kernel, scheduled->workgroup_count,
                                                     acquisition->max_interpreted_seconds, &launch->interpreted_kernel);
}

/* Interprets all of the missing kernels, or none. */
static treefft_status try_interpreter(struct kernel_acquisition *acquisition, bool will_compile) {
  struct executable *const executable = acquisition->executable;
  acquisition->max_interpreted_seconds = will_compile ? MAX_INTERPRETED_SECONDS : INFINITY;
  TRY(parallel_try(executable->launch_count, count_missing_kernels(executable), acquire_interpreted_kernel,
                   acquisition));
  double seconds = 0;
  for (int i = 0; i < executable->launch_count; i++) {
    const struct prepared_launch *const launch = &executable->launch[i];
    if (launch->kernel)
      continue;
    if (!launch->interpreted_kernel)
      return TREEFFT_SUCCESS;
    seconds += interpreted_kernel_estimate_seconds(launch->interpreted_kernel,
                                                   acquisition->schedule->launch[i].workgroup_count);
  }
  if (seconds > acquisition->max_interpreted_seconds)
    return TREEFFT_SUCCESS;
  executable->is_interpreted = true;
  for (struct prepared_launch *launch = executable->launch; launch < executable->launch + executable->launch_count;
       launch++) {
    if (launch->kernel)
      continue;
    launch->kernel = &launch->interpreted_kernel->loaded;
    if (will_compile) {
      TRY(compile_job_acquire(executable->device, launch->kernel->program, &launch->compile_job));
      (void)compile_job_schedule(launch->compile_job, 0);
    }
  }
  return TREEFFT_SUCCESS;
}

static bool has_long_table(const struct schedule *schedule) {
  constexpr int64_t MIN_LONG_TABLE_ENTRIES = 1 << 18;
  for (int i = 0; i < schedule->launch_count; i++) {
    const struct kernel_program *const program = schedule->launch[i].kernel;
    for (int t = 0; t < program->config.pass_count; t++)
      for (int o = 0; o < MAX_OPERANDS; o++)
        if (program->tile[t].operand[o].table.count >= MIN_LONG_TABLE_ENTRIES)
          return true;
  }
  return false;
}

treefft_status executable_acquire_kernels(struct executable *executable, const struct epoch *epoch,
                                          const struct schedule *schedule, const struct compile_request *request) {
  struct kernel_acquisition acquisition = {executable, epoch, schedule, .request = nullptr};
  const treefft_compilation mode = epoch->device->backend->load_bytecode ? request->compilation : TREEFFT_COMPILE_EAGER;
  /* Starting threads slows a plan from the cache, unless they fill a long chirp and its spectrum at the same time. */
  if (mode != TREEFFT_COMPILE_NEVER)
    TRY(parallel_try(executable->launch_count, has_long_table(schedule) ? executable->launch_count : 1,
                     acquire_compiled_kernel, &acquisition));
  if (!count_missing_kernels(executable))
    return TREEFFT_SUCCESS;

  if (mode == TREEFFT_COMPILE_ADAPTIVE && waited_microseconds < EAGER_MICROSECONDS)
    interpreter_prefetch(epoch->device);
  else if (mode != TREEFFT_COMPILE_EAGER)
    TRY(try_interpreter(&acquisition, mode != TREEFFT_COMPILE_NEVER));
  if (executable->is_interpreted)
    return TREEFFT_SUCCESS;

  acquisition.request = request;
  const int64_t start = get_microseconds();
  const treefft_status status =
      parallel_try(executable->launch_count, count_missing_kernels(executable), acquire_compiled_kernel, &acquisition);
  record_wait(start);
  return status;
}

/* The interpreted kernel stays with the executable, because other threads and earlier launches may be using it. */
static treefft_status install_compiled_kernel(void *executable, int64_t index) {
  struct prepared_launch *const launch = &((struct executable *)executable)->launch[index];
  if (!launch_is_interpreted(launch) || !launch->compile_job)
    return TREEFFT_SUCCESS;
  const struct loaded_kernel *interpreted = &launch->interpreted_kernel->loaded, *compiled = nullptr;
  const struct compile_request request = {.options = &(treefft_options){}, .job = launch->compile_job};
  TRY(loaded_kernel_acquire(interpreted->epoch, interpreted->program, &request, &compiled));
  if (!atomic_compare_exchange_strong(&launch->kernel, &interpreted, compiled))
    registry_release(compiled);
  return TREEFFT_SUCCESS;
}

static void update_interpreted_flag(struct executable *executable) {
  for (int i = 0; i < executable->launch_count; i++)
    if (launch_is_interpreted(&executable->launch[i]))
      return;
  executable->is_interpreted = false;
}

treefft_status executable_compile(struct executable *executable) {
  if (!executable->is_interpreted)
    return TREEFFT_SUCCESS;
  TRY(parallel_try(executable->launch_count, executable->launch_count, install_compiled_kernel, executable));
  update_interpreted_flag(executable);
  return TREEFFT_SUCCESS;
}

treefft_status executable_update_tier(struct executable *executable, void *stream) {
  if (executable->device->backend->is_capturing(executable->device, stream))
    return executable_compile(executable);
  for (int i = 0; i < executable->launch_count; i++) {
    const struct prepared_launch *const launch = &executable->launch[i];
    if (launch_is_interpreted(launch) && launch->compile_job && compile_job_schedule(launch->compile_job, 1))
      TRY(install_compiled_kernel(executable, i));
  }
  update_interpreted_flag(executable);
  return TREEFFT_SUCCESS;
}

bool executable_is_interpreted(const struct executable *executable) { return executable->is_interpreted; }
