/* Computes addresses, and runs an operand's I/O operations in the right order. */
#include "kernels/io/accessor.h"

#include "kernels/io/transfer.h"
#include "kernels/tile/merged_access.h"
#include "kernels/tile/r2r_maps.h"

struct accessor accessor_create(struct tile *tile, int operand_index, struct element_list elements) {
  struct ir *const ir = tile->ir;
  const struct operand *const operand = &tile->program->operand[operand_index];
  struct address *const addresses = ARENA_NEW(ir->arena, struct address, elements.count);
  for (int e = 0; e < elements.count; e++) {
    const struct element *const element = &elements.element[e];
    struct address *const address = &addresses[e];
    address->index = operand->space == SPACE_EXTERNAL ? 0 : tile->assignment->intermediate_offset;
    address->predicate = element->is_active;
    for (int a = 0; a < tile->program->rank; a++) {
      const struct axis_strides *const strides = &tile->program->axis[a].map[operand_index];
      const ir_value position = tile_get_array_position(tile, element, a);
      address->index = ir_imad(ir, position, strides->stride, address->index);
      for (int c = 0; c < operand->coordinate_count; c++)
        address->coordinate[c] = ir_imad(ir, position, strides->weight[c], address->coordinate[c]);
      if (tile->remaining[a])
        address->predicate =
            ir_and(ir, address->predicate, tile_is_within_array(tile, operand, a, element->position[a]));
    }
  }
  return (struct accessor){tile,     operand_index, operand, operand->role == OPERAND_STORE ? STORE : LOAD,
                           elements, addresses};
}

struct accessor accessor_duplicate_elements(const struct accessor *accessor) {
  struct accessor copies = *accessor;
  copies.elements = element_list_create(accessor->tile, 2 * accessor->elements.count);
  copies.address = ARENA_NEW(accessor->tile->ir->arena, struct address, 2 * (size_t)accessor->elements.count);
  for (int *count = &copies.elements.count; *count < 2 * accessor->elements.count; ++*count) {
    copies.elements.element[*count] = accessor->elements.element[*count / 2];
    copies.address[*count] = accessor->address[*count / 2];
  }
  return copies;
}

void address_move(struct ir *ir, struct address *address, const struct io_op *op, ir_value target) {
  const ir_value distance = ir_isub(ir, target, address->coordinate[op->coordinate]);
  address->index = ir_imad(ir, distance, op->stride, address->index);
  for (int c = 0; c < MAX_COORDINATES; c++)
    if (op->moved_coordinates >> c & 1)
      address->coordinate[c] = ir_iadd(ir, address->coordinate[c], distance);
}

void accessor_redirect(const struct accessor *accessor, const struct io_op *op) {
  const struct io_op_traits *const traits = io_op_get_traits(op);
  for (int e = 0; traits->redirect && e < accessor->elements.count; e++)
    traits->redirect(accessor, op, &accessor->address[e]);
}

static void map_values(const struct accessor *accessor, const struct io_op *op) {
  const struct io_op_traits *const traits = io_op_get_traits(op);
  for (int e = 0; traits->map_value && e < accessor->elements.count; e++) {
    struct ir_complex *const value = &accessor->elements.element[e].value;
    *value = traits->map_value(accessor, op, accessor->address[e].coordinate[op->coordinate], *value);
  }
  if (traits->map_all_values)
    traits->map_all_values(accessor, op);
}

void accessor_run_ops(const struct accessor *accessor, int op_count) {
  struct tile *const tile = accessor->tile;
  const struct tile_assignment *const assignment = tile->assignment;
  if (!op_count) {
    accessor_transfer(accessor);
    /* The wait for a free slot costs nothing here, because the loads are still in flight. */
    if (accessor->operand_index == LOAD && assignment->awaited_counter)
      ir_wait_read_done(tile->ir, assignment->counters, assignment->awaited_counter, assignment->awaited_count);
    return;
  }
  const struct io_op *const op = &accessor->operand->op[op_count - 1];
  if (io_op_get_traits(op)->expand) {
    io_op_get_traits(op)->expand(accessor, op_count - 1);
    return;
  }
  struct accessor redirected = *accessor;
  redirected.address = ARENA_NEW(tile->ir->arena, struct address, accessor->elements.count);
  for (int e = 0; e < accessor->elements.count; e++)
    redirected.address[e] = accessor->address[e];
  accessor_redirect(&redirected, op);
  if (accessor->side == STORE)
    map_values(accessor, op);
  accessor_run_ops(&redirected, op_count - 1);
  if (accessor->side == LOAD)
    map_values(accessor, op);
}

static void access_elements(struct tile *tile, int operand_index, struct element_list elements) {
  const struct accessor accessor = accessor_create(tile, operand_index, elements);
  accessor_run_ops(&accessor, accessor.operand->op_count);
}

/* Each tile element is two reals of the operand. */
static void access_real_pairs(struct tile *tile, enum io_side side, struct element_list pairs) {
  static const struct real_indices both = {.count = 2};
  struct element_list reals = element_list_create(tile, 2 * pairs.count);
  for (const struct element *pair = pairs.element; pair < pairs.element + pairs.count; pair++) {
    for (int part = 0; part < 2; part++) {
      struct element *const real = &reals.element[reals.count++];
      *real = *pair;
      real->position[0] = ir_imad(tile->ir, pair->position[0], 2, ir_int(tile->ir, part));
    }
    reals_separate(tile, &both, pair->value, &reals.element[reals.count - 2]);
  }
  access_elements(tile, side, reals);
  for (int e = 0; side == LOAD && e < pairs.count; e++)
    pairs.element[e].value = reals_combine(tile, &both, &reals.element[2 * e]);
}

static void access_side(struct tile *tile, enum io_side side, const struct element_list *elements) {
  if (tile->program->is_paired[side])
    access_real_pairs(tile, side, *elements);
  else
    access_elements(tile, side, *elements);
}

/* The bytes of the loaded tile that lie within the array. */
static ir_value count_input_bytes(struct tile *tile) {
  struct ir *const ir = tile->ir;
  ir_value bytes = ir_int(ir, operand_get_element_bytes(&tile->program->operand[LOAD]));
  for (int a = 0; a < tile->program->rank; a++) {
    const ir_value extent = ir_int(ir, tile->extent[0][a]);
    bytes = ir_imul(ir, bytes, tile->remaining[a] ? ir_min(ir, tile->remaining[a], extent) : extent);
  }
  return bytes;
}

void tile_load(struct tile *tile, const struct element_list *requested) {
  const bool is_from_cluster = tile->program->operand[LOAD].space == SPACE_CLUSTER;
  if (is_from_cluster) {
    ir_cluster_end_exchange(tile->ir, count_input_bytes(tile));
    tile->exchange_count++;
  }
  access_side(tile, LOAD, requested);
  /* The reserved elements overlap the received ones. */
  if (is_from_cluster && tile->reserved_count)
    ir_barrier(tile->ir);
}

void tile_store(struct tile *tile, const struct element_list *resident) {
  if (tile->program->operand[STORE].space == SPACE_CLUSTER)
    ir_cluster_begin_exchange(tile->ir);
  access_side(tile, STORE, resident);
}

struct ir_complex tile_lookup(struct tile *tile, int operand_index, const struct element *element) {
  struct element entry = *element;
  access_elements(tile, operand_index, (struct element_list){&entry, 1});
  return entry.value;
}
