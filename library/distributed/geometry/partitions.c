/* Validates the bricks of a treefft_distribution, and pairs them into partitions. */
#include "library/distributed/geometry/field.h"
#include "shared/support/error.h"

constexpr size_t MAX_BRICKS = 1 << 16;

static treefft_status read_box(const struct box *full_box, int axis_count, const treefft_brick *public_brick,
                               struct box *box) {
  *box = *full_box;
  for (int a = 0; a <= axis_count; a++) {
    const size_t end = (size_t)full_box->upper[a], lower = a ? public_brick->lower[a - 1] : public_brick->batch_lower;
    const size_t upper = a ? public_brick->upper[a - 1] : public_brick->batch_upper ? public_brick->batch_upper : end;
    if (lower > upper || upper > end)
      return a ? FAIL(TREEFFT_INVALID_ARGUMENT,
                      "lower[%d] is %zu and upper[%d] is %zu; they must satisfy lower <= upper <= %zu", a - 1, lower,
                      a - 1, upper, end)
               : FAIL(TREEFFT_INVALID_ARGUMENT,
                      "batch_lower is %zu and batch_upper is %zu; they must satisfy batch_lower <= batch_upper <= %zu",
                      lower, upper, end);
    box->lower[a] = (int64_t)lower;
    box->upper[a] = (int64_t)upper;
  }
  *box = box_intersect(box, full_box);
  return TREEFFT_SUCCESS;
}

/* Resolves the brick's default strides as those of a single-device problem with the brick's shape. */
static treefft_status read_layout(const struct transform_spec *spec, enum array_role role, int axis_count,
                                  const treefft_brick *public_brick, struct brick *brick) {
  const int real_axis = spec->real_axis;
  const bool real = side_is_real(spec, role);
  treefft_problem brick_problem = {
      .kind = real ? TREEFFT_R2C : TREEFFT_C2C_FORWARD,
      .precision = spec->precision,
      .rank = axis_count,
      .axes = spec->axes >> 1,
      .batch = (size_t)box_get_extent(&brick->box, 0),
      .in_place = real && spec->in_place && box_get_extent(&brick->box, real_axis) == spec->shape[real_axis],
      .input = {.batch_stride = public_brick->batch_stride, .offset = public_brick->offset}};
  for (int a = 0; a < axis_count; a++) {
    brick_problem.shape[a] = (size_t)box_get_extent(&brick->box, a + 1);
    brick_problem.input.strides[a] = public_brick->strides[a];
  }
  TRY(layout_resolve(&brick_problem));
  const struct strided_array array = layout_get_array(&brick_problem, ARRAY_INPUT);
  if (role == ARRAY_OUTPUT && array_find_self_overlap(&array) != OVERLAP_NONE)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "its strides may map two elements to the same address");
  for (int a = 0; a < array.rank; a++)
    brick->strides[a] = array.strides[a];
  brick->offset = array.offset;
  return TREEFFT_SUCCESS;
}

static treefft_status read_brick(const struct transform_spec *spec, enum array_role role, int axis_count,
                                 const treefft_brick *public_brick, struct brick *brick) {
  for (size_t i = 0; i < sizeof public_brick->reserved / sizeof *public_brick->reserved; i++)
    if (public_brick->reserved[i])
      return FAIL(TREEFFT_INVALID_ARGUMENT, "reserved[%zu] is not zero", i);
  const struct box full_box = spec_get_box(spec, side_is_real(spec, role));
  TRY(read_box(&full_box, axis_count, public_brick, &brick->box));
  return box_get_volume(&brick->box) ? read_layout(spec, role, axis_count, public_brick, brick) : TREEFFT_SUCCESS;
}

/* Returns the first partition on `device` that has no brick for `role`, and inserts one if there is none. */
static struct partition *find_or_add_partition(struct field *field, enum array_role role, int rank, int device) {
  struct partition *const partitions = field->partition;
  int index = 0;
  while (index < field->partition_count &&
         (partitions[index].device < device ||
          (partitions[index].device == device && partitions[index].brick[role].index >= 0)))
    index++;
  if (index == field->partition_count || partitions[index].device != device) {
    for (int shifted = field->partition_count++; shifted > index; shifted--)
      partitions[shifted] = partitions[shifted - 1];
    partitions[index] = (struct partition){rank, device, .brick = {{.index = -1}, {.index = -1}}};
  }
  return &partitions[index];
}

void field_read_bricks(struct arena *arena, struct field *field, int axis_count,
                       const treefft_distribution *distribution, int rank, int device) {
  const treefft_brick *const bricks[2] = {distribution->inputs, distribution->outputs};
  const size_t counts[2] = {distribution->input_count, distribution->output_count};
  for (enum array_role role = ARRAY_INPUT; role <= ARRAY_OUTPUT; role++) {
    const char *const role_name = layout_get_role_name(role);
    if (counts[role] > MAX_BRICKS)
      arena_fail(arena, TREEFFT_INVALID_ARGUMENT, "distribution.%s_count is %zu; the limit is %zu", role_name,
                 counts[role], MAX_BRICKS);
    if (counts[role] && !bricks[role])
      arena_fail(arena, TREEFFT_INVALID_ARGUMENT, "distribution.%ss is NULL, but %s_count is %zu", role_name, role_name,
                 counts[role]);
  }
  for (size_t i = 0; field->spec.in_place && i < counts[ARRAY_OUTPUT]; i++)
    if (i >= counts[ARRAY_INPUT] || bricks[ARRAY_INPUT][i].device != bricks[ARRAY_OUTPUT][i].device)
      arena_fail(arena, TREEFFT_INVALID_ARGUMENT,
                 "problem.in_place is set, so output brick %zu needs an input brick %zu on device %d", i, i,
                 bricks[ARRAY_OUTPUT][i].device);

  field->partition = ARENA_NEW(arena, struct partition, counts[0] + counts[1] + 1);
  for (enum array_role role = ARRAY_INPUT; role <= ARRAY_OUTPUT; role++)
    for (size_t i = 0; i < counts[role]; i++) {
      struct brick *const brick = &find_or_add_partition(field, role, rank, bricks[role][i].device)->brick[role];
      brick->index = (int64_t)i;
      const treefft_status status = read_brick(&field->spec, role, axis_count, &bricks[role][i], brick);
      if (status != TREEFFT_SUCCESS)
        arena_fail(arena, status, "%s brick %zu: %s", layout_get_role_name(role), i, error_get_message());
    }
  if (!field->partition_count)
    find_or_add_partition(field, ARRAY_INPUT, rank, device);
}
