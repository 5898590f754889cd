/* Loads from constant tables, each at most once between two exchanges. */
#include "kernels/tile/table_loads.h"

#include <string.h>

#include "shared/support/integer_math.h"

/* A load that has been emitted. */
struct table_read {
  struct table_read *previous;
  ir_value pointer, index;
  int exchange_count; /* before it */
  ir_value parts[2];
};

static int find_or_add_table(struct tile *tile, const struct table *table) {
  struct table_list *const list = tile->tables;
  int index = 0;
  while (index < list->count && memcmp(&list->table[index], table, sizeof *table) != 0)
    index++;
  if (index == MAX_TABLES)
    arena_fail(tile->ir->arena, TREEFFT_INTERNAL_ERROR, "%s needs more than %d tables", tile->ir->config.name,
               MAX_TABLES);
  list->table[index] = *table;
  list->count = maximum(list->count, index + 1);
  return index;
}

/* After an exchange an entry is loaded again, because keeping it would take too many registers. The second load has
 * another caching mode, so that the compiler does not merge it with the first. */
static const ir_value *load_entry(struct tile *tile, const struct table *table, ir_value index,
                                  struct ir_access access) {
  struct ir *const ir = tile->ir;
  access.storage = table->storage;
  access.pointer = ir_argument(ir, ARGUMENT_TABLE + find_or_add_table(tile, table), IR_POINTER);
  const ir_value last_index = ir_int(ir, table->count * maximum(table->rows, 1) - 1);
  access.index = ir_imad(ir, ir_min(ir, index, last_index), access.width, 0);
  struct table_read *read = tile->table_reads;
  while (read && (read->pointer != access.pointer || read->index != access.index))
    read = read->previous;
  if (read && read->exchange_count == tile->exchange_count)
    return read->parts;
  access.caching = read ? IR_CACHED : IR_READ_ONLY;
  read = ARENA_NEW(ir->arena, struct table_read, 1);
  *read = (struct table_read){tile->table_reads, access.pointer, access.index, tile->exchange_count, {}};
  tile->table_reads = read;
  ir_load(ir, &access, read->parts);
  return read->parts;
}

struct ir_complex table_load_complex(struct tile *tile, struct table table, ir_value index) {
  table.storage = tile->program->type == IR_F64 ? IR_STORAGE_F64 : IR_STORAGE_F32;
  const ir_value *const parts = load_entry(tile, &table, index, (struct ir_access){.width = 2});
  return (struct ir_complex){parts[0], parts[1]};
}

ir_value table_load_integer(struct tile *tile, enum table_kind kind, int64_t prime, ir_value index) {
  const bool is_powers = kind == TABLE_POWERS;
  const struct table table = {.kind = kind, .storage = IR_STORAGE_U16, .length = prime, .count = prime - is_powers};
  return *load_entry(tile, &table, index, (struct ir_access){.width = 1, .limit = prime - !is_powers});
}
