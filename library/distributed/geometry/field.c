/* A field's spec, its bounds on work memory, and the check that its bricks cover it exactly. */
#include "library/distributed/geometry/field.h"

#include <inttypes.h>

#include "shared/support/integer_math.h"

/* The allowance for aligning memory blocks, for each partition of the field before any split. */
constexpr int PARTITION_ALIGNMENT_BYTES = 4096;

struct transform_spec spec_create(const treefft_problem *problem) {
  struct transform_spec spec = {
      .shape = {(int64_t)problem->batch},
      .scale = problem->scale,
      .logical_size = layout_get_logical_size(problem),
      .kind = problem->kind,
      .precision = problem->precision,
      .axes = problem->axes << 1,
      .in_place = problem->in_place,
      .planar = {problem->input.planar, problem->output.planar},
      .is_orthogonal = problem->norm == TREEFFT_NORM_ORTHO,
      .has_expression = {problem->input.expression != nullptr, problem->output.expression != nullptr},
      .rank = (int8_t)problem->rank};
  spec.real_axis =
      (int8_t)(problem->kind >= TREEFFT_R2C && !spec_is_r2r(&spec) ? layout_get_last_axis(problem) + 1 : -1);
  for (int a = 1; a < BOX_AXES; a++) {
    spec.shape[a] = a <= problem->rank ? (int64_t)problem->shape[a - 1] : 1;
    spec.types[a] = has_axis(spec.axes, a) ? (uint8_t)problem->types[a - 1] : 0;
  }
  /* A complex transform of length 1 is the identity, but one axis is kept to apply the scale. */
  for (int a = 1; a < BOX_AXES && !spec_is_r2r(&spec); a++)
    if (spec.shape[a] == 1 && a != spec.real_axis && spec.axes != 1U << a)
      spec.axes &= ~(1U << a);
  return spec;
}

void spec_set_message_sizes(struct transform_spec *spec, const treefft_distribution *distribution) {
  constexpr int64_t DEFAULT_CHUNK_BYTES = 4 << 20;
  spec->chunk_bytes = distribution->chunk_bytes ? (int64_t)distribution->chunk_bytes : DEFAULT_CHUNK_BYTES;
  spec->message_bytes = distribution->message_bytes ? (int64_t)distribution->message_bytes : MAX_MESSAGE_BYTES;
}

int spec_get_fastest_axis(const struct transform_spec *spec) {
  int axis = BOX_AXES - 1;
  while (axis > 0 && spec->shape[axis] == 1)
    axis--;
  return axis;
}

struct box spec_get_box(const struct transform_spec *spec, bool real) {
  struct box box = {0};
  for (int a = 0; a < BOX_AXES; a++)
    box.upper[a] = !real && a == spec->real_axis ? spec->shape[a] / 2 + 1 : spec->shape[a];
  return box;
}

int64_t spec_get_element_bytes(const struct transform_spec *spec, bool real) {
  return (int64_t)layout_get_scalar_bytes(spec->precision) * (real || spec_is_r2r(spec) ? 1 : 2);
}

int64_t spec_count_bytes(const struct transform_spec *spec, const struct box *box, bool real) {
  return box_get_volume(box) * spec_get_element_bytes(spec, real);
}

int64_t field_get_stride_bytes(const struct field *field, enum array_role role) {
  return spec_get_element_bytes(&field->spec, field->spec.planar[role] || bricks_are_real(field, role));
}

struct strided_array field_get_brick_array(const struct field *field, int partition, enum array_role role) {
  const struct brick *const brick = &field->partition[partition].brick[role];
  struct strided_array array = {.rank = BOX_AXES,
                                .offset = brick->offset,
                                .real = bricks_are_real(field, role) || spec_is_r2r(&field->spec),
                                .planar = field->spec.planar[role],
                                .scalar_bytes = (size_t)spec_get_element_bytes(&field->spec, true),
                                .element_bytes = (size_t)field_get_stride_bytes(field, role)};
  for (int a = 0; a < BOX_AXES; a++) {
    array.extents[a] = box_get_extent(&brick->box, a);
    array.strides[a] = brick->strides[a];
  }
  array_compute_span(&array);
  return array;
}

int field_count_devices(const struct field *field) {
  int device_count = 1;
  for (int p = 1; p < field->partition_count; p++)
    device_count += !partitions_share_device(&field->partition[p - 1], &field->partition[p]);
  return device_count;
}

int field_find_device_end(const struct field *field, int partition) {
  int end = partition + 1;
  while (end < field->partition_count && partitions_share_device(&field->partition[partition], &field->partition[end]))
    end++;
  return end;
}

void field_set_work_limits(struct field *field) {
  const struct transform_spec *const spec = &field->spec;
  const struct box full_box = spec_get_box(spec, false);
  const int64_t mean_bytes = divide_up(spec_count_bytes(spec, &full_box, false), field_count_devices(field));
  for (int first = 0, end = 0; first < field->partition_count; first = end) {
    int64_t brick_bytes[2] = {0, 0};
    end = field_find_device_end(field, first);
    for (int p = first; p < end; p++)
      for (enum array_role role = ARRAY_INPUT; role <= ARRAY_OUTPUT; role++)
        brick_bytes[role] += spec_count_bytes(spec, &field->partition[p].brick[role].box, side_is_real(spec, role));
    for (struct partition *partition = &field->partition[first]; partition < &field->partition[end]; partition++) {
      partition->share_bytes = maximum(maximum(brick_bytes[ARRAY_INPUT], brick_bytes[ARRAY_OUTPUT]), mean_bytes);
      partition->work_limit_bytes = 2 * partition->share_bytes + (int64_t)(end - first) * PARTITION_ALIGNMENT_BYTES;
    }
  }
}

/* Disjoint boxes within the full box cover it if their volumes sum to its volume. */
static void check_side_coverage(struct arena *arena, const struct field *field, enum array_role role) {
  const char *const role_name = layout_get_role_name(role);
  const struct box full_box = spec_get_box(&field->spec, side_is_real(&field->spec, role));
  int64_t missing_count = box_get_volume(&full_box);
  for (const struct partition *a = field->partition; a < field->partition + field->partition_count; a++) {
    for (const struct partition *b = field->partition; b < a; b++) {
      const struct box intersection = box_intersect(&a->brick[role].box, &b->brick[role].box);
      if (!box_is_empty(&intersection))
        arena_fail(arena, TREEFFT_INVALID_ARGUMENT,
                   "%s brick %" PRId64 " of rank %d overlaps brick %" PRId64 " of rank %d", role_name,
                   a->brick[role].index, a->rank, b->brick[role].index, b->rank);
    }
    missing_count -= box_get_volume(&a->brick[role].box);
  }
  if (missing_count)
    arena_fail(arena, TREEFFT_INVALID_ARGUMENT, "%" PRId64 " elements of the %s are in no brick", missing_count,
               role_name);
}

void field_check_coverage(struct arena *arena, const struct field *field) {
  check_side_coverage(arena, field, ARRAY_INPUT);
  check_side_coverage(arena, field, ARRAY_OUTPUT);
}
