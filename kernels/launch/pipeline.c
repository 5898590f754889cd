/* FUSION_PIPELINE: several passes over many items in one launch, so that the intermediate stays in the cache.
 *
 * Each workgroup takes a task index from an atomic counter. The tasks are distributed over the passes in proportion to
 * their tile counts, and each pass starts pipeline_distance tasks after the one before. A tile waits until the previous
 * pass has finished its item. If it writes to the ring buffer, it also waits until the last pass has read the item that
 * had the slot. The distance and the ring buffer are large enough that both waits are for lower task indices. A
 * workgroup that has a task index is running, so there is no deadlock. */
#include "kernels/launch/pipeline.h"

#include <inttypes.h>

#include "kernels/tile/tile.h"
#include "shared/profiles/profile.h"
#include "shared/support/integer_math.h"

/* The task counter has a cache line to itself. After it, each item has a count of finished tiles for each pass. */
constexpr int FIRST_ITEM_COUNTER = LINE_BYTES / sizeof(int32_t);

int64_t pipeline_count_counters(const struct kernel_config *config, int64_t item_count) {
  return FIRST_ITEM_COUNTER + item_count * config->pass_count;
}

int64_t pipeline_count_item_tasks(const struct kernel_config *config) {
  int64_t task_count = config->workgroups_per_item[0];
  for (int pass = 1; pass < config->pass_count; pass++)
    task_count += config->workgroups_per_item[pass];
  return task_count;
}

/* Rounding moves a tile's task index from its exactly proportional value by less than this: two of the intervals
 * between the tasks of the pass that has the fewest. */
static int64_t get_rounding_bound(const struct kernel_config *config) {
  int64_t min_tile_count = INT32_MAX;
  for (int pass = 0; pass < config->pass_count; pass++)
    min_tile_count = minimum(min_tile_count, config->workgroups_per_item[pass]);
  return 2 * divide_up(pipeline_count_item_tasks(config), min_tile_count);
}

void pipeline_set_distance(struct kernel_config *config, int64_t item_count, int64_t distance_margin, bool has_ring) {
  const int64_t item_tasks = pipeline_count_item_tasks(config);
  config->pipeline_distance = item_tasks + maximum(distance_margin, 3 * get_rounding_bound(config));
  config->ring_slot_count =
      has_ring ? minimum(divide_up(config->pass_count * config->pipeline_distance, item_tasks), item_count) : 0;
}

static int64_t count_pipeline_workgroups(const struct kernel_config *config, int64_t item_count) {
  return item_count * pipeline_count_item_tasks(config) + (config->pass_count - 1) * config->pipeline_distance +
         2 * get_rounding_bound(config);
}

static ir_value get_counter_index(struct ir *ir, const struct kernel_config *config, ir_value item, int pass) {
  return ir_imad(ir, item, config->pass_count, ir_int(ir, FIRST_ITEM_COUNTER + pass));
}

/* A predicate: whether 0 <= index < count. */
static ir_value is_in_range(struct ir *ir, ir_value index, ir_value count) {
  const ir_value is_below_count = ir_less(ir, index, count);
  return ir_and(ir, is_below_count, ir_less(ir, ir_int(ir, -1), index));
}

