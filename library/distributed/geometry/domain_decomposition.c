/* Lists the candidate decompositions: the caller's, even slabs and pencils, and one or two transpositions of the
 * caller's. A transposition makes one axis whole and cuts another instead. It exchanges data only within each row of a
 * process grid, however the ranks are numbered. */
#include "library/distributed/geometry/domain_decomposition.h"

#include <stdlib.h>
#include <string.h>

#include "shared/support/integer_math.h"

struct decomposition_builder {
  struct arena *arena;
  const struct field *field;
  struct decomposition_list *list;
  struct box *candidate; /* indexed by partition */
  int device_count;
};

/* A partition's box, for sorting the boxes into rows along the axis that a transposition joins. */
struct sortable_box {
  struct box cross_section; /* the box with the joined axis set to zero */
  int64_t lower;
  int partition;
};

/* Returns the row count of the most nearly square grid of `part_count` cells. It is at most the column count. */
static int choose_grid_rows(int part_count) {
  int rows = 1;
  for (int divisor = 2; divisor <= part_count / divisor; divisor++)
    rows = part_count % divisor ? rows : divisor;
  return rows;
}

bool is_balanced(int64_t extent, int part_count) { return 8 * round_up(extent, part_count) <= 9 * extent; }

int choose_process_rows(int part_count, int axis_count, int64_t plane_count) {
  return axis_count < 3 || part_count <= plane_count ? part_count : choose_grid_rows(part_count);
}

/* Slabs along an untransformed axis need no exchange, slabs along a transformed axis need one, and pencils need two. A
 * spectrum that is not transposed needs one more. */
struct box propose_box(const struct transform_spec *spec, enum array_role role, int part_count, int part,
                       bool transposed) {
  const struct box full_box = spec_get_box(spec, side_is_real(spec, role));
  int axes[BOX_AXES] = {0}, count = 0;
  for (int a = 0; a < BOX_AXES; a++) {
    if (!has_axis(spec->axes, a) && is_balanced(full_box.upper[a], part_count))
      return box_get_part(&full_box, a, part, part_count);
    if (has_axis(spec->axes, a))
      axes[count++] = a;
  }
  const int shift = transposed && count > 1 && (role == ARRAY_OUTPUT) == spec_is_forward(spec);
  const int rows = choose_process_rows(part_count, count, minimum(spec->shape[axes[0]], spec->shape[axes[1]]));
  const int columns = part_count / rows;
  const struct box row = box_get_part(&full_box, axes[shift], part / columns, rows);
  return box_get_part(&row, axes[shift + 1], part % columns, columns);
}

struct box decomposition_get_box(const struct field *field, const struct domain_decomposition *decomposition,
                                 int partition, bool real) {
  struct box box = decomposition->box[partition];
  const int axis = real ? field->spec.real_axis : -1;
  if (axis >= 0 && !decomposition->cuts_real_axis && !box_is_empty(&box))
    box.upper[axis] = field->spec.shape[axis];
  return box;
}

static uint32_t find_uncut_axes(const struct decomposition_builder *builder, bool real) {
  const struct box full_box = spec_get_box(&builder->field->spec, real);
  uint32_t cut_axes = 0;
  for (int p = 0; p < builder->field->partition_count; p++)
    cut_axes |= !box_is_empty(&builder->candidate[p]) ? box_get_cut_axes(&builder->candidate[p], &full_box) : 0;
  return ALL_AXES & ~cut_axes;
}

double compute_max_load(const struct field *field, const struct box *boxes, bool real) {
  double max_load = 0;
  for (int first = 0, p = 0; first < field->partition_count; first = p) {
    int64_t bytes = 0;
    for (const int end = field_find_device_end(field, first); p < end; p++)
      bytes += spec_count_bytes(&field->spec, &boxes[p], real);
    const double load = (double)bytes / (double)field->partition[first].share_bytes;
    max_load = load > max_load ? load : max_load;
  }
  return max_load;
}

/* Adds builder->candidate unless the list has it already. Returns its index, or -1 if the list is full. */
static int add_candidate(struct decomposition_builder *builder, bool real, bool is_folded) {
  const struct field *const field = builder->field;
  struct decomposition_list *const list = builder->list;
  const size_t bytes = (size_t)field->partition_count * sizeof *builder->candidate;
  const uint32_t uncut_axes = find_uncut_axes(builder, real) & ~(is_folded ? field->spec.axes : 0);
  const int real_axis = field->spec.real_axis;
  const bool cuts_real_axis = real && !has_axis(uncut_axes, real_axis);
  for (int p = 0; real && !cuts_real_axis && p < field->partition_count; p++)
    if (!box_is_empty(&builder->candidate[p]))
      builder->candidate[p].upper[real_axis] = field->spec.shape[real_axis] / 2 + 1;
  for (int d = 0; d < list->count; d++)
    if (list->decomposition[d].cuts_real_axis == cuts_real_axis && list->decomposition[d].is_folded == is_folded &&
        memcmp(list->decomposition[d].box, builder->candidate, bytes) == 0)
      return d;
  if (list->count == MAX_DECOMPOSITIONS)
    return -1;
  list->decomposition[list->count] = (struct domain_decomposition){
      memcpy(arena_allocate(builder->arena, 1, bytes), builder->candidate, bytes), uncut_axes, cuts_real_axis,
      is_folded, compute_max_load(field, builder->candidate, cuts_real_axis)};
  return list->count++;
}

