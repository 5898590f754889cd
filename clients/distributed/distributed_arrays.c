/* Copies values between a whole array on the host and bricks on their devices. */
#include "clients/distributed/distributed_arrays.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "clients/common/status.h"

/* A brick as an array of scalars. In the host's copy of a planar brick, the imaginary parts follow the real parts. */
struct brick_layout {
  struct array_layout scalars;
  int64_t lower[ARRAY_MAX_RANK];
  struct strided_array whole;
  int planes;
};

static struct brick_layout get_brick_layout(const struct distributed_arrays *arrays, enum array_role role,
                                            size_t index) {
  const treefft_brick *const brick = &arrays->side[role].brick[index];
  treefft_problem problem = arrays->problem;
  (void)layout_resolve(&problem);
  const struct strided_array whole = layout_get_array(&problem, role);
  struct brick_layout layout = {
      .scalars = {.rank = whole.rank, .count = 1, .parts = whole.real ? 1 : 2, .scalar_bytes = whole.scalar_bytes},
      .whole = whole,
      .planes = whole.planar ? 2 : 1};
  bool packed = true;
  for (int a = 0; a < problem.rank; a++)
    packed = packed && !brick->strides[a];
  const int64_t scalars = (int64_t)(whole.element_bytes / whole.scalar_bytes);
  int64_t next = 1, last = brick->offset;
  for (int a = problem.rank; a >= 0; a--) {
    const size_t upper = a ? brick->upper[a - 1] : brick->batch_upper ? brick->batch_upper : problem.batch;
    layout.lower[a] = (int64_t)(a ? brick->lower[a - 1] : brick->batch_lower);
    const int64_t extent = (int64_t)upper - layout.lower[a];
    const int64_t stride = a ? packed ? next : brick->strides[a - 1] : brick->batch_stride ? brick->batch_stride : next;
    const bool padded = problem.in_place && whole.real && problem.kind != TREEFFT_R2R &&
                        a == layout_get_last_axis(&problem) + 1 && extent == whole.extents[a];
    next = MAX(next, llabs(stride) * (padded ? extent / 2 * 2 + 2 : extent));
    last += MAX(stride, 0) * (extent - 1);
    layout.scalars.extents[a] = extent;
    layout.scalars.strides[a] = stride * scalars;
    layout.scalars.count *= extent;
  }
  layout.scalars.origin = brick->offset * scalars;
  layout.scalars.bytes = layout.scalars.count ? (size_t)(last + 1) * whole.element_bytes : 0;
  layout.scalars.part_stride = whole.planar ? (int64_t)(arrays->side[role].bytes[index] / whole.scalar_bytes) : 1;
  return layout;
}

/* The element's row-major index in the whole array. */
static int64_t get_global_index(const struct brick_layout *layout, const struct element_cursor *element) {
  int64_t index = 0;
  for (int a = 0; a < layout->scalars.rank; a++)
    index = index * layout->whole.extents[a] + layout->lower[a] + element->coordinates[a];
  return index;
}

static void *const *get_pointers(const struct distributed_arrays *arrays, enum array_role role) {
  return arrays->side[arrays->problem.in_place ? ARRAY_INPUT : role].pointer;
}

static treefft_status select_brick_device(const struct distributed_arrays *arrays, enum array_role role, size_t index) {
  return wrap_library_error(treefft_device_set(arrays->side[role].brick[index].device));
}

treefft_status distributed_arrays_allocate(struct distributed_arrays *arrays) {
  const bool in_place = arrays->problem.in_place;
  for (int role = ARRAY_OUTPUT; role >= ARRAY_INPUT; role--)
    for (size_t b = 0; b < arrays->side[role].count; b++) {
      struct brick_buffers *const side = &arrays->side[role];
      const struct brick_layout layout = get_brick_layout(arrays, role, b);
      side->bytes[b] = layout.scalars.bytes;
      if (in_place && role == ARRAY_OUTPUT)
        continue;
      if (in_place)
        side->bytes[b] = arrays->side[ARRAY_OUTPUT].bytes[b] = MAX(side->bytes[b], arrays->side[ARRAY_OUTPUT].bytes[b]);
      TRY(select_brick_device(arrays, role, b));
      for (int plane = 0; plane < layout.planes; plane++)
        TRY(wrap_library_error(treefft_allocate(&side->pointer[b * layout.planes + plane], side->bytes[b])));
    }
  return TREEFFT_SUCCESS;
}

void distributed_arrays_free(struct distributed_arrays *arrays) {
  for (enum array_role role = ARRAY_INPUT; role <= ARRAY_OUTPUT; role++) {
    struct brick_buffers *const side = &arrays->side[role];
    const size_t planes = layout_get(&arrays->problem, role)->planar ? 2 : 1;
    for (size_t i = 0; i < side->count * planes; i++) {
      if (side->pointer[i] && !select_brick_device(arrays, role, i / planes))
        treefft_free(side->pointer[i]);
      side->pointer[i] = nullptr;
    }
  }
}

size_t distributed_arrays_get_brick_bytes(const struct distributed_arrays *arrays, enum array_role role, size_t index) {
  const struct array_layout array = get_brick_layout(arrays, role, index).scalars;
  return (size_t)(array.count * array.parts) * array.scalar_bytes;
}

