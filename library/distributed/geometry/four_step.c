/* The four-step split of a 1D transform into two axes. With n = rows * columns, input j = j1 columns + j2 and output k
 * = k1 + rows k2,
 *
 *   X[k1, k2] = sum over j2 of w_columns^(j2 k2) w_n^(j2 k1) (sum over j1 of w_rows^(j1 k1) x[j1, j2]).
 *
 * A range of j or k is up to three boxes: the end of a line, whole lines, and the start of one. Each gets a partition.
 *
 * A real transform halves the inner sum, so it has every k2 but only k1 <= rows / 2. Its spectrum is folded: where the
 * caller's k has a greater k1, it holds the conjugate of element n - k. The lines k1 = 0 and k1 = rows / 2 are their
 * own mirrors, so a forward transform drops half of each, and an inverse reads the other half twice. */
#include "library/distributed/geometry/field.h"
#include "shared/support/integer_math.h"

/* A brick of a folded side becomes up to four segments: its elements as they are, their conjugate mirrors, and for an
 * inverse the DC and Nyquist elements, whose imaginary parts are ignored. */
enum spectrum_segment { SEGMENT_DIRECT, SEGMENT_MIRROR, SEGMENT_DC, SEGMENT_NYQUIST, SEGMENT_COUNT };
/* The boxes of an index range: its whole lines, the partial line before them, and the partial line after them. */
constexpr int PART_COUNT = 3;

/* Returns the largest divisor of `length` up to its square root, or one at most 4 times smaller if both factors are
 * then multiples of `preferred_divisor`. */
static int64_t choose_row_count(int64_t length, int64_t preferred_divisor) {
  int64_t best = 1;
  for (int64_t rows = ceil_sqrt(length); rows > 1 && rows * 4 > best; rows--) {
    if (length % rows || rows == length)
      continue;
    if (rows % preferred_divisor == 0 && length / rows % preferred_divisor == 0)
      return rows;
    best = maximum(best, rows);
  }
  return best;
}

/* Restricts a brick to lower <= index < upper along `axis`. An empty result has the index -1. */
static struct brick clip_brick(struct brick brick, int axis, int64_t lower, int64_t upper) {
  struct box range = brick.box;
  range.lower[axis] = lower;
  range.upper[axis] = upper;
  range = box_intersect(&range, &brick.box);
  if (box_is_empty(&range))
    return (struct brick){.index = -1};
  brick.offset += box_get_offset(&range, &brick.box, brick.strides);
  brick.box = range;
  return brick;
}

/* Returns one of the PART_COUNT boxes of a 1D brick, seen as lines of `line_length` elements along `fast_axis`. */
static struct brick get_brick_part(const struct brick *brick, int part, int fast_axis, int64_t line_length) {
  const int slow_axis = 3 - fast_axis;
  const int64_t lower = brick->box.lower[1], upper = brick->box.upper[1];
  const int64_t first = minimum(round_up(lower, line_length), upper),
                last = maximum(upper / line_length * line_length, first);
  const int64_t begin[PART_COUNT] = {first, lower, last}, end[PART_COUNT] = {last, first, upper};
  struct brick result = clip_brick(*brick, 1, begin[part], end[part]);
  if (result.index < 0)
    return result;
  result.strides[fast_axis] = brick->strides[1];
  result.box.lower[fast_axis] = begin[part] % line_length;
  result.box.upper[fast_axis] = (end[part] - 1) % line_length + 1;
  result.box.lower[slow_axis] = begin[part] / line_length;
  result.box.upper[slow_axis] = divide_up(end[part], line_length);
  result.strides[slow_axis] = box_get_extent(&result.box, slow_axis) > 1 ? brick->strides[1] * line_length : 0;
  return result;
}

static struct brick get_folded_brick_part(const struct field *split, const struct brick *original,
                                          enum spectrum_segment segment, int part) {
  static const enum brick_view views[SEGMENT_COUNT] = {VIEW_PLAIN, VIEW_CONJUGATE, VIEW_REAL_PART, VIEW_REAL_PART};
  const int64_t n = split->split_length, rows = split->spec.shape[1];
  const bool forward = spec_is_forward(&split->spec), mirror = segment == SEGMENT_MIRROR;
  /* The elements with first <= index < last have imaginary parts. */
  const int64_t first = !forward, last = forward ? n / 2 + 1 : (n + 1) / 2;
  const int64_t begin[SEGMENT_COUNT] = {first, first, 0, last}, end[SEGMENT_COUNT] = {last, last, first, n / 2 + 1};
  struct brick brick = clip_brick(*original, 1, begin[segment], end[segment]);
  if (mirror && brick.index >= 0) {
    const int64_t extent = box_get_extent(&brick.box, 1);
    brick.offset += (extent - 1) * brick.strides[1];
    brick.strides[1] = -brick.strides[1];
    brick.box.lower[1] = n + 1 - brick.box.upper[1];
    brick.box.upper[1] = brick.box.lower[1] + extent;
  }
  brick.view = views[segment];
  brick = get_brick_part(&brick, part, 1, rows);
  return forward && mirror ? clip_brick(brick, 1, 1, (rows + 1) / 2) : clip_brick(brick, 1, 0, rows / 2 + 1);
}

/* A real inverse uses the same two axes as its forward transform. */
static struct brick split_brick(const struct field *split, const struct partition *partition, enum array_role role,
                                enum spectrum_segment segment, int part) {
  if (side_is_folded(split, role))
    return get_folded_brick_part(split, &partition->brick[role], segment, part);
  const int fast_axis = role == ARRAY_INPUT || side_is_real(&split->spec, role) ? 2 : 1;
  return segment == SEGMENT_DIRECT
             ? get_brick_part(&partition->brick[role], part, fast_axis, split->spec.shape[fast_axis])
             : (struct brick){.index = -1};
}

const struct field *field_split(struct arena *arena, const struct field *field, int preferred_divisor) {
  const struct transform_spec *const spec = &field->spec;
  if (spec->axes != 1U << 1 || spec->shape[2] * spec->shape[3] != 1 || spec_is_r2r(spec) ||
      spec->has_expression[ARRAY_INPUT] || spec->has_expression[ARRAY_OUTPUT])
    return nullptr;
  const int64_t length = spec->shape[1], rows = choose_row_count(length, preferred_divisor);
  const int64_t columns = length / rows;
  if (rows < 2 || columns < 2)
    return nullptr;

  const int part_count = PART_COUNT * (spec->real_axis >= 0 ? SEGMENT_COUNT : 1);
  struct field *const split = ARENA_NEW(arena, struct field, 1);
  *split = (struct field){.spec = *spec,
                          .split_length = length,
                          .partition =
                              ARENA_NEW(arena, struct partition, (size_t)part_count * (size_t)field->partition_count)};
  split->spec.axes |= 1U << 2;
  split->spec.shape[1] = rows;
  split->spec.shape[2] = columns;
  for (const struct partition *partition = field->partition; partition < field->partition + field->partition_count;
       partition++)
    for (int part = 0; part < part_count; part++) {
      struct partition result = *partition;
      for (enum array_role role = ARRAY_INPUT; role <= ARRAY_OUTPUT; role++)
        result.brick[role] =
            split_brick(split, partition, role, (enum spectrum_segment)(part / PART_COUNT), part % PART_COUNT);
      if (part == 0 || result.brick[ARRAY_INPUT].index >= 0 || result.brick[ARRAY_OUTPUT].index >= 0)
        split->partition[split->partition_count++] = result;
    }
  return split;
}
