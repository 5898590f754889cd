/* Exchanges through local memory. An element that is requested by the thread that holds it stays in its register. */
#include "kernels/tile/exchange.h"

#include <string.h>

#include "kernels/tile/local_layout.h"
#include "shared/support/integer_math.h"

static enum ir_storage get_local_storage(const struct tile *tile) {
  return tile->program->type == IR_F64 ? IR_STORAGE_F64 : IR_STORAGE_F32;
}

struct ir_access local_make_access(struct tile *tile, ir_value scalar_index, int width, ir_value predicate) {
  struct launch_config *const launch = &tile->ir->config;
  const enum ir_storage storage = get_local_storage(tile);
  const int64_t scalar_end = ir_get_node(tile->ir, scalar_index)->high + width;
  const int64_t bytes = minimum(scalar_end * ir_storage_bytes(storage), tile->program->local_limit_bytes);
  launch->local_bytes = (int32_t)maximum(launch->local_bytes, bytes);
  return (struct ir_access){
      .storage = storage, .width = width, .local = true, .index = scalar_index, .predicate = predicate};
}

struct ir_complex local_load(struct tile *tile, ir_value index, ir_value predicate) {
  const struct ir_access access = local_make_access(tile, ir_imad(tile->ir, index, 2, 0), 2, predicate);
  ir_value parts[2];
  ir_load(tile->ir, &access, parts);
  return (struct ir_complex){parts[0], parts[1]};
}

void local_store(struct tile *tile, ir_value index, ir_value predicate, struct ir_complex value) {
  const struct ir_access access = local_make_access(tile, ir_imad(tile->ir, index, 2, 0), 2, predicate);
  ir_store(tile->ir, &access, (ir_value[]){value.re, value.im});
}

/* Whether predicate b certainly holds wherever predicate a does. */
static bool implies(const struct ir *ir, ir_value a, ir_value b) {
  const struct ir_node *const node = ir_get_node(ir, a);
  return a == b || ir_is_true(ir, b) ||
         (node->op == IR_AND && (implies(ir, node->operand[0], b) || implies(ir, node->operand[1], b)));
}

static const struct element *find_resident(const struct ir *ir, const struct element_list *resident,
                                           const struct element *requested) {
  for (const struct element *element = resident->element; element < resident->element + resident->count; element++)
    if (memcmp(element->position, requested->position, sizeof element->position) == 0 &&
        implies(ir, requested->is_active, element->is_active))
      return element;
  return nullptr;
}

struct exchange {
  struct tile *tile;
  int axis;
  int width; /* the scalars in a word of local memory */
  struct local_layout layout;
};

static struct ir_access make_exchange_access(const struct exchange *exchange, const struct element *element) {
  struct ir *const ir = exchange->tile->ir;
  const struct local_layout *const layout = &exchange->layout;
  ir_value word = 0;
  if (layout->block_padding)
    word = ir_imad(ir, ir_div(ir, element->position[exchange->axis], layout->block_size), layout->block_padding, 0);
  for (int a = 0; a < exchange->tile->program->rank; a++)
    word = ir_imad(ir, element->position[a], layout->stride[a], word);
  const ir_value scalar_index = ir_imad(ir, word, exchange->width, ir_int(ir, 2 * exchange->tile->reserved_count));
  return local_make_access(exchange->tile, scalar_index, exchange->width, element->is_active);
}

void tile_exchange(struct tile *tile, int step_index, const struct element_list *resident,
                   struct element_list *requested) {
  struct ir *const ir = tile->ir;
  const struct tile_program *const program = tile->program;
  struct element **const missing = ARENA_NEW(ir->arena, struct element *, requested->count);
  int missing_count = 0;
  for (int e = 0; e < requested->count; e++) {
    const struct element *const found = find_resident(ir, resident, &requested->element[e]);
    if (found)
      requested->element[e].value = found->value;
    else
      missing[missing_count++] = &requested->element[e];
  }
  if (!missing_count)
    return;

  /* Imaginary parts that are known to be zero are not exchanged. */
  const struct ir_complex zero = complex_zero(ir, program->type);
  int part_count = 1;
  for (int e = 0; e < resident->count; e++)
    part_count = resident->element[e].value.im == zero.im ? part_count : 2;
  for (int e = 0; e < missing_count; e++)
    missing[e]->value = zero;
  struct exchange exchange = {
      .tile = tile, .axis = tile->step[step_index].axis, .width = program->tiling.splits_exchange ? 1 : part_count};
  const int scalar_bytes = ir_storage_bytes(get_local_storage(tile));
  const int64_t max_words = (program->local_limit_bytes / scalar_bytes - 2 * tile->reserved_count) / exchange.width;
  exchange.layout =
      choose_local_layout(tile, step_index, resident->element, missing[0], exchange.width * scalar_bytes, max_words);
  for (int part = 0; part < part_count; part += exchange.width) {
    if (tile->exchange_count++) /* another thread may still be reading the previous exchange */
      ir_barrier(ir);
    for (int e = 0; e < resident->count; e++) {
      const struct ir_access access = make_exchange_access(&exchange, &resident->element[e]);
      const ir_value values[2] = {resident->element[e].value.re, resident->element[e].value.im};
      ir_store(ir, &access, &values[part]);
    }
    ir_barrier(ir);
    for (int e = 0; e < missing_count; e++) {
      const struct ir_access access = make_exchange_access(&exchange, missing[e]);
      ir_value values[2] = {missing[e]->value.re, missing[e]->value.im};
      ir_load(ir, &access, &values[part]);
      missing[e]->value = (struct ir_complex){values[0], values[1]};
    }
  }
}
