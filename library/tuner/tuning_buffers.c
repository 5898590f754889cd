/* Allocates and fills the tuner's arrays. They repeat one block of random scalars, which is copied on the device. */
#include "library/tuner/tuning_buffers.h"

#include <math.h>
#include <stdlib.h>
#include <xxhash.h>

#include "library/runtime/resources/timing_lock.h"
#include "shared/support/error.h"
#include "shared/support/half.h"
#include "shared/support/integer_math.h"

/* The block's length is prime, so that no stride is a multiple of its period. */
enum { RANDOM_BLOCK_SCALARS = 262139, ALIGNMENT = 256 };
static_assert(RANDOM_BLOCK_SCALARS * sizeof(double) <= TUNING_HOST_BUFFER_BYTES,
              "the block is generated in a host buffer");

static struct tuning_array get_array_span(const treefft_problem *problem, enum array_role role) {
  int64_t begin = INT64_MAX, end = INT64_MIN;
  for (enum array_role other = ARRAY_INPUT; other <= ARRAY_FILTER; other++) {
    if (other == role || (problem->in_place && role != ARRAY_FILTER && other != ARRAY_FILTER)) {
      const struct strided_array array = layout_get_array(problem, other);
      begin = minimum(begin, array.begin * (int64_t)array.element_bytes);
      end = maximum(end, array.end * (int64_t)array.element_bytes);
    }
  }
  begin &= -(int64_t)ALIGNMENT; /* the pointer is then aligned as an allocation is */
  return (struct tuning_array){.first_byte = begin,
                               .part_bytes = (size_t)round_up(end - begin, ALIGNMENT),
                               .part_count = layout_get_array(problem, role).planar ? 2 : 1};
}

static struct tuning_array describe_array(const treefft_problem *problem, int index) {
  switch (index) {
  case TUNING_INPUT:
    return problem->in_place ? (struct tuning_array){0} : get_array_span(problem, ARRAY_INPUT);
  case TUNING_FILTER:
    return layout_is_convolution(problem->kind) ? get_array_span(problem, ARRAY_FILTER) : (struct tuning_array){0};
  case TUNING_WINDOW:
    return (struct tuning_array){.part_bytes = problem->input.shape[layout_get_last_axis(problem)] *
                                               layout_get_scalar_bytes(layout_get_window_precision(problem)),
                                 .part_count = problem->window};
  default:
    return get_array_span(problem, ARRAY_OUTPUT);
  }
}

/* The amplitude is small enough that no half-precision result overflows, even if it is squared. */
static double get_input_amplitude(const treefft_problem *problem) {
  double point_count = 1;
  for (int a = 0; a < problem->rank; a++)
    point_count *= layout_is_transformed(problem, a) ? (double)problem->shape[a] : 1;
  return fmin(1, (problem->power ? 16 : 256) / sqrt(point_count));
}

/* Integer inputs use the same block, as every bit pattern is a valid integer. */
static treefft_status make_random_block(struct tuning_buffers *buffers, treefft_precision precision, double scale) {
  void *const block = buffers->host_buffers[0];
  for (uint64_t i = 0; i < RANDOM_BLOCK_SCALARS; i++) {
    const double value = scale * (0x1p-53 * (double)(XXH3_64bits(&i, sizeof i) >> 11) - 0.5);
    if (precision == TREEFFT_DOUBLE)
      ((double *)block)[i] = value;
    else if (precision == TREEFFT_SINGLE)
      ((float *)block)[i] = (float)value;
    else
      ((uint16_t *)block)[i] = (precision == TREEFFT_HALF ? half_from_float : bfloat16_from_float)((float)value);
  }
  buffers->random_block_bytes = RANDOM_BLOCK_SCALARS * layout_get_scalar_bytes(precision);
  return buffers->device->backend->copy(buffers->device, buffers->random_block, block, buffers->random_block_bytes);
}

/* Each copy doubles the filled prefix. */
static treefft_status fill_array(const struct tuning_buffers *buffers, const struct tuning_array *array) {
  const int64_t bytes = (int64_t)array->part_bytes * array->part_count;
  for (int64_t filled_bytes = 0; filled_bytes < bytes;) {
    const int64_t copy_bytes =
        minimum(filled_bytes ? filled_bytes : (int64_t)buffers->random_block_bytes, bytes - filled_bytes);
    TRY(buffers->device->backend->copy(buffers->device, array->memory + filled_bytes,
                                       filled_bytes ? array->memory : buffers->random_block, (size_t)copy_bytes));
    filled_bytes += copy_bytes;
  }
  return TREEFFT_SUCCESS;
}