/* `tile_index` counts the pass's tiles over all items. */
static void emit_task(struct ir *ir, const struct kernel_program *program, struct table_list *tables, int pass,
                      ir_value tile_index) {
  const struct kernel_config *const config = &program->config;
  const int last_pass = config->pass_count - 1;
  struct tile_assignment assignment = {.item = ir_div(ir, tile_index, config->workgroups_per_item[pass])};
  assignment.workgroup = ir_mod(ir, tile_index, config->workgroups_per_item[pass]);
  assignment.discards_input = config->discards_ring && pass == last_pass;
  assignment.counters = ir_argument(ir, ARGUMENT_COUNTERS, IR_POINTER);
  if (config->ring_slot_count)
    assignment.intermediate_offset =
        ir_imad(ir, ir_mod(ir, assignment.item, config->ring_slot_count), config->ring_stride, 0);
  if (pass > 0) {
    const ir_value producer_counter = get_counter_index(ir, config, assignment.item, pass - 1);
    ir_wait(ir, assignment.counters, producer_counter, ir_int(ir, config->workgroups_per_item[pass - 1]));
  } else if (config->ring_slot_count) {
    const ir_value previous_item = ir_add_constant(ir, assignment.item, -config->ring_slot_count), zero = ir_int(ir, 0);
    const ir_value is_slot_unused = ir_less(ir, previous_item, zero);
    assignment.awaited_counter = get_counter_index(ir, config, ir_max(ir, previous_item, 0), last_pass);
    assignment.awaited_count = ir_select(ir, is_slot_unused, zero, ir_int(ir, config->workgroups_per_item[last_pass]));
  }
  tile_emit(ir, &program->tile[pass], tables, &assignment);
  if (pass < last_pass || assignment.discards_input)
    ir_signal(ir, assignment.counters, get_counter_index(ir, config, assignment.item, pass));
  else if (config->ring_slot_count)
    ir_signal_read_done(ir, assignment.counters, get_counter_index(ir, config, assignment.item, pass));
}

/* The passes claim tasks in turn. Of the first t tasks that the earlier passes leave, a pass claims
 * floor(t * its tiles / the tiles of it and the later passes). */
static void emit_pipeline(struct ir *ir, const struct kernel_program *program, struct table_list *tables) {
  const struct kernel_config *const config = &program->config;
  const int64_t item_tasks = pipeline_count_item_tasks(config);
  ir_value task_index = ir_fetch_increment(ir, ir_argument(ir, ARGUMENT_COUNTERS, IR_POINTER), 0), is_unclaimed = 0;
  const ir_value item_count = ir_int_argument(ir, ARGUMENT_LENGTH, 1, INT32_MAX / item_tasks);
  int64_t remaining_tiles = item_tasks;
  for (int pass = 0; pass < config->pass_count; pass++) {
    const int64_t pass_tiles = config->workgroups_per_item[pass];
    const ir_value numerator = ir_imad(ir, ir_mod(ir, task_index, remaining_tiles), pass_tiles, 0);
    const ir_value claimed_in_item = ir_div(ir, numerator, remaining_tiles);
    const ir_value claimed_count = ir_imad(ir, ir_div(ir, task_index, remaining_tiles), pass_tiles, claimed_in_item);
    const ir_value remainder = ir_mod(ir, numerator, remaining_tiles);
    const ir_value is_for_later_pass = ir_less(ir, remainder, ir_int(ir, remaining_tiles - pass_tiles));
    const ir_value tile_index =
        ir_add_constant(ir, claimed_count, -(pass * config->pipeline_distance * pass_tiles / item_tasks));
    const ir_value is_claimed = ir_and(ir, is_unclaimed, ir_not(ir, is_for_later_pass));
    ir_if(ir, ir_and(ir, is_claimed, is_in_range(ir, tile_index, ir_imad(ir, item_count, pass_tiles, 0))));
    emit_task(ir, program, tables, pass, ir_max(ir, tile_index, 0));
    ir_end(ir);
    is_unclaimed = ir_and(ir, is_unclaimed, is_for_later_pass);
    task_index = ir_max(ir, ir_isub(ir, task_index, claimed_count), 0);
    task_index = ir_min(ir, task_index, ir_int(ir, INT32_MAX - 1));
    remaining_tiles -= pass_tiles;
  }
}

static void print_pipeline(struct text *text, const struct kernel_config *config) {
  text_append(text, " lag %" PRId64 "/%" PRId64 " ring %" PRId64 "%s", config->pipeline_distance,
              pipeline_count_item_tasks(config), config->ring_slot_count, config->discards_ring ? " discarded" : "");
}

const struct fusion_traits fusion_pipeline_traits = {.name = "pipeline",
                                                     .intermediate_space = SPACE_INTERMEDIATE,
                                                     .intermediate_row_bytes = LINE_BYTES,
                                                     .has_task_queue = true,
                                                     .emit = emit_pipeline,
                                                     .count_workgroups = count_pipeline_workgroups,
                                                     .print = print_pipeline};
