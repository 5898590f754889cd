/* Twiddle factors. Arithmetic is cheaper than loads, so most factors are the product of two table entries. A product of
 * more would lose accuracy. */
#include "kernels/tile/twiddle.h"

#include "kernels/tile/table_loads.h"
#include "shared/support/integer_math.h"

/* A table with more entries is replaced by two that have about the square root of its count. */
constexpr int64_t MAX_SINGLE_TABLE_ENTRIES = 4096;
constexpr int64_t MAX_HALF_CIRCLE_ENTRIES = 1 << 15;

/* For the multipliers below `multiplier_count`. The first `direct_count` have a row each, counting the multiplier 0. */
static struct table make_root_table(int64_t length, int64_t count, int64_t multiplier_count, int64_t direct_count) {
  return (struct table){.kind = TABLE_ROOTS,
                        .length = length,
                        .count = count,
                        .step = 1,
                        .rows = direct_count - 1 + (multiplier_count - 1) / direct_count,
                        .low_rows = direct_count - 1};
}

/* Returns w^(step * multiplier * index). The multiplier must have a row. */
static struct ir_complex load_row(struct tile *tile, struct table table, int64_t multiplier, ir_value index) {
  const int64_t row = multiplier <= table.low_rows ? multiplier : table.low_rows + multiplier / (table.low_rows + 1);
  return table_load_complex(tile, table, ir_add_constant(tile->ir, index, (row - 1) * table.count));
}

/* The same for a table of any size. */
static struct ir_complex load_root(struct tile *tile, struct table table, int64_t multiplier, ir_value index) {
  struct ir *const ir = tile->ir;
  if (table.count * table.rows <= MAX_SINGLE_TABLE_ENTRIES)
    return load_row(tile, table, multiplier, index);
  struct table fine = table, coarse = table;
  for (fine.count = 1; fine.count * fine.count < table.count;)
    fine.count *= 2;
  coarse.count = divide_up(table.count, fine.count);
  coarse.step *= fine.count;
  const struct ir_complex fine_root = load_row(tile, fine, multiplier, ir_mod(ir, index, fine.count));
  return complex_mul(ir, fine_root, load_row(tile, coarse, multiplier, ir_div(ir, index, fine.count)));
}

/* Returns exp(-2 pi i exponent / length). */
static struct ir_complex load_unit_root(struct tile *tile, int64_t length, ir_value exponent) {
  return load_root(tile, make_root_table(length, length, 2, 2), 1, exponent);
}

int twiddle_count_direct_multipliers(const struct tile_program *program, int radix) {
  return radix <= program->direct_twiddle_radix ? radix : (int)ceil_sqrt(radix);
}

void twiddle_butterfly(struct tile *tile, int radix, int64_t count, ir_value index, struct ir_complex *x) {
  struct ir *const ir = tile->ir;
  const int direct_count = twiddle_count_direct_multipliers(tile->program, radix);
  const struct table table = make_root_table(radix * count, count, radix, direct_count);
  for (int i = 1; i < radix; i++) {
    if (ir_get_node(ir, index)->op == IR_CONSTANT) {
      x[i] = complex_rotate(ir, x[i], compute_unit_root(ir_get_node(ir, index)->integer * i, table.length));
      continue;
    }
    const int low = i % direct_count;
    struct ir_complex factor = load_row(tile, table, low ? low : i, index);
    if (low && i > direct_count)
      factor = complex_mul(ir, factor, load_row(tile, table, i - low, index));
    x[i] = complex_mul(ir, x[i], factor);
  }
}

