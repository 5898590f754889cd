/* Fills a root table. A sine and a cosine in extended precision take 30 times as long as a product, so most entries are
 * themselves products. That adds about a thousandth of a unit in the last place of a double. */
#include "library/runtime/tables/root_table.h"

constexpr int64_t BLOCK_ENTRIES = 32;

/* Sets entry `first` + i to the root with the exponent i * step. */
static void fill_entries(const struct root_table *table, int64_t first, int64_t count, int64_t step) {
  struct root first_block[BLOCK_ENTRIES], block_start = {};
  for (int64_t i = 0; i < count; i++) {
    struct root root;
    if (i < BLOCK_ENTRIES)
      root = first_block[i] = compute_unit_root(i * step, table->order);
    else if (i % BLOCK_ENTRIES == 0)
      root = block_start = compute_unit_root(i * step, table->order);
    else
      root = multiply_roots(block_start, first_block[i % BLOCK_ENTRIES]);
    if (table->rounded)
      table->rounded[first + i] = COMPLEX(root.re, root.im);
    else
      table->extended[first + i] = root;
  }
}

struct root_table root_table_create(struct arena *arena, int64_t order, bool is_single_precision) {
  struct root_table table = {.order = order};
  while (INT64_C(1) << 2 * table.fine_bits < order)
    table.fine_bits++;
  const int64_t fine_count = INT64_C(1) << table.fine_bits, coarse_count = divide_up(order, fine_count);
  if (is_single_precision)
    table.rounded = ARENA_NEW(arena, double complex, fine_count + coarse_count);
  else
    table.extended = ARENA_NEW(arena, struct root, fine_count + coarse_count);
  fill_entries(&table, 0, fine_count, 1);
  fill_entries(&table, fine_count, coarse_count, fine_count);
  return table;
}
