/* Poisons, uploads, downloads and checks the buffers of one execution. */
#include "clients/accuracy/guarded_buffers.h"

#include <string.h>
#include <sys/param.h>
#include <xxhash.h>

#include "clients/common/status.h"

enum { GUARD_BYTES = 512 };

/* Both patterns give a NaN in every precision. They differ, so that a stray copy from the input's gaps is detected. */
enum { INPUT_POISON = 0xff, OUTPUT_POISON = 0x7ff5 };

static void copy_scalar(const struct host_array *to, int64_t to_position, const struct host_array *from,
                        int64_t from_position) {
  if (to->layout.scalar_bytes == sizeof(uint8_t))
    ((uint8_t *)to->data)[to_position] = ((const uint8_t *)from->data)[from_position];
  else if (to->layout.scalar_bytes == sizeof(uint16_t))
    ((uint16_t *)to->data)[to_position] = ((const uint16_t *)from->data)[from_position];
  else if (to->layout.scalar_bytes == sizeof(float))
    memcpy((float *)to->data + to_position, (const float *)from->data + from_position, sizeof(float));
  else
    memcpy((double *)to->data + to_position, (const double *)from->data + from_position, sizeof(double));
}

void host_array_copy(const struct host_array *to, const struct host_array *from) {
  const struct host_array target = *to;
  const struct host_array source = *from;
  struct element_cursor other = cursor_create(&source.layout, 0);
  FOR_EACH_ELEMENT(cursor, &target.layout) {
    for (int part = 0; part < target.layout.parts; part++)
      copy_scalar(&target, cursor.position + part * target.layout.part_stride, &source,
                  other.position + part * source.layout.part_stride);
    cursor_advance(&source.layout, &other);
  }
}

treefft_status host_array_pack(struct host_array *packed, struct buffer *buffer, const struct host_array *array) {
  const struct array_layout layout = array_get_packed(array->layout);
  TRY(buffer_reserve_host(buffer, layout.bytes));
  *packed = (struct host_array){layout, buffer->data};
  host_array_copy(packed, array);
  return TREEFFT_SUCCESS;
}

treefft_status guarded_buffers_hash(struct guarded_buffers *buffers, const struct host_array *array, uint64_t *hash) {
  struct host_array packed;
  TRY(host_array_pack(&packed, &buffers->scratch, array));
  *hash = XXH3_64bits(packed.data, packed.layout.bytes);
  return TREEFFT_SUCCESS;
}

treefft_status guarded_buffers_check_hash(struct guarded_buffers *buffers, uint64_t hash) {
  uint64_t actual = 0;
  TRY(guarded_buffers_hash(buffers, &buffers->output, &actual));
  return actual == hash ? TREEFFT_SUCCESS : FAIL_CHECK("the bits differ from those of the first run");
}

static size_t get_guarded_work_bytes(const struct guarded_buffers *buffers) {
  return roundup(treefft_plan_work_bytes(buffers->plan), sizeof(uint16_t)) + GUARD_BYTES;
}

static treefft_status reserve_poison(struct buffer *poison, size_t bytes) {
  if (bytes <= poison->bytes)
    return TREEFFT_SUCCESS;
  TRY(buffer_reserve_host(poison, bytes));
  uint16_t *words = poison->data;
  for (size_t word = 0; word < poison->bytes / sizeof *words; word++)
    words[word] = OUTPUT_POISON;
  return TREEFFT_SUCCESS;
}

static treefft_status set_operand(struct host_array *array, const struct array_layout *layout, struct buffer *host,
                                  struct buffer *device) {
  TRY(buffer_reserve_host(host, layout->bytes));
  *array = (struct host_array){*layout, memset(host->data, INPUT_POISON, layout->bytes)};
  return buffer_reserve_device(device, layout->bytes);
}