treefft_distribution distributed_arrays_get_distribution(const struct distributed_arrays *arrays) {
  return (treefft_distribution){.inputs = arrays->side[ARRAY_INPUT].brick,
                                .outputs = arrays->side[ARRAY_OUTPUT].brick,
                                .input_count = arrays->side[ARRAY_INPUT].count,
                                .output_count = arrays->side[ARRAY_OUTPUT].count};
}

treefft_status distributed_arrays_execute(const struct distributed_arrays *arrays, treefft_distributed_plan *plan) {
  return wrap_library_error(treefft_distributed_execute(plan, get_pointers(arrays, ARRAY_INPUT),
                                                        get_pointers(arrays, ARRAY_OUTPUT), nullptr));
}

static treefft_status copy_brick(const struct distributed_arrays *arrays, enum array_role role, size_t index,
                                 int planes, char *host, bool upload) {
  const size_t bytes = arrays->side[role].bytes[index];
  TRY(select_brick_device(arrays, role, index));
  for (int plane = 0; plane < planes; plane++) {
    void *const ends[2] = {host + plane * bytes, get_pointers(arrays, role)[index * planes + plane]};
    TRY(wrap_library_error(treefft_copy(ends[upload], ends[!upload], bytes)));
  }
  return TREEFFT_SUCCESS;
}

static treefft_status fill_brick(const struct distributed_arrays *arrays, enum array_role role, size_t index,
                                 uint64_t seed, bool ramp) {
  const struct brick_layout layout = get_brick_layout(arrays, role, index);
  const size_t bytes = arrays->side[role].bytes[index] * layout.planes;
  const struct host_array values = {layout.scalars, malloc(bytes + 1)};
  if (!values.data)
    return FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory for a copy of a brick of %zu bytes", bytes);
  memset(values.data, 0xff, bytes);
  const int parts = layout.scalars.parts;
  if (role == ARRAY_INPUT && layout.scalars.count) {
    FOR_EACH_ELEMENT(element, &layout.scalars) {
      for (int part = 0; part < parts; part++)
        host_array_set(
            &values, element.position + part * layout.scalars.part_stride,
            random_input(seed, ramp, get_global_index(&layout, &element) * parts + part, layout.whole.count * parts));
    }
  }
  const treefft_status status = copy_brick(arrays, role, index, layout.planes, values.data, true);
  free(values.data);
  return status;
}

treefft_status distributed_arrays_fill(const struct distributed_arrays *arrays, uint64_t seed, bool ramp) {
  for (int role = ARRAY_INPUT; role <= (arrays->problem.in_place ? ARRAY_INPUT : ARRAY_OUTPUT); role++)
    for (size_t b = 0; b < arrays->side[role].count; b++)
      TRY(fill_brick(arrays, role, b, seed, ramp));
  return TREEFFT_SUCCESS;
}

void fill_whole_array(const struct host_array *values, uint64_t seed, bool ramp) {
  const struct array_layout *const array = &values->layout;
  FOR_EACH_ELEMENT(element, array) {
    for (int part = 0; part < array->parts; part++)
      host_array_set(values, element.position + part * array->part_stride,
                     random_input(seed, ramp, element.index * array->parts + part, array->count * array->parts));
  }
}

static void compare_brick(const struct brick_layout *layout, const struct host_array *values, size_t scalars,
                          const struct host_array *whole, struct error_sums *sums) {
  FOR_EACH_ELEMENT(element, &layout->scalars) {
    const int64_t from = array_get_position(&whole->layout, get_global_index(layout, &element));
    for (int part = 0; part < layout->scalars.parts; part++) {
      const int64_t position = element.position + part * layout->scalars.part_stride;
      const long double expected = host_array_get(whole, from + part * whole->layout.part_stride);
      const double difference = (double)(host_array_get(values, position) - expected);
      sums->squared_error += difference * difference;
      sums->squared_norm += (double)(expected * expected);
      host_array_set(values, position, NAN);
    }
  }
  for (size_t position = 0; position < scalars; position++)
    sums->modified_gap_count += !isnan(host_array_get(values, (int64_t)position));
}

treefft_status distributed_arrays_compare(const struct distributed_arrays *arrays, enum array_role role,
                                          const struct host_array *whole, struct error_sums *sums) {
  *sums = (struct error_sums){0};
  for (size_t b = 0; b < arrays->side[role].count; b++) {
    const struct brick_layout layout = get_brick_layout(arrays, role, b);
    const size_t bytes = arrays->side[role].bytes[b] * layout.planes;
    if (!layout.scalars.count)
      continue;
    const struct host_array values = {layout.scalars, calloc(bytes, 1)};
    if (!values.data)
      return FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory for a copy of a brick of %zu bytes", bytes);
    const treefft_status status = copy_brick(arrays, role, b, layout.planes, values.data, false);
    if (!status)
      compare_brick(&layout, &values, arrays->problem.in_place ? 0 : bytes / layout.scalars.scalar_bytes, whole, sums);
    free(values.data);
    TRY(status);
  }
  return TREEFFT_SUCCESS;
}
