/* FUSION_CLUSTER: a cluster of workgroups runs all passes of one item. Each pass but the last stores its results into
 * the local memory of the workgroups that need them in the next. */
#include <inttypes.h>

#include "kernels/launch/kernel.h"
#include "kernels/tile/tile.h"
#include "shared/support/integer_math.h"

static struct tile_assignment assign_tile(struct ir *ir, ir_value workgroup) {
  struct tile_assignment assignment = {.workgroup = ir_mod(ir, workgroup, ir->config.cluster)};
  assignment.item = ir_div(ir, workgroup, ir->config.cluster);
  return assignment;
}

static void emit_cluster(struct ir *ir, const struct kernel_program *program, struct table_list *tables) {
  ir->config.cluster = program->config.workgroups_per_item[0];
  struct tile_assignment assignment = assign_tile(ir, ir_workgroup_index(ir));
  const struct tile_assignment prefetched =
      assign_tile(ir, kernel_get_prefetched_workgroup(ir, program, ir_workgroup_index(ir)));
  for (int pass = 0; pass < program->config.pass_count; pass++) {
    assignment.prefetched = program->tile[pass].prefetch_distance ? &prefetched : nullptr;
    tile_emit(ir, &program->tile[pass], tables, &assignment);
  }
  ir->config.local_bytes =
      (int32_t)round_up(ir->config.local_bytes + IR_CLUSTER_BARRIER_BYTES, IR_CLUSTER_BARRIER_BYTES);
}

static int64_t count_cluster_workgroups(const struct kernel_config *config, int64_t item_count) {
  return item_count * config->workgroups_per_item[0];
}

static void print_cluster(struct text *text, const struct kernel_config *config) {
  text_append(text, " cluster %" PRId32, config->workgroups_per_item[0]);
}

const struct fusion_traits fusion_cluster_traits = {.name = "cluster",
                                                    .intermediate_space = SPACE_CLUSTER,
                                                    .emit = emit_cluster,
                                                    .count_workgroups = count_cluster_workgroups,
                                                    .print = print_cluster};
