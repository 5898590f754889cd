/* Transfers go through treefft_copy(), so they work on every back end. compare_buffers() and the steps need the CPU
 * back end.
 */
#include "clients/bench/baseline/host_plugin.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "clients/common/buffer.h"
#include "clients/common/cli/client_arguments.h"
#include "clients/common/cli/flags.h"
#include "clients/common/host_array.h"
#include "clients/common/status.h"
#include "clients/common/vendor_plugin/steps/step_thread.h"
#include "shared/support/parallel.h"

enum { COPY_UNIT_BYTES = 16 };

int get_cpu_thread_count(void) {
  const char *text = getenv("TREEFFT_THREADS");
  struct integer_list list = {0};
  const bool is_set = text && integer_list_parse(text, "", &list) && list.values[0] > 0;
  return is_set ? (int)MIN(list.values[0], PARALLEL_MAX_THREADS) : get_core_count();
}

/* Zero on a GPU, where a copy is one call. */
static int copy_threads;

static const char *use_device(int index) {
  treefft_device_info device = {0};
  if (treefft_device_set(index) || treefft_device_get(&device))
    return treefft_last_error();
  copy_threads = device_is_cpu(&device) ? get_cpu_thread_count() : 0;
  return nullptr;
}

static const char *upload_staging(void *buffer, struct buffer *staging, size_t bytes) {
  const treefft_status status = treefft_copy(buffer, staging->data, bytes);
  buffer_free(staging);
  return status ? treefft_last_error() : nullptr;
}

struct fill_context {
  struct host_array array;
  int64_t count;
  uint64_t seed;
  bool ramp;
};

static void fill_range(void *context, int64_t begin, int64_t end) {
  const struct fill_context task = *(const struct fill_context *)context;
  for (int64_t index = begin; index < end; index++)
    host_array_set(&task.array, index,
                   array_scale_to_range(&task.array.layout, random_input(task.seed, task.ramp, index, task.count)));
}

static const char *fill_buffer(void *buffer, const struct array_layout *layout, uint64_t seed, bool ramp,
                               bool hermitian) {
  struct buffer staging = {0};
  if (buffer_reserve_host(&staging, layout->bytes))
    return "out of host memory for the input";
  struct fill_context task = {{*layout, staging.data}, (int64_t)(layout->bytes / layout->scalar_bytes), seed, ramp};
  parallel_for_ranges(task.count, get_core_count(), fill_range, &task);
  if (hermitian)
    host_array_make_hermitian(&task.array);
  return upload_staging(buffer, &staging, layout->bytes);
}

static const char *poison_buffer(void *buffer, size_t bytes) {
  struct buffer staging = {0};
  if (buffer_reserve_host(&staging, bytes))
    return "out of host memory for the output";
  memset(staging.data, POISON_BYTE, bytes);
  return upload_staging(buffer, &staging, bytes);
}

struct copy_context {
  char *to;
  const char *from;
};

static void copy_range(void *context, int64_t begin, int64_t end) {
  const struct copy_context *task = context;
  memcpy(task->to + begin * COPY_UNIT_BYTES, task->from + begin * COPY_UNIT_BYTES,
         (size_t)(end - begin) * COPY_UNIT_BYTES);
}

static const char *copy_buffer(void *to, const void *from, size_t bytes) {
  if (!copy_threads)
    return treefft_copy(to, from, bytes) ? treefft_last_error() : nullptr;
  parallel_for_ranges((int64_t)(bytes / COPY_UNIT_BYTES), copy_threads, copy_range, &(struct copy_context){to, from});
  return nullptr;
}

static const char *compare_buffers(void *actual, void *expected, const struct array_layout *layout, double *distance) {
  *distance = host_array_compare(&(struct host_array){*layout, actual}, &(struct host_array){*layout, expected},
                                 get_core_count())
                  .error;
  return nullptr;
}

static void run_step_range(void *context, int64_t begin, int64_t end) {
  const struct baseline_step *step = context;
  for (int64_t thread = begin; thread < end; thread++)
    (step->is_double ? step_thread_double : step_thread_single)(step, step->kind, step->rank, (uint32_t)thread);
}

static const char *run_step(const struct baseline_step *step) {
  parallel_for_ranges(step->threads, copy_threads, run_step_range, (void *)step);
  return nullptr;
}

const struct vendor_plugin host_plugin = {.use_device = use_device,
                                          .fill = fill_buffer,
                                          .poison = poison_buffer,
                                          .copy = copy_buffer,
                                          .compare = compare_buffers,
                                          .run_step = run_step,
                                          .baseline = &fftw_baseline};