treefft_status guarded_buffers_prepare(struct guarded_buffers *buffers, const treefft_problem *problem,
                                       const treefft_plan *plan, bool may_overwrite_input, bool misaligned) {
  buffers->problem = problem;
  buffers->plan = plan;
  buffers->may_overwrite_input = may_overwrite_input;
  buffers->layouts = get_problem_layouts(problem, GUARD_BYTES, misaligned);
  const size_t output_bytes = buffers->layouts.output.bytes;
  TRY(set_operand(&buffers->input, &buffers->layouts.input, &buffers->host_input, &buffers->device_input));
  TRY(set_operand(&buffers->filter, &buffers->layouts.filter, &buffers->host_filter, &buffers->device_filter));
  TRY(set_operand(&buffers->window, &buffers->layouts.window, &buffers->host_window, &buffers->device_window));
  TRY(buffer_reserve_host(&buffers->host_output, output_bytes));
  TRY(reserve_poison(&buffers->poison, MAX(output_bytes, get_guarded_work_bytes(buffers))));
  TRY(buffer_reserve_device(&buffers->device_output, problem->in_place ? 0 : output_bytes));
  TRY(buffer_reserve_device(&buffers->work, get_guarded_work_bytes(buffers)));
  buffers->output = (struct host_array){buffers->layouts.output, buffers->host_output.data};
  return TREEFFT_SUCCESS;
}

void guarded_buffers_fill(struct guarded_buffers *buffers, enum test_signal signal, uint64_t seed) {
  const treefft_problem *problem = buffers->problem;
  generate_signal(&buffers->input, signal, seed);
  if (buffers->filter.layout.bytes)
    generate_signal(&buffers->filter, SIGNAL_RANDOM, random_bits(seed, 1));
  if (problem->kind == TREEFFT_CONVOLVE_REAL && problem->filter_form != TREEFFT_FILTER_DATA)
    host_array_make_hermitian(&buffers->filter);
  if (problem->window)
    generate_signal(&buffers->window, SIGNAL_POSITIVE, random_bits(seed, 2));
}

void guarded_buffers_free(struct guarded_buffers *buffers) {
  struct buffer *const allocations[] = {&buffers->host_input,
                                        &buffers->host_output,
                                        &buffers->scratch,
                                        &buffers->poison,
                                        &buffers->device_input,
                                        &buffers->device_output,
                                        &buffers->work,
                                        &buffers->host_filter,
                                        &buffers->host_window,
                                        &buffers->device_filter,
                                        &buffers->device_window,
                                        &buffers->counters[0].host,
                                        &buffers->counters[0].device,
                                        &buffers->counters[1].host,
                                        &buffers->counters[1].device};
  for (size_t i = 0; i < sizeof allocations / sizeof(void *); i++)
    buffer_free(allocations[i]);
}

static void *get_device_output(const struct guarded_buffers *buffers) {
  return buffers->problem->in_place ? buffers->device_input.data : buffers->device_output.data;
}

static treefft_status upload(const struct buffer *device, const struct host_array *array) {
  return array->layout.bytes ? wrap_library_error(treefft_copy(device->data, array->data, array->layout.bytes))
                             : TREEFFT_SUCCESS;
}

treefft_status guarded_buffers_upload(struct guarded_buffers *buffers) {
  const treefft_problem *problem = buffers->problem;
  TRY(upload(&buffers->device_input, &buffers->input));
  TRY(upload(&buffers->device_filter, &buffers->filter));
  TRY(upload(&buffers->device_window, &buffers->window));
  if (problem->input.callback)
    TRY(callback_reset_counter(&buffers->counters[ARRAY_INPUT], problem, ARRAY_INPUT, &buffers->layouts.input,
                               buffers->device_input.data));
  if (problem->output.callback)
    TRY(callback_reset_counter(&buffers->counters[ARRAY_OUTPUT], problem, ARRAY_OUTPUT, &buffers->layouts.output,
                               get_device_output(buffers)));
  if (!buffers->problem->in_place)
    TRY(wrap_library_error(
        treefft_copy(buffers->device_output.data, buffers->poison.data, buffers->layouts.output.bytes)));
  return wrap_library_error(treefft_copy(buffers->work.data, buffers->poison.data, get_guarded_work_bytes(buffers)));
}

treefft_status guarded_buffers_launch(struct guarded_buffers *buffers, bool with_work, void *stream) {
  treefft_execution execution = {
      .stream = stream, .filter = buffers->device_filter.data, .window = buffers->device_window.data};
  if (with_work) {
    execution.work = buffers->work.data;
    execution.work_bytes = treefft_plan_work_bytes(buffers->plan);
  }
  if (buffers->problem->input.callback)
    execution.load = buffers->counters[ARRAY_INPUT].callback;
  if (buffers->problem->output.callback)
    execution.store = buffers->counters[ARRAY_OUTPUT].callback;
  return execute_on_buffers(&buffers->layouts, buffers->plan, buffers->device_input.data, get_device_output(buffers),
                            execution);
}

