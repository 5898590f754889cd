/* Checks the arguments of an execution. This is the hot path, so the checks compare them with the constraints that the
 * plan has precomputed. */
#include "library/api/check.h"
#include "library/api/float_environment.h"
#include "library/api/plan.h"

static const char *const buffer_names[BUFFER_ARGUMENT_COUNT] = {[INPUT_BUFFER] = "input",
                                                                [INPUT_IMAGINARY_BUFFER] = "execution.input_imaginary",
                                                                [OUTPUT_BUFFER] = "output",
                                                                [OUTPUT_IMAGINARY_BUFFER] =
                                                                    "execution.output_imaginary",
                                                                [FILTER_BUFFER] = "execution.filter",
                                                                [WINDOW_BUFFER] = "execution.window",
                                                                [WORK_BUFFER] = "execution.work"};

static inline treefft_status check_pointer(const treefft_plan *plan, enum buffer_argument buffer, const void *pointer) {
  const size_t alignment = plan->buffers[buffer].alignment;
  if (!alignment && pointer)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "%s is %p; it must be null, because %s", buffer_names[buffer], pointer,
                buffer == FILTER_BUFFER   ? "the problem is not a convolution"
                : buffer == WINDOW_BUFFER ? "the problem has no window"
                                          : "that array is not planar");
  if (alignment && !pointer)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "%s is null", buffer_names[buffer]);
  if ((uintptr_t)pointer & (alignment - 1))
    return FAIL(TREEFFT_INVALID_ARGUMENT, "%s is %p, which is not aligned to %zu bytes", buffer_names[buffer], pointer,
                alignment);
  return TREEFFT_SUCCESS;
}

static inline treefft_status check_callback(const char *name, enum callback_argument form, const void *function) {
  if (form == CALLBACK_FORM_FUNCTION && !function)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "execution.%s.function is null, but the problem declares that callback",
                name);
  if (form != CALLBACK_FORM_FUNCTION && function)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "execution.%s.function is %p; it must be null, because that callback was %s",
                name, function,
                form == CALLBACK_FORM_SOURCE   ? "given as source"
                : form == CALLBACK_FORM_LINKED ? "given as code"
                                               : "not declared in the problem");
  return TREEFFT_SUCCESS;
}

treefft_status check_work_buffer(const treefft_plan *plan, const treefft_execution *execution) {
  if (execution->work && execution->work_bytes < plan->work_bytes)
    return FAIL(TREEFFT_SHORT_WORK, "execution.work_bytes is %zu, but the plan needs %zu", execution->work_bytes,
                plan->work_bytes);
  if ((uintptr_t)execution->work % TREEFFT_WORK_ALIGNMENT)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "execution.work is %p, which is not aligned to %d bytes", execution->work,
                TREEFFT_WORK_ALIGNMENT);
  return TREEFFT_SUCCESS;
}

static treefft_status check_in_place_pointers(const void *const pointers[]) {
  for (int part = 0; part < 2; part++)
    if (pointers[OUTPUT_BUFFER + part] != pointers[INPUT_BUFFER + part])
      return FAIL(TREEFFT_INVALID_ARGUMENT, "the plan is in place, but %s is %p and %s is %p",
                  buffer_names[INPUT_BUFFER + part], pointers[INPUT_BUFFER + part], buffer_names[OUTPUT_BUFFER + part],
                  pointers[OUTPUT_BUFFER + part]);
  return TREEFFT_SUCCESS;
}

static int64_t get_distance_bytes(const void *from, const void *to) {
  return (int64_t)((uintptr_t)to - (uintptr_t)from);
}