static treefft_status allocate_resources(struct tuning_buffers *buffers) {
  const struct device *const device = buffers->device;
  const struct backend *const backend = device->backend;
  const treefft_problem *const problem = buffers->problem;
  for (int a = 0; a < TUNING_ARRAY_COUNT; a++) {
    struct tuning_array *const array = &buffers->arrays[a];
    *array = describe_array(problem, a);
    void *memory = nullptr;
    if (array->part_count)
      TRY(backend->allocate(device, array->part_bytes * (size_t)array->part_count, &memory));
    array->memory = memory;
  }
  TRY(backend->allocate(device, RANDOM_BLOCK_SCALARS * sizeof(double), &buffers->random_block));
  if (problem->window) {
    TRY(make_random_block(buffers, layout_get_window_precision(problem), 2));
    TRY(fill_array(buffers, &buffers->arrays[TUNING_WINDOW]));
  }
  TRY(make_random_block(buffers, problem->precision, get_input_amplitude(problem)));
  TRY(fill_array(buffers, &buffers->arrays[TUNING_FILTER]));
  TRY(backend->event_create(device, &buffers->events[0]));
  TRY(backend->event_create(device, &buffers->events[1]));
  return backend->stream_create(device, &buffers->stream);
}

treefft_status tuning_buffers_create(struct tuning_buffers *buffers, const struct device *device,
                                     const treefft_problem *problem) {
  *buffers =
      (struct tuning_buffers){.device = device,
                              .problem = problem,
                              .host_buffers = {malloc(TUNING_HOST_BUFFER_BYTES), malloc(TUNING_HOST_BUFFER_BYTES)}};
  if (!buffers->host_buffers[0] || !buffers->host_buffers[1])
    return FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory (the tuner's comparison buffers)");
  timing_lock_acquire_shared();
  const treefft_status status = allocate_resources(buffers);
  timing_lock_release();
  return status;
}

static void release_if_allocated(const struct device *device, void *memory) {
  if (memory)
    device->backend->release(device, memory);
}

void tuning_buffers_destroy(struct tuning_buffers *buffers) {
  const struct device *const device = buffers->device;
  if (!device)
    return;
  timing_lock_acquire_shared();
  for (int a = 0; a < TUNING_ARRAY_COUNT; a++)
    release_if_allocated(device, buffers->arrays[a].memory);
  release_if_allocated(device, buffers->random_block);
  release_if_allocated(device, buffers->work);
  for (int i = 0; i < 2; i++) {
    if (buffers->events[i])
      device->backend->event_destroy(device, buffers->events[i]);
    free(buffers->host_buffers[i]);
  }
  if (buffers->stream)
    device->backend->stream_destroy(device, buffers->stream);
  timing_lock_release();
}

treefft_status tuning_buffers_reserve_work(struct tuning_buffers *buffers, const struct executable *executable) {
  const size_t bytes = executable_get_work_bytes(executable);
  if (bytes <= buffers->work_bytes)
    return TREEFFT_SUCCESS;
  void *work = nullptr;
  timing_lock_acquire_shared();
  const treefft_status status = buffers->device->backend->allocate(buffers->device, bytes, &work);
  if (status == TREEFFT_SUCCESS) {
    release_if_allocated(buffers->device, buffers->work);
    buffers->work = work;
    buffers->work_bytes = bytes;
  }
  timing_lock_release();
  return status;
}

static char *get_array_pointer(const struct tuning_array *array, int part) {
  return part < array->part_count ? array->memory + (size_t)part * array->part_bytes - array->first_byte : nullptr;
}

treefft_status tuning_buffers_launch(const struct tuning_buffers *buffers, const struct executable *executable,
                                     int output_index) {
  const struct tuning_array *const output = &buffers->arrays[output_index];
  const struct tuning_array *const input = buffers->problem->in_place ? output : &buffers->arrays[TUNING_INPUT];
  return executable_run(executable, get_array_pointer(input, 0), get_array_pointer(output, 0),
                        &(treefft_execution){.stream = buffers->stream,
                                             .work = buffers->work,
                                             .work_bytes = buffers->work_bytes,
                                             .input_imaginary = get_array_pointer(input, 1),
                                             .output_imaginary = get_array_pointer(output, 1),
                                             .filter = get_array_pointer(&buffers->arrays[TUNING_FILTER], 0),
                                             .window = get_array_pointer(&buffers->arrays[TUNING_WINDOW], 0)},
                        nullptr);
}

/* The output is filled too, so that a candidate that skips a store does not inherit the previous one's result. */
static treefft_status fill_and_run(const struct tuning_buffers *buffers, const struct executable *executable,
                                   int output_index) {
  TRY(fill_array(buffers, &buffers->arrays[TUNING_INPUT]));
  TRY(fill_array(buffers, &buffers->arrays[output_index]));
  TRY(tuning_buffers_launch(buffers, executable, output_index));
  return buffers->device->backend->synchronize(buffers->device, buffers->stream);
}

treefft_status tuning_buffers_run(const struct tuning_buffers *buffers, const struct executable *executable,
                                  int output_index) {
  timing_lock_acquire_shared();
  const treefft_status status = fill_and_run(buffers, executable, output_index);
  timing_lock_release();
  return status;
}