/* Restores the elements in the scratch copy of a buffer, so that only changes outside them remain. */
static void mask_elements(const struct guarded_buffers *buffers, const struct array_layout *layout, void *before) {
  host_array_copy(&(struct host_array){*layout, buffers->scratch.data}, &(struct host_array){*layout, before});
}

static treefft_status check_unchanged(const struct guarded_buffers *buffers, const struct array_layout *layout,
                                      const char *before, const char *description) {
  const char *after = buffers->scratch.data;
  if (memcmp(after, before, layout->bytes) == 0)
    return TREEFFT_SUCCESS;
  int64_t byte = 0;
  while (after[byte] == before[byte])
    byte++;
  return FAIL_CHECK("%s changed, %lld bytes from the pointer", description,
                    (long long)(byte - layout->pointer * (int64_t)layout->scalar_bytes));
}

static treefft_status check_output_gaps(const struct guarded_buffers *buffers) {
  const struct problem_layouts *layouts = &buffers->layouts;
  void *before = buffers->problem->in_place ? buffers->input.data : buffers->poison.data;
  memcpy(buffers->scratch.data, buffers->output.data, layouts->output.bytes);
  mask_elements(buffers, &layouts->output, before);
  if (buffers->problem->in_place)
    mask_elements(buffers, &layouts->input, before);
  return check_unchanged(buffers, &layouts->output, before, "memory outside the output's elements");
}

static treefft_status check_input(const struct guarded_buffers *buffers) {
  const struct array_layout *layout = &buffers->layouts.input;
  TRY(wrap_library_error(treefft_copy(buffers->scratch.data, buffers->device_input.data, layout->bytes)));
  if (buffers->may_overwrite_input)
    mask_elements(buffers, layout, buffers->input.data);
  return check_unchanged(buffers, layout, buffers->input.data,
                         buffers->may_overwrite_input ? "memory outside the input's elements" : "the input");
}

static treefft_status check_operand(const struct guarded_buffers *buffers, const struct host_array *array,
                                    const struct buffer *device, const char *description) {
  if (!array->layout.bytes)
    return TREEFFT_SUCCESS;
  TRY(wrap_library_error(treefft_copy(buffers->scratch.data, device->data, array->layout.bytes)));
  return check_unchanged(buffers, &array->layout, array->data, description);
}

static treefft_status check_work_guard(const struct guarded_buffers *buffers) {
  const size_t end = treefft_plan_work_bytes(buffers->plan);
  char guard[GUARD_BYTES];
  TRY(wrap_library_error(treefft_copy(guard, (char *)buffers->work.data + end, sizeof guard)));
  if (memcmp(guard, (char *)buffers->poison.data + end, sizeof guard) != 0)
    return FAIL_CHECK("memory past the work buffer changed");
  return TREEFFT_SUCCESS;
}

treefft_status guarded_buffers_download(struct guarded_buffers *buffers) {
  const struct problem_layouts *layouts = &buffers->layouts;
  TRY(buffer_reserve_host(&buffers->scratch, MAX(MAX(layouts->input.bytes, layouts->output.bytes),
                                                 MAX(layouts->filter.bytes, layouts->window.bytes))));
  TRY(wrap_library_error(treefft_copy(buffers->output.data, get_device_output(buffers), layouts->output.bytes)));
  TRY(check_output_gaps(buffers));
  if (!buffers->problem->in_place)
    TRY(check_input(buffers));
  TRY(check_operand(buffers, &buffers->filter, &buffers->device_filter, "the filter"));
  TRY(check_operand(buffers, &buffers->window, &buffers->device_window, "the window"));
  if (buffers->problem->input.callback)
    TRY(add_error_context("load callback", callback_check_counts(&buffers->counters[ARRAY_INPUT], &layouts->input)));
  if (buffers->problem->output.callback)
    TRY(add_error_context("store callback", callback_check_counts(&buffers->counters[ARRAY_OUTPUT], &layouts->output)));
  return check_work_guard(buffers);
}

treefft_status guarded_buffers_run(struct guarded_buffers *buffers, bool with_work) {
  TRY(guarded_buffers_upload(buffers));
  TRY(guarded_buffers_launch(buffers, with_work, nullptr));
  TRY(wrap_library_error(treefft_synchronize(nullptr)));
  return guarded_buffers_download(buffers);
}