/* Buffers may interleave in one allocation, so a pair whose spans intersect is refused only if it shares a byte. */
static treefft_status check_overlaps(const treefft_plan *plan, const void *const pointers[]) {
  for (const struct buffer_pair *pair = plan->pairs; pair < plan->pairs + plan->pair_count; pair++) {
    const void *const first = pointers[pair->first], *const second = pointers[pair->second];
    const int64_t distance = get_distance_bytes(first, second);
    /* Only the work buffer can be null, and it is always the second of a pair. */
    if ((uint64_t)distance - (uint64_t)pair->min_distance >= pair->distance_count || !second ||
        array_find_overlap(&plan->buffers[pair->first].array, &plan->buffers[pair->second].array, distance) !=
            OVERLAP_FOUND)
      continue;
    const enum buffer_argument written = plan->buffers[pair->second].is_written ? pair->second : pair->first;
    return FAIL(TREEFFT_INVALID_ARGUMENT, "%s (%p) overlaps %s (%p), but the plan is %s and may write to %s",
                buffer_names[pair->first], first, buffer_names[pair->second], second,
                plan->in_place ? "in place" : "out of place", buffer_names[written]);
  }
  return TREEFFT_SUCCESS;
}

static treefft_status check_store_data(const treefft_plan *plan, const void *output, const void *data) {
  const struct strided_array *const array = &plan->buffers[OUTPUT_BUFFER].array;
  const int64_t distance = get_distance_bytes(output, data), element_bytes = (int64_t)array->element_bytes;
  if (distance >= array->begin * element_bytes && distance < array->end * element_bytes)
    return FAIL(TREEFFT_INVALID_ARGUMENT,
                "execution.store.data (%p) points into the output, which may hold intermediate results; use `base` in "
                "output.source to read the output",
                data);
  return TREEFFT_SUCCESS;
}

static inline bool is_element_aligned(const treefft_plan *plan, enum buffer_argument buffer, const void *pointer) {
  return !((uintptr_t)pointer & (plan->buffers[buffer].array.element_bytes - 1));
}

treefft_status treefft_execute(const treefft_plan *plan, const void *input, void *output,
                               const treefft_execution *execution) {
  TRY(CHECK_NOT_NULL(plan));
  if (plan->operator_executable)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "the plan is an operator's; treefft_operator_execute() runs it");
  if (!plan->executable)
    return TREEFFT_SUCCESS;
  treefft_execution resolved = execution ? *execution : (treefft_execution){};
  if (plan->in_place && !output)
    output = (void *)input;
  if (plan->in_place && !resolved.output_imaginary)
    resolved.output_imaginary = (void *)resolved.input_imaginary;
  const void *const pointers[BUFFER_ARGUMENT_COUNT] = {
      input,           resolved.input_imaginary, output,       resolved.output_imaginary,
      resolved.filter, resolved.window,          resolved.work};

  TRY(CHECK_RESERVED(&resolved, "execution"));
  for (enum buffer_argument buffer = INPUT_BUFFER; buffer < WORK_BUFFER; buffer++)
    TRY(check_pointer(plan, buffer, pointers[buffer]));
  TRY(check_callback("load", plan->load_form, resolved.load.function));
  TRY(check_callback("store", plan->store_form, resolved.store.function));
  TRY(check_work_buffer(plan, &resolved));
  if (resolved.reuses_filter && (!resolved.filter || (plan->work_bytes && !resolved.work)))
    return FAIL(TREEFFT_INVALID_ARGUMENT, "execution.reuses_filter is set, but %s",
                resolved.filter ? "execution.work is null, so no spectrum was kept"
                                : "the problem is not a convolution");
  if (plan->in_place)
    TRY(check_in_place_pointers(pointers));
  TRY(check_overlaps(plan, pointers));
  if (plan->store_maps_value)
    TRY(check_store_data(plan, output, resolved.store.data));

  if (is_element_aligned(plan, INPUT_BUFFER, input) && is_element_aligned(plan, OUTPUT_BUFFER, output) &&
      is_element_aligned(plan, FILTER_BUFFER, resolved.filter) && !executable_is_interpreted(plan->executable))
    return executable_run(plan->executable, input, output, &resolved, nullptr);
  /* As planning does, this may generate kernels: for scalar-aligned pointers, or to replace interpreted ones. */
  USE_DEFAULT_FLOAT_ENVIRONMENT();
  return executable_run(plan->executable, input, output, &resolved, nullptr);
}
