/* Derives the buffer layouts of a problem's operands from the library's strided arrays. */
#include "clients/common/array_layout.h"

#include <sys/param.h>

#include "clients/common/status.h"
#include "shared/layout/layout.h"

enum { ALIGNMENT = 256 };

/* The bytes that an operand spans before and after its pointer, and the size of its elements. */
struct byte_span {
  size_t before, after, element;
};

static struct byte_span get_byte_span(const struct strided_array *elements) {
  return (struct byte_span){(size_t)MAX(-elements->begin, 0) * elements->element_bytes,
                            (size_t)MAX(elements->end, 0) * elements->element_bytes, elements->element_bytes};
}

static enum scalar_format get_scalar_format(const treefft_problem *problem, enum array_role role) {
  if (role != ARRAY_INPUT || !problem->sample)
    return problem->precision == TREEFFT_BFLOAT16 ? SCALAR_BFLOAT : SCALAR_IEEE;
  return problem->sample == TREEFFT_SAMPLE_INT8 || problem->sample == TREEFFT_SAMPLE_INT16 ? SCALAR_SIGNED
                                                                                           : SCALAR_UNSIGNED;
}

static struct strided_array get_window_array(const treefft_problem *problem) {
  const int64_t length = (int64_t)problem->input.shape[layout_get_last_axis(problem)];
  const size_t bytes = layout_get_scalar_bytes(layout_get_window_precision(problem));
  return (struct strided_array){.rank = 1,
                                .extents = {length},
                                .strides = {1},
                                .count = length,
                                .end = length,
                                .real = true,
                                .scalar_bytes = bytes,
                                .element_bytes = bytes};
}

static struct array_layout assign_buffer_layout(const treefft_problem *problem, const struct strided_array *elements,
                                                enum scalar_format format, struct byte_span span, size_t margin_bytes,
                                                bool misaligned) {
  const size_t pointer_bytes = roundup(margin_bytes + span.before, ALIGNMENT) + (misaligned ? span.element : 0);
  const size_t plane_bytes = roundup(pointer_bytes + span.after + margin_bytes, ALIGNMENT);
  const int64_t element_scalars = (int64_t)(elements->element_bytes / elements->scalar_bytes);
  const int last_axis = layout_get_last_axis(problem);
  struct array_layout layout = {.rank = elements->rank,
                                .axes = problem->axes << 1,
                                .last_axis = last_axis + 1,
                                .last_length = (int64_t)problem->shape[last_axis],
                                .count = elements->count,
                                .parts = elements->real ? 1 : 2,
                                .part_stride = elements->planar ? (int64_t)(plane_bytes / elements->scalar_bytes) : 1,
                                .pointer = (int64_t)(pointer_bytes / elements->scalar_bytes),
                                .format = format,
                                .scalar_bytes = elements->scalar_bytes,
                                .bytes = elements->planar ? 2 * plane_bytes : plane_bytes};
  layout.origin = layout.pointer + elements->offset * element_scalars;
  for (int axis = 0; axis < elements->rank; axis++) {
    layout.extents[axis] = elements->extents[axis];
    layout.strides[axis] = elements->strides[axis] * element_scalars;
  }
  return layout;
}

struct problem_layouts get_problem_layouts(const treefft_problem *problem, size_t margin_bytes, bool misaligned) {
  const struct strided_array input = layout_get_array(problem, ARRAY_INPUT);
  const struct strided_array output = layout_get_array(problem, ARRAY_OUTPUT);
  struct byte_span input_span = get_byte_span(&input);
  struct byte_span output_span = get_byte_span(&output);
  if (problem->in_place)
    input_span = output_span =
        (struct byte_span){MAX(input_span.before, output_span.before), MAX(input_span.after, output_span.after),
                           MAX(input_span.element, output_span.element)};
  struct problem_layouts layouts = {
      .input = assign_buffer_layout(problem, &input, get_scalar_format(problem, ARRAY_INPUT), input_span, margin_bytes,
                                    misaligned),
      .output = assign_buffer_layout(problem, &output, get_scalar_format(problem, ARRAY_OUTPUT), output_span,
                                     margin_bytes, misaligned)};
  if (layout_is_convolution(problem->kind)) {
    const struct strided_array filter = layout_get_array(problem, ARRAY_FILTER);
    layouts.filter = assign_buffer_layout(problem, &filter, get_scalar_format(problem, ARRAY_FILTER),
                                          get_byte_span(&filter), margin_bytes, misaligned);
  }
  if (problem->window) {
    const struct strided_array window = get_window_array(problem);
    layouts.window =
        assign_buffer_layout(problem, &window, SCALAR_IEEE, get_byte_span(&window), margin_bytes, misaligned);
  }
  return layouts;
}

struct array_layout array_get_packed(struct array_layout layout) {
  layout.count = 1;
  for (int axis = layout.rank - 1; axis >= 0; axis--) {
    layout.strides[axis] = layout.count * layout.parts;
    layout.count *= layout.extents[axis];
  }
  layout.origin = layout.pointer = 0;
  layout.part_stride = 1;
  layout.bytes = (size_t)(layout.count * layout.parts) * layout.scalar_bytes;
  return layout;
}

bool has_steps(const treefft_problem *problem) {
  bool found = problem->kind > TREEFFT_C2R || problem->sample || problem->window || problem->power ||
               problem->input.range || problem->output.range;
  for (int axis = 0; axis < problem->rank; axis++) {
    found = found || problem->start[axis];
    for (enum array_role role = ARRAY_INPUT; role <= ARRAY_OUTPUT; role++) {
      const int64_t extent = (int64_t)layout_get(problem, role)->shape[axis];
      found = found || (extent && extent != layout_get_full_extent(problem, role, axis));
    }
  }
  return found;
}

int64_t get_point_count(const treefft_problem *problem) {
  int64_t points = 1;
  for (int axis = 0; axis < problem->rank; axis++)
    points *= problem->axes >> axis & 1 ? (int64_t)problem->shape[axis] : 1;
  return points;
}

int64_t get_element_count(const treefft_problem *problem) {
  int64_t elements = (int64_t)problem->batch;
  for (int axis = 0; axis < problem->rank; axis++)
    elements *= (int64_t)problem->shape[axis];
  return elements;
}

static void *get_plane_pointer(const struct array_layout *layout, const void *buffer, int part) {
  if (!layout->bytes || (part && layout->part_stride == 1))
    return nullptr;
  return (char *)buffer + (size_t)(layout->pointer + part * layout->part_stride) * layout->scalar_bytes;
}

treefft_status execute_on_buffers(const struct problem_layouts *layouts, const treefft_plan *plan, void *input,
                                  void *output, treefft_execution execution) {
  execution.input_imaginary = get_plane_pointer(&layouts->input, input, 1);
  execution.output_imaginary = get_plane_pointer(&layouts->output, output, 1);
  execution.filter = get_plane_pointer(&layouts->filter, execution.filter, 0);
  execution.window = get_plane_pointer(&layouts->window, execution.window, 0);
  return wrap_library_error(treefft_execute(plan, get_plane_pointer(&layouts->input, input, 0),
                                            get_plane_pointer(&layouts->output, output, 0), &execution));
}