/* The least value of the index becomes a constant rotation, so that elements share table entries. */
struct ir_complex twiddle_half_circle(struct tile *tile, int64_t length, ir_value index, struct ir_complex value) {
  struct ir *const ir = tile->ir;
  const int64_t min_index = ir_get_node(ir, index)->low;
  const ir_value offset = ir_add_constant(ir, index, -min_index);
  value = complex_rotate(ir, value, compute_unit_root(min_index, length));
  if (ir_get_node(ir, offset)->op == IR_CONSTANT)
    return value;
  const int64_t count = length / (ir_get_node(ir, offset)->high <= length / 8 ? 8 : 2) + 1;
  return complex_mul(ir, value,
                     count > MAX_HALF_CIRCLE_ENTRIES ? load_unit_root(tile, length, offset)
                                                     : load_row(tile, make_root_table(length, count, 2, 2), 1, offset));
}

/* The elements of a thread that have the same k, and whose j differ by constants, are a group. */
struct element_groups {
  const ir_value *j, *k;
  int group_count;
  int *first;      /* by element: the one in its group that has the least j */
  int64_t *offset; /* by element: its j minus that of the first */
};

static struct element_groups find_groups(struct ir *ir, int element_count, const ir_value *j, const ir_value *k) {
  struct element_groups groups = {j, k, .first = ARENA_NEW(ir->arena, int, element_count),
                                  .offset = ARENA_NEW(ir->arena, int64_t, element_count)};
  struct ir_index *const parts = ARENA_NEW(ir->arena, struct ir_index, element_count);
  for (int e = 0; e < element_count; e++)
    parts[e] = ir_split_index(ir, j[e]);
  for (int e = 0; e < element_count; e++) {
    int first = e;
    for (int other = element_count - 1; other >= 0; other--)
      if (k[other] == k[e] && parts[other].uniform == parts[e].uniform && parts[other].varying == parts[e].varying &&
          parts[other].constant <= parts[first].constant)
        first = other;
    groups.first[e] = first;
    groups.offset[e] = parts[e].constant - parts[first].constant;
    groups.group_count += first == e;
  }
  return groups;
}

/* With j = j0 + t * spacing in a group, the factor is w^(j0 k) (w^(spacing k))^t. Only the first root is a gather. The
 * powers of the second are in rows that are indexed by k, so adjacent threads read adjacent or equal entries. */
void twiddle_elements(struct tile *tile, int64_t length, const struct element_list *elements, const ir_value *j,
                      const ir_value *k) {
  struct ir *const ir = tile->ir;
  const struct element_groups by_j = find_groups(ir, elements->count, j, k);
  const struct element_groups by_k = find_groups(ir, elements->count, k, j);
  const struct element_groups *const groups = by_k.group_count < by_j.group_count ? &by_k : &by_j;
  int64_t spacing = 0, max_offset = 0, max_k = 0;
  for (int e = 0; e < elements->count; e++) {
    spacing = greatest_common_divisor(spacing, groups->offset[e]);
    max_offset = maximum(max_offset, groups->offset[e]);
    max_k = maximum(max_k, ir_get_node(ir, groups->k[e])->high);
  }
  spacing = maximum(spacing, 1);
  const int64_t power_count = max_offset / spacing + 1, direct_count = ceil_sqrt(power_count);
  struct table powers = make_root_table(length, minimum(max_k, length - 1) + 1, power_count, direct_count);
  powers.step = spacing;
  for (int e = 0; e < elements->count; e++) {
    const ir_value index = groups->k[e], exponent = ir_imul(ir, groups->j[groups->first[e]], index);
    const int64_t power = groups->offset[e] / spacing, low = power % direct_count;
    const ir_value one = ir_real(ir, tile->program->type, 1);
    struct ir_complex factor = {one, ir_real(ir, tile->program->type, 0)};
    if (ir_get_node(ir, exponent)->high > 0)
      factor = load_unit_root(tile, length, exponent);
    if (power > low)
      factor = complex_mul(ir, factor, load_root(tile, powers, power - low, index));
    if (low)
      factor = complex_mul(ir, factor, load_root(tile, powers, low, index));
    elements->element[e].value = complex_mul(ir, elements->element[e].value, factor);
  }
}