static int add_caller_decomposition(struct decomposition_builder *builder, enum array_role role) {
  for (int p = 0; p < builder->field->partition_count; p++)
    builder->candidate[p] = builder->field->partition[p].brick[role].box;
  return add_candidate(builder, side_is_real(&builder->field->spec, role), side_is_folded(builder->field, role));
}

/* Adds the decomposition in which each device's first partition has one cell of an even grid. */
static void add_grid(struct decomposition_builder *builder, int row_axis, int rows, int column_axis) {
  const struct field *const field = builder->field;
  const struct box full_box = spec_get_box(&field->spec, false);
  const int columns = builder->device_count / rows;
  memset(builder->candidate, 0, (size_t)field->partition_count * sizeof *builder->candidate);
  for (int p = 0, device = 0; p < field->partition_count; p = field_find_device_end(field, p), device++) {
    const struct box row = box_get_part(&full_box, row_axis, device / columns, rows);
    builder->candidate[p] = box_get_part(&row, column_axis, device % columns, columns);
  }
  add_candidate(builder, false, false);
}

static int compare_sortable_boxes(const void *first, const void *second) {
  const struct sortable_box *const a = first, *const b = second;
  const int cross_section = memcmp(&a->cross_section, &b->cross_section, sizeof a->cross_section);
  return cross_section ? cross_section : (a->lower > b->lower) - (a->lower < b->lower);
}

/* Sets builder->candidate to the decomposition in which each row of boxes is whole along `joined_axis`, and is divided
 * along `cut_axis` instead. Returns false if some row does not span `joined_axis`. */
static bool build_transposed_candidate(struct decomposition_builder *builder, const struct sortable_box *entries,
                                       int count, int joined_axis, int cut_axis) {
  const struct box full_box = spec_get_box(&builder->field->spec, false);
  memset(builder->candidate, 0, (size_t)builder->field->partition_count * sizeof *builder->candidate);
  for (int first = 0, end = 0; first < count; first = end) {
    struct box row_box = entries[first].cross_section;
    while (end < count && memcmp(&entries[end].cross_section, &row_box, sizeof row_box) == 0)
      end++;
    /* If every row starts at index zero, none has a gap, because no other row could fill it. */
    if (entries[first].lower)
      return false;
    row_box.upper[joined_axis] = full_box.upper[joined_axis];
    for (int m = first; m < end; m++)
      builder->candidate[entries[m].partition] = box_get_part(&row_box, cut_axis, m - first, end - first);
  }
  return true;
}

static void add_transpositions(struct decomposition_builder *builder, const struct domain_decomposition *decomposition,
                               int joined_axis, struct sortable_box *entries) {
  const struct transform_spec *const spec = &builder->field->spec;
  if (!has_axis(spec->axes & ~decomposition->uncut_axes, joined_axis) || decomposition->is_folded ||
      (decomposition->cuts_real_axis && joined_axis != spec->real_axis))
    return;
  int count = 0;
  for (int p = 0; p < builder->field->partition_count; p++) {
    const struct box *const box = &decomposition->box[p];
    entries[count] = (struct sortable_box){*box, box->lower[joined_axis], p};
    entries[count].cross_section.lower[joined_axis] = entries[count].cross_section.upper[joined_axis] = 0;
    count += !box_is_empty(box);
  }
  qsort(entries, (size_t)count, sizeof *entries, compare_sortable_boxes);
  for (int cut_axis = 0; cut_axis < BOX_AXES; cut_axis++)
    if (cut_axis != joined_axis && spec->shape[cut_axis] > 1 &&
        build_transposed_candidate(builder, entries, count, joined_axis, cut_axis))
      add_candidate(builder, false, false);
}

const struct decomposition_list *list_decompositions(struct arena *arena, const struct field *field) {
  const size_t partitions = (size_t)field->partition_count;
  struct decomposition_list *const list = ARENA_NEW(arena, struct decomposition_list, 1);
  struct decomposition_builder builder = {arena, field, list, ARENA_NEW(arena, struct box, partitions),
                                          field_count_devices(field)};
  list->field = field;
  list->caller_index[ARRAY_INPUT] = add_caller_decomposition(&builder, ARRAY_INPUT);
  list->caller_index[ARRAY_OUTPUT] = add_caller_decomposition(&builder, ARRAY_OUTPUT);
  const int caller_count = list->count;

  /* Slabs along the batch cut no transformed axis, so a redistribution plan always exists. */
  const int rows = choose_grid_rows(builder.device_count);
  for (int a = 0; a < BOX_AXES; a++)
    if (a == 0 || field->spec.shape[a] > 1)
      add_grid(&builder, a, 1, a);
  for (int a = 0; rows > 1 && a < BOX_AXES; a++)
    for (int b = 0; b < BOX_AXES; b++)
      if (a != b && field->spec.shape[a] > 1 && field->spec.shape[b] > 1)
        add_grid(&builder, a, rows, b);

  struct sortable_box *const entries = ARENA_NEW(arena, struct sortable_box, partitions + 1);
  for (int depth = 0, first = 0, end = caller_count; depth < 2; depth++) {
    const int next = list->count;
    for (int d = first; d < end; d++)
      for (int joined_axis = 1; joined_axis < BOX_AXES; joined_axis++)
        add_transpositions(&builder, &list->decomposition[d], joined_axis, entries);
    first = next;
    end = list->count;
  }
  return list;
}
