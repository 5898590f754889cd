/* Prefetches and discards. Each thread handles a few of the tile's cache lines. */
#include "kernels/io/cache_hints.h"

#include "kernels/io/transfer.h"
#include "shared/profiles/profile.h"
#include "shared/support/integer_math.h"

/* The tile's extent along an axis, in elements of the main input. */
static int64_t get_input_extent(const struct tile_program *program, int axis) {
  return (int64_t)program->tiling.extent[axis] * (axis == 0 && program->is_paired[LOAD] ? 2 : 1);
}

/* Distributes over the threads a grid that has count[a] points along axis a, spacing[a] positions apart. */
static struct element_list distribute_grid(struct tile *tile, const int *order, const int64_t *count,
                                           const int64_t *spacing) {
  struct ir *const ir = tile->ir;
  int64_t point_count = 1;
  for (int a = 0; a < tile->program->rank; a++)
    point_count *= count[a];
  struct element_list points = element_list_create(tile, (int)divide_up(point_count, ir->config.threads));
  for (int64_t first = 0; first < point_count; first += ir->config.threads) {
    struct element *const point = &points.element[points.count++];
    ir_value digits = ir_add_constant(ir, ir_thread_index(ir), first);
    point->is_active = ir_less(ir, digits, ir_int(ir, point_count));
    for (int i = 0; i < tile->program->rank; i++) {
      point->position[order[i]] = ir_imad(ir, ir_mod(ir, digits, count[order[i]]), spacing[order[i]], 0);
      digits = ir_div(ir, digits, count[order[i]]);
    }
  }
  return points;
}

static int64_t count_positions_per_line(int64_t stride_bytes) {
  return maximum(LINE_BYTES / maximum(magnitude(stride_bytes), 1), 1);
}

void tile_prefetch_input(struct tile *tile) {
  const struct tile_program *const program = tile->program;
  const struct operand *const input = &program->operand[LOAD];
  int order[MAX_AXES];
  sort_axes_by_stride(program->axis, program->rank, LOAD, order);
  int64_t spacing[MAX_AXES] = {}, count[MAX_AXES] = {};
  for (int a = 0; a < program->rank; a++) {
    spacing[a] = count_positions_per_line(program->axis[a].map[LOAD].stride * operand_get_element_bytes(input));
    count[a] = divide_up(get_input_extent(program, a), spacing[a]);
  }
  const struct accessor accessor = accessor_create(tile, LOAD, distribute_grid(tile, order, count, spacing));
  for (int i = input->op_count - 1; i >= 0; i--)
    accessor_redirect(&accessor, &input->op[i]);
  for (int e = 0; e < accessor.elements.count; e++) {
    const struct ir_access access = accessor_make_scalar_access(&accessor, &accessor.address[e]);
    ir_prefetch(tile->ir, &access);
  }
}

/* A ring buffer is packed, so no other tile uses the contiguous runs that this tile's fastest axes span, or the padding
 * within them. Returns the index in `order` of the slowest of those axes, or -1 if another tile might read the same
 * elements. */
static int find_slowest_contiguous_axis(const struct tile_program *program, const int *order) {
  const struct operand *const input = &program->operand[LOAD];
  if (operand_moves_elements(input) || operand_find_op(input, IO_BOUND))
    return -1;
  int slowest = 0;
  bool covers_faster_axes = true;
  int64_t span = 1;
  for (int i = 0; i < program->rank && program->axis[order[i]].kind != AXIS_ITEM; i++) {
    const struct axis *const axis = &program->axis[order[i]];
    if (axis->map[LOAD].stride < span)
      return -1;
    span = axis->map[LOAD].stride * axis_get_extent(axis, LOAD);
    slowest = covers_faster_axes ? i : slowest;
    covers_faster_axes = covers_faster_axes && get_input_extent(program, order[i]) >= axis_get_extent(axis, LOAD);
  }
  return slowest;
}

/* Without this, the cache would write the dead lines to memory, and evict live ones to keep them. Only the lines that
 * lie wholly within one of the tile's runs are discarded. */
void tile_discard_input(struct tile *tile) {
  struct ir *const ir = tile->ir;
  const struct tile_program *const program = tile->program;
  const struct operand *const input = &program->operand[LOAD];
  int order[MAX_AXES];
  sort_axes_by_stride(program->axis, program->rank, LOAD, order);
  const int slowest = find_slowest_contiguous_axis(program, order), axis = order[maximum(slowest, 0)];
  const int64_t line_elements = LINE_BYTES / operand_get_element_bytes(input);
  const int64_t stride = program->axis[axis].map[LOAD].stride;
  const int64_t max_positions = minimum(get_input_extent(program, axis), axis_get_extent(&program->axis[axis], LOAD));
  if (slowest < 0 || stride * max_positions < line_elements)
    return;
  int64_t spacing[MAX_AXES] = {}, count[MAX_AXES] = {};
  for (int i = 0; i < program->rank; i++) {
    spacing[order[i]] = 1;
    count[order[i]] = i < slowest ? 1 : get_input_extent(program, order[i]);
  }
  count[axis] = stride * max_positions / line_elements;
  const struct element_list lines = distribute_grid(tile, order, count, spacing);
  const struct element_list run_starts = element_list_copy(tile, &lines, lines.count);
  for (int e = 0; e < run_starts.count; e++)
    run_starts.element[e].position[axis] = 0;
  const struct accessor accessor = accessor_create(tile, LOAD, run_starts);
  ir_value position_count = ir_int(ir, max_positions);
  if (tile->remaining[axis])
    position_count = ir_min(ir, tile->remaining[axis], position_count);
  const ir_value is_aligned = ir_aligned(ir, ir_argument(ir, ARGUMENT_POINTER + input->slot, IR_POINTER), LINE_BYTES);
  for (int e = 0; e < run_starts.count; e++) {
    struct address *const address = &accessor.address[e];
    const ir_value start_limit =
        ir_add_constant(ir, ir_imad(ir, position_count, stride, address->index), 1 - line_elements);
    const ir_value first_line = ir_div(ir, ir_add_constant(ir, address->index, line_elements - 1), line_elements);
    address->index = ir_imad(ir, ir_iadd(ir, first_line, lines.element[e].position[axis]), line_elements, 0);
    address->predicate =
        ir_and(ir, address->predicate, ir_and(ir, is_aligned, ir_less(ir, address->index, start_limit)));
  }
  /* All threads must have finished their loads. An exchange has a barrier that already ensures this. */
  if (!tile->exchange_count)
    ir_barrier(ir);
  const int64_t line_scalars = LINE_BYTES / ir_storage_bytes(input->storage);
  for (int e = 0; e < run_starts.count; e++) {
    struct ir_access access = accessor_make_scalar_access(&accessor, &accessor.address[e]);
    access.index = ir_add_constant(ir, access.index, line_scalars - 1);
    ir_discard(ir, &access);
  }
}
