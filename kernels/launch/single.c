/* FUSION_NONE: one tile program, and one tile for each workgroup. */
#include "kernels/launch/kernel.h"
#include "kernels/tile/tile.h"
#include "shared/layout/layout.h"
#include "shared/profiles/profile.h"

/* The device sends workgroup w to die w % die_count. Within each whole block of workgroups, this gives every die a run
 * of consecutive tiles, so that a cache line which they share is fetched into only one die's cache. */
static ir_value swizzle_workgroup_index(struct ir *ir, ir_value workgroup, int die_count) {
  constexpr int64_t RUN_LENGTH = 8;
  const int64_t block_size = RUN_LENGTH * die_count;
  const ir_value block_start = ir_imad(ir, ir_div(ir, workgroup, block_size), block_size, 0);
  const ir_value offset = ir_mod(ir, workgroup, block_size);
  const ir_value run_start = ir_imad(ir, ir_mod(ir, offset, die_count), RUN_LENGTH, block_start);
  const ir_value tile = ir_iadd(ir, run_start, ir_div(ir, offset, die_count));
  const ir_value last = ir_int_argument(ir, ARGUMENT_LAST_WORKGROUP, 0, ir_get_node(ir, workgroup)->high);
  const ir_value is_partial_block = ir_less(ir, last, ir_add_constant(ir, block_start, block_size - 1));
  return ir_min(ir, ir_select(ir, is_partial_block, workgroup, tile), last);
}

static void emit_single(struct ir *ir, const struct kernel_program *program, struct table_list *tables) {
  struct tile_assignment assignment = {.workgroup = ir_workgroup_index(ir)}, prefetched = {};
  if (program->tile[0].tiling.splits_launch)
    assignment.workgroup =
        ir_iadd(ir, assignment.workgroup, ir_int_argument(ir, ARGUMENT_FIRST_WORKGROUP, 0, LAYOUT_LIMIT));
  if (program->config.die_count)
    assignment.workgroup = swizzle_workgroup_index(ir, assignment.workgroup, program->config.die_count);
  if (program->tile[0].prefetch_distance) {
    prefetched.workgroup = kernel_get_prefetched_workgroup(ir, program, assignment.workgroup);
    assignment.prefetched = &prefetched;
  }
  tile_emit(ir, program->tile, tables, &assignment);
}

const struct fusion_traits fusion_none_traits = {
    .intermediate_space = SPACE_EXTERNAL, .intermediate_row_bytes = SECTOR_BYTES, .emit = emit_single};
