/* Emits a tile program: locates the workgroup's tile, requests the result from the last step, and stores it. */
#include "kernels/tile/tile.h"

#include <string.h>

#include "generator/expression/evaluate.h"
#include "kernels/io/accessor.h"
#include "kernels/io/cache_hints.h"
#include "kernels/tile/workgroup_sum.h"
#include "shared/layout/layout.h"
#include "shared/support/integer_math.h"

void tile_request(struct tile *tile, int state, struct element_list *requested) {
  if (state == 0)
    tile_load(tile, requested);
  else
    step_get_traits(&tile->step[state - 1])->emit(tile, state - 1, requested);
}

struct element_list tile_get_resident(struct tile *tile, int state) {
  const struct step *const step = &tile->step[state - 1];
  struct element_list resident = step_is_pass(step) ? (struct element_list){} : tile_get_resident(tile, state - 1);
  if (step_get_traits(step)->update_resident)
    step_get_traits(step)->update_resident(tile, state - 1, &resident);
  return resident;
}

int64_t tile_get_size(const struct tile *tile, int state) {
  int64_t size = 1;
  for (int a = 0; a < tile->program->rank; a++)
    size *= tile->extent[state][a];
  return size;
}

ir_value tile_get_array_position(struct tile *tile, const struct element *element, int axis) {
  return ir_iadd(tile->ir, element->position[axis], tile->origin[axis]);
}

ir_value tile_get_element_index(struct tile *tile, int step_index, const struct element *element) {
  const struct step *const step = &tile->step[step_index];
  return ir_div(tile->ir, element->position[step->axis], step->inner_size);
}

int64_t tile_count_indices(const struct tile *tile, int step_index) {
  const struct step *const step = &tile->step[step_index];
  return tile->extent[step_index][step->axis] / step->inner_size;
}

struct element_list element_list_create(struct tile *tile, int capacity) {
  return (struct element_list){ARENA_NEW(tile->ir->arena, struct element, capacity), 0};
}

struct element_list element_list_copy(struct tile *tile, const struct element_list *source, int capacity) {
  struct element_list copy = element_list_create(tile, capacity);
  for (; copy.count < source->count; copy.count++)
    copy.element[copy.count] = source->element[copy.count];
  return copy;
}

/* The workgroup index and the item index are mixed-radix numbers. Their digits are the tile's indices along the looped
 * axes. */
static void compute_origin(struct tile *tile) {
  struct ir *const ir = tile->ir;
  const struct tile_program *const program = tile->program;
  const struct tiling *const tiling = &program->tiling;
  ir_value workgroup = tile->assignment->workgroup, item = tile->assignment->item, skew = 0;
  for (int i = 0; i < program->rank; i++) {
    const int a = (tiling->first_axis + i) % program->rank;
    const struct axis *const axis = &program->axis[a];
    if (!axis_get_traits(axis)->is_looped)
      continue;
    ir_value *const digits = axis->kind == AXIS_ITEM ? &item : &workgroup, tile_index = *digits;
    const bool is_cluster_axis = tile_is_clustered(program) && a == tiling->cluster_axis;
    if (axis->length && !is_cluster_axis) {
      const int64_t tile_count = divide_up(axis->length, tiling->extent[a]);
      tile_index = ir_mod(ir, ir_iadd(ir, *digits, skew), tile_count);
      *digits = ir_div(ir, *digits, tile_count);
      skew = program->is_diagonal ? tile_index : 0;
    }
    tile->origin[a] = ir_imad(ir, tile_index, tiling->extent[a], 0);
    if (tiling->extent[a] > 1 || is_cluster_axis) {
      const ir_value length =
          axis->length ? ir_int(ir, axis->length) : ir_int_argument(ir, ARGUMENT_LENGTH, 1, LAYOUT_LIMIT);
      tile->remaining[a] = ir_isub(ir, length, tile->origin[a]);
    }
  }
}

static void compute_extents(struct tile *tile) {
  const struct tiling *const tiling = &tile->program->tiling;
  memcpy(tile->extent[0], tiling->extent, sizeof tiling->extent);
  int64_t reserved_offset = 0;
  for (int s = 0; s < tiling->step_count; s++) {
    const struct step *const step = &tiling->step[s];
    memcpy(tile->extent[s + 1], tile->extent[s], sizeof tiling->extent);
    tile->extent[s + 1][step->axis] = step_get_output_extent(step, tile->extent[s][step->axis]);
    if (step_get_traits(step)->dataflow.reserves_local) {
      reserved_offset = tile->reserved_count;
      tile->reserved_count += tile_get_size(tile, s) - tile_get_size(tile, s + 1);
    }
    tile->reserved_offset[s] = reserved_offset;
  }
}

static struct tile *create_tile(struct ir *ir, const struct tile_program *program, struct table_list *tables,
                                const struct tile_assignment *assignment) {
  struct tile *const tile = ARENA_NEW(ir->arena, struct tile, 1);
  tile->ir = ir;
  tile->assignment = assignment;
  tile->program = program;
  tile->step = program->tiling.step;
  tile->tables = tables;
  compute_extents(tile);
  compute_origin(tile);
  return tile;
}

static void store_partial_sums(struct tile *tile) {
  struct ir *const ir = tile->ir;
  const struct tile_program *const program = tile->program;
  const int sum_count = program->pointwise.sum_count;
  const struct thread_matrix threads = {ir_thread_index(ir), ir_int(ir, 0), ir->config.threads, 1};
  workgroup_sum(ir, &threads, program->local_limit_bytes, sum_count, tile->sums);
  ir_value item = threads.column, tile_index = threads.column;
  int64_t tile_count = 1;
  for (int a = 0; a < program->rank; a++)
    if (program->axis[a].kind == AXIS_BATCH) {
      item = tile->origin[a];
    } else if (program->axis[a].kind == AXIS_LOOP) {
      tile_index = ir_imad(ir, ir_div(ir, tile->origin[a], program->tiling.extent[a]), tile_count, tile_index);
      tile_count *= divide_up(program->axis[a].length, program->tiling.extent[a]);
    }
  struct ir_access access = {.storage = program->type == IR_F64 ? IR_STORAGE_F64 : IR_STORAGE_F32, .width = 1};
  access.pointer = ir_argument(ir, expression_get_argument_slot(program->pointwise.sum_argument), IR_POINTER);
  access.predicate = equals_constant(ir, threads.row, 0);
  for (int s = 0; s < sum_count; s++) {
    access.index = ir_imad(ir, ir_imad(ir, item, sum_count, ir_int(ir, s)), tile_count, tile_index);
    ir_store(ir, &access, &tile->sums[s]);
  }
}

void tile_emit(struct ir *ir, const struct tile_program *program, struct table_list *tables,
               const struct tile_assignment *assignment) {
  struct tile *const tile = create_tile(ir, program, tables, assignment);
  struct element_list result = tile_get_resident(tile, program->tiling.step_count);
  tile_request(tile, program->tiling.step_count, &result);
  /* An earlier prefetch would be evicted before its lines are used. */
  if (assignment->prefetched && tile_find_serial_axis(program) < 0)
    tile_prefetch_input(create_tile(ir, program, tables, assignment->prefetched));
  if (assignment->discards_input)
    tile_discard_input(tile);
  tile_store(tile, &result);
  if (tile->is_in_loop)
    ir_end(ir);
  if (program->pointwise.sum_count)
    store_partial_sums(tile);
}
